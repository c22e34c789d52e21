"""The model file: a ZIP of ``model.json`` and arrays."""

import json
import zipfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import polars as pl
from scipy import sparse

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.model_file.migrations import FORMAT, migrated
from fewlabel.model_file.records import decode, encode
from fewlabel.model_file.saved import ATTRIBUTES, SavedModel
from fewlabel.tables import replacing
from fewlabel.version import __version__

_MAX_UNZIPPED = 8_000_000_000


def write_model(saved: SavedModel, path: Path, made_from: Sequence[Path]) -> None:
    arrays: dict[int, tuple[str, Array]] = {}

    def store(array: Array) -> str:
        return arrays.setdefault(id(array), (f"arrays/{len(arrays)}.npy", array))[0]

    manifest = {
        "format": "fewlabel",
        "format_version": FORMAT,
        "written_by": __version__,
        "task": saved.task,
        "classes": saved.classes.tolist(),
        "feature_names": saved.feature_names,
        "usage": encode(saved.usage, store),
        "fitted": {name: encode(value, store) for name, value in saved.fitted.items()},
    }
    with replacing(path, made_from) as stream, zipfile.ZipFile(stream, "w") as archive:
        with _new_member(archive, "model.json") as member:
            member.write(json.dumps(manifest).encode())
        for name, array in arrays.values():
            with _new_member(archive, name) as member:
                np.save(member, array, allow_pickle=False)


def _new_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    info = zipfile.ZipInfo(name)  # with no date, so that equal models are equal files
    info.compress_type = zipfile.ZIP_DEFLATED
    return archive.open(info, "w", force_zip64=True)


def read_model(path: Path) -> SavedModel:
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
            saved = _decoded(migrated(manifest), archive)
        _predict_an_empty_row(saved)
    except InputError:
        raise
    except Exception as error:  # a foreign file can fail in the ZIP, JSON, array or record layer
        raise InputError(Message("damaged_model", file=path.name)) from error
    return saved


def _decoded(manifest: dict[str, Any], archive: zipfile.ZipFile) -> SavedModel:
    @cache
    def fetch(name: str) -> Array:
        with archive.open(name) as member:
            return np.asarray(np.lib.format.read_array(member, allow_pickle=False))

    task = manifest["task"]
    return SavedModel(
        task,
        classes=np.array(manifest["classes"]),
        feature_names=manifest["feature_names"],
        usage=decode(manifest["usage"], fetch),
        fitted={name: decode(manifest["fitted"][name], fetch) for name in ATTRIBUTES[task]},
    )


def _predict_an_empty_row(saved: SavedModel) -> None:
    """That shows now, and not halfway through a job, whether the parts fit together."""
    model = saved.model
    if model.embeddings:
        return
    if model.encoding is None:
        row = sparse.csr_array((1, saved.fitted["n_features_in"]))
    else:
        row = pl.DataFrame([pl.Series(name, [None], pl.String) for name in model.encoding.used])
    if model.predict(row).size != max(len(saved.classes), 1):
        raise ValueError("predictions for other classes")
