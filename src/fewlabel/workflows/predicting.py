"""``fewlabel predict``: a saved model on new rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from fewlabel.auto import AutoClassifier, AutoRegressor
from fewlabel.errors import InputError, Notice, listing
from fewlabel.features import Encoding
from fewlabel.features.columns import NumberColumn
from fewlabel.features.embeddings import Embedding, model_folder
from fewlabel.features.frame import clean_text
from fewlabel.features.numbers import decimal_evidence
from fewlabel.metrics import Interval
from fewlabel.model_file import Usage, load_with_usage
from fewlabel.workflows.added import AddedColumns
from fewlabel.workflows.destinations import table_destination
from fewlabel.workflows.filler import Filler, label_type
from fewlabel.workflows.options import FileOptions, PathLike
from fewlabel.workflows.result import Result, count, percent_range
from fewlabel.workflows.scan import Sample, Scanner
from fewlabel.workflows.target import BlankRule, class_key
from fewlabel.workflows.workers import connect
from fewlabel.workflows.writing import decimal_mark

_DRIFT_ROWS = 5_000


@dataclass(frozen=True, kw_only=True)
class PredictOptions(FileOptions):
    """``embed`` fetches, or points to, the sentence encoder that the model was fitted with."""

    probabilities: bool = False
    embed: str | None = None
    scheduler: str | None = None


@dataclass(frozen=True, kw_only=True)
class PredictResult(Result):
    """``accuracy`` and ``rmse`` are the estimates from when the model was fitted."""

    task: str
    label: str
    rows: int
    labeled: int
    filled: int
    review: int
    classes: list[str]
    columns: dict[str, str]
    accuracy: Interval | None
    rmse: Interval | None
    unlabeled_helped: str
    added: list[str]

    def verdict(self) -> list[str]:
        lines = [f"Predicted {self.label!r} for {count(self.filled, 'row')}."]
        lines += [f"Kept {count(self.labeled, 'given label')}."] * bool(self.labeled)
        lines += [f"Marked {count(self.review, 'row')} for review."] * bool(self.review)
        if self.accuracy:
            lines.append(
                "On labeled rows of the table it was fitted on, the model's accuracy was "
                f"{percent_range(self.accuracy)}."
            )
        return lines


def predict(model: PathLike, file: PathLike, **options: Any) -> PredictResult:
    """Apply a saved model to a table of any size, and write the columns that ``fill`` adds."""
    settings = PredictOptions(**options)
    fitted, usage = load_with_usage(model)
    if (encoding := fitted.model_.encoding) is None:
        raise InputError(
            "This model was fitted on a sparse matrix and knows no columns; use it from Python."
        )
    _find_encoder(fitted, settings.embed)
    source = settings.open(file, *encoding.used)
    encoding.select(pl.DataFrame(schema=list(source.headers)))  # names a missing column at once
    label = source.find(usage.label) if source.has(usage.label) else None
    usage = replace(usage, blank=tuple(settings.blank) or usage.blank)
    out = table_destination(source, settings, "filled", [usage.label], [model])
    with connect(settings.scheduler) as workers:
        settings.progress("Reading the file", 0)
        sample = Scanner(None, BlankRule(), _DRIFT_ROWS, settings.seed).scan(source, workers)
        sample.check_fits(out, source)
        fitted.model_ = replace(
            fitted.model_, encoding=_respelled(encoding, sample, settings.decimal)
        )
        if label and not settings.blank:
            _check_blanks(sample.frame[label], fitted, usage)
        if (
            label
            and sample.frame[label].count()
            and label_type(sample.frame[label]) != usage.label_type
        ):
            usage = replace(usage, label_type="text")  # which holds both kinds
        earlier = AddedColumns.find(sample.frame, label or usage.label)
        n_jobs = 1 if workers.client else settings.jobs
        filler = Filler.of(
            fitted,
            usage,
            source.headers,
            label,
            earlier,
            probabilities=settings.probabilities,
            n_jobs=n_jobs,
        )
        decimal = decimal_mark(fitted.model_.encoding)
        counts = filler.write(out, source, sample, decimal, workers, settings.progress)
    return PredictResult(
        task="regression" if isinstance(fitted, AutoRegressor) else "classification",
        label=usage.label,
        rows=sample.n_rows,
        labeled=counts["given"],
        filled=counts["predicted"],
        review=counts["yes"],
        classes=filler.classes,
        columns=fitted.columns_,
        accuracy=getattr(fitted, "accuracy_", None),
        rmse=getattr(fitted, "rmse_", None),
        unlabeled_helped=fitted.unlabeled_helped_,
        added=list(filler.names.values()),
        output=str(out),
        warnings=_strays(fitted.model_.encoding, sample) + _drift(fitted, sample) + source.notices,
    )


def _find_encoder(fitted: AutoClassifier | AutoRegressor, embed: str | None) -> None:
    steps = list(fitted.model_.steps)
    for position, step in enumerate(steps):
        if isinstance(step.operation, Embedding):
            model_folder(embed or step.operation.model, download=embed is not None)
            steps[position] = replace(
                step, operation=replace(step.operation, model=embed or step.operation.model)
            )
    fitted.model_ = replace(fitted.model_, steps=tuple(steps))


def _respelled(encoding: Encoding, sample: Sample, decimal: str | None) -> Encoding:
    """The model's own decimal marks, unless told otherwise. A file that contradicts them stops."""
    cells, columns = encoding.select(sample.frame), []
    for column in encoding.columns:
        if isinstance(column, NumberColumn) and decimal:
            column = replace(column, decimal=decimal)
        elif isinstance(column, NumberColumn) and cells[column.name].dtype == pl.String:
            mark = decimal_evidence(cells[column.name].drop_nulls())
            if mark in (".", ",") and mark != column.decimal:
                raise InputError(
                    f"{column.name!r} has {mark!r} as its decimal mark, but the model learned "
                    f"{column.decimal!r}; pass --decimal {mark!r}."
                )
        columns.append(column)
    return Encoding(tuple(columns))


def _check_blanks(cells: pl.Series, fitted: AutoClassifier | AutoRegressor, usage: Usage) -> None:
    if isinstance(fitted, AutoClassifier):
        given = set(map(class_key, BlankRule(usage.blank).spellings(cells).drop_nulls().unique()))
        if "-1" in given - {class_key(str(name)) for name in fitted.classes_}:
            raise InputError(
                f"{cells.name!r} has -1, which is not one of the model's classes; "
                'pass --blank=-1 if it means no label, or --blank "" if it is a class.'
            )


def _strays(encoding: Encoding | None, sample: Sample) -> list[Notice]:
    assert encoding is not None
    cells, unread = encoding.select(sample.frame), []
    for column in encoding.numeric:
        filled = clean_text(cells[column.name]).is_not_null().to_numpy()
        if np.isnan(column.read(cells[column.name])[filled, 0]).any():
            unread.append(column.name)
    message = f"Some cells of {listing(unread)} are not numbers or dates, and count as missing."
    return [Notice("stray_text", message)] if unread else []


def _drift(fitted: AutoClassifier | AutoRegressor, sample: Sample) -> list[Notice]:
    encoding, profile = fitted.model_.encoding, fitted.profile_
    assert encoding is not None
    assert profile is not None
    changed = profile.changed_columns(
        encoding, profile.count(encoding, encoding.parse(sample.frame))
    )
    message = (
        f"The new rows look unlike those that the model learned from, in {listing(changed)}, so "
        "its accuracy may not hold; label some of them and run fill."
    )
    return [Notice("shift", message)] if changed else []
