"""Running a workflow for a terminal: progress, and the summary."""

import json
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import TYPE_CHECKING, Any

from typer import Exit, echo

from fewlabel.cli.options import Group, Running
from fewlabel.messages import Message, _, printable

if TYPE_CHECKING:
    from fewlabel.report.result import Result

_ENDINGS = ("SIGTERM", "SIGHUP", "SIGBREAK")


def run(workflow: str, running: Running, groups: Sequence[Group], **arguments: Any) -> None:
    """Call a workflow with the arguments that were given, and print the result."""
    _limit_threads(running.jobs)
    try:
        keywords = {name: value for name, value in arguments.items() if value is not None}
        for group in (running, *groups):
            keywords |= group.keywords()
        with _interruptible(), _progress(running.quiet) as progress:
            function = getattr(import_module("fewlabel.workflows"), workflow)
            result = function(**keywords, progress=progress)
    except KeyboardInterrupt:
        echo(str(Message("stopped")), err=True)
        raise Exit(130) from None
    if running.json:
        echo(json.dumps(result.to_json(), indent=2))
    elif running.quiet:
        for notice in result.warnings:
            echo(printable(str(Message("note_line", text=notice.message))), err=True)
    else:
        _print_summary(result)


def serve_page(
    running: Running, groups: Sequence[Group], opens_browser: bool, **arguments: Any
) -> None:
    """Serve the labeling page. Its address is the one line of standard output."""
    _limit_threads(running.jobs)
    for group in (running, *groups):
        arguments |= group.keywords()

    def announce(address: str) -> None:
        if not running.quiet:
            echo(str(Message("page_is_open")), err=True)
        echo(json.dumps({"address": address}) if running.json else address)
        if opens_browser:
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    with _interruptible():
        import_module("fewlabel.app").serve(announce=announce, **arguments)


@contextmanager
def _interruptible() -> Iterator[None]:
    """A request to end, or a closed terminal, cleans up as Ctrl-C does. Not so under nohup."""
    endings = [getattr(signal, name) for name in _ENDINGS if hasattr(signal, name)]
    heeded = [ending for ending in endings if signal.getsignal(ending) != signal.SIG_IGN]
    previous = {ending: signal.signal(ending, signal.default_int_handler) for ending in heeded}
    try:
        yield
    finally:
        for ending, handler in previous.items():
            signal.signal(ending, handler)


def _limit_threads(jobs: int) -> None:
    """These libraries size their thread pools as they are imported, which is after this."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # rows are shared among our own threads instead
    if jobs > 0:
        os.environ["POLARS_MAX_THREADS"] = os.environ["OMP_NUM_THREADS"] = str(jobs)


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
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
    from rich.table import Column

    columns = (
        TextColumn("{task.description}", table_column=Column(width=24)),
        BarColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(_("Starting"), total=1.001)  # at its total, the clock would stop
        yield lambda stage, share: bar.update(task, description=stage, completed=share)


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """Columns line up by the width of their characters, which is two for Chinese."""
    from rich.cells import cell_len, set_cell_size

    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        echo("  ".join(map(set_cell_size, row, widths)).rstrip())


def _print_summary(result: "Result") -> None:
    for sentence in result.verdict():
        echo(printable(sentence))
    for table in result.figures():
        echo()
        print_table([table.header, *table.rows])
    lines: list[object] = [Message("note_line", text=notice.message) for notice in result.warnings]
    lines += [*result.details(), *result.legend()]
    if result.output and result.report:
        lines.append(Message("wrote_two", first=result.output, second=result.report))
    elif path := result.output or result.report:
        lines.append(Message("wrote_one", path=path))
    if lines:
        echo("\n".join(printable(str(line)) for line in ["", *lines]))
