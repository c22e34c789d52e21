"""How the values in a message are written."""

import errno
import json
import math
import re
from collections.abc import Callable, Iterable, Mapping
from string import Formatter
from typing import Any

from fewlabel.messages.voice import N_, SOURCE_LANGUAGE, _, current_voice

_LONGEST_QUOTE = 60
_SYSTEM_ERRORS = {
    errno.EACCES: N_("permission denied"),
    errno.EPERM: N_("permission denied"),
    errno.ENOENT: N_("no such file or folder"),
    errno.ENOTDIR: N_("no such file or folder"),
    errno.ENOSPC: N_("no space left on the disk"),
    errno.EROFS: N_("the disk is read-only"),
    errno.ENAMETOOLONG: N_("the name is too long"),
}


def fill_in(template: str, parameters: Mapping[str, object]) -> str:
    """Fill a template as ``str.format`` does, with the quotes of the language and more formats.

    ``list`` quotes the items, ``numbers`` does not, and ``clauses`` puts semicolons between them.
    A number after one of those says how many to show. `_FORMATS` has the others.

    >>> fill_in("rows {rows:numbers2} of {name!r}", {"rows": [4, 5, 6], "name": "size"})
    "rows 4, 5, ... of 'size'"
    """
    return _Formatter().vformat(template, (), parameters)


def sentences(parts: Iterable[object]) -> str:
    """Sentences as a paragraph. A full-width stop brings its own space."""
    return re.sub(r"(?<=[。？]) ", "", " ".join(map(str, parts)))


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


def cause_of(error: object) -> str:
    """Why something failed. Another library's English is for those who read English."""
    if not isinstance(error, Exception) or type(error).__module__.startswith("fewlabel"):
        return str(error).rstrip(".。")
    if isinstance(error, OSError) and error.errno in _SYSTEM_ERRORS:
        return _(_SYSTEM_ERRORS[error.errno])
    text = str(getattr(error, "strerror", None) or error).strip().partition("\n")[0].rstrip(".")
    if current_voice().language == SOURCE_LANGUAGE:
        return text or type(error).__name__
    return _("{kind}; the language en shows the details").format(kind=type(error).__name__)


def _quoted(value: object) -> str:
    if not isinstance(value, str):
        return repr(value)
    return _("'{text}'").format(text=repr(str(value))[1:-1])


def _as_argument(value: object) -> str:
    return str(value) if re.fullmatch(r"[\w/-][\w./-]*", str(value)) else f"'{value}'"


def _listing(items: Iterable[object], most: int = 5) -> str:
    texts = [str(item) for item in items]
    short = (
        t if len(t) <= _LONGEST_QUOTE else t[: _LONGEST_QUOTE - 3] + "..." for t in texts[:most]
    )
    shown = _(", ").join(map(_quoted, short))
    if len(texts) <= most:
        return shown
    return _("{items} and {n:,} more").format(items=shown, n=len(texts) - most)


def _numbers(items: Iterable[object], most: int = 10) -> str:
    return _joined(items, most, _(", "))


def _clauses(items: Iterable[object], most: int = 10) -> str:
    return _joined(items, most, _("; "))


def _joined(items: Iterable[object], most: int, separator: str) -> str:
    items = list(items)
    shown = items if len(items) <= most else [*items[:most], "..."]
    return separator.join(map(str, shown))


_FORMATS: dict[str, Callable[..., str]] = {
    "list": _listing,
    "numbers": _numbers,
    "clauses": _clauses,
    "amount": amount,
    "cause": cause_of,
    "phrase": _,
    "literal": lambda value: json.dumps(str(value), ensure_ascii=False),
    "shell": _as_argument,
}


class _Formatter(Formatter):
    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return _quoted(value) if conversion == "r" else super().convert_field(value, conversion)

    def format_field(self, value: Any, format_spec: str) -> str:
        name = format_spec.rstrip("0123456789")
        if name not in _FORMATS:
            return format(value, format_spec)
        if most := format_spec.removeprefix(name):
            return _FORMATS[name](value, int(most))
        return _FORMATS[name](value)
