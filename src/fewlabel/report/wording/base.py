"""What every task must be able to say."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, ClassVar

from fewlabel.core import Array
from fewlabel.messages import Message
from fewlabel.metrics import Interval
from fewlabel.report.page import Section
from fewlabel.report.result import Line

if TYPE_CHECKING:
    from fewlabel.report.fill_result import FillResult
    from fewlabel.sheets.options import FillOptions


class TaskWording(ABC):
    """The sentences and the sections of one task. ``scores`` and ``model`` are that task's own.

    Attributes
    ----------
    metric : the title of its score
    is_percent : whether that score and the totals are shares
    """

    metric: ClassVar[str]
    is_percent: ClassVar[bool]

    @abstractmethod
    def number(self, score: float, sign: str = "") -> str:
        """Spell one score."""

    def in_range(self, score: Interval, sign: str = "") -> Message:
        """Spell a score with the ends of its interval."""
        estimate, low, high = (self.number(value, sign) for value in vars(score).values())
        return Message("with_range", estimate=estimate, low=low, high=high)

    def with_interval(self, score: Interval) -> Message:
        """The same, and say what kind of interval it is."""
        estimate, low, high = map(self.number, vars(score).values())
        return Message("with_interval", estimate=estimate, low=low, high=high)

    @abstractmethod
    def what_was_done(self, result: "FillResult") -> Message:
        """Say how many blanks were filled from how many labels."""

    @abstractmethod
    def how_good(self, result: "FillResult") -> Line:
        """Give the estimate, or say what it would take."""

    @abstractmethod
    def scored(self, scores: Any, *, is_imbalanced: bool) -> Line:
        """Give the scores of predictions that any program made."""

    @abstractmethod
    def context(self, scores: Any, *, is_imbalanced: bool) -> list[Message]:
        """Say what to know beside the main score, such as that of a blind guess."""

    @abstractmethod
    def forecast(self, outlook: Any) -> Message:
        """Say what more labels would buy."""

    @abstractmethod
    def headline_total(self, result: "FillResult") -> Message:
        """Give the one total that people ask about."""

    @abstractmethod
    def winner(self, method: str, score: Message) -> Message:
        """Name the best method of a comparison."""

    @abstractmethod
    def colors(self, model: Any) -> tuple[Array, Array, list[str]]:
        """Give each row's value on the map, its group for the traits, and the groups' names."""

    @abstractmethod
    def trust(self, result: "FillResult", model: Any, options: "FillOptions") -> list[Section]:
        """Show how far single filled rows can be trusted."""

    @abstractmethod
    def score_sections(
        self, result: "FillResult", model: Any, options: "FillOptions"
    ) -> list[Section]:
        """Show how good the result is, where there is an estimate."""
