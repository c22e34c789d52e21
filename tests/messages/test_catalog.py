"""The catalog and the code that uses it agree."""

import ast
import pickle
import re
from pathlib import Path
from string import Formatter

import catalogs
import pytest
from typer.main import get_command

import fewlabel
from fewlabel.cli import app
from fewlabel.messages import CATALOG, Message, Voice
from fewlabel.messages.options import OPTION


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


def forms(text):
    return [text] if isinstance(text, str) else list(text)


def fields_and_options(template):
    fields = {parsed[1:] for parsed in Formatter().parse(template) if parsed[1]}
    return fields, set(OPTION.findall(template))


@pytest.mark.parametrize("path", catalogs.catalog_files(), ids=lambda path: path.parts[-3])
class TestCatalog:
    """Where one of these fails, run `make catalogs` and translate what is empty or fuzzy."""

    def test_it_has_just_the_english_messages(self, path):
        def keys(catalog):
            return {(message.context, message.id) for message in catalog if message.id}

        assert keys(catalogs.read(path)) == keys(catalogs.english())

    def test_every_message_is_translated_and_current(self, path):
        messages = (message for message in catalogs.read(path) if message.id)
        assert [m.id for m in messages if m.fuzzy or not all(forms(m.string))] == []

    def test_translations_have_the_placeholders_and_options_of_their_source(self, path):
        for message in filter(lambda message: message.id, catalogs.read(path)):
            for translation in forms(message.string):
                assert fields_and_options(translation) == fields_and_options(forms(message.id)[-1])

    def test_what_is_installed_was_compiled_from_it(self, path):
        installed = Voice(path.parts[-3]).catalog
        phrases = (m for m in catalogs.read(path) if m.id and not m.context)
        assert [m.id for m in phrases if installed.gettext(m.id) != m.string] == []


def test_a_message_names_only_options_that_exist_and_marks_each():
    commands = get_command(app).commands.values()
    flags = {flag for c in commands for p in c.params for flag in (*p.opts, *p.secondary_opts)}
    for template in (form for text in CATALOG.values() for form in forms(text)):
        assert {f"--{name}" for name, _, _ in OPTION.findall(template)} <= flags
        assert not re.search(r"--(?!help)\w", OPTION.sub("", template)), template


def test_no_module_hides_the_translating_function():
    for path in Path(fewlabel.__file__).parent.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        if any(isinstance(node, ast.alias) and node.name == "_" for node in nodes):
            stores = (n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
            assert "_" not in {node.id for node in stores}, path
