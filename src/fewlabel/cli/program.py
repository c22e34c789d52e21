"""The program as a whole: its language, its help, and what it says about wrong arguments.

Typer's own sentences are English only, so we word all of them.
"""

import io
import sys
from collections.abc import Sequence
from itertools import takewhile, zip_longest
from typing import Any

from typer import TyperException, echo
from typer.core import TyperCommand, TyperGroup

from fewlabel.cli.help import as_typed, command_help, flags_of, is_argument, program_help
from fewlabel.errors import InputError, chosen_voice, unknown
from fewlabel.messages import N_, Message, Voice, current_voice, printable, speaking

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
        return program_help(self, ctx)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in self.commands:
            raise unknown(N_("command"), args[0], self.commands)
        return super().resolve_command(ctx, args)


class Command(TyperCommand):
    def get_help(self, ctx: Any) -> str:
        return command_help(self, ctx)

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
    words = list(takewhile(lambda word: word != "--", args))
    for word, following in zip_longest(words, words[1:]):
        if word.startswith("--lang="):
            language = word.removeprefix("--lang=")
        elif word == "--lang" and following and not following.startswith("-"):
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
        options = {name: p for p in parameters for name in flags_of(p) if not is_argument(p)}
        if flag not in options and ctx:
            long_flags = [name for name in options if name.startswith("--")]
            if len(flag) == len("-l") and (alike := [n for n in long_flags if n[2] == flag[1]]):
                return Message("misspelled_name", kind=N_("option"), name=flag, nearest=alike[0])
            return unknown(N_("option"), flag, long_flags)
        if flag in options and options[flag].is_flag:
            return Message("value_unwanted", name=flag)
        return Message("value_missing", name=flag, command=command)
    if (parameter := getattr(error, "param", None)) is None:
        return Message("bad_usage", command=command)
    is_missing = hasattr(error, "param_type")
    if is_missing:
        return Message("argument_missing", name=as_typed(parameter), command=command)
    kind = _NUMBER_METAVARS.get(parameter.metavar)
    if kind is int:
        return Message("not_a_whole_number", name=parameter.opts[0])
    if kind is float:
        return Message("not_a_number", name=parameter.opts[0])
    return Message("bad_usage", command=command)
