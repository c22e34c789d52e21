"""``fewlabel cluster``: grouping rows, guided by a few labels or by pairs."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from joblib import effective_n_jobs
from threadpoolctl import threadpool_limits

from fewlabel import cluster as methods
from fewlabel.auto.unlabeled import Layout
from fewlabel.cluster.agglomerative import MAX_ROWS
from fewlabel.cluster.base import GuidedClusterer
from fewlabel.core import Array, is_missing
from fewlabel.errors import InputError, Notice, unknown
from fewlabel.tables import check_fits
from fewlabel.workflows.added import free_name
from fewlabel.workflows.cluster_methods import CLUSTERERS, choose_clusterer, make_clusterer
from fewlabel.workflows.cluster_result import ClusterResult, Group, Kept, cluster_page
from fewlabel.workflows.destinations import page_destination, table_destination, write_page
from fewlabel.workflows.labeled import features_of, read_target
from fewlabel.workflows.options import ColumnOptions, PathLike
from fewlabel.workflows.pairs import RowNames
from fewlabel.workflows.scan import Scanner
from fewlabel.workflows.target import MAX_CLASSES, BlankRule
from fewlabel.workflows.writing import write_annotated

_FREE_ROWS = 50_000  # beside the guided ones; the rest join the cluster that is nearest


@dataclass(frozen=True, kw_only=True)
class ClusterOptions(ColumnOptions):
    label: str | None = None
    must_link: PathLike | None = None
    cannot_link: PathLike | None = None
    id: str | None = None
    method: str = "auto"


def cluster(file: PathLike, clusters: int, **options: Any) -> ClusterResult:
    """Put the rows in ``clusters`` groups, and add a ``cluster`` column."""
    settings = ClusterOptions(**options)
    if settings.method not in ("auto", *CLUSTERERS):
        raise unknown("method", settings.method, ["auto", *CLUSTERERS])
    if not 2 <= clusters <= MAX_CLASSES:
        raise InputError(f"--clusters is {clusters}; give a number from 2 to {MAX_CLASSES:,}.")
    source = settings.open(file, settings.label, settings.id)
    label, id_column = (name and source.find(name) for name in (settings.label, settings.id))
    pair_files = [
        Path(path) if path else None for path in (settings.must_link, settings.cannot_link)
    ]
    out = table_destination(
        source, settings, "clustered", [label] if label else [], [p for p in pair_files if p]
    )
    page = page_destination(out, settings)

    settings.progress("Reading the file", 0)
    sample = Scanner(label, BlankRule(settings.blank), None, settings.seed).scan(source)
    check_fits(out, source, sum(sample.lengths), sample.longest_cell)
    frame, y, notices = sample.frame, np.full(sample.n_rows, None), list[Notice]()
    if clusters > len(frame):
        raise InputError(f"There are only {len(frame):,} rows; ask for fewer clusters than that.")
    if settings.method == "agglomerative" and len(frame) > MAX_ROWS:
        raise InputError(
            f"agglomerative takes at most {MAX_ROWS:,} rows, not "
            f"{len(frame):,}; choose another --method."
        )
    if label and (sample.draws < 0).any():
        target, notices = read_target(sample, label, "classification", settings)
        y = target.read(frame[label])
    if (n_classes := len(set(y) - {None})) > clusters:
        raise InputError(
            f"{label!r} names {n_classes} classes; ask for that many clusters or more."
        )
    names = RowNames.of(frame, id_column, sample.positions + source.first_row)
    pairs = []
    for path in pair_files:
        found, said = names.read_pairs(path) if path else (np.empty((0, 2), dtype=int), [])
        pairs.append(found)
        notices += said
    try:
        constraints = methods.Constraints.of(len(frame), y, pairs[0], pairs[1], missing_label=None)
    except methods.ContradictionError as error:
        raise methods.ContradictionError(error.chain, names.names.__getitem__) from None

    X, roles = features_of(frame, source, settings, label, id_column)
    settings.progress("Clustering the rows", 0)
    with threadpool_limits(effective_n_jobs(settings.jobs)):
        layout = Layout.of(
            X, roles, settings.decimal, settings.day_first, n_groups=clusters, seed=settings.seed
        )
        method, said = settings.method, []
        if method == "auto":
            method, said = choose_clusterer(layout.coordinates, y, clusters, settings.seed)
        assign = partial(_assign, layout.coordinates, y, constraints)
        codes, titles = assign(make_clusterer(method, clusters, settings.seed), settings.seed)
        if settings.method == "auto" and not set(constraints.labels.classes) <= set(titles):
            method = "seeded"  # which gives every class a cluster
            codes, titles = assign(make_clusterer(method, clusters, settings.seed), settings.seed)
    column = free_name("cluster", source.headers)
    values = pl.Series(column, titles).gather(codes)
    annotate = partial(
        _with_clusters, values if n_classes else values.cast(pl.Int64), sample.positions
    )
    write_annotated(out, source, annotate, sample.lengths, progress=settings.progress)

    broken = [
        [(names.names[a], names.names[b]) for a, b in found] for found in constraints.broken(codes)
    ]
    known = ~is_missing(y)
    result = ClusterResult(
        method=method,
        rows=len(frame),
        labeled=int(known.sum()),
        labels_kept=int((values.to_numpy() == y)[known].sum()),
        columns=dict(layout.encoding.roles),
        column=column,
        clusters=[
            Group(title, int(size))
            for title, size in zip(titles, np.bincount(codes, minlength=clusters), strict=True)
        ],
        must_link=Kept(len(pairs[0]), broken[0]),
        cannot_link=Kept(len(pairs[1]), broken[1]),
        pairs_name=f"values of {id_column!r}"
        if id_column
        else f"spreadsheet row numbers (the first row of data is {source.first_row})",
        output=str(out),
        warnings=notices + said + layout.notices + source.notices,
    )
    if page:
        command = settings.command("cluster", source.path.name, "--clusters", str(clusters))
        write_page(
            page,
            cluster_page(
                result,
                layout,
                codes,
                constraints.groups >= 0,
                source.path.name,
                command,
                settings.seed,
            ),
        )
    return replace(result, report=str(page) if page else None)


def _assign(
    points: Array, y: Array, constraints: methods.Constraints, model: GuidedClusterer, seed: int
) -> tuple[Array, list[str]]:
    """Each row's cluster, and the clusters' names: a class, or a number from 1 by falling size."""
    free = np.random.default_rng(seed).permutation(np.flatnonzero(constraints.groups < 0))
    rows, rest = np.union1d(constraints.rows, free[:_FREE_ROWS]), free[_FREE_ROWS:]
    pairs = (
        np.searchsorted(rows, found) for found in (constraints.must_link, constraints.cannot_link)
    )
    codes = np.empty(len(points), dtype=int)
    codes[rows] = model.fit_predict(points[rows], y[rows], *pairs)
    if len(rest):
        codes[rest] = model.predict(points[rest])
    order = np.argsort(-np.bincount(codes, minlength=model.n_clusters), kind="stable")
    titles: list[str] = []
    taken = constraints.labels.classes.tolist()
    for name in model.cluster_names_[order]:
        number = sum(title not in taken for title in titles) + 1
        titles.append(name or (free_name(f"new {number}", taken) if taken else str(number)))
    return np.argsort(order)[codes], titles


def _with_clusters(
    values: pl.Series, positions: Array, batch: pl.DataFrame, start: int
) -> pl.DataFrame:
    first, last = np.searchsorted(positions, [start, start + len(batch)])
    column = values.clear(len(batch)).scatter(
        positions[first:last] - start, values[int(first) : int(last)]
    )
    return batch.with_columns(column)
