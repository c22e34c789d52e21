"""The result of ``cluster``, in words and as a page."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from fewlabel.evaluation.clusterers import Clusters
from fewlabel.evaluation.traits import find_traits
from fewlabel.messages import Message, Voice, _, sentences
from fewlabel.preparation.prepared import Prepared
from fewlabel.report import Page, Section, Table
from fewlabel.report.result import Line, Result
from fewlabel.sheets.guidance import Guidance
from fewlabel.tables import Source


@dataclass(frozen=True)
class Group:
    """``about`` has the few words or cells that set it apart."""

    name: str
    size: int
    about: str


@dataclass(frozen=True)
class Kept:
    """How many pairs of one kind were given, and those that were broken."""

    given: int
    broken: list[tuple[str, str]]

    @property
    def n_kept(self) -> int:
        return self.given - len(self.broken)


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
    id_column: str | None
    first_row: int
    task: str = "clustering"

    @classmethod
    def of(
        cls,
        found: Clusters,
        guidance: Guidance,
        prepared: Prepared,
        source: Source,
        column: str,
        about: list[str],
    ) -> Self:
        known, (must, cannot) = guidance.constraints, guidance.broken(found.codes)
        sizes = np.bincount(found.codes, minlength=len(found.names)).tolist()
        return cls(
            method=found.method,
            rows=len(found.codes),
            labeled=int(known.labels.known.sum()),
            labels_kept=int((np.array(found.names, dtype=object)[found.codes] == guidance.y).sum()),
            columns=prepared.roles,
            column=column,
            clusters=list(map(Group, found.names, sizes, about)),
            must_link=Kept(len(known.must_link), must),
            cannot_link=Kept(len(known.cannot_link), cannot),
            id_column=guidance.rows.column,
            first_row=source.first_row,
            warnings=guidance.notices + found.notices + prepared.notices + source.notices,
        )

    @property
    def pairs_name(self) -> str:
        """What the files of pairs call the rows. Programs read it, so it is always English."""
        return str(self._pairs_name().in_voice(Voice("en")))

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"pairs_name": self.pairs_name}

    def _pairs_name(self) -> Message:
        if self.id_column:
            return Message("pairs_by_id", column=self.id_column)
        return Message("pairs_by_row", first_row=self.first_row)

    def _verdict(self) -> Iterator[Line]:
        sizes, rows = [group.size for group in self.clusters], Message("n_rows", n=self.rows)
        yield Message("clustered", rows=rows, n_clusters=len(sizes), column=self.column)
        largest, smallest = Message("n_rows", n=max(sizes)), Message("n_rows", n=min(sizes))
        yield Message("cluster_sizes", method=self.method, largest=largest, smallest=smallest)
        must, cannot = self.must_link, self.cannot_link
        guides = [
            Message("labels_kept", n_kept=self.labels_kept, n=self.labeled),
            Message("must_links_kept", n_kept=must.n_kept, n=must.given),
            Message("cannot_links_kept", n_kept=cannot.n_kept, n=cannot.given),
        ]
        given = [guide for guide in guides if guide.parameters["n"]]
        yield Message("guides_kept", guides=given) if given else Message("unguided")

    def _figures(self) -> list[Table]:
        rows = [
            [g.name, f"{g.size:,}", f"{g.size / self.rows:.0%}", g.about] for g in self.clusters
        ]
        return [Table([_("Cluster"), _("Rows"), _("Share"), _("What sets it apart")], rows)]

    def _details(self) -> Iterator[Line]:
        if self.must_link.given or self.cannot_link.given:
            yield Message("pairs_read_as", names=self._pairs_name())

    def _legend(self) -> Iterator[Line]:
        if any(group.name.startswith("new ") for group in self.clusters):
            yield Message("new_cluster_words")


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
            coordinates, codes, guided, names, _("A row with a label or in a pair has a ring.")
        ),
        Section(
            _("Sizes"),
            sentences([_("The clusters, from the largest."), *result.legend()]),
            tables=result.figures(),
        ),
        *sections.traits(find_traits(prepared.encoding, prepared.parsed, codes, len(names)), names),
    ]
    if details := result.details():
        pairs = {_("must-link"): result.must_link, _("cannot-link"): result.cannot_link}
        totals = [[kind, f"{k.n_kept:,}", f"{len(k.broken):,}"] for kind, k in pairs.items()]
        broken = [[kind, *pair] for kind, k in pairs.items() for pair in k.broken[:100]]
        tables = [
            Table([_("Constraint"), _("Kept"), _("Broken")], totals),
            Table([_("Broken"), _("Row"), _("Row")], broken),
        ]
        text = sentences([*details, Message("cop_keeps_all")])
        parts.append(Section(_("Constraints kept and broken"), text, tables=tables))
    title = str(Message("cluster_title", file=name))
    return Page(title, result.verdict(), result.warnings, parts, command, found.seed)


def what_sets_apart(prepared: Prepared, found: Clusters) -> list[str]:
    """A short phrase for each cluster."""
    assert prepared.encoding is not None
    traits = find_traits(prepared.encoding, prepared.parsed, found.codes, len(found.names), most=3)
    return [_(", ").join(map(str, phrases)) for phrases in traits.by_group]
