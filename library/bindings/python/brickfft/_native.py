"""The C libraries, through ctypes, which releases the GIL for every call."""

from __future__ import annotations

import ctypes
import functools
import operator
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_int64, c_uint, c_void_p
from pathlib import Path
from typing import Any, SupportsIndex

from ._errors import BY_STATUS, ArgumentError, Error, UnsupportedError, status_of

MAX_DIMS = 8
INPUT, OUTPUT, MULTIPLIER = range(3)
IN_PLACE, DESTROY_INPUT, NORMALIZE, USER_WORK = 1, 2, 4, 32
# A round trip needs no flag for its callback.
CALLBACKS = {"load": 8, "store": 16, "multiply": 0}
KINDS = {"c2c": 0, "c2c-backward": 1, "r2c": 2, "c2r": 3, "r2r": 4}
AXES = {"dft": 16, "batch": 17, "shared": 17, "coupled": 26} | {
    f"{name}{number}": first + number
    for name, first in (("dct", 17), ("dst", 21))
    for number in range(1, 5)
}
LAYOUTS = {
    "same": 0,
    "slabs": 1,
    "pencils": 2,
    "blocks": 3,
    "fastest": 4,
    "replicated": 5,
    "fastest-c-order": 6,
}
FORMATS = {"native": 32, "f32": 33, "f16": 34, "bf16": 35}
MULTIPLIERS = {"real": 48, "complex": 49}
BACKENDS = {"cpu": 0, "cuda": 1, "hip": 2}

_FOLDER = Path(__file__).parent


class Device(ctypes.Structure):
    _fields_ = (("backend", c_int), ("index", c_int))


class CBrick(ctypes.Structure):
    _fields_ = (
        ("lower", c_int64 * MAX_DIMS),
        ("upper", c_int64 * MAX_DIMS),
        ("stride", c_int64 * MAX_DIMS),
        ("device", Device),
    )


class CList(ctypes.Structure):
    _fields_ = (
        ("count", c_int64),
        ("width", c_int),
        ("indices", c_void_p),
        ("stride", c_int64 * MAX_DIMS),
        ("device", Device),
    )


def _open_library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(_FOLDER / "libbrickfft.so"))
    except OSError as error:
        raise ImportError(f"{error}; build and install the package with pip") from None


def _raise_failure(status: int, *_: object) -> int:
    if status:
        raise BY_STATUS.get(status, Error)(lib.bfft_last_error().decode(errors="replace"))
    return status


def _declare(library: ctypes.CDLL, name: str, *arguments: Any, result: Any = Error) -> None:
    function = getattr(library, f"bfft_{name}")
    function.argtypes = arguments
    if result is Error:
        function.errcheck = _raise_failure
    else:
        function.restype = result


lib = _open_library()
_bind = functools.partial(_declare, lib)
_bind("last_error", result=c_char_p)
_bind("version", result=c_char_p)
_bind("describe_system", c_char_p, c_int64)
_bind("next_fast_length", c_int64, result=c_int64)
_bind("desc_create", POINTER(c_void_p), c_int, c_int, c_int, POINTER(c_int64))
_bind("desc_create_inverse", POINTER(c_void_p), c_void_p)
_bind("desc_destroy", c_void_p, result=None)
_bind("desc_set_axis", c_void_p, c_int, c_int)
_bind("desc_set_scale", c_void_p, c_double)
_bind("desc_set_flags", c_void_p, c_uint)
_bind("desc_set_halved_axis", c_void_p, c_int)
_bind("desc_set_extent", c_void_p, c_int, c_int, c_int64)
_bind("desc_set_convolution", c_void_p, c_int)
_bind("desc_set_shared_axis", c_void_p, c_int, c_int)
_bind("desc_set_format", c_void_p, c_int, c_int)
_bind("desc_set_planar", c_void_p, c_int, c_int)
_bind("desc_set_exchange_format", c_void_p, c_int)
_bind("desc_set_ghosts", c_void_p, c_int, c_int, c_int64, c_int64, c_int)
_bind("desc_set_whole_axis", c_void_p, c_int, c_int, c_int)
_bind("desc_set_nccl_comm", c_void_p, Device, c_void_p)
_bind("desc_add_list", c_void_p, c_int, POINTER(CList))
_bind("desc_add_brick", c_void_p, c_int, POINTER(CBrick))
_bind("desc_set_layout", c_void_p, c_int, c_int)
_bind("desc_set_grid", c_void_p, c_int, POINTER(c_int))
_bind("desc_set_devices", c_void_p, c_int, POINTER(Device))
_bind("desc_set_option", c_void_p, c_char_p, c_char_p)
_bind("plan_create", POINTER(c_void_p), c_void_p)
_bind("plan_destroy", c_void_p, result=None)
_bind("plan_brick_count", c_void_p, c_int, result=c_int)
_bind("plan_get_brick", c_void_p, c_int, c_int, POINTER(CBrick))
_bind("plan_get_buffer_bytes", c_void_p, c_int, c_int, POINTER(c_int64))
_bind("plan_get_total_bytes", c_void_p, Device, POINTER(c_int64))
_bind("plan_get_work_bytes", c_void_p, Device, POINTER(c_int64))
_bind("plan_phase_count", c_void_p, result=c_int)
_bind("plan_get_phase", c_void_p, c_int, POINTER(c_char_p), POINTER(c_double))
_bind("plan_describe", c_void_p, result=c_char_p)
_bind("plan_wait", c_void_p)
_bind("exec_create", POINTER(c_void_p), c_void_p)
_bind("exec_destroy", c_void_p, result=None)
_bind("exec_set_multiplier", c_void_p, c_int, c_void_p)
for _role in "load", "store", "multiply":
    _bind(f"exec_set_{_role}", c_void_p, c_int, c_void_p, c_void_p)
    _bind(f"exec_set_{_role}_source", c_void_p, c_int, c_char_p, c_void_p)
    _bind(f"exec_set_{_role}_ltoir", c_void_p, c_int, c_char_p, c_int64, c_void_p)
_bind("exec_set_imaginary", c_void_p, c_int, c_int, c_void_p)
_bind("exec_set_work_buffer", c_void_p, Device, c_void_p, c_int64)
_bind("exec_set_stream", c_void_p, Device, c_void_p)
_bind("execute", c_void_p, c_void_p, c_void_p, c_void_p)
_bind("internal_fail", c_int, c_char_p, result=c_int)
_bind("internal_refuse_plan", c_void_p, c_int, result=c_int)
_bind("internal_refuse_execution", c_void_p, c_int, result=c_int)
_bind("internal_find_gpu", POINTER(Device), c_void_p)
_bind("internal_open_gpu", POINTER(c_void_p), Device)
_bind("internal_enter_gpu", c_void_p, POINTER(c_int))
_bind("internal_leave_gpu", c_void_p, c_int, result=None)
_bind("internal_wait_for_stream", c_void_p, c_void_p)


@functools.cache
def mpi_lib() -> ctypes.CDLL:
    """Opened only on demand, so that the package works on a machine with no MPI."""
    path = _FOLDER / "libbrickfft_mpi.so"
    if not path.exists():
        raise UnsupportedError(
            "MPI was not found when brickfft was built; put mpicc on the PATH and reinstall it"
        )
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise UnsupportedError(f"the MPI that brickfft was built for is missing: {error}") from None
    _declare(library, "describe_mpi", c_char_p, c_int64)
    _declare(library, "internal_desc_set_comm_handle", c_void_p, c_int)
    return library


def set_failure(error: BaseException) -> int:
    """Makes an exception this thread's last error in the library, and gives its status."""
    message = str(error) or type(error).__name__
    return int(lib.bfft_internal_fail(status_of(error), message.encode(errors="replace")))


def integer(value: SupportsIndex, what: str, bits: int = 64) -> int:
    """ctypes would drop the high bits of a large number."""
    number = operator.index(value)
    if abs(number) >= 1 << (bits - 1):
        raise ArgumentError(f"{what} is {number}, which does not fit in {bits} bits")
    return number


def canonical(name: object, table: dict[str, int], what: str) -> str:
    """Letter case, surrounding blanks and the kind of separator do not matter."""
    found = str(name).strip().lower().replace("_", "-")
    if found not in table:
        raise ArgumentError(f"{what} is {name!r}; it must be one of {', '.join(table)}")
    return found


def choose(name: object, table: dict[str, int], what: str) -> int:
    return table[canonical(name, table, what)]


def device_from_name(name: str) -> Device:
    backend, colon, index = str(name).partition(":")
    if colon and not index.strip().isdecimal():
        raise ArgumentError(f"a device is named like cpu, cuda:0 or hip:1, not {name!r}")
    return Device(choose(backend, BACKENDS, "a device"), integer(int(index or 0), "a device", 32))


def device_name(device: Device) -> str:
    return f"{list(BACKENDS)[device.backend]}:{device.index}" if device.backend else "cpu"


def version() -> str:
    return str(lib.bfft_version().decode())


def _report(describe: Callable[[Any, int], int]) -> str:
    text = ctypes.create_string_buffer(1 << 14)
    describe(text, len(text))
    return text.value.decode(errors="replace")


def info() -> str:
    """What a bug report needs: the version, back ends, devices and MPI, and why any is missing."""
    system = _report(lib.bfft_describe_system)
    try:
        return system + _report(mpi_lib().bfft_describe_mpi)
    except UnsupportedError as error:
        return f"{system}MPI: no: {error}\n"


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """The least length from `target` on that is even, or 1, with no prime factor above 7.

    Such lengths suit real and complex data alike, so `real` changes nothing.
    """
    length = integer(target, "the target")
    found = int(lib.bfft_next_fast_length(length))
    if length and not found:
        raise ArgumentError(f"the target is {length}; it must be from 0 to 2**44")
    return found
