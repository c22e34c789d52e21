"""The commands. Each passes its arguments to the workflow of the same name."""

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option, Typer, echo

from fewlabel.cli import options as o
from fewlabel.cli.options import Group, option, with_groups
from fewlabel.cli.running import run
from fewlabel.errors import InputError
from fewlabel.messages import Message
from fewlabel.version import __version__

app = Typer(
    help="Fill the blanks of a table from a few labeled rows, and "
    "learn how far to trust the result.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        echo(f"fewlabel {__version__}")
        raise Exit


@app.callback()
def _program(
    version: Annotated[
        bool, Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@dataclass(frozen=True)
class _Filling(Group):
    ask: Annotated[
        int, option("--ask", "N", "How many rows to mark for labeling next (default 20).")
    ] = 20
    ask_random: Annotated[bool, option("--ask-random", None, "Ask for random rows only.")] = False
    min_accuracy: Annotated[
        float | None,
        option(
            "--min-accuracy", "SHARE", "Mark for review what cannot promise this, such as 0.95."
        ),
    ] = None
    balanced: Annotated[
        bool, option("--balanced", None, "Count every class equally, to find more of a rare one.")
    ] = False
    probabilities: o.Probabilities = False
    save: Annotated[Path | None, option("--save", "FILE", "Save the model, for predict.")] = None
    method: Annotated[
        str, option("--method", "NAME", "One method in place of the blend; see 'fewlabel methods'.")
    ] = "auto"
    param: Annotated[
        o.Names, option("--param", "KEY=VALUE", "A parameter of that method. Repeatable.")
    ] = None

    def keywords(self) -> dict[str, Any]:
        return super().keywords() | {"param": dict(map(_parameter, self.param or []))}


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


@app.command()
@with_groups
def fill(
    context: Context,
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
    """Fill the blanks of a column, and say how far to trust the result."""
    if label is None and not start:
        context.fail("Name the column to fill with --label COL.")
    groups = [filling, learning, columns, reading, report]
    run("start" if start else "fill", running, groups, file=file, label=label)


@app.command()
@with_groups
def demo(report: o.Report, running: o.Running) -> None:
    """Fill handwritten digits from 100 labels, and check the estimate."""
    run("demo", running, [report])


@dataclass(frozen=True)
class _Predicting(Group):
    probabilities: o.Probabilities = False
    embed: o.Embed = None
    scheduler: o.Scheduler = None


@app.command()
@with_groups
def predict(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A file from fill --save.", show_default=False)
    ],
    file: o.File,
    predicting: _Predicting,
    reading: o.Reading,
    running: o.Running,
) -> None:
    """Apply a saved model to new rows."""
    run("predict", running, [predicting, reading], model=model, file=file)


@app.command()
@with_groups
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
    """Rank every method that suits the table, on the same folds."""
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


@app.command()
@with_groups
def evaluate(
    file: o.File,
    label: o.Label,
    evaluating: _Evaluating,
    reading: o.Reading,
    report: o.Report,
    running: o.Running,
) -> None:
    """Score, and calibrate, predictions made by anything."""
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


@app.command()
@with_groups
def cluster(
    file: o.File,
    clusters: Annotated[int, option("--clusters", "K", "How many groups to make.")],
    guiding: _Guiding,
    columns: o.Columns,
    reading: o.Reading,
    report: o.Report,
    running: o.Running,
) -> None:
    """Group rows, guided by a few labels or by pairs."""
    run("cluster", running, [guiding, columns, reading, report], file=file, clusters=clusters)


@app.command()
def methods() -> None:
    """List the names that --method takes."""
    from fewlabel.evaluation import METHODS
    from fewlabel.evaluation.clusterers import CLUSTERERS

    for name, method in METHODS.items():
        tasks = [
            kind
            for kind, build in (("classes", method.classifier), ("numbers", method.regressor))
            if build
        ]
        echo(f"{name:18} {', '.join(tasks):17} {method.about}")
    echo(f"\nFor cluster: auto, {', '.join(CLUSTERERS)}")
