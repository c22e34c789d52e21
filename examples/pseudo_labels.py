"""Self-training labels the sure rows first, and works toward the boundary."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_blobs

from fewlabel import SelfTrainingClassifier

X, truth = make_blobs(450, centers=[[0, 0], [4, 0], [2, 3.5]], random_state=0)
y = np.where(np.arange(450) < 9, truth, -1)
rounds = SelfTrainingClassifier(threshold=0.9).fit(X, y).labeled_iter_

plt.figure(figsize=(6, 3.6), layout="constrained")
plt.colorbar(plt.scatter(*X[rounds > 0].T, c=rounds[rounds > 0], s=12), label="Round")
plt.scatter(*X[rounds < 0].T, c="gray", marker="x", s=16, label="Never labeled")
plt.scatter(*X[rounds == 0].T, c="white", edgecolors="black", s=70, label="Given")
plt.gca().set(xticks=[], yticks=[])
plt.legend()
plt.savefig("pseudo_labels.png")
