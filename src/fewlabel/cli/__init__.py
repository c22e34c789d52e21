"""The command line: arguments and messages. Nothing heavy is imported until a command runs."""

from fewlabel.cli.commands import app

__all__ = ["app", "main"]


def main() -> None:
    app(prog_name="fewlabel")
