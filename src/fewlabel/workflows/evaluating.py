"""``fewlabel evaluate``: scoring, and calibrating, predictions made by anything."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from fewlabel.calibration import Calibrator
from fewlabel.core import Array
from fewlabel.errors import InputError, Notice, listing
from fewlabel.evaluation import ClassPredictions, ClassScores, NumberScores
from fewlabel.evaluation.audits import imbalance
from fewlabel.features.frame import as_text
from fewlabel.features.numbers import decimal_mark_of, parse_numbers
from fewlabel.tables import Source
from fewlabel.workflows.added import AddedColumns, free_name
from fewlabel.workflows.claims import Claims, calibrated_out_of_fold, log_scores, read_probabilities
from fewlabel.workflows.destinations import (
    next_name,
    page_destination,
    table_destination,
    write_page,
)
from fewlabel.workflows.evaluate_result import Calibration, EvaluateResult, evaluate_page
from fewlabel.workflows.labeled import read_target
from fewlabel.workflows.options import FileOptions, PathLike
from fewlabel.workflows.result import count
from fewlabel.workflows.scan import Sample, Scanner
from fewlabel.workflows.target import MAX_CLASSES, BlankRule, class_key
from fewlabel.workflows.writing import write_annotated


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(FileOptions):
    predicted: str | None = None
    probability: Sequence[str] = ()
    positive: str | None = None
    task: str | None = None
    calibrate: bool = False


def evaluate(file: PathLike, label: str, **options: Any) -> EvaluateResult:
    """Score the ``predicted`` column, or the ``probability`` columns, against ``label``."""
    settings = EvaluateOptions(**options).with_page_as_out()
    source = settings.open(file, label)
    label = source.find(label)
    guess = settings.predicted and source.find(settings.predicted)
    claimed = [source.find(name) for name in settings.probability]
    if not (guess or claimed) or label in (guess, *claimed):
        raise InputError(
            "Name the predictions with --predicted or --probability, in columns other than the "
            "label."
        )
    if settings.out is not None and not settings.calibrate:
        raise InputError(
            "Only --calibrate writes a table; add it, or name the report with --report."
        )
    out = table_destination(source, settings, "calibrated", [label]) if settings.calibrate else None
    page = page_destination(out or next_name(source.path, "evaluated"), settings)

    sample = Scanner(label, BlankRule(settings.blank), 0, settings.seed).scan(source)
    target, notices = read_target(
        sample, label, settings.task or _implied_task(sample.frame, label, guess, claimed), settings
    )
    frame, ours = sample.frame, _our_columns(sample.frame, [guess, *claimed])
    if ours and not claimed and "confidence" in ours.by_kind and target.task == "classification":
        claimed = [ours.by_kind["confidence"]]
    if settings.calibrate and not claimed:
        raise InputError(
            "There is nothing to calibrate; name the probabilities with --probability."
        )
    rows = _rows_to_score(frame, guess, claimed, ours, notices)
    frame, y = frame.filter(rows), target.read(frame[label])[rows]
    guesses = BlankRule(["?"]).spellings(frame[guess]) if guess else None
    result = EvaluateResult(
        task=target.task,
        label=label,
        rows=sample.n_rows,
        labeled=len(rows),
        scored=len(y),
        warnings=notices,
    )

    versions: dict[str, ClassPredictions] = {}
    numbers = None
    if target.task == "regression":
        numbers = y, _numbers(guesses, settings)
        scores = NumberScores.of(*numbers)
        result = replace(result, scores=scores, rmse=scores.rmse)
    else:
        result, versions, claims = _score_classes(result, frame, y, guesses, claimed, settings)
        if out and claims:
            result = _calibrate(result, versions, claims, frame, (source, sample, out), settings)
    if page:
        command = settings.command("evaluate", source.path.name, "--label", label)
        write_page(
            page, evaluate_page(result, versions, numbers, source.path.name, command, settings.seed)
        )
    return replace(result, report=str(page) if page else None)


def _implied_task(
    frame: pl.DataFrame, label: str, guess: str | None, claimed: list[str]
) -> str | None:
    """Probabilities imply classes. Fractions that no label has, as for ratings, imply numbers."""
    if claimed or guess is None:
        return "classification"
    truths, guesses = (
        parse_numbers(t, decimal_mark_of(t)) for t in (as_text(frame[label]), as_text(frame[guess]))
    )
    is_between = (guesses % 1 != 0) & ~guesses.is_in(truths.drop_nulls().to_list())
    return (
        "regression" if not truths.has_nulls() and is_between.sum() > guesses.count() / 4 else None
    )


def _our_columns(frame: pl.DataFrame, names: Sequence[str | None]) -> AddedColumns | None:
    return next(
        (found for found in AddedColumns.find_all(frame) if set(found.names) & set(names)), None
    )


def _rows_to_score(
    frame: pl.DataFrame,
    guess: str | None,
    claimed: list[str],
    ours: AddedColumns | None,
    notices: list[Notice],
) -> Array:
    """Which labeled rows have a real prediction. It adds to ``notices`` what it leaves out."""
    given = np.zeros(len(frame), dtype=bool)
    if ours:
        given = (ours.keywords(frame, "source") == "given").fill_null(False).to_numpy()
    rows = ~given & (
        BlankRule(["?"]).spellings(frame[guess]).is_not_null().to_numpy() if guess else True
    )
    if claimed:
        rows &= ~np.isnan(read_probabilities(frame, claimed)).any(axis=1)
    if rows.sum() < 2:
        cause = "whose source is 'predicted'" if given.any() else "with a prediction"
        raise InputError(
            f"Fewer than two labeled rows are rows {cause}; label some of those, picked at random."
        )
    if given.any():
        message = (
            f"Skipped {count(given.sum(), 'row')} whose source is 'given', which would all score "
            "as right."
        )
        notices.append(Notice("given_rows", message))
    if n_bare := (~rows & ~given).sum():
        notices.append(
            Notice("no_prediction", f"Skipped {count(n_bare, 'labeled row')} without a prediction.")
        )
    if (
        ours
        and (ours.keywords(frame, "ask") == "uncertain").fill_null(False).to_numpy()[rows].mean()
        > 0.2
    ):
        message = (
            "Many of these rows were picked for being hard, so the score is too gloomy; label "
            "rows picked at random."
        )
        notices.append(Notice("shift", message))
    return np.asarray(rows)


def _numbers(guesses: pl.Series | None, options: EvaluateOptions) -> Array:
    assert guesses is not None
    numbers = parse_numbers(guesses, options.decimal or decimal_mark_of(guesses))
    if numbers.has_nulls():
        strays = listing(guesses.filter(numbers.is_null()).unique(maintain_order=True), 3)
        raise InputError(
            f"The labels are numbers but {guesses.name!r} holds {strays}; fix those, or pass "
            "--task classification."
        )
    return numbers.to_numpy()


def _score_classes(
    result: EvaluateResult,
    frame: pl.DataFrame,
    y: Array,
    guesses: pl.Series | None,
    claimed: list[str],
    options: EvaluateOptions,
) -> tuple[EvaluateResult, dict[str, ClassPredictions], Claims | None]:
    def key(name: str) -> str:
        return name if options.exact_labels else class_key(name)

    names = {
        key(name): name.strip() for name in ([] if guesses is None else guesses.unique().sort())
    }
    true_names = {key(name): name for name in set(y)}
    if names and not names.keys() & true_names.keys():
        raise InputError(
            f"No prediction ({listing(names.values(), 3)}) is one of the labels "
            f"({listing(sorted(set(y)), 3)}); spell them alike."
        )
    names |= true_names
    if len(names) > MAX_CLASSES:
        raise InputError(
            f"The predictions have over the limit of {MAX_CLASSES:,} classes; check --predicted "
            "and --task."
        )
    classes = sorted(names.values())
    positions = {key(name): code for code, name in enumerate(classes)}

    def codes(spellings: Any) -> Array:
        lookup = {name: positions[key(name)] for name in set(spellings)}
        return np.array([lookup[name] for name in spellings])

    predicted, claims = None if guesses is None else codes(guesses), None
    if claimed:
        values = read_probabilities(frame, claimed)
        claims = Claims.find(claimed, values, classes, predicted, options.positive)
        matrix = claims.matrix(values)
        predictions = ClassPredictions(
            classes, codes(y), matrix.argmax(axis=1) if predicted is None else predicted
        )
        predictions = claims.attach(predictions, matrix)
        result = replace(result, calibration=Calibration.of(predictions))
    else:
        predictions = ClassPredictions(classes, codes(y), np.asarray(predicted))
    scores: ClassScores = predictions.scores()
    present, counts = np.unique(y, return_counts=True)
    rare = imbalance(present.tolist(), counts / counts.sum(), remedy="")
    warnings = result.warnings + ([rare] if rare else [])
    result = replace(
        result, classes=classes, scores=scores, accuracy=scores.accuracy, warnings=warnings
    )
    return result, {"As given": predictions}, claims


def _calibrate(
    result: EvaluateResult,
    versions: dict[str, ClassPredictions],
    claims: Claims,
    frame: pl.DataFrame,
    files: tuple[Source, Sample, Path],
    options: EvaluateOptions,
) -> EvaluateResult:
    """Write the calibrated columns, and add their out-of-fold predictions to ``versions``."""
    (source, sample, out), before = files, versions["As given"]
    if len(frame) < 10:
        raise InputError(
            "Calibration takes at least 10 labeled rows with a prediction; label more."
        )
    sample.check_fits(out, source)
    matrix, outcomes = (
        claims.matrix(read_probabilities(frame, claims.names)),
        claims.outcomes(before),
    )
    held_out = calibrated_out_of_fold(matrix, outcomes, options.seed)
    versions["Calibrated, out of fold"] = after = claims.attach(before, held_out)
    names = [free_name(f"{name}_calibrated", source.headers) for name in claims.names]
    annotate = partial(
        _with_calibrated, claims, Calibrator.fit(log_scores(matrix), outcomes), names
    )
    has_comma = frame[claims.names[0]].cast(pl.String).str.contains(",", literal=True).any()
    write_annotated(
        out,
        source,
        annotate,
        sample.lengths,
        decimal="," if has_comma else ".",
        progress=options.progress,
    )
    return replace(result, calibrated=Calibration.of(after), output=str(out))


def _with_calibrated(
    claims: Claims, calibrator: Calibrator, names: list[str], batch: pl.DataFrame, start: int
) -> pl.DataFrame:
    values = read_probabilities(batch, claims.names)
    whole, calibrated = ~np.isnan(values).any(axis=1), np.full(values.shape, np.nan)
    calibrated[whole] = claims.columns(calibrator(log_scores(claims.matrix(values[whole]))))
    return batch.with_columns(
        pl.Series(n, c.round(9), nan_to_null=True) for n, c in zip(names, calibrated.T, strict=True)
    )
