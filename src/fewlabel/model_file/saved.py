"""A fitted blend as a model file holds it. Reading one imports no scikit-learn."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.frame import as_text
from fewlabel.metrics import Interval
from fewlabel.model.decision import balanced_costs
from fewlabel.model.steps import Model

if TYPE_CHECKING:
    from fewlabel.auto import AutoEstimator

_SHARED = ("model", "profile", "unlabeled_helped", "n_features_in")
ATTRIBUTES = {
    "classification": (*_SHARED, "class_prior", "costs", "accuracy", "labels_only_accuracy"),
    "regression": (*_SHARED, "margin", "rmse", "labels_only_rmse"),
}
"""The estimator's fitted attributes that are stored, without their underscore."""


@dataclass(frozen=True)
class Usage:
    """How a model's predictions go into a table.

    Attributes
    ----------
    label : the name of the label column
    label_type : "text", "integer", "float" or "boolean"
    blank, exact_labels, decimal : how labels that are already there are read
    balanced : whether the classes weigh equally in the decision
    marks_review : whether the predictions that are not accepted are marked for review
    accept_from : the lowest confidence that is accepted, if any is
    digits : the decimals that predicted numbers are rounded to
    """

    label: str
    label_type: str = "text"
    blank: tuple[str, ...] = ()
    exact_labels: bool = False
    decimal: str = "."
    balanced: bool = False
    marks_review: bool = False
    accept_from: float | None = None
    digits: int = 15


@dataclass(frozen=True)
class SavedModel:
    """``fitted`` has the task's `ATTRIBUTES`, and ``classes`` is empty for numbers."""

    task: str
    classes: Array
    feature_names: list[str] | None
    usage: Usage
    fitted: dict[str, Any]

    @classmethod
    def of(cls, estimator: "AutoEstimator", usage: Usage) -> Self:
        task, names = estimator.task.name, getattr(estimator, "feature_names_in_", None)
        return cls(
            task,
            classes=getattr(estimator, "classes_", np.array([])),
            feature_names=None if names is None else list(names),
            usage=usage,
            fitted={name: getattr(estimator, f"{name}_") for name in ATTRIBUTES[task]},
        )

    @property
    def model(self) -> Model:
        model: Model = self.fitted["model"]
        return model

    @property
    def class_names(self) -> list[str]:
        """The classes as a table spells them."""
        return as_text(pl.Series(self.classes)).to_list()

    @property
    def columns(self) -> dict[str, str]:
        """Each column's role."""
        return dict(self.model.encoding.roles) if self.model.encoding else {}

    @property
    def costs(self) -> Array | None:
        """What missing each class costs in the decision, if not the same."""
        costs: Array | None = self.fitted["costs"]
        return balanced_costs(costs, self.fitted["class_prior"]) if self.usage.balanced else costs

    @property
    def scores(self) -> dict[str, Interval | None]:
        """The accuracy or the RMSE, as estimated when it was fitted."""
        return {name: self.fitted[name] for name in ("accuracy", "rmse") if name in self.fitted}

    def applied(self, model: Model, usage: Usage) -> "SavedModel":
        """As it is used on one table."""
        return SavedModel(
            self.task, self.classes, self.feature_names, usage, self.fitted | {"model": model}
        )
