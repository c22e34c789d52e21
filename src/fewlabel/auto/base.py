"""What `AutoClassifier` and `AutoRegressor` share: from a raw table to tried members."""

import warnings
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

import numpy as np
from joblib import Parallel, delayed
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import Tags, check_random_state, estimator_html_repr
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from fewlabel.auto.ask import Questions, choose_questions
from fewlabel.auto.blend import ClassBlend, NumberBlend
from fewlabel.auto.design import (
    annotation_columns,
    choose_folds,
    learning_rows,
    most_blanks,
    twin_groups,
    twin_numbers,
)
from fewlabel.auto.members import EMBEDDING, Member, Roster
from fewlabel.auto.model import Model, inputs_of, needed_steps
from fewlabel.auto.notebook import summary_html
from fewlabel.auto.trial import Outcome, Trial
from fewlabel.auto.views import Views
from fewlabel.core import Array, Data, Seed
from fewlabel.core.blanks import as_vector
from fewlabel.errors import InputError, Notice, listing
from fewlabel.features import Encoding
from fewlabel.features.columns import IgnoredColumn, TextColumn
from fewlabel.features.embeddings import Embedding, model_folder
from fewlabel.features.encoder import decide_encoding, read_table
from fewlabel.features.profile import Profile
from fewlabel.graph.base import UnreachedRowsWarning
from fewlabel.metrics import mean_interval
from fewlabel.metrics.intervals import CROSS_VALIDATED

Progress: TypeAlias = Callable[[str, float], None]
"""Called with the name of a stage and the share of it that is done."""
Verdict: TypeAlias = Literal["yes", "unclear", "no"]
_Blend = TypeVar("_Blend", ClassBlend, NumberBlend)
FEWEST_TO_ESTIMATE = 8


@dataclass(frozen=True)
class HeldOut:
    """Cross-validated predictions for labeled rows, made with their labels hidden.

    Attributes
    ----------
    rows : positions in the training table
    truth : their class codes, or numbers
    predicted : the blend's calibrated probabilities, or numbers; its weights were held out too
    uncalibrated : the same before the last calibration
    labels_only : the same from the members that ignore blank rows
    weights : each row's weight in the estimate; zero for one that was not picked at random
    """

    rows: Array
    truth: Array
    predicted: Array
    uncalibrated: Array
    labels_only: Array
    weights: Array

    def counted(self) -> "HeldOut":
        """Only the rows that count in the estimate."""
        return HeldOut(*(field[self.weights > 0] for field in vars(self).values()))


@dataclass(frozen=True)
class Results:
    """The members' scores, stacked as (n_members, n_rows, n_outputs)."""

    trial: Trial
    members: list[Member]
    outcomes: list[Outcome]
    at_random: Array

    def held_out(self, chosen: Array) -> Array:
        return np.array(
            [self.outcomes[m].held_out for m in chosen],
            dtype=np.float32 if self.trial.classes is not None else float,
        )

    def probe(self, chosen: Array) -> Array:
        return np.array([self.outcomes[m].probe for m in chosen])

    @property
    def inflation(self) -> float:
        """How much more the cross-validated score varies than one from independent rows.

        Picked rows were chosen in view of the held-out labels, which adds to that.
        """
        return CROSS_VALIDATED * (
            1 + 2 * float((~self.at_random).sum()) / max(len(self.at_random), 1)
        )

    def prior(self, chosen: Array) -> Array:
        return np.array([self.members[m].prior for m in chosen], dtype=float)

    def cross_validated(self, chosen: Array, fit: Callable[[Array], _Blend]) -> Array:
        """Each fold's mixture under a blend fitted to the other rows; ``fit`` takes their mask."""
        scores, tested = self.held_out(chosen), self.trial.tested
        parts, start = [fit(np.zeros(len(tested), dtype=bool)).mixture(scores[:, :0])], 0
        for train, test in self.trial.folds:
            parts.append(fit(np.isin(tested, train)).mixture(scores[:, start : start + len(test)]))
            start += len(test)
        return np.concatenate(parts)


def verdict(gains: Array, weights: Array) -> Verdict:
    """Whether the paired gains in squared error are clearly above or below zero."""
    gain = mean_interval(gains, weights)
    margin = 0.84 * (gain.high - gain.estimate)  # one-sided, at 95%
    return "yes" if gain.estimate > margin else "no" if gain.estimate <= -margin else "unclear"


class AutoEstimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        roles: Mapping[str, str] | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        embed: str | None = None,
        cv: int | BaseCrossValidator | None = None,
        max_unlabeled: int = 50_000,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.roles = roles
        self.decimal = decimal
        self.day_first = day_first
        self.embed = embed
        self.cv = cv
        self.max_unlabeled = max_unlabeled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.missing_label = missing_label

    def _read(self, X: Data, *, reset: bool) -> Data:
        """A Polars frame, or a sparse matrix if that is what the model was fitted on."""
        if sparse.issparse(X) if reset else self.model_.encoding is None:
            return sparse.csr_array(
                validate_data(self, X, accept_sparse="csr", dtype=float, reset=reset)
            )
        return read_table(self, X.toarray() if sparse.issparse(X) else X, reset=reset)

    def _note_target(self, y: Data) -> None:
        name = getattr(y, "name", None)
        self.target_name_ = name if isinstance(name, str) else None

    def _try_members(
        self,
        X: Data,
        y: Array,
        roster: Callable[[Views], Roster],
        at_random: Array,
        groups: Data,
        times: Data,
        progress: Progress | None,
    ) -> Results:
        """Choose rows, columns and folds, build the views, and run every member."""
        check_consistent_length(y, at_random, groups, times)
        report = progress or (lambda stage, share: None)
        seed = (
            self.random_state
            if isinstance(self.random_state, int)
            else int(check_random_state(self.random_state).randint(2**31))
        )
        most = most_blanks(self.max_unlabeled, len(getattr(self, "classes_", ())))
        self.rows_ = rows = learning_rows(~np.isnan(y), most, seed)
        X, y, known = X[rows], y[rows], ~np.isnan(y[rows])
        groups, times = (None if v is None else as_vector(v)[rows] for v in (groups, times))

        report("Reading the columns", 0)
        self._encoding = self._decide_columns(X, known)
        views = Views(inputs_of(self._encoding, X), seed, self.n_jobs)
        self.profile_ = None if self._encoding is None else Profile.of(self._encoding, views.parsed)
        if self.embed is not None:
            self._embed(views, self.embed, report)
        with _quiet_and_serial():
            report("Relating the rows", 0)
            team = roster(views)
            members = (
                team.members(not known.all())
                if self.estimator is None
                else team.single(self.estimator)
            )
            self._coordinates = team.coordinates()
            self.coordinates_ = views[self._coordinates]
            self.twins_, self.parsed_ = twin_numbers(views.parsed), views.parsed
            if groups is None and times is None and self.cv is None:
                groups = twin_groups(self.twins_, known)
            classes = np.arange(team.n_classes, dtype=float) if team.n_classes else None
            trial = Trial(views, y, classes, choose_folds(y, self.cv, groups, times, seed))
            outcomes = []
            run = Parallel(self.n_jobs, require="sharedmem", return_as="generator")
            for outcome in run(delayed(trial.run)(member) for member in members):
                outcomes.append(outcome)
                report("Trying the methods", len(outcomes) / len(members))
        return Results(trial, members, outcomes, at_random[rows][trial.tested])

    def _decide_columns(self, X: Data, known: Array) -> Encoding | None:
        self.notices_: list[Notice] = []
        self.columns_: dict[str, str] = {}
        if sparse.issparse(X):
            return None
        roles = dict(self.roles or {})
        notes = [name for name in annotation_columns(X, known) if name not in roles]
        roles |= dict.fromkeys(notes, "ignored")
        encoding, self.notices_ = decide_encoding(X, roles, self.decimal, self.day_first)
        if notes:
            message = (
                f"Left out {listing(notes)}: filled only where the label is, so of no help on "
                "blank rows; fill it on those too if it is known before labeling."
            )
            self.notices_.append(Notice("leak", message))
        reason = "filled only where the label is"
        encoding = Encoding(
            tuple(IgnoredColumn(c.name, reason) if c.name in notes else c for c in encoding.columns)
        )
        self.columns_ = dict(encoding.roles)
        return encoding

    def _embed(self, views: Views, model: str, report: Progress) -> None:
        texts = self._encoding.of_kind(TextColumn) if self._encoding else []
        if not texts:
            raise InputError(
                "There is no text column to embed; name one with --text, or leave out --embed."
            )
        report("Fetching the encoder", 0)
        folder = model_folder(model, download=True)
        embedding = Embedding(
            str(folder) if Path(model).is_dir() else model, tuple(c.name for c in texts)
        )
        vectors = embedding(views["cells"], lambda share: report("Embedding the texts", share))
        views.add(EMBEDDING, embedding, "cells", value=vectors)

    def _teams(self, members: Sequence[Member]) -> tuple[Array, Array]:
        """The members of the full blend, and those of the labels-only one."""
        alone = np.flatnonzero([member.labels_only for member in members])
        return np.arange(len(members))[0 if self.estimator is None else -1 :], alone

    def _keep(self, results: Results, chosen: Array, blend: ClassBlend | NumberBlend) -> None:
        """Set the model to the members that have weight."""
        self.weights_ = {
            results.members[m].name: float(w) for m, w in zip(chosen, blend.weights, strict=True)
        }
        kept = np.flatnonzero(blend.weights)
        names = tuple(results.members[m].name for m in chosen[kept])
        steps = [*results.trial.views.steps, *(s for o in results.outcomes for s in o.steps)]
        self.model_: Model = Model(
            self._encoding, needed_steps(steps, names), names, blend.of_members(kept)
        )
        strongest = chosen[blend.weights.argmax()]
        self._trial = results.trial
        self._strongest = results.members[strongest], results.outcomes[strongest].held_out

    def _predict(self, X: Data) -> Array:
        check_is_fitted(self, "model_")
        return self.model_.predict(self._read(X, reset=False), self.n_jobs)

    def ask(self, n: int = 20) -> Questions:
        """The blank training rows to label next. Pass the ``uncertain`` ones back as ``picked``."""
        check_is_fitted(
            self, "rows_", msg="ask needs the training rows; call fit, as load omits them."
        )
        known = ~np.isnan(self._trial.y)
        with _quiet_and_serial():
            graph = self._trial.views[self._trial.views.graph(self._coordinates)]
            uncertain, random = choose_questions(
                self.coordinates_,
                graph,
                known,
                self.twins_,
                self._doubt(known),
                n,
                self._trial.views.seed,
            )
        return Questions(self.rows_[uncertain], self.rows_[random], self._contradicted())

    @abstractmethod
    def _doubt(self, known: Array) -> Array:
        """How much a label would tell, for each of ``rows_``."""

    @abstractmethod
    def _contradicted(self) -> Array:
        """The training rows whose given label the held-out blend confidently contradicts."""

    def learning_curve(self) -> tuple[str, dict[int, Array]]:
        """The weightiest member's name, and its held-out scores by the number of labels used.

        The scores are for the rows of ``held_out_``.
        """
        member, scores = self._strongest
        with _quiet_and_serial():
            return member.name, self._trial.learning_curve(member, scores)

    def _repr_html_(self) -> str:
        return summary_html(self) if hasattr(self, "model_") else str(estimator_html_repr(self))

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags


@contextmanager
def _quiet_and_serial() -> Iterator[None]:
    """Members stop early on purpose, and run side by side with one BLAS thread each."""
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.simplefilter("ignore", UnreachedRowsWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        # scikit-learn clears the filters for a moment in one thread, while another may warn.
        warnings.showwarning = lambda *_, **__: None
        yield
