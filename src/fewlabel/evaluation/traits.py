"""Which columns and words go with which groups of rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fewlabel.core import Array
from fewlabel.features import Encoding, Parsed, Scaler
from fewlabel.features.columns import DATE_PARTS, CategoryColumn, DateColumn, TextColumn
from fewlabel.features.text import is_readable
from fewlabel.messages import Message

_LEAST_CORRELATION = 0.08
_MOST_COLUMNS = 10
_FEWEST_ROWS = 5  # a rarer word or category may be somebody's name


@dataclass(frozen=True)
class Traits:
    """Associations, not causes.

    Attributes
    ----------
    columns : the strongest columns, each with the share of its variance that the groups explain
    by_group : for each group, the phrases that set it apart, such as ``high age`` or a word
    """

    columns: dict[str, float]
    by_group: list[list[Message | str]]


def find_traits(
    encoding: Encoding, parsed: Parsed, groups: Array, n_groups: int, most: int = 6
) -> Traits:
    """Correlate every feature with membership of each group."""
    owners, highs, lows = _describe_features(encoding)
    correlation, explained = _correlate(parsed, groups, n_groups)
    columns: dict[str, float] = {}
    for feature in np.argsort(-explained, kind="stable"):
        columns.setdefault(owners[feature], float(explained[feature]))

    phrases = np.array([*highs, *lows], dtype=object)
    strengths = np.hstack([correlation, -correlation[:, : len(lows)]]) * (phrases != "")
    n_rows = np.concatenate([parsed.indicators.sum(axis=0), (parsed.words > 0).sum(axis=0)])
    strengths[:, len(lows) : len(highs)] *= n_rows >= _FEWEST_ROWS
    by_group = []
    for of_group in strengths:
        strongest = np.argsort(-of_group, kind="stable")[:most]
        is_clear = of_group[strongest] > _LEAST_CORRELATION
        by_group.append(phrases[strongest[is_clear]].tolist())
    return Traits(dict(list(columns.items())[:_MOST_COLUMNS]), by_group)


def _describe_features(encoding: Encoding) -> tuple[list[str], list[Message | str], list[Message]]:
    """Each feature's column, the words for a high value of it, and for numbers a low one."""
    owners: list[str] = []
    highs: list[Message | str] = []
    lows: list[Message] = []
    for numeric in encoding.numeric:
        features: list[object] = [numeric.name]
        if isinstance(numeric, DateColumn):
            features = [Message("date_part", column=numeric.name, part=p) for p in DATE_PARTS]
        owners += [numeric.name] * len(features)
        highs += [Message("trait_high", feature=feature) for feature in features]
        lows += [Message("trait_low", feature=feature) for feature in features]
    for category in encoding.of_kind(CategoryColumn):
        name = category.name
        owners += [name] * len(category.levels)
        empty = Message("trait_empty", column=name)
        highs += [f"{name} = {level}" if level else empty for level in category.levels]
    for text in encoding.of_kind(TextColumn):
        owners += [text.name] * len(text.vocabulary)
        highs += [f"“{term}”" if is_readable(term) else "" for term in text.vocabulary]
    return owners, highs, lows


def _correlate(parsed: Parsed, groups: Array, n_groups: int) -> tuple[Array, Array]:
    """Each feature's correlation with each group, and the share of its variance between groups."""
    numbers = Scaler.fit(parsed).numbers(parsed)
    blocks = [numbers, sparse.csr_array(parsed.indicators, dtype=float), parsed.words]
    n = len(groups)
    members = sparse.csr_array((np.ones(n), (groups, np.arange(n))), (n_groups, n))
    shares = members.sum(axis=1)[:, None] / n
    sums = np.hstack([sparse.csr_array(members @ block).toarray() for block in blocks])
    mean = sums.sum(axis=0) / n
    sum_of_squares = np.concatenate([(block**2).sum(axis=0) for block in blocks])
    variance = sum_of_squares / n - mean**2 + 1e-12
    covariance = sums / n - shares * mean
    correlation = covariance / np.sqrt(variance * (shares * (1 - shares) + 1e-12))
    explained = (covariance**2 / (shares + 1e-12)).sum(axis=0) / variance
    return correlation, explained
