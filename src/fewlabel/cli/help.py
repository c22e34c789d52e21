"""The help of the program and of its commands, in the current language."""

import io
from collections.abc import Iterable, Sequence
from typing import Any

from fewlabel.messages import Message, _

_HELP_WIDTH = 80


def program_help(program: Any, ctx: Any) -> str:
    commands = [(name, _(command.help)) for name, command in program.commands.items()]
    return _help(program, ctx, "COMMAND ...", {_("Commands:"): commands})


def command_help(command: Any, ctx: Any) -> str:
    arguments = [p for p in command.params if is_argument(p)]
    pattern = " ".join(map(as_typed, arguments))
    return _help(
        command, ctx, pattern, {_("Arguments:"): [(as_typed(p), _(p.help)) for p in arguments]}
    )


def is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def flags_of(parameter: Any) -> list[str]:
    return [*parameter.opts, *parameter.secondary_opts]


def as_typed(parameter: Any) -> str:
    """A parameter as it is typed, such as ``--label COL``."""
    flags = "" if is_argument(parameter) else ", ".join(flags_of(parameter))
    return f"{flags} {parameter.metavar or ''}".strip()


def _help(command: Any, ctx: Any, pattern: str, lists: dict[str, list[tuple[str, str]]]) -> str:
    options = [(as_typed(p), _(p.help)) for p in command.params if not is_argument(p)]
    options.append(("-h, --help", _("Show this help.")))
    usage = Message("usage_line", pattern=f"{ctx.command_path} [OPTIONS] {pattern}".strip())
    blocks = [str(usage), _columns([(_(command.help),)])]
    for title, rows in (lists | {_("Options:"): options}).items():
        if rows:
            blocks.append(f"{title}\n{_columns(rows)}")
    return "\n\n".join(blocks)


def _columns(rows: Iterable[Sequence[str]]) -> str:
    """Indented columns, wrapped by the width that each character takes."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    rows = list(rows)
    table = Table.grid(*(Column(overflow="fold") for _cell in rows[0]), padding=(0, 2))
    for row in rows:
        table.add_row(*map(Text, row))
    console = Console(file=(text := io.StringIO()), width=_HELP_WIDTH - 2, color_system=None)
    console.print(table)
    return "\n".join(f"  {line}".rstrip() for line in text.getvalue().splitlines())
