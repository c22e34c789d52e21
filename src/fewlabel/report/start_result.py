"""The result of ``fill --start``, and how it is put in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from fewlabel.messages import Message
from fewlabel.report.result import Line, Result


@dataclass(frozen=True, kw_only=True)
class StartResult(Result):
    """The fields that `FillResult` promises, as far as they can be known without labels."""

    label: str
    rows: int
    columns: dict[str, str]
    ask: dict[str, int]
    ask_column: str
    task: str | None = None
    labeled: int = 0
    classes: tuple[str, ...] = ()
    accuracy: None = None
    unlabeled_helped: str = "unclear"

    def _verdict(self) -> Iterator[Line]:
        n_asked, column = sum(self.ask.values()), self.ask_column
        if "random" in self.ask:
            yield Message("started_at_random", n=n_asked, column=column, n_rows=self.rows)
        else:
            yield Message("started", n=n_asked, column=column, n_rows=self.rows)
        yield Message("after_start", label=self.label)

    def _legend(self) -> Iterator[Line]:
        yield Message("start_words")
