"""Running a workflow for a terminal: progress, the summary, and errors as one sentence."""

import ast
import io
import json
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from typer import Exit, echo

from fewlabel.errors import InputError, printable

if TYPE_CHECKING:
    from fewlabel.workflows.result import Result


def run(workflow: str, arguments: dict[str, Any]) -> None:
    """Call a workflow with the arguments of its command, and print the result."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack Chinese
    if arguments["jobs"] > 0:  # these libraries size their thread pools as they are imported
        for name in ("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
            os.environ[name] = str(arguments["jobs"])
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _progress(arguments["quiet"]) as progress:
            keywords = _keywords(arguments)
            result = getattr(import_module("fewlabel.workflows"), workflow)(
                **keywords, progress=progress
            )
    except (InputError, OSError) as error:
        echo(f"Error: {printable(str(error))}", err=True)
        raise Exit(2) from None
    except MemoryError:
        echo(
            "Error: The memory ran out; lower --max-unlabeled, or leave out some columns.", err=True
        )
        raise Exit(2) from None
    except KeyboardInterrupt:
        echo("Stopped; no partial file was left.", err=True)
        raise Exit(130) from None
    finally:
        signal.signal(signal.SIGTERM, previous)
    if arguments["json"]:
        echo(json.dumps(result.to_json(), indent=2))
    elif arguments["quiet"]:
        for notice in result.warnings:
            echo(f"Note: {printable(notice.message)}", err=True)
    else:
        _print_summary(result)


def _keywords(arguments: dict[str, Any]) -> dict[str, Any]:
    for_the_terminal = ("context", "json", "quiet", "start", "no_header", "no_report")
    keywords = {k: v for k, v in arguments.items() if v is not None and k not in for_the_terminal}
    if arguments.get("no_header"):
        keywords["header"] = False
    if arguments.get("no_report"):
        keywords["report"] = False
    if "param" in keywords:
        keywords["param"] = dict(map(_parameter, keywords["param"]))
    return keywords


def _parameter(text: str) -> tuple[str, object]:
    """A name and a value, which is a Python literal if it reads as one.

    >>> _parameter("alpha=0.5"), _parameter("kernel=rbf"), _parameter("balanced=false")
    (('alpha', 0.5), ('kernel', 'rbf'), ('balanced', False))
    """
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--param {text!r} has no value; write it as key=value.")
    try:
        return key, ast.literal_eval(
            value.capitalize() if value.lower() in ("true", "false", "none") else value
        )
    except (ValueError, SyntaxError):
        return key, value


@contextmanager
def _progress(quiet: bool) -> Iterator[Callable[[str, float], None]]:
    """A bar on a terminal, and otherwise a line for each stage."""
    if quiet or not sys.stderr.isatty():
        seen = set()

        def announce(stage: str, share: float) -> None:
            if not quiet and stage not in seen:
                seen.add(stage)
                echo(f"{stage}...", err=True)

        yield announce
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = "{task.description:24}", BarColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=1.001)  # at its total, the clock would stop
        yield lambda stage, share: bar.update(task, description=stage, completed=share)


def _print_summary(result: "Result") -> None:
    for sentence in result.verdict():
        echo(printable(sentence))
    if table := result.table():
        from rich.cells import cell_len

        rows = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        echo()
        for row in rows:
            echo(
                "  ".join(
                    c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)
                ).rstrip()
            )
    written = " and ".join(path for path in (result.output, result.report) if path)
    lines = [*(f"Note: {notice.message}" for notice in result.warnings), *result.details()]
    lines += [f"Wrote {written}"] * bool(written)
    echo("\n".join(map(printable, ["", *lines])) if lines else "", nl=bool(lines))
