"""The report of ``fill``."""

import numpy as np

from fewlabel.auto import AutoClassifier
from fewlabel.errors import amount
from fewlabel.evaluation import ClassScores, NumberScores
from fewlabel.evaluation.traits import find_traits
from fewlabel.metrics import proportion_interval, rmse_interval
from fewlabel.report import Page, Section, Table, sections
from fewlabel.workflows.fill_result import FillResult
from fewlabel.workflows.findings import Findings, held_out


def fill_page(findings: Findings, result: FillResult, command: str) -> Page:
    model, table = findings.model, findings.table
    parts = [*_scores(findings, result), *_recheck(findings)]
    if isinstance(model, AutoClassifier):
        values = groups = model.label_distributions_.argmax(axis=1)
        names = result.classes
    else:
        values, names = model.transduction_, ["Low values", "Middle values", "High values"]
        groups = np.searchsorted(np.quantile(values, [1 / 3, 2 / 3]), values)
    assert model.model_.encoding is not None
    caption = "The color is the filled label, and a given label has a ring."
    parts += [
        sections.row_map(model.coordinates_, values, table.sample.known, result.classes, caption),
        sections.traits(
            find_traits(model.model_.encoding, model.parsed_, groups, len(names)), names
        ),
        sections.members(result.members),
    ]
    if details := result.details():
        parts.append(Section("Next steps and details", " ".join(details)))
    title = f"{table.label} in {table.source.path.name}"
    return Page(title, result.verdict(), result.warnings, parts, command, findings.options.seed)


def _scores(findings: Findings, result: FillResult) -> list[Section]:
    model, scores, options = findings.model, findings.scores, findings.options
    if scores is None or findings.labels_only is None:
        return []
    method = (
        f"Measured on {result.scored:,} labeled rows, each predicted with its label hidden and "
        "its other cells in view, just as a blank row is. It holds for blank rows that are like "
        "them."
    )
    held, counted = model.held_out_.counted(), model.held_out_.weights > 0
    member, curve = model.learning_curve()
    if isinstance(scores, NumberScores):
        bars = {
            "This result": scores.rmse,
            "Labels only": findings.labels_only,
            "Always the mean": scores.mean_rmse,
        }
        growth = {n: rmse_interval(values[counted, 0] - held.truth) for n, values in curve.items()}
        return [
            sections.headline(bars, method, percent=False),
            sections.errors(held.truth, held.predicted, scores, model.margin_),
            sections.learning_curve(member, growth, percent=False),
        ]
    assert isinstance(model, AutoClassifier)
    assert isinstance(scores, ClassScores)
    bars = {
        "This result": scores.accuracy,
        "Labels only": findings.labels_only,
        "Commonest class": scores.commonest_accuracy,
    }
    before, after = (
        held_out(model, kind, options.balanced) for kind in ("uncalibrated", "predicted")
    )
    growth = {
        n: proportion_interval(s[counted].argmax(axis=1) == held.truth, held.weights)
        for n, s in curve.items()
    }
    parts = [
        sections.headline(bars, method, percent=True),
        sections.confidence(
            {"Before calibration": before, "After calibration": after}, options.min_accuracy
        ),
    ]
    parts.insert(0 if result.warned("imbalance") else 2, sections.classes(scores))
    return [*parts, *sections.ranking(after), sections.learning_curve(member, growth, percent=True)]


def _recheck(findings: Findings) -> list[Section]:
    model, table, rows = findings.model, findings.table, []
    held = model.held_out_
    for at in np.flatnonzero(np.isin(held.rows, findings.questions.recheck))[:200]:
        row, predicted = held.rows[at], held.predicted[at]
        if isinstance(model, AutoClassifier):
            given, guess = (
                table.y[row],
                f"{model.classes_[predicted.argmax()]} ({predicted.max():.0%})",
            )
        else:
            given, guess = amount(table.y[row]), amount(predicted)
        rows.append([str(table.row_numbers[row]), given, guess])
    rows.sort(key=lambda cells: int(cells[0]))
    text = "The other labels confidently contradict these. They were not changed."
    return (
        [Section("Labels to recheck", text, tables=[Table(["Row", "Given", "Expected"], rows)])]
        if rows
        else []
    )
