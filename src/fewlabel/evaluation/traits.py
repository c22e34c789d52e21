"""Which columns and words go with which groups of rows."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fewlabel.core import Array
from fewlabel.features import Encoding, Parsed, Scaler
from fewlabel.features.columns import DATE_PARTS, CategoryColumn, DateColumn, TextColumn
from fewlabel.features.text import is_readable
from fewlabel.messages import Message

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

    numbers = Scaler.fit(parsed).numbers(parsed)
    blocks = [numbers, sparse.csr_array(parsed.indicators, dtype=float), parsed.words]
    n = len(groups)
    members = sparse.csr_array((np.ones(n), (groups, np.arange(n))), (n_groups, n))
    shares = members.sum(axis=1)[:, None] / n
    sums = np.hstack(
        [s.toarray() if sparse.issparse(s := members @ block) else s for block in blocks]
    )
    mean = sums.sum(axis=0) / n
    variance = np.concatenate([(block**2).sum(axis=0) for block in blocks]) / n - mean**2 + 1e-12
    covariance = sums / n - shares * mean
    correlation = covariance / np.sqrt(variance * (shares * (1 - shares) + 1e-12))

    explained = (covariance**2 / (shares + 1e-12)).sum(axis=0) / variance
    columns: dict[str, float] = {}
    for feature in np.argsort(-explained, kind="stable"):
        columns.setdefault(owners[feature], float(explained[feature]))
    phrases = np.array([*highs, *lows], dtype=object)
    strengths = np.hstack([correlation, -correlation[:, : len(lows)]]) * (phrases != "")
    n_rows = np.concatenate([parsed.indicators.sum(axis=0), (parsed.words > 0).sum(axis=0)])
    strengths[:, len(lows) : len(highs)] *= n_rows >= _FEWEST_ROWS
    best = np.argsort(-strengths, axis=1, kind="stable")[:, :most]
    by_group = [
        phrases[top[row[top] > 0.08]].tolist() for row, top in zip(strengths, best, strict=True)
    ]
    return Traits(dict(list(columns.items())[:10]), by_group)
