"""A bfft_desc, which lives only until its plan is made."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import numpy as np

from . import _native
from ._errors import ArgumentError, UnsupportedError
from ._native import MAX_DIMS, CBrick, CList, Device, choose, integer, lib
from ._recipe import Indices, Recipe, axis_number
from ._sides import Box, Layout, Side
from ._views import Shape


class Description:
    def __init__(self) -> None:
        self.handle = ctypes.c_void_p()

    def __enter__(self) -> Description:
        return self

    def __exit__(self, *_: object) -> None:
        lib.bfft_desc_destroy(self.handle)

    def create(self, kind: int, real_bytes: int, lengths: Shape) -> None:
        if len(lengths) > MAX_DIMS:
            raise UnsupportedError(f"there are {len(lengths)} axes; the most is {MAX_DIMS}")
        values = (ctypes.c_int64 * len(lengths))(*(integer(n, "a length") for n in lengths))
        lib.bfft_desc_create(self.handle, kind, real_bytes == 8, len(lengths), values)

    def follow(self, recipe: Recipe) -> None:
        """Describes all but the layouts."""
        self.create(_native.KINDS[recipe.kind], recipe.real.itemsize, recipe.shape)
        self.set_axes([_native.AXES[kind] for kind in recipe.axis_kinds])
        for axis, kind in enumerate(recipe.axis_kinds):
            lib.bfft_desc_set_shared_axis(self.handle, axis, kind == "shared")
        if recipe.halved_axis is not None:
            lib.bfft_desc_set_halved_axis(self.handle, recipe.halved_axis)
        if recipe.convolution is not None:
            lib.bfft_desc_set_convolution(self.handle, _native.MULTIPLIERS[recipe.convolution])
        lib.bfft_desc_set_exchange_format(self.handle, _native.FORMATS[recipe.exchange_format])
        for side, storage in enumerate(recipe.sides):
            self.set_extents(side, storage.shape, recipe.whole(side))
            lib.bfft_desc_set_format(self.handle, side, _native.FORMATS[storage.format])
            lib.bfft_desc_set_planar(self.handle, side, storage.planar)
            for axis, (widths, wraps) in enumerate(zip(storage.ghosts, storage.wraps, strict=True)):
                lib.bfft_desc_set_ghosts(self.handle, side, axis, *widths, wraps)
        self.set_scale_and_flags(recipe)

    def set_scale_and_flags(self, recipe: Recipe) -> None:
        lib.bfft_desc_set_scale(self.handle, recipe.scale)
        lib.bfft_desc_set_flags(self.handle, recipe.flags)

    def set_axes(self, kinds: Sequence[int]) -> None:
        for axis, kind in enumerate(kinds):
            lib.bfft_desc_set_axis(self.handle, axis, kind)

    def set_extents(self, side: int, extents: Shape, whole: Shape) -> None:
        for axis, (extent, length) in enumerate(zip(extents, whole, strict=True)):
            if extent != length:
                lib.bfft_desc_set_extent(self.handle, side, axis, extent)

    def set_options(self, options: Mapping[str, object]) -> None:
        for name, value in options.items():
            text = ("on" if value else "off") if isinstance(value, bool) else str(value)
            lib.bfft_desc_set_option(self.handle, name.encode(), os.fsencode(text))

    def set_devices(self, devices: Sequence[Device]) -> None:
        lib.bfft_desc_set_devices(self.handle, len(devices), (Device * len(devices))(*devices))

    def set_nccl_comms(self, comms: Mapping[str, int]) -> None:
        for name, comm in comms.items():
            device = _native.device_from_name(name)
            lib.bfft_desc_set_nccl_comm(self.handle, device, integer(comm, "an ncclComm_t"))

    def set_side(self, recipe: Recipe, number: int, side: Side, devices: Sequence[Device]) -> None:
        storage, (dtype, parts) = recipe.sides[number], recipe.element(number)
        whole: Any = side.whole_axes
        for axis in whole if np.iterable(whole) else [whole]:
            axis = axis_number(axis, len(recipe.shape), "a whole axis")
            lib.bfft_desc_set_whole_axis(self.handle, number, axis, True)
        element = np.dtype((dtype, parts)) if parts > 1 else dtype
        if not storage.modes:
            self.lay_out(number, side.layout, storage.shape, element, devices)
            return
        lists = zip(side._lists(), storage.modes, _one_each(devices, storage.modes), strict=True)
        for modes, indices, device in lists:
            strides = _element_strides(modes.strides, recipe.array_axes(True), element, "Modes")
            self.add_list(number, indices, strides, device)

    def add_list(self, side: int, indices: Indices, strides: Any, device: Device) -> None:
        count, width = indices.shape
        lib.bfft_desc_add_list(
            self.handle, side, CList(count, width, indices.ctypes.data, strides, device)
        )

    def lay_out(
        self,
        side: int,
        layout: Layout,
        extents: Shape,
        element: np.dtype[Any],
        devices: Sequence[Device],
    ) -> None:
        if isinstance(layout, str):
            lib.bfft_desc_set_layout(self.handle, side, choose(layout, _native.LAYOUTS, "a layout"))
            return
        given: Any = layout
        items: list[Any] = list(given) if np.iterable(given) else [given]
        if not all(
            isinstance(item, Box | slice | SupportsIndex) and not np.iterable(item)
            for item in items
        ):
            raise ArgumentError(
                "a layout is a name, a grid of integers, or Box or Modes, alone or in a list; the "
                "indices of modes go in Modes()"
            )
        if items and all(isinstance(item, slice) for item in items):
            items = [Box(items)]
        if all(isinstance(item, Box) for item in items):
            for box, device in zip(items, _one_each(devices, items), strict=True):
                lib.bfft_desc_add_brick(self.handle, side, _c_brick(box, extents, element, device))
        elif len(items) == len(extents):
            parts = (ctypes.c_int * len(items))(*(integer(n, "a grid's count", 32) for n in items))
            lib.bfft_desc_set_grid(self.handle, side, parts)
        else:
            raise ArgumentError(f"the grid {layout} needs a count for each of {len(extents)} axes")

    def make_plan(self) -> int:
        plan = ctypes.c_void_p()
        lib.bfft_plan_create(plan, self.handle)
        return plan.value or 0


def _one_each(devices: Sequence[Device], bricks: Sequence[object]) -> list[Device]:
    if bricks and len(devices) not in (1, len(bricks)):
        raise ArgumentError(f"{len(bricks)} bricks need one device or one each, not {len(devices)}")
    return [devices[index % len(devices)] for index in range(len(bricks))]


def _c_brick(box: Box, extents: Shape, element: np.dtype[Any], device: Device) -> CBrick:
    if len(box.slices) != len(extents):
        raise ArgumentError(f"{box} needs a slice for each of {len(extents)} axes")
    strides = _element_strides(box.strides, range(len(extents)), element, str(box))
    brick = CBrick(stride=strides, device=device)
    for axis, (part, extent) in enumerate(zip(box.slices, extents, strict=True)):
        start, stop, step = part.indices(extent)
        if any(end is not None and not 0 <= end <= extent for end in (part.start, part.stop)):
            raise ArgumentError(f"on axis {axis}, {box} needs bounds from 0 to {extent}")
        if step != 1:
            raise ArgumentError(f"on axis {axis}, {box} needs a step of 1")
        brick.lower[axis], brick.upper[axis] = start, max(start, stop)
    return brick


def _element_strides(
    given: Sequence[int] | None, axes: Sequence[int], element: np.dtype[Any], what: str
) -> ctypes.Array[ctypes.c_int64]:
    """`given` is in bytes, for those axes of the plan that the array has."""
    strides = (ctypes.c_int64 * MAX_DIMS)()
    if given is None:
        return strides
    if element.shape and tuple(given[len(axes) :]) == (element.base.itemsize,):
        given = given[:-1]
    if len(given) != len(axes) or any(stride % element.itemsize for stride in given):
        raise ArgumentError(
            f"{what} needs a stride for each of {len(axes)} axes, which is a multiple of "
            f"{element.itemsize} bytes"
        )
    for axis, stride in zip(axes, given, strict=True):
        strides[axis] = integer(stride // element.itemsize, "a stride")
    return strides
