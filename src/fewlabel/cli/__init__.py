"""The command line: arguments and messages. Nothing heavy is imported until a command runs."""

import gc

from fewlabel.cli.commands import app

__all__ = ["app", "main"]


def main() -> None:
    # Importing makes millions of objects that live to the end. Searching them for garbage,
    # again and again and once more at exit, would cost a second.
    gc.set_threshold(100_000)
    try:
        app(prog_name="fewlabel")
    finally:
        gc.freeze()
