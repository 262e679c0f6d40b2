"""Where an array's elements lie, whichever library owns them. Nothing here copies."""

from __future__ import annotations

import ctypes
import math
from typing import Any, NamedTuple

import numpy as np

from . import _core, _dlpack
from ._current import on_device, open_gpu
from ._errors import UnsupportedError
from ._native import BACKENDS, Device, device_name, lib

Shape = tuple[int, ...]


class View(NamedTuple):
    address: int
    shape: Shape
    strides: Shape  # in bytes
    dtype: np.dtype[Any]
    device: str
    writable: bool
    owner: object  # keeps the memory alive

    def is_plain(self) -> bool:
        """Whether it is aligned, and its strides are multiples of an element's size, but not 0."""
        size = self.dtype.itemsize
        alignment = self.dtype.alignment if self.device == "cpu" else size
        return self.address % alignment == 0 and all(
            extent < 2 or (stride and stride % size == 0)
            for extent, stride in zip(self.shape, self.strides, strict=True)
        )


def dense_strides(shape: Shape, itemsize: int) -> Shape:
    return tuple(itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def is_on_gpu(array: Any) -> bool:
    if isinstance(array, np.ndarray):
        return False
    if hasattr(array, "__dlpack_device__"):
        return _dlpack.device_of(array) != "cpu"
    return hasattr(array, "__cuda_array_interface__")


def as_numpy(array: Any) -> np.ndarray[Any, Any]:
    if hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        return np.from_dlpack(array)
    return np.asarray(array)


def view_of(array: Any, stream: int | None = None) -> View:
    """On a GPU, the array is ready for `stream`, or for the legacy default stream."""
    if isinstance(array, np.ndarray):
        address, writable = _core.address(array), array.flags.writeable
        return View(address, array.shape, array.strides, array.dtype, "cpu", writable, array)
    # DLPack comes first, since it orders streams without making the host wait.
    if hasattr(array, "__dlpack__"):
        return _view_by_dlpack(array, stream)
    if hasattr(array, "__cuda_array_interface__"):
        return _view_by_cuda_interface(array, stream)
    raise TypeError(
        f"a {type(array).__name__} is not a NumPy array, and has neither __dlpack__ nor "
        "__cuda_array_interface__"
    )


def _view_by_dlpack(array: Any, stream: int | None) -> View:
    capsule, tensor, device, writable = _dlpack.export(array, stream)
    dtype, shape = tensor.dtype(), tuple(tensor.shape[: tensor.ndim])
    strides = dense_strides(shape, dtype.itemsize)
    if tensor.strides:
        strides = tuple(stride * dtype.itemsize for stride in tensor.strides[: tensor.ndim])
    address = (tensor.data or 0) + tensor.byte_offset
    return View(address, shape, strides, dtype, device, writable, capsule)


def _view_by_cuda_interface(array: Any, stream: int | None) -> View:
    interface = array.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise UnsupportedError("a masked array cannot be transformed")
    address, read_only = interface["data"]
    dtype, shape = np.dtype(interface["typestr"]), tuple(interface["shape"])
    strides = tuple(interface.get("strides") or dense_strides(shape, dtype.itemsize))
    device = Device(BACKENDS["cuda"], 0)
    if all(shape):
        lib.bfft_internal_find_gpu(ctypes.byref(device), address)
        _wait_for_producer(array, device_name(device), stream)
    return View(address or 0, shape, strides, dtype, device_name(device), not read_only, array)


def _wait_for_producer(array: Any, device: str, stream: int | None) -> None:
    with on_device(array, device):
        producer = array.__cuda_array_interface__.get("stream")
        if producer not in (None, stream or 1):
            lib.bfft_internal_wait_for_stream(open_gpu(device), producer)
