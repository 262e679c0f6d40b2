"""The parts of a field that one process holds."""

from __future__ import annotations

import ctypes
import math
import weakref
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ._errors import ArgumentError
from ._geometry import Array, Place
from ._native import INPUT, MULTIPLIER, OUTPUT, CBrick, device_name, lib
from ._recipe import Recipe
from ._views import Shape, View

_CACHE_LINE = 64
# What Brick.empty has allocated, by address and size.
_allocations: weakref.WeakValueDictionary[tuple[int, int], np.ndarray[Any, Any]]
_allocations = weakref.WeakValueDictionary()


@dataclass(frozen=True)
class Brick:
    """The array that a plan expects for one part of a field: `field[brick.slices]`.

    `shape` counts any ghosts. `strides` are in bytes. `nbytes` reaches from the lowest address past
    the highest, and in place it has room for both sides. For `Modes`, `slices` counts the list.
    """

    slices: tuple[slice, ...]
    shape: Shape
    strides: Shape
    dtype: np.dtype[Any]
    device: str
    nbytes: int
    # How many of those bytes negative strides put before the first element.
    _below: int = field(default=0, repr=False)
    _place: Place | None = field(default=None, repr=False, compare=False)

    @property
    def interior(self) -> tuple[slice, ...]:
        """The part of the array that is not ghosts: `array[brick.interior]`."""
        extents = [part.stop - part.start for part in self.slices]
        return tuple(
            slice(before, before + extent)
            for extent, before in zip(extents, self._ghosts_before(), strict=True)
        )

    def empty(self) -> np.ndarray[Any, Any]:
        """A NumPy array that suits a brick on the CPU."""
        if self.device != "cpu":
            raise ArgumentError(
                f"the brick is on {self.device}, so allocate it with your GPU array library"
            )
        owner = np.empty(self.nbytes + _CACHE_LINE, np.uint8)
        offset = -owner.ctypes.data % _CACHE_LINE + self._below
        _allocations[owner.ctypes.data + offset, self.nbytes] = owner
        return np.ndarray(self.shape, self.dtype, owner, offset, self.strides)

    def wavenumbers(self, size: float | Sequence[float] = 2 * math.pi) -> tuple[Array, ...]:
        """For each transformed axis of a spectrum, a NumPy array that broadcasts to the brick.

        `size` is the domain's, for all those axes or for each: the period of a DFT axis, or the
        distance between the walls of a cosine or sine. By default a DFT's are whole numbers.
        """
        return self._placed().wavenumbers(size)

    def coordinates(self, size: float | Sequence[float] = 2 * math.pi) -> tuple[Array, ...]:
        """Likewise in real space, from 0 towards `size`. Those of ghosts do not wrap."""
        return self._placed().coordinates(size)

    def weights(self) -> Array:
        """Those of Parseval's sum, `weights * abs(array)**2`, which broadcast to the brick.

        Over all bricks, an unscaled transform multiplies that sum by its logical size. A mode that
        also stands for its conjugate has the weight 2, an entry on a wall 1/2, and a ghost 0.
        """
        return self._placed().weights()

    def _weights(self) -> Array:
        return self._placed().multiplicities()

    def _placed(self) -> Place:
        if self._place is None:
            raise ArgumentError("this brick does not come from a plan")
        return self._place

    def _ghosts_before(self) -> list[int]:
        if self._place is None or self._place.storage.modes or not all(self.shape):
            return [0] * len(self.slices)
        return [before for before, _ in self._place.storage.ghosts]


def read_bricks(plan: int, recipe: Recipe, side: int) -> tuple[Brick, ...]:
    return tuple(
        _read_brick(plan, recipe, side, index)
        for index in range(lib.bfft_plan_brick_count(plan, side))
    )


def _read_brick(plan: int, recipe: Recipe, side: int, index: int) -> Brick:
    brick, nbytes = c_brick(plan, side, index), ctypes.c_int64()
    lib.bfft_plan_get_buffer_bytes(plan, side, index, nbytes)
    dtype, parts = recipe.element(side)
    box, spans = _box(brick, recipe, side), _spans(brick, recipe, side)
    axes = recipe.array_axes(bool(recipe.storage(side).modes))
    shape = tuple(len(spans[axis]) for axis in axes)
    strides = tuple(brick.stride[axis] * parts * dtype.itemsize for axis in axes)
    sharers = (INPUT, OUTPUT) if recipe.in_place and side != MULTIPLIER else (side,)
    return Brick(
        tuple(slice(box[axis].start, box[axis].stop) for axis in axes),
        shape if parts == 1 else (*shape, parts),
        strides if parts == 1 else (*strides, dtype.itemsize),
        dtype,
        device_name(brick.device),
        nbytes.value,
        max(_bytes_below(plan, recipe, sharer, index) for sharer in sharers),
        Place(recipe, side, index, spans),
    )


def c_brick(plan: int, side: int, index: int) -> CBrick:
    brick = CBrick()
    lib.bfft_plan_get_brick(plan, side, index, brick)
    return brick


def _box(brick: CBrick, recipe: Recipe, side: int) -> tuple[range, ...]:
    """Where a multiplier is shared, its array has only the one entry that is stored."""
    return tuple(
        range(min(upper - lower, 1))
        if side == MULTIPLIER and kind in ("shared", "coupled")
        else range(lower, upper)
        for lower, upper, kind in zip(brick.lower, brick.upper, recipe.axis_kinds, strict=False)
    )


def _spans(brick: CBrick, recipe: Recipe, side: int) -> tuple[range, ...]:
    box = _box(brick, recipe, side)
    if not all(box):
        return box
    return tuple(
        range(part.start - before, part.stop + after)
        for part, (before, after) in zip(box, recipe.storage(side).ghosts, strict=True)
    )


def _bytes_below(plan: int, recipe: Recipe, side: int, index: int) -> int:
    brick = c_brick(plan, side, index)
    spans, (dtype, parts) = _spans(brick, recipe, side), recipe.element(side)
    if not all(spans):
        return 0
    axes = zip(spans, brick.stride, strict=False)
    below: int = sum((len(span) - 1) * max(-stride, 0) for span, stride in axes)
    return below * parts * dtype.itemsize


def check_view(view: View, brick: Brick, name: str, written: bool) -> None:
    is_bits = brick.dtype == np.uint16 and view.dtype.name == "bfloat16"
    if view.shape != brick.shape or (view.dtype != brick.dtype and not is_bits):
        raise ArgumentError(
            f"{name} has the shape {view.shape} and the type {view.dtype}; "
            f"the plan needs {brick.shape} and {brick.dtype}"
        )
    _check_memory(view, brick.strides, brick.device, name, written)


def check_callbacks_view(view: View, brick: Brick, name: str, written: bool) -> None:
    """A callback's buffer may hold any type, but spans count in the brick's strides."""
    ndim = len(brick.slices)
    if view.shape != brick.shape[:ndim]:
        if view.shape != brick.shape:
            raise ArgumentError(
                f"{name} has the shape {view.shape}; the plan needs {brick.shape[:ndim]}. Give "
                "the callback any other array as its data"
            )
        return check_view(view, brick, name, written)
    element_bytes = brick.dtype.itemsize * math.prod(brick.shape[ndim:])
    strides = tuple(s // element_bytes * view.dtype.itemsize for s in brick.strides[:ndim])
    _check_memory(view, strides, brick.device, name, written)


def _check_memory(view: View, strides: Shape, device: str, name: str, written: bool) -> None:
    if not all(view.shape):
        return
    if view.device != device:
        raise ArgumentError(f"{name} is on {view.device}; the plan needs it on {device}")
    if view.strides != strides and any(
        extent > 1 and have != want
        for extent, have, want in zip(view.shape, view.strides, strides, strict=True)
    ):
        raise ArgumentError(
            f"{name} has the strides {view.strides}; the plan needs {strides}. Allocate it "
            "with the brick's empty(), or give the plan a Box with the array's strides"
        )
    if written and not view.writable:
        raise ArgumentError(f"{name} is read-only, and the plan writes to it")


def view_in_place(array: Any, brick: Brick) -> np.ndarray[Any, Any]:
    """The output of an in-place plan, in memory that is known to be its input's to use."""
    if not isinstance(array, np.ndarray):
        raise ArgumentError("in place, an array that is not NumPy's needs its output view in out=")
    if not all(brick.shape) or not array.size:
        return brick.empty()
    if (array.shape, array.strides, array.dtype) == (brick.shape, brick.strides, brick.dtype):
        return array
    if array.flags.forc and array.nbytes >= brick.nbytes and not brick._below:
        return np.ndarray(brick.shape, brick.dtype, array.ravel("K"), strides=brick.strides)
    owner = _allocations.get((array.ctypes.data, brick.nbytes))
    if owner is None:
        raise ArgumentError(
            f"in place, the input needs {brick.nbytes} bytes of its own; allocate it with the "
            "brick's empty(), or pass the output's view of the memory in out="
        )
    offset = array.ctypes.data - owner.ctypes.data
    return np.ndarray(brick.shape, brick.dtype, owner, offset, brick.strides)
