"""``fewlabel cluster``: grouping rows, guided by a few labels or by pairs."""

from dataclasses import replace
from typing import Any

import polars as pl

from fewlabel.evaluation.clusterers import check_clustering, find_clusters
from fewlabel.messages import _
from fewlabel.report.cluster_result import ClusterResult, cluster_page, what_sets_apart
from fewlabel.sheets.added_columns import free_name
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.destinations import page_destination, table_destination
from fewlabel.sheets.features import prepare_features
from fewlabel.sheets.guidance import Guidance
from fewlabel.sheets.options import ClusterOptions, Input
from fewlabel.sheets.sample import Scanner
from fewlabel.sheets.writing import Output, SparseColumns
from fewlabel.tables import Edits
from fewlabel.workflows.language import in_language


@in_language
def cluster(file: Input, clusters: int, **options: Any) -> ClusterResult:
    """Put the rows in ``clusters`` groups, and add a ``cluster`` column."""
    settings = ClusterOptions(**options)
    source = settings.open(file, settings.label, settings.id)
    label = source.find(settings.label) if settings.label else None
    pair_files = [path for path in (settings.must_link, settings.cannot_link) if path]
    out = table_destination(source, settings, "clustered", [label] if label else [], pair_files)
    page = page_destination(out.path, settings, source)

    settings.progress(_("Reading the file"), 0)
    sample = Scanner(label, BlankRule(settings.blank), None, settings.seed).scan(source)
    output = Output(out, sample, settings.progress)
    guidance = Guidance.read(source, sample, label, settings)
    check_clustering(clusters, sample.n_rows, len(guidance.classes), settings.method)
    prepared = prepare_features(sample.frame, source, settings, label, guidance.rows.column)
    if len(prepared.rows) < sample.n_rows:  # some images cannot be read
        sample = sample.take(prepared.rows)
        guidance = Guidance.read(source, sample, label, settings)
        check_clustering(clusters, len(prepared.rows), len(guidance.classes), settings.method)

    settings.progress(_("Clustering the rows"), 0)
    points = prepared.views[prepared.coordinates(clusters)]
    found = find_clusters(
        points, guidance.y, guidance.constraints, clusters, settings.method, settings.seed
    )
    names = pl.Series(free_name("cluster", source.headers), found.names)
    cells = names if guidance.classes else names.cast(pl.Int64)
    about, added = what_sets_apart(prepared, found), [cells]
    if settings.why:
        added.append(pl.Series(free_name(f"{names.name}_why", source.headers), about))
    output.write(SparseColumns(pl.DataFrame(added)[found.codes], sample.positions), Edits())

    result = ClusterResult.of(found, guidance, prepared, source, names.name, about).written_to(out)
    if page is not None:
        command = settings.command("cluster", source.path.name, "--clusters", str(clusters))
        report = cluster_page(result, prepared, found, guidance, source.path.name, command)
        report.write(page, source.files)
        result = replace(result, report=str(page))
    return result
