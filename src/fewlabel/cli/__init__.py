"""The command line: arguments and messages. Nothing heavy is imported until a command runs."""

import gc
import logging
import sys
import warnings

from fewlabel.cli.commands import app

__all__ = ["app", "main"]


def main() -> None:
    """The program. It owns its process, so it may change settings that the library leaves alone."""
    if not sys.warnoptions:  # what a user should know comes as a notice, in plain words
        warnings.simplefilter("ignore")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    # Importing makes millions of objects that live to the end. Searching them for garbage,
    # again and again and once more at exit, would cost a second.
    gc.set_threshold(100_000)
    try:
        app(prog_name="fewlabel")
    finally:
        gc.freeze()
