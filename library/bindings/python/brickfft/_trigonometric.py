"""Cosine and sine transforms of whole arrays, with the arguments of scipy.fft."""

from __future__ import annotations

import math
from typing import Any

from . import _core
from ._current import on_device
from ._errors import ArgumentError
from ._native import AXES, KINDS
from ._results import gives_alike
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

_R2R = KINDS["r2r"]
# The entries of a line that are weighted to make its matrix orthogonal.
_WEIGHTED_INPUTS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}
_WEIGHTED_OUTPUTS = {"dct1": (0, -1), "dct2": (0,), "dst2": (-1,)}


def _weigh(array: Any, device: str, axes: list[int], entries: tuple[int, ...], by: float) -> None:
    with on_device(array, device):
        for axis in axes:
            for entry in entries:
                array[(*[slice(None)] * axis, entry, ...)] *= by


def _trigonometric(
    family: str,
    forward: bool,
    x: Any,
    type: int,
    s: Integers,
    axes: Integers,
    norm: Norm,
    overwrite_x: bool,
    workers: int | None,
    orthogonalize: bool | None,
    out: Any,
) -> Any:
    if type not in (1, 2, 3, 4):
        raise ArgumentError(f"type is {type!r}; it must be 1, 2, 3 or 4")
    name = f"{family}{int(type) if forward or type in (1, 4) else 5 - int(type)}"
    orthogonalize = bool(norm == "ortho" if orthogonalize is None else orthogonalize)
    x = on_host(x)
    result: Any = _core.transform(
        _R2R, AXES[name], forward, orthogonalize, x, s, axes, norm, overwrite_x, workers, out
    )
    if result is not None:
        return result
    operand = Operand.of(x, overwrite_x)
    lengths, chosen = lengths_and_axes(operand.view.shape, s, axes)
    if not chosen:
        return untransformed(operand, out)
    check_lengths(lengths, chosen)
    if name == "dct1" and any(lengths[axis] < 2 for axis in chosen):
        raise ArgumentError("a DCT of type 1 needs at least 2 points on each axis")
    extra = {"dct1": -1, "dst1": 1}.get(name, 0)
    scale = scale_for(norm, forward, math.prod(2 * (lengths[axis] + extra) for axis in chosen))
    device, is_complex = operand.view.device, operand.view.dtype.kind == "c"
    if orthogonalize and name in _WEIGHTED_INPUTS:
        shape, dtype = tuple(lengths), types_for(operand.view.dtype)[is_complex]
        start = operand.as_result(shape, dtype) if out is None else None
        operand = start or operand.copied(shape, dtype)
        _weigh(operand.array, device, chosen, _WEIGHTED_INPUTS[name], math.sqrt(2))
        # On a GPU, this orders the transform after the weights.
        operand = Operand.of(operand.array, True)
    kind = "c2c" if is_complex else "r2r"
    result = transform(operand, out, kind, name, lengths, chosen, scale, workers)
    if orthogonalize:
        _weigh(on_host(result), device, chosen, _WEIGHTED_OUTPUTS.get(name, ()), math.sqrt(0.5))
    return result


@gives_alike
def dctn(
    x: Any,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    orthogonalize: bool | None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.dctn`, on the device of `x`. `out` may name an array for the result."""
    return _trigonometric(
        "dct", True, x, type, s, axes, norm, overwrite_x, workers, orthogonalize, out
    )


@gives_alike
def idctn(
    x: Any,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
) -> Any:
    """As `scipy.fft.idctn`, on the device of `x`. `out` may name an array for the result."""
    return _trigonometric(
        "dct", False, x, type, s, axes, norm, overwrite_x, workers, orthogonalize, out
    )


@gives_alike
def dstn(
    x: Any,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
) -> Any:
    """As `scipy.fft.dstn`, on the device of `x`. `out` may name an array for the result."""
    return _trigonometric(
        "dst", True, x, type, s, axes, norm, overwrite_x, workers, orthogonalize, out
    )


@gives_alike
def idstn(
    x: Any,
    type: int = 2,
    s: Integers = None,
    axes: Integers = None,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
) -> Any:
    """As `scipy.fft.idstn`, on the device of `x`. `out` may name an array for the result."""
    return _trigonometric(
        "dst", False, x, type, s, axes, norm, overwrite_x, workers, orthogonalize, out
    )
