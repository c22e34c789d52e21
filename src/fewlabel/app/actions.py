"""What a person can do on the page. Each takes the fields of a request's JSON as keywords."""

from collections.abc import Callable
from operator import index
from typing import Any

from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.session.browsing import Browser, Query
from fewlabel.session.desk import Desk
from fewlabel.session.origins import ASKED
from fewlabel.session.overview import question


def _answer(desk: Desk, row: int, label: object, kind: str | None = None) -> dict[str, Any]:
    desk.labeling.answer(index(row), label, kind)
    return desk.view()


def _first_amount(desk: Desk, row: int, label: object, kind: str | None = None) -> dict[str, Any]:
    desk.switch_to_amounts()
    return _answer(desk, row, label, kind)


def _skip(desk: Desk, row: int, kind: str) -> dict[str, Any]:
    desk.labeling.skip(index(row), kind if kind in ASKED else None)
    return desk.view()


def _undo(desk: Desk) -> dict[str, Any]:
    """The view, and the question to ask again if that is what was undone."""
    labeling = desk.labeling
    with labeling.lock:
        step, again = labeling.undo(), None
        was_asked = step and step.kind in ("answer", "skip") and set(step.origins) & set(ASKED)
        if step and was_asked and not labeling.history.known[step.rows[0]]:
            again = question(labeling, int(step.rows[0]), step.origins[0])
    return desk.view() | {"again": again}


def _rows(desk: Desk, query: dict[str, Any], offset: int = 0) -> dict[str, Any]:
    return Browser(desk.labeling).page(Query(**query), index(offset))


def _label_found(desk: Desk, query: dict[str, Any], label: object, expected: int) -> dict[str, Any]:
    """``expected`` is how many rows the page said that it would label."""
    rows = Browser(desk.labeling).to_label(Query(**query))
    if len(rows) != expected:
        raise InputError(Message("search_changed"))
    desk.labeling.label_many(rows, label)
    return desk.view()


def _then_view(change: Callable[..., None]) -> Callable[..., dict[str, Any]]:
    def action(desk: Desk, **fields: Any) -> dict[str, Any]:
        change(desk, **fields)
        return desk.view()

    return action


ACTIONS: dict[str, Callable[..., object]] = {
    "answer": _answer,
    "first-amount": _first_amount,
    "leave": _then_view(Desk.leave),
    "skip": _skip,
    "undo": _undo,
    "rows": _rows,
    "label-found": _label_found,
    "add-class": _then_view(lambda desk, name: desk.labeling.add_classes([name])),
    "rename-class": _then_view(lambda desk, name, to: desk.labeling.rename_class(name, to)),
    "describe-class": _then_view(lambda desk, **fields: desk.labeling.describe_class(**fields)),
    "delete-class": _then_view(lambda desk, name: desk.labeling.delete_class(name)),
    "goal": _then_view(lambda desk, accuracy: desk.labeling.set_goal(accuracy)),
    "show": _then_view(lambda desk, columns: desk.labeling.show_columns(columns)),
    "demo": _then_view(Desk.take_demo),
    "resume": _then_view(Desk.resume),
    "choose": _then_view(Desk.choose),
    "begin": _then_view(Desk.begin),
}
