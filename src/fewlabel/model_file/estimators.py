"""Saving and loading `AutoClassifier` and `AutoRegressor`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from fewlabel.auto import AutoEstimator, estimator_for
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.model_file.archive import read_model, write_model
from fewlabel.model_file.saved import SavedModel, Usage

_LABEL_TYPES = {"i": "integer", "u": "integer", "f": "float", "b": "boolean", "U": "text"}


def save(
    model: AutoEstimator,
    path: str | os.PathLike[str],
    usage: Usage | None = None,
    *,
    made_from: Sequence[Path] = (),
) -> None:
    """Write a fitted model to a file that `load` and ``fewlabel predict`` read.

    The file holds the training rows in a transformed form, so guard it as you guard the data.
    It is no more open to others than the files that it is ``made_from``.
    """
    if not isinstance(model, AutoEstimator):
        raise InputError(Message("cannot_save_kind", kind=type(model).__name__))
    check_is_fitted(model, "model_")
    classes = getattr(model, "classes_", np.array([]))
    if len(classes) == 1:
        raise InputError(Message("cannot_save_one_class"))
    if classes.dtype.kind not in _LABEL_TYPES:
        raise InputError(Message("cannot_store_classes"))
    usage = usage or Usage(model.target_name_ or "label", _LABEL_TYPES[classes.dtype.kind])
    write_model(SavedModel.of(model, usage), Path(path), made_from)


def load(path: str | os.PathLike[str]) -> Any:
    """Read the `AutoClassifier` or `AutoRegressor` that `save` or ``fewlabel fill --save`` wrote.

    No code in the file is run. It predicts as the fitted one did. What describes the training rows,
    such as ``transduction_``, is not in the file.
    """
    saved = read_model(Path(path))
    estimator, model = estimator_for(saved.task)(), saved.model
    for name, value in saved.fitted.items():
        setattr(estimator, f"{name}_", value)
    if saved.classes.size:
        estimator.classes_ = saved.classes
    if saved.feature_names is not None:
        estimator.feature_names_in_ = np.array(saved.feature_names, dtype=object)
    estimator.target_name_, estimator.notices_ = saved.usage.label, []
    estimator.columns_ = saved.columns
    estimator.weights_ = dict(zip(model.members, model.blend.weights.tolist(), strict=True))
    return estimator
