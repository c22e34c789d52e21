"""Text in any language as counts of terms."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from scipy import sparse

from fewlabel.core import Matrix

Analyzer: TypeAlias = Callable[[str], list[str]]

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts that are cut into characters: Thai, Lao, Burmese, Khmer, kana, Han and Hangul."""

_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0dff"  # vowel signs, which \w leaves out
_TOKEN = re.compile(
    rf"([{UNSPACED}]+)|((?:[^\W\d_{UNSPACED}]|[{_MARKS}])+)|(\d+)"
    r"|([!?$£€¥%@\u2600-\u27bf\U0001f300-\U0001faff])"
)
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_STEM = 5
MAX_TERMS = 50_000


def terms(text: str) -> list[str]:
    """Words and their stems, characters and their pairs, and the shapes of numbers.

    No dictionary is needed, so mixed languages work.

    >>> terms("Refunded 2024 好吃!")
    ['refunded', 'refun-', '2024', '####', '好', '吃', '好吃', '!']
    """
    found: list[str] = []
    for run, word, number, sign in _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if word:
            found.append(word)
            if len(word) >= _STEM:
                found.append(word[:_STEM] + "-")
        elif run:
            found.extend(run)
            found.extend(run[i : i + 2] for i in range(len(run) - 1))
        elif number:
            found += number, "#" * min(len(number), 12)
        else:
            found.append(sign)
    return found


def is_readable(term: str) -> bool:
    """Whether people would know it. Stems and the shapes of numbers are for the model."""
    return term[-1] not in "-#"


def is_unspaced(term: str) -> bool:
    return bool(_UNSPACED_LETTER.match(term))


def learn_vocabulary(
    texts: Sequence[str], fewest_texts: int, analyzer: Analyzer = terms
) -> dict[str, int]:
    """The commonest terms, each with the number of texts that have it."""
    frequencies = Counter(term for text in texts for term in set(analyzer(text)))
    ranked = sorted((-count, term) for term, count in frequencies.items() if count >= fewest_texts)
    return {term: -count for count, term in ranked[:MAX_TERMS]}


def count_terms(
    texts: Iterable[str], positions: Mapping[str, int], analyzer: Analyzer = terms
) -> Matrix:
    """A sparse (n_texts, n_terms) matrix of counts, with each term at its position."""
    columns: list[int] = []
    ends = [0]
    for text in texts:
        columns += [positions[term] for term in analyzer(text) if term in positions]
        ends.append(len(columns))
    layout = np.array(columns, dtype=np.int32), np.array(ends, dtype=np.int32)
    counts = sparse.csr_array((np.ones(len(columns)), *layout), (len(ends) - 1, len(positions)))
    counts.sum_duplicates()
    return counts


def positions_of(vocabulary: Sequence[str]) -> dict[str, int]:
    return {term: position for position, term in enumerate(vocabulary)}
