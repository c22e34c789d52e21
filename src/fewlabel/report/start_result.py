"""The result of ``fill --start``, and how it is put in words."""

from dataclasses import dataclass

from fewlabel.report.result import Result, count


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

    def verdict(self) -> list[str]:
        return [
            f"Marked {count(self.ask['start'], 'row')} in {self.ask_column!r} that between them "
            f"stand for all {self.rows:,}.",
            f"Type their labels into {self.label!r}, and run fill on that file without --start.",
        ]
