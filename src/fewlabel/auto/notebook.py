"""How a fitted blend shows itself in a notebook."""

from html import escape

from sklearn.base import BaseEstimator

from fewlabel.messages import member_title

_METRICS = {"accuracy": ("Accuracy", ".1%"), "rmse": ("RMSE", ".4g")}
_MAIN_MEMBERS = 5


def summary_html(model: BaseEstimator) -> str:
    """A small table: the estimate, whether blank rows helped, and the members that count."""
    name, spec = _METRICS[model.task.metric]
    score, labels_only = model.estimates()
    members = sorted(model.weights_.items(), key=lambda item: -item[1])[:_MAIN_MEMBERS]
    rows = {
        f"{name} (95% interval)": format(score, spec) if score else "too few labels to tell",
        "From the labels alone": format(labels_only, spec) if labels_only else "",
        "Unlabeled rows helped": model.unlabeled_helped_,
        "Main members": ", ".join(f"{member_title(id)} {weight:.0%}" for id, weight in members),
        "Ignored columns": ", ".join(c for c, role in model.columns_.items() if role == "ignored"),
        "Notes": " ".join(notice.message for notice in model.notices_),
    }
    cells = "".join(
        f'<tr><th>{title}</th><td style="text-align:left">{escape(text)}</td></tr>'
        for title, text in rows.items()
        if text
    )
    return f"<table><caption>{type(model).__name__}</caption>{cells}</table>"
