"""The compiled part of the package. Its source is in ../extension."""

from typing import Any

import numpy as np

def address(array: np.ndarray[Any, Any], /) -> int:
    """That of the first element."""

def address_if_like(
    array: object,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    dtype: np.dtype[Any],
    written: bool,
    /,
) -> int:
    """The address of a NumPy array that is not empty and plainly suits a brick, or else 0."""

def execute(plan: int, sources: list[int], targets: list[int], settings: int | None, /) -> None:
    """bfft_execute_bricks, without the GIL. `settings` is the address of a bfft_exec."""

def transform(
    kind: int,
    axis_kind: int,
    forward: bool,
    orthogonalize: bool,
    x: object,
    s: object,
    axes: object,
    norm: object,
    overwrite_x: object,
    workers: int | None,
    out: object,
    /,
) -> np.ndarray[Any, Any] | None:
    """A whole call that follows SciPy, or None, with nothing written, if it is wrong or unusual.

    `forward` is SciPy's direction. Where it is not that of an R2C or C2R, the spectrum is
    conjugated.
    """

def solve(
    source: int,
    target: int,
    kind: int,
    is_double: bool,
    axis_kind: int,
    ndim: int,
    lengths: tuple[int, ...],
    axes: int,
    halved: int,
    held: tuple[int, ...],
    in_strides: tuple[int, ...],
    out_strides: tuple[int, ...],
    scale: float,
    flags: int,
    threads: int,
    backend: int,
    index: int,
) -> None:
    """Runs a cached plan on two addresses. The rest is the problem of cache.h."""

def clear_cache() -> None: ...
def forget_cache() -> None:
    """Empties the cache, but destroys no plan."""

def limit_cache(bytes: int, /) -> int:
    """Returns the earlier limit."""

def cached_plans() -> list[dict[str, int]]:
    """The newest first: the address of its "plan" or "line", its "bytes" and its "threads"."""
