"""Finding the user's keywords in the cells of a row."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.frame import as_text
from fewlabel.features.text import UNSPACED

_NOT_A_LETTER = rf"[\W{UNSPACED}]"
_SHORTEST_STEM = 5


@dataclass(frozen=True)
class KeywordCounts:
    """How many keywords of each class a row has, up to ``most``.

    A keyword starts a word, in any case. One of five letters or more may be followed by any ending,
    and a shorter one only by an s. In Chinese and such scripts it may stand anywhere.

    >>> counts = KeywordCounts(("t",), (("win", "refund"), ("退款",)), most=2)
    >>> counts(pl.DataFrame({"t": ["WINS, refunded", "a window", "要refund退款"]})).tolist()
    [[2.0, 0.0], [0.0, 0.0], [1.0, 1.0]]
    """

    columns: tuple[str, ...]
    keywords: tuple[tuple[str, ...], ...]
    most: int

    def __call__(self, frame: pl.DataFrame) -> Array:
        cells = pl.DataFrame([as_text(frame[name]).fill_null("") for name in self.columns])
        texts = cells.select(pl.concat_str(pl.all(), separator=" | ")).to_series()
        texts = texts.str.normalize("NFKC").str.to_lowercase()
        counts = np.zeros((len(frame), len(self.keywords)))
        for code, keywords in enumerate(self.keywords):
            for keyword in keywords:
                counts[:, code] += texts.str.contains(_pattern(keyword)).to_numpy()
        return np.minimum(counts, self.most)


def _pattern(keyword: str) -> str:
    keyword = unicodedata.normalize("NFKC", keyword).lower().strip() or "\0"
    pattern = r"\s+".join(map(pl.escape_regex, keyword.split()))
    if _is_spaced_letter(keyword[0]):
        pattern = f"(?:^|{_NOT_A_LETTER}){pattern}"
    if _is_spaced_letter(keyword[-1]) and len(keyword) < _SHORTEST_STEM:
        pattern += f"s?(?:$|{_NOT_A_LETTER})"
    return pattern


def _is_spaced_letter(character: str) -> bool:
    return bool(re.fullmatch(rf"[^\W{UNSPACED}]", character))
