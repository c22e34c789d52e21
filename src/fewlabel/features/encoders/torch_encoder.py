"""Any model that sentence-transformers loads, for texts or images."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from fewlabel.core import Array
from fewlabel.errors import InputError
from fewlabel.features.encoders.base import Encoder
from fewlabel.features.encoders.hub import download, stable_name
from fewlabel.messages import Message

# No Python file is among these. Later modules lie in folders such as `1_Pooling`.
_SETTINGS = (
    *("config.json", "modules.json", "sentence_*_config.json", "config_sentence_transformers.json"),
    *("*processor_config.json", "tokenizer*.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.*", "merges.txt", "*.model"),
)
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
_SHARD_INDEX, _MODULE_FOLDER = "*.index.json", "[0-9]_*"
_IN_USE = threading.Lock()  # a tokenizer serves one thread at a time


@dataclass(frozen=True)
class TorchEncoder(Encoder):
    """Its own files say how it reads and pools. No code that comes with a model is run."""

    extra = "encoders"
    packages = ("sentence_transformers", "torch")

    @classmethod
    def fetch(cls, model: str) -> Self | None:
        for weights in _WEIGHTS:
            patterns = [*_SETTINGS, _SHARD_INDEX, weights]
            folder = download(model, [*patterns, *(f"{_MODULE_FOLDER}/{p}" for p in patterns)])
            if cls.files(folder):
                return cls(stable_name(model), cls.digest_of(folder))
        return None

    @classmethod
    def files(cls, folder: Path) -> list[Path]:
        folders = [folder, *folder.glob(_MODULE_FOLDER)]

        def matching(*patterns: str) -> list[Path]:
            return sorted({file for at in folders for p in patterns for file in at.glob(p)})

        weights = next(filter(None, map(matching, _WEIGHTS)), None)
        return [*matching(*_SETTINGS), *weights] if weights else []

    def encode(self, inputs: Sequence[Any], n_threads: int) -> Array:
        folder = self.folder()
        import torch

        with _IN_USE:
            usual_threads = torch.get_num_threads()
            torch.set_num_threads(n_threads)
            try:
                network = _open(folder, self.digest_of(folder))
                with torch.autocast("cpu", torch.bfloat16, enabled=_has_fast_bfloat16()):
                    vectors = network.encode(
                        list(inputs), normalize_embeddings=True, show_progress_bar=False
                    )
            except Exception as error:  # each architecture fails in its own way
                failed = Message("encoder_failed", model=self.model, cause=error)
                raise InputError(failed) from error
            finally:
                torch.set_num_threads(usual_threads)
        return np.asarray(vectors)


def _has_fast_bfloat16() -> bool:
    """Such a processor encodes four times as fast, and a vector turns by under half a degree."""
    import torch

    if not hasattr(torch.cpu, "get_capabilities"):  # an older PyTorch
        return False
    capabilities = torch.cpu.get_capabilities()
    return any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))


@lru_cache(maxsize=2)
def _open(folder: Path, digest: str) -> Any:
    from sentence_transformers import SentenceTransformer
    from transformers.utils import logging

    logging.disable_progress_bar()
    network = SentenceTransformer(str(folder), trust_remote_code=False, local_files_only=True)
    is_bare = not (folder / "modules.json").exists()
    if is_bare and network[0].config.model_type.startswith("dinov2"):
        network[1].pooling_mode = "cls"  # which it was trained for, and not the mean of the patches
    return network
