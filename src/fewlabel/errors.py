"""Errors, notices and their wording. Imports nothing heavy, so the command line can."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches


class InputError(ValueError):
    """A mistake in the data or the options. The message names the cause and the fix."""


@dataclass(frozen=True)
class Notice:
    """Something that the user should know: a stable ``code`` and a plain ``message``."""

    code: str
    message: str


def listing(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items for a message.

    >>> listing("abcd", most=2)
    "'a', 'b' and 2 more"
    """
    texts = [str(item) for item in items]
    shown = ", ".join(repr(text if len(text) <= 60 else text[:57] + "...") for text in texts[:most])
    return f"{shown} and {len(texts) - most:,} more" if len(texts) > most else shown


def unknown(kind: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among ``choices``, with the nearest one suggested."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5):
        return InputError(f"There is no {kind} {name!r}; did you mean {by_folded[near[0]]!r}?")
    return InputError(
        f"There is no {kind} {name!r}; choose from {listing(by_folded.values(), 20)}."
    )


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
