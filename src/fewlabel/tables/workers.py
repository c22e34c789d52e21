"""Running one function on every part of a table: here, or on a Dask cluster."""

import pickle
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any, TypeVar

from fewlabel.core.spreading import spreading_by
from fewlabel.errors import InputError
from fewlabel.messages import Message

_Shared = TypeVar("_Shared")
_Part = TypeVar("_Part")
_Out = TypeVar("_Out")

PATIENCE = 20
"""The seconds for which a cluster may have no worker, or its scheduler give no answer."""
_CONNECTING, _BETWEEN_CHECKS = 5, 0.25  # seconds


class Workers:
    """A Dask client, or None for this process."""

    def __init__(self, client: Any = None, address: str = "") -> None:
        self.client = client
        self.address = address
        self.is_lost = False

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
                yield self._result(futures.pop(0))
        except KilledWorker as error:
            raise InputError(Message("workers_killed")) from error
        finally:
            for future in futures:
                future.release()

    def _result(self, future: Any) -> Any:
        """Dask's own wait cannot be broken off, so another thread does it."""
        outcome: Future[Any] = Future()

        def wait() -> None:
            try:
                outcome.set_result(future.result())
            except BaseException as error:
                is_the_tasks = future.status == "error"  # and not the connection's
                outcome.set_exception(error if is_the_tasks else self.loss())

        waiting = threading.Thread(target=wait, daemon=True)
        waiting.start()
        while not outcome.done():
            if self.is_lost:
                raise self.loss()
            waiting.join(_BETWEEN_CHECKS)
        return outcome.result()

    def loss(self) -> InputError:
        return InputError(Message("cluster_lost", scheduler=self.address))

    def watch(self, is_finished: threading.Event) -> None:
        """Set ``is_lost`` once no worker has answered for `PATIENCE`. Dask would wait for ever."""
        last_answer = time.monotonic()
        while not (self.is_lost or is_finished.wait(_BETWEEN_CHECKS)):
            with suppress(Exception):  # a lost scheduler fails in any layer of the connection
                if self.client.sync(self.client.scheduler.ncores, callback_timeout=_CONNECTING):
                    last_answer = time.monotonic()
            self.is_lost = time.monotonic() - last_answer > PATIENCE


@contextmanager
def connect(scheduler: str | None) -> Iterator[Workers]:
    """The workers of the scheduler at this address, or else this process."""
    if scheduler is None:
        yield Workers()
        return
    workers, is_finished = Workers(_client(scheduler), scheduler), threading.Event()
    threading.Thread(target=workers.watch, args=[is_finished], daemon=True).start()
    try:
        with spreading_by(workers.map):
            yield workers
    except InputError:
        raise
    except Exception as error:
        if workers.is_lost or workers.client.status != "running":
            raise workers.loss() from error
        raise
    finally:
        is_finished.set()
        with suppress(Exception):
            workers.client.close(timeout=1 if workers.is_lost else _CONNECTING)


def _client(scheduler: str) -> Any:
    if not find_spec("distributed"):
        raise InputError(Message("dask_extra_missing"))
    from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECTING, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(Message("no_scheduler", scheduler=scheduler)) from error
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except OSError as error:
        client.close()  # type: ignore[no-untyped-call]
        raise InputError(Message("no_workers", scheduler=scheduler)) from error
    return client
