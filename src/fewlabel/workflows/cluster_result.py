"""The result of ``cluster``, in words and as a page."""

from dataclasses import dataclass

from fewlabel.auto.unlabeled import Layout
from fewlabel.core import Array
from fewlabel.evaluation.traits import find_traits
from fewlabel.report import Page, Section, Table
from fewlabel.workflows.result import Result, count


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

    def verdict(self) -> list[str]:
        sizes = [group.size for group in self.clusters]
        guides = [
            (self.labels_kept, self.labeled, "label"),
            *((k.given - len(k.broken), k.given, noun) for noun, k in self.pairs().items()),
        ]
        kept = ", ".join(f"{n:,} of {count(given, noun)}" for n, given, noun in guides if given)
        return [
            f"Put {count(self.rows, 'row')} in "
            f"{count(len(sizes), 'cluster')}, named in the column {self.column!r}.",
            f"With the method {self.method}, the largest has "
            f"{count(max(sizes), 'row')} and the smallest {min(sizes):,}.",
            f"It kept {kept}." if kept else "Nothing guided it; a few labels or pairs would.",
        ]

    def pairs(self) -> dict[str, Kept]:
        return {"must-link": self.must_link, "cannot-link": self.cannot_link}

    def table(self) -> Table:
        rows = [[g.name, f"{g.size:,}", f"{g.size / self.rows:.0%}"] for g in self.clusters]
        return Table(["Cluster", "Rows", "Share"], rows)

    def details(self) -> list[str]:
        return [f"Pairs were read as {self.pairs_name}."] * bool(
            self.must_link.given or self.cannot_link.given
        )


def cluster_page(
    result: ClusterResult,
    layout: Layout,
    codes: Array,
    guided: Array,
    name: str,
    command: str,
    seed: int,
) -> Page:
    from fewlabel.report import sections  # Matplotlib is slow to import

    names = [group.name for group in result.clusters]
    parts = [
        sections.row_map(
            layout.coordinates, codes, guided, names, "A row with a label or in a pair has a ring."
        ),
        Section("Sizes", "The clusters, from the largest.", tables=[result.table()]),
        sections.traits(find_traits(layout.encoding, layout.parsed, codes, len(names)), names),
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
    return Page(f"Clusters in {name}", result.verdict(), result.warnings, parts, command, seed)
