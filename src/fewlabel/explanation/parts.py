"""What a reason can name: a row's cells in columns of numbers or categories, and its words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel.core import Matrix
from fewlabel.explanation.surrogate import n_hinges
from fewlabel.features import Encoding, Parsed
from fewlabel.features.columns import CategoryColumn, NameColumn, TextColumn
from fewlabel.features.text import is_readable, is_unspaced, terms

# Two Chinese characters are taken for a word if the rarer is in that pair a fifth of the time.
_LOOSEST_PAIR = np.log(5)


@dataclass(frozen=True)
class Parts:
    """The ``columns`` and then the ``words``, with the surrogate's features that each one has.

    Attributes
    ----------
    owners : sparse array of shape (n_features, n_parts)
        A word owns its stem too, and a pair of Chinese characters both of them.
    word_terms : the position of each word among all terms
    """

    columns: list[str]
    words: list[str]
    owners: Matrix
    word_terms: list[int]

    @classmethod
    def of(cls, encoding: Encoding) -> Self:
        categories = encoding.of_kind(CategoryColumn)
        n_each = n_hinges(sum(len(column.features) for column in encoding.numeric))
        sizes = [n_each * len(column.features) for column in encoding.numeric]
        sizes += [len(column.levels) for column in categories]
        owners_of_cells = np.repeat(np.arange(len(sizes)), sizes).tolist()
        for part, category in enumerate(categories, start=len(encoding.numeric)):
            if isinstance(category, NameColumn):
                owners_of_cells += [part] * len(category.vocabulary)
        pairs, n_of_cells = list(enumerate(owners_of_cells)), len(owners_of_cells)
        words: list[str] = []
        word_terms, n_terms = [], 0
        for column in encoding.of_kind(TextColumn):
            positions = {term: n_terms + at for at, term in enumerate(column.vocabulary)}
            for word in filter(is_readable, column.vocabulary):
                own = [positions[term] for term in set(terms(word)) if term in positions]
                if is_unspaced(word) and len(word) > 1:
                    rarities = column.idf[np.subtract(own, n_terms)]
                    if np.diff(np.sort(rarities)[-2:]).sum() > _LOOSEST_PAIR:
                        continue
                pairs += [(n_of_cells + term, len(sizes) + len(words)) for term in own]
                words.append(word)
                word_terms.append(positions[word])
            n_terms += len(positions)
        features, parts = np.array(pairs, dtype=int).reshape(-1, 2).T
        shape = n_of_cells + n_terms, len(sizes) + len(words)
        owners = sparse.csr_array((np.ones(len(pairs)), (features, parts)), shape)
        return cls([c.name for c in (*encoding.numeric, *categories)], words, owners, word_terms)

    def word(self, part: int) -> str | None:
        """None if the part is a column."""
        return self.words[part - len(self.columns)] if part >= len(self.columns) else None

    def weigh(self, by_feature: Matrix, parsed: Parsed) -> Matrix:
        """The weight of each part that a row has, shape (n_rows, n_parts)."""
        has_columns = sparse.csr_array(np.ones((by_feature.shape[0], len(self.columns)), bool))
        has_part = sparse.hstack([has_columns, parsed.words[:, self.word_terms] > 0], format="csr")
        return sparse.csr_array((by_feature @ self.owners).multiply(has_part))
