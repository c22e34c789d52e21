"""What `AutoClassifier` and `AutoRegressor` share: scikit-learn's interface around a `Fit`."""

import os
import warnings
from abc import abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import ClassVar, Self

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import Tags, check_random_state, estimator_html_repr
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from fewlabel.auto.notebook import summary_html
from fewlabel.auto.questions import Questions, next_questions
from fewlabel.blend.assessment import Assessment
from fewlabel.blend.fitting import Fit
from fewlabel.blend.hints import with_hints
from fewlabel.blend.validation import Splitting
from fewlabel.core import Array, Data, Seed
from fewlabel.core.base import blank_marker
from fewlabel.core.blanks import as_vector
from fewlabel.core.progress import Progress, no_progress
from fewlabel.errors import InputError
from fewlabel.features.encoder import read_table
from fewlabel.features.frame import as_text
from fewlabel.features.unreadable import UNREADABLE
from fewlabel.labels.class_list import ClassList
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import BLANK, LabelRecord
from fewlabel.labels.resolution import resolve
from fewlabel.messages import Message
from fewlabel.metrics import Interval
from fewlabel.metrics.intervals import CV_INFLATION
from fewlabel.model.steps import NOVELTY, Model
from fewlabel.preparation.prepared import Preparation, Table
from fewlabel.preparation.preparer import Preparer
from fewlabel.querying.random_rows import random_order, shuffled_rows
from fewlabel.tasks.task import Task

ALL_DECIMALS = 15


class AutoEstimator(BaseEstimator):  # type: ignore[misc]
    task: ClassVar[Task]

    def __init__(
        self,
        estimator: BaseEstimator = None,
        *,
        roles: Mapping[str, str] | None = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        embed: str | None = None,
        image_folder: str | os.PathLike[str] | None = None,
        cv: int | BaseCrossValidator | None = None,
        max_unlabeled: int | None = 50_000,
        random_state: Seed = 0,
        n_jobs: int | None = -1,
        missing_label: object = "auto",
    ) -> None:
        self.estimator = estimator
        self.roles = roles
        self.decimal = decimal
        self.day_first = day_first
        self.embed = embed
        self.image_folder = image_folder
        self.cv = cv
        self.max_unlabeled = max_unlabeled
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.missing_label = missing_label

    def fit(
        self,
        X: Data,
        y: Data,
        sample_weight: Data = None,
        *,
        groups: Data = None,
        times: Data = None,
        picked: Data = None,
        progress: Progress | None = None,
    ) -> Self:
        """Fit on a table whose target has blanks.

        Parameters
        ----------
        sample_weight : array of shape (n_rows,), default=None
            How much each label counts in the members, the class shares and the estimate. Only the
            ratios matter, and a label of no weight is a blank.
        groups, times : arrays of shape (n_rows,), default=None
            Keep each group in one fold, or test only on rows later than the training rows.
        picked : array of shape (n_rows,), default=None
            True on the labels that were not chosen at random. They train the members, but stay
            out of the estimate, the calibration and the class shares. Or each row's word in
            ``COL_picked``, so that the answers to `ask` can calibrate too, and skipped rows count.
        progress : callable, default=None
            Called with the name of a stage and the share of it that is done.
        """
        preparer, splitting = self.take_table(X, y, groups, times)
        classes, values = self.task.read(y, blank_marker(self))
        record = LabelRecord.of(np.where(np.isnan(values), BLANK, values), picked)
        labels = LabelSet.of(self.task, classes, values, resolve(record), self.class_list())
        self._check_against(labels)
        return self.take_labels(
            preparer, labels.weighted(sample_weight), splitting, progress or no_progress
        )

    def take_table(self, X: Data, y: Data, groups: Data, times: Data) -> tuple[Preparer, Splitting]:
        """The first half of `fit`, which `ActiveLearner` does once. Of ``y`` it reads the name."""
        table = self._read(X, reset=True)
        groups, times = (None if given is None else as_vector(given) for given in (groups, times))
        check_consistent_length(table, groups, times)
        name = getattr(y, "name", None)
        self.target_name_ = name if isinstance(name, str) else None
        options = Preparation(
            roles=self.roles or {},
            decimal=self.decimal,
            day_first=self.day_first,
            embed=self.embed,
            image_folder=os.fspath(self.image_folder or ""),
            seed=self._seed(),
            n_jobs=self.n_jobs,
        )
        return Preparer(table, options, self.max_unlabeled), Splitting(self.cv, groups, times)

    def take_labels(
        self, preparer: Preparer, labels: LabelSet, splitting: Splitting, progress: Progress
    ) -> Self:
        """The second half of `fit`, which `ActiveLearner` does for every update."""
        check_consistent_length(preparer.table, labels.values)
        if not (labels.known.any() or labels.listed):
            raise InputError(Message("no_labels"))
        prepared = preparer.prepare(labels, progress)
        labels, hints = labels.on_rows_only(prepared.rows), None
        if self.estimator is None:
            labels, hints = with_hints(prepared, labels)
        if not (labels.known.any() or hints):
            raise InputError(
                Message("no_labels_nor_hints") if labels.listed else Message("no_labels")
            )
        n_blanks, learned = int((~labels.known).sum()), labels.take(prepared.rows)
        fit = Fit.of(prepared, learned, hints, splitting, self.estimator, progress, n_blanks)
        worth = labels.worth.copy()
        worth[prepared.rows] = fit.labels.worth
        self.fit_, self.labels_ = fit, replace(labels, worth=worth)
        unreadable = fit.model.unreadable(preparer.table, self.n_jobs)
        self.unreadable_ = unreadable.rows
        self.model_: Model = fit.model
        self.profile_ = prepared.profile
        self.columns_ = prepared.roles
        self.notices_ = [
            *(notice for notice in prepared.notices if notice.code != UNREADABLE),
            *unreadable.notices(),  # which also has the rows that were not prepared
            *fit.notices,
            *fit.validation.notices,
            *fit.assessment.delivered.fitted.notices,
        ]
        self.weights_ = fit.weights
        self.held_out_ = fit.assessment.held_out
        self.inflation_ = CV_INFLATION
        self.unlabeled_helped_ = fit.assessment.unlabeled_helped
        self.rows_, self.coordinates_ = prepared.rows, fit.coordinates
        self.twins_ = prepared.duplicates.ids
        table = preparer.table
        if len(prepared.rows) < table.shape[0]:
            table = fit.model.in_sequences(table, self.n_jobs, fit.on_table)
        self.training_predictions_ = self._on_training_rows(
            table, fit.predictions, fit.model.predict
        )
        self.novelty_ = self._on_training_rows(
            preparer.table, fit.novelty, partial(fit.model.measure, NOVELTY)
        )
        self._set_results(labels, fit.assessment, self.training_predictions_)
        return self

    @abstractmethod
    def _set_results(self, labels: LabelSet, assessment: Assessment, predictions: Array) -> None:
        """Set the fitted attributes that depend on the task."""

    @abstractmethod
    def estimates(self) -> tuple[Interval | None, Interval | None]:
        """The task's metric, and the same from the labels alone."""

    def ask(self, n: int = 20, *, random_only: bool = False) -> Questions:
        """The blank training rows to label next. Pass the ``uncertain`` ones back as ``picked``."""
        check_is_fitted(
            self, "fit_", msg="ask needs the training rows; call fit, as load omits them."
        )
        prepared, labels = self.fit_.prepared, self.labels_.take(self.rows_)
        shuffled = shuffled_rows(len(self.rows_), prepared.views.seed, int(labels.known.sum()))
        return next_questions(self.fit_, n, random_order(labels, shuffled), random_only=random_only)

    def learning_curve(self) -> tuple[str, dict[int, Array]]:
        """The weightiest member's ID, and its held-out scores by the number of labels used.

        The scores are for the rows of ``held_out_``.
        """
        return self.fit_.learning_curve()

    def _check_against(self, labels: LabelSet) -> None:
        """Refuse options that name what these labels lack. In rounds, it may yet turn up."""

    def decision_costs(self, balanced: bool) -> Array | None:
        """What missing each class costs in the decision, if not the same."""
        return None

    def decimals(self) -> int:
        """How many decimals of a predicted number are worth writing."""
        return ALL_DECIMALS

    def class_list(self) -> ClassList:
        """What the user has said of the classes; nothing for numbers."""
        return ()

    def class_names(self) -> list[str]:
        """The classes as a table spells them; none for numbers."""
        return as_text(pl.Series(getattr(self, "classes_", []))).to_list()

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))

    def _read(self, X: Data, *, reset: bool) -> Table:
        """A Polars frame, or a sparse matrix if that is what the model is fitted on."""
        wants_sparse = sparse.issparse(X) if reset else self.model_.encoding is None
        if wants_sparse:
            checked = validate_data(self, X, accept_sparse="csr", dtype=float, reset=reset)
            return sparse.csr_array(checked)
        return read_table(self, X.toarray() if sparse.issparse(X) else X, reset=reset)

    def _on_training_rows(
        self, table: Table, prepared: Array, compute: Callable[[Table, int | None], Array]
    ) -> Array:
        """The fit has the values of the prepared rows. The others are computed as new ones."""
        values = np.empty((table.shape[0], *prepared.shape[1:]))
        values[self.rows_] = prepared
        others = np.delete(np.arange(table.shape[0]), self.rows_)
        if others.size:
            values[others] = compute(table[others], self.n_jobs)
        return values

    def _predict(self, X: Data) -> Array:
        model, table = self._model_and_rows(X)
        return model.predict(table, self.n_jobs)

    def _model_and_rows(self, X: Data) -> tuple[Model, Table]:
        """The model that reads images from ``image_folder``, and new rows that it can predict."""
        check_is_fitted(self, "model_")
        model, table = self.model_, self._read(X, reset=False)
        if model.encoding and (image := model.encoding.image):
            image = replace(image, folder=os.fspath(self.image_folder or ""))
            model = replace(model, encoding=model.encoding.with_image(image))
            for notice in model.unreadable(table, self.n_jobs).notices():
                warnings.warn(notice.message, stacklevel=4)
        return model, table

    def _repr_html_(self) -> str:
        return summary_html(self) if hasattr(self, "model_") else str(estimator_html_repr(self))

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.sparse = True
        return tags
