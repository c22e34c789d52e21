"""Forty pairs tell k-means which direction matters."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.cluster import KMeans

from fewlabel import ConstrainedSpectral, MPCKMeans

rng, truth = np.random.default_rng(0), np.arange(400) % 2
X = rng.normal(size=(400, 2)) * [4, 0.25] + truth[:, None] * [0, 2]
pairs = rng.permutation(400)[:80].reshape(40, 2)
same = truth[pairs[:, 0]] == truth[pairs[:, 1]]
guides = {"must_link": pairs[same], "cannot_link": pairs[~same]}
clusterings = {
    "k-means": KMeans(2, random_state=0).fit_predict(X),
    "MPCKMeans": MPCKMeans(2).fit_predict(X, **guides),
    "ConstrainedSpectral": ConstrainedSpectral(2).fit_predict(X, **guides),
}

_, axes = plt.subplots(1, 3, figsize=(10, 2.6), layout="constrained")
for ax, (name, labels) in zip(axes, clusterings.items(), strict=True):
    ax.scatter(*X.T, c=labels == labels[0], s=8, cmap="coolwarm")
    ax.set(title=name, xticks=[], yticks=[])
plt.savefig("guided_clusters.png")
