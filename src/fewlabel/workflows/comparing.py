"""``fewlabel compare``: every method on the same folds."""

from dataclasses import replace
from typing import Any

from fewlabel import evaluation
from fewlabel.report.compare_result import CompareResult, compare_page
from fewlabel.sheets.destinations import next_name, page_destination, ranking_destination
from fewlabel.sheets.features import prepare_features
from fewlabel.sheets.labeled_table import LabeledTable
from fewlabel.sheets.options import CompareOptions, Input
from fewlabel.tables import write_table
from fewlabel.tables.dataframe import DataFrameSource
from fewlabel.tables.parquet import ParquetFolder
from fewlabel.tables.source import Frame
from fewlabel.tables.workers import Workers, connect
from fewlabel.workflows.language import in_language


@in_language
def compare(file: Input, label: str, **options: Any) -> CompareResult:
    """Rank the methods that suit the table, each beside its labels-only baseline."""
    settings = CompareOptions(**options).with_page_as_out()
    source = settings.open(file, label)
    label = source.find(label)
    out = ranking_destination(source, settings, label)
    page = page_destination(
        out.path if out else next_name(source.table_path, "compared"), settings, source
    )
    with connect(settings.scheduler) as workers:
        readers = workers if isinstance(source, ParquetFolder) else Workers()
        table = LabeledTable.read(source, label, settings, readers)
        if settings.embed or settings.image_column(source):  # once, for all methods to find
            prepared = prepare_features(table.X, source, settings, label)
            table = replace(table, notices=[*table.notices, *prepared.notices])
        found = evaluation.compare(
            table.X, table.y, settings.method, n_jobs=settings.jobs, **table.learning
        )

    result = CompareResult.of(table, found)
    if isinstance(source, DataFrameSource):
        source.keep_whole(found.to_frame())
        result = replace(result, table=source.result)
    if out is not None:
        ranking = Frame(out.path, found.to_frame(), made_from=source.files)
        with out.drafting() as draft:
            write_table(draft, ranking.batches(), ranking)
        result = result.written_to(out)
    if page is not None:
        compare_page(result, source.path.name, settings).write(page, source.files)
        result = replace(result, report=str(page))
    return result
