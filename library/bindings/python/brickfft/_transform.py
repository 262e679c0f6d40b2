"""What the functions that follow SciPy share: their arguments, and one whole-array transform.

The extension serves plain calls on NumPy's arrays by itself. This is for all others: those on
GPUs, those with an `out` of any layout, and those that are wrong.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, SupportsIndex

import numpy as np

from . import _core, _native
from ._allocation import copy_as, empty_like
from ._current import on_device
from ._errors import ArgumentError, AxisError, UnsupportedError
from ._native import AXES, KINDS
from ._views import Shape, View, as_numpy, is_on_gpu, view_of
from ._workers import threads_for

Integers = SupportsIndex | Iterable[SupportsIndex] | None
Norm = Literal["backward", "ortho", "forward"] | None


def on_host(x: Any) -> Any:
    """Whatever is not on a GPU, as an array of NumPy's."""
    return x if type(x) is np.ndarray or is_on_gpu(x) else as_numpy(x)


class Operand(NamedTuple):
    array: Any
    view: View
    destroyable: bool

    @staticmethod
    def of(array: Any, overwrite: bool) -> Operand:
        view = view_of(array)
        return Operand(array, view, overwrite and view.writable and _is_nested(view))

    def as_result(self, shape: Shape, dtype: np.dtype[Any]) -> Operand | None:
        """Its start, if that may be overwritten by such a result."""
        view = self.view
        if not (self.destroyable and view.dtype == dtype and view.is_plain()):
            return None
        if view.shape == shape:
            return self
        if view.device == "cpu" and all(map(operator.ge, view.shape, shape)):
            return Operand.of(self.array[tuple(map(slice, shape))], True)
        return None

    def copied(self, shape: Shape, dtype: np.dtype[Any]) -> Operand:
        with on_device(self.array, self.view.device):
            return Operand.of(copy_as(self.array, self.view.shape, shape, dtype), True)


def _is_nested(view: View) -> bool:
    """Whether each stride steps over all that the smaller ones reach."""
    reach = 0
    for stride, extent in sorted(zip(map(abs, view.strides), view.shape, strict=True)):
        if extent > 1 and stride <= reach:
            return False
        reach += (extent - 1) * stride
    return True


def _integers(values: Any, name: str) -> list[int]:
    try:
        return [operator.index(value) for value in (values if np.iterable(values) else [values])]
    except TypeError:
        raise ArgumentError(f"{name} must be an integer or several, not {values!r}") from None


def lengths_and_axes(shape: Shape, s: Integers, axes: Integers) -> tuple[list[int], list[int]]:
    """The transform's length along every axis of the array, and the axes that are transformed."""
    ndim = len(shape)
    sizes = None if s is None else _integers(s, "s")
    if axes is not None:
        chosen = _integers(axes, "axes")
    else:
        chosen = list(range(0 if sizes is None else ndim - len(sizes), ndim))
    if any(not -ndim <= axis < ndim for axis in chosen) or len(chosen) > ndim:
        raise AxisError(f"s or axes names an axis that an array of {ndim} does not have")
    chosen = [axis % ndim for axis in chosen]
    if len(set(chosen)) < len(chosen):
        raise ArgumentError(f"the axes {chosen} must all differ")
    if sizes is not None and len(sizes) != len(chosen):
        raise ArgumentError(f"s has {len(sizes)} entries and axes {len(chosen)}; they must match")
    lengths = list(shape)
    for axis, size in zip(chosen, sizes or (), strict=False):
        if size != -1:
            lengths[axis] = size
    return lengths, chosen


def check_lengths(lengths: list[int], axes: list[int]) -> None:
    for axis in axes:
        if lengths[axis] < 1:
            raise ArgumentError(f"axis {axis} has {lengths[axis]} points; it needs at least 1")


def scale_for(norm: Norm, forward: bool, logical_size: int) -> float:
    if norm == "ortho":
        return 1 / math.sqrt(logical_size)
    if norm not in (None, "backward", "forward"):
        raise ArgumentError(f'norm is {norm!r}; it must be "backward", "ortho" or "forward"')
    return 1 / logical_size if (norm == "forward") == forward else 1.0


def types_for(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], np.dtype[Any]]:
    """The real and the complex type in which such data is transformed."""
    if dtype.char in "gG":
        raise UnsupportedError("there is no transform in long double; convert to float64")
    if dtype.char in "efF":
        return np.dtype(np.float32), np.dtype(np.complex64)
    return np.dtype(np.float64), np.dtype(np.complex128)


def transform(
    x: Operand,
    out: Any,
    kind: str,
    axis_kind: str,
    lengths: list[int],
    axes: list[int],
    scale: float,
    workers: int | None,
) -> Any:
    """In "r2c" and "c2r", the last of `axes` is halved."""
    real, complex_ = types_for(x.view.dtype)
    halved = axes[-1] if kind in ("r2c", "c2r") else None
    half = tuple(n // 2 + 1 if axis == halved else n for axis, n in enumerate(lengths))
    in_whole = half if kind == "c2r" else tuple(lengths)
    out_whole = half if kind == "r2c" else tuple(lengths)
    in_type = real if kind in ("r2c", "r2r") else complex_
    out_type = real if kind in ("c2r", "r2r") else complex_

    if len(lengths) > _native.MAX_DIMS:
        raise UnsupportedError(f"there are {len(lengths)} axes; the most is {_native.MAX_DIMS}")
    if out is None and in_type == out_type and (start := x.as_result(out_whole, out_type)):
        x, out = start, start.array
    elif out is None:
        out = empty_like(x.array, out_whole, out_type)
    target = _check_output(view_of(out), out_whole, out_type, x.view.device)
    if not all(out_whole):
        return out

    held = tuple(map(min, x.view.shape, in_whole))
    # The library pads a spectrum in its middle, and SciPy at its end.
    pads_spectrum = kind in ("c2c-backward", "c2r") and any(
        held[axis] < in_whole[axis] for axis in axes if axis != halved
    )
    if pads_spectrum or not all(held):
        held = in_whole
        x = x.copied(held, in_type)
    elif x.view.dtype != in_type or not x.view.is_plain():
        x = x.copied(held, in_type)

    flags = _native.DESTROY_INPUT if x.destroyable else 0
    coincide = (x.view.address, x.view.strides) == (target.address, target.strides)
    if coincide and x.view.shape == held and in_type == out_type:
        flags = _native.IN_PLACE
    elif _may_overlap(x.view, target):
        x, flags = x.copied(held, in_type), _native.DESTROY_INPUT
    device = _native.device_from_name(target.device)
    _core.solve(
        x.view.address,
        target.address,
        kind=KINDS[kind],
        is_double=real.itemsize == 8,
        axis_kind=AXES[axis_kind],
        ndim=len(lengths),
        lengths=tuple(lengths),
        axes=sum(1 << axis for axis in axes),
        halved=axes[-1],
        held=held,
        in_strides=_strides(x.view),
        out_strides=_strides(target),
        scale=scale,
        flags=flags,
        threads=threads_for(workers),
        backend=device.backend,
        index=device.index,
    )
    return out


def _strides(view: View) -> Shape:
    """In elements. An axis with one entry may have any stride, so it gets a fixed one."""
    size = view.dtype.itemsize
    return tuple(s // size if n > 1 else 1 for n, s in zip(view.shape, view.strides, strict=True))


def _may_overlap(a: View, b: View) -> bool:
    def bounds(view: View) -> tuple[int, int]:
        reaches = [(n - 1) * s for n, s in zip(view.shape, view.strides, strict=True)]
        below, above = sum(r for r in reaches if r < 0), sum(r for r in reaches if r > 0)
        return view.address + below, view.address + above + view.dtype.itemsize

    (a_start, a_end), (b_start, b_end) = bounds(a), bounds(b)
    return a_start < b_end and b_start < a_end


def _check_output(view: View, shape: Shape, dtype: np.dtype[Any], device: str) -> View:
    if view.shape != shape or view.dtype != dtype:
        raise ArgumentError(
            f"out has the shape {view.shape} and the type {view.dtype}; "
            f"the result has {shape} and {dtype}"
        )
    if all(shape) and not (view.device == device and view.writable and view.is_plain()):
        raise ArgumentError(
            f"the result needs a writable, aligned array on {device} whose strides are whole "
            "elements; pass one in out="
        )
    return view


def untransformed(x: Operand, out: Any) -> Any:
    """With no axes, SciPy gives its input back."""
    if out is None:
        return x.array
    with on_device(x.array, x.view.device):
        out[...] = x.array
    return out
