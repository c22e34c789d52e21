"""How a template and its parameters become a sentence."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from string import Formatter
from typing import Any, NamedTuple, TypeAlias


class Plural(NamedTuple):
    """A whole sentence for when the parameter ``n`` is one, and another for any other number."""

    one: str
    other: str


Catalog: TypeAlias = dict[str, str | Plural]


def word(template: str | Plural, parameters: Mapping[str, object]) -> str:
    """Fill a template as ``str.format`` does, with three more formats for sequences.

    ``list`` quotes the items, ``numbers`` does not, and ``clauses`` puts semicolons between them.
    A number after the format says how many to show.

    >>> word(Plural("row {rows:numbers}", "rows {rows:numbers2}"), {"n": 3, "rows": [4, 5, 6]})
    'rows 4, 5, ...'
    """
    if isinstance(template, Plural):
        template = template.one if parameters["n"] == 1 else template.other
    return _SequenceFormatter().vformat(template, (), parameters)


def listing(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items for a message.

    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    texts = [str(item) for item in items]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return f"{shown} and {len(texts) - most:,} more" if len(texts) > most else shown


def _numbers(items: Iterable[object], most: int = 10) -> str:
    return _joined(items, most, ", ")


def _clauses(items: Iterable[object], most: int = 10) -> str:
    return _joined(items, most, "; ")


def _joined(items: Iterable[object], most: int, separator: str) -> str:
    items = list(items)
    shown = items if len(items) <= most else [*items[:most], "..."]
    return separator.join(map(str, shown))


_SEQUENCE_FORMATS: dict[str, Callable[..., str]] = {
    "list": listing,
    "numbers": _numbers,
    "clauses": _clauses,
}


class _SequenceFormatter(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        name = format_spec.rstrip("0123456789")
        if name not in _SEQUENCE_FORMATS:
            return format(value, format_spec)
        if most := format_spec.removeprefix(name):
            return _SEQUENCE_FORMATS[name](value, int(most))
        return _SEQUENCE_FORMATS[name](value)


def printable(text: str) -> str:
    r"""Text with a visible escape for each character that would steer a terminal or break a page.

    >>> print(printable("\x1b[31mred"))
    \x1b[31mred
    """
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]",
        lambda found: ascii(found[0])[1:-1],
        text,
    )


def amount(number: float) -> str:
    """A number with three significant digits or more, and no exponent unless it is extreme.

    >>> amount(68543.2), amount(0.012345)
    ('68,543', '0.0123')
    """
    if not 1e-6 <= abs(number) < 1e15:
        return f"{number:.3g}"
    return f"{number:,.{max(0, 2 - math.floor(math.log10(abs(number))))}f}"
