"""What the functions that follow SciPy return, for type checkers. Nothing here acts on a call."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, overload

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    Complex = np.complexfloating[Any, Any]
    Single = np.float16 | np.float32
    Double = np.float64 | np.integer[Any] | np.bool_


class _HasDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


class _HasCudaInterface(Protocol):
    @property
    def __cuda_array_interface__(self) -> Any: ...


P = ParamSpec("P")
# Such an array gives one of its own kind if it is on a GPU, and otherwise one of NumPy's.
Foreign = TypeVar("Foreign", bound=_HasDLPack | _HasCudaInterface)
FromSingle = TypeVar("FromSingle", bound=np.generic)
FromDouble = TypeVar("FromDouble", bound=np.generic)
FromComplexSingle = TypeVar("FromComplexSingle", bound=np.generic)
FromComplexDouble = TypeVar("FromComplexDouble", bound=np.generic)
FromOther = TypeVar("FromOther", bound=np.generic)


class Function(
    Protocol[P, FromSingle, FromDouble, FromComplexSingle, FromComplexDouble, FromOther]
):
    __name__: str

    @overload
    def __call__(self, x: NDArray[Double], *a: P.args, **k: P.kwargs) -> NDArray[FromDouble]: ...
    @overload
    def __call__(self, x: NDArray[Single], *a: P.args, **k: P.kwargs) -> NDArray[FromSingle]: ...
    @overload
    def __call__(
        self, x: NDArray[np.complex128], *a: P.args, **k: P.kwargs
    ) -> NDArray[FromComplexDouble]: ...
    @overload
    def __call__(
        self, x: NDArray[np.complex64], *a: P.args, **k: P.kwargs
    ) -> NDArray[FromComplexSingle]: ...
    @overload
    def __call__(self, x: NDArray[Any], *a: P.args, **k: P.kwargs) -> NDArray[FromOther]: ...
    @overload
    def __call__(self, x: Foreign, *a: P.args, **k: P.kwargs) -> Foreign | NDArray[FromOther]: ...
    @overload
    def __call__(self, x: ArrayLike, *a: P.args, **k: P.kwargs) -> NDArray[FromOther]: ...


def gives_complex(
    function: Callable[Concatenate[Any, P], Any],
) -> Function[P, np.complex64, np.complex128, np.complex64, np.complex128, Complex]:
    return function  # type: ignore[return-value]


def gives_real(
    function: Callable[Concatenate[Any, P], Any],
) -> Function[P, np.float32, np.float64, np.float32, np.float64, np.floating[Any]]:
    return function  # type: ignore[return-value]


def gives_alike(
    function: Callable[Concatenate[Any, P], Any],
) -> Function[P, np.float32, np.float64, np.complex64, np.complex128, np.inexact[Any]]:
    return function  # type: ignore[return-value]
