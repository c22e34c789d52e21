"""The result of ``demo``, and how it is put in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from fewlabel.messages import Message
from fewlabel.report.fill_result import FillResult
from fewlabel.report.result import Line


@dataclass(frozen=True, kw_only=True)
class DemoResult(FillResult):
    true_accuracy: float

    def _verdict(self) -> Iterator[Line]:
        yield Message("demo_hid", n_labels=self.labeled, n_rows=self.rows)
        yield from super()._verdict()
        yield Message("demo_truth", accuracy=self.true_accuracy)

    def _details(self) -> Iterator[Line]:
        yield Message("demo_next", command="fewlabel fill FILE --label COL")
