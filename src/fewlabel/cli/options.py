"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def option(flags: str, metavar: str | None, text: str) -> Any:
    return Option(flags, metavar=metavar, help=text, show_default=False)


Names = list[str] | None

File = Annotated[
    Path,
    Argument(
        metavar="FILE",
        help="CSV, TSV, .xlsx, Parquet (a file or a folder) or JSON Lines.",
        show_default=False,
    ),
]
Label = Annotated[str, option("--label", "COL", "The column that holds the labels.")]
Out = Annotated[
    Path | None, option("--out", "FILE", "Where the table goes; its extension picks the format.")
]
Report = Annotated[Path | None, option("--report", "FILE", "Where the HTML report goes.")]
NoReport = Annotated[bool, option("--no-report", None, "Write no report.")]
Seed = Annotated[int, option("--seed", "N", "The same seed gives the same result (default 0).")]
Jobs = Annotated[int, option("--jobs", "N", "How many cores to use (default all).")]
Json = Annotated[bool, option("--json", None, "Print the result as one JSON object.")]
Quiet = Annotated[bool, option("--quiet", None, "Print no progress and no summary.")]

Sheet = Annotated[
    str | None, option("--sheet", "NAME", "The sheet of a workbook, by name or number.")
]
Encoding = Annotated[
    str | None, option("--encoding", "NAME", "The character set, such as gbk, if it is misread.")
]
NoHeader = Annotated[
    bool, option("--no-header", None, "The first row is data; columns are named 1, 2, 3, ...")
]
Blank = Annotated[
    Names,
    option("--blank", "TEXT", "What marks a missing label, beside an empty cell. Repeatable."),
]
ExactLabels = Annotated[bool, option("--exact-labels", None, "Keep 'Spam' and 'spam' apart.")]
Decimal = Annotated[str | None, option("--decimal", "MARK", "The decimal mark: '.' or ','.")]
DayFirst = Annotated[
    bool | None, option("--day-first/--month-first", None, "How to read 01/02/2026.")
]

Ignore = Annotated[Names, option("--ignore", "COL", "Do not learn from this column. Repeatable.")]
Text = Annotated[Names, option("--text", "COL", "Read this column as free text. Repeatable.")]
Category = Annotated[
    Names, option("--category", "COL", "Read this column as categories. Repeatable.")
]
Number = Annotated[Names, option("--number", "COL", "Read this column as numbers. Repeatable.")]

Task = Annotated[
    str | None, option("--task", "TASK", "classification or regression, if it is misjudged.")
]
Group = Annotated[str | None, option("--group", "COL", "Test on groups that were not trained on.")]
Time = Annotated[str | None, option("--time", "COL", "Test on rows later than those trained on.")]
Embed = Annotated[
    str | None,
    option("--embed", "MODEL", "An ONNX sentence encoder: a Hugging Face name or a folder."),
]
MaxUnlabeled = Annotated[
    int | None, option("--max-unlabeled", "N", "Learn from at most this many blank rows.")
]
Probabilities = Annotated[bool, option("--probabilities", None, "Add a column for each class.")]
Scheduler = Annotated[str | None, option("--scheduler", "ADDRESS", "Run on this Dask cluster.")]
