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
