"""Sentence embeddings from an ONNX encoder, with the vectors cached on disk."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.preprocessing import normalize

from fewlabel.core import Array
from fewlabel.core.cache import open_cache
from fewlabel.errors import InputError
from fewlabel.features.frame import as_text
from fewlabel.messages import Message

_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_CACHE_TABLE = "vectors (key BLOB PRIMARY KEY, vector BLOB)"
_BATCH = 32


@dataclass(frozen=True)
class Embedding:
    """The text columns of each row, joined and embedded. It never downloads."""

    model: str
    columns: tuple[str, ...]

    def __call__(
        self, frame: pl.DataFrame, progress: Callable[[float], None] | None = None
    ) -> Array:
        parts = [as_text(frame[name]).fill_null("").str.strip_chars() for name in self.columns]
        texts = [" ".join(row) for row in zip(*parts, strict=True)]
        return _open(model_folder(self.model, download=False)).embed(texts, progress)


def model_folder(model: str, *, download: bool) -> Path:
    """The folder of a local model, or of one from Hugging Face."""
    if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub", "platformdirs"))):
        raise InputError(Message("embed_extra_missing"))
    if Path(model).is_dir():
        return Path(model).resolve()
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        files = ["tokenizer.json", *_WEIGHTS]
        with disable_progress_bars():
            found = snapshot_download(model, allow_patterns=files, local_files_only=not download)
        return Path(str(found))
    except Exception as error:  # the hub's client has many kinds, from bad names to no network
        if download:
            raise InputError(Message("encoder_not_found", model=model)) from error
        raise InputError(Message("encoder_not_fetched", model=model)) from error


class SentenceEncoder:
    """A tokenizer and a network whose token vectors are averaged."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        import tokenizers

        weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
        vocabulary = folder / "tokenizer.json"
        if weights is None or not vocabulary.is_file():
            raise InputError(Message("encoder_incomplete", folder=folder))
        self._identity = hashlib.sha256(vocabulary.read_bytes())
        with weights.open("rb") as stream:
            self._identity.update(hashlib.file_digest(stream, "sha256").digest())
        try:
            tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
            tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                weights, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # both raise their own plain kinds
            raise InputError(Message("encoder_damaged", folder=folder)) from error

    def embed(self, texts: Sequence[str], progress: Callable[[float], None] | None) -> Array:
        """Vectors of length one. The cache holds hashes of the texts, not the texts."""
        keys = {text: self._key(text) for text in texts}
        with closing(open_cache("embeddings.sqlite", _CACHE_TABLE)) as store:
            find = "SELECT vector FROM vectors WHERE key = ?"
            rows = ((text, store.execute(find, (key,)).fetchone()) for text, key in keys.items())
            vectors = {text: row[0] for text, row in rows if row}
            pending = sorted(keys.keys() - vectors.keys(), key=lambda text: (len(text), text))
            for start in range(0, len(pending), _BATCH):
                batch = pending[start : start + _BATCH]
                vectors |= zip(batch, (v.tobytes() for v in self._run(batch)), strict=True)
                with store:
                    pairs = [(keys[text], vectors[text]) for text in batch]
                    store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", pairs)
                if progress:
                    progress((start + len(batch)) / len(pending))
        return np.array([np.frombuffer(vectors[text], np.float32) for text in texts], dtype=float)

    def _key(self, text: str) -> bytes:
        digest = self._identity.copy()
        digest.update(text.encode())
        return digest.digest()

    def _run(self, texts: list[str]) -> Array:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        ids = np.zeros((len(texts), max(1, *map(len, tokens))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, own in enumerate(tokens):
            ids[row, : len(own)], mask[row, : len(own)] = own, 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        feed = {wanted.name: inputs[wanted.name] for wanted in self._session.get_inputs()}
        states = self._session.run(None, feed)[0]
        pooled = states if states.ndim == 2 else (states * mask[:, :, None]).sum(axis=1)
        return np.asarray(normalize(pooled), dtype=np.float32)


_open = cache(SentenceEncoder)
