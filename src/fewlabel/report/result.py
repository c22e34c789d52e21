"""What the results of all commands have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self, TypeAlias

from fewlabel.errors import Notice
from fewlabel.messages import Message, Voice, current_voice, sentences, speaking
from fewlabel.messages.voice import SOURCE_LANGUAGE
from fewlabel.report.page import Table, render
from fewlabel.sheets.destinations import Destination
from fewlabel.tables.dataframe import DataFrameSource

Line: TypeAlias = Message | list[Message]
"""One sentence, or a few that belong together."""


@dataclass(frozen=True, kw_only=True)
class Result(ABC):
    """``output`` and ``report`` are the files that were written, if any.

    ``table`` is the resulting frame, where the input was a frame.
    """

    warnings: list[Notice]
    output: str | None = None
    report: str | None = None
    table: Any = field(default=None, repr=False, compare=False)
    voice: Voice = field(default_factory=current_voice, repr=False, compare=False)

    def verdict(self) -> list[str]:
        """The result in a few plain sentences."""
        return self._worded(self._verdict())

    def figures(self) -> list[Table]:
        """Figures that belong right under the verdict."""
        with speaking(self.voice):
            return [table for table in self._figures() if table.rows]

    def details(self) -> list[str]:
        """What else is worth a line."""
        return self._worded(self._details())

    def legend(self) -> list[str]:
        """What the English words in the added cells mean, for a reader of another language."""
        return [] if self.voice.language == SOURCE_LANGUAGE else self._worded(self._legend())

    def written_to(self, destination: Destination) -> Self:
        """With its table's path, and with what that table does not carry."""
        source, result = destination.source, self
        if isinstance(source, DataFrameSource):
            result = replace(result, table=source.result)
        if not destination.is_file:
            return result
        warnings = [*self.warnings, *destination.notices]
        return replace(result, output=str(destination.path), warnings=warnings)

    def in_voice(self, voice: Voice) -> Self:
        """The result as it is worded for one reader, whoever asks later."""
        warnings = [replace(w, content=w.content.in_voice(voice)) for w in self.warnings]
        return replace(self, voice=voice, warnings=warnings)

    def warned(self, code: str) -> bool:
        return any(notice.code == code for notice in self.warnings)

    def to_json(self) -> dict[str, Any]:
        figures = replace(self, warnings=[], table=None)
        found = asdict(figures, dict_factory=lambda pairs: {k: _plain(v) for k, v in pairs})
        found["warnings"] = [{"code": w.code, "message": w.message} for w in self.warnings]
        del found["voice"], found["table"]
        # A numeric target has an RMSE in place of an accuracy.
        found.pop("accuracy" if found.get("task") == "regression" else "rmse", None)
        return found

    def __str__(self) -> str:
        return "\n".join([*self.verdict(), *(notice.message for notice in self.warnings)])

    def _repr_html_(self) -> str:
        with speaking(self.voice):
            return render("summary.html", result=self)

    @abstractmethod
    def _verdict(self) -> Iterable[Line]: ...

    def _figures(self) -> list[Table]:
        return []

    def _details(self) -> Iterable[Line]:
        return ()

    def _legend(self) -> Iterable[Line]:
        return ()

    def _worded(self, lines: Iterable[Line]) -> list[str]:
        with speaking(self.voice):
            return [sentences(line) if isinstance(line, list) else str(line) for line in lines]


def _plain(value: object) -> object:
    """JSON has no infinity and no NaN."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
