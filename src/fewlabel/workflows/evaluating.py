"""``fewlabel evaluate``: scoring, and calibrating, predictions made by anything."""

from dataclasses import replace
from typing import Any

from fewlabel.report.evaluate_result import (
    ClassEvaluation,
    EvaluateResult,
    Evaluation,
    NumberEvaluation,
)
from fewlabel.sheets.destinations import next_name, page_destination, table_destination
from fewlabel.sheets.options import EvaluateOptions, Input
from fewlabel.sheets.prediction_table import PredictionTable
from fewlabel.sheets.writing import Output
from fewlabel.workflows.language import in_language


@in_language
def evaluate(file: Input, label: str, **options: Any) -> EvaluateResult:
    """Score the ``predicted`` column, or the ``probability`` columns, against ``label``."""
    settings = EvaluateOptions(**options).with_page_as_out()
    settings.check_out()
    source = settings.open(file, label)
    label = source.find(label)
    out = table_destination(source, settings, "calibrated", [label]) if settings.calibrate else None
    page = page_destination(
        out.path if out else next_name(source.path, "evaluated"), settings, source
    )
    table = PredictionTable.read(source, label, settings)

    evaluation: Evaluation
    if table.task == "regression":
        evaluation = NumberEvaluation(table, table.numbers())
    else:
        predictions, columns = table.classes()
        calibrated = None
        if out and columns:
            output = Output(out, table.sample, settings.progress)
            calibrated = columns.calibrate(table.frame, predictions, output, settings.seed)
        evaluation = ClassEvaluation(table, predictions, calibrated)

    result = evaluation.result().written_to(out) if out else evaluation.result()
    if page is not None:
        command = settings.command("evaluate", source.path.name, "--label", label)
        evaluation.page(result, source.path.name, command).write(page, source.files)
        result = replace(result, report=str(page))
    return result
