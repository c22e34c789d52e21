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
        marked = f"Marked {count(sum(self.ask.values()), 'row')} in {self.ask_column!r}"
        if "random" in self.ask:
            marked += f", drawn at random from all {self.rows:,}."
        else:
            marked += f" that between them stand for all {self.rows:,}."
        return [
            marked,
            f"Type their labels into {self.label!r}, and run fill on that file without --start.",
        ]
