"""A random forest whose out-of-bag predictions stand in for cross-validation."""

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from fewlabel.core import Array
from fewlabel.model.operations import Forest

# Tuned with the members in `fewlabel.blend.roster`.
_SHARE_OF_COLUMNS, _MOST_COLUMNS = 0.4, 30  # tried at each split
_MOST_LEAVES, _MOST_VALUES = 4_000, 50_000  # a tree stores every output at every node


def fit_forest(
    X: Array, targets: Array, n_trees: int, seed: int, weights: Array | float = 1.0
) -> tuple[Forest, Array]:
    """A random forest (Breiman, 2001), and each row's mean over the trees that never saw it.

    On class indicators, the squared error that the trees minimize is the Gini impurity. The trees
    are scikit-learn's. Its forest is not used, because on a few hundred rows it spends four
    fifths of its time on setting up each tree.
    """
    n_rows, n_columns = X.shape
    X = np.ascontiguousarray(X, dtype=np.float32)
    most_leaves = min(_MOST_LEAVES, _MOST_VALUES // targets.shape[1])
    n_tried = min(_SHARE_OF_COLUMNS * n_columns, _MOST_COLUMNS)
    rng = np.random.RandomState(seed)
    learner = DecisionTreeRegressor(
        max_features=int(max(n_tried, np.sqrt(n_columns))),
        max_leaf_nodes=most_leaves if n_rows > most_leaves else None,
        random_state=rng,
    )
    trees, totals, n_votes = [], np.zeros(targets.shape), np.zeros(n_rows)
    with config_context(skip_parameter_validation=True):  # for this thread alone
        for _ in range(n_trees):
            n_draws = np.bincount(rng.randint(n_rows, size=n_rows), minlength=n_rows)
            learner.fit(X, targets, sample_weight=n_draws * weights, check_input=False)
            trees.append(learner.tree_)
            out_of_bag = n_draws == 0
            leaves = learner.tree_.apply(X[out_of_bag])
            totals[out_of_bag] += learner.tree_.value[leaves, :, 0]
            n_votes += out_of_bag
    return Forest.of(trees), totals / np.maximum(n_votes, 1)[:, None]
