"""``fewlabel predict``: a saved model on new rows."""

from pathlib import Path
from typing import Any

from fewlabel.errors import InputError
from fewlabel.explanation import Reasons
from fewlabel.features.frame import is_dataframe
from fewlabel.messages import Message
from fewlabel.model_file import read_model
from fewlabel.report.predict_result import PredictResult
from fewlabel.sheets.added_columns import AddedColumns
from fewlabel.sheets.destinations import table_destination
from fewlabel.sheets.filler import Filler, FittedRows
from fewlabel.sheets.new_rows import NewRows
from fewlabel.sheets.options import Input, PathLike, PredictOptions
from fewlabel.sheets.stored_record import Cohorts
from fewlabel.sheets.writing import Output
from fewlabel.tables.workers import connect
from fewlabel.workflows.language import in_language


@in_language
def predict(model: PathLike, file: Input, **options: Any) -> PredictResult:
    """Apply a saved model to a table of any size, and write the columns that ``fill`` adds."""
    settings = PredictOptions(**options)
    saved = read_model(Path(model))
    encoding, usage = saved.model.encoding, saved.usage
    if encoding is None:
        raise InputError(Message("sparse_model"))
    # A folder of images has no columns but the one that the label names.
    is_folder = not is_dataframe(file) and Path(file).is_dir()
    source = settings.open(file, *([usage.label] if is_folder else encoding.used))
    saved = saved.applied(saved.model.with_encoder(settings.embed), usage)
    out = table_destination(source, settings, "filled", [usage.label], [model])
    with connect(settings.scheduler) as workers:
        table = NewRows.read(source, saved, settings, workers)
        output = Output(out, table.sample, settings.progress, workers)
        reasons = None
        if settings.why:  # with no examples, which would quote the training rows
            reasons = Reasons.of(table.saved.model, table.sample.frame, None, settings.jobs)
        earlier = AddedColumns.find(table.sample.frame, table.label or usage.label)
        filler = Filler.of(
            table.saved,
            table.sample,
            source.headers,
            table.label,
            Cohorts.of(table.sample.frame, earlier),
            probabilities=settings.probabilities,
            n_jobs=workers.threads(settings.jobs),
            fitted_rows=FittedRows.in_sequences(table, settings.jobs),
            reasons=reasons,
        )
        counts = filler.write(output)
    return PredictResult.of(table, filler.names, counts).written_to(out)
