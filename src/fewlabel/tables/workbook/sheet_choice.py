"""Which sheet of a workbook holds the data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from fewlabel.errors import unknown
from fewlabel.messages import N_
from fewlabel.tables.header import folded, has_name, header_position

_SURELY_DATA = 1_000  # rows; a sheet with fewer may only list the columns or the classes
_COVER_SHARE = 0.2  # of the cells of the largest rival


@dataclass(frozen=True)
class Glance:
    """A sheet's first rows as text, and its size."""

    head: list[list[str]]
    n_rows: int
    n_cells: int

    def has_header_with(self, names: Sequence[str]) -> bool:
        return any(self.head) and has_name(self.head[header_position(self.head)], names)

    def mentions(self, names: Sequence[str]) -> bool:
        return any(has_name(row, names) for row in self.head)


def named_sheet(wanted: str, names: list[str]) -> str:
    aliases = {str(n): name for n, name in enumerate(names, 1)} | {folded(n): n for n in names}
    if folded(wanted) not in aliases:
        raise unknown(N_("sheet"), wanted, names)
    return aliases[folded(wanted)]


def data_sheet(names: list[str], glance_at: Callable[[str], Glance], expect: Sequence[str]) -> str:
    """The first sheet with an expected column that is not tiny beside others; else the largest."""
    glances = {}
    for name in names:
        glance = glances[name] = glance_at(name)
        if glance.has_header_with(expect) and glance.n_rows >= _SURELY_DATA:
            break
    with_header = [name for name, glance in glances.items() if glance.has_header_with(expect)]
    rivals = with_header or list(glances)
    largest = max(rivals, key=lambda name: glances[name].n_cells)
    fewest_cells = _COVER_SHARE * glances[largest].n_cells
    fitting = (
        n for n in rivals if glances[n].n_cells >= fewest_cells and glances[n].mentions(expect)
    )
    return next(fitting, largest)
