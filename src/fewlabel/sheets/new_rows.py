"""Fitting a saved model to the way that a new table is written, and noticing what has changed."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import polars as pl

from fewlabel.errors import InputError, Notice
from fewlabel.features import Encoding
from fewlabel.features.columns import Column, ImageColumn, NumberColumn, VectorColumn
from fewlabel.features.frame import clean_text
from fewlabel.features.numbers import decimal_evidence
from fewlabel.features.profile import Profile
from fewlabel.features.roles import stray_vectors
from fewlabel.messages import Message, _
from fewlabel.model.remote_rows import with_remote_as_novel
from fewlabel.model.steps import NOVELTY, Model
from fewlabel.model_file import SavedModel, Usage
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.blank_rule import BlankRule
from fewlabel.sheets.class_names import class_key, label_type
from fewlabel.sheets.options import PredictOptions
from fewlabel.sheets.sample import Sample, Scanner
from fewlabel.tables import Source
from fewlabel.tables.workers import Workers

_SAMPLE_ROWS, _JUDGED_ROWS = 5_000, 2_000


@dataclass(frozen=True)
class NewRows:
    """A table to predict, with the ``saved`` model as it applies to it."""

    label: str | None
    sample: Sample
    saved: SavedModel
    notices: list[Notice]

    @classmethod
    def read(
        cls,
        source: Source,
        saved: SavedModel,
        options: PredictOptions,
        workers: Workers,
    ) -> Self:
        encoding, profile, usage = saved.model.encoding, saved.fitted["profile"], saved.usage
        assert encoding is not None
        if image := encoding.image:
            name = source.image_column or source.find(options.image or image.name)
            encoding = encoding.with_image(ImageColumn(name, source.image_folder))
        elif options.image:
            raise InputError(Message("model_without_images"))
        encoding.select(pl.DataFrame(schema=list(source.headers)))  # names a missing column at once
        options.progress(_("Reading the file"), 0)
        # Each unreadable image must be named, and a row of a sequence needs its neighbors.
        most = None if image or encoding.sequence else _SAMPLE_ROWS
        sample = Scanner(None, BlankRule(), most, options.seed).scan(source, workers)
        cells = encoding.select(sample.frame)
        encoding = Encoding(tuple(_respelled(c, cells, options.decimal) for c in encoding.columns))

        usage = replace(usage, blank=tuple(options.blank) or usage.blank)
        label = source.find(usage.label) if source.has(usage.label) else None
        if label is not None:
            labels = sample.frame[label]
            if not options.blank:
                _refuse_unknown_minus_one(labels, saved.class_names, usage)
            if labels.count() and label_type(labels) != usage.label_type:
                usage = replace(usage, label_type="text")  # which holds both kinds
        notices = [*_strays(encoding, cells), *_drift(encoding, profile, cells), *source.notices]
        notices += sample.notices(source.first_row)
        fitted, found = _on_these_rows(replace(saved.model, encoding=encoding), cells, options)
        notices += found
        if label is not None:
            rule = BlankRule(usage.blank).beside(saved.class_names)
            notices += _corrections(source, sample, label, rule, workers)
        return cls(label, sample, saved.applied(fitted, usage), notices)


def _on_these_rows(
    model: Model, cells: pl.DataFrame, options: PredictOptions
) -> tuple[Model, list[Notice]]:
    """The model that knows which of such rows are novel, and what to say of them."""
    if model.embeddings:
        model.inputs(cells, options.jobs, partial(options.progress, _("Embedding the rows")))
    unreadable = model.unreadable(cells, options.jobs)
    if unreadable.rows.all():
        raise unreadable.refusal()
    cells = (
        cells.filter(~unreadable.rows).sample(fraction=1, shuffle=True, seed=0).head(_JUDGED_ROWS)
    )
    model = with_remote_as_novel(model, cells, options.jobs)
    share = float(np.mean(model.is_novel(model.measure(NOVELTY, cells, options.jobs))))
    novel = (
        [Notice("novel", Message("novel_new_rows", percent=max(100 * share, 1)))] if share else []
    )
    return model, [*unreadable.notices(), *novel]


def _respelled(column: Column, cells: pl.DataFrame, decimal: str | None) -> Column:
    """The model's own decimal mark, unless told otherwise. A file that contradicts it stops."""
    if not isinstance(column, NumberColumn):
        return column
    if decimal:
        return replace(column, decimal=decimal)
    if cells[column.name].dtype == pl.String:
        mark = decimal_evidence(cells[column.name].drop_nulls())
        if mark in (".", ",") and mark != column.decimal:
            raise InputError(
                Message("other_decimal_mark", column=column.name, mark=mark, learned=column.decimal)
            )
    return column


def _refuse_unknown_minus_one(labels: pl.Series, names: list[str], usage: Usage) -> None:
    classes = set(map(class_key, names))
    given = set(map(class_key, BlankRule(usage.blank).spellings(labels).drop_nulls().unique()))
    if classes and "-1" in given - classes:
        raise InputError(Message("minus_one_unknown", column=labels.name))


def _corrections(
    source: Source, sample: Sample, label: str, rule: BlankRule, workers: Workers
) -> list[Notice]:
    """Only ``fill`` takes the corrections in a filled file, and new guesses replace them."""
    filled = AddedColumns.find(sample.frame, label).by_kind.get("filled")
    if filled is None:
        return []
    scanner = Scanner(label, rule, most=0, seed=0, takes_corrections=True)
    if not (n := len(scanner.scan(source, workers).corrected)):
        return []
    message = Message("corrections_left", n=n, filled=filled, file=source.path.name)
    return [Notice("corrections_left", message)]


def _strays(encoding: Encoding, cells: pl.DataFrame) -> list[Notice]:
    unread = []
    for column in encoding.numeric:
        is_filled = clean_text(cells[column.name]).is_not_null().to_numpy()
        if np.isnan(column.read(cells[column.name])[is_filled, 0]).any():
            unread.append(column.name)
    notices = [Notice("stray_text", Message("stray_columns", columns=unread))] if unread else []
    for vectors in encoding.of_kind(VectorColumn):
        notices += stray_vectors(vectors, cells[vectors.name])
    return notices


def _drift(encoding: Encoding, profile: Profile, cells: pl.DataFrame) -> list[Notice]:
    changed = profile.changed_columns(encoding, profile.count(encoding, encoding.parse(cells)))
    if not changed:
        return []
    notice = Notice(
        "shift",
        Message("new_rows_shifted", columns=changed),
    )
    return [notice]
