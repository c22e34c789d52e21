"""What was decided about each column, and how that turns its cells into numbers.

These are plain records, so that a model file can hold them and new rows never decide again.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Literal, TypeAlias, TypeVar

import numpy as np
import polars as pl
from scipy import sparse

from fewlabel.core import Array, Matrix
from fewlabel.core.rows import unit_rows
from fewlabel.errors import InputError
from fewlabel.features.dates import parse_days
from fewlabel.features.frame import as_text, clean_text, without_zero_decimals
from fewlabel.features.images import locate
from fewlabel.features.names import spelling_terms
from fewlabel.features.numbers import finite_or_nan, parse_numbers
from fewlabel.features.text import count_terms, positions_of
from fewlabel.features.vectors import parse_vectors
from fewlabel.messages import N_, Message

Role: TypeAlias = Literal[
    "number", "category", "date", "text", "vector", "image", "sequence", "ignored"
]
DATE_PARTS = N_("time"), N_("year cosine"), N_("year sine"), N_("weekend"), N_("hour")
_MOST_SPELLINGS = 10_000


@dataclass(frozen=True)
class IgnoredColumn:
    role: ClassVar[Role] = "ignored"
    name: str
    reason: str


@dataclass(frozen=True)
class NumberColumn:
    role: ClassVar[Role] = "number"
    name: str
    decimal: str = "."
    unit: str = ""

    @property
    def features(self) -> list[str]:
        return [self.name]

    def parse(self, cells: pl.Series) -> pl.Series:
        if self.unit and cells.dtype == pl.String:
            cells = cells.str.strip_chars().str.strip_suffix(self.unit)
        return parse_numbers(cells, self.decimal)

    def read(self, cells: pl.Series) -> Array:
        return self.parse(cells).to_numpy()[:, None]


@dataclass(frozen=True)
class DateColumn:
    """A point in time, and where it falls in the year, the week and the day."""

    role: ClassVar[Role] = "date"
    name: str
    day_first: bool = True

    @property
    def features(self) -> list[str]:
        return [f"{self.name} ({part})" for part in DATE_PARTS]

    def read(self, cells: pl.Series) -> Array:
        days = parse_days(cells, self.day_first).to_numpy()
        season = 2 * np.pi * days / 365.2425
        weekend = np.where(np.isnan(days), np.nan, (days + 3) % 7 >= 5)  # day 0 was a Thursday
        return np.column_stack([days, np.cos(season), np.sin(season), weekend, days % 1 * 24])


@dataclass(frozen=True)
class CategoryColumn:
    """One indicator for each level. A missing cell is the level ``""``; a new one has none."""

    role: ClassVar[Role] = "category"
    name: str
    levels: tuple[str, ...]

    @property
    def features(self) -> list[str]:
        return [f"{self.name} = {level}" for level in self.levels]

    def read(self, cells: pl.Series) -> Array:
        texts, codes = as_text(cells).to_list(), self._codes_of_spellings
        if new := set(texts) - codes.keys():
            found = self._look_up(list(new))
            if len(codes) + len(new) <= _MOST_SPELLINGS:
                codes.update(found)
            else:
                codes = codes | found
        return np.asarray(np.equal.outer([codes[text] for text in texts], range(len(self.levels))))

    @cached_property
    def _codes_of_spellings(self) -> dict[str | None, int]:
        """Those met so far, since cleaning even one cell takes Polars a millisecond."""
        return {}

    def __getstate__(self) -> dict[str, object]:
        """A pickle must not hold cells that the model only came across."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _look_up(self, spellings: list[str | None]) -> dict[str | None, int]:
        """The position of each one's level, or -1."""
        keys = level_keys(without_zero_decimals(pl.Series(self.levels, dtype=pl.String)))
        # A model file may list spellings of one level apart, and then the first has it.
        positions = {key: at for at, key in reversed(list(enumerate(keys.to_list())))}
        found = level_keys(levels_of(pl.Series(spellings, dtype=pl.String))).to_list()
        return {text: positions.get(key, -1) for text, key in zip(spellings, found, strict=True)}


@dataclass(frozen=True)
class NameColumn(CategoryColumn):
    """Categories too many to list. The commonest are levels, and all count by their spelling."""

    vocabulary: tuple[str, ...]

    @property
    def spelling_features(self) -> list[str]:
        return [f"{self.name}: {term}" for term in self.vocabulary]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return positions_of(self.vocabulary)

    def read_spellings(self, cells: pl.Series) -> Matrix:
        """The terms that each name has, as a row of length one."""
        names = levels_of(cells)
        distinct = names.unique().sort()
        spellings = unit_rows(count_terms(distinct, self._positions, spelling_terms))
        return spellings[names.rank("dense").to_numpy() - 1]


def group_codes(cells: pl.Series) -> Array:
    """A number for each value. A row without one is a group of its own."""
    levels = levels_of(cells)
    codes = levels.rank("dense").to_numpy().astype(int)
    return np.where((levels == "").to_numpy(), -1 - np.arange(len(cells)), codes)


def levels_of(cells: pl.Series) -> pl.Series:
    """The cells as category levels, spelled alike whatever kind of file they came from."""
    text = without_zero_decimals(clean_text(cells).fill_null(""))
    return text.str.replace(r"(?i)^true$", "true").str.replace(r"(?i)^false$", "false")


def level_keys(levels: pl.Series) -> pl.Series:
    """What spellings of one level have in common. Case counts only in codes of a letter or two."""
    plain = levels.str.normalize("NFKC")
    return plain.zip_with(plain.str.len_chars() <= 2, plain.str.to_lowercase())


@dataclass(frozen=True)
class TextColumn:
    """TF-IDF with logarithmic counts."""

    role: ClassVar[Role] = "text"
    name: str
    vocabulary: tuple[str, ...]
    idf: Array

    @property
    def features(self) -> list[str]:
        return [f"{self.name}: {term}" for term in self.vocabulary]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return positions_of(self.vocabulary)

    def read(self, cells: pl.Series) -> Matrix:
        counts = count_terms(as_text(cells).fill_null(""), self._positions)
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return counts


@dataclass(frozen=True)
class VectorColumn:
    """Lists of numbers, less their ``center`` and over one ``scale``. A missing one is zero."""

    role: ClassVar[Role] = "vector"
    name: str
    center: Array
    scale: float

    @property
    def features(self) -> list[str]:
        return [f"{self.name}[{position}]" for position in range(len(self.center))]

    def parse(self, cells: pl.Series) -> Array:
        return parse_vectors(cells, len(self.center))

    def read(self, cells: pl.Series) -> Array:
        return np.asarray(np.nan_to_num((self.parse(cells) - self.center) / self.scale))


@dataclass(frozen=True)
class ImageColumn:
    """Paths of image files. The ``folder`` that they start from is the table's, not the model's."""

    role: ClassVar[Role] = "image"
    name: str
    folder: str = field(default="", metadata={"is_stored": False})

    def read(self, cells: pl.Series) -> Array:
        paths = [locate(cell, self.folder) if cell else "" for cell in clean_text(cells)]
        return np.array(paths, dtype=object)


@dataclass(frozen=True)
class SequenceColumn:
    """The rows that share its value are one sequence. The value itself is not learned from."""

    role: ClassVar[Role] = "sequence"
    name: str


Column: TypeAlias = (
    IgnoredColumn
    | NumberColumn
    | DateColumn
    | CategoryColumn
    | TextColumn
    | VectorColumn
    | ImageColumn
    | SequenceColumn
)
_C = TypeVar("_C", bound=Column)


@dataclass(frozen=True)
class Parsed:
    """A table's cells as blocks, any of which may have no columns.

    Attributes
    ----------
    numbers : array, from number and date columns, in their own units and NaN where missing
    indicators : boolean array, from category columns
    spellings : sparse array, from all name columns side by side
    words : sparse array, TF-IDF rows of length one from all text columns together
    vectors : array, from all vector columns side by side
    paths : array of shape (n_rows,), the file of each row's image, or ``""``
    """

    numbers: Array
    indicators: Array
    spellings: Matrix
    words: Matrix
    vectors: Array
    paths: Array

    @classmethod
    def of_words(cls, words: Matrix) -> "Parsed":
        nothing = np.empty((words.shape[0], 0))
        paths = np.full(len(nothing), "", dtype=object)
        return cls(nothing, nothing, sparse.csr_array(nothing), words, nothing, paths)

    def take(self, rows: slice | Array) -> "Parsed":
        return Parsed(*(block[rows] for block in vars(self).values()))


@dataclass(frozen=True)
class Encoding:
    """The decisions about every column of a table."""

    columns: tuple[Column, ...]

    def of_kind(self, *kinds: type[_C]) -> list[_C]:
        return [column for column in self.columns if isinstance(column, kinds)]

    @cached_property
    def numeric(self) -> list[NumberColumn | DateColumn]:
        return [column for column in self.columns if isinstance(column, NumberColumn | DateColumn)]

    @cached_property
    def image(self) -> ImageColumn | None:
        return next(iter(self.of_kind(ImageColumn)), None)

    @cached_property
    def sequence(self) -> SequenceColumn | None:
        return next(iter(self.of_kind(SequenceColumn)), None)

    def with_image(self, image: ImageColumn) -> "Encoding":
        """With the images in another column or folder."""
        return Encoding(tuple(image if c is self.image else c for c in self.columns))

    @property
    def roles(self) -> dict[str, Role]:
        return {column.name: column.role for column in self.columns}

    @cached_property
    def used(self) -> list[str]:
        """The names of the columns that are not ignored."""
        return [column.name for column in self.columns if column.role != "ignored"]

    @cached_property
    def n_levels(self) -> int:
        """The number of indicators, of all category columns together."""
        return sum(len(column.levels) for column in self.of_kind(CategoryColumn))

    def select(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The used columns, found by name whatever their order, letter case or padding."""
        headers = frame.columns
        if headers == self.used:
            return frame
        if (present := set(headers)).issuperset(self.used):
            return frame[self.used]
        names = {name.strip().casefold(): name for name in headers}
        found = {
            name: name if name in present else names.get(name.strip().casefold())
            for name in self.used
        }
        if absent := [name for name, match in found.items() if match is None]:
            raise InputError(Message("missing_columns", columns=absent))
        return pl.DataFrame(
            [frame[match].alias(name) for name, match in found.items() if match is not None]
        )

    def parse(self, frame: pl.DataFrame) -> Parsed:
        """Read the used columns of ``frame``."""
        cells, n = self.select(frame), len(frame)
        indicators, start = np.empty((n, self.n_levels), dtype=bool), 0
        for column in self.of_kind(CategoryColumn):
            indicators[:, start : start + len(column.levels)] = column.read(cells[column.name])
            start += len(column.levels)
        spellings = [
            column.read_spellings(cells[column.name]) for column in self.of_kind(NameColumn)
        ]
        words = [column.read(cells[column.name]) for column in self.of_kind(TextColumn)]
        vectors = [column.read(cells[column.name]) for column in self.of_kind(VectorColumn)]
        image = self.image
        return Parsed(
            self._numbers(cells),
            indicators,
            sparse.hstack(spellings, format="csr") if spellings else sparse.csr_array((n, 0)),
            unit_rows(sparse.hstack(words, format="csr")) if words else sparse.csr_array((n, 0)),
            np.hstack([np.empty((n, 0)), *vectors]),
            image.read(cells[image.name]) if image else np.full(n, "", dtype=object),
        )

    def _numbers(self, cells: pl.DataFrame) -> Array:
        """All at once where they need no parsing, since a call for each column adds up."""
        numeric = self.numeric
        if numeric and all(isinstance(column, NumberColumn) for column in numeric):
            names = [column.name for column in numeric]
            block = cells if len(names) == cells.width else cells[names]
            if set(block.dtypes) <= {pl.Float64, pl.Int64}:
                return finite_or_nan(block.to_numpy(order="c"))
        numbers = [column.read(cells[column.name]) for column in numeric]
        return np.hstack([np.empty((len(cells), 0)), *numbers])
