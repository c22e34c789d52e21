"""Everything that can be done with a table without looking at a label."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import polars as pl
from scipy import sparse

from fewlabel.core import Array, Matrix
from fewlabel.core.progress import Progress, no_progress
from fewlabel.errors import Notice
from fewlabel.features import Encoding, Parsed
from fewlabel.features.columns import IgnoredColumn, NameColumn
from fewlabel.features.encoder import decide_encoding
from fewlabel.features.encoders import Encoder
from fewlabel.features.profile import Profile
from fewlabel.features.scaling import shares_a_scale
from fewlabel.messages import N_, Message, _
from fewlabel.model.steps import inputs_of
from fewlabel.preparation.duplicates import Duplicates
from fewlabel.preparation.pretrained import IMAGE_VECTORS, TEXT_VECTORS, Pretrained
from fewlabel.preparation.sequence_views import SequenceViews
from fewlabel.preparation.views import Views

Table: TypeAlias = pl.DataFrame | Matrix
"""A Polars frame, or a sparse matrix."""

EMBEDDING_COMPONENTS = 100
_FEWEST_TOPICS, _TOPICS_PER_CLASS = 15, 2
_MANY_NUMBERS = 100
_WORD_WEIGHT = 4.0  # a text or a vector has length one, and must count for more than one column
_SPELLING_WEIGHT = 2.0


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """The options of `AutoClassifier` that the label-free work depends on."""

    roles: Mapping[str, str] = field(default_factory=dict)
    decimal: str | None = None
    day_first: bool | None = None
    embed: str | None = None
    image_folder: str = ""
    seed: int = 0
    n_jobs: int | None = None


@dataclass(frozen=True)
class Prepared:
    """Some rows of a table as named blocks of features, from which views grow on demand.

    Attributes
    ----------
    rows : their positions in the whole table; none has an image that cannot be read
    encoding : the decisions about the columns; None for a sparse matrix
    annotations : the columns that were left out for being filled only where the label is
    sequence_views : None unless a column says how the rows lie in sequences
    """

    rows: Array
    encoding: Encoding | None
    annotations: tuple[str, ...]
    views: Views
    notices: list[Notice]
    pretrained: Pretrained
    sequence_views: SequenceViews | None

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
        whole_table = table
        if len(rows) < table.shape[0]:
            table = table[rows]
        encoding, notices = _decide_columns(table, options, annotations)
        pretrained = Pretrained.of(table, encoding, options.embed, options.n_jobs, progress)
        if encoding and pretrained.images:
            unreadable = pretrained.images.unreadable(encoding, table, options.n_jobs)
            table, rows = table.filter(~unreadable.rows), rows[~unreadable.rows]
            notices = [*notices, *unreadable.notices()]
        inputs = inputs_of(encoding, table)
        embedded = pretrained.views(inputs, options.n_jobs, progress)
        views = Views(inputs, options.seed, options.n_jobs, embedded)
        progress(_("Relating the rows"), 0)
        sequence_views = None
        if encoding and encoding.sequence:
            sequence_views = SequenceViews(views, encoding, whole_table, rows)
        return cls(rows, encoding, annotations, views, notices, pretrained, sequence_views)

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
    def has_spellings(self) -> bool:
        return bool(self.parsed.spellings.shape[1])

    @property
    def has_only_names(self) -> bool:
        if self.encoding is None or not self.has_spellings:
            return False
        others = set(self.encoding.used) - {c.name for c in self.encoding.of_kind(NameColumn)}
        return all(self.roles[name] == "sequence" for name in others)

    @property
    def has_embedding(self) -> bool:
        """Whether there are vectors: of texts, of images, or in a column."""
        return bool(self.parsed.vectors.shape[1] or self.pretrained.texts or self.pretrained.images)

    @property
    def text_encoder(self) -> Encoder | None:
        return self.pretrained.texts.encoder if self.pretrained.texts else None

    @property
    def encoder_names(self) -> list[str]:
        """Each encoder's name on the hub, or that of its folder."""
        embeddings = self.pretrained.texts, self.pretrained.images
        return [embedding.encoder.name for embedding in embeddings if embedding]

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

    def embedding(self) -> str:
        """All vectors as one."""
        blocks = [name for name in (TEXT_VECTORS, IMAGE_VECTORS) if name in self.views]
        if self.parsed.vectors.shape[1]:
            blocks.append(self.views.vectors())
        return self.views.balanced(*blocks)

    def embedding_components(self) -> str:
        return self.views.components(self.embedding(), EMBEDDING_COMPONENTS)

    def embedding_directions(self) -> str:
        """The vectors half whitened, and of length one again."""
        return self.views.unit_length(self.views.half_whitened(self.embedding_components()))

    def features(self) -> str:
        """All columns as numbers, sparse if there is text that is not embedded."""
        blocks = {}
        if self.has_columns:
            blocks[self.views.scaled("arcsinh")] = 1.0
        if self.has_spellings:
            blocks[self.views.spellings()] = _SPELLING_WEIGHT
        if self.has_words and not self.text_encoder:
            blocks[self.views.words()] = _WORD_WEIGHT
        if self.has_embedding:
            blocks[self.embedding()] = _WORD_WEIGHT
        if len(blocks) == 1 and not self.has_embedding:
            return next(iter(blocks))
        return self.views.joined(*blocks, weights=np.array(list(blocks.values())))

    def coordinates(self, n_classes: int) -> str:
        """A few dense dimensions in which near rows are alike."""
        views, blocks = self.views, []
        if self.has_only_names:
            return views.unit_length(views.topics(views.spellings()))
        if self.has_columns:
            scaled = self.natural_scale() if self.are_measurements else views.scaled("arcsinh")
            blocks.append(views.components(scaled))
        if self.has_embedding:
            blocks.append(self.embedding_components())
        if self.has_words and not self.text_encoder:
            blocks.append(self.topics(n_classes))
        return views.balanced(*blocks)


def _decide_columns(
    table: Table, options: Preparation, annotations: tuple[str, ...]
) -> tuple[Encoding | None, list[Notice]]:
    if sparse.issparse(table):
        return None, []
    roles = dict(options.roles) | dict.fromkeys(annotations, "ignored")
    encoding, notices = decide_encoding(table, roles, options.decimal, options.day_first)
    if image := encoding.image:
        encoding = encoding.with_image(replace(image, folder=options.image_folder))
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
