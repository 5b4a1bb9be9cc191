"""Share work among threads. NumPy and libsvm each compute on one core."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from joblib import cpu_count
from threadpoolctl import ThreadpoolController

BLOCK = 2**17  # numbers in a block: 1 MiB, which stays in the cache
BATCH = 20_000  # rows predicted at a time, which bounds the memory that it takes

_CLAIMED = threading.Lock()


def batches(X: np.ndarray, size: int = BATCH) -> list[np.ndarray]:
    """Cut an array into views of at most `size` rows."""
    return [X[start : start + size] for start in range(0, len(X) or 1, size)]


def by_blocks(function: Callable, X: np.ndarray, width: int) -> np.ndarray:
    """Apply a function, which works on `width` numbers a row, a block at a time."""
    return np.concatenate(in_threads(function, batches(X, max(32, BLOCK // width))))


def in_threads(function: Callable, *arguments: Any, most: int = 64) -> list:
    """Do what `map` does, on at most `most` threads, and return a list."""
    results: list = [None] * len(arguments[0])
    todo = enumerate(zip(*arguments, strict=True))

    def work() -> None:
        try:
            for position, job in todo:  # each thread takes the next job that is left
                results[position] = function(*job)
        finally:
            list(todo)  # after an error or Ctrl-C, leave the other threads no jobs

    with claim_threads() as allowed, ThreadPoolExecutor(most) as pool:
        n_threads = min(allowed, most, len(results) // 2)
        others = [pool.submit(work) for _ in range(n_threads - 1)]
        work()
    for other in others:
        other.result()  # passes any error on
    return results


@contextmanager
def claim_threads() -> Iterator[int]:
    """Hold the BLAS library to one thread, and yield how many it was allowed.

    Its threads gain little on small blocks. Taking over its allowance means that
    ``OMP_NUM_THREADS``, ``threadpoolctl`` and joblib's workers limit us too.
    """
    if not _CLAIMED.acquire(blocking=False):  # another thread has the cores
        yield 1
        return
    try:
        blas, cores = _hardware()
        allowed = min((library["num_threads"] for library in blas.info()), default=1)
        with blas.limit(limits=1):
            yield min(allowed, cores)
    finally:
        _CLAIMED.release()


@cache
def _hardware() -> tuple[ThreadpoolController, int]:
    return ThreadpoolController().select(user_api="blas"), cpu_count()
