"""The rows to label next: a mix of those that teach the model and those that test it."""

from dataclasses import dataclass, field, replace
from numbers import Integral

import numpy as np

from fewlabel.blend.fitting import Fit
from fewlabel.core import Array, Data
from fewlabel.errors import InputError
from fewlabel.features import as_frame
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.labels.sampling import FEWEST_TO_ESTIMATE
from fewlabel.messages import Message
from fewlabel.preparation.prepared import Preparation, Prepared
from fewlabel.querying.informative_rows import (
    distinct_candidates,
    representative_rows,
    uncertain_rows,
)

_RANDOM_SHARE = 0.25
_RANDOM_AFTER_ORDER = 20  # labels that are asked first where the given ones are a poor sample


def _no_rows() -> Array:
    return np.empty(0, dtype=int)


@dataclass(frozen=True)
class Questions:
    """Positions of training rows.

    Attributes
    ----------
    uncertain : rows whose labels would teach most, those in unreached regions first
    random : rows drawn at random, which keep the accuracy estimate honest
    recheck : labeled rows whose label looks wrong
    start : rows that between them stand for the table, asked while it has no labels
    random_first : whether the random rows are behind their share, and so lead in `rows`
    """

    uncertain: Array = field(default_factory=_no_rows)
    random: Array = field(default_factory=_no_rows)
    recheck: Array = field(default_factory=_no_rows)
    start: Array = field(default_factory=_no_rows)
    random_first: bool = False

    @property
    def rows(self) -> Array:
        """Every blank row that is asked, in the order in which to label them.

        The random rows are spread among the others, so that one may stop at any point.

        >>> Questions(uncertain=np.array([1, 2, 3, 4]), random=np.array([8, 9])).rows.tolist()
        [1, 2, 8, 3, 4, 9]
        """
        others = np.r_[self.start, self.uncertain]
        other_places = np.arange(1, len(others) + 1) / max(len(others), 1)
        first_turn = 0 if self.random_first else 1
        random_places = (first_turn + np.arange(len(self.random))) / max(len(self.random), 1)
        order = np.argsort(np.r_[other_places, random_places], kind="stable")
        return np.concatenate([others, self.random])[order]

    def by_kind(self) -> dict[str, Array]:
        """The rows under the word that marks them in a table."""
        return {kind: getattr(self, kind) for kind in ("uncertain", "random", "recheck", "start")}


def first_questions(X: Data, n: int = 20, *, random_state: int = 0) -> Array:
    """The positions of ``n`` representative rows to label first, for a table with no labels.

    Pass them to `AutoClassifier.fit` as ``picked``: they are not a random sample.

    >>> first_questions([[0.0], [0.1], [0.2], [9.0], [9.1], [9.2]], n=2).tolist()
    [1, 4]
    """
    prepared = Prepared.of(as_frame(X), Preparation(seed=random_state))
    return opening_questions(prepared, n).start


def opening_questions(prepared: Prepared, n: int, is_passed_over: Array | None = None) -> Questions:
    """Ask for representative rows, of a table that has no labels."""
    _check_count(n)
    rows = np.arange(len(prepared.rows))
    is_passed_over = np.zeros(len(rows), dtype=bool) if is_passed_over is None else is_passed_over
    candidates = distinct_candidates(prepared, rows, is_passed_over, n)
    return Questions(start=prepared.rows[representative_rows(prepared, candidates, n)])


def random_questions(prepared: Prepared, n: int, order: Array) -> Questions:
    """Ask for the first rows in a random ``order`` of the blank, prepared ones."""
    _check_count(n)
    return Questions(random=prepared.rows[order[:n]])


def next_questions(fit: Fit, n: int, order: Array, *, random_only: bool) -> Questions:
    """Ask for uncertain rows and random ones, three to one over the rounds however few each asks.

    All are random while the estimate needs them more than the model needs the others.
    """
    prepared, labels, held_out = fit.prepared, fit.labels, fit.assessment.held_out
    recheck = np.unique(held_out.rows[labels.task.contradicted(held_out)])
    share = 1.0 if random_only else _random_share(fit)
    if share == 1:
        return replace(random_questions(prepared, n, order), recheck=recheck)

    _check_count(n)
    shortfall = _random_shortfall(labels)
    rounding = np.ceil if shortfall > 0 else np.round
    random, others = np.split(order, [int(rounding(share * n))])
    n_uncertain = n - len(random)
    uncertain = uncertain_rows(
        prepared,
        labels,
        distinct_candidates(prepared, others, labels.is_passed_over, n_uncertain),
        labels.task.uncertainty(fit.predictions, fit.coordinates, labels),
        n_uncertain,
        fit.unlabeled_groups(),
    )
    return Questions(
        prepared.rows[uncertain], prepared.rows[random], recheck, random_first=shortfall > 0
    )


def _random_share(fit: Fit) -> float:
    """The share of the next questions to draw at random."""
    sample, labels = fit.design.sample, fit.labels
    n_random = (labels.is_random & ~sample.is_ordered).sum()
    # Where the class list already tells the classes apart, an estimate is wanted first.
    lacks_estimate = fit.follows_class_list and n_random < FEWEST_TO_ESTIMATE
    if lacks_estimate or not sample.covers(fit.is_blank):
        return 1.0
    if sample.is_ordered.any() and n_random < _RANDOM_AFTER_ORDER:
        return 0.5 if fit.novelty.any() else 1.0  # a class without a label is as urgent
    return _RANDOM_SHARE


def _random_shortfall(labels: LabelSet) -> float:
    """How many random answers are missing from their share."""
    n_answered = labels.came_as(Origin.UNCERTAIN, Origin.RANDOM).sum()
    return float(_RANDOM_SHARE * n_answered - labels.came_as(Origin.RANDOM).sum())


def _check_count(n: int) -> None:
    if not isinstance(n, Integral) or n < 0:
        raise InputError(Message("bad_question_count", n=n))
