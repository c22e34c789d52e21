"""The commands. Each passes its arguments to the workflow of the same name."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Exit, Typer, echo

from fewlabel.cli import options as o
from fewlabel.cli.options import Group, argument, option, with_groups
from fewlabel.cli.program import Command, Program
from fewlabel.cli.running import print_table, run, serve_page
from fewlabel.errors import InputError
from fewlabel.messages import N_, Message, _
from fewlabel.version import __version__

app = Typer(
    name="fewlabel",
    cls=Program,
    help=N_(
        "Fill the blanks of a table from a few labeled rows, and learn how far to trust the result."
    ),
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def subcommand(text: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Add a command. The catalogs take its ``text``, so that must be a literal."""
    return lambda function: app.command(cls=Command, help=text)(with_groups(function))


def _show_version(wanted: bool) -> None:
    if wanted:
        echo(f"fewlabel {__version__}")
        raise Exit


@app.callback(invoke_without_command=True)
def _program(
    context: Context,
    version: Annotated[
        bool, option("--version", None, "Show the version.", callback=_show_version)
    ] = False,
    lang: o.Lang = None,
) -> None:
    if context.invoked_subcommand is None:
        echo(context.get_help(), err=True)
        raise Exit(2)


@dataclass(frozen=True)
class _Filling(Group):
    ask: Annotated[
        int, option("--ask", "N", "How many rows to mark for labeling next (default 20).")
    ] = 20
    ask_random: Annotated[bool, option("--ask-random", None, "Ask for random rows only.")] = False
    min_accuracy: Annotated[
        float | None,
        option(
            "--min-accuracy",
            "SHARE",
            "The accuracy to promise, such as 0.95. Less sure rows are marked for review.",
        ),
    ] = None
    balanced: Annotated[
        bool, option("--balanced", None, "Count every class equally, to find more of a rare one.")
    ] = False
    cost: Annotated[
        o.Names,
        option("--cost", "CLASS=N", "Missing this class costs N times as much. Repeatable."),
    ] = None
    by: Annotated[
        str | None,
        option("--by", "COL", "Give the totals for each value, or month, of this column."),
    ] = None
    why: o.Why = False
    probabilities: o.Probabilities = False
    save: Annotated[Path | None, option("--save", "FILE", "Save the model, for predict.")] = None
    method: Annotated[
        str, option("--method", "NAME", "One method in place of the blend; see 'fewlabel methods'.")
    ] = "auto"
    param: Annotated[
        o.Names, option("--param", "KEY=VALUE", "A parameter of that method. Repeatable.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        param, cost = dict(map(_parameter, self.param or [])), dict(map(_cost, self.cost or []))
        return super().keywords() | {"param": param, "cost": cost}


def _cost(text: str) -> tuple[str, float]:
    """A class and its cost.

    >>> _cost("<=50K=2.5"), _cost("流失＝３")
    (('<=50K', 2.5), ('流失', 3.0))
    """
    found = re.fullmatch(r"(.+)[=＝]\s*(\d*\.?\d+)\s*", text)
    if found is None:
        raise InputError(Message("bad_cost", text=text))
    return found[1].strip(), float(found[2])


def _parameter(text: str) -> tuple[str, object]:
    """A name and a value, which is a Python literal if it reads as one.

    >>> _parameter("alpha=0.5"), _parameter("kernel=rbf"), _parameter("balanced=false")
    (('alpha', 0.5), ('kernel', 'rbf'), ('balanced', False))
    """
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(Message("param_without_value", text=text))
    try:
        return key, ast.literal_eval(
            value.capitalize() if value.lower() in ("true", "false", "none") else value
        )
    except (ValueError, SyntaxError):
        return key, value


@subcommand("Fill the blanks of a column, and say how far to trust the result.")
def fill(
    file: o.File,
    label: Annotated[
        str | None, option("--label", "COL", "The column whose blanks are filled.")
    ] = None,
    start: Annotated[
        bool,
        option("--start", None, "No labels yet: add the column, and mark rows to label first."),
    ] = False,
    *,
    filling: _Filling,
    learning: o.Learning,
    columns: o.Columns,
    reading: o.Reading,
    report: o.Report,
    running: o.Running,
) -> None:
    if label is None and file.is_dir() and not start:  # whose subfolders may be the labels
        label = "label"
    if label is None and not start:
        raise InputError(Message("label_needed"))
    groups = [filling, learning, columns, reading, report]
    run("start" if start else "fill", running, groups, file=file, label=label)


@dataclass(frozen=True)
class _Serving(Group):
    port: Annotated[int, option("--port", "N", "The port to listen on (default any free one).")] = 0
    no_browser: Annotated[
        bool, option("--no-browser", None, "Print the address, and open no browser.")
    ] = False
    demo: Annotated[bool, option("--demo", None, "Try the page on made-up support tickets.")] = (
        False
    )


@subcommand("Label rows in the browser, and see when you can stop.")
def label(
    file: Annotated[
        Path | None, argument("[FILE]", "The table. Without one, the page asks for it.")
    ] = None,
    label: Annotated[
        str | None, option("--label", "COL", "The column to label. It is added if it is missing.")
    ] = None,
    *,
    serving: _Serving,
    filling: _Filling,
    learning: o.Learning,
    columns: o.Columns,
    reading: o.Reading,
    report: o.Report,
    running: o.Running,
) -> None:
    groups = [filling, learning, columns, reading, report]
    serve_page(
        running,
        groups,
        not serving.no_browser,
        file=file,
        label=label,
        demo=serving.demo,
        port=serving.port,
    )


@subcommand("Fill handwritten digits from 100 labels, and check the estimate.")
def demo(report: o.Report, running: o.Running) -> None:
    run("demo", running, [report])


@dataclass(frozen=True)
class _Predicting(Group):
    probabilities: o.Probabilities = False
    why: o.Why = False
    image: o.Image = None
    embed: o.Embed = None
    scheduler: o.Scheduler = None


@subcommand("Apply a saved model to new rows.")
def predict(
    model: Annotated[Path, argument("MODEL", "A file from fill --save.")],
    file: o.File,
    predicting: _Predicting,
    reading: o.Reading,
    running: o.Running,
) -> None:
    run("predict", running, [predicting, reading], model=model, file=file)


@subcommand("Rank every method that suits the table, on the same folds.")
def compare(
    file: o.File,
    label: o.Label,
    method: Annotated[
        o.Names, option("--method", "NAME", "Compare only these. Repeatable.")
    ] = None,
    *,
    learning: o.Learning,
    columns: o.Columns,
    reading: o.Reading,
    report: o.Report,
    running: o.Running,
) -> None:
    groups = [learning, columns, reading, report]
    run("compare", running, groups, file=file, label=label, method=method)


@dataclass(frozen=True)
class _Evaluating(Group):
    predicted: Annotated[
        str | None, option("--predicted", "COL", "The predicted classes or numbers.")
    ] = None
    probability: Annotated[
        o.Names,
        option("--probability", "COL", "The confidence, or one class's probability. Repeatable."),
    ] = None
    positive: Annotated[
        str | None, option("--positive", "CLASS", "The class that a single probability is for.")
    ] = None
    calibrate: Annotated[
        bool, option("--calibrate", None, "Write a copy with calibrated probabilities.")
    ] = False
    task: o.Task = None
    exact_labels: o.ExactLabels = False


@subcommand("Score, and calibrate, predictions made by anything.")
def evaluate(
    file: o.File,
    label: o.Label,
    evaluating: _Evaluating,
    reading: o.Reading,
    report: o.Report,
    running: o.Running,
) -> None:
    run("evaluate", running, [evaluating, reading, report], file=file, label=label)


@dataclass(frozen=True)
class _Guiding(Group):
    label: Annotated[
        str | None, option("--label", "COL", "A column that names the groups of a few rows.")
    ] = None
    must_link: Annotated[
        Path | None, option("--must-link", "FILE", "Two columns of rows that belong together.")
    ] = None
    cannot_link: Annotated[
        Path | None, option("--cannot-link", "FILE", "Two columns of rows that belong apart.")
    ] = None
    id: Annotated[
        str | None,
        option("--id", "COL", "Pairs name values of this column, not spreadsheet row numbers."),
    ] = None
    method: Annotated[
        str | None, option("--method", "NAME", "See 'fewlabel methods' (default auto).")
    ] = None
    why: o.Why = False


@subcommand("Group rows, guided by a few labels or by pairs.")
def cluster(
    file: o.File,
    clusters: Annotated[int, option("--clusters", "K", "How many groups to make.")],
    guiding: _Guiding,
    columns: o.Columns,
    reading: o.Reading,
    report: o.Report,
    running: o.Running,
) -> None:
    run("cluster", running, [guiding, columns, reading, report], file=file, clusters=clusters)


@subcommand("List the names that --method takes.")
def methods(lang: o.Lang = None) -> None:
    from fewlabel.evaluation import METHODS
    from fewlabel.evaluation.clusterers import CLUSTERERS

    rows = []
    for name, method in METHODS.items():
        tasks = {_("classes"): method.classifier, _("numbers"): method.regressor}
        rows.append([name, _(", ").join(task for task in tasks if tasks[task]), _(method.about)])
    print_table(rows)
    echo(f"\n{Message('clusterer_names', names=['auto', *CLUSTERERS])}")
