"""Eight values along a spiral. The graph follows it, and nearest neighbors jump across."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.neighbors import KNeighborsRegressor

from fewlabel import GraphRegressor, LabeledOnly

truth = np.sqrt(np.linspace(4, 240, 900))
X = truth[:, None] * np.c_[np.cos(truth), np.sin(truth)] + np.random.default_rng(0).normal(
    0, 0.25, (900, 2)
)
known = np.arange(900) % 128 == 0
models = {
    "Nearest labeled rows": LabeledOnly(KNeighborsRegressor(2, weights="distance")),
    "GraphRegressor": GraphRegressor(),
}

_, axes = plt.subplots(1, 2, figsize=(8, 3.8), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    model.fit(X, np.where(known, truth, np.nan))
    colors = {"vmin": truth.min(), "vmax": truth.max()}
    ax.scatter(*X.T, c=model.predict(X), s=8, **colors)
    ax.scatter(*X[known].T, c=truth[known], s=90, edgecolors="black", **colors)
    ax.set(title=f"{name}: R² {model.score(X[~known], truth[~known]):.2f}", xticks=[], yticks=[])
plt.savefig("spiral_regression.png")
