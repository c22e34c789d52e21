"""The sections that open the report of ``fill``: what was found, and what to do about it."""

from functools import partial

import numpy as np

from fewlabel.auto import AutoClassifier, AutoEstimator, AutoRegressor
from fewlabel.core import Array
from fewlabel.evaluation.threshold import find_threshold
from fewlabel.messages import Message, _, sentences
from fewlabel.metrics import Interval
from fewlabel.report import plots, totals
from fewlabel.report.fill_result import FillResult
from fewlabel.report.page import Chart, Section, Table

_MOST_BARS = 20
_MOST_CHARTED_GROUPS = 40
_GOALS = (0.8, 0.9, 0.95)
_MOST_RECHECKS = 200


def overall(result: FillResult) -> list[Section]:
    if result.totals is None or not result.classes:
        return []
    largest = totals.largest_first(result.totals)[:_MOST_BARS]
    chart = _bars({name: result.totals[name] for name in largest}, _("Share of all rows"), True)
    text: list[object] = [Message("about_totals")]
    if len(largest) < len(result.totals):
        text.append(Message("largest_shown", n=len(largest)))
    table = totals.class_table(result.totals, result.n_counted)
    tables = [table] if len(largest) == len(result.totals) else []
    return [Section(_("How many of each"), sentences(text), [chart], tables)]


def every_class(result: FillResult) -> list[Section]:
    """The totals that `overall` has no room for."""
    if result.totals is None or len(result.totals) <= _MOST_BARS:
        return []
    return [Section(_("Totals"), _("Every class, from the largest."), tables=result.all_figures())]


def by_group(result: FillResult) -> list[Section]:
    if result.by is None or result.totals_by is None:
        return []
    told = {totals.group_title(g): found for g, found in result.totals_by.items() if found}
    charts = []
    if result.totals and 0 < len(told) <= _MOST_CHARTED_GROUPS:
        for name in totals.column_sets(result.totals)[0]:
            bars = {group: found[name] for group, found in told.items()}
            title = name if result.classes else result.label
            charts.append(_bars(bars, title, bool(result.classes)))
    text = sentences([Message("about_groups"), *result.about_groups()])
    is_few = len(result.classes) <= _MOST_BARS
    title = str(Message("by_title", column=result.by))
    return [Section(title, text, charts, result.group_tables(every_class=is_few))]


def trust(result: FillResult, model: AutoEstimator, balanced: bool) -> list[Section]:
    """How many of the filled rows reach some accuracies, or how near the numbers are."""
    if result.scores is None or result.warned("shift") or not result.filled:
        return []
    title = _("How far the filled rows can be trusted")
    if isinstance(model, AutoRegressor):
        if not np.isfinite(model.margin_):
            return []
        return [Section(title, str(Message("trust_numbers", margin=model.margin_)))]
    assert isinstance(model, AutoClassifier)
    judged = model.fit_.assessment.delivered
    evidence, rows = judged.errors(model.held_out_, model.decision_costs(balanced)), []
    for goal in sorted({*_GOALS, *([result.threshold.accuracy] if result.threshold else [])}):
        confidence = find_threshold(evidence, goal).confidence
        share = 0.0 if confidence is None else np.mean(1 - evidence.on_blanks >= confidence)
        n_accepted = round(share * result.filled)
        if result.threshold and goal == result.threshold.accuracy:
            n_accepted = result.filled - result.review
        bound = "-" if confidence is None else f"{confidence:g}"
        rows.append(
            [f"{100 * goal:g}%", f"{n_accepted:,}", f"{result.filled - n_accepted:,}", bound]
        )
    header = [_("If you need"), _("Rows that reach it"), _("Rows to check"), _("Confidence from")]
    return [Section(title, str(Message("trust_classes")), tables=[Table(header, rows)])]


def next_steps(result: FillResult, model: AutoEstimator, row_numbers: Array) -> list[Section]:
    lines: list[object] = [*result.next_steps()]
    held_out = model.held_out_
    if len(rechecks := np.sort(held_out.rows[model.task.contradicted(held_out)])):
        numbers = row_numbers[rechecks][:_MOST_RECHECKS].tolist()
        lines.append(Message("rows_to_recheck", n=len(rechecks), rows=numbers))
    return [Section(_("What to do next"), sentences(lines))] if lines else []


def _bars(values: dict[str, Interval], title: str, percent: bool) -> Chart:
    draw = partial(plots.plot_totals, values, title, percent=percent)
    return Chart(lambda ax: draw(ax=ax), 6.4, 0.7 + 0.27 * len(values), has_names=True)
