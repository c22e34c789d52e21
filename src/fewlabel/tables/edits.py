"""What a writer must know about a table beyond its cells."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Edits:
    """How a written table differs from its source. Rows count from 0, below the header.

    Attributes
    ----------
    decimal : the mark for the numbers that we add
    replaced : the source's columns that are written anew, or else are gone
    label : the column that people type into
    corrected : the rows whose cell in ``label`` is written anew
    replaces_formulas : whether such a cell may have held a formula
    non_data_rows : the rows that are not data, and stay as they are
    choices : the classes that a workbook offers in ``label``
    questions : the column whose filled cells mark the rows that a workbook highlights
    percentages : the columns that a workbook shows as percentages
    """

    decimal: str = "."
    replaced: Collection[str] = ()
    label: str | None = None
    corrected: frozenset[int] = frozenset()
    replaces_formulas: bool = False
    non_data_rows: frozenset[int] = frozenset()
    choices: Sequence[object] = ()
    questions: str | None = None
    percentages: Collection[str] = ()
