"""Ranking methods on the same folds."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator

from fewlabel.auto import AutoEstimator, estimator_for
from fewlabel.core import Array, Data, is_missing, uses_blanks
from fewlabel.core.blanks import as_vector
from fewlabel.core.spreading import cluster_spread
from fewlabel.errors import InputError
from fewlabel.evaluation.methods import METHODS, is_all_text, make_method
from fewlabel.messages import Message, Voice, _, current_voice, speaking
from fewlabel.messages.formats import cause_of
from fewlabel.metrics import Interval
from fewlabel.tasks.held_out import HeldOut
from fewlabel.tasks.task import Task


@dataclass(frozen=True)
class Ranked:
    """One method's result. Scores are accuracy, or RMSE for numbers, with 95% intervals.

    Attributes
    ----------
    labels_only : the score of a copy that sees only labeled rows; None for a supervised method
    versus_labels_only, versus_best : its score minus theirs, paired row by row
    error : why it failed, if it did
    """

    method: str
    seconds: float
    score: Interval | None = None
    labels_only: Interval | None = None
    versus_labels_only: Interval | None = None
    versus_best: Interval | None = None
    error: str | None = None


@dataclass(frozen=True)
class Comparison:
    """Methods from best to worst, with those that failed last."""

    task: str
    metric: str
    ranking: list[Ranked]

    def to_frame(self) -> pl.DataFrame:
        """A row for each method, with an interval as three columns."""
        columns: dict[str, list[object]] = {"method": [row.method for row in self.ranking]}
        for field in ("score", "labels_only", "versus_labels_only", "versus_best"):
            name = self.metric if field == "score" else field
            values = [getattr(r, field) for r in self.ranking]
            for part, suffix in (("estimate", ""), ("low", "_low"), ("high", "_high")):
                columns[name + suffix] = [value and getattr(value, part) for value in values]
        rest = {key: [getattr(row, key) for row in self.ranking] for key in ("seconds", "error")}
        return pl.DataFrame(columns | rest, schema_overrides={"error": pl.String})


def compare(
    X: Data,
    y: Data,
    methods: Sequence[str] | Mapping[str, BaseEstimator] | None = None,
    *,
    task: str | None = None,
    groups: Data = None,
    times: Data = None,
    picked: Data = None,
    random_state: int = 0,
    n_jobs: int | None = None,
    progress: Callable[[str, float], None] | None = None,
    **options: Any,
) -> Comparison:
    """Cross-validate several methods on the same folds, each beside its labels-only baseline.

    Held-out rows lose their label but keep their features, so the scores are for the blanks of
    this table. The winner's score is a little too hopeful, because it won on these very rows.

    Parameters
    ----------
    X, y, groups, times, picked
        As for `AutoClassifier.fit`.
    methods : list of names, or dict of name to estimator, default=None
        None takes every named method that suits the task.
    task : {"classification", "regression"}, default=None
        None means regression if some label is a fraction.
    n_jobs : int, default=None
        Methods at a time. A joblib backend, such as Dask's, can spread them further.
    **options
        For `AutoClassifier` or `AutoRegressor`, such as ``roles`` or ``cv``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> result = compare(X, np.where(np.arange(150) % 3, -1, y), ["lda", "logistic"])
    >>> result.to_frame().columns[:4]
    ['method', 'accuracy', 'accuracy_low', 'accuracy_high']
    """
    task = task or _task_of(y)
    kind = estimator_for(task)
    if not isinstance(methods, Mapping):
        names = methods or [name for name in METHODS if METHODS[name].suits(task)]
        text = is_all_text(X, options.get("roles"))
        methods = {name: make_method(name, task, text=text, seed=random_state) for name in names}
    models = {
        n: kind(e, random_state=random_state, n_jobs=1, **options) for n, e in methods.items()
    }
    fitting, results = {"groups": groups, "times": times, "picked": picked}, []
    problem = _Problem(X, y, fitting, current_voice())
    if spread := cluster_spread():
        tried = spread(_try, problem, list(models.items()))
    else:
        run = Parallel(n_jobs, return_as="generator")
        tried = run(delayed(_try)(problem, method) for method in models.items())
    for result in tried:
        results.append(result)
        if progress:
            progress(_("Comparing the methods"), len(results) / len(models))

    failed = [row for row, held in results if held is None]
    scored = [(row, held) for row, held in results if held is not None]
    if not scored:
        raise InputError(Message("method_failed", method=failed[0].method, cause=failed[0].error))
    scored.sort(key=lambda pair: _mean_loss(kind.task, pair[1]))
    best = scored[0][1].predicted
    ranking = [replace(row, versus_best=_difference(kind.task, held, best)) for row, held in scored]
    return Comparison(task, kind.task.metric, ranking + failed)


def _task_of(y: Data) -> str:
    y = as_vector(y)
    fractions = (isinstance(v, float) and v % 1 for v in y[~is_missing(y)].tolist())
    return "regression" if any(fractions) else "classification"


@dataclass(frozen=True)
class _Problem:
    """What each method is fitted on. Another process does not know the reader's ``voice``."""

    X: Data
    y: Data
    fitting: dict[str, Data]
    voice: Voice


def _try(problem: _Problem, method: tuple[str, AutoEstimator]) -> tuple[Ranked, HeldOut | None]:
    (name, model), voice = method, problem.voice
    start = time.perf_counter()
    try:
        model.fit(problem.X, problem.y, **problem.fitting)
    except Exception as error:  # whatever one method raises, the others go on
        with speaking(voice):
            return Ranked(name, time.perf_counter() - start, error=cause_of(error)), None
    seconds, held = time.perf_counter() - start, model.held_out_.counted()
    if model.estimates()[0] is None:
        return Ranked(name, seconds, error=str(Message("too_few_to_compare").in_voice(voice))), None
    task = model.task
    score = task.score(task.losses(held.predicted, held.truth), held.weights)
    if model.estimator is not None and not uses_blanks(model.estimator):
        return Ranked(name, seconds, score), held
    labels_only = task.score(task.losses(held.labels_only, held.truth), held.weights)
    return Ranked(
        name, seconds, score, labels_only, _difference(task, held, held.labels_only)
    ), held


def _mean_loss(task: Task, held: HeldOut) -> float:
    return float(np.average(task.losses(held.predicted, held.truth), weights=held.weights))


def _difference(task: Task, held: HeldOut, other: Array) -> Interval:
    """The score of ``held.predicted`` minus that of ``other``, paired row by row."""
    own_losses = task.losses(held.predicted, held.truth)
    return task.score_difference(own_losses, task.losses(other, held.truth), held.weights)
