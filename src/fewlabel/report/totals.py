"""The totals in words and in tables."""

from fewlabel.analysis.totals import Totals
from fewlabel.messages import Message, _, amount
from fewlabel.metrics import Interval
from fewlabel.report.page import Table

_MOST_COLUMNS = 4


def percent(share: float) -> str:
    """With a decimal where whole percents would hide a small share.

    >>> percent(0.234), percent(0.0123)
    ('23%', '1.2%')
    """
    return f"{share:.0%}" if 0.095 <= share <= 0.99 or share in (0, 1) else f"{share:.1%}"


def in_range(total: Interval, *, is_share: bool) -> Message | str:
    estimate, low, high = map(percent if is_share else amount, vars(total).values())
    return _with_any_range(estimate, low, high, total)


def _with_any_range(estimate: str, low: str, high: str, total: Interval) -> Message | str:
    """A total of rows that are all labeled is a count, and has no interval."""
    if total.low == total.high:
        return estimate
    return Message("with_range", estimate=estimate, low=low, high=high)


def largest_first(totals: Totals) -> list[str]:
    return sorted(totals, key=lambda name: -totals[name].estimate)


def class_table(totals: Totals, n_rows: int, most: int | None = None) -> Table:
    rows = []
    for name in largest_first(totals)[:most]:
        estimate, low, high = (f"{n_rows * share:,.0f}" for share in vars(totals[name]).values())
        count = _with_any_range(estimate, low, high, totals[name])
        rows.append([name, str(in_range(totals[name], is_share=True)), str(count)])
    if most is not None and len(totals) > most:
        rows.append(["...", "", ""])
    are_counts = all(total.low == total.high for total in totals.values())
    return Table(
        [_("Class"), _("Share") if are_counts else _("Share (95% interval)"), _("Rows")], rows
    )


def column_sets(totals: Totals) -> list[list[str]]:
    """The classes, as many at a time as a table of groups has room for. Of two, one says it all."""
    names = largest_first(totals)[-1:] if len(totals) == 2 else largest_first(totals)
    return [names[at : at + _MOST_COLUMNS] for at in range(0, len(names), _MOST_COLUMNS)]


def group_table(
    by: str,
    totals_by: dict[str, Totals | None],
    rows_by: dict[str, int],
    names: list[str],
    *,
    is_share: bool,
) -> Table:
    """A row for each group that can be told, with a column for each of ``names``."""
    rows = []
    for group, totals in totals_by.items():
        if totals is not None:
            figures = (str(in_range(totals[name], is_share=is_share)) for name in names)
            rows.append([group_title(group), f"{rows_by[group]:,}", *figures])
    return Table([by, _("Rows"), *(names if is_share else [_("Mean (95% interval)")])], rows)


def group_title(group: str) -> str:
    return group or _("(empty)")
