"""Scores for each row and class from the class list alone."""

import hashlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from fewlabel.core import Array
from fewlabel.features.columns import CategoryColumn, TextColumn
from fewlabel.features.embeddings import embed_texts
from fewlabel.features.keywords import KeywordCounts
from fewlabel.labels.class_list import ClassList
from fewlabel.labels.label_set import LabelSet
from fewlabel.model.operations import Linear, Summed
from fewlabel.preparation.prepared import Prepared
from fewlabel.preparation.pretrained import TEXT_VECTORS

# In log odds. Tuned with the members in `fewlabel.blend.roster`.
_PER_KEYWORD, _MOST_KEYWORDS = 3.0, 2
_PER_DEVIATION_OF_MEANING = 2.0
_PER_SHARED_TERM = 12.0  # times its TF-IDF weight in the row
_COMMON_TERM_SHARE = 0.25  # a term of more rows than this describes nothing


@dataclass(frozen=True)
class Hints:
    """A view of log odds, shape (n_rows, n_classes), and which classes it says anything of.

    Keywords count where they occur. A description counts by its words, and by its meaning
    where the texts are embedded. ``phrases`` are then the vectors of all classes, if each has one.
    """

    view: str
    is_hinted: Array
    phrases: Array | None

    @classmethod
    def of(cls, prepared: Prepared, classes: ClassList) -> Self | None:
        """None where nothing in the list meets anything in the table."""
        if prepared.encoding is None or len(classes) < 2:
            return None
        name = f"hints/{hashlib.sha256(repr(classes).encode()).hexdigest()[:16]}"
        found = (find(prepared, classes, name) for find in (_by_keywords, _by_meaning, _by_words))
        parts = [part for part in found if part is not None]
        if not parts:
            return None
        view = prepared.views.derive(name, Summed, *parts)
        is_hinted = np.ptp(prepared.views[view], axis=0) > 0
        if not is_hinted.any():
            return None
        phrases, encoder = [one.phrase for one in classes], prepared.text_encoder
        if encoder is None or not all(phrases):
            return cls(view, is_hinted, None)
        return cls(view, is_hinted, embed_texts(encoder, phrases, prepared.views.n_jobs))


def _by_keywords(prepared: Prepared, classes: ClassList, name: str) -> str | None:
    assert prepared.encoding is not None
    searched: list[TextColumn | CategoryColumn] = [
        *prepared.encoding.of_kind(TextColumn),
        *prepared.encoding.of_kind(CategoryColumn),
    ]
    keywords = tuple(one.keywords for one in classes)
    if not (searched and any(keywords)):
        return None
    counter = KeywordCounts(tuple(column.name for column in searched), keywords, _MOST_KEYWORDS)
    counts = prepared.views.derive(f"{name}/counts", lambda: counter, "cells")
    weigh = Linear.through_origin(_PER_KEYWORD * np.eye(len(classes)))
    return prepared.views.derive(f"{name}/keywords", lambda: weigh, counts)


def _by_meaning(prepared: Prepared, classes: ClassList, name: str) -> str | None:
    """Each row's similarity to each phrase, standardized: some phrases are near every text."""
    views, encoder = prepared.views, prepared.text_encoder
    has_phrase = np.array([bool(one.phrase) for one in classes])
    if encoder is None or not has_phrase.any():
        return None

    def fit() -> Linear:
        phrases = embed_texts(encoder, [one.phrase for one in classes], views.n_jobs).T
        similarities = views[TEXT_VECTORS] @ phrases
        scales = has_phrase / (similarities.std(axis=0) + 1e-9)
        standardized = (similarities - similarities.mean(axis=0)) * scales
        contrast = np.sqrt(standardized.var(axis=1).mean()) + 1e-9
        scales *= _PER_DEVIATION_OF_MEANING / contrast
        return Linear(phrases * scales, -similarities.mean(axis=0) * scales)

    return views.derive(f"{name}/meaning", fit, TEXT_VECTORS)


def _by_words(prepared: Prepared, classes: ClassList, name: str) -> str | None:
    """The terms of a class's phrase that are in no other's, and not common, as weak keywords."""
    assert prepared.encoding is not None
    if not prepared.has_words:
        return None
    columns, words = prepared.encoding.of_kind(TextColumn), prepared.parsed.words

    def fit() -> Linear:
        phrases = pl.Series([_without_stop_words(one.phrase) for one in classes])
        in_phrase = np.hstack([column.read(phrases).toarray() for column in columns]).T > 0
        row_shares = (words > 0).mean(axis=0)
        is_telling = (in_phrase.sum(axis=1) == 1) & (row_shares <= _COMMON_TERM_SHARE)
        return Linear.through_origin(_PER_SHARED_TERM * in_phrase * is_telling[:, None])

    return prepared.views.derive(f"{name}/words", fit, prepared.views.words())


def _without_stop_words(phrase: str) -> str:
    return " ".join(word for word in phrase.split() if word.lower() not in ENGLISH_STOP_WORDS)


def with_hints(prepared: Prepared, labels: LabelSet) -> tuple[LabelSet, Hints | None]:
    """The labels with those listed classes that can be predicted, and the hints for all classes.

    Without a list, the names of the labeled classes are hints wherever an encoder can read them.
    """
    if not labels.task.has_classes or not (labels.listed or prepared.text_encoder):
        return labels, None
    widened = labels if labels.known.all() else labels.with_listed_classes()
    hints = Hints.of(prepared, widened.described_classes)
    if hints is None:
        return labels, None
    is_kept = _can_be_predicted(widened, hints)
    if not is_kept.all():
        widened = widened.with_classes(is_kept)
        hints = Hints.of(prepared, widened.described_classes)
    return (widened, hints) if hints else (labels, None)


def _can_be_predicted(labels: LabelSet, hints: Hints) -> Array:
    """The classes with a label or a hint. One without, such as "other", may take the other rows."""
    has_evidence = hints.is_hinted | labels.is_labeled_class
    if np.count_nonzero(~has_evidence) == 1 and not labels.varies:
        rest = labels.described_classes[has_evidence.argmin()]
        has_evidence |= not rest.keywords or len(labels.classes) == 2
    return np.asarray(has_evidence)
