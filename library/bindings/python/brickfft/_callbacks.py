"""Functions that run inside a transform, in the forms that Python has for them."""

from __future__ import annotations

import ctypes
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._bricks import Brick
from ._errors import ArgumentError
from ._native import MULTIPLIER, lib
from ._recipe import Recipe
from ._views import View, view_of

ROLES = ("load", "store", "multiply")

_capsule_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(
    ("PyCapsule_GetName", ctypes.pythonapi)
)
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)
_CTYPES_VALUES: Any = ctypes.Structure, ctypes.Union, ctypes.Array, ctypes._SimpleCData
_CTYPES_POINTERS: Any = (
    ctypes.c_void_p,
    ctypes.c_char_p,
    ctypes._Pointer,
    ctypes.CFUNCTYPE(None).__base__,
)


class Span(ctypes.Structure):
    """The C type bfft_span, for callbacks that are made with ctypes."""

    _fields_ = (
        ("buffer", ctypes.c_void_p),
        ("offset", ctypes.c_int64),
        ("stride", ctypes.c_int64),
        ("count", ctypes.c_int64),
        ("axis", ctypes.c_int),
        ("index", ctypes.c_int64 * 8),
    )


@dataclass(frozen=True, eq=False)
class Callback:
    """A callback with the data that it gets as its third argument.

    Args:
        function: On the CPU, a C function `void (const bfft_span *, void *values, void *data)`:
            from `brickfft.numba.callback`, a Numba cfunc, a pointer of ctypes or cffi, a
            `scipy.LowLevelCallable`, a capsule or an address. On a GPU, its source as a string,
            or its LTO-IR as bytes.
        data: A dense array on the brick's device, an object of ctypes or cffi, or an address.
    """

    function: Any
    data: Any = None


@dataclass(frozen=True, eq=False)
class Typed:
    """A compiled function whose types are known, so that a plan can check them."""

    compiled: Any
    values: np.dtype[Any]
    entries: int | None
    buffer: np.dtype[Any] | None
    data: np.dtype[Any] | None

    @property
    def address(self) -> int:
        return int(self.compiled.address)


def per_brick(given: Any, bricks: tuple[Brick, ...], side: int) -> list[Callback | None]:
    # A LowLevelCallable is a kind of tuple.
    items = given if type(given) in (list, tuple) else [given] * len(bricks)
    if len(items) != len(bricks):
        raise ArgumentError(
            f"{ROLES[side]} needs one callback, or one for each of {len(bricks)} bricks, not "
            f"{len(items)}; a function and its data go in a Callback"
        )
    return [
        item if item is None or isinstance(item, Callback) else Callback(item) for item in items
    ]


def bind(
    settings: ctypes.c_void_p,
    recipe: Recipe,
    side: int,
    index: int,
    brick: Brick,
    callback: Callback,
    buffer: View | None,
    stream: int | None,
) -> object:
    """Gives the callback to an execution, and returns what must live while that runs."""
    role, function, data = ROLES[side], callback.function, callback.data
    if _is_low_level_callable(function):
        function, data = function.function, function.user_data if data is None else data
    if isinstance(function, str | bytes) != (brick.device != "cpu"):
        wanted = "a compiled function" if brick.device == "cpu" else "source text or LTO-IR"
        raise ArgumentError(f"the {role} callback runs on {brick.device}, so it must be {wanted}")
    view, user = None, _pointer(data)
    if user is None:
        view = _data_view(data, brick, role, stream)
        user = view.address
    if isinstance(function, Typed) and all(brick.shape):
        # Only an array says what it holds.
        is_array = view is not None and not isinstance(data, _CTYPES_VALUES)
        _check_types(function, recipe, side, buffer, view if is_array else None, user)
    if isinstance(function, str):
        getattr(lib, f"bfft_exec_set_{role}_source")(settings, index, function.encode(), user)
    elif isinstance(function, bytes):
        getattr(lib, f"bfft_exec_set_{role}_ltoir")(settings, index, function, len(function), user)
    else:
        getattr(lib, f"bfft_exec_set_{role}")(settings, index, _entry(function, role), user)
    return view


def _is_low_level_callable(function: Any) -> bool:
    scipy = sys.modules.get("scipy")
    return scipy is not None and isinstance(function, scipy.LowLevelCallable)


def _is_cffi(value: Any) -> bool:
    return type(value).__module__ == "_cffi_backend"


def _pointer(value: Any) -> int | None:
    """None if the value is no pointer or address."""
    if value is None:
        return 0
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        if not 0 <= int(value) < 1 << 64:
            raise ArgumentError(f"{value} is not an address")
        return int(value)
    if type(value).__name__ == "PyCapsule":
        return int(_capsule_pointer(value, _capsule_name(value)))
    if _is_cffi(value):
        return int(sys.modules["_cffi_backend"].FFI().cast("uintptr_t", value))
    if isinstance(value, _CTYPES_POINTERS):
        return ctypes.cast(value, ctypes.c_void_p).value or 0
    return None


def _entry(function: Any, role: str) -> int:
    address = _pointer(getattr(function, "address", function))
    if address is None and role == "multiply" and hasattr(function, "shape"):
        raise TypeError("multiply takes a callback; stored values go in multiplier=")
    if address is None:
        raise TypeError(
            f"the {role} callback is a {type(function).__name__}, which C cannot call; compile it "
            "with brickfft.numba.callback, or pass a C function pointer"
        )
    # No code lies in the first page, so such a number is a slip and not an address.
    if address < 4096:
        raise ArgumentError(f"the {role} callback is at {address}, which is no function's address")
    return address


def _data_view(data: Any, brick: Brick, role: str, stream: int | None) -> View:
    name = f"the data of the {role} callback"
    if isinstance(data, _CTYPES_VALUES):
        data = np.frombuffer(data, np.uint8)
    try:
        view = view_of(data, stream)
    except TypeError:
        raise TypeError(
            f"{name} is a {type(data).__name__}; it must be an array, an object of ctypes or cffi, "
            "or an address"
        ) from None
    if not all(view.shape):
        return view
    if view.device != brick.device:
        raise ArgumentError(f"{name} is on {view.device}; the callback runs on {brick.device}")
    steps = [(n - 1) * stride for n, stride in zip(view.shape, view.strides, strict=True)]
    is_dense = sum(steps) == (math.prod(view.shape) - 1) * view.dtype.itemsize
    if not (is_dense and min(steps, default=0) >= 0) and view.strides != brick.strides:
        raise ArgumentError(f"{name} is not dense, and the callback gets only its address")
    return view


def _check_types(
    function: Typed, recipe: Recipe, side: int, buffer: View | None, data: View | None, user: int
) -> None:
    name = f"the {ROLES[side]} callback was compiled"
    if function.values != recipe.value_type(side):
        raise ArgumentError(
            f"{name} for values of {function.values}; the plan has {recipe.value_type(side)} there"
        )
    entries = recipe.entries if side == MULTIPLIER else None
    if function.entries != entries:
        raise ArgumentError(f"{name} with entries={function.entries}; the plan has {entries}")
    for what, wanted, view, address in (
        ("buffer", function.buffer, buffer, buffer.address if buffer else 0),
        ("data", function.data, data, user),
    ):
        if wanted is not None and (not address or (view and view.dtype != wanted)):
            found = view.dtype if view else "none"
            raise ArgumentError(f"{name} with {what}={wanted}, and was given {found}")
