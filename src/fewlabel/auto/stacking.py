"""Weighing and calibrating the members for classes, on any part of the tested rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from fewlabel.auto.blend import ClassBlend
from fewlabel.auto.class_shares import ClassShares
from fewlabel.auto.held_out import FEWEST_TO_ESTIMATE, MemberScores
from fewlabel.auto.label_set import LabelSet
from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array, share_offsets
from fewlabel.core.shares import shares_of_blanks
from fewlabel.folds import teachable

# Tuned with the members in `fewlabel.auto.roster`.
# A mean of probabilities is timid, so the last temperature expects to sharpen it.
_fit_last_sharpness = partial(fit_sharpness, prior=1.35, strength=5.0, smoothing=0.2)
_LABELS_AT_UNIT_SLACK = 200  # so many labels move the predictions halfway to their shares
_LEAST_SLACK = 0.2
_LEVELING_SLACK = 0.3
_NEGLIGIBLE = 0.005
_ASKED_NOVELTY = 0.6  # we ask for unusual rows, so a new class among those says less
_FLATTEST = 0.2  # of the fitted sharpness
_FLATTENING_ROWS = 500
_LEAST_SHARE = 1e-3
_UNTESTED_HINTS, _LABELS_TO_TEST_HINTS = 0.1, 20  # the share of confidence that they lose


@dataclass(frozen=True)
class Stacking:
    """Stacked generalization (Wolpert, 1992).

    The weights and the last temperature learn from asked rows too: those were picked by their
    features, which leaves the chance of a class given the features as it is.

    Attributes
    ----------
    codes : the class of each tested row
    is_teachable : whether its fold had seen its class
    spreads : the usual size of each member's scores
    """

    scores: MemberScores
    labels: LabelSet
    codes: Array
    is_teachable: Array
    spreads: Array

    @classmethod
    def of(cls, scores: MemberScores, labels: LabelSet) -> Self:
        centered = scores.on_blanks - scores.on_blanks.mean(axis=2, keepdims=True)
        return cls(
            scores,
            labels,
            codes=labels.values[scores.tested].astype(int),
            is_teachable=teachable(labels.values, scores.folds),
            spreads=np.sqrt((centered**2).mean(axis=(1, 2))) + 1e-6,
        )

    @property
    def can_estimate(self) -> bool:
        is_random = self.labels.is_random[self.scores.tested]
        n_useful = (self.is_teachable & is_random).sum()
        return bool(n_useful >= max(FEWEST_TO_ESTIMATE, is_random.sum() / 2))

    def weigh(self, train: Array) -> ClassBlend:
        """The members' temperatures and weights, from the tested rows under a mask."""
        rows = train & self.is_teachable & self.labels.weigh_members[self.scores.tested]
        held_out = self.scores.held_out[:, rows]
        blend = ClassBlend.fit(
            held_out,
            self.codes[rows],
            self.scores.priors,
            self.spreads,
            self.labels.weights[self.scores.tested][rows],
        )
        return replace(blend, unlabeled_classes=self.labels.unlabeled_classes)

    def calibrate(
        self, blend: ClassBlend, mixtures: Array, train: Array
    ) -> tuple[ClassBlend, Array]:
        """The blend with its last temperature and offsets, and the class shares behind them.

        ``mixtures`` are those of the tested rows, each from weights that were fitted without it.
        """
        tested = self.scores.tested
        is_random = train & self.is_teachable & self.labels.is_random[tested]
        rows = is_random | (train & self.is_teachable & self.labels.is_asked[tested])
        sharpness = float(
            _fit_last_sharpness(mixtures[rows], self.codes[rows], self.labels.weights[tested][rows])
        )
        blank_scores = sharpness * blend.mixture(self.scores.on_blanks)

        shown = self.labels.hide(tested[~train])
        counted = ClassShares.of(shown)
        labeled_scores = sharpness * mixtures[is_random]
        shares = softmax(blank_scores, axis=1).mean(axis=0) + _LEAST_SHARE
        offsets = np.zeros(len(shares))
        # The labels say nothing of the share of a class that only the class list has.
        columns = self.labels.is_labeled_class
        of_those = columns[blank_scores.argmax(axis=1)]
        if of_those.any():
            codes = (np.cumsum(columns) - 1)[self.codes[is_random]]
            among_those, offsets[columns] = _shares_and_offsets(
                counted, labeled_scores[:, columns], codes, blank_scores[of_those][:, columns]
            )
            shares[columns] = among_those * shares[columns].sum()
        shares /= shares.sum()

        unseen = (1 - counted.looseness) * _unseen_share(shown)
        if self.labels.unlabeled_classes:
            unseen = _UNTESTED_HINTS / (1 + shown.known.sum() / _LABELS_TO_TEST_HINTS)
        flattening = _flattening(blank_scores[:_FLATTENING_ROWS] + offsets, unseen)
        return replace(blend, final=flattening * sharpness, offsets=flattening * offsets), shares


def _shares_and_offsets(
    counted: ClassShares, labeled_scores: Array, codes: Array, blank_scores: Array
) -> tuple[Array, Array]:
    """The class shares, and offsets that move the predictions toward them."""
    slack = max(_LABELS_AT_UNIT_SLACK / max(counted.n_labels, 1), _LEAST_SLACK)
    shares, offsets = counted.values, share_offsets(blank_scores, counted.values, slack=slack)
    if counted.looseness > _NEGLIGIBLE and len(codes) >= FEWEST_TO_ESTIMATE:
        free_shares, free_offsets = _from_blanks(labeled_scores, codes, blank_scores)
        shares = shares + counted.looseness * (free_shares - shares)
        offsets = offsets + counted.looseness * (free_offsets - offsets)
    return shares, offsets


def _from_blanks(labeled_scores: Array, codes: Array, blank_scores: Array) -> tuple[Array, Array]:
    """The shares and offsets if the labels are quotas: level on those, then follow the blanks."""
    n_labels, n_classes = labeled_scores.shape
    even = np.full(n_classes, 1 / n_classes)
    leveling = share_offsets(labeled_scores, even, slack=_LEVELING_SLACK)
    # Shares drawn from predictions run wild where those are weak, or rest on few labels.
    weakness = np.mean(labeled_scores.argmax(axis=1) != codes) / (1 - 1 / n_classes)
    shrinkage = float(min(1, n_classes / n_labels + weakness**3))
    shares = shares_of_blanks(blank_scores + leveling, shrinkage)
    return shares, leveling + np.log(shares / even)


def _unseen_share(labels: LabelSet) -> float:
    """The share of rows whose class has no label: that of labels alone in theirs (Good, 1953)."""
    codes = labels.values[labels.known].astype(int)
    is_alone = np.bincount(codes, minlength=1)[codes] == 1
    is_random, is_asked = labels.is_random[labels.known], labels.is_asked[labels.known]
    n_alone = is_alone[is_random].sum() + _ASKED_NOVELTY * is_alone[is_asked].sum()
    return float(n_alone / (is_random.sum() + is_asked.sum() + 1))


def _flattening(scores: Array, unseen: float) -> float:
    """The factor on the scores that lowers the mean confidence by the share of unseen classes."""
    if unseen < _NEGLIGIBLE:
        return 1.0

    def confidence(factor: float) -> float:
        return float(softmax(factor * scores, axis=1).max(axis=1).mean())

    wanted = (1 - unseen) * confidence(1)
    if confidence(_FLATTEST) >= wanted:
        return _FLATTEST
    return float(brentq(lambda factor: confidence(factor) - wanted, _FLATTEST, 1, xtol=1e-3))
