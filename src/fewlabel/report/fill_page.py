"""The report of ``fill``."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from fewlabel.auto import AutoClassifier, AutoEstimator, AutoRegressor
from fewlabel.core import Array
from fewlabel.evaluation import ClassScores, NumberScores
from fewlabel.evaluation.findings import held_out_classes
from fewlabel.evaluation.traits import find_traits
from fewlabel.messages import Message, _, amount, sentences
from fewlabel.metrics import Interval
from fewlabel.report import Page, Section, Table, sections
from fewlabel.report.fill_result import FillResult
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import FillOptions

_MOST_RECHECKS = 200


@dataclass(frozen=True)
class _TaskParts:
    """What the page shows differently for classes and for numbers.

    Attributes
    ----------
    scores : the sections on how good the result is
    filled : each row's class code or number
    groups, group_names : the rows' classes, or the thirds of their numbers
    word_label, word_prediction : how a given label and a prediction are written
    """

    scores: list[Section]
    filled: Array
    groups: Array
    group_names: list[str]
    word_label: Callable[[float], str]
    word_prediction: Callable[[Array], str]


def fill_page(
    result: FillResult,
    model: AutoEstimator,
    table: LabeledTable,
    options: FillOptions,
    command: str,
) -> Page:
    parts, prepared = _task_parts(model, result, options), model.fit_.prepared
    assert prepared.encoding is not None
    groups, filled, known = (
        v[model.rows_] for v in (parts.groups, parts.filled, table.sample.known)
    )
    traits = find_traits(prepared.encoding, prepared.parsed, groups, len(parts.group_names))
    caption = _("The color is the filled label, and a given label has a ring.")
    page = [
        *parts.scores,
        *_recheck(model, parts, table.row_numbers),
        sections.row_map(model.coordinates_, filled, known, result.classes, caption),
        sections.traits(traits, parts.group_names),
        sections.members(result.members),
    ]
    if details := result.details():
        page.append(Section(_("Next steps and details"), sentences(details)))
    page.append(sections.cell_words())
    title = str(Message("fill_title", label=table.label, file=table.source.path.name))
    return Page(title, result.verdict(), result.warnings, page, command, options.seed)


@singledispatch
def _task_parts(model: AutoEstimator, result: FillResult, options: FillOptions) -> _TaskParts:
    raise TypeError(type(model))


@_task_parts.register
def _for_classes(model: AutoClassifier, result: FillResult, options: FillOptions) -> _TaskParts:
    codes, names = model.label_distributions_.argmax(axis=1), result.classes
    scores = result.scores
    return _TaskParts(
        _class_scores(model, scores, result, options) if isinstance(scores, ClassScores) else [],
        filled=codes,
        groups=codes,
        group_names=names,
        word_label=lambda code: names[int(code)],
        word_prediction=lambda chances: f"{names[chances.argmax()]} ({chances.max():.0%})",
    )


@_task_parts.register
def _for_numbers(model: AutoRegressor, result: FillResult, options: FillOptions) -> _TaskParts:
    numbers, scores = model.transduction_, result.scores
    return _TaskParts(
        _number_scores(model, scores, result) if isinstance(scores, NumberScores) else [],
        filled=numbers,
        groups=np.searchsorted(np.quantile(numbers, [1 / 3, 2 / 3]), numbers),
        group_names=[_("Low values"), _("Middle values"), _("High values")],
        word_label=amount,
        word_prediction=lambda number: amount(float(number)),
    )


def _class_scores(
    model: AutoClassifier, scores: ClassScores, result: FillResult, options: FillOptions
) -> list[Section]:
    held_out = model.held_out_.counted()
    before = held_out_classes(model, held_out.uncalibrated, options.balanced)
    after = held_out_classes(model, held_out.predicted, options.balanced)
    versions = {_("Before calibration"): before, _("After calibration"): after}
    bars = _bars(result, scores.accuracy) | {_("Commonest class"): scores.commonest_accuracy}
    overall = [
        sections.headline(bars, _method(result), percent=True),
        sections.confidence(versions, options.min_accuracy),
    ]
    by_class = sections.classes(scores)
    leading = [by_class, *overall] if result.warned("imbalance") else [*overall, by_class]
    curve = _learning_curve(model, percent=True)
    return [*leading, *sections.ranking(after), curve]


def _number_scores(model: AutoRegressor, scores: NumberScores, result: FillResult) -> list[Section]:
    held_out = model.held_out_.counted()
    bars = _bars(result, scores.rmse) | {_("Always the mean"): scores.mean_rmse}
    return [
        sections.headline(bars, _method(result), percent=False),
        sections.errors(held_out.truth, held_out.predicted, scores, model.margin_),
        _learning_curve(model, percent=False),
    ]


def _learning_curve(model: AutoEstimator, *, percent: bool) -> Section:
    member, outputs_by_size = model.learning_curve()
    task, held_out, curve = model.task, model.held_out_, {}
    for n_labels, outputs in outputs_by_size.items():
        losses = task.losses(outputs.reshape(held_out.predicted.shape), held_out.truth)
        curve[n_labels] = task.score(losses, held_out.weights)
    return sections.learning_curve(member, curve, percent=percent)


def _bars(result: FillResult, score: Interval) -> dict[str, Interval]:
    assert result.labels_only is not None
    return {_("This result"): score, _("Labels only"): result.labels_only}


def _method(result: FillResult) -> str:
    return str(Message("how_scored", n_scored=result.scored, n_random=result.scored_at_random))


def _recheck(model: AutoEstimator, parts: _TaskParts, row_numbers: Array) -> list[Section]:
    held_out = model.held_out_
    contradicted = np.flatnonzero(model.task.contradicted(held_out))
    in_file_order = contradicted[np.argsort(held_out.rows[contradicted])]
    rows = [
        [
            str(row_numbers[held_out.rows[at]]),
            parts.word_label(held_out.truth[at]),
            parts.word_prediction(held_out.predicted[at]),
        ]
        for at in in_file_order[:_MOST_RECHECKS]
    ]
    if not rows:
        return []
    text = _("The other labels confidently contradict these. They were not changed.")
    return [
        Section(
            _("Labels to recheck"),
            text,
            tables=[Table([_("Row"), _("Given"), _("Expected")], rows)],
        )
    ]
