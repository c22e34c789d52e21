import numpy as np
import pytest
from scipy.spatial.distance import cdist

from fewlabel.graph import NeighborIndex
from fewlabel.graph.inverted_lists import InvertedLists, fit_centroids


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@pytest.mark.parametrize("kind", ["far from zero", "many twins"])
def test_looking_in_every_cell_equals_brute_force(metric, kind):
    rng = np.random.default_rng(0)
    points = 1e6 + rng.normal(size=(900, 6))
    if kind == "many twins":
        points = rng.integers(2, size=(900, 5)).astype(float)
    centroids = fit_centroids(points)
    distances, positions = NeighborIndex(points, metric, centroids, 99).query(points[:300], 40)
    to_all = cdist(points[:300], points, metric.replace("manhattan", "cityblock"))
    np.testing.assert_allclose(distances, np.sort(to_all)[:, :40], atol=1e-5)
    np.testing.assert_allclose(np.take_along_axis(to_all, positions, 1), distances, atol=1e-9)
    assert all(len(set(row)) == 40 for row in positions.tolist())


def test_cells_with_too_few_points_fall_back_on_an_exact_search():
    points = np.random.default_rng(0).normal(size=(100, 6))
    distances, _ = NeighborIndex(points, "euclidean", fit_centroids(points), 1).query(points, 50)
    np.testing.assert_allclose(distances, np.sort(cdist(points, points))[:, :50], atol=1e-6)


def test_noise_needs_more_cells_than_a_curve_does():
    rng = np.random.default_rng(0)
    curve = np.sin(rng.random((3_000, 1)) * np.arange(20))
    few, many = (
        InvertedLists.of(points, fit_centroids(points), "euclidean").probes_needed()
        for points in (curve, rng.normal(size=curve.shape))
    )
    assert few == 8 < 15 < many


@pytest.mark.parametrize("kind", ["dates in seconds", "a sentinel", "tiny"])
def test_a_column_that_dwarfs_the_others_loses_no_neighbors(kind):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(20_500, 6)) * (1e-25 if kind == "tiny" else 1)
    if kind == "dates in seconds":
        points[:, 0] = 86_400 * rng.integers(365, size=len(points))
    if kind == "a sentinel":
        points[::50, 0] = 1e7
    index = NeighborIndex.build(points)
    expected = np.sort(cdist(points[:100], points))[:, :10]
    assert np.isclose(index.query(points[:100], 10)[0], expected, atol=0).mean() > 0.9
    assert kind == "tiny" or len(index.centroids) > 100
