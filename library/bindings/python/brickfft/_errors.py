"""The library's statuses as exceptions."""


class Error(Exception):
    """A failure, with the library's message. A bad tuning file raises this class itself."""


class ArgumentError(Error, ValueError):
    """A wrong value or layout, or ranks that disagree."""


class AxisError(ArgumentError, IndexError):
    """An axis that the array does not have. SciPy raises either ValueError or IndexError."""


class UnsupportedError(Error, NotImplementedError):
    """Valid, but past a limit or not in this build."""


class OutOfMemoryError(Error, MemoryError):
    """Of the host or of a GPU."""


class DeviceError(Error, RuntimeError):
    """A GPU, its driver or its compiler is missing, or failed."""


class CommError(Error, RuntimeError):
    """MPI, NCCL or UCC failed, or a rank did not come in time."""


BY_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: ArgumentError,
    3: UnsupportedError,
    4: OutOfMemoryError,
    5: DeviceError,
    6: DeviceError,
    7: CommError,
    8: Error,
}


def kind_of(status: int) -> type[Error]:
    return BY_STATUS.get(status, Error)


def status_of(error: BaseException) -> int:
    """What other ranks are told of an exception on this one."""
    if isinstance(error, MemoryError):
        return 4
    return next((status for status, kind in BY_STATUS.items() if type(error) is kind), 1)
