"""The default classifier."""

from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
from scipy.special import softmax

from fewlabel.auto.base import (
    FEWEST_TO_ESTIMATE,
    AutoEstimator,
    HeldOut,
    Progress,
    Results,
    Verdict,
    verdict,
)
from fewlabel.auto.blend import ClassBlend
from fewlabel.auto.members import Roster
from fewlabel.calibration import fit_sharpness
from fewlabel.core import (
    Array,
    Data,
    SemiSupervisedClassifier,
    estimate_shares,
    looks_chosen_by_class,
    share_offsets,
)
from fewlabel.core.shares import shares_of_blanks
from fewlabel.errors import Notice
from fewlabel.folds import teachable
from fewlabel.metrics import Interval, proportion_interval

# Checked on five benchmark tables with 5% of the labels flipped.
_IMPLAUSIBLE, _CONFIDENT = 0.07, 0.8


class AutoClassifier(SemiSupervisedClassifier, AutoEstimator):
    """A calibrated blend of supervised and semi-supervised methods, with an honest accuracy.

    It takes a raw dataframe, an array, a sparse matrix or a list of texts. Every member predicts
    each labeled row with that row's label hidden. Those predictions set the members' temperatures
    and weights (stacking; Wolpert, 1992). The weights are cross-validated in turn, and that gives
    the last temperature and the accuracy. A blend of the labels-only members goes through the same
    folds, and takes over where blank rows clearly hurt.

    The accuracy is for the blank rows of this table, and holds only if the labeled rows are like
    them. Cost is linear in the rows and the labels.

    Parameters
    ----------
    estimator : classifier, default=None
        One method to use in place of the blend, with the same calibration and estimate.
    roles, decimal, day_first
        As for `TableEncoder`.
    embed : str, default=None
        A Hugging Face name or a folder with an ONNX sentence encoder, for the text columns.
    cv : int or splitter, default=None
        None makes 10 folds, and fewer above 400 labels.
    max_unlabeled : int, default=50_000
        Learn from a random sample of this many blank rows, or fewer with over 40 classes. All
        are predicted.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=-1
        Threads. The result does not depend on them.
    missing_label : object, default="auto"
        The label that marks a blank, beside None, NaN and empty strings.

    Attributes
    ----------
    classes_, transduction_, label_distributions_
        As for every semi-supervised classifier.
    accuracy_, labels_only_accuracy_ : Interval or None
        With 95% intervals. None where the labels are too few to tell.
    inflation_ : float
        How much more those estimates vary than ones from as many independent rows.
    unlabeled_helped_ : {"yes", "unclear", "no"}
    class_prior_ : array of shape (n_classes,)
        The estimated class shares.
    weights_ : dict
        Each member's weight.
    columns_ : dict
        Each column's role.
    notices_ : list of Notice
    held_out_ : HeldOut
        The cross-validated predictions.
    rows_, coordinates_, twins_ : arrays
        The rows that were learned from, their place in a space where near rows are alike, and a
        number that identical rows share.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = AutoClassifier().fit(X, np.where(np.arange(150) % 5, -1, y))
    >>> bool(model.accuracy_.low < (model.transduction_ == y).mean() < model.accuracy_.high)
    True
    """

    def fit(
        self,
        X: Data,
        y: Data,
        *,
        groups: Data = None,
        times: Data = None,
        picked: Data = None,
        progress: Progress | None = None,
    ) -> Self:
        """Fit on a table whose target has blanks.

        Parameters
        ----------
        groups, times : arrays of shape (n_rows,), default=None
            Keep each group in one fold, or test only on rows later than the training rows.
        picked : boolean array of shape (n_rows,), default=None
            The labels that were not chosen at random, such as answers to `ask`. They train the
            members, but stay out of the estimate, the calibration and the class shares.
        progress : callable, default=None
            Called with the name of a stage and the share of it that is done.
        """
        X = self._read(X, reset=True)
        labels = self._read_labels(X, y)
        self._note_target(y)
        at_random = labels.known if picked is None else labels.known & ~np.asarray(picked, bool)
        counts = np.bincount(labels.codes[at_random], minlength=len(self.classes_))
        self._by_class = looks_chosen_by_class(counts) and not labels.known.all()
        self.class_prior_ = estimate_shares(counts + 0.5 * (counts == 0))
        skewed = (at_random != labels.known).any() and not self._by_class
        roster = partial(
            Roster,
            n_classes=len(self.classes_),
            shares=self.class_prior_ if skewed else None,
            hold_shares=not self._by_class,
        )
        codes = np.where(labels.known, labels.codes, np.nan)
        self._blend(self._try_members(X, codes, roster, at_random, groups, times, progress))
        self._set_transduction(labels, self.model_.predict(X, self.n_jobs))
        return self

    def predict_proba(self, X: Data) -> Array:
        """Calibrated class probabilities, shape (n_rows, n_classes)."""
        return self._predict(X)

    def _doubt(self, known: Array) -> Array:
        runner_up, best = np.sort(self.label_distributions_[self.rows_], axis=1)[:, -2:].T
        return np.asarray(1 - (best - runner_up))

    def _contradicted(self) -> Array:
        held = self.held_out_
        given = held.predicted[np.arange(len(held.rows)), held.truth]
        # A class with few labels is easily missed out of fold; that is no sign of a wrong label.
        well_known = np.bincount(held.truth, minlength=1)[held.truth] >= 5
        contradicted = (given < _IMPLAUSIBLE) & (held.predicted.max(axis=1) > _CONFIDENT)
        return np.asarray(np.unique(held.rows[contradicted & well_known]))

    def _blend(self, results: Results) -> None:
        trial = results.trial
        truth = trial.y[trial.tested].astype(int)
        teaches = teachable(trial.y, trial.folds)
        everyone, alone = self._teams(results.members)
        baseline = self._fit_team(results, alone, truth, teaches)
        same = np.array_equal(everyone, alone)
        blend, mixtures, shares = (
            baseline if same else self._fit_team(results, everyone, truth, teaches)
        )
        labels_only = baseline[0].calibrate(baseline[1])

        weights = results.at_random.astype(float)
        if self._by_class:
            weights *= (shares / np.maximum(np.bincount(truth, weights, len(shares)), 1))[truth]
        n_useful = (teaches & results.at_random).sum()
        can_estimate = n_useful >= max(FEWEST_TO_ESTIMATE, results.at_random.sum() / 2)
        self.unlabeled_helped_: Verdict = "no" if same else "unclear"
        if can_estimate and not same:
            self.unlabeled_helped_ = _helped(blend.calibrate(mixtures), labels_only, truth, weights)
        if self.unlabeled_helped_ == "no" and self.estimator is None:
            everyone, (blend, mixtures, shares) = alone, baseline
        self._keep(results, everyone, blend)

        predicted = blend.calibrate(mixtures)
        self.held_out_ = HeldOut(
            self.rows_[trial.tested],
            truth,
            predicted,
            softmax(mixtures, axis=1) if len(truth) else predicted,
            labels_only,
            weights,
        )
        self.accuracy_: Interval | None = None
        self.labels_only_accuracy_: Interval | None = None
        # Estimated shares are one more source of error, which the rows cannot show.
        self.inflation_ = results.inflation * (2 if self._by_class else 1)
        if can_estimate:
            self.accuracy_, self.labels_only_accuracy_ = (
                proportion_interval(p.argmax(axis=1) == truth, weights, self.inflation_)
                for p in (predicted, labels_only)
            )
        if self._by_class:
            self.class_prior_ = shares
            message = (
                "Every class has equally many labels, so the class shares were estimated from "
                "the blank rows, and the accuracy is less sure; add labels on rows picked at "
                "random."
            )
            self.notices_ += [Notice("chosen_by_class", message)] * bool(can_estimate)

    def _fit_team(
        self, results: Results, team: Array, truth: Array, teaches: Array
    ) -> tuple[ClassBlend, Array, Array]:
        """A team's calibrated blend, its cross-validated mixtures, and its class shares."""
        scores, probe, prior = results.held_out(team), results.probe(team), results.prior(team)
        spreads = np.sqrt(probe.var(axis=2).mean(axis=1)) + 1e-6

        def fit(rows: Array) -> ClassBlend:
            return ClassBlend.fit(scores[:, rows & teaches], truth[rows & teaches], prior, spreads)

        # A mean of probabilities is timid, so the last temperature expects to sharpen it.
        mixtures, fair = results.cross_validated(team, fit), teaches & results.at_random
        final = float(fit_sharpness(mixtures[fair], truth[fair], prior=1.25, strength=5, doubt=0.2))
        blend, shares = replace(fit(teaches), final=final), self.class_prior_
        if self._by_class and fair.sum() >= FEWEST_TO_ESTIMATE:
            # Level the blend on the evenly labeled rows, then let the blank rows tilt it.
            level = share_offsets(final * mixtures[fair], shares, slack=0.3)
            doubt = _doubt_in_shares(mixtures[fair], truth[fair])
            shares = shares_of_blanks(final * blend.mixture(probe) + level, doubt)
            blend = replace(blend, offsets=level + np.log(shares))
        elif fair.sum() >= FEWEST_TO_ESTIMATE:
            # Lean toward the shares of the random labels, the more firmly the more there are.
            slack = max(100 / fair.sum(), 0.2)
            blend = replace(
                blend, offsets=share_offsets(final * blend.mixture(probe), shares, slack=slack)
            )
        return blend, mixtures, shares


def _doubt_in_shares(scores: Array, truth: Array) -> float:
    """Shares drawn from predictions run wild where those are weak, or rest on few labels."""
    n, n_classes = scores.shape
    weakness = np.mean(scores.argmax(axis=1) != truth) / (1 - 1 / n_classes)
    return float(min(1, n_classes / n + weakness**3))


def _helped(predicted: Array, labels_only: Array, truth: Array, weights: Array) -> Verdict:
    """Judged by the Brier score, which a hundred rows measure more finely than accuracy."""
    target = np.eye(predicted.shape[1])[truth]
    found = verdict(((labels_only - target) ** 2 - (predicted - target) ** 2).sum(axis=1), weights)
    gain = weights @ (
        (predicted.argmax(axis=1) == truth) * 1.0 - (labels_only.argmax(axis=1) == truth)
    )
    return "unclear" if (found == "yes" and gain <= 0) or (found == "no" and gain > 0) else found
