"""One pass over a table of any size, keeping every labeled row and a sample of the rest."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
import polars as pl

from fewlabel.core import Array
from fewlabel.errors import InputError, Notice
from fewlabel.features.frame import as_text
from fewlabel.messages import Message
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.answers import Answers
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.guesses import find_corrections, find_disputes, with_corrections
from fewlabel.sheets.non_data_rows import NonDataFinder, has_cells, without_non_data
from fewlabel.tables import Source
from fewlabel.tables.parquet import ParquetFile, ParquetFolder
from fewlabel.tables.workers import Workers

_SAMPLE_CELLS = 25_000_000
Part = Source | Path


def parts_of(source: Source, workers: Workers) -> list[Part]:
    """The pieces that can be worked on apart. A path is opened by whoever gets it."""
    if isinstance(source, ParquetFolder):
        return [file.absolute() for file in source.parts]
    if workers.client is None:
        return [source]
    if not isinstance(source, ParquetFile):
        raise InputError(Message("cluster_needs_parquet"))
    return [source.path.absolute()]


def opened(part: Part) -> Source:
    return ParquetFile(part) if isinstance(part, Path) else part


@dataclass(frozen=True)
class Sample:
    """The rows that were kept, in their order, and what was seen of the whole table.

    Attributes
    ----------
    positions : each kept row's place among all rows, from 0
    known : which kept rows have a label
    on_record : which were asked or skipped, and so stay even while they are blank
    keys : each kept row's random number; of the other blank rows, those with the lowest stay
    n_rows : the rows that hold anything
    lengths : all rows of each part
    blanks : how often each spelling of a blank label occurs
    corrected : the places of rows whose guess was typed over, which ``frame`` has as their label
    edited : those of blank rows whose question was typed over
    disputed : those of given rows whose label and filled cell differ
    non_data_rows : those of rows that are not data, such as totals
    rule : which labels were taken as blank
    """

    frame: pl.DataFrame
    positions: Array
    known: Array
    on_record: Array
    keys: Array
    n_rows: int
    lengths: tuple[int, ...]
    longest_cell: int
    blanks: Counter[str]
    corrected: Array
    edited: Array
    disputed: Array
    non_data_rows: Array
    rule: BlankRule

    @property
    def is_corrected(self) -> Array:
        """Which of the kept rows are `corrected`."""
        return np.isin(self.positions, self.corrected)

    def notices(self, first_row: int) -> list[Notice]:
        if not self.non_data_rows.size:
            return []
        rows = (self.non_data_rows + first_row).tolist()
        return [Notice("not_data", Message("not_data", n=len(rows), rows=rows))]

    def thinned(self, most: int) -> "Sample":
        """With no more than ``most`` blank rows, beside those on record."""
        stays = self.known | self.on_record
        blanks = np.flatnonzero(~stays)
        lowest = blanks[np.argsort(self.keys[blanks], kind="stable")[:most]]
        return self.take(np.sort(np.r_[np.flatnonzero(stays), lowest]))

    def labeled(self) -> "Sample":
        return self.take(np.flatnonzero(self.known))

    def take(self, kept: Array) -> "Sample":
        return replace(
            self,
            frame=self.frame[kept],
            positions=self.positions[kept],
            known=self.known[kept],
            on_record=self.on_record[kept],
            keys=self.keys[kept],
        )


@dataclass(frozen=True)
class Scanner:
    """Keeps at most ``most`` blank rows, or all. A row's key does not depend on who reads it."""

    label: str | None
    rule: BlankRule
    most: int | None
    seed: int
    takes_corrections: bool = False
    answers: Answers | None = None

    def scan(self, source: Source, workers: Workers | None = None) -> Sample:
        workers = workers or Workers()
        parts = parts_of(source, workers)
        if isinstance(source, ParquetFolder):
            samples = workers.map(Scanner._scan_part, self, list(enumerate(parts)))
        else:
            samples = workers.map(Scanner._scan_file, self, parts)
        sample = reduce(self._merged, (found for found in samples if found), None)
        if sample is None or not sample.n_rows:
            raise InputError(Message("no_rows", file=source.path.name))
        if self.label is not None and self.rule.took_dashes(sample.blanks):
            labels = self.rule.spellings(sample.frame[self.label]).drop_nulls().unique()
            if (rule := self.rule.beside(labels.to_list())) != self.rule:
                return replace(self, rule=rule).scan(source, workers)
        return sample

    def _scan_part(self, numbered: tuple[int, Part]) -> Sample | None:
        number, part = numbered
        return self._scan(opened(part).batches(), number)

    def _scan_file(self, part: Part) -> Sample | None:
        """Few files have rows that are not data, so those are read a second time without them."""
        source = opened(part)
        finder = NonDataFinder(source, self.label)
        sample = self._scan(map(finder.see, source.batches()))
        if sample is None or not (non_data_rows := finder.non_data_rows()).size:
            return sample
        sample = self._scan(without_non_data(source.batches(), non_data_rows))
        return sample and replace(sample, non_data_rows=non_data_rows)

    def _scan(self, batches: Iterable[pl.DataFrame], number: int = 0) -> Sample | None:
        rng = np.random.default_rng([self.seed, number])
        sample, start = None, 0
        for batch in batches:
            sample = self._merged(sample, self._sample(batch, start, rng))
            start += len(batch)
        return sample and replace(sample, lengths=(sum(sample.lengths),))

    def _sample(self, batch: pl.DataFrame, start: int, rng: np.random.Generator) -> Sample:
        if self.answers is not None:
            batch = self.answers.over(batch, start)
        rows = np.flatnonzero(has_cells(batch))
        text_lengths = batch.select(pl.col(pl.String).str.len_chars().max())
        sample = Sample(
            frame=batch[rows],
            positions=rows,
            known=np.zeros(len(rows), dtype=bool),
            on_record=np.zeros(len(rows), dtype=bool),
            keys=rng.random(len(rows)),
            n_rows=len(rows),
            lengths=(len(batch),),
            longest_cell=max((n or 0 for row in text_lengths.rows() for n in row), default=0),
            blanks=Counter(),
            corrected=rows[:0],
            edited=rows[:0],
            disputed=rows[:0],
            non_data_rows=rows[:0],
            rule=self.rule,
        )
        if self.label is None:
            return self._thinned(sample)
        added = AddedColumns.find(batch, self.label)
        is_correction = np.zeros(len(batch), dtype=bool)
        if self.takes_corrections:
            is_correction = find_corrections(batch, added, self.label, self.rule)
            batch = with_corrections(batch, added, self.label, is_correction)
        spellings = self.rule.spellings(batch[self.label])
        known = spellings.is_not_null().to_numpy()[rows]
        markers = as_text(batch[self.label]).gather(rows[~known]).fill_null("").str.strip_chars()
        on_record = added.on_record(batch)[rows]
        if self.answers is not None:
            on_record |= np.isin(start + rows, self.answers.skipped)
        labeled = replace(
            sample,
            frame=batch[rows],
            corrected=np.flatnonzero(is_correction),
            known=known,
            on_record=on_record,
            blanks=Counter(dict(markers.alias("marker").value_counts().iter_rows())),
            edited=np.flatnonzero(added.typed_over_questions(batch) & spellings.is_null()),
            disputed=np.flatnonzero(find_disputes(batch, added, spellings.str.strip_chars())),
        )
        return self._thinned(labeled)

    def _thinned(self, sample: Sample) -> Sample:
        if self.most is None:
            return sample
        return sample.thinned(min(self.most, _SAMPLE_CELLS // sample.frame.width))

    def _merged(self, first: Sample | None, second: Sample) -> Sample:
        if first is None:
            return second
        offset = sum(first.lengths)
        both = Sample(
            frame=pl.concat([first.frame, second.frame], how="diagonal_relaxed"),
            positions=np.r_[first.positions, offset + second.positions],
            known=np.r_[first.known, second.known],
            on_record=np.r_[first.on_record, second.on_record],
            keys=np.r_[first.keys, second.keys],
            n_rows=first.n_rows + second.n_rows,
            lengths=first.lengths + second.lengths,
            longest_cell=max(first.longest_cell, second.longest_cell),
            blanks=first.blanks + second.blanks,
            corrected=np.r_[first.corrected, offset + second.corrected],
            edited=np.r_[first.edited, offset + second.edited],
            disputed=np.r_[first.disputed, offset + second.disputed],
            non_data_rows=np.r_[first.non_data_rows, offset + second.non_data_rows],
            rule=self.rule,
        )
        return self._thinned(both)
