"""The commands. Each passes its arguments to the workflow of the same name."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option, Typer, echo

from fewlabel.cli import options as o
from fewlabel.cli.options import option
from fewlabel.cli.running import run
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


@app.command()
def fill(
    context: Context,
    file: o.File,
    label: Annotated[
        str | None, option("--label", "COL", "The column whose blanks are filled.")
    ] = None,
    out: o.Out = None,
    ask: Annotated[
        int, option("--ask", "N", "How many rows to mark for labeling next (default 20).")
    ] = 20,
    start: Annotated[
        bool,
        option("--start", None, "No labels yet: add the column, and mark rows to label first."),
    ] = False,
    min_accuracy: Annotated[
        float | None,
        option(
            "--min-accuracy", "SHARE", "Mark for review what cannot promise this, such as 0.95."
        ),
    ] = None,
    balanced: Annotated[
        bool, option("--balanced", None, "Count every class equally, to find more of a rare one.")
    ] = False,
    probabilities: o.Probabilities = False,
    save: Annotated[Path | None, option("--save", "FILE", "Save the model, for predict.")] = None,
    method: Annotated[
        str, option("--method", "NAME", "One method in place of the blend; see 'fewlabel methods'.")
    ] = "auto",
    param: Annotated[
        o.Names, option("--param", "KEY=VALUE", "A parameter of that method. Repeatable.")
    ] = None,
    task: o.Task = None,
    group: o.Group = None,
    time: o.Time = None,
    embed: o.Embed = None,
    ignore: o.Ignore = None,
    text: o.Text = None,
    category: o.Category = None,
    number: o.Number = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    no_header: o.NoHeader = False,
    blank: o.Blank = None,
    exact_labels: o.ExactLabels = False,
    decimal: o.Decimal = None,
    day_first: o.DayFirst = None,
    max_unlabeled: o.MaxUnlabeled = None,
    scheduler: o.Scheduler = None,
    report: o.Report = None,
    no_report: o.NoReport = False,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Fill the blanks of a column, and say how far to trust the result."""
    if label is None and not start:
        context.fail("Name the column to fill with --label COL.")
    run("start" if start else "fill", locals())


@app.command()
def demo(
    out: o.Out = None,
    report: o.Report = None,
    no_report: o.NoReport = False,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Fill handwritten digits from 100 labels, and check the estimate."""
    run("demo", locals())


@app.command()
def predict(
    model: Annotated[
        Path, Argument(metavar="MODEL", help="A file from fill --save.", show_default=False)
    ],
    file: o.File,
    out: o.Out = None,
    probabilities: o.Probabilities = False,
    embed: o.Embed = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    no_header: o.NoHeader = False,
    blank: o.Blank = None,
    decimal: o.Decimal = None,
    scheduler: o.Scheduler = None,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Apply a saved model to new rows."""
    run("predict", locals())


@app.command()
def compare(
    file: o.File,
    label: o.Label,
    method: Annotated[
        o.Names, option("--method", "NAME", "Compare only these. Repeatable.")
    ] = None,
    out: o.Out = None,
    task: o.Task = None,
    group: o.Group = None,
    time: o.Time = None,
    embed: o.Embed = None,
    ignore: o.Ignore = None,
    text: o.Text = None,
    category: o.Category = None,
    number: o.Number = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    no_header: o.NoHeader = False,
    blank: o.Blank = None,
    exact_labels: o.ExactLabels = False,
    decimal: o.Decimal = None,
    day_first: o.DayFirst = None,
    max_unlabeled: o.MaxUnlabeled = None,
    scheduler: o.Scheduler = None,
    report: o.Report = None,
    no_report: o.NoReport = False,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Rank every method that suits the table, on the same folds."""
    run("compare", locals())


@app.command()
def evaluate(
    file: o.File,
    label: o.Label,
    predicted: Annotated[
        str | None, option("--predicted", "COL", "The predicted classes or numbers.")
    ] = None,
    probability: Annotated[
        o.Names,
        option("--probability", "COL", "The confidence, or one class's probability. Repeatable."),
    ] = None,
    positive: Annotated[
        str | None, option("--positive", "CLASS", "The class that a single probability is for.")
    ] = None,
    calibrate: Annotated[
        bool, option("--calibrate", None, "Write a copy with calibrated probabilities.")
    ] = False,
    out: o.Out = None,
    task: o.Task = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    no_header: o.NoHeader = False,
    blank: o.Blank = None,
    exact_labels: o.ExactLabels = False,
    decimal: o.Decimal = None,
    report: o.Report = None,
    no_report: o.NoReport = False,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Score, and calibrate, predictions made by anything."""
    run("evaluate", locals())


@app.command()
def cluster(
    file: o.File,
    clusters: Annotated[int, option("--clusters", "K", "How many groups to make.")],
    label: Annotated[
        str | None, option("--label", "COL", "A column that names the groups of a few rows.")
    ] = None,
    must_link: Annotated[
        Path | None, option("--must-link", "FILE", "Two columns of rows that belong together.")
    ] = None,
    cannot_link: Annotated[
        Path | None, option("--cannot-link", "FILE", "Two columns of rows that belong apart.")
    ] = None,
    id: Annotated[
        str | None,
        option("--id", "COL", "Pairs name values of this column, not spreadsheet row numbers."),
    ] = None,
    method: Annotated[
        str | None, option("--method", "NAME", "See 'fewlabel methods' (default auto).")
    ] = None,
    out: o.Out = None,
    ignore: o.Ignore = None,
    text: o.Text = None,
    category: o.Category = None,
    number: o.Number = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    no_header: o.NoHeader = False,
    blank: o.Blank = None,
    exact_labels: o.ExactLabels = False,
    decimal: o.Decimal = None,
    day_first: o.DayFirst = None,
    report: o.Report = None,
    no_report: o.NoReport = False,
    seed: o.Seed = 0,
    jobs: o.Jobs = -1,
    json: o.Json = False,
    quiet: o.Quiet = False,
) -> None:
    """Group rows, guided by a few labels or by pairs."""
    run("cluster", locals())


@app.command()
def methods() -> None:
    """List the names that --method takes."""
    from fewlabel.evaluation import METHODS
    from fewlabel.workflows.cluster_methods import CLUSTERERS

    for name, method in METHODS.items():
        tasks = [
            kind
            for kind, build in (("classes", method.classifier), ("numbers", method.regressor))
            if build
        ]
        echo(f"{name:18} {', '.join(tasks):17} {method.about}")
    echo(f"\nFor cluster: auto, {', '.join(CLUSTERERS)}")
