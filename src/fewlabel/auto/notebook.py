"""How a fitted blend shows itself in a notebook."""

from html import escape

from sklearn.base import BaseEstimator, is_classifier


def summary_html(model: BaseEstimator) -> str:
    """A small table: the estimate, whether blank rows helped, and the members that count."""
    if is_classifier(model):
        name, spec, score, alone = "Accuracy", ".1%", model.accuracy_, model.labels_only_accuracy_
    else:
        name, spec, score, alone = "RMSE", ".4g", model.rmse_, model.labels_only_rmse_
    members = sorted(model.weights_.items(), key=lambda item: -item[1])[:5]
    rows = {
        f"{name} (95% interval)": format(score, spec) if score else "too few labels to tell",
        "From the labels alone": format(alone, spec) if alone else "",
        "Unlabeled rows helped": model.unlabeled_helped_,
        "Main members": ", ".join(f"{member} {weight:.0%}" for member, weight in members),
        "Ignored columns": ", ".join(c for c, role in model.columns_.items() if role == "ignored"),
        "Notes": " ".join(notice.message for notice in model.notices_),
    }
    cells = "".join(
        f'<tr><th>{title}</th><td style="text-align:left">{escape(text)}</td></tr>'
        for title, text in rows.items()
        if text
    )
    return f"<table><caption>{type(model).__name__}</caption>{cells}</table>"
