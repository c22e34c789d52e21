"""What every task must say, and what it is asked."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from fewlabel.core import Array, Data
from fewlabel.errors import Notice
from fewlabel.inference.evidence import Evidence
from fewlabel.inference.outlook import AccuracyOutlook, RmseOutlook
from fewlabel.inference.threshold import Threshold
from fewlabel.labels.label_set import LabelSet
from fewlabel.metrics import Interval
from fewlabel.metrics.scores import ClassScores, NumberScores
from fewlabel.model.pooling import Blend
from fewlabel.tasks.held_out import HeldOut, MemberScores
from fewlabel.tasks.tradeoffs import Tradeoff


@dataclass(frozen=True)
class FittedBlend:
    """A blend fitted to all labels, and how copies of it did on labels that they never saw.

    Attributes
    ----------
    blend : ClassBlend or NumberBlend
    predicted, uncalibrated : arrays
        The held-out predictions for the tested rows, after and before calibration.
    weight_factors : array of shape (n_tested,)
        What each tested row's design weight is multiplied by; zero if it can test nothing.
    is_testable : array of shape (n_tested,)
        Whether its fold could have predicted it.
    class_shares : array of shape (n_classes,), or None for numbers
    """

    blend: Blend
    predicted: Array
    uncalibrated: Array
    weight_factors: Array
    is_testable: Array
    class_shares: Array | None = None
    notices: list[Notice] = field(default_factory=list)


@dataclass(frozen=True)
class FindingsRequest:
    """What a model is examined for.

    Attributes
    ----------
    class_names, class_shares : empty and None for numbers
    costs : what missing each class costs, if not the same
    goal : the accuracy that is wanted, if any
    n_labels, n_blanks : how many rows were learned from, and how many are left
    is_representative : False where the labeled rows are known to differ from the blank ones
    """

    class_names: list[str]
    class_shares: Array | None
    costs: Array | None
    goal: float | None
    n_labels: int
    n_blanks: int
    is_representative: bool


@dataclass(frozen=True)
class Findings:
    """How good a model is. Each part is None where the labels cannot support it."""

    scores: ClassScores | NumberScores | None = None
    threshold: Threshold | None = None
    outlook: AccuracyOutlook | RmseOutlook | None = None
    tradeoffs: list[Tradeoff] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


class Task(ABC):
    """All that differs between predicting classes and predicting numbers.

    A prediction is a row of class probabilities, or one number.

    Attributes
    ----------
    name : what ``--task`` calls it
    metric, higher_is_better : the score that is estimated, and its direction
    has_classes : whether there are classes to model, and predictions are their probabilities
    """

    name: ClassVar[str]
    metric: ClassVar[str]
    higher_is_better: ClassVar[bool]
    has_classes: ClassVar[bool]

    @abstractmethod
    def read(self, y: Data, missing_label: object) -> tuple[Array, Array]:
        """Read the ``classes`` and the ``values`` of a `LabelSet` from a target with blanks."""

    @abstractmethod
    def as_outputs(self, values: Array, n_classes: int) -> Array:
        """Write labels as the outputs of a perfect member, shape (n_rows, n_outputs)."""

    @abstractmethod
    def decide(self, predictions: Array) -> Array:
        """Give the class code or the number that each prediction stands for."""

    @abstractmethod
    def fit_blend(self, scores: MemberScores, labels: LabelSet) -> FittedBlend:
        """Weigh and calibrate the members, and cross-validate doing so."""

    @abstractmethod
    def losses(self, predictions: Array, truth: Array) -> Array:
        """Give each row's loss in the `metric`: one for a wrong class, or the squared error."""

    @abstractmethod
    def squared_errors(self, predictions: Array, truth: Array) -> Array:
        """Give each row's squared error, which for class probabilities is the Brier score."""

    @abstractmethod
    def estimate_score(self, evidence: Evidence, costs: Array | None = None) -> Interval:
        """Estimate the `metric` on the rows that the evidence is for."""

    @abstractmethod
    def estimate_means(self, evidence: Evidence) -> list[Interval]:
        """Estimate the mean of each output on those rows: the class shares, or the mean number."""

    @abstractmethod
    def examine(self, evidence: Evidence, request: FindingsRequest) -> Findings:
        """Estimate every score, what can be promised, and what more labels would buy."""

    @abstractmethod
    def score(self, losses: Array, weights: Array) -> Interval:
        """Give the `metric` by cross-validation alone, which is the fair way to compare methods."""

    @abstractmethod
    def score_difference(self, losses: Array, other_losses: Array, weights: Array) -> Interval:
        """Subtract another cross-validated score from one, paired row by row."""

    @abstractmethod
    def uncertainty(self, predictions: Array, coordinates: Array, labels: LabelSet) -> Array:
        """Say for each row how much its label would tell."""

    @abstractmethod
    def contradicted(self, held_out: HeldOut) -> Array:
        """Mark the held-out labels that the others confidently contradict."""
