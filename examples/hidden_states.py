"""A hidden Markov model against naive Bayes, on a noisy signal with twelve labels."""

import matplotlib.pyplot as plt
import numpy as np

from fewlabel import GaussianNB, HMMClassifier

rng, steps = np.random.default_rng(0), np.arange(600)
truth = np.cumsum(rng.random(600) < 0.025) % 2
X = rng.normal(1.3 * truth)[:, None]
known = steps % 50 == 25
y = np.where(known, truth, -1)
models = {"Naive Bayes, each step alone": GaussianNB(), "Hidden Markov model": HMMClassifier()}

_, (top, *axes) = plt.subplots(3, figsize=(9, 4.5), sharex=True, layout="constrained")
top.plot(X, c="gray", linewidth=0.6)
top.scatter(steps[known], X[known], c=y[known], cmap="coolwarm", edgecolors="black", zorder=2)
top.set(title="The readings and their labels")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    model.fit(X, y)
    ax.fill_between(steps, truth, step="mid", color="mistyrose", label="true state")
    ax.plot(model.label_distributions_[:, 1], linewidth=0.9, label="its probability")
    ax.set(title=f"{name}: {np.mean((model.transduction_ == truth)[~known]):.0%}")
axes[0].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
plt.savefig("hidden_states.png")
