"""``fewlabel fill``: the main job."""

from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from fewlabel.errors import InputError, Notice
from fewlabel.explanation import Examples, Reasons
from fewlabel.messages import Message, _
from fewlabel.model_file import SavedModel, save
from fewlabel.report.fill_result import FillResult
from fewlabel.sheets.answer_file import waiting_answers
from fewlabel.sheets.answers import Answers
from fewlabel.sheets.destinations import check_model_path, page_destination, table_destination
from fewlabel.sheets.filler import Filler, FittedRows
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import FillOptions, Input
from fewlabel.sheets.writing import Output
from fewlabel.tables import Source, folded
from fewlabel.tables.workers import connect
from fewlabel.workflows.language import in_language

_ALIKE = 0.8


@in_language
def fill(file: Input, label: str, **options: Any) -> FillResult:
    """Fill the blanks of the column ``label``, and say how far to trust the result.

    The options are those of ``fewlabel fill``, such as ``out``, ``ignore`` or ``min_accuracy``.
    For a pandas or Polars frame nothing is written, and the result's ``table`` is the filled frame.
    """
    settings = FillOptions(**options)
    source = settings.open(file, label)
    waiting = waiting_answers(source.path, source.find(label) if source.has(label) else label)
    try:
        # A list of classes can fill a column that the table does not have yet.
        is_new = bool(settings.classes) and not source.has(label) and not _is_slip(label, source)
        label = str(label).strip() if is_new else source.find(label)
        command = settings.command("fill", source.path.name, "--label", label)
        answers = Answers.none(label) if is_new else None
        result = fill_source(source, label, settings, command, answers)
    except InputError as error:
        if waiting and (error.code == "no_labels_yet" or not source.has(label)):
            raise InputError(waiting[0].content) from error
        raise
    added = [Notice("column_added", Message("column_added", label=label))] if is_new else []
    return replace(result, warnings=[*waiting, *added, *result.warnings])


def _is_slip(name: str, source: Source) -> bool:
    """Whether a column is spelled so like it that it is likely meant."""
    return bool(get_close_matches(folded(str(name)), map(folded, source.headers), cutoff=_ALIKE))


def fill_source(
    source: Source, label: str, options: FillOptions, command: str, answers: Answers | None = None
) -> FillResult:
    """`fill` on an open table, with any ``answers`` from the page laid over it."""
    out = table_destination(source, options, "filled", [label], options.other_inputs)
    page = page_destination(out.path, options, source)
    check_model_path(options.save, source.path, out.path, page, *options.other_inputs)
    with connect(options.scheduler) as workers:
        table = LabeledTable.read(source, label, options, workers, answers)
        output = Output(out, table.sample, options.progress, workers)
        analysis = table.analyze(options)
        model, usage = analysis.model, table.usage(analysis, options)
        reasons = None
        if options.why:
            examples = Examples.of(model, table.row_numbers)
            reasons = Reasons.of(model.model_, table.X, examples, options.jobs)
        filler = Filler.of(
            SavedModel.of(model, usage),
            table.sample,
            source.headers,
            label,
            table.cohorts,
            probabilities=options.probabilities,
            n_jobs=workers.threads(options.jobs),
            n_random=analysis.n_random,
            fitted_rows=FittedRows.of(table, analysis),
            reasons=reasons,
        )
        listed = [str(one.name) for one in table.listed]
        filler = replace(filler, answers=answers, listed=listed, is_learning=True)
        counts = filler.write(output, options.decimal, usage.decimal)

    result = FillResult.of(table, analysis, options, filler.names, counts).written_to(out)
    if options.save is not None:
        save(model, options.save, usage, made_from=source.files)
        result = replace(result, model=str(options.save))
    if page is not None:
        options.progress(_("Drawing the report"), 0)
        from fewlabel.report.fill_page import fill_page  # Matplotlib is slow to import

        fill_page(result, model, table, options, command).write(page, source.files)
        result = replace(result, report=str(page))
    return result
