"""What more labels buy, with and without the blank rows, on handwritten digits."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from fewlabel import LabelSpreading, learning_curve

X, truth = load_digits(return_X_y=True)
y = np.where(np.random.default_rng(0).permutation(len(X)) < 200, truth, -1)
models = {
    "Label spreading": LabelSpreading(),
    "Logistic regression, on the labels alone": LogisticRegression(max_iter=1000),
}

_, ax = plt.subplots(figsize=(6, 3.6), layout="constrained")
for name, model in models.items():
    sizes, _, scores = learning_curve(
        model, X / 16, y, train_sizes=[20, 40, 80, 160], shuffle=True, random_state=0
    )
    ax.plot(sizes, scores.mean(axis=1), "o-", label=name)
    ax.fill_between(sizes, scores.min(axis=1), scores.max(axis=1), alpha=0.15)
ax.set(xlabel="Labels", ylabel="Accuracy: mean and range of five folds")
ax.legend(loc="lower right", frameon=False)
plt.savefig("learning_curves.png")
