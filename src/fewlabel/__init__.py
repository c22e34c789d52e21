"""Fill the blanks of a table from a few labeled rows, and learn how far to trust the result.

Every name is imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from fewlabel.version import __version__ as __version__

if TYPE_CHECKING:
    from fewlabel.api import *  # noqa: F403


def __getattr__(name: str) -> object:
    from importlib.util import find_spec

    # `from fewlabel import core` asks here first, and must not import everything else.
    if name == "__all__" or not (name.startswith("_") or find_spec(f"{__name__}.{name}")):
        api = import_module("fewlabel.api")
        if name == "__all__" or name in api.__all__:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*globals(), *import_module("fewlabel.api").__all__])
