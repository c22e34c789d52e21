"""The blank rows turn the margin into the gap between the classes."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.inspection import DecisionBoundaryDisplay

from fewlabel import LabeledOnly, TransductiveSVC

truth = np.arange(300) % 2
X = np.random.default_rng(0).normal(size=(300, 2)) * [0.45, 1.3] + truth[:, None] * [3.2, 0]
X[:2] = [[0, -1.2], [3.2, 1.2]]
y = np.where(np.arange(300) < 2, truth, -1)
models = {"SVM on the labels": LabeledOnly(TransductiveSVC(10)), "S3VM": TransductiveSVC(10)}

_, axes = plt.subplots(1, 2, figsize=(8, 3.4), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    model.fit(X, y)
    lines = {"levels": [-1, 0, 1], "colors": "black", "linestyles": ["--", "-", "--"]}
    DecisionBoundaryDisplay.from_estimator(
        model,
        X,
        response_method="decision_function",
        plot_method="contour",
        eps=0.3,
        ax=ax,
        **lines,
    )
    ax.scatter(*X.T, c="silver", s=8)
    ax.scatter(*X[:2].T, c=y[:2], s=110, cmap="coolwarm", edgecolors="black")
    ax.set(title=f"{name}: {model.score(X[2:], truth[2:]):.0%}", xticks=[], yticks=[])
plt.savefig("s3vm_margin.png")
