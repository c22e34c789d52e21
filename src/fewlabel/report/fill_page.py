"""The report of ``fill``."""

from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from fewlabel.auto import AutoClassifier, AutoEstimator, AutoRegressor
from fewlabel.core import Array
from fewlabel.evaluation import ClassScores, NumberScores
from fewlabel.evaluation.findings import held_out_classes
from fewlabel.evaluation.traits import find_traits
from fewlabel.messages import Message, _, sentences
from fewlabel.metrics import Interval
from fewlabel.report import Page, Section, answer, sections
from fewlabel.report.fill_result import FillResult
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import FillOptions


@dataclass(frozen=True)
class _TaskParts:
    """What the page shows differently for classes and for numbers.

    Attributes
    ----------
    scores : the sections on how good the result is
    filled : each row's class code or number
    groups, group_names : the rows' classes, or the thirds of their numbers
    """

    scores: list[Section]
    filled: Array
    groups: Array
    group_names: list[str]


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
    lead = [
        *answer.overall(result),
        *answer.by_group(result),
        *answer.trust(result, model, options.balanced),
        *answer.next_steps(result, model, table.row_numbers),
    ]
    details = [
        Section(_("What the figures rest on"), sentences(result.method_lines())),
        *answer.every_class(result),
        *sections.traits(traits, parts.group_names),
        *parts.scores,
        sections.row_map(model.coordinates_, filled, known, result.classes, caption),
        sections.members(result.members),
        sections.cell_words(),
    ]
    title = str(Message("fill_title", label=table.label, file=table.source.path.name))
    return Page(title, result.headline(), result.warnings, details, command, options.seed, lead)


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
    )


@_task_parts.register
def _for_numbers(model: AutoRegressor, result: FillResult, options: FillOptions) -> _TaskParts:
    numbers, scores = model.transduction_, result.scores
    return _TaskParts(
        _number_scores(model, scores, result) if isinstance(scores, NumberScores) else [],
        filled=numbers,
        groups=np.searchsorted(np.quantile(numbers, [1 / 3, 2 / 3]), numbers),
        group_names=[_("Low values"), _("Middle values"), _("High values")],
    )


def _class_scores(
    model: AutoClassifier, scores: ClassScores, result: FillResult, options: FillOptions
) -> list[Section]:
    held_out, costs = model.held_out_.counted(), model.decision_costs(options.balanced)
    before = held_out_classes(model, held_out.uncalibrated, costs)
    after = held_out_classes(model, held_out.predicted, costs)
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
