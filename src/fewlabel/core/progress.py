"""How long work says where it is."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, float], None]
"""Called with the name of a stage and the share of it that is done."""


def no_progress(stage: str, share: float) -> None:
    """A `Progress` that shows nothing."""
