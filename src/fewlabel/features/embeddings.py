"""The texts or images of a table as an encoder's vectors, which are cached on disk."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.core.cache import open_cache
from fewlabel.core.spreading import cluster_spread
from fewlabel.core.threads import n_threads
from fewlabel.features.columns import Encoding, Parsed
from fewlabel.features.encoders import Encoder
from fewlabel.features.encoders.base import file_digest
from fewlabel.features.frame import as_text
from fewlabel.features.images import UnreadableImage, image_file, read_image
from fewlabel.features.unreadable import Unreadable

Advance: TypeAlias = Callable[[float], None]
"""Called with the share of the work that is done."""

_CACHE_TABLE = "vectors (key BLOB PRIMARY KEY, vector BLOB)"
_BATCH = 32
_MOST_CHARACTERS = 20_000  # more than any encoder reads, and a tokenizer would go through all


@dataclass(frozen=True)
class TextEmbedding:
    """The text columns of each row, joined and embedded."""

    encoder: Encoder
    columns: tuple[str, ...]

    def __call__(
        self, frame: pl.DataFrame, n_jobs: int | None = None, advance: Advance | None = None
    ) -> Array:
        return embed_texts(self.encoder, joined_texts(frame, self.columns), n_jobs, advance)


@dataclass(frozen=True)
class ImageEmbedding:
    """The image of each row, embedded. A row without one gets the ``center`` of the others."""

    encoder: Encoder
    center: Array

    def __call__(
        self, parsed: Parsed, n_jobs: int | None = None, advance: Advance | None = None
    ) -> Array:
        vectors = embed_images(self.encoder, parsed.paths.tolist(), n_jobs, advance)
        return np.array([vectors.get(path, self.center) for path in parsed.paths], dtype=float)

    def unreadable(self, encoding: Encoding, frame: pl.DataFrame, n_jobs: int | None) -> Unreadable:
        """The rows that get no prediction. An empty cell is one only if nothing else is known."""
        image, cells = encoding.image, encoding.select(frame)
        assert image is not None
        paths = image.read(cells[image.name]).tolist()
        readable = set(embed_images(self.encoder, paths, n_jobs))
        if len(encoding.used) > 1:
            readable.add("")
        return Unreadable.among(image, cells, np.array([p not in readable for p in paths], bool))


def joined_texts(frame: pl.DataFrame, columns: Sequence[str]) -> list[str]:
    parts = [as_text(frame[name]).fill_null("").str.strip_chars() for name in columns]
    return [" ".join(row)[:_MOST_CHARACTERS] for row in zip(*parts, strict=True)]


def embed_texts(
    encoder: Encoder, texts: Sequence[str], n_jobs: int | None, advance: Advance | None = None
) -> Array:
    """Vectors of length one, shape (n_texts, n_dimensions)."""
    by_length = sorted(set(texts), key=lambda text: (len(text), text))  # so that little is padding
    vectors = _cached(
        encoder, {text: text.encode() for text in by_length}, _encode_texts, n_jobs, advance
    )
    return np.array([vectors[text] for text in texts], dtype=float)


def embed_images(
    encoder: Encoder, paths: Sequence[str], n_jobs: int | None, advance: Advance | None = None
) -> dict[str, Array]:
    """The vector for each path that leads to a readable image."""
    contents = {}
    for path in dict.fromkeys(paths):
        with suppress(UnreadableImage, OSError):
            contents[path] = file_digest(image_file(path))
    return _cached(encoder, contents, _encode_images, n_jobs, advance)


def _encode_texts(encoder: Encoder, texts: list[str], threads: int = 1) -> dict[str, Array]:
    return dict(zip(texts, encoder.encode(texts, threads), strict=True))


def _encode_images(encoder: Encoder, paths: list[str], threads: int = 1) -> dict[str, Array]:
    images = {}
    for path in paths:
        with suppress(UnreadableImage):
            images[path] = read_image(path)
    if not images:
        return {}
    return dict(zip(images, encoder.encode(list(images.values()), threads), strict=True))


def _cached(
    encoder: Encoder,
    contents: Mapping[str, bytes],
    encode: Callable[..., dict[str, Array]],
    n_jobs: int | None,
    advance: Advance | None,
) -> dict[str, Array]:
    """Each item's vector, from the cache or else by ``encode``. The cache holds only hashes."""
    identity = encoder.identity()
    keys = {item: hashlib.sha256(identity + content).digest() for item, content in contents.items()}
    with closing(open_cache("embeddings.sqlite", _CACHE_TABLE)) as store:
        vectors: dict[bytes, bytes] = {}
        for key in keys.values():
            vectors |= store.execute("SELECT key, vector FROM vectors WHERE key = ?", (key,))
        pending = list({key: item for item, key in keys.items() if key not in vectors}.values())
        batches = [pending[start : start + _BATCH] for start in range(0, len(pending), _BATCH)]
        encoded: Iterator[dict[str, Array]]
        if batches and (spread := cluster_spread()):
            encoded = spread(encode, encoder, batches)
        else:
            encoded = (encode(encoder, batch, n_threads(n_jobs)) for batch in batches)
        for number, found in enumerate(encoded, start=1):
            if advance:
                advance(number / len(batches))
            new = {
                keys[item]: vector.astype(np.float32).tobytes() for item, vector in found.items()
            }
            with store:
                store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
            vectors |= new
    return {
        item: np.frombuffer(vectors[key], np.float32)
        for item, key in keys.items()
        if key in vectors
    }
