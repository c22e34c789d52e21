"""Checks for what would make an accuracy estimate mislead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.stats import rankdata
from sklearn.metrics import euclidean_distances

from fewlabel.core import Array
from fewlabel.errors import Notice, listing
from fewlabel.features import Encoding, Parsed
from fewlabel.features.columns import CategoryColumn

_FEWEST = 20  # labels; with fewer, chance alone lets some column match them all
_PERMUTATIONS = 500


@dataclass(frozen=True)
class Audited:
    """A table as the audits see it.

    Attributes
    ----------
    y : class codes or numbers, with NaN for blanks
    at_random : which labels are supposed to be a random sample
    twins : a number that identical rows share
    row_numbers : what a spreadsheet calls each row
    classes : the class names, or none for a numeric target
    strata : each row's class probabilities, if so many of each class were labeled on purpose
    """

    encoding: Encoding
    parsed: Parsed
    coordinates: Array
    y: Array
    at_random: Array
    twins: Array
    row_numbers: Array
    classes: Sequence[str]
    strata: Array | None = None

    @property
    def known(self) -> Array:
        return ~np.isnan(self.y)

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
            yield column.name, np.where(flags.any(axis=1), flags.argmax(axis=1), -1)
            start += len(column.levels)


def audit(table: Audited, shares: Array | None) -> list[Notice]:
    """Every finding, each one sentence with its remedy. ``shares`` are the class shares."""
    findings = [leak(table), duplicates(table), shift(table)]
    findings.append(None if shares is None else imbalance(table.classes, shares))
    return [finding for finding in findings if finding]


def leak(table: Audited) -> Notice | None:
    """Columns that predict the label almost perfectly on their own."""
    known = table.known
    y = table.y[known]
    if len(y) < _FEWEST or not np.ptp(y):
        return None
    if table.classes:
        codes = y.astype(int)
        allowed = 0.08 * (len(y) - np.bincount(codes).max())  # of the errors of a blind guess
        names = [
            name for name, x in table.numbers() if _neighbor_errors(x[known], codes) <= allowed
        ]
        names += [
            name for name, x in table.categories() if _names_the_class(x[known], codes, allowed)
        ]
        names = names if allowed >= 0.4 else []
    else:
        ranks = _standardized(rankdata(y))
        names = [
            name for name, x in table.numbers() if abs(ranks @ _ranks(x[known])) > 0.98 * len(y)
        ]
    if not names:
        return None
    return Notice(
        "leak",
        f"The label is all but given away by {listing(names)}; if a column was filled in after "
        "the label or from it, leave it out with --ignore.",
    )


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
    rows = np.flatnonzero(table.known)
    pairs = np.unique(np.column_stack([table.twins[rows], table.y[rows]]), axis=0)
    twins, n_labels = np.unique(pairs[:, 0], return_counts=True)
    # Where most rows have twins, the columns simply do not settle the label.
    if not (n_labels > 1).any() or len(np.unique(table.twins)) < len(table.twins) / 4:
        return None
    conflicts = twins[n_labels > 1]
    groups = [table.row_numbers[rows[table.twins[rows] == twin]][:6] for twin in conflicts[:10]]
    shown = "; ".join(", ".join(map(str, group)) for group in groups)
    more = f"; and {len(conflicts) - 10:,} more sets" if len(conflicts) > 10 else ""
    return Notice(
        "duplicates",
        f"Identical rows have different labels (rows {shown}{more}); check those labels.",
    )


def shift(table: Audited) -> Notice | None:
    """A permutation test of whether the labeled rows and the blank ones are alike.

    One statistic looks at each column, and one at regions of the whole space (a kernel mean
    discrepancy). Either must beat all of 500 random samples, and be large enough to matter.
    """
    rng = np.random.default_rng(0)
    labeled = rng.permutation(np.flatnonzero(table.at_random))[:1_000]
    blank = rng.permutation(np.flatnonzero(~table.known))[:4_000]
    if table.strata is not None and len(blank):
        # Such labels are fair if they are like blank rows that were drawn class by class too.
        chances = table.strata[blank] @ (1 / (table.strata[blank].sum(axis=0) + 1))
        blank = blank[rng.random(len(blank)) * np.quantile(chances, 0.95) < chances]
    if min(len(labeled), len(blank)) < 10:
        return None
    rows, n = np.r_[labeled, blank], len(labeled)
    columns = [(name, _ranks(x[rows])) for name, x in table.numbers()]
    columns += [
        (name, _standardized(x[rows] == level))
        for name, x in table.categories()
        for level in np.flatnonzero(np.bincount(x[rows] + 1)[1:] >= 0.05 * len(rows))
    ]
    points = table.coordinates[rows]
    distances = euclidean_distances(points, rng.permutation(points)[:100], squared=True)
    regions = _standardized(np.exp(-3 * distances / (np.median(distances) or 1)))

    samples = np.array(
        [np.arange(n), *(rng.choice(len(rows), n, replace=False) for _ in range(_PERMUTATIONS))]
    )
    means = sparse.csr_array(
        (np.full(samples.size, 1 / n), samples.ravel(), np.arange(len(samples) + 1) * n),
        (len(samples), len(rows)),
    )
    in_regions = np.sqrt(((means @ regions) ** 2).mean(axis=1))
    in_columns = np.abs(means @ np.column_stack([np.zeros(len(rows)), *(x for _, x in columns)]))
    least = 0.1 * len(blank) / len(rows)  # a tenth of a standard deviation between the two
    differs = [s[0] > max(s[1:].max(), least) for s in (in_regions, in_columns.max(axis=1))]
    if not any(differs):
        return None
    where = f", most in {columns[in_columns[0].argmax() - 1][0]!r}" if differs[1] else ""
    return Notice(
        "shift",
        f"The labeled rows differ from the blank ones{where}, so the estimate may not hold for "
        "the rest; label some rows picked at random.",
    )


def imbalance(
    classes: Sequence[str], shares: Array, remedy: str = "; --balanced finds more of a rare class"
) -> Notice | None:
    """A class so rare that accuracy hides whether it is found."""
    if shares.max() < (7 if len(shares) == 2 else 12) * shares.min():
        return None
    return Notice(
        "imbalance",
        f"Only about {100 * shares.min():.2g}% of rows are {classes[int(shares.argmin())]!r}, so "
        f"judge by each class's recall and precision, not by accuracy{remedy}.",
    )


def _ranks(x: Array) -> Array:
    return _standardized(rankdata(np.where(np.isnan(x), -np.inf, x)))


def _standardized(x: Array) -> Array:
    return np.asarray((x - x.mean(axis=0)) / (x.std(axis=0) + 1e-9))
