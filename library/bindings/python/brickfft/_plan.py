"""A transform whose data is spread over ranks and devices."""

from __future__ import annotations

import ctypes
import os
import threading
import warnings
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core, _native, _ranks
from ._bricks import Brick, c_brick, read_bricks
from ._description import Description
from ._errors import ArgumentError
from ._execution import WORK_ALIGNMENT, Execution, Streams
from ._geometry import with_conjugates
from ._native import INPUT, KINDS, MULTIPLIER, OUTPUT, choose, device_from_name, lib
from ._recipe import Recipe, parse_format, parse_storage, parse_transform
from ._sides import Layout, Side

if TYPE_CHECKING:
    from mpi4py import MPI
    from numpy.typing import DTypeLike

# With more objects than this lent to executions on streams, the plan waits and lets them go.
_MOST_BORROWED = 256


class Plan:
    """A transform of a field of `shape`, which for "r2c" and "c2r" is the real side's.

    With `comm`, making, executing and closing it are collective, and a bad argument on one rank
    raises on all of them.

    Args:
        kind: "c2c", "c2c-backward", "r2c", "c2r" or "r2r".
        dtype: Sets the precision: float32 or complex64, or float64 or complex128.
        axis_kinds: "dft", "batch", "dct1" to "dct4" or "dst1" to "dst4", for all axes or for each.
            The default is "dft", or for "r2r" "dct2". A round trip may also have "shared" batches,
            whose entries have one multiplier, and one "coupled" axis, whose entries meet in the
            multiply callback.
        halved_axis: In "r2c" and "c2r"; by default the last DFT axis.
        comm: A communicator of mpi4py.
        devices: This process's, such as "cuda:0", with a brick on each.
        input, output: "slabs", "pencils", "blocks", "fastest", "fastest-c-order", "replicated" or
            "same"; a grid of parts, such as (2, 4, 1); this process's own `Box` or `Modes`, or a
            list of them; or a `Side`, which adds ghosts, formats and whole axes to any of those.
        input_shape, output_shape: For a side that is padded or truncated.
        convolution: "real" or "complex", the type of a multiplier. It makes the plan a round trip,
            which transforms as `kind` says, multiplies, and transforms back.
        callbacks: "load", "store" or both, if executions may bring those.
        exchange_format: "f32", "f16" or "bf16", for the data that travels between devices.
        user_work: Executions bring the work memory, so that plans can share it.
        nccl_comms: The address of your own ncclComm_t for each GPU, such as {"cuda:0": address}.
        options: The library's, such as {"exchange": "p2p"}.

    Attributes:
        inputs, outputs, multipliers: This process's bricks.
    """

    inputs: tuple[Brick, ...]
    outputs: tuple[Brick, ...]
    multipliers: tuple[Brick, ...]

    def __init__(
        self,
        shape: int | Sequence[int],
        kind: str = "c2c",
        dtype: DTypeLike = np.float64,
        *,
        axis_kinds: str | Sequence[str] | None = None,
        halved_axis: int | None = None,
        comm: MPI.Comm | None = None,
        devices: str | Sequence[str] = "cpu",
        input: Layout | Side = "same",
        output: Layout | Side = "same",
        input_shape: Sequence[int] | None = None,
        output_shape: Sequence[int] | None = None,
        convolution: str | None = None,
        normalize: bool = False,
        scale: float = 1.0,
        in_place: bool = False,
        destroy_input: bool = False,
        callbacks: str | Sequence[str] = (),
        exchange_format: DTypeLike | None = None,
        user_work: bool = False,
        nccl_comms: Mapping[str, int] | None = None,
        options: Mapping[str, object] | None = None,
    ) -> None:
        if comm is not None:
            _ranks.check_comm(comm)
        with Description() as desc:
            try:
                sides = [each if isinstance(each, Side) else Side(each) for each in (input, output)]
                recipe = parse_transform(shape, kind, dtype, axis_kinds, halved_axis, convolution)
                recipe = replace(
                    recipe,
                    sides=(
                        parse_storage(recipe, INPUT, sides[INPUT], input_shape),
                        parse_storage(recipe, OUTPUT, sides[OUTPUT], output_shape),
                    ),
                    scale=float(scale),
                    flags=_flags(normalize, in_place, destroy_input, callbacks, user_work),
                    exchange_format=parse_format(exchange_format, recipe.real),
                )
                desc.follow(recipe)
                self._options, self._nccl_comms = dict(options or {}), dict(nccl_comms or {})
                desc.set_options(self._options)
                desc.set_nccl_comms(self._nccl_comms)
                names = [devices] if isinstance(devices, str) else devices
                own_devices = [device_from_name(name) for name in names]
                desc.set_devices(own_devices)
                for number, side in enumerate(sides):
                    desc.set_side(recipe, number, side, own_devices)
            except Exception as error:
                if comm is not None:
                    _refuse_plan(desc, comm, error)
                raise
            if comm is not None:
                _ranks.set_comm(desc.handle, comm)
            handle = desc.make_plan()
        self._adopt(handle, None if comm is None else _ranks.open_plans(comm))
        self._read(with_conjugates(_with_inherited_lists(handle, recipe, sides), comm))

    def _adopt(self, handle: int, peers: _ranks.OpenPlans | None) -> None:
        self._entry, self._peers, self._process = _ranks.Entry(handle), peers, os.getpid()
        self._lock = threading.Lock()
        _plans.add(self)
        if peers is None:
            self._finalizer = weakref.finalize(self, self._entry.destroy)
        else:
            peers.destroy_dropped()
            peers.entries.append(self._entry)
            self._finalizer = weakref.finalize(self, self._entry.drop)
        # The plan is not destroyed at exit, when another thread may still be executing it.
        self._finalizer.atexit = False

    def _read(self, recipe: Recipe) -> None:
        self._recipe, self._flags = recipe, recipe.flags
        self.inputs, self.outputs, self.multipliers = (
            read_bricks(self._entry.plan, recipe, side) for side in (INPUT, OUTPUT, MULTIPLIER)
        )
        self._is_plain = (
            [brick.device for brick in self.inputs] == ["cpu"]
            and [brick.device for brick in self.outputs] == ["cpu"]
            and not (recipe.convolution or any(side.planar for side in recipe.sides))
        )

    @property
    def _comm(self) -> MPI.Comm | None:
        return self._peers.comm if self._peers else None

    @property
    def input(self) -> Brick:
        """This process's only brick of the input."""
        return _only(self.inputs, "input")

    @property
    def output(self) -> Brick:
        """This process's only brick of the output."""
        return _only(self.outputs, "output")

    def execute(
        self,
        x: Any,
        out: Any = None,
        *,
        multiplier: Any = None,
        load: Any = None,
        store: Any = None,
        multiply: Any = None,
        work: Any = None,
        stream: Streams = None,
    ) -> Any:
        """Transforms `x` into `out`, which is allocated if it is None, and returns that.

        Arrays match their bricks, and are never copied. A side with several bricks takes a list.

        Args:
            multiplier: A round trip's stored values, for `plan.multipliers`.
            load, store, multiply: A `Callback` or its function, for all bricks or in a list for
                each. That side's array is then the callback's buffer: it may hold any type, or
                be None. For no output at all, pass `out=[None]`.
            work: With `user_work`, an array of `work_bytes()`, or a dict with one for each device.
            stream: The handle of a stream on the plan's GPU, or a dict with one for each. The call
                may then return early, and `x`, `out` and `multiplier` must live until that work is
                complete.
        """
        with self._lock:
            plan = self._handle()
            is_bare = multiplier is load is store is multiply is work is stream is None
            if is_bare and self._is_plain and out is not None and self._run_plainly(plan, x, out):
                return out
            execution = Execution(plan, self._recipe, (self.inputs, self.outputs, self.multipliers))
            try:
                try:
                    if len(self._entry.borrowed) > _MOST_BORROWED:
                        self._wait()
                    if stream is not None:
                        execution.set_streams(stream)
                    execution.set_side(INPUT, x, load)
                    if out is None:
                        out = execution.allocate(x)
                    execution.set_side(OUTPUT, out, store)
                    if self._recipe.convolution or multiplier is not None or multiply is not None:
                        execution.set_side(MULTIPLIER, multiplier, multiply)
                    if work is not None:
                        execution.set_work(work)
                except Exception as error:
                    lib.bfft_internal_refuse_execution(plan, _native.set_failure(error))
                    raise
                if stream is not None:
                    self._entry.borrowed |= execution.borrowed
                execution.run()
            finally:
                execution.close()
        return out

    def _run_plainly(self, plan: int, x: Any, out: Any) -> bool:
        """The short way, for two NumPy arrays that need no closer look."""
        (source,), (target,) = self.inputs, self.outputs
        destroys = bool(self._flags & (_native.IN_PLACE | _native.DESTROY_INPUT))
        first = _core.address_if_like(x, source.shape, source.strides, source.dtype, destroys)
        second = _core.address_if_like(out, target.shape, target.strides, target.dtype, True)
        if first and second:
            _core.execute(plan, [first], [second], None)
        return bool(first and second)

    def inverse(
        self,
        *,
        normalize: bool = True,
        scale: float = 1.0,
        destroy_input: bool = False,
        in_place: bool | None = None,
        callbacks: str | Sequence[str] = (),
        user_work: bool = False,
    ) -> Plan:
        """The opposite transform, from this plan's output bricks to its input bricks.

        It does not look at this plan's `normalize` and `scale`: by default it divides by the
        logical size, even if this plan has done so, and then it warns. It is in place if this plan
        is, unless `in_place` says otherwise. `true_inverse` undoes a plan, whatever its scale.
        """
        with self._lock, Description() as desc:
            lib.bfft_desc_create_inverse(desc.handle, self._handle())
            try:
                if normalize and self._recipe.normalize and scale == self._recipe.scale == 1:
                    warnings.warn(
                        "this plan is normalised and so is its inverse(), so together they divide "
                        "by the size twice; true_inverse() undoes a plan",
                        stacklevel=2,
                    )
                in_place = self._recipe.in_place if in_place is None else in_place
                flags = _flags(normalize, in_place, destroy_input, callbacks, user_work)
                recipe = self._recipe.opposite(scale, flags)
                desc.set_scale_and_flags(recipe)
            except Exception as error:
                lib.bfft_internal_refuse_plan(desc.handle, _native.set_failure(error))
                raise
            return self._relative(desc, recipe)

    def true_inverse(
        self,
        *,
        destroy_input: bool = False,
        in_place: bool = False,
        callbacks: str | Sequence[str] = (),
        user_work: bool = False,
    ) -> Plan:
        """The plan that undoes this one, with its `normalize` and `scale`. It inherits no flag.

        What this plan drops, by truncation or by a list, comes back as 0.
        """
        # Ranks agree on both of these, so all of them raise.
        if self._recipe.scale == 0:
            raise ArgumentError("the plan's scale is 0, which nothing undoes")
        if any(map(any, self._recipe.sides[OUTPUT].ghosts)):
            raise ArgumentError(
                "the plan's output has ghosts, which an input would add to their owners; use "
                "inverse(), and set them to 0"
            )
        return self.inverse(
            normalize=not self._recipe.normalize,
            scale=1 / self._recipe.scale,
            destroy_input=destroy_input,
            in_place=bool(in_place),
            callbacks=callbacks,
            user_work=user_work,
        )

    def _reversed(self) -> Plan:
        """This round trip from its output bricks to its input bricks, which C cannot describe."""
        own = self._recipe
        if own.sides[OUTPUT].replicated:
            raise ArgumentError("the plan's output is replicated, which an input cannot be")
        if self._peers and self._comm is None:
            raise ArgumentError("the plan's communicator has been freed")
        recipe = replace(own, sides=own.sides[::-1], flags=own.flags & _native.NORMALIZE)
        with self._lock, Description() as desc:
            desc.follow(recipe)
            desc.set_options(self._options)
            desc.set_nccl_comms(self._nccl_comms)
            for side, bricks in ((INPUT, self.outputs), (OUTPUT, self.inputs)):
                for index in range(len(bricks)):
                    brick = c_brick(self._handle(), OUTPUT - side, index)
                    if lists := recipe.sides[side].modes:
                        desc.add_list(side, lists[index], brick.stride, brick.device)
                    else:
                        lib.bfft_desc_add_brick(desc.handle, side, brick)
            if self._comm is not None:
                _ranks.set_comm(desc.handle, self._comm)
            return self._relative(desc, recipe)

    def _relative(self, desc: Description, recipe: Recipe) -> Plan:
        plan = Plan.__new__(Plan)
        plan._options, plan._nccl_comms = self._options, self._nccl_comms
        plan._adopt(desc.make_plan(), self._peers)
        plan._read(recipe)
        return plan

    def wait(self) -> None:
        """Waits for executions on a stream, and raises what failed after they returned."""
        with self._lock:
            self._wait()

    def _wait(self) -> None:
        lib.bfft_plan_wait(self._handle())
        self._entry.borrowed.clear()

    def describe(self) -> str:
        """The passes, exchanges and memory, and each choice with its reason."""
        with self._lock:
            return str(lib.bfft_plan_describe(self._handle()).decode(errors="replace"))

    def phases(self) -> list[tuple[str, float]]:
        """Their names, and with the option "timing" their seconds in the last execution."""
        name, seconds, found = ctypes.c_char_p(), ctypes.c_double(), []
        with self._lock:
            for index in range(lib.bfft_plan_phase_count(self._handle())):
                lib.bfft_plan_get_phase(self._entry.plan, index, name, seconds)
                found.append(((name.value or b"").decode(), seconds.value))
        return found

    def total_bytes(self, device: str = "cpu") -> int:
        """All the memory that the plan holds on one device of this process."""
        total = ctypes.c_int64()
        with self._lock:
            lib.bfft_plan_get_total_bytes(self._handle(), device_from_name(device), total)
        return total.value

    def work_bytes(self, device: str = "cpu") -> int:
        """The work memory on one device. With `user_work`, it has room to align any array."""
        needed = ctypes.c_int64()
        with self._lock:
            lib.bfft_plan_get_work_bytes(self._handle(), device_from_name(device), needed)
        is_padded = needed.value and self._flags & _native.USER_WORK
        return needed.value + (WORK_ALIGNMENT if is_padded else 0)

    def close(self) -> None:
        """Frees the plan. A second call does nothing."""
        with self._lock:
            if self._finalizer.detach():
                if self._peers is not None:
                    self._peers.entries.remove(self._entry)
                self._entry.destroy()

    def __enter__(self) -> Plan:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        # An exception may be this rank's alone, and closing would then wait for ever.
        if kind is None or self._peers is None:
            self.close()

    def __reduce__(self) -> Any:
        raise TypeError("a Plan cannot be copied or pickled; make another")

    def _handle(self) -> int:
        if not self._finalizer.alive:
            raise ArgumentError("the plan is closed")
        if self._process != os.getpid() and not self._survives_fork():
            raise ArgumentError("the plan belongs to the parent of this process; make another")
        return self._entry.plan

    def _survives_fork(self) -> bool:
        return self._peers is None and all(b.device == "cpu" for b in self.inputs + self.outputs)


_plans: weakref.WeakSet[Plan] = weakref.WeakSet()


def _renew_locks() -> None:
    """A forked child has none of the threads that may have held them."""
    for plan in _plans:
        plan._lock = threading.Lock()


os.register_at_fork(after_in_child=_renew_locks)


def _flags(
    normalize: bool,
    in_place: bool,
    destroy_input: bool,
    callbacks: str | Sequence[str],
    user_work: bool,
) -> int:
    flags = (
        _native.NORMALIZE * bool(normalize)
        | _native.IN_PLACE * bool(in_place)
        | _native.DESTROY_INPUT * bool(destroy_input)
        | _native.USER_WORK * bool(user_work)
    )
    for name in callbacks if isinstance(callbacks, list | tuple | set) else [callbacks]:
        flags |= choose(name, _native.CALLBACKS, "a name in callbacks")
    return flags


def _with_inherited_lists(plan: int, recipe: Recipe, sides: Sequence[Side]) -> Recipe:
    """A side of a round trip that was left as "same" has the lists of the other, or no bricks."""
    storages = list(recipe.sides)
    for number, side in enumerate(sides):
        if (
            recipe.convolution
            and side._name() == "same"
            and lib.bfft_plan_brick_count(plan, number)
        ):
            storages[number] = replace(storages[number], modes=recipe.sides[1 - number].modes)
    return replace(recipe, sides=tuple(storages))


def _refuse_plan(desc: Description, comm: MPI.Comm, error: Exception) -> None:
    """Makes planning fail on the other ranks, which would otherwise wait for this one."""
    if not desc.handle:
        desc.create(KINDS["c2c"], 8, (1,))
    _ranks.set_comm(desc.handle, comm)
    lib.bfft_internal_refuse_plan(desc.handle, _native.set_failure(error))


def _only(bricks: tuple[Brick, ...], name: str) -> Brick:
    if len(bricks) != 1:
        raise ArgumentError(f"this process has {len(bricks)} {name} bricks; use plan.{name}s")
    return bricks[0]
