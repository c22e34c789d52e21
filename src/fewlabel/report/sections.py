"""The sections that the pages are made of: what each shows, and how to read it."""

from collections.abc import Mapping, Sequence

import numpy as np
from sklearn import config_context
from sklearn.decomposition import PCA

from fewlabel.core import Array
from fewlabel.core.rows import sample_rows
from fewlabel.evaluation import ClassPredictions
from fewlabel.evaluation.traits import Traits
from fewlabel.graph import GraphSmoother
from fewlabel.messages import Message, _, amount, member_title, sentences
from fewlabel.metrics import Interval, proportion_interval
from fewlabel.metrics.scores import ClassScores, NumberScores
from fewlabel.report import plots
from fewlabel.report.page import Chart, Section, Table

_MAP_LABELS, _MAP_ROWS = 500, 3_000


def headline(scores: Mapping[str, Interval], text: str, *, percent: bool) -> Section:
    chart = Chart(
        lambda ax: plots.plot_scores(scores, percent=percent, ax=ax),
        5.5,
        0.8 + 0.36 * len(scores),
        has_names=True,
    )
    return Section(_("Accuracy") if percent else _("Error"), text, [chart])


def confidence(
    versions: Mapping[str, ClassPredictions], wanted_accuracy: float | None = None
) -> Section:
    """Reliability of each version of the predictions, and what accepting part of the last gives."""
    curves = {name: predictions.reliability() for name, predictions in versions.items()}
    *_earlier, (last_name, last) = versions.items()
    sureness = np.asarray(last.confidence)
    rows = [
        [
            name,
            str(Message("points", points=100 * c.calibration_error)),
            f"{c.brier_score:.3f}",
            f"{c.log_loss:.3f}",
        ]
        for name, c in curves.items()
    ]
    about = _(
        "On the dotted line, rows are right as often as their confidence says; with few "
        "labels, chance alone scatters the dots. The second chart shows what you gain by "
        "accepting only the surest rows."
    )
    # The mean absolute deviation of a bin's share of hits, were every confidence exactly right.
    rows_per_bin = len(sureness) / len(curves[last_name].predicted)
    by_chance = np.sqrt(2 / np.pi * sureness * (1 - sureness) / rows_per_bin).mean()
    return Section(
        _("Can the confidence be trusted?"),
        sentences([about, Message("calibration_noise", n=len(sureness), points=100 * by_chance)]),
        [
            Chart(lambda ax: plots.plot_reliability(curves, ax=ax)),
            Chart(
                lambda ax: plots.plot_acceptance(sureness, last.hits, target=wanted_accuracy, ax=ax)
            ),
        ],
        [Table([_("Confidence"), _("Calibration error"), _("Brier score"), _("Log loss")], rows)],
    )


def classes(scores: ClassScores) -> Section:
    names, counts = [score.name for score in scores.per_class], np.array(scores.confusion)
    rows = [
        [
            f"{place}. {score.name}" if len(names) > 20 else score.name,
            f"{score.support:,}",
            *(str(_percent_with_range(s)) for s in (score.recall, score.precision)),
            *(
                "-" if s is None else f"{s:.2f}"
                for s in (score.f1, score.roc_auc, score.average_precision)
            ),
        ]
        for place, score in enumerate(scores.per_class, 1)
    ]
    tables = [
        Table(
            [_("Class"), _("Rows"), _("Recall"), _("Precision"), "F1", _("ROC area"), _("PR area")],
            rows,
        )
    ]
    if len(names) > 20:
        np.fill_diagonal(counts, 0)
        worst = zip(
            *np.unravel_index(np.argsort(-counts, axis=None, kind="stable")[:8], counts.shape),
            strict=True,
        )
        mixups = [[names[a], names[b], str(counts[a, b])] for a, b in worst if counts[a, b]]
        tables.insert(
            0, Table([_("Most often, this class"), _("was taken for"), _("Rows")], mixups)
        )
    side = float(np.clip(2.4 + 0.25 * len(names), 3.2, 5.5))
    return Section(
        _("Class by class"),
        str(Message("about_recall", accuracy=_percent_with_range(scores.balanced_accuracy))),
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
    text = _(
        "How well the probabilities put the rows of a class above the others. An area of 1 is "
        "perfect."
    )
    return [Section(_("ROC and precision-recall"), text, charts)]


def errors(truth: Array, predicted: Array, scores: NumberScores, margin: float = np.inf) -> Section:
    named = {_("RMSE"): scores.rmse, _("MSE"): scores.mse, _("MAE"): scores.mae, _("R²"): scores.r2}
    rows = [
        [name, amount(s.estimate), str(Message("range", low=amount(s.low), high=amount(s.high)))]
        for name, s in named.items()
    ]
    text = _("Each dot is a row. On the dotted line, the prediction is exact.")
    tables = [Table([_("Score"), _("Estimate"), _("Range")], rows)]
    if np.isfinite(margin):
        text = sentences([text, Message("about_band", margin=margin)])
        inside = np.abs(truth - predicted) <= margin
        thirds = np.array_split(np.argsort(predicted), 3)
        parts = zip(
            [_("All"), _("Low third"), _("Middle third"), _("High third")],
            [slice(None), *thirds],
            strict=True,
        )
        coverage = [
            [name, str(_percent_with_range(proportion_interval(inside[part])))]
            for name, part in parts
        ]
        tables.append(Table([_("Predictions"), _("Interval coverage")], coverage))
    charts = [
        Chart(lambda ax: plots.plot_predicted(truth, predicted, margin=margin, ax=ax)),
        Chart(lambda ax: plots.plot_residuals(truth, predicted, ax=ax)),
    ]
    return Section(_("Predicted against true, and residuals"), text, charts, tables)


def learning_curve(member: str, scores: Mapping[int, Interval], *, percent: bool) -> Section:
    return Section(
        _("Would more labels help?"),
        str(Message("about_learning_curve", method=member_title(member))),
        [Chart(lambda ax: plots.plot_learning_curve(scores, percent=percent, ax=ax), 5.5, 2.8)],
    )


def row_map(
    coordinates: Array, values: Array, given: Array, names: Sequence[str], text: str
) -> Section:
    """Principal components after smoothing over the graph, which pulls each cluster together."""
    rows = sample_rows(given, _MAP_LABELS, _MAP_ROWS, seed=0)
    points = np.pad(coordinates[rows], [(0, 0), (0, 1)])
    noise = 0.02 * (points.std() or 1) * np.random.default_rng(0).standard_normal(points.shape)
    with config_context(transform_output="default"):
        points = 0.85 * GraphSmoother(8, scale=False).fit_transform(points) + 0.15 * points + noise
        points = PCA(2, svd_solver="full").fit_transform(points)
    chart = Chart(
        lambda ax: plots.plot_map(points, values[rows], given[rows], names, ax=ax),
        6.2,
        4.2,
        has_names=True,
    )
    return Section(
        _("A map of the rows"),
        sentences([_("Similar rows lie near each other, as far as two dimensions allow."), text]),
        [chart],
    )


def traits(found: Traits, names: Sequence[str]) -> list[Section]:
    columns = [[name, f"{share:.0%}"] for name, share in found.columns.items()]
    groups = [
        [n, _(", ").join(map(str, phrases))]
        for n, phrases in zip(names, found.by_group, strict=True)
        if phrases
    ]
    tables = [Table([_("Column"), _("Variance explained")], columns if len(columns) > 1 else [])]
    if not (groups or tables[0].rows):
        return []
    section = Section(
        _("What tells them apart"),
        _("What goes with each group of rows. These are associations, not causes."),
        tables=[*tables, Table([_("Group"), _("What sets it apart")], groups)],
    )
    return [section]


def members(weights: Mapping[str, float]) -> Section:
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    return Section(
        _("The methods and their weights"),
        _(
            "Each method predicted every labeled row without its label, and was weighed by how "
            "well it did."
        ),
        tables=[
            Table(
                [_("Method"), _("Weight")],
                [[member_title(id), f"{weight:.0%}"] for id, weight in ranked],
            )
        ],
    )


def cell_words() -> Section:
    """The words in the added columns, which are English in every language."""
    meanings = {
        "given": _("Your own label"),
        "predicted": _("Our guess"),
        "uncertain": _("Asked because the model is unsure of it"),
        "random": _("Asked at random, which keeps the estimate honest"),
        "start": _("Asked in the first round, as a typical row"),
        "recheck": _("A label that looks wrong"),
        "chosen": _("Labeled without being asked"),
        "accepted": _("Labeled without being asked, just as we had guessed"),
        "skipped": _("Asked at random, and passed over"),
        "yes": _("Needs review, or is unlike every labeled class, as its column says"),
    }
    return Section(
        _("The words in the added columns"),
        _("They are the same in every language, so that programs can read them."),
        tables=[Table([_("Word"), _("Meaning")], [list(pair) for pair in meanings.items()])],
    )


def _percent_with_range(score: Interval | None) -> Message | str:
    if score is None:
        return "-"
    estimate, low, high = (f"{x:.0%}" for x in (score.estimate, score.low, score.high))
    return Message("with_range", estimate=estimate, low=low, high=high)
