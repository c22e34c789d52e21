import numpy as np
import pytest
from scipy.spatial.distance import cdist

from fewlabel.graph import NeighborIndex


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("seed", range(12))
def test_a_small_table_is_searched_exactly(metric, seed):
    rng = np.random.default_rng(seed)
    n_points, width = int(2 ** rng.uniform(0, 10)), [3, 9, 40][seed % 3]
    k = int((n_points + 1) ** rng.random())
    rows = 1e6 + rng.normal(size=(n_points + 1_100, width))
    if seed % 2:
        rows = rows.round()  # many equal distances
    points, queries = rows[:n_points], rows[n_points // 2 :]
    distances, positions = NeighborIndex.build(points, metric).query(queries, k, n_jobs=2)
    to_all = cdist(queries, points, metric.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(distances, np.sort(to_all)[:, :k], atol=1e-9)
    np.testing.assert_allclose(np.take_along_axis(to_all, positions, 1), distances, atol=1e-9)
    assert all(len(set(row)) == k for row in positions.tolist())
