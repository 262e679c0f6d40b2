"""For JAX: the functions of `jax.numpy.fft`, cosines and sines, and a differentiable Plan.

All have derivatives of any order in both modes, and work under `jax.jit` and `jax.vmap`.
"""

from __future__ import annotations

import ctypes
import weakref
from collections.abc import Sequence
from typing import Any

import jax
from jax import Array
from jax.typing import ArrayLike

from . import _jax_primitives, _plan
from ._frameworks import DifferentiablePlan, lib
from ._jax_primitives import transform as _transform
from ._linear import one_axis

__all__ = [
    "Plan",
    "dctn",
    "dstn",
    "fft",
    "fft2",
    "fftn",
    "idctn",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

_Integers = Sequence[int] | None


class Plan(DifferentiablePlan):
    """A `brickfft.Plan` for JAX's arrays, with the same arguments.

    With `comm`, a derivative is collective too, and is that of the sum of all ranks' results.

    Attributes:
        input, output, multipliers: This process's bricks.
    """

    def __init__(
        self,
        shape: int | Sequence[int],
        kind: str = "c2c",
        dtype: Any = "float64",
        **arguments: Any,
    ) -> None:
        super().__init__(shape, kind, dtype, arguments)

    def _own_objection(self, plan: _plan.Plan) -> str | None:
        if jax.dtypes.canonicalize_dtype(plan._recipe.real) != plan._recipe.real:
            return "is in double precision, which JAX has only with jax_enable_x64"
        if plan._comm is not None:
            from mpi4py import MPI

            if MPI.Query_thread() < MPI.THREAD_MULTIPLE:
                return "would run on XLA's threads, so MPI needs MPI_THREAD_MULTIPLE"
        return None

    def _register(self) -> None:
        self._numbers: list[int] = []
        # It holds the plans, so that they cannot be freed while they are lent.
        self._recall = weakref.finalize(self, _recall, self._numbers, self._plans)
        self._recall.atexit = False
        for plan in self._plans:
            number = ctypes.c_int64()
            lib.bfft_frameworks_lend(plan._handle(), number)
            self._numbers.append(number.value)

    def _settle(self) -> None:
        jax.effects_barrier()

    def execute(
        self, x: ArrayLike, *, multiplier: ArrayLike | Sequence[ArrayLike] | None = None
    ) -> Array:
        """This process's brick of the output."""
        self._plans[0]._handle()
        return _jax_primitives.execute(x, self, self._multipliers_of(multiplier))

    def close(self) -> None:
        """Waits for this thread's executions, and frees the plan. It is collective."""
        try:
            self._settle()
        finally:
            self._recall()
            for plan in self._plans:
                plan.close()


def _recall(numbers: list[int], plans: list[_plan.Plan]) -> None:
    for number in numbers:
        lib.bfft_frameworks_recall(number)


def fft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """As `jax.numpy.fft.fft`."""
    return _transform(a, "fft", 0, n, one_axis(axis), norm)


def fft2(
    a: ArrayLike, s: _Integers = None, axes: Sequence[int] = (-2, -1), norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.fft2`."""
    return _transform(a, "fft", 0, s, axes, norm)


def fftn(
    a: ArrayLike, s: _Integers = None, axes: _Integers = None, norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.fftn`."""
    return _transform(a, "fft", 0, s, axes, norm)


def ifft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """As `jax.numpy.fft.ifft`."""
    return _transform(a, "ifft", 0, n, one_axis(axis), norm)


def ifft2(
    a: ArrayLike, s: _Integers = None, axes: Sequence[int] = (-2, -1), norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.ifft2`."""
    return _transform(a, "ifft", 0, s, axes, norm)


def ifftn(
    a: ArrayLike, s: _Integers = None, axes: _Integers = None, norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.ifftn`."""
    return _transform(a, "ifft", 0, s, axes, norm)


def rfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """As `jax.numpy.fft.rfft`."""
    return _transform(a, "rfft", 0, n, one_axis(axis), norm)


def rfft2(
    a: ArrayLike, s: _Integers = None, axes: Sequence[int] = (-2, -1), norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.rfft2`."""
    return _transform(a, "rfft", 0, s, axes, norm)


def rfftn(
    a: ArrayLike, s: _Integers = None, axes: _Integers = None, norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.rfftn`."""
    return _transform(a, "rfft", 0, s, axes, norm)


def irfft(a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None) -> Array:
    """As `jax.numpy.fft.irfft`."""
    return _transform(a, "irfft", 0, n, one_axis(axis), norm)


def irfft2(
    a: ArrayLike, s: _Integers = None, axes: Sequence[int] = (-2, -1), norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.irfft2`."""
    return _transform(a, "irfft", 0, s, axes, norm)


def irfftn(
    a: ArrayLike, s: _Integers = None, axes: _Integers = None, norm: str | None = None
) -> Array:
    """As `jax.numpy.fft.irfftn`."""
    return _transform(a, "irfft", 0, s, axes, norm)


def dctn(
    x: ArrayLike,
    type: int = 2,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
) -> Array:
    """As `scipy.fft.dctn`."""
    return _transform(x, "dct", type, s, axes, norm)


def idctn(
    x: ArrayLike,
    type: int = 2,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
) -> Array:
    """As `scipy.fft.idctn`."""
    return _transform(x, "idct", type, s, axes, norm)


def dstn(
    x: ArrayLike,
    type: int = 2,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
) -> Array:
    """As `scipy.fft.dstn`."""
    return _transform(x, "dst", type, s, axes, norm)


def idstn(
    x: ArrayLike,
    type: int = 2,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
) -> Array:
    """As `scipy.fft.idstn`."""
    return _transform(x, "idst", type, s, axes, norm)
