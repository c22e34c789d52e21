"""Four labels on two moons: a graph follows the shape, where the labels alone cannot."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_moons
from sklearn.svm import SVC

from fewlabel import LabeledOnly, LabelPropagation, PoissonLearning

X, truth = make_moons(500, noise=0.07, random_state=0)
y = np.full(len(X), -1)
for code in (0, 1):
    y[np.flatnonzero(truth == code)[:2]] = code
models = {
    "SVM on the labels": LabeledOnly(SVC()),
    "Label propagation": LabelPropagation(),
    "Poisson learning": PoissonLearning(),
}

_, axes = plt.subplots(1, 3, figsize=(10, 2.8), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    predicted = model.fit(X, y).predict(X)
    ax.scatter(*X.T, c=predicted, s=8, cmap="coolwarm")
    ax.scatter(*X[y >= 0].T, c=y[y >= 0], s=110, cmap="coolwarm", edgecolors="black", linewidths=2)
    ax.set(title=f"{name}: {np.mean((predicted == truth)[y < 0]):.0%}", xticks=[], yticks=[])
plt.savefig("two_moons.png")
