"""A random forest's reliability: raw, and after sigmoid and isotonic calibration."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from fewlabel import CalibratedClassifierCV, LabeledOnly, reliability
from fewlabel.report.plots import plot_reliability

X, truth = make_classification(8_000, n_features=30, n_informative=8, random_state=0)
known = np.arange(len(X)) < 600
forest = RandomForestClassifier(50, random_state=0)
models = {
    "Raw": LabeledOnly(forest),
    "Sigmoid": CalibratedClassifierCV(forest, method="sigmoid"),
    "Isotonic": CalibratedClassifierCV(forest, method="isotonic"),
}
curves = {}
for name, model in models.items():
    probabilities = model.fit(X, np.where(known, truth, -1)).predict_proba(X[~known])
    curves[name] = reliability(truth[~known], probabilities[:, 1])

_, ax = plt.subplots(figsize=(5, 4), layout="constrained")
plot_reliability(curves, ax=ax).set(xlabel="Stated probability", ylabel="Share of positives")
plt.savefig("forest_calibration.png")
