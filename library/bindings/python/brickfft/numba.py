"""Callbacks that Numba compiles, for bricks on the CPU."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np
from numba import types

from ._callbacks import Typed
from ._native import MAX_DIMS, integer

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

__all__ = ["callback", "signature", "wavenumber"]


class _Span(NamedTuple):
    """Numba lays out a tuple as C does a struct, so this is a bfft_span."""

    buffer: Any
    offset: int
    stride: int
    count: int  # type: ignore[assignment]
    axis: int
    index: tuple[int, ...]  # type: ignore[assignment]


def _pointer_to(dtype: DTypeLike | None) -> Any:
    return types.voidptr if dtype is None else types.CPointer(numba.from_dtype(np.dtype(dtype)))


def signature(
    values: DTypeLike, *, buffer: DTypeLike | None = None, data: DTypeLike | None = None
) -> Any:
    """That of a `numba.cfunc` which takes pointers to a span, to its values and to the data.

    The span is `span[0]`. The arguments are the types that `values`, the span's `buffer` and
    `data` point to; with None, such a pointer is a `void *`.
    """
    numbers = [types.int64] * 3 + [types.intc, types.UniTuple(types.int64, MAX_DIMS)]
    span = types.NamedTuple([_pointer_to(buffer), *numbers], _Span)
    return types.void(types.CPointer(span), _pointer_to(values), _pointer_to(data))


def callback(
    values: DTypeLike,
    *,
    entries: int | None = None,
    buffer: DTypeLike | None = None,
    data: DTypeLike | None = None,
    **options: Any,
) -> Callable[[Callable[[Any, Any, Any], None]], Typed]:
    """Compiles `function(span, values, data)` into a callback whose types a plan checks.

    The span has `buffer`, `offset`, `stride`, `count`, `axis` and `index`. `values` is an array of
    `span.count` numbers, or with a coupled axis, of `entries` rows of them. `span.buffer` and
    `data` are pointers to the types given here. The options are those of `numba.njit`.
    """
    if callable(values) and not isinstance(values, type):
        raise TypeError("callback needs the type of the values, as in @callback(np.complex128)")
    rows = None if entries is None else integer(entries, "entries")
    # An exception cannot pass through C, so a division by zero gives what NumPy gives.
    options = {"error_model": "numpy", "forceinline": True} | options

    def compile_callback(function: Callable[[Any, Any, Any], None]) -> Typed:
        body = numba.njit(**options)(getattr(function, "py_func", function))

        def plain(span: Any, numbers: Any, user: Any) -> None:
            body(span[0], numba.carray(numbers, span[0].count), user)

        def coupled(span: Any, numbers: Any, user: Any) -> None:
            body(span[0], numba.carray(numbers, (rows, span[0].count)), user)

        compile_entry = numba.cfunc(signature(values, buffer=buffer, data=data))
        pointed = (None if each is None else np.dtype(each) for each in (buffer, data))
        return Typed(
            compile_entry(plain if rows is None else coupled), np.dtype(values), rows, *pointed
        )

    return compile_callback


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def wavenumber(span: Any, i: int, axis: int, extent: int = 0) -> int:
    """The signed mode of the span's element `i`, along a DFT axis that has `extent` entries.

    With no extent it is the index in the whole field, which is the mode on a halved axis.
    """
    index: int = span.index[axis] + (i if span.axis == axis else 0)
    return index if 2 * index < extent else index - extent
