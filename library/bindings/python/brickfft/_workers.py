"""How many threads a call of `fftn` or its relatives gets."""

from __future__ import annotations

import functools
import inspect
import operator
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from ._errors import ArgumentError
from ._native import integer

_CORES = os.cpu_count() or 1
LIBRARY_DEFAULT = 0


def threads_for(workers: int | None) -> int:
    if workers is None:
        scipy_fft = sys.modules.get("scipy.fft")
        chosen: int = scipy_fft.get_workers() if scipy_fft else LIBRARY_DEFAULT
        if (
            scipy_fft
            and chosen == 1
            and not (_has_set_workers(scipy_fft) and _is_open(scipy_fft.set_workers))
        ):
            return LIBRARY_DEFAULT
        return chosen
    threads = operator.index(workers) + (_CORES + 1 if workers < 0 else 0)
    if threads < 1:
        raise ArgumentError(f"workers is {workers}; it must not be 0, or less than {-_CORES}")
    return integer(threads, "workers", 32)


def _has_set_workers(scipy_fft: Any) -> bool:
    """Whether this thread has ever entered `set_workers`, which leaves a thread-local setting."""
    settings = scipy_fft.get_workers.__globals__.get("_config")
    return settings is None or bool(vars(settings))


def _never_called() -> Iterator[None]:
    yield


_unwrapped = functools.cache(inspect.unwrap)


def _is_open(manager: Callable[..., Any]) -> bool:
    """Whether any thread is in a `with` block of a context manager that is made of a generator.

    SciPy reports 1 worker inside `set_workers(1)`, before it and after it, and its private state
    is the same inside and after. Only the block's generator tells, by its reference to the code.
    """
    return sys.getrefcount(_unwrapped(manager).__code__) > sys.getrefcount(_never_called.__code__)
