"""Where on a sheet each written column goes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Self

from fewlabel.tables.workbook.references import Area
from fewlabel.tables.workbook.survey import Survey

_WIDEST_TABLE_MERGE = 100  # columns; a wider merged cell spans the sheet, not the table


@dataclass(frozen=True)
class Placement:
    """No column of the user's ever moves, so no formula of theirs needs to change.

    Attributes
    ----------
    columns : the place of every column of the result, by its name
    written : the names of those whose cells we write
    appended : the places that were empty
    cleared : the places of the columns of an earlier run that this one lacks
    """

    columns: dict[str, int]
    written: list[str]
    appended: list[int]
    cleared: list[int]

    @classmethod
    def on_new_sheet(cls, names: Sequence[str]) -> Self:
        columns = {name: column for column, name in enumerate(names)}
        return cls(columns, list(names), list(columns.values()), [])

    @classmethod
    def beside(
        cls,
        present: Sequence[str],
        names: Sequence[str],
        replaced: Collection[str],
        survey: Survey,
        rows: Area,
    ) -> Self:
        """``names`` on a sheet that has the ``present`` columns, in the table's ``rows``."""
        places = {name: column for column, name in enumerate(present)}
        cleared = [places[name] for name in present if name in replaced and name not in names]
        merges = (Area.parse(cell.get("ref")) for cell in survey.outline.iter("{*}mergeCell"))
        merged_ends = [
            area.right + 1
            for area in merges
            if area.overlaps(rows) and area.right - rows.right < _WIDEST_TABLE_MERGE
        ]
        first_free = max(len(present), survey.width, *merged_ends)
        free = (column for column in count(first_free) if column not in survey.filled_columns)
        columns, appended = {}, []
        for name in names:
            if name in places:
                columns[name] = places[name]
            else:
                columns[name] = next(free)
                appended.append(columns[name])
        written = [name for name in names if name not in places or name in replaced]
        return cls(columns, written, appended, cleared)

    @property
    def right(self) -> int:
        return max(self.columns.values())

    @property
    def is_on_new_sheet(self) -> bool:
        return len(self.appended) == len(self.columns)

    @property
    def rewritten(self) -> set[int]:
        """The places whose earlier cells give way to ours."""
        places = {self.columns[name] for name in self.written}
        return places.difference(self.appended).union(self.cleared)
