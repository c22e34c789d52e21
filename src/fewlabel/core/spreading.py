"""Letting slow work deep in a fit run on the cluster that a workflow has connected to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

Spread: TypeAlias = Callable[[Callable[[Any, Any], Any], Any, Sequence[Any]], Iterator[Any]]
"""``spread(function, shared, parts)`` gives ``function(shared, part)`` for each part, in order."""

_SPREAD: ContextVar[Spread | None] = ContextVar("spread", default=None)


def cluster_spread() -> Spread | None:
    """None unless this call has a cluster."""
    return _SPREAD.get()


@contextmanager
def spreading_by(spread: Spread) -> Iterator[None]:
    token = _SPREAD.set(spread)
    try:
        yield
    finally:
        _SPREAD.reset(token)
