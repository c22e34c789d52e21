"""Sharing batches of NumPy work among threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Batch = TypeVar("_Batch")
_Out = TypeVar("_Out")


def n_threads(n_jobs: int | None) -> int:
    """What ``n_jobs`` means to joblib, such as all cores for -1."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    from joblib import effective_n_jobs  # which takes longer than predicting a small table

    return int(effective_n_jobs(n_jobs))


def map_on_threads(
    work: Callable[[_Batch], _Out], batches: Sequence[_Batch], n_jobs: int | None
) -> list[_Out]:
    """The result for each batch, in order."""
    if len(batches) <= 1 or n_threads(n_jobs) == 1:
        return [work(batch) for batch in batches]
    with ThreadPoolExecutor(n_threads(n_jobs)) as pool:
        return list(pool.map(work, batches))
