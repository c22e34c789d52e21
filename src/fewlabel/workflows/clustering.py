"""``fewlabel cluster``: grouping rows, guided by a few labels or by pairs."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from joblib import effective_n_jobs
from threadpoolctl import threadpool_limits

from fewlabel.auto.unlabeled import Layout
from fewlabel.cluster.agglomerative import MAX_ROWS
from fewlabel.core import Array
from fewlabel.errors import InputError, unknown
from fewlabel.workflows.added import free_name
from fewlabel.workflows.cluster_methods import CLUSTERERS, find_clusters
from fewlabel.workflows.cluster_result import ClusterResult, cluster_page
from fewlabel.workflows.destinations import page_destination, table_destination, write_page
from fewlabel.workflows.guidance import Guidance
from fewlabel.workflows.labeled import features_of
from fewlabel.workflows.options import ClusterOptions, PathLike
from fewlabel.workflows.scan import Scanner
from fewlabel.workflows.target import MAX_CLASSES, BlankRule
from fewlabel.workflows.writing import write_annotated


def cluster(file: PathLike, clusters: int, **options: Any) -> ClusterResult:
    """Put the rows in ``clusters`` groups, and add a ``cluster`` column."""
    settings = ClusterOptions(**options)
    if settings.method not in ("auto", *CLUSTERERS):
        raise unknown("method", settings.method, ["auto", *CLUSTERERS])
    source = settings.open(file, settings.label, settings.id)
    label = source.find(settings.label) if settings.label else None
    pair_files = [path for path in (settings.must_link, settings.cannot_link) if path]
    out = table_destination(source, settings, "clustered", [label] if label else [], pair_files)
    page = page_destination(out, settings)

    settings.progress("Reading the file", 0)
    sample = Scanner(label, BlankRule(settings.blank), None, settings.seed).scan(source)
    sample.check_fits(out, source)
    guidance = Guidance.read(source, sample, label, settings)
    _check_sizes(clusters, sample.n_rows, len(guidance.classes), settings.method)
    X, roles = features_of(sample.frame, source, settings, label, guidance.rows.column)

    settings.progress("Clustering the rows", 0)
    with threadpool_limits(effective_n_jobs(settings.jobs)):
        layout = Layout.of(
            X, roles, settings.decimal, settings.day_first, n_groups=clusters, seed=settings.seed
        )
        found = find_clusters(
            layout.coordinates, guidance, clusters, settings.method, settings.seed
        )
    names = pl.Series(free_name("cluster", source.headers), found.names)
    values = (names if guidance.classes else names.cast(pl.Int64)).gather(found.codes)
    annotate = partial(_with_clusters, values, sample.positions)
    write_annotated(out, source, annotate, sample.lengths, progress=settings.progress)

    result = replace(ClusterResult.of(found, guidance, layout, source, names.name), output=str(out))
    if page is None:
        return result
    command = settings.command("cluster", source.path.name, "--clusters", str(clusters))
    guided, name = guidance.constraints.groups >= 0, source.path.name
    write_page(
        page, cluster_page(result, layout, found.codes, guided, name, command, settings.seed)
    )
    return replace(result, report=str(page))


def _check_sizes(n_clusters: int, n_rows: int, n_classes: int, method: str) -> None:
    if not 2 <= n_clusters <= (most := min(n_rows, MAX_CLASSES)):
        raise InputError(f"--clusters is {n_clusters}; give a number from 2 to {most:,}.")
    if n_classes > n_clusters:
        raise InputError(
            f"The labels name {n_classes} classes; ask for that many clusters or more."
        )
    if method == "agglomerative" and n_rows > MAX_ROWS:
        raise InputError(
            f"agglomerative takes at most {MAX_ROWS:,} rows, not {n_rows:,}; choose another "
            "--method."
        )


def _with_clusters(
    values: pl.Series, positions: Array, batch: pl.DataFrame, start: int
) -> pl.DataFrame:
    first, last = np.searchsorted(positions, [start, start + len(batch)]).tolist()
    rows = positions[first:last] - start
    return batch.with_columns(values.clear(len(batch)).scatter(rows, values[first:last]))
