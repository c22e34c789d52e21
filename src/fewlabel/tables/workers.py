"""Running one function on every part of a table: here, or on a Dask cluster."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from fewlabel.errors import InputError
from fewlabel.messages import Message

_Shared = TypeVar("_Shared")
_Part = TypeVar("_Part")
_Out = TypeVar("_Out")
_PATIENCE = 5  # seconds


class Workers:
    """A Dask client, or None for this process."""

    def __init__(self, client: Any = None) -> None:
        self.client = client

    def threads(self, n_jobs: int) -> int:
        """How many threads one task may use. A cluster runs a task on each core itself."""
        return n_jobs if self.client is None else 1

    def map(
        self, function: Callable[[_Shared, _Part], _Out], shared: _Shared, parts: Sequence[_Part]
    ) -> Iterator[_Out]:
        """``function(shared, part)`` for each part, in order. It must be safe to run twice."""
        if self.client is None:
            yield from (function(shared, part) for part in parts)
            return
        from distributed import KilledWorker

        # As the result of a task, it reaches each worker once, and outlives any that is lost.
        handle = self.client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        futures = [self.client.submit(function, handle, part, pure=False) for part in parts]
        try:
            while futures:
                yield futures.pop(0).result()
        except KilledWorker as error:
            raise InputError(Message("workers_killed")) from error
        finally:
            self.client.cancel(futures)


@contextmanager
def connect(scheduler: str | None) -> Iterator[Workers]:
    """The workers of the scheduler at this address, or else this process."""
    if scheduler is None:
        yield Workers()
        return
    if not find_spec("distributed"):
        raise InputError(Message("dask_extra_missing"))
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_PATIENCE)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(Message("no_scheduler", scheduler=scheduler)) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=4 * _PATIENCE)
        except TimeoutError as error:
            raise InputError(Message("no_workers", scheduler=scheduler)) from error
        yield Workers(client)
