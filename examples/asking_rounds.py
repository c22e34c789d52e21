"""Where the blend asks, in three rounds from no labels."""

import matplotlib.pyplot as plt
from sklearn.datasets import make_moons

from fewlabel import ActiveLearner

X, truth = make_moons(600, noise=0.2, random_state=0)
learner = ActiveLearner(X)

_, axes = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
for number, ax in enumerate(axes, start=1):
    rows = learner.ask(10).rows
    learner.answer(rows, truth[rows])
    model = learner.update()
    ax.scatter(*X.T, c=model.label_distributions_[:, 1], s=5, cmap="coolwarm", vmin=0, vmax=1)
    ax.scatter(*X[rows].T, c=truth[rows], s=50, cmap="coolwarm", edgecolors="black")
    ax.set(title=f"Round {number}: {model.score(X, truth):.0%}", xticks=[], yticks=[])
plt.savefig("asking_rounds.png")
