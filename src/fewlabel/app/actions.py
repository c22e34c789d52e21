"""What a person can do on the page. Each takes the fields of a request's JSON as keywords."""

from collections.abc import Callable
from operator import index
from typing import Any

from fewlabel.errors import InputError
from fewlabel.labels.record import STRATEGIES
from fewlabel.messages import Message
from fewlabel.session.browsing import Browser, Query
from fewlabel.session.overview import question
from fewlabel.session.workspace import Workspace


def _answer(
    workspace: Workspace, row: int, label: object, kind: str | None = None
) -> dict[str, Any]:
    workspace.labeling.answer(index(row), label, kind)
    return workspace.view()


def _first_amount(
    workspace: Workspace, row: int, label: object, kind: str | None = None
) -> dict[str, Any]:
    workspace.switch_to_amounts()
    return _answer(workspace, row, label, kind)


def _skip(workspace: Workspace, row: int, kind: str) -> dict[str, Any]:
    workspace.labeling.skip(index(row), kind if kind in STRATEGIES else None)
    return workspace.view()


def _undo(workspace: Workspace) -> dict[str, Any]:
    """The view, and the question to ask again if that is what was undone."""
    labeling = workspace.labeling
    with labeling.lock:
        step, again = labeling.undo(), None
        was_asked = step and step.kind in ("answer", "skip") and set(step.origins) & set(STRATEGIES)
        if step and was_asked and not labeling.history.known[step.rows[0]]:
            again = question(labeling, int(step.rows[0]), step.origins[0])
    return workspace.view() | {"again": again}


def _rows(workspace: Workspace, query: dict[str, Any], offset: int = 0) -> dict[str, Any]:
    return Browser(workspace.labeling).page(Query(**query), index(offset))


def _label_found(
    workspace: Workspace, query: dict[str, Any], label: object, expected: int
) -> dict[str, Any]:
    """``expected`` is how many rows the page said that it would label."""
    rows = Browser(workspace.labeling).to_label(Query(**query))
    if len(rows) != expected:
        raise InputError(Message("search_changed"))
    workspace.labeling.label_many(rows, label)
    return workspace.view()


def _then_view(change: Callable[..., None]) -> Callable[..., dict[str, Any]]:
    def action(workspace: Workspace, **fields: Any) -> dict[str, Any]:
        change(workspace, **fields)
        return workspace.view()

    return action


ACTIONS: dict[str, Callable[..., object]] = {
    "answer": _answer,
    "first-amount": _first_amount,
    "leave": _then_view(Workspace.leave),
    "skip": _skip,
    "undo": _undo,
    "rows": _rows,
    "label-found": _label_found,
    "add-class": _then_view(lambda workspace, name: workspace.labeling.add_classes([name])),
    "rename-class": _then_view(
        lambda workspace, name, to: workspace.labeling.rename_class(name, to)
    ),
    "describe-class": _then_view(
        lambda workspace, **fields: workspace.labeling.describe_class(**fields)
    ),
    "delete-class": _then_view(lambda workspace, name: workspace.labeling.delete_class(name)),
    "goal": _then_view(lambda workspace, accuracy: workspace.labeling.set_goal(accuracy)),
    "show": _then_view(lambda workspace, columns: workspace.labeling.show_columns(columns)),
    "demo": _then_view(Workspace.take_demo),
    "resume": _then_view(Workspace.resume),
    "choose": _then_view(Workspace.choose),
    "begin": _then_view(Workspace.begin),
}
