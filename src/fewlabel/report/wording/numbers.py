"""What is said and drawn where numbers are predicted."""

from typing import TYPE_CHECKING

import numpy as np

from fewlabel.analysis.totals import MEAN
from fewlabel.auto import AutoRegressor
from fewlabel.core import Array
from fewlabel.inference.evidence import FEWEST_BLANKS
from fewlabel.inference.outlook import RmseOutlook
from fewlabel.messages import N_, Message, _, amount
from fewlabel.metrics.scores import NumberScores
from fewlabel.report import totals
from fewlabel.report.page import Section
from fewlabel.report.result import Line
from fewlabel.report.wording.base import TaskWording

if TYPE_CHECKING:
    from fewlabel.report.fill_result import FillResult
    from fewlabel.sheets.options import FillOptions


class NumberWording(TaskWording):
    metric = N_("RMSE")
    is_percent = False

    def number(self, score: float, sign: str = "") -> str:
        return amount(score)

    def what_was_done(self, result: "FillResult") -> Message:
        labels = Message("n_labels", n=result.labeled)
        if not result.filled:
            return Message("no_blanks_numbers", label=result.label, labels=labels)
        return Message("filled_numbers", n=result.filled, label=result.label, labels=labels)

    def how_good(self, result: "FillResult") -> Line:
        if not isinstance(result.scores, NumberScores):
            return Message("error_unsampled") if result.lacks_sample else Message("no_error_yet")
        score = self.with_interval(result.scores.rmse)
        if result.warned("shift"):
            error = Message("error_unknown", score=score)
        elif result.filled >= FEWEST_BLANKS:
            error = Message("error_on_filled", score=score)
        else:
            error = Message("error_on_such", score=score)
        return [error, *self.context(result.scores)]

    def scored(self, scores: NumberScores, *, is_imbalanced: bool) -> Line:
        return [Message("error_is", score=self.with_interval(scores.rmse)), *self.context(scores)]

    def context(self, scores: NumberScores, *, is_imbalanced: bool = False) -> list[Message]:
        mae, r2, blind = scores.mae.estimate, scores.r2.estimate, self.in_range(scores.mean_rmse)
        return [Message("other_errors", mae=mae, r2=r2, blind=blind)]

    def forecast(self, outlook: RmseOutlook) -> Message:
        rmse = outlook.rmse_with_100_more
        return Message("error_forecast", rmse=rmse, low=outlook.low, high=outlook.high)

    def headline_total(self, result: "FillResult") -> Message:
        assert result.totals is not None
        mean = totals.in_range(result.totals[MEAN], is_share=False)
        if result.totals_are_counts:
            return Message("mean_counted", label=result.label, n=result.n_counted, mean=mean)
        return Message("total_mean", label=result.label, n=result.n_counted, mean=mean)

    def winner(self, method: str, score: Message) -> Message:
        return Message("best_error", method=method, score=score)

    def colors(self, model: AutoRegressor) -> tuple[Array, Array, list[str]]:
        numbers = model.transduction_
        thirds = np.searchsorted(np.quantile(numbers, [1 / 3, 2 / 3]), numbers)
        return numbers, thirds, [_("Low values"), _("Middle values"), _("High values")]

    def trust(
        self, result: "FillResult", model: AutoRegressor, options: "FillOptions"
    ) -> list[Section]:
        if not np.isfinite(model.margin_):
            return []
        text = str(Message("trust_numbers", margin=model.margin_))
        return [Section(_("How far the filled rows can be trusted"), text)]

    def score_sections(
        self, result: "FillResult", model: AutoRegressor, options: "FillOptions"
    ) -> list[Section]:
        from fewlabel.report import sections  # Matplotlib is slow to import

        scores, held_out = result.scores, model.held_out_.counted()
        assert isinstance(scores, NumberScores)
        bars = result.bars(scores.rmse) | {_("Always the mean"): scores.mean_rmse}
        return [
            sections.headline(bars, result.how_scored(), percent=False),
            sections.errors(held_out.truth, held_out.predicted, scores, model.margin_),
        ]
