"""``fewlabel fill``: the main job."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from fewlabel.auto import AutoClassifier, AutoRegressor, Questions
from fewlabel.auto.freeze import has_plain_form
from fewlabel.errors import InputError
from fewlabel.evaluation.methods import is_all_text, make_method
from fewlabel.model_file import Usage, save
from fewlabel.tables import Source, check_writable, is_table_name
from fewlabel.workflows.destinations import page_destination, table_destination, write_page
from fewlabel.workflows.fill_result import FillResult
from fewlabel.workflows.filler import Filler, Settled, label_type
from fewlabel.workflows.findings import Findings
from fewlabel.workflows.labeled import LabeledTable
from fewlabel.workflows.options import FillOptions, PathLike
from fewlabel.workflows.workers import connect
from fewlabel.workflows.writing import decimal_mark


def fill(file: PathLike, label: str, **options: Any) -> FillResult:
    """Fill the blanks of the column ``label``, and say how far to trust the result.

    The options are those of ``fewlabel fill``, such as ``out``, ``ignore`` or ``min_accuracy``.
    """
    settings = FillOptions(**options)
    source = settings.open(file, label)
    label = source.find(label)
    return fill_source(
        source, label, settings, settings.command("fill", source.path.name, "--label", label)
    )


def fill_source(source: Source, label: str, options: FillOptions, command: str) -> FillResult:
    out = table_destination(source, options, "filled", [label])
    page = page_destination(out, options)
    if options.save is not None:
        _check_model_path(Path(options.save), source.path, out, page)
    with connect(options.scheduler) as workers:
        table = LabeledTable.read(source, label, options, workers)
        table.sample.check_fits(out, source)
        model = _fit(table, options)
        options.progress("Checking the result", 0)
        findings = Findings.of(table, model, options)
        usage = _usage(table, model, findings, options)
        filler = Filler.of(
            model,
            usage,
            source.headers,
            label,
            table.added,
            probabilities=options.probabilities,
            settled=_settled(table, model, findings.questions),
            n_jobs=1 if workers.client else options.jobs,
        )
        decimal = decimal_mark(model.model_.encoding, options.decimal, usage.decimal)
        counts = filler.write(out, source, table.sample, decimal, workers, options.progress)
    result = replace(findings.result(counts, filler.names), output=str(out))
    if options.save is not None:
        save(model, options.save, usage)
        result = replace(result, model=str(options.save))
    if page is not None:
        options.progress("Drawing the report", 0)
        from fewlabel.workflows.fill_page import fill_page  # Matplotlib is slow to import

        write_page(page, fill_page(findings, result, command))
        result = replace(result, report=str(page))
    return result


def _check_model_path(path: Path, *others: Path | None) -> None:
    if is_table_name(path) or any(other and path.resolve() == other.resolve() for other in others):
        raise InputError(f"{path} is no name for a model; give --save one that ends in .fewlabel.")
    check_writable(path)


def _fit(table: LabeledTable, options: FillOptions) -> AutoClassifier | AutoRegressor:
    is_numeric = table.target.task == "regression"
    if is_numeric and (options.balanced or options.min_accuracy or options.probabilities):
        raise InputError(
            f"{table.label!r} holds numbers, and --balanced, --min-accuracy and --probabilities "
            "are for classes; leave them out, or pass --task classification."
        )
    kind = AutoRegressor if is_numeric else AutoClassifier
    model = kind(
        _method(table, options),
        random_state=options.seed,
        n_jobs=options.jobs,
        **table.model_options,
    )
    try:
        return model.fit(table.X, table.y, progress=options.progress, **table.fit_options)
    except (ValueError, TypeError) as error:
        if isinstance(error, InputError) or options.method == "auto":
            raise
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"{options.method} cannot be fitted ({cause}); change --param or --method."
        ) from error


def _method(table: LabeledTable, options: FillOptions) -> BaseEstimator | None:
    text = options.method != "auto" and is_all_text(table.X, table.model_options["roles"])
    estimator = make_method(
        options.method, table.target.task, text=text, params=options.param, seed=options.seed
    )
    if options.save is not None and estimator is not None and not has_plain_form(estimator):
        raise InputError(
            f"A model file cannot hold {options.method}; leave out --save, or use the default "
            "method."
        )
    return estimator


def _usage(
    table: LabeledTable,
    model: AutoClassifier | AutoRegressor,
    findings: Findings,
    options: FillOptions,
) -> Usage:
    usage = Usage(
        table.label,
        label_type(table.sample.frame[table.label]),
        tuple(options.blank),
        options.exact_labels,
        table.target.decimal,
    )
    if isinstance(model, AutoRegressor):
        finest = min(model.margin_, float(np.nanstd(table.y)))
        return replace(usage, digits=int(np.clip(4 - np.log10(finest), 0, 15))) if finest else usage
    review_below = None
    if threshold := findings.threshold:  # where nothing can be promised, all is for review
        review_below = 2.0 if threshold.confidence is None else threshold.confidence
    return replace(usage, balanced=options.balanced, review_below=review_below)


def _settled(
    table: LabeledTable, model: AutoClassifier | AutoRegressor, questions: Questions
) -> Settled:
    asks = np.full(len(table.y), None)
    for kind, rows in vars(questions).items():
        asks[rows] = kind
    outputs = (
        model.transduction_ if isinstance(model, AutoRegressor) else model.label_distributions_
    )
    return Settled(table.sample.positions, outputs, asks)
