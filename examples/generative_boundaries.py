"""Discriminative against generative, and LDA against QDA, on classes of unlike shape."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import LogisticRegression

from fewlabel import LabeledOnly, LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

truth = np.arange(600) % 2
noise = np.random.default_rng(0).normal(size=(600, 2))
X = np.where(truth[:, None], noise * [0.4, 0.4] + [1.8, 0], noise * [1.0, 2.0])
y = np.where(np.arange(600) < 10, truth, -1)
models = {
    "Logistic regression": LabeledOnly(LogisticRegression()),
    "LDA with EM": LinearDiscriminantAnalysis(),
    "QDA with EM": QuadraticDiscriminantAnalysis(),
}

_, axes = plt.subplots(1, 3, figsize=(10, 3.2), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    model.fit(X, y)
    DecisionBoundaryDisplay.from_estimator(
        model, X, response_method="predict_proba", cmap="coolwarm", alpha=0.35, eps=0.3, ax=ax
    )
    ax.scatter(*X.T, c="gray", s=4)
    ax.scatter(*X[:10].T, c=y[:10], s=70, cmap="coolwarm", edgecolors="black")
    ax.set(title=f"{name}: {model.score(X[10:], truth[10:]):.0%}", xticks=[], yticks=[])
plt.savefig("generative_boundaries.png")
