"""The sections that open the report of ``fill``: what was found, and what to do about it."""

from functools import partial

import numpy as np

from fewlabel.auto import AutoEstimator
from fewlabel.core import Array
from fewlabel.messages import Message, _, sentences
from fewlabel.metrics import Interval
from fewlabel.report import plots, totals
from fewlabel.report.fill_result import FillResult
from fewlabel.report.page import Chart, Section

_MOST_BARS = 20
_MOST_CHARTED_GROUPS = 40
_MOST_RECHECKS = 200


def overall(result: FillResult) -> list[Section]:
    if result.totals is None or not result.classes:
        return []
    largest = totals.largest_first(result.totals)[:_MOST_BARS]
    chart = _bars({name: result.totals[name] for name in largest}, _("Share of all rows"), True)
    text: list[object] = [
        Message("about_counts") if result.totals_are_counts else Message("about_totals")
    ]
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
