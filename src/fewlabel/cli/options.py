"""The arguments that several commands share, in groups."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def option(flags: str, metavar: str | None, text: str, **settings: Any) -> Any:
    """The catalogs take the ``text`` of this and of `argument`, so it must be a literal."""
    return Option(flags, metavar=metavar, help=text, readable=False, **settings)


def argument(metavar: str, text: str) -> Any:
    return Argument(metavar=metavar, help=text, readable=False)


Names = list[str] | None

File = Annotated[
    Path, argument("FILE", "CSV, TSV, a workbook, JSON, Parquet, or a folder of Parquet or images.")
]
Lang = Annotated[
    str | None, option("--lang", "LANG", "The language: en or zh (default the system's).")
]
Label = Annotated[str, option("--label", "COL", "The column that holds the labels.")]
ExactLabels = Annotated[bool, option("--exact-labels", None, "Keep 'Spam' and 'spam' apart.")]
Task = Annotated[
    str | None,
    option("--task", "TASK", "classification or regression, for labels that are numbers."),
]
Embed = Annotated[
    str | None,
    option("--embed", "MODEL", "A pretrained encoder: auto, a Hugging Face name or a folder."),
]
Image = Annotated[
    str | None, option("--image", "COL", "The column of image paths, from the table's folder.")
]
Probabilities = Annotated[bool, option("--probabilities", None, "Add a column for each class.")]
Why = Annotated[bool, option("--why", None, "Add a column with a short reason for each row.")]
Scheduler = Annotated[str | None, option("--scheduler", "ADDRESS", "Run on this Dask cluster.")]


@dataclass(frozen=True)
class Group:
    """Flags that go together. A command takes them as one parameter; see `with_groups`."""

    def keywords(self) -> dict[str, Any]:
        """The flags that were given, as options of the command's workflow."""
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Running(Group):
    out: Annotated[
        Path | None,
        option("--out", "FILE", "Where the table goes; its extension picks the format."),
    ] = None
    seed: Annotated[
        int, option("--seed", "N", "The same seed gives the same result (default 0).")
    ] = 0
    jobs: Annotated[int, option("--jobs", "N", "How many cores to use (default all).")] = -1
    json: Annotated[bool, option("--json", None, "Print the result as one JSON object.")] = False
    quiet: Annotated[bool, option("--quiet", None, "Print no progress and no summary.")] = False
    lang: Lang = None

    def keywords(self) -> dict[str, Any]:
        return {"out": self.out, "seed": self.seed, "jobs": self.jobs, "lang": self.lang}


@dataclass(frozen=True)
class Report(Group):
    report: Annotated[Path | None, option("--report", "FILE", "Where the HTML report goes.")] = None
    no_report: Annotated[bool, option("--no-report", None, "Write no report.")] = False

    def keywords(self) -> dict[str, Any]:
        return {"report": False if self.no_report else self.report or True}


@dataclass(frozen=True)
class Reading(Group):
    sheet: Annotated[
        str | None, option("--sheet", "NAME", "The sheet of a workbook, by name or number.")
    ] = None
    encoding: Annotated[
        str | None,
        option("--encoding", "NAME", "The character set, such as gbk, if it is misread."),
    ] = None
    no_header: Annotated[
        bool, option("--no-header", None, "The first row is data; columns are named 1, 2, 3, ...")
    ] = False
    blank: Annotated[
        Names,
        option("--blank", "TEXT", "What marks a missing label, beside an empty cell. Repeatable."),
    ] = None
    decimal: Annotated[str | None, option("--decimal", "MARK", "The decimal mark: '.' or ','.")] = (
        None
    )

    def keywords(self) -> dict[str, Any]:
        keywords = super().keywords()
        keywords["header"] = not keywords.pop("no_header")
        return keywords


@dataclass(frozen=True)
class Columns(Group):
    ignore: Annotated[
        Names, option("--ignore", "COL", "Do not learn from this column. Repeatable.")
    ] = None
    text: Annotated[
        Names, option("--text", "COL", "Read this column as free text. Repeatable.")
    ] = None
    category: Annotated[
        Names, option("--category", "COL", "Read this column as categories. Repeatable.")
    ] = None
    number: Annotated[
        Names, option("--number", "COL", "Read this column as numbers. Repeatable.")
    ] = None
    image: Image = None
    embed: Embed = None
    day_first: Annotated[
        bool | None, option("--day-first/--month-first", None, "How to read 01/02/2026.")
    ] = None
    exact_labels: ExactLabels = False


@dataclass(frozen=True)
class Learning(Group):
    task: Task = None
    classes: Annotated[
        Path | None,
        option("--classes", "FILE", "A table of the classes, with descriptions or keywords."),
    ] = None
    group: Annotated[
        str | None, option("--group", "COL", "Test on groups that were not trained on.")
    ] = None
    time: Annotated[
        str | None, option("--time", "COL", "Test on rows later than those trained on.")
    ] = None
    sequence: Annotated[
        str | None,
        option("--sequence", "COL", "Rows that share its value are one sequence, in file order."),
    ] = None
    max_unlabeled: Annotated[
        int | None, option("--max-unlabeled", "N", "Learn from at most this many blank rows.")
    ] = None
    scheduler: Scheduler = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each `Group` that a command takes, and regroup their values."""
    groups: dict[str, Any] = {}
    flat: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            flat += inspect.signature(groups[name]).parameters.values()
        else:
            flat.append(parameter)

    @wraps(command)
    def regrouped(**arguments: Any) -> None:
        made = {}
        for name, group in groups.items():
            made[name] = group(**{field: arguments.pop(field) for field in group.__match_args__})
        command(**arguments, **made)

    keyword_only = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in flat]
    regrouped.__signature__ = inspect.Signature(keyword_only)  # type: ignore[attr-defined]
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return regrouped
