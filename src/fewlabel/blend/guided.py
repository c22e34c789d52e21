"""The member that can learn from the class list alone."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.preprocessing import normalize

from fewlabel.blend.members import FittedMember
from fewlabel.blend.transductive import (
    TransductiveMember,
    named_hints,
    trust_in,
)
from fewlabel.core import Array, Matrix
from fewlabel.core.shares import matching_offsets
from fewlabel.generative.discrete import log_term_probabilities
from fewlabel.labels.class_shares import ClassShares
from fewlabel.labels.label_set import LabelSet
from fewlabel.model.operations import Linear
from fewlabel.pseudo_label.co_em import WORD_SMOOTHING

# Tuned with the members in `fewlabel.blend.roster`.
_EM_STEPS = 20
_HINT_WEIGHT = 0.1  # the hints choose the start, and then the rows may overrule them
_LABEL_WEIGHT, _REST_WEIGHT = 2.0, 0.02  # against a blank row that a hint is sure of
_DIRECTION_WEIGHT = 1.0  # the standard deviation of its log likelihoods over the classes
_FAINTEST = 1e-9


@dataclass(frozen=True, kw_only=True)
class GuidedMember(TransductiveMember):
    """EM that starts from the hints in its ``view``, and from any labels.

    A class is a multinomial over the words (McCallum and Nigam, 1999) and a von Mises-Fisher
    distribution over directions (Banerjee et al., 2005), so it spreads from a few keywords to all
    that is like their rows. Its share follows the rows until random labels say otherwise. It
    fails where the rows clump by something other than the classes.

    Attributes
    ----------
    blocks : the names of the sparse view of words, the dense one of directions, or both
    blanks : the rows that it may learn from while they are blank
    is_rest : the classes that nothing describes, which start from the rows that nothing matches
    """

    blocks: list[str]
    blanks: Array
    is_rest: Array
    knows_every_class: bool = True

    def fit(self, X: Matrix, labels: LabelSet) -> FittedMember:
        named = named_hints(X, labels)
        trust = trust_in(named, labels)
        rows = np.union1d(self.blanks, np.flatnonzero(labels.known))
        hints, labels = trust * named[rows], labels.take(rows)
        blocks = {name: self.views[name][rows] for name in self.blocks}
        targets = labels.weights[labels.known, None] * labels.targets()
        counted = ClassShares.of(labels)

        responsibilities = self._start(hints)
        has_rows = responsibilities.any(axis=0) | targets.any(axis=0)
        shares = (has_rows & labels.is_named_class) + _FAINTEST
        for _ in range(_EM_STEPS):
            responsibilities[labels.known] = _LABEL_WEIGHT * targets
            coefs = {name: _maximize(block, responsibilities) for name, block in blocks.items()}
            scores = _HINT_WEIGHT * hints + sum(blocks[name] @ coefs[name] for name in blocks)
            offsets = np.log(shares / shares.sum())
            offsets += _toward_shares(scores + offsets, counted, labels.is_labeled_class)
            responsibilities = softmax(scores + offsets, axis=1)
            shares = responsibilities.mean(axis=0) * labels.is_named_class + _FAINTEST

        parts = {name: Linear.through_origin(coef) for name, coef in coefs.items()}
        parts[self.view] = Linear(_HINT_WEIGHT * trust * np.diag(labels.is_named_class), offsets)
        return self.sum_of(parts)

    def _start(self, hints: Array) -> Array:
        """Each row counts for a class as far as the hints favor that class."""
        favor = softmax(hints, axis=1) - 1 / hints.shape[1]
        favor[favor < _FAINTEST] = 0
        favor[:, self.is_rest] += _REST_WEIGHT * ~favor.any(axis=1, keepdims=True)
        return np.asarray(favor)


def _maximize(block: Matrix, responsibilities: Array) -> Array:
    """The coefficients that turn a block into each class's log likelihood."""
    if sparse.issparse(block):
        return log_term_probabilities((block.T @ responsibilities).T, WORD_SMOOTHING).T
    means = normalize(block.T @ responsibilities, axis=0)
    spread = np.sqrt((block @ means).var(axis=1).mean()) + _FAINTEST
    return np.asarray(_DIRECTION_WEIGHT / spread * means)


def _toward_shares(scores: Array, counted: ClassShares, is_labeled_class: Array) -> Array:
    """Offsets toward the labeled classes' shares. The other classes keep theirs."""
    shares = softmax(scores, axis=1).mean(axis=0) + _FAINTEST
    shares[is_labeled_class] = counted.values * shares[is_labeled_class].sum()
    return matching_offsets(scores, shares, counted.slack)
