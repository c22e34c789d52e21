"""The program as a whole: its language, its help, and what it says about wrong arguments.

Typer's own sentences are English only, so we word all of them.
"""

import io
import sys
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile
from typing import Any

from typer import TyperException, echo
from typer.core import TyperCommand, TyperGroup

from fewlabel.errors import InputError, chosen_voice, unknown
from fewlabel.messages import N_, Message, Voice, _, current_voice, printable, speaking

_HELP_WIDTH = 80
_NUMBER_METAVARS = {"N": int, "K": int, "SHARE": float}


class Program(TyperGroup):
    def main(self, args: Sequence[str] | None = None, *more: Any, **options: Any) -> Any:
        """Run a command. A user's mistake is one sentence, and the exit status 2."""
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # a console may lack some characters
        voice = Voice(current_voice().language, names_flags=True)
        try:
            with speaking(voice):
                voice = chosen_voice(_language_among(sys.argv[1:] if args is None else args))
            with speaking(voice):
                options["standalone_mode"] = False
                status = super().main(args, *more, **options)
        except (InputError, TyperException, OSError, MemoryError) as error:
            with speaking(voice):
                echo(printable(str(Message("error_line", text=_explained(error)))), err=True)
            status = 2
        sys.exit(status or 0)

    def get_help(self, ctx: Any) -> str:
        commands = [(name, _(str(command.help))) for name, command in self.commands.items()]
        return _help(self, ctx, "COMMAND ...", {_("Commands:"): commands})

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            raise unknown(N_("command"), args[0], self.commands)
        return super().resolve_command(ctx, args)


class Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        arguments = [(_name(p), _(p.help)) for p in self.get_params(ctx) if _is_argument(p)]  # type: ignore[attr-defined]
        return _help(
            self, ctx, " ".join(name for name, _text in arguments), {_("Arguments:"): arguments}
        )

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.allow_extra_args = True
        try:
            extra = super().parse_args(ctx, args)
        except TyperException as error:
            error.ctx = ctx  # type: ignore[attr-defined]
            raise
        if extra:
            raise InputError(Message("argument_extra", text=extra[0], command=ctx.command_path))
        return extra


def _language_among(args: Sequence[str]) -> str | None:
    """The value of ``--lang``, which is needed before the arguments are parsed."""
    language = None
    for word, following in pairwise([*takewhile("--".__ne__, args), "-"]):
        if word.startswith("--lang="):
            language = word.removeprefix("--lang=")
        elif word == "--lang" and not following.startswith("-"):
            language = following
    return language


def _explained(error: Exception) -> object:
    if isinstance(error, InputError):
        return error
    if isinstance(error, MemoryError):
        return Message("out_of_memory")
    if isinstance(error, OSError):
        return Message("system_error", cause=error)
    return _misuse(error)


def _misuse(error: Exception) -> object:
    """What is wrong with the arguments. Typer's kinds of error are private, so go by fields."""
    ctx = getattr(error, "ctx", None)
    command = ctx.command_path if ctx else "fewlabel"
    if flag := getattr(error, "option_name", None):
        parameters = ctx.command.get_params(ctx) if ctx else []
        options = {name: p for p in parameters for name in _flags(p) if not _is_argument(p)}
        if flag not in options and ctx:
            return unknown(N_("option"), flag, options)
        if flag in options and options[flag].is_flag:
            return Message("value_unwanted", name=flag)
        return Message("value_missing", name=flag, command=command)
    if (parameter := getattr(error, "param", None)) is None:
        return Message("bad_usage", command=command)
    if hasattr(error, "param_type"):
        return Message("argument_missing", name=_name(parameter), command=command)
    kind = _NUMBER_METAVARS.get(parameter.metavar)
    if kind is int:
        return Message("not_a_whole_number", name=parameter.opts[0])
    if kind is float:
        return Message("not_a_number", name=parameter.opts[0])
    return Message("bad_usage", command=command)


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _flags(parameter: Any) -> list[str]:
    return [*parameter.opts, *parameter.secondary_opts]


def _name(parameter: Any) -> str:
    """A parameter as it is typed, such as ``--label COL``."""
    flags = "" if _is_argument(parameter) else ", ".join(_flags(parameter))
    return f"{flags} {parameter.metavar or ''}".strip()


def _help(command: Any, ctx: Any, pattern: str, lists: dict[str, list[tuple[str, str]]]) -> str:
    options = [(_name(p), _(p.help)) for p in command.params if not _is_argument(p)]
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
