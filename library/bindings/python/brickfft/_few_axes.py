"""SciPy's forms for one axis and for two."""

from __future__ import annotations

import operator
import warnings
from typing import Any, SupportsIndex

import numpy as np

from ._errors import ArgumentError
from ._fourier import fftn, hfftn, ifftn, ihfftn, irfftn, rfftn
from ._results import gives_alike, gives_complex, gives_real
from ._transform import Integers, Norm
from ._trigonometric import dctn, dstn, idctn, idstn


def _length(n: SupportsIndex | None) -> SupportsIndex | None:
    """Only in `s` does -1 stand for the array's own length."""
    if n is not None and operator.index(n) == -1:
        raise ArgumentError("n is -1; it must be at least 1")
    return n


def _axis(axis: Any, instead: str) -> Integers:
    """Release 0.1.0 took several axes here, so that still works."""
    if type(axis) is not int and (axis is None or np.iterable(axis)):
        warnings.warn(
            f"axis is {axis!r}, which SciPy refuses; for several axes call {instead}", stacklevel=3
        )
    return axis  # type: ignore[no-any-return]


@gives_complex
def fft(
    x: Any,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.fft`."""
    return fftn(x, _length(n), _axis(axis, "fftn"), norm, overwrite_x, workers, plan=plan, out=out)


@gives_complex
def fft2(
    x: Any,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.fft2`."""
    return fftn(x, s, axes, norm, overwrite_x, workers, plan=plan, out=out)


@gives_complex
def ifft(
    x: Any,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.ifft`."""
    return ifftn(
        x, _length(n), _axis(axis, "ifftn"), norm, overwrite_x, workers, plan=plan, out=out
    )


@gives_complex
def ifft2(
    x: Any,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.ifft2`."""
    return ifftn(x, s, axes, norm, overwrite_x, workers, plan=plan, out=out)


@gives_complex
def rfft(
    x: Any,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.rfft`."""
    return rfftn(
        x, _length(n), _axis(axis, "rfftn"), norm, overwrite_x, workers, plan=plan, out=out
    )


@gives_complex
def rfft2(
    x: Any,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.rfft2`."""
    return rfftn(x, s, axes, norm, overwrite_x, workers, plan=plan, out=out)


@gives_real
def irfft(
    x: Any,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.irfft`."""
    return irfftn(
        x, _length(n), _axis(axis, "irfftn"), norm, overwrite_x, workers, plan=plan, out=out
    )


@gives_real
def irfft2(
    x: Any,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.irfft2`."""
    return irfftn(x, s, axes, norm, overwrite_x, workers, plan=plan, out=out)


@gives_real
def hfft(
    x: Any,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.hfft`."""
    return hfftn(
        x, _length(n), _axis(axis, "hfftn"), norm, overwrite_x, workers, plan=plan, out=out
    )


@gives_real
def hfft2(
    x: Any,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.hfft2`."""
    return hfftn(x, s, axes, norm, overwrite_x, workers, plan=plan, out=out)


@gives_complex
def ihfft(
    x: Any,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.ihfft`."""
    return ihfftn(
        x, _length(n), _axis(axis, "ihfftn"), norm, overwrite_x, workers, plan=plan, out=out
    )


@gives_complex
def ihfft2(
    x: Any,
    s: Integers = None,
    axes: Integers = (-2, -1),
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    *,
    plan: None = None,
    out: Any = None,
) -> Any:
    """As `scipy.fft.ihfft2`."""
    return ihfftn(x, s, axes, norm, overwrite_x, workers, plan=plan, out=out)


@gives_alike
def dct(
    x: Any,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
) -> Any:
    """As `scipy.fft.dct`."""
    return dctn(
        x,
        type,
        _length(n),
        _axis(axis, "dctn"),
        norm,
        overwrite_x,
        workers,
        orthogonalize=orthogonalize,
        out=out,
    )


@gives_alike
def idct(
    x: Any,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
) -> Any:
    """As `scipy.fft.idct`."""
    return idctn(
        x,
        type,
        _length(n),
        _axis(axis, "idctn"),
        norm,
        overwrite_x,
        workers,
        orthogonalize=orthogonalize,
        out=out,
    )


@gives_alike
def dst(
    x: Any,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
) -> Any:
    """As `scipy.fft.dst`."""
    return dstn(
        x,
        type,
        _length(n),
        _axis(axis, "dstn"),
        norm,
        overwrite_x,
        workers,
        orthogonalize=orthogonalize,
        out=out,
    )


@gives_alike
def idst(
    x: Any,
    type: int = 2,
    n: SupportsIndex | None = None,
    axis: int = -1,
    norm: Norm = None,
    overwrite_x: bool = False,
    workers: int | None = None,
    orthogonalize: bool | None = None,
    *,
    out: Any = None,
) -> Any:
    """As `scipy.fft.idst`."""
    return idstn(
        x,
        type,
        _length(n),
        _axis(axis, "idstn"),
        norm,
        overwrite_x,
        workers,
        orthogonalize=orthogonalize,
        out=out,
    )
