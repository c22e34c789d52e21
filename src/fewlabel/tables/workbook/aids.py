"""What makes a sheet pleasant to label in: widths, highlighted questions, and a list of classes.

Our rules carry `_MARK`, so that the next round replaces them and leaves the user's alone.
"""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy

from fewlabel.tables.workbook.package import (
    Element,
    append,
    find_or_insert,
    insert,
    remove,
)
from fewlabel.tables.workbook.references import Area, letters_of

_MARK = "fewlabel"
_BEFORE_COLUMNS = ("sheetPr", "dimension", "sheetViews", "sheetFormatPr")
_BEFORE_RULES = (
    *("sheetData", "sheetCalcPr", "sheetProtection", "protectedRanges", "scenarios", "autoFilter"),
    *("sortState", "dataConsolidate", "customSheetViews", "mergeCells", "phoneticPr"),
    "conditionalFormatting",
)
_LONGEST_INLINE_LIST = 255
_PLAIN_WORDS = re.compile(r"(?!(?:true|false)$)[^\W\d]+(?:[ -][^\W\d]+)*", re.IGNORECASE)


def set_widths(outline: Element, widths: Mapping[int, float]) -> None:
    """Give new columns their own width, and take them out of any hidden or styled span."""
    if not widths:
        return
    columns = find_or_insert(outline, "cols", after=_BEFORE_COLUMNS)
    for column, width in widths.items():
        number = column + 1
        for span in columns.findall("{*}col"):
            if int(span.get("min")) <= number <= int(span.get("max")):
                _cut_out(span, number)
        append(columns, "col", min=number, max=number, width=width, customWidth=1)
    columns[:] = sorted(columns.findall("{*}col"), key=lambda span: int(span.get("min")))


def _cut_out(span: Element, number: int) -> None:
    columns = span.getparent()
    for first, last in (int(span.get("min")), number - 1), (number + 1, int(span.get("max"))):
        if first <= last:
            columns.append(rest := deepcopy(span))
            rest.attrib.update({"min": str(first), "max": str(last)})
    columns.remove(span)


def highlight_questions(outline: Element, rows: Area, questions: int, style: int) -> None:
    """Lay ``style`` over the rows that have a cell in the column ``questions``."""
    cell = f"${letters_of(questions)}"
    for rule in outline.findall("{*}conditionalFormatting/{*}cfRule"):
        if re.search(rf'{re.escape(cell)}\d+\)>N\("{_MARK}"\)', "".join(rule.itertext())):
            remove(rule)
    priorities = (int(rule.get("priority", 0)) for rule in outline.iter("{*}cfRule"))
    priority = max(priorities, default=0) + 1  # after the user's own
    rules = insert(outline, "conditionalFormatting", _BEFORE_RULES, sqref=rows)
    rule = append(rules, "cfRule", type="expression", dxfId=style, priority=priority)
    append(rule, "formula").text = f'LEN({cell}{rows.top + 1})>N("{_MARK}")'  # N of text is 0


def make_room_for_list(outline: Element, cells: Area) -> bool:
    """Remove our earlier list from the cells. False if the user has a validation there."""
    is_free = True
    for validation in list(outline.iter("{*}dataValidation")):
        references = validation.get("sqref") or validation.findtext("{*}sqref", "")
        if not any(Area.parse(reference).overlaps(cells) for reference in references.split()):
            continue
        if validation.get("errorTitle") == _MARK:
            remove(validation)
        else:
            is_free = False
    return is_free


def inline_list(classes: Sequence[object]) -> str | None:
    """The classes as a formula, if they are few and Excel will not take one for something else."""
    text = ",".join(map(str, classes))
    are_plain = all(type(name) is int or _PLAIN_WORDS.fullmatch(str(name)) for name in classes)
    return f'"{text}"' if are_plain and len(text) <= _LONGEST_INLINE_LIST else None


def offer_list(outline: Element, cells: Area, formula: str) -> None:
    """A drop-down that shows no error, and so admits a new class."""
    validations = find_or_insert(outline, "dataValidations", after=_BEFORE_RULES)
    validation = append(
        validations,
        "dataValidation",
        type="list",
        allowBlank=1,
        showErrorMessage=0,
        errorTitle=_MARK,
        sqref=cells,
    )
    append(validation, "formula1").text = formula
    validations.set("count", str(len(validations)))
