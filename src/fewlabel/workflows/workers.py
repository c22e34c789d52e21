"""Running one function on every part of a table: here, or on a Dask cluster."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any, TypeVar

from fewlabel.errors import InputError

_Shared = TypeVar("_Shared")
_Part = TypeVar("_Part")
_Out = TypeVar("_Out")
_PATIENCE = 5  # seconds


class Workers:
    """A Dask client, or None for this process."""

    def __init__(self, client: Any = None) -> None:
        self.client = client

    def map(
        self, function: Callable[[_Shared, _Part], _Out], shared: _Shared, parts: Sequence[_Part]
    ) -> Iterator[_Out]:
        """``function(shared, part)`` for each part, in order. It must be safe to run twice."""
        if self.client is None:
            yield from (function(shared, part) for part in parts)
            return
        from distributed import KilledWorker

        # As the result of a task, it reaches each worker once, and outlives any that is lost.
        with warnings.catch_warnings(action="ignore"):  # about the size of the task
            handle = self.client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        futures = [self.client.submit(function, handle, part, pure=False) for part in parts]
        try:
            while futures:
                yield futures.pop(0).result()
        except KilledWorker as error:
            raise InputError(
                "One part killed several workers; give them more memory, or use smaller parts."
            ) from error
        finally:
            self.client.cancel(futures)


@contextmanager
def connect(scheduler: str | None) -> Iterator[Workers]:
    """The workers of the scheduler at this address, or else this process."""
    if scheduler is None:
        yield Workers()
        return
    if not find_spec("distributed"):
        raise InputError('--scheduler needs an extra; install it with pip install ".[dask]".')
    from distributed import Client

    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(scheduler, timeout=_PATIENCE)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}; check the address, or start one."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=4 * _PATIENCE)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler at {scheduler} has no workers; start some with dask worker."
            ) from error
        yield Workers(client)
