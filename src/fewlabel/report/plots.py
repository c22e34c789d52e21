"""The report's plots. Each draws on ``ax``, or on pyplot's current axes, and returns it."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import MaxNLocator
from sklearn import metrics

from fewlabel.core import Array
from fewlabel.messages import Message, _, amount, printable
from fewlabel.metrics import Interval, Reliability

_BLUE, _GRAY, _ORANGE = "#0072b2", "#8a93a0", "#d55e00"
_PALE_BLUE = "#a9d2ea"
_MOST_NAMED = 12  # with more classes, a legend hides the picture


def plot_scores(
    scores: Mapping[str, Interval], *, percent: bool = True, ax: Axes | None = None
) -> Axes:
    """Scores with their intervals, from top to bottom. ``percent`` suits accuracy, not RMSE."""
    ax = _axes(ax)
    for position, score in enumerate(scores.values()):
        color = _GRAY if position else _BLUE
        ax.plot([score.low, score.high], [position] * 2, color=color, linewidth=2)
        ax.plot(score.estimate, position, "o", color=color)
        text = f"{score.estimate:.1%}" if percent else amount(score.estimate)
        ax.annotate(
            text, (score.estimate, position), (0, 5), textcoords="offset points", ha="center"
        )
    ax.set_yticks(range(len(scores)), map(_label, scores))
    ax.set(
        ylim=(len(scores) - 0.5, -0.8),
        xlabel=_("Accuracy") if percent else _("RMSE (lower is better)"),
    )
    _ticks(ax.xaxis, percent=percent)
    return ax


def plot_totals(
    totals: Mapping[str, Interval], title: str = "", *, percent: bool = True, ax: Axes | None = None
) -> Axes:
    """Shares as bars, or means as dots, each with its interval, from top to bottom."""
    ax, places = _axes(ax), range(len(totals))
    estimates, lows, highs = zip(*(vars(total).values() for total in totals.values()), strict=True)
    if percent:
        ax.barh(places, estimates, height=0.7, color=_PALE_BLUE)
    else:
        ax.plot(estimates, places, "o", color=_BLUE)
    ax.hlines(places, lows, highs, color=_BLUE)
    for place, estimate, high in zip(places, estimates, highs, strict=True):
        text = f"{estimate:.{int(estimate < 0.095)}%}" if percent else amount(estimate)
        ax.annotate(text, (high, place), (4, 0), textcoords="offset points", va="center")
    ax.set_yticks(places, [_label(name, 40) for name in totals])
    ax.set(ylim=(len(totals) - 0.5, -0.5), xlabel=_label(title, 60))
    ax.margins(x=0.12)
    _ticks(ax.xaxis, percent=percent)
    return ax


def plot_reliability(curves: Mapping[str, Reliability], *, ax: Axes | None = None) -> Axes:
    """Calibration curves from `reliability`. The last one is drawn with its intervals."""
    ax = _axes(ax)
    lowest = min(min(c.predicted.min(), *(o.low for o in c.observed)) for c in curves.values())
    ax.plot([lowest, 1], [lowest, 1], ":", color="black", linewidth=1)
    for position, (name, curve) in enumerate(curves.items(), 1):
        color = _BLUE if position == len(curves) else [_GRAY, _ORANGE][position % 2]
        observed = [interval.estimate for interval in curve.observed]
        ax.plot(curve.predicted, observed, "o-", color=color, markersize=4, label=_label(name))
        if position == len(curves):
            lows, highs = zip(*((o.low, o.high) for o in curve.observed), strict=True)
            ax.vlines(curve.predicted, lows, highs, color=color, alpha=0.4)
    _legend_above(ax)
    return _shares(ax, _("Stated confidence"), _("Share that was right"))


def plot_acceptance(
    confidence: Array, hits: Array, *, target: float | None = None, ax: Axes | None = None
) -> Axes:
    """The accuracy of the most confident rows, against the share of rows accepted."""
    ax, counts = _axes(ax), np.arange(1, len(hits) + 1)
    accuracy = hits[np.argsort(-confidence, kind="stable")].cumsum() / counts
    shown = np.unique(np.linspace(len(hits) // 20, len(hits) - 1, 200).astype(int))
    ax.plot(counts[shown] / len(hits), accuracy[shown], color=_BLUE)
    if target is not None:
        ax.axhline(target, color=_ORANGE, linestyle="--", linewidth=1, label=_("Wanted"))
        _legend_above(ax)
    return _shares(ax, _("Share of rows accepted, surest first"), _("Accuracy on those"))


def plot_confusion(
    confusion: Sequence[Sequence[int]], classes: Sequence[str], *, ax: Axes | None = None
) -> Axes:
    """Counts of true against predicted classes, shaded by their share of the true class."""
    ax, counts = _axes(ax), np.array(confusion)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    span = (0.5, len(counts) + 0.5)
    ax.imshow(
        shares, cmap="Blues", vmin=0, vmax=1, interpolation="none", extent=(*span, *span[::-1])
    )
    ax.set(xlabel=_("Predicted class"), ylabel=_("True class"))
    if len(classes) > 20:
        ax.set(
            xlabel=_("Predicted (by place in the table)"), ylabel=_("True (by place in the table)")
        )
        return ax
    names, places = [_label(name, 16) for name in classes], range(1, len(classes) + 1)
    slanted = max(map(len, names)) * len(names) > 24
    ax.set_xticks(places, names, rotation=45 * slanted, ha="right" if slanted else "center")
    ax.set_yticks(places, names)
    for row, column in np.argwhere(counts):
        color = "white" if shares[row, column] > 0.6 else "black"
        ax.text(
            column + 1, row + 1, counts[row, column], ha="center", va="center", color=color, size=8
        )
    return ax


def plot_roc(
    truth: Array, probabilities: Array, classes: Sequence[str], *, ax: Axes | None = None
) -> Axes:
    """ROC curves of class codes: the rarer of two classes, each of a few, or many pooled."""
    ax = _axes(ax)
    ax.plot([0, 1], [0, 1], ":", color="black", linewidth=1)
    for name, positive, scores in _against_the_rest(truth, probabilities, classes):
        false, true, _thresholds = metrics.roc_curve(positive, scores)
        ax.plot(
            false, true, label=str(Message("curve_area", name=name, area=metrics.auc(false, true)))
        )
    _legend_above(ax)
    return _shares(ax, _("False positive rate"), _("True positive rate"))


def plot_precision_recall(
    truth: Array, probabilities: Array, classes: Sequence[str], *, ax: Axes | None = None
) -> Axes:
    """Precision against recall, for the same classes as `plot_roc`."""
    ax = _axes(ax)
    for name, positive, scores in _against_the_rest(truth, probabilities, classes):
        precision, recall, _thresholds = metrics.precision_recall_curve(
            positive, scores, drop_intermediate=True
        )
        area = metrics.average_precision_score(positive, scores)
        ax.step(
            recall, precision, where="post", label=str(Message("curve_area", name=name, area=area))
        )
    ax.set_ylim(0, 1.04)
    _legend_above(ax)
    return _shares(ax, _("Recall"), _("Precision"))


def plot_learning_curve(
    scores: Mapping[int, Interval], *, percent: bool = True, ax: Axes | None = None
) -> Axes:
    """A score against the number of labels."""
    ax, counts = _axes(ax), list(scores)
    estimates, lows, highs = zip(
        *((s.estimate, s.low, s.high) for s in scores.values()), strict=True
    )
    ax.fill_between(counts, lows, highs, color=_BLUE, alpha=0.15, linewidth=0)
    ax.plot(counts, estimates, "o-", color=_BLUE)
    ax.set(xlabel=_("Labels used"), ylabel=_("Accuracy") if percent else _("RMSE"))
    _ticks(ax.xaxis)
    _ticks(ax.yaxis, percent=percent)
    return ax


def plot_map(
    points: Array, values: Array, given: Array, names: Sequence[str] = (), *, ax: Axes | None = None
) -> Axes:
    """Rows in two dimensions, colored by number or by the code of one of ``names``.

    Rows under the mask ``given`` are ringed.
    """
    ax = _axes(ax)
    palette = colormaps["tab10" if len(names) <= 10 else "tab20"]
    if names:
        colors = palette(values % palette.N)
    else:
        low, high = np.quantile(values, [0.02, 0.98])
        colors = colormaps["viridis"]((values - low) / (high - low or 1))
        scale = ax.scatter([], [], c=[], cmap="viridis", vmin=low, vmax=high)
        ax.figure.colorbar(scale, ax=ax, shrink=0.7)
    ax.scatter(
        points[~given, 0],
        points[~given, 1],
        s=7,
        c=colors[~given],
        alpha=0.5,
        linewidths=0,
        rasterized=True,
    )
    ax.scatter(
        points[given, 0],
        points[given, 1],
        s=24,
        c=colors[given],
        edgecolors="black",
        linewidths=0.7,
        rasterized=True,
    )
    if 0 < len(names) <= _MOST_NAMED:
        dots = [ax.plot([], [], "o", color=palette(code))[0] for code in range(len(names))]
        ax.legend(dots, [_label(name) for name in names], loc="upper left", bbox_to_anchor=(1, 1))
    ax.set_axis_off()
    return ax


def plot_predicted(
    truth: Array, predicted: Array, *, margin: float = np.inf, ax: Axes | None = None
) -> Axes:
    """Predicted against true numbers, with the band of the prediction intervals."""
    ax = _axes(ax)
    ends = np.array([min(truth.min(), predicted.min()), max(truth.max(), predicted.max())])
    if np.isfinite(margin):
        ax.fill_between(ends, ends - margin, ends + margin, color=_BLUE, alpha=0.12, linewidth=0)
    ax.plot(ends, ends, ":", color="black", linewidth=1)
    ax.scatter(predicted, truth, s=12, color=_BLUE, alpha=0.6, linewidths=0, rasterized=True)
    ax.set(xlabel=_("Predicted"), ylabel=_("True"))
    _ticks(ax.xaxis)
    return ax


def plot_residuals(truth: Array, predicted: Array, *, ax: Axes | None = None) -> Axes:
    """Errors against predictions. A curve or a funnel shows where the model is weak."""
    ax = _axes(ax)
    ax.axhline(0, linestyle=":", color="black", linewidth=1)
    ax.scatter(
        predicted, truth - predicted, s=12, color=_BLUE, alpha=0.6, linewidths=0, rasterized=True
    )
    ax.set(xlabel=_("Predicted"), ylabel=_("True minus predicted"))
    _ticks(ax.xaxis)
    return ax


def _against_the_rest(
    truth: Array, probabilities: Array, classes: Sequence[str]
) -> list[tuple[str, Array, Array]]:
    if len(classes) > 5:
        return [
            (
                _("All classes pooled"),
                np.equal.outer(truth, range(len(classes))).ravel(),
                probabilities.ravel(),
            )
        ]
    codes, counts = np.unique(truth, return_counts=True)
    codes = codes[[counts.argmin()]] if len(classes) == 2 else codes
    return [(_label(classes[code]), truth == code, probabilities[:, code]) for code in codes]


def _label(text: str, most: int = 26) -> str:
    """Short, and safe from Matplotlib, which reads ``$`` as math and hides a leading ``_``."""
    text = printable(text)
    most = most if text.isascii() else most // 2 + 1
    text = text if len(text) <= most else text[: most - 1] + "…"
    return " " * text.startswith("_") + text.replace("$", r"\$")


def _legend_above(ax: Axes) -> None:
    """Inside the axes it would cover some curve, whichever corner it took."""
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0, labelspacing=0.2)


def _shares(ax: Axes, xlabel: str, ylabel: str) -> Axes:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    _ticks(ax.xaxis, percent=True)
    _ticks(ax.yaxis, percent=True)
    return ax


def _ticks(axis: Axis, *, percent: bool = False) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if percent:
        axis.set_major_formatter(lambda share, _: f"{100 * share:.4g}%")


def _axes(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.gca()
