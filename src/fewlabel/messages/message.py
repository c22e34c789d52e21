"""A message, and how it becomes a sentence."""

from copy import copy
from dataclasses import dataclass
from typing import Self

from fewlabel.messages import commands, estimators, files, learning, page, summaries, usage
from fewlabel.messages.formats import fill_in
from fewlabel.messages.options import with_options
from fewlabel.messages.templates import Catalog, Plural
from fewlabel.messages.voice import Voice, current_voice, speaking

CATALOG: Catalog = {
    code: template
    for module in (commands, estimators, files, learning, page, summaries, usage)
    for code, template in module.MESSAGES.items()
}


@dataclass(init=False, repr=False)
class Message:
    """A code of the `CATALOG`, and the values for its placeholders. ``str`` words it.

    >>> print(Message("no_rows", file="orders.csv").in_voice(Voice("en")))
    orders.csv has a header but no rows; add some.
    """

    code: str
    parameters: dict[str, object]

    def __init__(self, code: str, /, **parameters: object) -> None:
        self.code = code
        self.parameters = parameters
        self._voice: Voice | None = None

    def in_voice(self, voice: Voice) -> Self:
        """A copy that is worded so, whoever reads it later."""
        fixed = copy(self)
        fixed._voice = voice
        return fixed

    def __repr__(self) -> str:
        return repr(str(self))

    def __str__(self) -> str:
        voice, english = self._voice or current_voice(), CATALOG[self.code]
        if isinstance(english, Plural):
            n = int(self.parameters["n"])  # type: ignore[call-overload]
            template = voice.catalog.npgettext(self.code, english.one, english.other, n)
        else:
            template = voice.catalog.pgettext(self.code, english)
        with speaking(voice):
            return fill_in(with_options(template, voice.names_flags), self.parameters)
