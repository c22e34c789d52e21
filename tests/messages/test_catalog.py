"""The catalog and the code that uses it agree."""

import ast
import pickle
from pathlib import Path
from string import Formatter

import pytest

import fewlabel
from fewlabel.messages import CATALOG, Message


def calls(*names):
    for path in Path(fewlabel.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in names:
                yield node


def placeholders(template):
    if isinstance(template, str):
        return {field for _, field, _, _ in Formatter().parse(template) if field}
    return {"n"} | placeholders(template.one) | placeholders(template.other)


def test_every_message_is_used_and_given_just_its_placeholders():
    used = {(c.args[0].value, frozenset(k.arg for k in c.keywords)) for c in calls("Message")}
    assert used == {(code, frozenset(placeholders(text))) for code, text in CATALOG.items()}


def test_no_error_or_notice_is_worded_where_it_is_raised():
    texts = (call.args[-1] for call in calls("InputError", "Notice"))
    assert [ast.unparse(t) for t in texts if isinstance(t, ast.Constant | ast.JoinedStr)] == []


@pytest.mark.parametrize(("n", "words"), [(1, "1 labeled row "), (1200, "1,200 labeled rows ")])
def test_a_count_takes_its_plural(n, words):
    assert words in str(Message("no_prediction", n=n))


def test_braces_in_a_name_stay_text_and_an_error_can_cross_processes():
    error = pickle.loads(pickle.dumps(fewlabel.InputError(Message("no_rows", file="{0}.csv"))))
    assert str(error).startswith("{0}.csv has a header")
