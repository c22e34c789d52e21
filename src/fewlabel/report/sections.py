"""The sections that the pages are made of: what each shows, and how to read it."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn.decomposition import PCA

from fewlabel.core import Array
from fewlabel.evaluation import ClassPredictions, ClassScores, NumberScores
from fewlabel.evaluation.traits import Traits
from fewlabel.graph import GraphSmoother
from fewlabel.messages import amount, member_title
from fewlabel.metrics import Interval, proportion_interval
from fewlabel.report import plots
from fewlabel.report.page import Chart, Section, Table

_MAP_ROWS = 3_000


def headline(scores: Mapping[str, Interval], text: str, *, percent: bool) -> Section:
    chart = Chart(
        lambda ax: plots.plot_scores(scores, percent=percent, ax=ax),
        5.5,
        0.8 + 0.36 * len(scores),
        has_names=True,
    )
    return Section("Accuracy" if percent else "Error", text, [chart])


def confidence(
    versions: Mapping[str, ClassPredictions], wanted_accuracy: float | None = None
) -> Section:
    """Reliability of each version of the predictions, and what accepting part of the last gives."""
    curves, last = {n: p.reliability() for n, p in versions.items()}, list(versions.values())[-1]
    sureness = np.asarray(last.confidence)
    rows = [
        [
            name,
            f"{100 * c.calibration_error:.1f} points",
            f"{c.brier_score:.3f}",
            f"{c.log_loss:.3f}",
        ]
        for name, c in curves.items()
    ]
    return Section(
        "Can the confidence be trusted?",
        "On the dotted line, rows are right as often as their confidence says; with few labels, "
        "chance alone scatters the dots. The second chart shows what you gain by accepting only "
        "the surest rows.",
        [
            Chart(lambda ax: plots.plot_reliability(curves, ax=ax)),
            Chart(
                lambda ax: plots.plot_acceptance(sureness, last.hits, target=wanted_accuracy, ax=ax)
            ),
        ],
        [Table(["Confidence", "Calibration error", "Brier score", "Log loss"], rows)],
    )


def classes(scores: ClassScores) -> Section:
    names, counts = [score.name for score in scores.per_class], np.array(scores.confusion)
    rows = [
        [
            f"{place}. {score.name}" if len(names) > 20 else score.name,
            f"{score.support:,}",
            *(format(s, ".0%") if s else "-" for s in (score.recall, score.precision)),
            *(
                "-" if s is None else f"{s:.2f}"
                for s in (score.f1, score.roc_auc, score.average_precision)
            ),
        ]
        for place, score in enumerate(scores.per_class, 1)
    ]
    tables = [Table(["Class", "Rows", "Recall", "Precision", "F1", "ROC area", "PR area"], rows)]
    if len(names) > 20:
        np.fill_diagonal(counts, 0)
        worst = zip(
            *np.unravel_index(np.argsort(-counts, axis=None, kind="stable")[:8], counts.shape),
            strict=True,
        )
        mixups = [[names[a], names[b], str(counts[a, b])] for a, b in worst if counts[a, b]]
        tables.insert(0, Table(["Most often, this class", "was taken for", "Rows"], mixups))
    side = float(np.clip(2.4 + 0.25 * len(names), 3.2, 5.5))
    return Section(
        "Class by class",
        "Recall is the share of a class that was found, and precision the share of its "
        "predictions that were right. Balanced accuracy, the mean recall, is "
        f"{scores.balanced_accuracy:.0%}.",
        [
            Chart(
                lambda ax: plots.plot_confusion(scores.confusion, names, ax=ax),
                side,
                side,
                has_names=True,
            )
        ],
        tables,
    )


def ranking(predictions: ClassPredictions) -> list[Section]:
    """ROC and precision-recall curves, where there is something to rank."""
    truth, probabilities, names = predictions.truth, predictions.probabilities, predictions.classes
    if probabilities is None or not np.ptp(truth):
        return []
    charts = [
        Chart(lambda ax: plots.plot_roc(truth, probabilities, names, ax=ax)),
        Chart(lambda ax: plots.plot_precision_recall(truth, probabilities, names, ax=ax)),
    ]
    text = (
        "How well the probabilities put the rows of a class above the others. An area of 1 is "
        "perfect."
    )
    return [Section("ROC and precision-recall", text, charts)]


def errors(truth: Array, predicted: Array, scores: NumberScores, margin: float = np.inf) -> Section:
    named = {"RMSE": scores.rmse, "MSE": scores.mse, "MAE": scores.mae, "R²": scores.r2}
    rows = [
        [name, amount(s.estimate), f"{amount(s.low)} to {amount(s.high)}"]
        for name, s in named.items()
    ]
    text = "Each dot is a row. On the dotted line, the prediction is exact."
    tables = [Table(["Score", "Estimate", "Range"], rows)]
    if np.isfinite(margin):
        text += f" The band is the 90% prediction interval, plus or minus {amount(margin)}."
        text += " It was sized on these rows, so what to watch is whether every third is covered."
        inside, thirds = (
            np.abs(truth - predicted) <= margin,
            np.array_split(np.argsort(predicted), 3),
        )
        parts = zip(
            ["All", "Low third", "Middle third", "High third"], [slice(None), *thirds], strict=True
        )
        coverage = [
            [name, format(proportion_interval(inside[part]), ".0%")] for name, part in parts
        ]
        tables.append(Table(["Predictions", "Interval coverage"], coverage))
    charts = [
        Chart(lambda ax: plots.plot_predicted(truth, predicted, margin=margin, ax=ax)),
        Chart(lambda ax: plots.plot_residuals(truth, predicted, ax=ax)),
    ]
    return Section("Predicted against true, and residuals", text, charts, tables)


def learning_curve(member: str, scores: Mapping[int, Interval], *, percent: bool) -> Section:
    return Section(
        "Would more labels help?",
        f"The learning curve of the weightiest method ({member_title(member)}). If it is still "
        "improving at the right end, more labels will help.",
        [Chart(lambda ax: plots.plot_learning_curve(scores, percent=percent, ax=ax), 5.5, 2.8)],
    )


def row_map(
    coordinates: Array, values: Array, given: Array, names: Sequence[str], text: str
) -> Section:
    """Principal components after smoothing over the graph, which pulls each cluster together."""
    order = np.random.default_rng(0).permutation(len(values))
    rows = np.r_[order[given[order]][: _MAP_ROWS // 6], order[~given[order]][:_MAP_ROWS]]
    points = np.pad(coordinates[rows], [(0, 0), (0, 1)])
    noise = 0.02 * (points.std() or 1) * np.random.default_rng(0).standard_normal(points.shape)
    points = 0.85 * GraphSmoother(8, scale=False).fit_transform(points) + 0.15 * points + noise
    points = PCA(2, svd_solver="full").fit_transform(points)
    chart = Chart(
        lambda ax: plots.plot_map(points, values[rows], given[rows], names, ax=ax),
        6.2,
        4.2,
        has_names=True,
    )
    return Section(
        "A map of the rows",
        f"Similar rows lie near each other, as far as two dimensions allow. {text}",
        [chart],
    )


def traits(found: Traits, names: Sequence[str]) -> Section:
    columns = [[name, f"{share:.0%}"] for name, share in found.columns.items()]
    groups = [
        [n, ", ".join(phrases)] for n, phrases in zip(names, found.by_group, strict=True) if phrases
    ]
    tables = [Table(["Column", "Variance explained"], columns if len(columns) > 1 else [])]
    return Section(
        "The columns and words that matter",
        "What goes with each group of rows. These are associations, not causes.",
        tables=[*tables, Table(["Group", "What sets it apart"], groups)],
    )


def members(weights: Mapping[str, float]) -> Section:
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    return Section(
        "The methods and their weights",
        "Each method predicted every labeled row without its label, and was weighed by how well "
        "it did.",
        tables=[
            Table(
                ["Method", "Weight"], [[member_title(id), f"{weight:.0%}"] for id, weight in ranked]
            )
        ],
    )
