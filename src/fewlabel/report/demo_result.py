"""The result of ``demo``, and how it is put in words."""

from dataclasses import dataclass

from fewlabel.report.fill_result import FillResult


@dataclass(frozen=True, kw_only=True)
class DemoResult(FillResult):
    true_accuracy: float

    def verdict(self) -> list[str]:
        truth = f"The hidden labels show a true accuracy of {self.true_accuracy:.1%}."
        return [
            f"Hid all but {self.labeled} labels of {self.rows:,} handwritten digits.",
            *super().verdict(),
            truth,
        ]

    def details(self) -> list[str]:
        return ["Try it on your own table: fewlabel fill FILE --label COL"]
