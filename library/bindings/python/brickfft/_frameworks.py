"""What PyTorch and JAX share beside the mathematics: their C library, and a differentiable plan."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from ctypes import POINTER, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any, TypeVar

from . import _cache, _native
from ._bricks import Brick
from ._errors import ArgumentError, UnsupportedError
from ._linear import opposite_of
from ._native import Device
from ._plan import Plan


class ArrayTransform(ctypes.Structure):
    _fields_ = (
        ("kind", c_int),
        ("precision", c_int),
        ("device", Device),
        ("rank", c_int64),
        ("halved_axis", c_int64),
        ("lengths", POINTER(c_int64)),
        ("axes", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("scale", c_double),
    )


lib = ctypes.CDLL(str(Path(__file__).with_name("libbrickfft_frameworks.so")))
_native._declare(lib, "frameworks_transform", POINTER(ArrayTransform), *[c_void_p] * 3)
_native._declare(lib, "frameworks_clear_cache", result=None)
_native._declare(lib, "frameworks_lend", c_void_p, POINTER(c_int64))
_native._declare(lib, "frameworks_recall", c_int64, result=None)
_cache.clearers.append(lib.bfft_frameworks_clear_cache)

NO_MULTIPLIER_GRADIENT = (
    "a round trip has no derivative by its multiplier; to learn one, multiply between a plan and "
    "its inverse"
)
_OTHER_MULTIPLIER = "would need another layout of the multiplier going back; cut its sides alike"
_REFUSED_FLAGS = {
    _native.IN_PLACE | _native.DESTROY_INPUT: "overwrites its input, which a derivative may need",
    _native.CALLBACKS["load"] | _native.CALLBACKS["store"]: "has callbacks, with no known adjoint",
    _native.USER_WORK: "needs work memory from its caller",
}
_Self = TypeVar("_Self", bound="DifferentiablePlan")


class DifferentiablePlan:
    """A plan and its opposite. Both are made at once, so no derivative has to plan collectively.

    Each is indexed by the side that it reads: the plan by INPUT, and the opposite by OUTPUT.
    """

    input: Brick
    output: Brick
    multipliers: tuple[Brick, ...]

    def __init__(
        self, shape: int | Sequence[int], kind: str, dtype: Any, arguments: dict[str, Any]
    ) -> None:
        self._settle()
        self._adopt(Plan(shape, kind, dtype, **arguments))

    def _adopt(self, plan: Plan) -> None:
        self._plans = [plan]
        try:
            _agree(plan, _objection(plan) or self._own_objection(plan))
            self._plans.append(opposite_of(plan))
            is_shared = self._plans[1].multipliers == plan.multipliers
            _agree(plan, None if is_shared else _OTHER_MULTIPLIER)
        except UnsupportedError:
            # All ranks are here, so they can close together.
            for made in self._plans:
                made.close()
            raise
        self.input, self.output, self.multipliers = plan.input, plan.output, plan.multipliers
        self._bricks = self.input, self.output
        found = (brick._weights() for brick in self._bricks)
        real = plan._recipe.real
        self._weights = [None if (each == 1).all() else each.astype(real) for each in found]
        # The library never writes ghosts past the ends of an axis that does not wrap.
        self._has_gaps = [
            any(any(pair) and not wraps for pair, wraps in zip(s.ghosts, s.wraps, strict=True))
            for s in plan._recipe.sides
        ]
        self._register()

    def _own_objection(self, plan: Plan) -> str | None:
        """Why this framework cannot run the plan."""
        return None

    def _register(self) -> None:
        """Lets compiled programs find the plan."""
        raise NotImplementedError

    def _settle(self) -> None:
        """Waits for executions that the framework has not yet handed to the library."""

    def _multipliers_of(self, given: Any) -> list[Any]:
        if given is None:
            return []
        return list(given) if isinstance(given, list | tuple) else [given]

    def _check(self, side: int, arrays: Sequence[tuple[Sequence[int], str]]) -> None:
        """For the shapes and the types' names of what is read: a side, then the multipliers."""
        bricks = self._bricks[side], *self.multipliers
        if len(arrays) != len(bricks):
            raise ArgumentError(
                f"the multiplier needs {len(bricks) - 1} arrays in this process, "
                f"not {len(arrays) - 1}"
            )
        for index, ((shape, dtype), brick) in enumerate(zip(arrays, bricks, strict=True)):
            if tuple(shape) != brick.shape or dtype != brick.dtype.name:
                raise ArgumentError(
                    f"the {'multiplier' if index else 'input'} has the shape {tuple(shape)} and "
                    f"the type {dtype}; the plan needs {brick.shape} and {brick.dtype}"
                )

    def inverse(self: _Self, *, normalize: bool = True, scale: float = 1.0) -> _Self:
        """As `brickfft.Plan.inverse`, and differentiable too."""
        self._settle()
        return self._relative(self._plans[0].inverse(normalize=normalize, scale=scale))

    def true_inverse(self: _Self) -> _Self:
        """As `brickfft.Plan.true_inverse`, and differentiable too."""
        self._settle()
        return self._relative(self._plans[0].true_inverse())

    def _relative(self: _Self, plan: Plan) -> _Self:
        relative = object.__new__(type(self))
        relative._adopt(plan)
        return relative

    def close(self) -> None:
        """Frees the plan, after which no derivative can go through it. It is collective."""
        self._settle()
        for plan in self._plans:
            plan.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # An exception may be this rank's alone, and closing would then wait for ever.
        if kind is None or self._plans[0]._peers is None:
            self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a Plan cannot be copied or pickled; make another")


def fastest_first(brick: Brick) -> list[int]:
    """The brick's axes in order of stride, if it has more than one entry along them."""
    axes = range(len(brick.shape))
    return sorted(axes, key=lambda a: (brick.strides[a] if brick.shape[a] > 1 else math.inf, -a))


def _is_dense(brick: Brick) -> bool:
    step = brick.dtype.itemsize
    for axis in fastest_first(brick):
        if brick.shape[axis] > 1 and brick.strides[axis] != step:
            return not all(brick.shape)
        step *= brick.shape[axis]
    return True


def _objection(plan: Plan) -> str | None:
    recipe, bricks = plan._recipe, plan.inputs + plan.outputs + plan.multipliers
    for flags, reason in _REFUSED_FLAGS.items():
        if recipe.flags & flags:
            return reason
    if "coupled" in recipe.axis_kinds:
        return "has a coupled axis, whose callback has no known adjoint"
    if any(side.format != "native" or side.planar for side in recipe.sides):
        return "has a narrow or planar side; convert the arrays outside it"
    if len(plan.inputs) != 1 or len(plan.outputs) != 1:
        return "needs exactly one brick on each side in every process; it may be empty"
    if len({brick.device for brick in bricks}) > 1:
        return "has bricks on several devices of one process"
    if not all(map(_is_dense, bricks)):
        return "has a brick with gaps or negative strides, which a framework's array cannot have"
    return None


def _agree(plan: Plan, objection: str | None) -> None:
    """Raises on all ranks if any has an objection."""
    objections = [objection] if plan._comm is None else plan._comm.allgather(objection)
    for rank, reason in enumerate(objections):
        if reason:
            where = "" if all(objections) else f"on rank {rank}, "
            raise UnsupportedError(f"the plan cannot be differentiated: {where}it {reason}")


def int64s(values: Sequence[int]) -> ctypes.Array[c_int64]:
    return (c_int64 * len(values))(*values)
