"""Rows that are not data: totals, footnotes, a row of units, and a header that comes again.

They keep their place and take no part. A row of data that is taken for one would go unfilled, so
each kind needs two signs.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.features.frame import clean_text, valid_text
from fewlabel.features.numbers import decimal_mark_of, parse_numbers
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.tables import Source, folded

_SUMS = (
    "(?:grand |sub-? ?)?totals?|sums?|overall|summe|gesamt(?:summe)?|(?:gesamt|teil)?ergebnis"
    "|totale|totaal|suma|razem|итого|всего|합계|총계|소계|(?:本[页月年])?[合总總小共累総]\\s*[计計]"
    "|[汇匯][总總]|[总總][和数數]|集計"
)
_STATISTICS = (
    r"average|avg|mean|median|min(?:imum)?|max(?:imum)?|count|all|sd|std\.?(?: ?dev\.?)?|variance"
    r"|平均值?|均值|最[大小]值|标准差"
)
_SUM = rf"(?i)^\W*(?:{_SUMS})(?:\W*\(.*\)|\W*（.*）)?\W*$"
_SUMMARY = (
    rf"{_SUM}|^\W*(?:{_STATISTICS})\W*$"
    r"|^(?:\S+ ){1,3}(?:sub)?total\W*$|^(?:sub)?total(?: \S+){1,3}$|^.{1,12}(?:汇总|小计|合计)$"
)
_FOOTNOTE = (
    r"(?i)^(?:[*†#©※(（]|\W+$|(?:notes?|sources?|quelle|remarks?"
    r"|[备備]?[注註]\d?|说明|(?:数据|资料)?来源"
    r"|制表人?|填表人|单位)\s*[:：]"
    r"|(?:exported|generated|printed) (?:on|at|by|from)|page \d+|第.+页)"
)
_FIGURE = r"^[^\p{L}\d]*\d[^\p{L}]*(?:\p{L}[^\p{L}]*){0,3}$"  # a number, an amount or a date
_THOUSANDS = r"^\W+000s?\W*$|^1[,. ]?000 ?\p{L}+$"  # a unit, such as $000 or 1000 EUR
_NOTHING = r"(?i)^(?:[-–—－/]*|unknown|none|missing|tbd|未知|不详|无)$"
_USUAL_NAMES = {
    *("label", "class", "category", "text", "review", "comment", "content", "title", "id"),
    *("标签", "类别", "分类", "文本", "评论", "内容", "标题", "编号"),
}

_LEADING_COLUMNS = 5  # among which the word "Total" stands
_JUDGED_COLUMNS = 40
_EDGE_ROWS = 300  # from each end, which show what the data is like
_MOST_SUSPECTS = 20_000
_FEWEST_ROWS = 5
_MOSTLY, _NEARLY_ALWAYS = 0.8, 0.95
_SHORTEST_SENTENCE = 15  # characters
_HEADER_ROWS, _CLOSING_ROWS = 3, 30
_POSITION = "position "  # no trimmed name ends so


def has_cells(frame: pl.DataFrame) -> Array:
    """Which rows hold anything. The others keep their place, and take no part."""
    filled = np.zeros(len(frame), dtype=bool)
    for cells in frame:
        is_text = cells.dtype == pl.String
        present = cells.str.contains(r"\S").fill_null(False) if is_text else cells.is_not_null()
        filled |= present.to_numpy()
        if filled.all():
            break
    return filled


def is_among(non_data_rows: Array, start: int, n_rows: int) -> Array:
    """Which rows of a batch that begins at ``start`` are among ``non_data_rows``."""
    return np.isin(np.arange(start, start + n_rows), non_data_rows)


def emptied(batch: pl.DataFrame, rows: Array) -> pl.DataFrame:
    """The batch with no cells in the rows under a mask."""
    if not rows.any():
        return batch
    return batch.select(pl.when(pl.Series(~rows)).then(pl.all()).name.keep())


def without_non_data(
    batches: Iterable[pl.DataFrame], non_data_rows: Array
) -> Iterator[pl.DataFrame]:
    start = 0
    for batch in batches:
        yield emptied(batch, is_among(non_data_rows, start, len(batch)))
        start += len(batch)


class NonDataFinder:
    """Sees a table's batches go by, and keeps its first and last rows and any suspect ones."""

    def __init__(self, source: Source, label: str | None) -> None:
        self._source, self._label = source, label
        self._columns: list[str] = []
        self._first = self._last = self._suspects = pl.DataFrame()
        self._n_seen = 0

    def see(self, batch: pl.DataFrame) -> pl.DataFrame:
        """Take note of the next batch, and pass it on."""
        if not self._columns:
            ours = {n for found in AddedColumns.find_all(batch[:_EDGE_ROWS]) for n in found.names}
            self._columns = [n for n in batch.columns if n not in ours][:_JUDGED_COLUMNS]
        rows = batch[self._columns].with_row_index(_POSITION, self._n_seen).filter(has_cells(batch))
        self._n_seen += len(batch)
        self._first = _stacked(self._first, rows.head(_EDGE_ROWS)).head(_EDGE_ROWS)
        self._last = _stacked(self._last, rows.tail(_EDGE_ROWS)).tail(_EDGE_ROWS)
        if len(self._suspects) <= _MOST_SUSPECTS:
            self._suspects = _stacked(self._suspects, rows.filter(self._is_suspect(rows)))
        return batch

    def non_data_rows(self) -> Array:
        """The places of the rows that are not data."""
        suspects = self._suspects if len(self._suspects) <= _MOST_SUSPECTS else pl.DataFrame()
        kept = _stacked(self._first, suspects, self._last).unique(_POSITION).sort(_POSITION)
        if len(kept) <= _FEWEST_ROWS or not self._columns:
            return np.empty(0, dtype=int)
        rows = _Rows(kept, self._source, self._label)
        found = rows.repeated_headers() | rows.second_headers() | rows.summaries()
        found |= rows.closing(found)
        return rows.positions[found]

    def _is_suspect(self, rows: pl.DataFrame) -> pl.Expr:
        tests = [pl.lit(False)]
        for name in self._columns[:_LEADING_COLUMNS]:
            if rows[name].dtype == pl.String:
                header = valid_text(self._source.headers[name]).strip()
                tests += pl.col(name).str.contains(_SUMMARY), pl.col(name) == header
        return pl.any_horizontal(tests)


def _stacked(*frames: pl.DataFrame) -> pl.DataFrame:
    return pl.concat([frame for frame in frames if frame.width], how="vertical_relaxed")


class _Rows:
    """The kept rows as text, with what is usual in each column. Masks are rows by columns."""

    def __init__(self, frame: pl.DataFrame, source: Source, label: str | None) -> None:
        self.positions = frame[_POSITION].to_numpy().astype(int)
        self._source = source
        self._frame = pl.DataFrame([clean_text(cells) for cells in frame.drop(_POSITION)])
        self.texts = self._frame.fill_null("").to_numpy()
        self.is_filled = (self.texts != "") & ~self._matches(_NOTHING)
        self.is_figure = self._matches(_FIGURE)
        self.is_keyword = self._matches(_SUMMARY)
        self.is_keyword[:, _LEADING_COLUMNS:] = False

        # What is usual is judged away from the ends, where such rows are.
        n_ends = min(_HEADER_ROWS, len(frame) // 5)
        self.is_plain = ~self.is_keyword.any(axis=1) & ~self.repeated_headers()
        self.is_plain[:n_ends] = self.is_plain[len(frame) - 2 * n_ends :] = False
        n_filled = self.is_filled[self.is_plain].sum(axis=0)
        n_figures = self.is_figure[self.is_plain].sum(axis=0)
        self.holds_figures = (n_figures >= _MOSTLY * n_filled) & (n_filled > 0)
        self.is_required = n_filled >= _NEARLY_ALWAYS * max(self.is_plain.sum(), 1)
        self.is_required &= np.array(self._frame.columns) != label
        self._lacks_cells = (~self.is_filled & self.is_required).any(axis=1)

    def repeated_headers(self) -> Array:
        names = [valid_text(self._source.headers[name]).strip() for name in self._frame.columns]
        is_word = np.array([any(map(str.isalpha, name)) for name in names])
        is_same = self._frame.select(
            pl.nth(at).str.strip_chars('\ufeff"').str.to_lowercase().eq_missing(name.lower())
            for at, name in enumerate(names)
        ).to_numpy()
        n_same = (is_same & is_word).sum(axis=1)
        differs = (self.is_filled & ~is_same).any(axis=1)
        return np.asarray(~differs & (n_same >= min(2, len(names))))

    def second_headers(self) -> Array:
        """Rows right under the header that have words, such as units, above columns of figures."""
        found = np.zeros(len(self.positions), dtype=bool)
        is_value = self.is_figure & self.holds_figures & ~self._matches(_THOUSANDS)
        for row in range(_HEADER_ROWS):
            is_filled = self.is_filled[row]
            if is_value[row].any() or (is_filled & ~self._is_unlike_data(row)).any():
                break
            n_signs = (is_filled & self.holds_figures).sum()
            if n_signs:
                n_signs += self._lacks_cells[row]
                n_signs += (is_filled & self._repeats & ~self.holds_figures).any()
            n_signs += sum(folded(text) in _USUAL_NAMES for text in self.texts[row])
            if n_signs < 2:
                break
            found[row] = True
        return found

    def summaries(self) -> Array:
        """Rows with a word such as "Total", whose figures are not those of a single row."""
        has_keyword = self.is_keyword.any(axis=1)
        if not has_keyword.any() or self.is_plain.sum() < _FEWEST_ROWS:
            return np.zeros(len(self.positions), dtype=bool)
        says_sum = (self._matches(_SUM) & self.is_keyword).any(axis=1)
        has_other_words = (self.is_filled & ~self.is_figure & ~self.is_keyword).any(axis=1)
        is_misplaced = (self.is_keyword & self.holds_figures).any(axis=1)
        largest = np.nanmax(np.abs(self._numbers[self.is_plain]), axis=0, initial=0)
        is_large = np.abs(self._numbers) > largest
        has_large = is_large.any(axis=1)
        has_only_large = has_large & (is_large | np.isnan(self._numbers)).all(axis=1)
        is_bare = ~has_other_words & (is_misplaced | has_large | (says_sum & self._lacks_cells))
        is_summary = is_bare | (says_sum & has_only_large)

        # A word that several rows have is a value like any other, unless most of them sum up.
        words = self.texts[np.arange(len(self.texts)), self.is_keyword.argmax(axis=1)]
        found = np.zeros(len(self.positions), dtype=bool)
        for word in set(words[has_keyword]):
            rows = has_keyword & (words == word)
            found[rows] = is_summary[rows].mean() >= _MOSTLY
        return np.asarray(found & self.is_figure.any(axis=1))

    def closing(self, known: Array) -> Array:
        """The run of totals and footnotes that ends the table, given those ``known``."""
        found = np.zeros(len(self.positions), dtype=bool)
        for row in range(max(len(found) - _CLOSING_ROWS, _FEWEST_ROWS), len(found)):
            follows_non_data = found[row - 1]
            follows_gap = self.positions[row] > self.positions[row - 1] + 1
            found[row] = (
                known[row]
                or self._is_statistic(row, follows_non_data)
                or self._is_footnote(row, is_set_off=follows_non_data or follows_gap)
                or self._is_sum(row, found | known)
            )
            if not found[row]:
                found[:row] = False
        return found

    def _is_statistic(self, row: int, follows_non_data: bool) -> bool:
        """Whether a last row, such as "Average" or "VAT", shows two signs of summing up."""
        is_word = self.is_filled[row] & ~self.is_figure[row]
        signs = [self.is_keyword[row].any(), self._lacks_cells[row], follows_non_data]
        has_one_new_word = is_word.sum() == 1 and self._is_unlike_data(row)[is_word].all()
        return bool(has_one_new_word and self.holds_figures.any() and sum(signs) >= 2)

    def _is_footnote(self, row: int, is_set_off: bool) -> bool:
        """Whether a last row shows a sign of being a note, and is unlike the data in shape too."""
        is_filled = self.is_filled[row]
        first = int(is_filled.argmax())
        if not is_filled.any():  # its cells are in our columns
            return is_set_off
        if self._is_marked[row, first]:
            return bool(self._lacks_cells[row] or (is_set_off and self.is_required.sum() < 2))
        is_alone = is_filled.sum() == 1 and self.is_required.sum() >= 2
        needs_figures = (self.is_required & self.holds_figures).any()
        lacks_figures = needs_figures and not (self.is_figure[row] & self.holds_figures).any()
        longest = max(map(len, self.texts[self.is_plain, first]), default=0)
        is_too_long = len(self.texts[row, first]) > max(2 * longest, _SHORTEST_SENTENCE)
        is_misplaced = self.holds_figures[first] and not self.is_figure[row, first]
        signs = [is_set_off, is_too_long, is_misplaced and self._lacks_cells[row]]
        return bool((is_alone or lacks_figures) and any(signs))

    def _is_sum(self, row: int, known: Array) -> bool:
        """Whether the row's numbers are the sums of their columns, whatever it is called."""
        if row < len(self.positions) - _FEWEST_ROWS:
            return False
        numbers = self._numbers
        is_data = ~known & (np.arange(len(known)) < row)
        exceeds = np.abs(numbers[row]) > np.nanmax(np.abs(numbers[is_data]), axis=0, initial=0)
        if not exceeds.any():
            return False
        sums = self._sums(self.positions[row], self.positions[known], np.flatnonzero(exceeds))
        n_equal = np.isclose(numbers[row, exceeds], sums, rtol=1e-3, atol=0).sum()
        has_other_sign = self.is_keyword[row].any() or self._lacks_cells[row]
        return bool(n_equal and n_equal + has_other_sign >= 2)

    def _sums(self, end: int, skipped: Array, columns: Array) -> Array:
        """The sums of some columns above the row at ``end``. This takes a pass over the file."""
        names = [self._frame.columns[column] for column in columns]
        sums, start = np.zeros(len(names)), 0
        for batch in self._source.batches():
            places = np.arange(start, start + len(batch))
            above = batch[names].filter((places < end) & ~np.isin(places, skipped))
            sums += [np.nansum(parse_numbers(c, self._marks[c.name]).to_numpy()) for c in above]
            start += len(batch)
        return sums

    def _is_unlike_data(self, row: int) -> Array:
        """Which of the row's cells no plain row has."""
        return np.asarray(~(self.texts[self.is_plain] == self.texts[row]).any(axis=0))

    def _matches(self, pattern: str) -> Array:
        matches = self._frame.select(pl.all().str.contains(pattern).fill_null(False))
        return matches.to_numpy(writable=True)

    @cached_property
    def _is_marked(self) -> Array:
        return self._matches(_FOOTNOTE)

    @cached_property
    def _repeats(self) -> Array:
        """Which columns hold a few values again and again."""
        n_values = [len(set(column)) for column in self.texts[self.is_plain].T]
        return np.asarray(np.array(n_values) <= self.is_plain.sum() / 5)

    @cached_property
    def _marks(self) -> dict[str, str]:
        with_figures = (
            cells for cells, holds in zip(self._frame, self.holds_figures, strict=True) if holds
        )
        return {
            cells.name: decimal_mark_of(cells) if cells.str.contains(",").any() else "."
            for cells in with_figures
        }

    @cached_property
    def _numbers(self) -> Array:
        numbers = np.full(self.texts.shape, np.nan)
        for name, mark in self._marks.items():
            numbers[:, self._frame.get_column_index(name)] = parse_numbers(self._frame[name], mark)
        return numbers
