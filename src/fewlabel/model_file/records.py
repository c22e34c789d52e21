"""Records to JSON and arrays, and back. Only the kinds listed here can come out of a file."""

import math
from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.features import Encoding, Scaler, columns
from fewlabel.features.embeddings import ImageEmbedding, TextEmbedding
from fewlabel.features.encoders import OnnxEncoder, TorchEncoder
from fewlabel.features.keywords import KeywordCounts
from fewlabel.features.profile import Profile
from fewlabel.graph import NeighborIndex
from fewlabel.graph.neighborhoods import Neighborhoods
from fewlabel.kernel.expansion import KernelExpansion
from fewlabel.messages import Message
from fewlabel.metrics import Interval
from fewlabel.model import operations, sequence_operations
from fewlabel.model.pooling import ClassBlend, NumberBlend
from fewlabel.model.steps import Model, NoveltyRule, Step
from fewlabel.model_file.saved import Usage
from fewlabel.model_file.schema import KEYS

# The class that each kind of record becomes. Its fields are in the order of the kind's `KEYS`.
KINDS: dict[str, type] = {
    "model": Model,
    "step": Step,
    "usage": Usage,
    "novelty_rule": NoveltyRule,
    "class_blend": ClassBlend,
    "number_blend": NumberBlend,
    "encoding": Encoding,
    "ignored_column": columns.IgnoredColumn,
    "number_column": columns.NumberColumn,
    "date_column": columns.DateColumn,
    "category_column": columns.CategoryColumn,
    "name_column": columns.NameColumn,
    "sequence_column": columns.SequenceColumn,
    "text_column": columns.TextColumn,
    "vector_column": columns.VectorColumn,
    "image_column": columns.ImageColumn,
    "profile": Profile,
    "interval": Interval,
    "scaler": Scaler,
    "embedding": TextEmbedding,
    "image_embedding": ImageEmbedding,
    "onnx_encoder": OnnxEncoder,
    "torch_encoder": TorchEncoder,
    "keyword_counts": KeywordCounts,
    "neighborhoods": Neighborhoods,
    "neighbor_index": NeighborIndex,
    "words": operations.Words,
    "spellings": operations.Spellings,
    "terms": operations.Terms,
    "neighbors": sequence_operations.Neighbors,
    "moving_moments": sequence_operations.MovingMoments,
    "chain_posterior": sequence_operations.ChainPosterior,
    "vectors": operations.Vectors,
    "summed": operations.Summed,
    "remoteness": operations.Remoteness,
    "linear": operations.Linear,
    "half_ranks": operations.HalfRanks,
    "unit_length": operations.UnitLength,
    "joined": operations.Joined,
    "kernel": KernelExpansion,
    "quadratic": operations.Quadratic,
    "forest": operations.Forest,
    "log_probability": operations.LogProbability,
}
_NAMES = {kind: name for name, kind in KINDS.items()}


def encode(value: Any, store: Callable[[Array], str]) -> Any:
    """``value`` as JSON. ``store`` takes each array, and returns the name to find it by."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not math.isfinite(value):
        return {"kind": "float", "text": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple):
        return [encode(item, store) for item in value]
    if isinstance(value, np.ndarray):
        return {"kind": "array", "file": store(value)}
    if sparse.issparse(value):
        matrix = value.tocsr()
        parts = {name: getattr(matrix, name) for name in ("data", "indices", "indptr", "shape")}
        return {"kind": "sparse"} | {name: encode(part, store) for name, part in parts.items()}
    if type(value) not in _NAMES:
        raise InputError(Message("cannot_store_estimator"))
    kind = _NAMES[type(value)]
    stored = [field.name for field in fields(value) if field.metadata.get("is_stored", True)]
    values = zip(KEYS[kind], (getattr(value, name) for name in stored), strict=True)
    return {"kind": kind} | {key: encode(part, store) for key, part in values}


def decode(value: Any, fetch: Callable[[str], Array]) -> Any:
    """The inverse of `encode`, with tuples for lists."""
    if isinstance(value, list):
        return tuple(decode(item, fetch) for item in value)
    if not isinstance(value, dict):
        return value
    kind, parts = value["kind"], {k: decode(v, fetch) for k, v in value.items() if k != "kind"}
    if kind == "float":
        return float(parts["text"])
    if kind == "array":
        return fetch(parts["file"])
    if kind == "sparse":
        matrix = sparse.csr_array(
            (parts["data"], parts["indices"], parts["indptr"]), parts["shape"]
        )
        matrix.check_format()  # SciPy's products trust the indices
        return matrix
    return KINDS[kind](*(parts[key] for key in KEYS[kind]))
