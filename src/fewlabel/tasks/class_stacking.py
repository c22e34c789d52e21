"""Weighing and calibrating the members for classes, on any part of the tested rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from fewlabel.calibration import fit_sharpness
from fewlabel.core import Array, share_offsets
from fewlabel.core.shares import shares_of_blanks
from fewlabel.folds import teachable
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE
from fewlabel.model.pooling import ClassBlend
from fewlabel.tasks.held_out import MemberScores

# Tuned with the members in `fewlabel.blend.roster`.
# A mean of probabilities is timid, so the last temperature expects to sharpen it.
_fit_last_sharpness = partial(fit_sharpness, prior=1.35, strength=5.0, smoothing=0.2)
_LABELS_AT_UNIT_SLACK = 200  # so many labels move the predictions halfway to their shares
_LEAST_SLACK = 0.2
_LEVELING_SLACK = 0.3
_NEGLIGIBLE = 0.005
_ASKED_NOVELTY = 0.6  # we ask for unusual rows, so a new class among those says less
_FLATTEST = 0.2  # of the fitted sharpness
_FLATTENING_ROWS, _MOST_LABELED_ROWS = 500, 2_000
_LEAST_SHARE = 1e-3
_UNTESTED_HINTS, _LABELS_TO_TEST_HINTS = 0.1, 20  # the share of confidence that they lose


@dataclass(frozen=True)
class ClassStacker:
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

    def weigh(self, train: Array) -> ClassBlend:
        """The members' temperatures and weights, from the tested rows under a mask."""
        rows = train & self.is_teachable & self.labels.can_weigh_members[self.scores.tested]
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
        """Give the blend its last temperature and offsets, and return the class shares too.

        ``mixtures`` are those of the tested rows, each from weights that were fitted without it.
        """
        tested = self.labels.take(self.scores.tested)
        rows = train & self.is_teachable & (tested.is_random | tested.is_asked)
        weights = tested.weights * tested.counted_worth
        sharpness = float(_fit_last_sharpness(mixtures[rows], self.codes[rows], weights[rows]))

        shown = self.labels.hide(self.scores.tested[~train])
        counted = ClassShares.of(shown)
        blank_scores = sharpness * blend.mixture(self.scores.on_blanks)
        is_random = rows & tested.is_random
        shares, offsets = self._lean(counted, blank_scores, sharpness * mixtures, is_random)

        unseen = (1 - counted.quota_chance) * _unseen_share(shown)
        if self.labels.unlabeled_classes:
            unseen = _UNTESTED_HINTS / (1 + shown.known.sum() / _LABELS_TO_TEST_HINTS)
        flattening = _flattening(blank_scores[:_FLATTENING_ROWS] + offsets, unseen)
        return replace(blend, final=flattening * sharpness, offsets=flattening * offsets), shares

    def _lean(
        self, counted: ClassShares, blank_scores: Array, tested_scores: Array, is_random: Array
    ) -> tuple[Array, Array]:
        """Find the class shares, and offsets that move the predictions toward them.

        The counted shares are those of the whole table, so they bind its labeled and its blank rows
        together. They say nothing of a class that only the class list has.
        """
        step = len(tested_scores) // _MOST_LABELED_ROWS + 1
        scores = np.vstack([blank_scores, tested_scores[::step]])
        is_blank = np.arange(len(scores)) < len(blank_scores)
        weights = np.where(is_blank, max(self.scores.n_blanks, 1) / len(blank_scores), step)
        shares = np.average(softmax(scores, axis=1), axis=0, weights=weights) + _LEAST_SHARE
        shares /= shares.sum()
        offsets, columns = np.zeros(len(shares)), self.labels.is_labeled_class
        rows = columns[scores.argmax(axis=1)]
        if not (rows & is_blank).any():
            return shares, offsets

        slack = max(_LABELS_AT_UNIT_SLACK / max(counted.n_labels, 1), _LEAST_SLACK)
        among, scores = counted.values, scores[:, columns]
        offsets[columns] = share_offsets(scores[rows], among, weights=weights[rows], slack=slack)
        if counted.quota_chance > _NEGLIGIBLE and is_random.sum() >= FEWEST_TO_ESTIMATE:
            codes = (np.cumsum(columns) - 1)[self.codes[is_random]]
            free_shares, free_offsets = _from_blanks(
                tested_scores[is_random][:, columns], codes, scores[rows & is_blank]
            )
            among = among + counted.quota_chance * (free_shares - among)
            offsets[columns] += counted.quota_chance * (free_offsets - offsets[columns])
        shares[columns] = among * (1 - shares[~columns].sum())
        return shares, offsets


def _from_blanks(labeled_scores: Array, codes: Array, blank_scores: Array) -> tuple[Array, Array]:
    """The shares and offsets if the labels are quotas: level on those, then follow the blanks."""
    n_labels, n_classes = labeled_scores.shape
    even = np.full(n_classes, 1 / n_classes)
    leveling = share_offsets(labeled_scores, even, slack=_LEVELING_SLACK)
    # Shares drawn from predictions run wild where those are weak, or rest on few rows.
    weakness = np.mean(labeled_scores.argmax(axis=1) != codes) / (1 - 1 / n_classes)
    scarcity = n_classes / n_labels + n_classes / len(blank_scores)
    shrinkage = float(min(1, scarcity + weakness**3))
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
