"""Everything that can be done with a table without looking at a label."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import polars as pl
from scipy import sparse

from fewlabel.auto.duplicates import Duplicates
from fewlabel.auto.model import Step, inputs_of
from fewlabel.auto.views import Views
from fewlabel.core import Array, Matrix
from fewlabel.errors import InputError, Notice
from fewlabel.features import Encoding, Parsed
from fewlabel.features.columns import IgnoredColumn, TextColumn
from fewlabel.features.embeddings import Embedding, model_folder
from fewlabel.features.encoder import decide_encoding
from fewlabel.features.profile import Profile
from fewlabel.features.scaling import shares_a_scale
from fewlabel.messages import N_, Message, _

Progress: TypeAlias = Callable[[str, float], None]
"""Called with the name of a stage and the share of it that is done."""
Table: TypeAlias = pl.DataFrame | Matrix
"""A Polars frame, or a sparse matrix."""

EMBEDDING = "embedding"
EMBEDDING_COMPONENTS = 100
_FEWEST_TOPICS, _TOPICS_PER_CLASS = 15, 2
_MANY_NUMBERS = 100
_WORD_WEIGHT = 4.0  # a TF-IDF row has length one, and must count for more than a single column


def no_progress(stage: str, share: float) -> None:
    """A `Progress` that shows nothing."""


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """The options of `AutoClassifier` that the label-free work depends on."""

    roles: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    day_first: bool | None = None
    embed: str | None = None
    seed: int = 0
    n_jobs: int | None = None


@dataclass(frozen=True)
class Prepared:
    """Some rows of a table as named blocks of features, from which views grow on demand.

    Attributes
    ----------
    rows : their positions in the whole table
    encoding : the decisions about the columns; None for a sparse matrix
    annotations : the columns that were left out for being filled only where the label is
    """

    rows: Array
    encoding: Encoding | None
    annotations: tuple[str, ...]
    views: Views
    notices: list[Notice]

    @classmethod
    def of(
        cls,
        table: Table,
        options: Preparation,
        rows: Array | None = None,
        annotations: tuple[str, ...] = (),
        progress: Progress = no_progress,
    ) -> Self:
        """Read the given rows, or all."""
        progress(_("Reading the columns"), 0)
        rows = np.arange(table.shape[0]) if rows is None else rows
        if len(rows) < table.shape[0]:
            table = table[rows]
        encoding, notices = _decide_columns(table, options, annotations)
        views = Views(inputs_of(encoding, table), options.seed, options.n_jobs)
        if options.embed is not None:
            _embed(views, encoding, options.embed, progress)
        progress(_("Relating the rows"), 0)
        return cls(rows, encoding, annotations, views, notices)

    @property
    def parsed(self) -> Parsed:
        return self.views.parsed

    @property
    def duplicates(self) -> Duplicates:
        return self.views.duplicates

    @property
    def roles(self) -> dict[str, str]:
        """Each column's role."""
        return dict(self.encoding.roles) if self.encoding else {}

    @property
    def has_columns(self) -> bool:
        """Whether there are numbers, dates or categories."""
        return bool(self.parsed.numbers.shape[1] + self.parsed.indicators.shape[1])

    @property
    def has_words(self) -> bool:
        return bool(self.parsed.words.shape[1])

    @property
    def has_embedding(self) -> bool:
        return EMBEDDING in self.views

    @cached_property
    def profile(self) -> Profile | None:
        return Profile.of(self.encoding, self.parsed) if self.encoding else None

    @cached_property
    def shuffled(self) -> Array:
        """The positions among the prepared rows, in one fixed random order."""
        return np.random.default_rng(self.views.seed).permutation(len(self.rows))

    @cached_property
    def _shares_a_scale(self) -> bool:
        return shares_a_scale(self.parsed)

    @property
    def are_measurements(self) -> bool:
        """Whether the columns look like an instrument's readings, not a record's fields."""
        has_categories = bool(self.parsed.indicators.shape[1])
        is_wide = self.parsed.numbers.shape[1] >= _MANY_NUMBERS
        return self._shares_a_scale or (is_wide and not has_categories)

    def natural_scale(self) -> str:
        """The columns standardized or, like pixels, all divided by one number."""
        return self.views.scaled("common" if self._shares_a_scale else "standard")

    def topics(self, n_classes: int) -> str:
        """The leading topics of the words, of which more classes need more."""
        count = max(_FEWEST_TOPICS, _TOPICS_PER_CLASS * n_classes)
        topics = self.views.topics(self.views.words())
        return self.views.unit_length(self.views.leading(topics, count))

    def features(self) -> str:
        """All columns as numbers, sparse if there is text."""
        if not self.has_words:
            return self.views.scaled("arcsinh")
        if not self.has_columns:
            return self.views.words()
        blocks = self.views.scaled("arcsinh"), self.views.words()
        return self.views.joined(*blocks, weights=np.array([1, _WORD_WEIGHT]))

    def coordinates(self, n_classes: int) -> str:
        """A few dense dimensions in which near rows are alike."""
        views, blocks = self.views, []
        if self.has_columns:
            scaled = self.natural_scale() if self.are_measurements else views.scaled("arcsinh")
            blocks.append(views.components(scaled))
        if self.has_embedding:
            blocks.append(views.components(EMBEDDING, EMBEDDING_COMPONENTS))
        elif self.has_words:
            blocks.append(self.topics(n_classes))
        if len(blocks) == 1:
            return blocks[0]
        variances = np.array([views[block].var(axis=0).sum() for block in blocks])
        return views.joined(*blocks, weights=(variances + 1e-12) ** -0.5)


def _decide_columns(
    table: Table, options: Preparation, annotations: tuple[str, ...]
) -> tuple[Encoding | None, list[Notice]]:
    if sparse.issparse(table):
        return None, []
    roles = dict(options.roles) | dict.fromkeys(annotations, "ignored")
    encoding, notices = decide_encoding(table, roles, options.decimal, options.day_first)
    if not annotations:
        return encoding, notices
    columns = tuple(
        IgnoredColumn(column.name, N_("filled only where the label is"))
        if column.name in annotations
        else column
        for column in encoding.columns
    )
    notice = Notice(
        "leak",
        Message("annotation_columns", columns=annotations),
    )
    return Encoding(columns), [*notices, notice]


def _embed(views: Views, encoding: Encoding | None, model: str, progress: Progress) -> None:
    texts = encoding.of_kind(TextColumn) if encoding else []
    if not texts:
        raise InputError(Message("no_text_to_embed"))
    progress(_("Fetching the encoder"), 0)
    folder = model_folder(model, download=True)
    name = str(folder) if Path(model).is_dir() else model
    embedding = Embedding(name, tuple(column.name for column in texts))
    vectors = embedding(views["cells"], lambda share: progress(_("Embedding the texts"), share))
    views.add(Step(EMBEDDING, embedding, ("cells",)), vectors)
