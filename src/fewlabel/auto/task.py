"""What differs between predicting classes and predicting numbers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Literal, TypeAlias

from fewlabel.auto.blend import Blend
from fewlabel.auto.evidence import Design, Evidence, MeanLoss
from fewlabel.auto.held_out import HeldOut, MemberScores
from fewlabel.auto.label_set import LabelSet
from fewlabel.core import Array, Data
from fewlabel.errors import Notice
from fewlabel.metrics import Interval

TaskName: TypeAlias = Literal["classification", "regression"]


@dataclass(frozen=True)
class FittedBlend:
    """A blend fitted to all labels, and how copies of it did on labels that they never saw.

    Attributes
    ----------
    blend : ClassBlend or NumberBlend
    predicted, uncalibrated : arrays
        The held-out predictions for the tested rows, after and before calibration.
    row_weights : array of shape (n_tested,)
        Each tested row's weight in the estimate.
    can_estimate : bool
        Whether the random labels are enough for an estimate.
    class_shares : array of shape (n_classes,), or None for numbers
    """

    blend: Blend
    predicted: Array
    uncalibrated: Array
    row_weights: Array
    can_estimate: bool
    class_shares: Array | None = None
    notices: list[Notice] = field(default_factory=list)


class Task(ABC):
    """Classes or numbers. A prediction is a row of class probabilities, or one number.

    Attributes
    ----------
    expects_losses : whether a prediction says how large its own loss is likely to be
    """

    name: ClassVar[TaskName]
    metric: ClassVar[str]
    higher_is_better: ClassVar[bool]
    expects_losses: ClassVar[bool]

    @abstractmethod
    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        """The ``classes`` and the ``values`` of a `LabelSet`, from a target with blanks."""

    @abstractmethod
    def as_outputs(self, values: Array, n_classes: int) -> Array:
        """Labels as the outputs of a perfect member, shape (n_rows, n_outputs)."""

    @abstractmethod
    def decide(self, predictions: Array) -> Array:
        """The class code or the number that each prediction stands for."""

    @abstractmethod
    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        """Weigh and calibrate the members, and cross-validate doing so."""

    @abstractmethod
    def losses(self, predictions: Array, truth: Array) -> Array:
        """Each row's loss in the `metric`: one for a wrong class, or the squared error."""

    @abstractmethod
    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        """Each row's squared error, which for class probabilities is the Brier score."""

    @abstractmethod
    def evidence(
        self, on_blanks: Array, predicted: Array, truth: Array, design: Design
    ) -> Evidence:
        """What the predictions for blank rows, and the held-out ones, say about the `losses`."""

    @abstractmethod
    def means(
        self, on_blanks: Array, predicted: Array, truth: Array, design: Design, looseness: float
    ) -> Array:
        """The mean of each output on the blank rows, and its 95% interval: (n_outputs, 3).

        ``looseness`` says how far the labels may be so many of each class.
        """

    @abstractmethod
    def estimate(self, loss: MeanLoss) -> Interval:
        """A mean loss as the `metric`, with its 95% interval."""

    @abstractmethod
    def score(self, losses: Array, weights: Array) -> Interval:
        """The `metric` by cross-validation alone, which is the fair way to compare methods."""

    @abstractmethod
    def chance_of_differing(self, predictions: Array) -> Array:
        """For each prediction, the probability that a true label is not exactly its guess."""

    @abstractmethod
    def score_difference(self, losses: Array, other_losses: Array, weights: Array) -> Interval:
        """One cross-validated score minus another, paired row by row."""

    @abstractmethod
    def uncertainty(self, predictions: Array, coordinates: Array, labels: LabelSet) -> Array:
        """How much a label would tell, for each row."""

    @abstractmethod
    def contradicted(self, held_out: HeldOut) -> Array:
        """Which held-out labels the others confidently contradict."""
