"""Fourier transforms of whole arrays, with the arguments of scipy.fft."""

from __future__ import annotations

import math
from typing import Any

from . import _core
from ._current import on_device
from ._errors import ArgumentError, UnsupportedError
from ._native import AXES, KINDS
from ._results import gives_complex, gives_real
from ._transform import (
    Integers,
    Norm,
    Operand,
    check_lengths,
    lengths_and_axes,
    on_host,
    scale_for,
    transform,
    types_for,
    untransformed,
)
from ._views import view_of

_DFT = AXES["dft"]


def _conjugate(array: Any) -> None:
    """In place, by operations that every array library has."""
    with on_device(array, view_of(array).device):
        imaginary = array.imag
        imaginary *= -1


def _fourier(
    kind: str,
    forward: bool,
    x: Any,
    s: Integers,
    axes: Integers,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    plan: None,
    out: Any,
) -> Any:
    if plan is not None:
        raise UnsupportedError("plan must be None; plans are cached, or use brickfft.Plan")
    x = on_host(x)
    result: Any = _core.transform(
        KINDS[kind], _DFT, forward, False, x, s, axes, norm, overwrite_x, workers, out
    )
    if result is not None:
        return result
    operand = Operand.of(x, overwrite_x)
    if kind == "r2c" and operand.view.dtype.kind == "c":
        raise TypeError("x must be real")
    lengths, chosen = lengths_and_axes(operand.view.shape, s, axes)
    if not chosen:
        if kind in ("r2c", "c2r"):
            raise ArgumentError("a real transform needs at least one axis")
        return untransformed(operand, out)
    if kind == "c2r" and s is None:
        lengths[chosen[-1]] = 2 * (lengths[chosen[-1]] - 1) or 1
    check_lengths(lengths, chosen)
    scale = scale_for(norm, forward, math.prod(lengths[axis] for axis in chosen))
    if kind == "c2r" and forward:
        operand = operand.copied(operand.view.shape, types_for(operand.view.dtype)[1])
        _conjugate(operand.array)
        # On a GPU, this orders the transform after the conjugation.
        operand = Operand.of(operand.array, True)
    result = transform(operand, out, kind, "dft", lengths, chosen, scale, workers)
    if kind == "r2c" and not forward:
        _conjugate(on_host(result))
    return result


@gives_complex
def fftn(
    x: Any,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.fftn`, on the device of `x`. `out` may name an array for the result."""
    return _fourier("c2c", True, x, s, axes, norm, overwrite_x, workers, plan, out)


@gives_complex
def ifftn(
    x: Any,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.ifftn`, on the device of `x`. `out` may name an array for the result."""
    return _fourier("c2c-backward", False, x, s, axes, norm, overwrite_x, workers, plan, out)


@gives_complex
def rfftn(
    x: Any,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.rfftn`, on the device of `x`. `out` may name an array for the result."""
    return _fourier("r2c", True, x, s, axes, norm, overwrite_x, workers, plan, out)


@gives_real
def irfftn(
    x: Any,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.irfftn`, on the device of `x`. `out` may name an array for the result."""
    return _fourier("c2r", False, x, s, axes, norm, overwrite_x, workers, plan, out)


@gives_real
def hfftn(
    x: Any,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.hfftn`, on the device of `x`. `out` may name an array for the result."""
    return _fourier("c2r", True, x, s, axes, norm, overwrite_x, workers, plan, out)


@gives_complex
def ihfftn(
    x: Any,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.ihfftn`, on the device of `x`. `out` may name an array for the result."""
    return _fourier("r2c", False, x, s, axes, norm, overwrite_x, workers, plan, out)
