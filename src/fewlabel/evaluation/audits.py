"""Checks for what would make an accuracy estimate mislead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy import sparse
from scipy.stats import rankdata
from sklearn.metrics import euclidean_distances

from fewlabel.auto import AutoEstimator
from fewlabel.core import Array, Matrix
from fewlabel.errors import Notice
from fewlabel.features import Encoding, Parsed
from fewlabel.features.columns import CategoryColumn, TextColumn
from fewlabel.features.frame import as_text
from fewlabel.features.keywords import KeywordCounts
from fewlabel.labels.label_set import LabelSet
from fewlabel.labels.record import Origin
from fewlabel.messages import Message
from fewlabel.preparation.duplicates import Duplicates

_FEWEST = 20  # labels; with fewer, chance alone lets some column match them all
_TEXTS_READ = 300
_SELDOM, _OFTEN, _NEARLY_ALWAYS = 0.2, 0.3, 0.8
_FEWEST_BLIND_ERRORS = 5
_LEAK_ERRORS = 0.08  # as a share of the errors of a blind guess
_LEAK_CORRELATION = 0.98
_PERMUTATIONS = 500
_N_REGIONS = 100
_REGION_DECAY = 3  # of the kernel, at the median squared distance
_COMMON_LEVEL = 0.05  # of the rows
_LEAST_SHIFT = 0.1  # standard deviations between the labeled and the blank rows
_POSSIBLE_QUOTAS = 0.3
_MOST_SETS = 10  # of identical rows, in one message


@dataclass(frozen=True)
class Audited:
    """A table as the audits see it.

    Attributes
    ----------
    labels : those of the prepared rows
    row_numbers : what a spreadsheet calls each row
    strata : each row's class probabilities, if so many of each class were labeled on purpose
    """

    encoding: Encoding
    parsed: Parsed
    coordinates: Array
    duplicates: Duplicates
    labels: LabelSet
    row_numbers: Array
    cells: pl.DataFrame
    strata: Array | None = None

    @classmethod
    def of(cls, model: AutoEstimator, row_numbers: Array) -> Self:
        """The rows that a model learned from. ``row_numbers`` cover its whole table."""
        prepared = model.fit_.prepared
        assert prepared.encoding is not None
        # Rows that were labeled class by class are unlike the rest, which the estimate allows for.
        has_estimate = model.fit_.assessment.delivered.score is not None
        is_by_class = has_estimate and model.fit_.design.quota_chance > _POSSIBLE_QUOTAS
        return cls(
            prepared.encoding,
            prepared.parsed,
            model.coordinates_,
            prepared.duplicates,
            model.fit_.labels,
            row_numbers[prepared.rows],
            prepared.views["cells"],
            model.label_distributions_[prepared.rows] if is_by_class else None,
        )

    def numbers(self) -> Iterator[tuple[str, Array]]:
        start = 0
        for column in self.encoding.numeric:
            yield column.name, self.parsed.numbers[:, start]
            start += len(column.features)

    def categories(self) -> Iterator[tuple[str, Array]]:
        """Each category column as level numbers, with -1 for a rare level."""
        start = 0
        for column in self.encoding.of_kind(CategoryColumn):
            flags = self.parsed.indicators[:, start : start + len(column.levels)]
            yield column.name, flags @ np.arange(1, len(column.levels) + 1) - 1
            start += len(column.levels)


def audit(table: Audited, shares: Array | None) -> list[Notice]:
    """Every finding, each one sentence with its remedy. ``shares`` are the class shares."""
    findings = [leak(table), spelled_out(table), duplicates(table), shift(table)]
    findings.append(None if shares is None else imbalance(table.labels.classes.tolist(), shares))
    return [finding for finding in findings if finding]


def leak(table: Audited) -> Notice | None:
    """Columns that predict the label almost perfectly on their own."""
    known = table.labels.known
    y = table.labels.values[known]
    if len(y) < _FEWEST or not np.ptp(y):
        return None
    if table.labels.task.has_classes:
        names = _leaks_of_classes(table, y.astype(int))
    else:
        names = _leaks_of_numbers(table, y)
    return Notice("leak", Message("leak", columns=names)) if names else None


def _leaks_of_classes(table: Audited, codes: Array) -> list[str]:
    known = table.labels.known
    blind_errors = len(codes) - np.bincount(codes).max()
    if blind_errors < _FEWEST_BLIND_ERRORS:
        return []
    allowed = _LEAK_ERRORS * blind_errors
    names = [name for name, x in table.numbers() if _neighbor_errors(x[known], codes) <= allowed]
    names += [name for name, x in table.categories() if _names_the_class(x[known], codes, allowed)]
    return names


def _leaks_of_numbers(table: Audited, y: Array) -> list[str]:
    known, ranks = table.labels.known, _standardized(rankdata(y))
    correlations = {name: ranks @ _ranks(x[known]) / len(y) for name, x in table.numbers()}
    return [name for name, spearman in correlations.items() if abs(spearman) > _LEAK_CORRELATION]


def spelled_out(table: Audited) -> Notice | None:
    """Texts that name their own label: nearly all of them, or only the labeled ones."""
    labels, columns = table.labels, table.encoding.of_kind(TextColumn)
    labeled, blank = (np.flatnonzero(rows)[:_TEXTS_READ] for rows in (labels.known, ~labels.known))
    if not columns or len(labeled) < _FEWEST or not labels.varies:
        return None
    values, codes = np.unique(labels.values[labeled], return_inverse=True)
    names = as_text(
        pl.Series(labels.classes[values.astype(int)] if len(labels.classes) else values)
    )
    spellings = tuple((name, name.replace("_", " ")) for name in names)
    giving_away = []
    for column in columns:
        find = KeywordCounts((column.name,), spellings, most=1)
        named = find(table.cells[labeled]) > 0
        n_own = named[np.arange(len(codes)), codes].sum()
        share = n_own / len(codes)
        share_of_others = (named.sum() - n_own) / (named.size - len(codes))
        if share < _OFTEN or share_of_others > share / 2:
            continue
        on_blanks = find(table.cells[blank]).any(axis=1).mean() if len(blank) else share
        if share >= _NEARLY_ALWAYS or on_blanks < _SELDOM * share:
            giving_away.append(column.name)
    return Notice("leak", Message("label_in_text", columns=giving_away)) if giving_away else None


def _neighbor_errors(x: Array, codes: Array) -> float:
    """How often the class changes along the sorted column, beyond the least possible."""
    order = np.lexsort((np.random.default_rng(0).random(len(x)), x))
    changes = np.count_nonzero(np.diff(codes[order])) - (len(np.unique(codes)) - 1)
    return float(changes / 2)  # a stray row changes it twice


def _names_the_class(levels: Array, codes: Array, allowed: float) -> bool:
    """A copy of the label may have a few slips. A column of many levels must have none."""
    table = sparse.coo_array((np.ones(len(codes)), (levels + 1, codes))).toarray()
    table = table[table.any(axis=1)]
    errors, singles = len(codes) - table.max(axis=1).sum(), (table.sum(axis=1) == 1).sum()
    if len(table) <= len(np.unique(codes)) + 1:
        return bool(errors <= allowed)
    return bool(errors + singles == 0)


def duplicates(table: Audited) -> Notice | None:
    """Identical rows with different labels."""
    rows, ids = np.flatnonzero(table.labels.known), table.duplicates.ids
    # Where most rows have copies, or neighbors matter, the columns do not settle the label.
    if len(table.duplicates.first_rows) < len(ids) / 4 or table.encoding.sequence:
        return None
    pairs = np.unique(np.column_stack([ids[rows], table.labels.values[rows]]), axis=0)
    labeled_ids, n_labels = np.unique(pairs[:, 0], return_counts=True)
    conflicts = labeled_ids[n_labels > 1]
    if not len(conflicts):
        return None
    sets = [
        Message("rows_of_a_set", rows=table.row_numbers[rows[ids[rows] == conflict]].tolist())
        for conflict in conflicts[:_MOST_SETS]
    ]
    return Notice("duplicates", Message("duplicates", sets=sets, n=len(conflicts)))


def shift(table: Audited) -> Notice | None:
    """A permutation test of whether the labeled rows and the blank ones are alike.

    One statistic looks at each column, and one at regions of the whole space (a kernel mean
    discrepancy). Either must beat all of 500 random samples, and be large enough to matter.

    It doubts only labels that came with the table. Rows that were picked or asked since then
    belong to the rest, and appended ones to neither.
    """
    labels, rng = table.labels, np.random.default_rng(0)
    is_sample = labels.is_random | (labels.origins == Origin.SKIPPED)
    is_original = labels.cohorts == 1
    n_blanks = np.count_nonzero(is_original & ~labels.known)
    if not labels.came_as(Origin.GIVEN).any() or n_blanks < 10:
        return None
    labeled = rng.permutation(np.flatnonzero(is_original & is_sample))[:1_000]
    blank = rng.permutation(np.flatnonzero(is_original & ~is_sample))[:4_000]
    if table.strata is not None and len(blank):
        # Such labels are fair if they are like blank rows that were drawn class by class too.
        chances = table.strata[blank] @ (1 / (table.strata[blank].sum(axis=0) + 1))
        blank = blank[rng.random(len(blank)) * np.quantile(chances, 0.95) < chances]
    if min(len(labeled), len(blank)) < 10:
        return None
    rows, n = np.r_[labeled, blank], len(labeled)
    columns = list(_standardized_columns(table, rows))
    regions = _closeness_to_regions(table.coordinates[rows], rng)
    averaging = _sample_averages(n, len(rows), rng)
    least = _LEAST_SHIFT * len(blank) / len(rows)

    def stands_out(statistics: Array) -> bool:
        return bool(statistics[0] > max(statistics[1:].max(), least))

    if columns:
        in_columns = np.abs(averaging @ np.column_stack([x for _, x in columns]))
        if stands_out(in_columns.max(axis=1)):
            column, _ = columns[in_columns[0].argmax()]
            return Notice("shift", Message("shift_in_column", column=column))
    in_regions = np.sqrt(np.mean((averaging @ regions) ** 2, axis=1))
    return Notice("shift", Message("shift")) if stands_out(in_regions) else None


def _standardized_columns(table: Audited, rows: Array) -> Iterator[tuple[str, Array]]:
    """The ranks of each number, and an indicator of each common category."""
    for name, x in table.numbers():
        yield name, _ranks(x[rows])
    for name, x in table.categories():
        levels = x[rows]
        counts = np.bincount(levels[levels >= 0])
        for level in np.flatnonzero(counts >= _COMMON_LEVEL * len(rows)):
            yield name, _standardized(levels == level)


def _closeness_to_regions(points: Array, rng: np.random.Generator) -> Array:
    """A Gaussian kernel between each point and a few of them, standardized."""
    centers = rng.permutation(points)[:_N_REGIONS]
    distances = euclidean_distances(points, centers, squared=True)
    typical = np.median(distances) or 1
    return _standardized(np.exp(-_REGION_DECAY * distances / typical))


def _sample_averages(size: int, n_rows: int, rng: np.random.Generator) -> Matrix:
    """Its first row averages the first ``size`` rows, and each other row as many at random."""
    permutations = [rng.choice(n_rows, size, replace=False) for _ in range(_PERMUTATIONS)]
    samples = np.array([np.arange(size), *permutations])
    weights, starts = np.full(samples.size, 1 / size), np.arange(len(samples) + 1) * size
    return sparse.csr_array((weights, samples.ravel(), starts), (len(samples), n_rows))


def imbalance(classes: Sequence[str], shares: Array, *, can_balance: bool = True) -> Notice | None:
    """A class so rare that accuracy hides whether it is found."""
    if shares.max() < (7 if len(shares) == 2 else 12) * shares.min():
        return None
    percent, name = 100 * float(shares.min()), classes[int(shares.argmin())]
    if can_balance:
        return Notice("imbalance", Message("imbalance_with_remedy", percent=percent, name=name))
    return Notice("imbalance", Message("imbalance", percent=percent, name=name))


def _ranks(x: Array) -> Array:
    return _standardized(rankdata(np.where(np.isnan(x), -np.inf, x)))


def _standardized(x: Array) -> Array:
    return np.asarray((x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9))
