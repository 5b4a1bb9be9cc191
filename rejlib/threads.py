"""Share work among threads. NumPy and libsvm each compute on one core."""

import os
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

_CLAIMED = threading.Lock()


def batches(X: Any, size: int) -> list:
    """Cut an array or a sparse matrix into parts of at most `size` rows."""
    n_rows = max(1, X.shape[0])  # no rows still make one part
    return [X[start : start + size] for start in range(0, n_rows, size)]


def by_blocks(function: Callable, X: Any, width: int) -> np.ndarray:
    """Apply a function, which works on `width` numbers a row, a block at a time."""
    return np.concatenate(in_threads(function, batches(X, max(32, BLOCK // width))))


def in_threads(function: Callable, *arguments: Any, most: int = 64) -> list:
    """Do what `map` does, on at most `most` threads, and return a list."""
    if len(arguments[0]) == 1:  # claiming the threads would take longer than one row
        return list(map(function, *arguments))
    with claim_threads() as allowed:
        n_threads = min(allowed, most, len(arguments[0]) // 2)
        if n_threads < 2:
            return list(map(function, *arguments))
        with ThreadPoolExecutor(n_threads) as pool:
            return list(pool.map(function, *arguments))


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
        allowed = [library["num_threads"] for library in blas.info()]
        if not allowed:  # threadpoolctl cannot see Apple's Accelerate
            asked = os.environ.get("OMP_NUM_THREADS", "")
            allowed = [int(asked)] if asked.isdigit() else []
        with blas.limit(limits=1):
            yield min([*allowed, cores])
    finally:
        _CLAIMED.release()


@cache
def _hardware() -> tuple[ThreadpoolController, int]:
    return ThreadpoolController().select(user_api="blas"), cpu_count()
