"""The arguments of one execution: checked against the bricks, and handed to the library."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Any

from . import _callbacks, _core, _native
from ._allocation import empty_like
from ._bricks import Brick, check_callbacks_view, check_view, view_in_place
from ._callbacks import ROLES, Callback
from ._current import on_device
from ._errors import ArgumentError
from ._native import INPUT, MULTIPLIER, OUTPUT, device_from_name, device_name, integer, lib
from ._recipe import SIDE_NAMES, Recipe
from ._views import View, view_of

WORK_ALIGNMENT = 256
Streams = int | Mapping[str, int] | None
_NAMES = tuple(f"the {name}" for name in SIDE_NAMES)


class Execution:
    """It holds every view that the library points at, so it must outlive the call."""

    def __init__(self, plan: int, recipe: Recipe, bricks: Sequence[tuple[Brick, ...]]) -> None:
        self.plan, self.recipe, self.bricks = plan, recipe, bricks
        self.handle = ctypes.c_void_p()
        self.streams: dict[str, int] = {}
        self.views: list[list[View | None]] = [[], [], []]
        self.imaginary_views: list[View | None] = []
        # What is easily a temporary, by identity: the plan keeps it while a stream runs.
        self.borrowed: dict[int, object] = {}

    def settings(self) -> ctypes.c_void_p:
        if not self.handle:
            lib.bfft_exec_create(self.handle, self.plan)
        return self.handle

    def close(self) -> None:
        if self.handle:
            lib.bfft_exec_destroy(self.handle)

    def set_streams(self, stream: int | Mapping[str, int]) -> None:
        if not isinstance(stream, Mapping):
            devices = {brick.device for brick in self.bricks[INPUT] + self.bricks[OUTPUT]}
            if len(devices) > 1:
                raise ArgumentError(
                    "one stream is for a plan with one device in this process; pass a dict, such "
                    "as {'cuda:0': first, 'cuda:1': second}"
                )
            stream = dict.fromkeys(devices, stream)
        for name, given in stream.items():
            device, handle = device_from_name(name), integer(given, "stream")
            lib.bfft_exec_set_stream(self.settings(), device, handle)
            self.streams[device_name(device)] = handle

    def set_work(self, work: Any) -> None:
        if not self.recipe.flags & _native.USER_WORK:
            raise ArgumentError("work needs a plan that was made with user_work=True")
        if not isinstance(work, Mapping):
            work = {view_of(work, self._any_stream()).device: work}
        for name, array in work.items():
            device = device_from_name(name)
            view = view_of(array, self.streams.get(device_name(device)))
            is_dense = len(view.shape) == 1 and view.strides[0] == view.dtype.itemsize
            if view.device != device_name(device) or not view.writable or not is_dense:
                raise ArgumentError(f"work needs a dense, writable array of one axis on {name}")
            skipped = -view.address % WORK_ALIGNMENT
            size = max(view.shape[0] * view.dtype.itemsize - skipped, 0)
            lib.bfft_exec_set_work_buffer(self.settings(), device, view.address + skipped, size)
            self.borrowed[id(array)] = array, view

    def _any_stream(self) -> int | None:
        return next(iter(self.streams.values()), None)

    def set_side(self, side: int, arrays: Any, given_callbacks: Any) -> None:
        bricks, name = self.bricks[side], _NAMES[side]
        if (
            side == MULTIPLIER
            and not self.recipe.convolution
            and (given_callbacks is not None or _per_brick(arrays, False))
        ):
            raise ArgumentError("multiplier and multiply need a plan with convolution=")
        callbacks = self._callbacks(side, given_callbacks)
        planar = side != MULTIPLIER and self.recipe.sides[side].planar
        given = _per_brick(arrays, planar)
        if arrays is None and (given_callbacks is not None or side == MULTIPLIER):
            given = [None] * len(bricks)
        if len(given) != len(bricks):
            raise ArgumentError(
                f"{name} needs {len(bricks)} arrays in this process, not {len(given)}"
            )
        for index, (array, brick, callback) in enumerate(
            zip(given, bricks, callbacks, strict=True)
        ):
            if planar and array is not None:
                array = self._split_pair(side, index, array, callback)
            view = self._view(side, brick, array, callback)
            self.views[side].append(view)
            if side == MULTIPLIER and view:
                lib.bfft_exec_set_multiplier(self.settings(), index, view.address)
            if callback:
                stream = self.streams.get(brick.device)
                held = _callbacks.bind(
                    self.settings(), self.recipe, side, index, brick, callback, view, stream
                )
                self.borrowed[id(callback.function)] = callback.function
                self.borrowed[id(callback.data)] = callback.data, held

    def _callbacks(self, side: int, given: Any) -> list[Callback | None]:
        if given is None:
            return [None] * len(self.bricks[side])
        if side != MULTIPLIER and not self.recipe.flags & _native.CALLBACKS[ROLES[side]]:
            raise ArgumentError(
                f"{ROLES[side]} needs a plan that was made with callbacks={ROLES[side]!r}"
            )
        return _callbacks.per_brick(given, self.bricks[side], side)

    def _split_pair(self, side: int, index: int, pair: Any, callback: Callback | None) -> Any:
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise ArgumentError(
                f"{_NAMES[side]} is planar, so each brick needs a pair of arrays: its real and "
                "its imaginary parts"
            )
        view = self._view(side, self.bricks[side][index], pair[1], callback)
        self.imaginary_views.append(view)
        lib.bfft_exec_set_imaginary(self.settings(), side, index, view.address if view else None)
        return pair[0]

    def _view(self, side: int, brick: Brick, array: Any, callback: Callback | None) -> View | None:
        if side == MULTIPLIER and not callback and self.recipe.entries and all(brick.shape):
            raise ArgumentError("the plan has a coupled axis, so it needs a callback in multiply=")
        if array is None:
            if callback is None and all(brick.shape):
                raise ArgumentError(f"{_NAMES[side]} needs an array, or a {ROLES[side]} callback")
            return None
        if callable(array) or isinstance(array, Callback | _callbacks.Typed):
            raise TypeError(f"{_NAMES[side]} must be an array; a callback goes in {ROLES[side]}=")
        view = view_of(array, self.streams.get(brick.device))
        destroyed = self.recipe.in_place or (self.recipe.destroy_input and not callback)
        written = side == OUTPUT or (side == INPUT and destroyed)
        (check_callbacks_view if callback else check_view)(view, brick, _NAMES[side], written)
        return view

    def allocate(self, x: Any) -> Any:
        """The output, for an input that has been checked."""
        source, target = self.recipe.sides
        inputs, outputs = self.bricks[INPUT], self.bricks[OUTPUT]
        given = _per_brick(x, source.planar) or [None] * len(inputs)
        pairs = [each if source.planar and each else (each, None) for each in given]
        near = {
            brick.device: pair[0]
            for brick, pair in zip(inputs, pairs, strict=True)
            if pair[0] is not None
        }
        made = []
        for index, brick in enumerate(outputs):
            shared = pairs[index] if self.recipe.in_place else (None, None)
            parts = [
                self._new_array(brick, near) if array is None else view_in_place(array, brick)
                for array in shared[: 1 + target.planar]
            ]
            made.append(tuple(parts) if target.planar else parts[0])
        return made[0] if len(made) == 1 else made

    def _new_array(self, brick: Brick, near: dict[str, Any]) -> Any:
        if brick.device != "cpu" and brick.device in near:
            array = empty_like(near[brick.device], brick.shape, brick.dtype)
        else:
            array = brick.empty()
        # Ghosts past an end that does not wrap are never written.
        storage = self.recipe.sides[OUTPUT]
        if not all(storage.wraps) and any(map(any, storage.ghosts)):
            with on_device(array, brick.device):
                array[...] = 0
        return array

    def run(self) -> None:
        sources, targets = ([_address(view) for view in self.views[s]] for s in (INPUT, OUTPUT))
        _core.execute(self.plan, sources, targets, self.handle.value)


def _per_brick(arrays: Any, planar: bool) -> list[Any]:
    if arrays is None:
        return []
    if not isinstance(arrays, list | tuple):
        return [arrays]
    is_pair = planar and len(arrays) == 2 and not any(isinstance(a, list | tuple) for a in arrays)
    return [arrays] if is_pair else list(arrays)


def _address(view: View | None) -> int:
    """An empty array's is arbitrary, and in place it would differ from the other side's."""
    return view.address if view and all(view.shape) else 0
