"""The result of ``cluster``, in words and as a page."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel.auto.prepared import Prepared
from fewlabel.evaluation.clusterers import Clusters
from fewlabel.evaluation.traits import find_traits
from fewlabel.report import Page, Section, Table
from fewlabel.report.result import Result, count
from fewlabel.sheets.guidance import Guidance
from fewlabel.tables import Source


@dataclass(frozen=True)
class Group:
    name: str
    size: int


@dataclass(frozen=True)
class Kept:
    """How many pairs of one kind were given, and those that were broken."""

    given: int
    broken: list[tuple[str, str]]


@dataclass(frozen=True, kw_only=True)
class ClusterResult(Result):
    method: str
    rows: int
    labeled: int
    labels_kept: int
    columns: dict[str, str]
    column: str
    clusters: list[Group]
    must_link: Kept
    cannot_link: Kept
    pairs_name: str
    task: str = "clustering"

    @classmethod
    def of(
        cls, found: Clusters, guidance: Guidance, prepared: Prepared, source: Source, column: str
    ) -> Self:
        known, (must, cannot) = guidance.constraints, guidance.broken(found.codes)
        sizes = np.bincount(found.codes, minlength=len(found.names)).tolist()
        by_row = f"spreadsheet row numbers (the first row of data is {source.first_row})"
        return cls(
            method=found.method,
            rows=len(found.codes),
            labeled=int(known.labels.known.sum()),
            labels_kept=int((np.array(found.names, dtype=object)[found.codes] == guidance.y).sum()),
            columns=prepared.roles,
            column=column,
            clusters=[Group(name, size) for name, size in zip(found.names, sizes, strict=True)],
            must_link=Kept(len(known.must_link), must),
            cannot_link=Kept(len(known.cannot_link), cannot),
            pairs_name=f"values of {guidance.rows.column!r}" if guidance.rows.column else by_row,
            warnings=guidance.notices + found.notices + prepared.notices + source.notices,
        )

    def verdict(self) -> list[str]:
        sizes = [group.size for group in self.clusters]
        guides = [
            (self.labels_kept, self.labeled, "label"),
            *((k.given - len(k.broken), k.given, noun) for noun, k in self.pairs().items()),
        ]
        kept = ", ".join(f"{n:,} of {count(given, noun)}" for n, given, noun in guides if given)
        return [
            f"Put {count(self.rows, 'row')} in {count(len(sizes), 'cluster')}, named in the "
            f"column {self.column!r}.",
            f"With the method {self.method}, the largest has {count(max(sizes), 'row')} and the "
            f"smallest {min(sizes):,}.",
            f"It kept {kept}." if kept else "Nothing guided it; a few labels or pairs would.",
        ]

    def pairs(self) -> dict[str, Kept]:
        return {"must-link": self.must_link, "cannot-link": self.cannot_link}

    def table(self) -> Table:
        rows = [[g.name, f"{g.size:,}", f"{g.size / self.rows:.0%}"] for g in self.clusters]
        return Table(["Cluster", "Rows", "Share"], rows)

    def details(self) -> list[str]:
        if self.must_link.given or self.cannot_link.given:
            return [f"Pairs were read as {self.pairs_name}."]
        return []


def cluster_page(
    result: ClusterResult,
    prepared: Prepared,
    found: Clusters,
    guidance: Guidance,
    name: str,
    command: str,
) -> Page:
    from fewlabel.report import sections  # Matplotlib is slow to import

    names = [group.name for group in result.clusters]
    coordinates = prepared.views[prepared.coordinates(len(names))]
    codes, guided = found.codes, guidance.constraints.groups >= 0
    assert prepared.encoding is not None
    parts = [
        sections.row_map(
            coordinates, codes, guided, names, "A row with a label or in a pair has a ring."
        ),
        Section("Sizes", "The clusters, from the largest.", tables=[result.table()]),
        sections.traits(find_traits(prepared.encoding, prepared.parsed, codes, len(names)), names),
    ]
    if details := result.details():
        totals = [
            [kind, f"{k.given - len(k.broken):,}", f"{len(k.broken):,}"]
            for kind, k in result.pairs().items()
        ]
        broken = [[kind, *pair] for kind, k in result.pairs().items() for pair in k.broken[:100]]
        tables = [
            Table(["Constraint", "Kept", "Broken"], totals),
            Table(["Broken", "Row", "Row"], broken),
        ]
        parts.append(
            Section(
                "Constraints kept and broken",
                f"{details[0]} --method cop never breaks one.",
                tables=tables,
            )
        )
    return Page(
        f"Clusters in {name}", result.verdict(), result.warnings, parts, command, found.seed
    )
