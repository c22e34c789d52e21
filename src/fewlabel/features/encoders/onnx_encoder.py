"""Sentence encoders on ONNX Runtime, which needs no PyTorch."""

import json
import mmap
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from fewlabel.core import Array
from fewlabel.core.rows import unit_rows
from fewlabel.errors import InputError
from fewlabel.features.encoders.base import Encoder, file_digest
from fewlabel.features.encoders.hub import download, stable_name
from fewlabel.messages import Message

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_VOCABULARY = "tokenizer.json"
_SETTINGS = (
    "tokenizer_config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
    "1_Pooling/config.json",
)
_USUAL_TOKENS, _MOST_TOKENS = 256, 512  # where the model gives no length of its own
# In the protocol buffer, a tensor that lies in another file has a pair ("location", its name).
_LOCATION = re.compile(rb"\n\x08location\x12([\x01-\x7f])")


def _weighted_mean(states: Array, weights: Array) -> Array:
    return np.asarray(np.einsum("ntd,nt->nd", states, weights.astype(states.dtype)))


# From the states and the mask of the tokens. The vectors are normalized, so a sum is a mean.
_POOLINGS: dict[str, Callable[[Array, Array], Array]] = {
    "cls": lambda states, mask: states[:, 0],
    "max": lambda states, mask: np.where(mask[:, :, None], states, -np.inf).max(axis=1),
    "lasttoken": lambda states, mask: states[np.arange(len(mask)), mask.sum(axis=1) - 1],
    "weightedmean": lambda states, mask: _weighted_mean(states, mask * mask.cumsum(axis=1)),
    "mean": _weighted_mean,
}


@dataclass(frozen=True)
class OnnxEncoder(Encoder):
    """A tokenizer and a network, read as sentence-transformers' files in its folder say.

    Attributes
    ----------
    pooling : how the vectors of the tokens become one
    prompt : what is put before every text
    max_tokens : how much of a text is read
    """

    extra = "embed"
    packages = ("onnxruntime", "tokenizers", "huggingface_hub")

    pooling: str
    prompt: str
    max_tokens: int

    @classmethod
    def fetch(cls, model: str) -> Self | None:
        folder = download(model, [*_NETWORKS, _VOCABULARY, *_SETTINGS])
        if not cls.files(folder):
            return None
        network = cls.files(folder)[1]
        if weights := [file.relative_to(folder).as_posix() for file in _weights_beside(network)]:
            download(model, weights)
        try:
            tokenizer, reader, prompts, pooling = (_read(folder / name) for name in _SETTINGS)
            return cls(
                stable_name(model),
                cls.digest_of(folder),
                pooling=_pooling(pooling),
                prompt=(prompts.get("prompts") or {}).get(prompts.get("default_prompt_name"), ""),
                max_tokens=reader.get("max_seq_length")
                or min(tokenizer.get("model_max_length", _USUAL_TOKENS), _MOST_TOKENS),
            )
        except (ValueError, TypeError, AttributeError) as error:
            raise InputError(Message("encoder_damaged", folder=folder)) from error

    @classmethod
    def files(cls, folder: Path) -> list[Path]:
        network = next((folder / name for name in _NETWORKS if (folder / name).is_file()), None)
        if network is None or not (folder / _VOCABULARY).is_file():
            return []
        return [folder / _VOCABULARY, network, *filter(Path.is_file, _weights_beside(network))]

    def encode(self, inputs: Sequence[str], n_threads: int) -> Array:
        folder = self.folder()
        tokenizer, session = _open(folder, self.digest_of(folder), self.max_tokens, n_threads)
        tokens = [tokenizer.encode(self.prompt + text).ids for text in inputs]
        ids = np.zeros((len(tokens), max(1, *map(len, tokens))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, own in enumerate(tokens):
            ids[row, : len(own)], mask[row, : len(own)] = own, 1
        known_inputs = {
            "input_ids": ids,
            "attention_mask": mask,
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.tile(np.arange(ids.shape[1], dtype=np.int64), (len(ids), 1)),
        }
        try:
            feed = {wanted.name: known_inputs[wanted.name] for wanted in session.get_inputs()}
            states = session.run(None, feed)[0]
        except Exception as error:  # ONNX Runtime raises its own plain kinds
            raise InputError(Message("encoder_failed", model=self.model, cause=error)) from error
        pooled = states if states.ndim == 2 else _POOLINGS[self.pooling](states, mask)
        return np.asarray(unit_rows(np.nan_to_num(pooled, neginf=0)))


def _read(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {}


def _pooling(settings: dict[str, Any]) -> str:
    """Older files have a flag for each mode, such as ``pooling_mode_cls_token``."""
    flagged = [key.removeprefix("pooling_mode_") for key, is_on in settings.items() if is_on]
    modes = [settings.get("pooling_mode"), *(flag.partition("_")[0] for flag in flagged)]
    return next((name for name in _POOLINGS if name in modes), "mean")


def _weights_beside(network: Path) -> list[Path]:
    return [network.parent / name for name in _locations(network, file_digest(network))]


@cache
def _locations(network: Path, digest: bytes) -> list[str]:
    if not network.stat().st_size:
        return []
    with network.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        names = {data[at.end() : at.end() + ord(at[1])] for at in _LOCATION.finditer(data)}
    paths = (Path(name.decode(errors="replace")) for name in sorted(names))
    return [str(path) for path in paths if not (path.anchor or ".." in path.parts)]


@lru_cache(maxsize=2)
def _open(folder: Path, digest: str, max_tokens: int, n_threads: int) -> tuple[Any, Any]:
    import onnxruntime
    import tokenizers

    vocabulary, network, *_ = OnnxEncoder.files(folder)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = n_threads
    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
        tokenizer.no_padding()
        tokenizer.enable_truncation(max_tokens)
        session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
    except Exception as error:  # both raise their own plain kinds
        raise InputError(Message("encoder_damaged", folder=folder)) from error
    return tokenizer, session
