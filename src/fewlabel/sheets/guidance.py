"""The labels and the files of pairs that guide ``cluster``."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from fewlabel.cluster import Constraints, ContradictionError
from fewlabel.core import Array
from fewlabel.errors import Notice
from fewlabel.sheets.labeled_table import read_target
from fewlabel.sheets.options import ClusterOptions, PathLike
from fewlabel.sheets.pairs import RowNames
from fewlabel.sheets.sample import Sample
from fewlabel.tables import Source


@dataclass(frozen=True)
class Guidance:
    """``y`` has each row's class name, or None."""

    y: Array
    constraints: Constraints
    rows: RowNames
    notices: list[Notice]

    @classmethod
    def read(
        cls, source: Source, sample: Sample, label: str | None, options: ClusterOptions
    ) -> Self:
        frame, y, notices = sample.frame, np.full(len(sample.frame), None), list[Notice]()
        if label and sample.known.any():
            target, notices = read_target(sample, label, "classification", options)
            y = target.read(sample.rule.spellings(frame[label]))
        notices += sample.notices(source.first_row)
        id_column = source.find(options.id) if options.id else None
        rows = RowNames.of(frame, id_column, sample.positions + source.first_row)

        def pairs(path: PathLike | None) -> Array | None:
            if path is None:
                return None
            found, said = rows.read_pairs(Path(path))
            notices.extend(said)
            return found

        must, cannot = pairs(options.must_link), pairs(options.cannot_link)
        try:
            return cls(
                y, Constraints.of(len(y), y, must, cannot, missing_label=None), rows, notices
            )
        except ContradictionError as error:
            raise ContradictionError(error.chain, rows.names.__getitem__) from None

    @property
    def classes(self) -> list[str]:
        return [str(name) for name in self.constraints.labels.classes]

    def broken(self, clusters: Array) -> list[list[tuple[str, str]]]:
        """The broken must-links and cannot-links, by the names that they came with."""
        names = self.rows.names
        return [
            [(names[a], names[b]) for a, b in pairs] for pairs in self.constraints.broken(clusters)
        ]
