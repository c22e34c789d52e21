"""Boosting against bagging against stacking, with 30 labels."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_moons
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.linear_model import LogisticRegression

from fewlabel import AdaBoostClassifier, BaggingClassifier, LabelPropagation, StackingClassifier

X, truth = make_moons(500, noise=0.14, random_state=0)
y = np.where(np.arange(500) < 30, truth, -1)
models = {
    "Boosting (ASSEMBLE)": AdaBoostClassifier(),
    "Bagging": BaggingClassifier(n_estimators=30, random_state=0),
    "Stacking": StackingClassifier(
        [("linear", LogisticRegression()), ("graph", LabelPropagation())]
    ),
}

_, axes = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    model.fit(X, y)
    DecisionBoundaryDisplay.from_estimator(
        model, X, response_method="predict_proba", cmap="coolwarm", alpha=0.35, eps=0.2, ax=ax
    )
    ax.scatter(*X.T, c="gray", s=4)
    ax.scatter(*X[:30].T, c=y[:30], s=45, cmap="coolwarm", edgecolors="black")
    ax.set(title=f"{name}: {model.score(X[30:], truth[30:]):.0%}", xticks=[], yticks=[])
plt.savefig("ensembles.png")
