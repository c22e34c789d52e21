"""Deciding what each column is: a number, a date, a category, text, a vector, or of no use."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError, Notice, unknown
from fewlabel.features.columns import (
    CategoryColumn,
    Column,
    DateColumn,
    IgnoredColumn,
    ImageColumn,
    NameColumn,
    NumberColumn,
    SequenceColumn,
    TextColumn,
    VectorColumn,
    level_keys,
    levels_of,
)
from fewlabel.features.dates import day_first_evidence, parse_days
from fewlabel.features.frame import are_plain_numbers, as_text, clean_text
from fewlabel.features.images import EXTENSIONS
from fewlabel.features.names import LONGEST_NAME, spelling_terms
from fewlabel.features.numbers import check_decimal_mark, decimal_evidence, parse_numbers
from fewlabel.features.text import UNSPACED, learn_vocabulary
from fewlabel.features.vectors import number_lists, parse_vectors
from fewlabel.messages import N_, Message

ROLES = ("number", "category", "date", "text", "vector", "image", "sequence", "ignored")
MAX_LEVELS = 100
IDENTIFIER = N_("an ID or row number")
IMAGE_PATHS = N_("a list of image files")
_FEW_TEXTS = 200
_SAMPLED_VECTORS = 50
_READABLE = 0.8  # a column is of a kind if this share of its cells are; the rest are strays
_LEFT_OUT = 0.1  # the share of the rows without a level, from which their spelling is read
_NAME = rf"^[\p{{L}}\p{{M}}'’._ -]{{1,{LONGEST_NAME}}}$"
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|index|idx|row|no|nr|num|number|key|serial)\W*$|^(?:id|unnamed)[\W_])"
    r"|[a-z](?:Id|ID|No|Number)$|[号號]$"
)


class ColumnDetector:
    """Decides the columns of one table, and gathers what the user should hear about them.

    A word or category of one row links it to no other, and may be a name or a phone number.
    Such are kept only with ``keeps_unique``, and only in a small table.
    """

    def __init__(self, decimal: str | None, day_first: bool | None, keeps_unique: bool) -> None:
        check_decimal_mark(decimal)
        self.decimal, self.day_first = decimal, day_first
        self._keeps_unique = keeps_unique
        self.notices: list[Notice] = []

    def detect(self, frame: pl.DataFrame, roles: Mapping[str, str]) -> tuple[Column, ...]:
        for name, role in roles.items():
            if name not in frame.columns:
                raise unknown(N_("column"), name, frame.columns)
            if role not in ROLES:
                raise unknown(N_("role"), role, ROLES)
        if len(images := [name for name, role in roles.items() if role == "image"]) > 1:
            raise InputError(Message("several_image_columns", columns=images))
        if len(sequences := [name for name, role in roles.items() if role == "sequence"]) > 1:
            raise InputError(Message("several_sequence_columns", columns=sequences))
        roles = {cells.name: "vector" for cells in frame if _vector_width(cells)} | dict(roles)
        typed = [
            cells if _is_typed(cells) or roles.get(cells.name) == "vector" else clean_text(cells)
            for cells in frame
        ]
        self._marks = {c.name: decimal_evidence(_sample(c)) for c in typed if c.dtype == pl.String}
        votes = Counter(self._marks.values())
        self._usual_mark = self.decimal or ("," if votes[","] > votes["."] else ".")
        self._mark_is_known = bool(self.decimal or votes[","] or votes["."])
        return tuple(self._column(cells, roles.get(cells.name)) for cells in typed)

    def _column(self, cells: pl.Series, role: str | None) -> Column:
        if role == "ignored":
            return IgnoredColumn(cells.name, N_("left out on request"))
        if role == "sequence":
            return SequenceColumn(cells.name)
        present = (cells.fill_nan(None) if cells.dtype.is_float() else cells).drop_nulls()
        if present.is_empty():
            return IgnoredColumn(cells.name, N_("empty"))
        if role == "image":
            return ImageColumn(cells.name)
        if role == "vector":
            return self._vector(present)
        if present.n_unique() == 1:
            if len(present) == len(cells):
                return IgnoredColumn(cells.name, N_("constant"))
            role = "category"  # all that it says is whether it is filled
        role = role or self._role(present)
        if role == "identifier":
            return IgnoredColumn(cells.name, IMAGE_PATHS if _name_images(present) else IDENTIFIER)
        if role == "number":
            return self._number(present)
        if role == "date":
            return self._date(present)
        if role == "text":
            return _text(cells, self._keeps_unique)
        return _category(cells, self._keeps_unique)

    def _role(self, present: pl.Series) -> str:
        if present.dtype in (pl.Date, pl.Datetime):
            return "date"
        sample = _sample(present)
        column = NumberColumn(present.name, self._mark(present.name), _unit(sample))
        numbers = column.parse(sample)
        # A word for "missing", such as a dash, may fill many cells but is only one value.
        numbers = numbers.drop_nulls()
        if len(numbers) >= _READABLE * len(sample) or numbers.n_unique() >= 0.9 * sample.n_unique():
            if _could_be_days(numbers.to_numpy()) and _are_dates(as_text(sample)):
                return "date"
            values = column.parse(present).drop_nulls().to_numpy()
            if _are_serial_numbers(values, present.name):
                return "identifier"
            # A leading zero marks a code, such as a postcode.
            if sample.dtype != pl.String or not sample.str.contains(r"^0\d+$").any():
                return "number"
        elif _are_dates(as_text(sample)):
            return "date"
        elif _is_prose(as_text(present)):
            return "text"
        is_unique = len(present) >= 8 and present.n_unique() > 0.9 * len(present)
        return "identifier" if is_unique and not _are_names(as_text(present)) else "category"

    def _mark(self, name: str) -> str:
        own = self._marks.get(name)
        return own if own in (".", ",") and not self.decimal else self._usual_mark

    def _number(self, present: pl.Series) -> Column:
        name = present.name
        column = NumberColumn(name, self._mark(name), _unit(_sample(present)))
        if present.dtype == pl.String:
            strays = present.filter(column.parse(present).is_null())
            if len(strays):
                self._say(
                    "stray_text",
                    Message(
                        "stray_cells",
                        column=name,
                        n=len(strays),
                        cells=list(strays.unique(maintain_order=True)),
                    ),
                )
            commas = present.filter(present.str.contains(",", literal=True))
            if self._marks[name] == "?" and len(commas) and not self._mark_is_known:
                self._say(
                    "decimal_mark",
                    Message("comma_read_as_thousands", cell=commas[0], column=name),
                )
        return column

    def _vector(self, present: pl.Series) -> Column:
        name, width = present.name, _vector_width(present)
        if not width:
            raise InputError(Message("not_vectors", column=name))
        vectors = parse_vectors(_sample(present), width)
        vectors = vectors[~np.isnan(vectors[:, 0])]
        spread = float(np.sqrt(vectors.var(axis=0).sum())) if len(vectors) else 0.0
        if not spread:
            return IgnoredColumn(name, N_("constant"))
        column = VectorColumn(name, vectors.mean(axis=0), spread)
        self.notices += stray_vectors(column, present)
        return column

    def _date(self, present: pl.Series) -> Column:
        day_first = self.day_first
        if day_first is None and present.dtype == pl.String:
            day_first = day_first_evidence(present.unique())
            if day_first is None:
                self._say(
                    "date_order",
                    Message("read_day_first", cell=present[0], column=present.name),
                )
        return DateColumn(present.name, day_first is not False)

    def _say(self, code: str, message: Message) -> None:
        self.notices.append(Notice(code, message))


def stray_vectors(column: VectorColumn, cells: pl.Series) -> list[Notice]:
    """What to say of the cells that hold something else than such a vector."""
    is_filled = clean_text(cells).is_not_null() if cells.dtype == pl.String else cells.is_not_null()
    is_stray = np.isnan(column.parse(cells.filter(is_filled))[:, 0])
    width, n_strays = len(column.center), int(is_stray.sum())
    if n_strays and is_stray.all():
        raise InputError(Message("other_vectors", column=column.name, width=width))
    message = Message("stray_vectors", column=column.name, n=n_strays, width=width)
    return [Notice("stray_text", message)] if n_strays else []


def _vector_width(cells: pl.Series) -> int:
    """The length of the lists of numbers, if nearly all cells are such, and else zero."""
    if not (cells.dtype == pl.String or cells.dtype.is_nested()):
        return 0
    present = cells.drop_nulls()
    sample = present.gather_every(len(present) // _SAMPLED_VECTORS + 1)
    if sample.dtype == pl.String:
        if not sample.str.contains("[", literal=True).any():
            return 0
        sample = clean_text(sample).drop_nulls()
    lengths = Counter(number_lists(sample).list.len().drop_nulls().to_list())
    width, count = max(lengths.items(), key=lambda pair: pair[1], default=(0, 0))
    return int(width) if width > 1 and count >= _READABLE * len(sample) else 0


def _name_images(present: pl.Series) -> bool:
    suffixes = as_text(_sample(present)).str.to_lowercase().str.extract(r"(\.\w+)$")
    return bool(suffixes.is_in(EXTENSIONS).sum() >= _READABLE * len(suffixes))


def _are_names(present: pl.Series) -> bool:
    """Whether cells that seldom repeat are words, whose spelling may mean something."""
    if len(present) <= MAX_LEVELS or _ID_NAME.search(present.name) or _name_images(present):
        return False
    sample = _sample(present)
    return bool(sample.str.contains(_NAME).sum() >= _READABLE * len(sample))


def _is_typed(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() or cells.dtype in (pl.Date, pl.Datetime)


def _sample(cells: pl.Series) -> pl.Series:
    present = cells.drop_nulls()
    return present.gather_every(len(present) // 2_000 + 1)


def _unit(sample: pl.Series) -> str:
    """The word after nearly every number, as in "5.2 kg", if there is one."""
    if sample.dtype != pl.String or are_plain_numbers(sample):
        return ""
    units = sample.str.extract(r"^[-+]?\d[\d.,]* ?([\p{L}°µ][\p{L}/²³]{0,9})$").drop_nulls()
    if len(units) < _READABLE * len(sample) or units.n_unique() > 1:
        return ""
    return "" if parse_numbers(sample).count() >= len(units) else str(units[0])


def _could_be_days(numbers: Array) -> bool:
    """Whether all are in the range of dates that are written like 20261231."""
    return bool(((numbers >= 19_000_101) & (numbers <= 20_991_231)).all())


def _are_dates(sample: pl.Series) -> bool:
    if (sample.str.contains(r"\d\d") & (sample.str.len_chars() <= 40)).sum() < _READABLE * len(
        sample
    ):
        return False
    return max(parse_days(sample, first).count() for first in (True, False)) >= _READABLE * len(
        sample
    )


def _are_serial_numbers(values: Array, name: str) -> bool:
    """Whether whole numbers name the rows rather than measure them."""
    n = len(values)
    if n < 8 or (values % 1 != 0).any():
        return False
    if np.abs(values).min() >= 1e14:  # card and identity numbers; no float holds them exactly
        return True
    distinct = np.unique(values)
    repeats, steps = n - len(distinct), np.diff(values)
    if repeats > 0.05 * n:
        return False
    # Measurements this closely packed would coincide, as birthdays do.
    repeats_by_chance = n / 2 / np.diff(distinct).mean()
    # A table may be sorted by a measurement, but those are not spread evenly as serial numbers are.
    is_sorted = (steps > 0).all() or (steps < 0).all()
    is_too_distinct = repeats_by_chance > 7 + 4 * repeats
    return bool(_ID_NAME.search(name) or (is_sorted and _are_even(distinct)) or is_too_distinct)


def _are_even(ascending: Array) -> bool:
    """Whether the Kolmogorov distance from a uniform spread is about what chance gives."""
    scaled = (ascending - ascending[0]) / np.ptp(ascending)
    distance = np.abs(scaled - np.linspace(0, 1, len(ascending))).max()
    return bool(distance < 0.03 + 1.5 / np.sqrt(len(ascending)))


def _is_prose(present: pl.Series) -> bool:
    distinct = present.unique(maintain_order=True)
    if len(distinct) <= min(MAX_LEVELS, len(present) / 2):
        return False
    sample = _sample(distinct)
    words = sample.str.count_matches(rf"[\p{{L}}--[{UNSPACED}]]{{2,}}(?:\W*\s|\W*$)").to_numpy()
    characters = sample.str.count_matches(f"[{UNSPACED}]").to_numpy()
    return bool(np.mean(words + characters / 2) >= 1.75)


def _category(cells: pl.Series, keeps_unique: bool) -> Column:
    counts = levels_of(cells).alias("level").value_counts()
    counts = counts.sort(["count", "level"], descending=[True, False])
    spellings = counts.group_by(level_keys(counts["level"]).alias("key"), maintain_order=True)
    counts = spellings.agg(pl.first("level"), pl.sum("count")).sort(
        "count", descending=True, maintain_order=True
    )
    are_many = len(counts) > MAX_LEVELS
    if are_many or not keeps_unique:
        counts = counts.filter(pl.col("count") > 1).head(MAX_LEVELS)
    if are_many and counts["count"].sum() < (1 - _LEFT_OUT) * len(cells):
        vocabulary = learn_vocabulary(levels_of(cells).to_list(), 2, spelling_terms)
        if vocabulary:
            return NameColumn(cells.name, tuple(counts["level"]), tuple(vocabulary))
    if counts.is_empty():
        return IgnoredColumn(cells.name, N_("without a repeated value"))
    return CategoryColumn(cells.name, tuple(counts["level"]))


def _text(cells: pl.Series, keeps_unique: bool) -> Column:
    fewest_texts = 1 if keeps_unique and len(cells) < _FEW_TEXTS else 2
    frequencies = learn_vocabulary(as_text(cells).fill_null("").to_list(), fewest_texts)
    if not frequencies:
        return IgnoredColumn(cells.name, N_("without a repeated word"))
    idf = 1 + np.log((1 + len(cells)) / (1 + np.array(list(frequencies.values()))))
    return TextColumn(cells.name, tuple(frequencies), idf)
