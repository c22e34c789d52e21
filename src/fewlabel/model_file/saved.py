"""Saving and loading `AutoClassifier` and `AutoRegressor`."""

import json
import os
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from fewlabel.auto import AutoEstimator, estimator_for
from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.model_file.migrations import FORMAT, migrated
from fewlabel.model_file.records import decode, encode
from fewlabel.tables import replacing
from fewlabel.version import __version__

_MAX_UNZIPPED = 8_000_000_000
_LABEL_TYPES = {"i": "integer", "u": "integer", "f": "float", "b": "boolean", "U": "text"}
_SHARED = ("model_", "profile_", "unlabeled_helped_", "n_features_in_")
_STORED = {
    "classification": (*_SHARED, "class_prior_", "costs_", "accuracy_", "labels_only_accuracy_"),
    "regression": (*_SHARED, "margin_", "rmse_", "labels_only_rmse_"),
}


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
    task = model.task.name
    classes = getattr(model, "classes_", np.array([]))
    if len(classes) == 1:
        raise InputError(Message("cannot_save_one_class"))
    if classes.dtype.kind not in _LABEL_TYPES:
        raise InputError(Message("cannot_store_classes"))
    label_type = _LABEL_TYPES[classes.dtype.kind]
    arrays: dict[int, tuple[str, Array]] = {}

    def store(array: Array) -> str:
        return arrays.setdefault(id(array), (f"arrays/{len(arrays)}.npy", array))[0]

    names = getattr(model, "feature_names_in_", None)
    manifest = {
        "format": "fewlabel",
        "format_version": FORMAT,
        "written_by": __version__,
        "task": task,
        "classes": classes.tolist(),
        "feature_names": None if names is None else list(names),
        "usage": asdict(usage or Usage(model.target_name_ or "label", label_type)),
        "fitted": {name.rstrip("_"): encode(getattr(model, name), store) for name in _STORED[task]},
    }
    with replacing(Path(path), made_from) as stream, zipfile.ZipFile(stream, "w") as archive:
        with _new_member(archive, "model.json") as member:
            member.write(json.dumps(manifest).encode())
        for name, array in arrays.values():
            with _new_member(archive, name) as member:
                np.save(member, array, allow_pickle=False)


def _new_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    info = zipfile.ZipInfo(name)  # with no date, so that equal models are equal files
    info.compress_type = zipfile.ZIP_DEFLATED
    return archive.open(info, "w", force_zip64=True)


def load(path: str | os.PathLike[str]) -> Any:
    """Read the `AutoClassifier` or `AutoRegressor` that `save` or ``fewlabel fill --save`` wrote.

    No code in the file is run. It predicts as the fitted one did. What describes the training rows,
    such as ``transduction_``, is not in the file.
    """
    return load_with_usage(path)[0]


def load_with_usage(path: str | os.PathLike[str]) -> tuple[AutoEstimator, Usage]:
    """`load`, with the settings for writing the predictions into a table."""
    path = Path(path)
    if not path.is_file():
        raise InputError(Message("no_model_file", path=path))
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNZIPPED:
                raise InputError(Message("model_too_large", file=path.name))
            manifest = json.loads(archive.read("model.json"))
            if manifest["format"] != "fewlabel":
                raise ValueError("another program's file")
            if (version := manifest["format_version"]) > FORMAT:
                raise InputError(
                    Message("newer_format", file=path.name, version=version, latest=FORMAT)
                )
            manifest = migrated(manifest)
            usage = Usage(**manifest["usage"] | {"blank": tuple(manifest["usage"]["blank"])})
            return _restored(manifest, archive), usage
    except InputError:
        raise
    except Exception as error:  # a foreign file can fail in the ZIP, JSON, array or record layer
        raise InputError(Message("damaged_model", file=path.name)) from error


def _restored(manifest: dict[str, Any], archive: zipfile.ZipFile) -> AutoEstimator:
    @cache
    def fetch(name: str) -> Array:
        with archive.open(name) as member:
            return np.asarray(np.lib.format.read_array(member, allow_pickle=False))

    model = estimator_for(manifest["task"])()
    for name in _STORED[manifest["task"]]:
        setattr(model, name, decode(manifest["fitted"][name.rstrip("_")], fetch))
    if manifest["classes"]:
        model.classes_ = np.array(manifest["classes"])
    if manifest["feature_names"] is not None:
        model.feature_names_in_ = np.array(manifest["feature_names"], dtype=object)
    parts = model.model_
    model.target_name_, model.notices_ = manifest["usage"]["label"], []
    model.columns_ = dict(parts.encoding.roles) if parts.encoding else {}
    model.weights_ = dict(zip(parts.members, parts.blend.weights.tolist(), strict=True))
    # One empty row shows now, not halfway through a job, whether the parts fit together.
    if parts.encoding is None:
        model.predict(sparse.csr_array((1, model.n_features_in_)))
    elif not parts.embeddings:
        empty = pl.DataFrame([pl.Series(name, [None], pl.String) for name in parts.encoding.roles])
        model.predict(empty)
    return model
