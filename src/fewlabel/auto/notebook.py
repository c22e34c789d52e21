"""How a fitted blend shows itself in a notebook."""

from html import escape

from sklearn.base import BaseEstimator

from fewlabel.messages import N_, Message, _, member_title, sentences
from fewlabel.metrics import Interval

_METRICS = {"accuracy": (N_("Accuracy"), ".1%"), "rmse": (N_("RMSE"), ".4g")}
_HELPED = {"yes": N_("yes"), "no": N_("no"), "unclear": N_("unclear")}
_MAIN_MEMBERS = 5


def summary_html(model: BaseEstimator) -> str:
    """A small table: the estimate, whether blank rows helped, and the members that count."""
    name, spec = _METRICS[model.task.metric]

    def shown(score: Interval) -> str:
        estimate, low, high = (format(x, spec) for x in (score.estimate, score.low, score.high))
        return str(Message("with_interval", estimate=estimate, low=low, high=high))

    score, labels_only = model.estimates()
    members = sorted(model.weights_.items(), key=lambda item: -item[1])[:_MAIN_MEMBERS]
    ignored = [column for column, role in model.columns_.items() if role == "ignored"]
    rows = {
        _(name): shown(score) if score else _("too few labels to tell"),
        _("Labels only"): shown(labels_only) if labels_only else "",
        _("Unlabeled rows helped"): _(_HELPED[model.unlabeled_helped_]),
        _("Main members"): _(", ").join(f"{member_title(id)} {share:.0%}" for id, share in members),
        _("Ignored columns"): _(", ").join(ignored),
        _("Notes"): sentences(notice.message for notice in model.notices_),
    }
    cells = "".join(
        f'<tr><th>{title}</th><td style="text-align:left">{escape(text)}</td></tr>'
        for title, text in rows.items()
        if text
    )
    return f"<table><caption>{type(model).__name__}</caption>{cells}</table>"
