"""The operators of brickfft.torch, and their derivatives.

torch.library gives an operator neither forward mode nor `torch.func`, so each is also wrapped in an
autograd.Function. Dynamo refuses one that has forward mode. It is therefore told to keep the calls
as they are, and the next stage of the compiler traces them down to the operators.
"""

from __future__ import annotations

import functools
import operator
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from ._bricks import Brick
from ._errors import ArgumentError, UnsupportedError
from ._frameworks import NO_MULTIPLIER_GRADIENT, ArrayTransform, int64s, lib
from ._linear import Request, Transform, Weight
from ._native import INPUT, KINDS, OUTPUT, device_from_name
from ._views import Shape

if TYPE_CHECKING:
    from .torch import Plan

# An operator's arguments cannot be Python objects, so a graph holds a plan's name.
plans: weakref.WeakValueDictionary[str, Plan] = weakref.WeakValueDictionary()


def _place(x: Tensor) -> tuple[str, int | None]:
    """The library's name for the tensor's device, and PyTorch's current stream there."""
    if x.device.type == "cpu":
        return "cpu", None
    if x.device.type != "cuda":
        raise UnsupportedError(f"the tensor is on {x.device}; brickfft has CPUs, CUDA and ROCm")
    name = f"{'hip' if torch.version.hip else 'cuda'}:{x.device.index}"
    return name, torch.cuda.current_stream(x.device).cuda_stream


def type_name(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def _weigh(x: Tensor, weights: list[Weight]) -> Tensor:
    for axis, start, length, factor in weights:
        x.narrow(axis, start, length).mul_(factor)
    return x


def _new_output(x: Tensor, transform: Transform) -> Tensor:
    allowed = torch.float32, torch.float64
    if x.dtype.to_real() not in allowed or x.is_complex() == (transform.kind in ("r2c", "r2r")):
        raise ArgumentError(f"the operator for {transform.kind} does not take {x.dtype}")
    dtype = x.dtype.to_real() if transform.has_real_output() else x.dtype.to_complex()
    return x.new_empty(transform.output_shape(x.shape), dtype=dtype)


def _transform_of(kind: str, line: str, axes: Sequence[int], *rest: Any) -> Transform:
    return Transform(kind, line, tuple(axes), *rest)


@functools.lru_cache(256)
def _describe(
    transform: Transform, shape: Shape, strides: Shape, dtype: torch.dtype, device: str
) -> ArrayTransform:
    lengths = transform.lengths(shape)
    return ArrayTransform(
        KINDS[transform.kind],
        dtype.to_real() == torch.float64,
        device_from_name(device),
        len(shape),
        transform.halved_axis(len(shape)),
        int64s(lengths),
        int64s(transform.axis_kinds(len(shape))),
        int64s([stride or 1 for stride in strides]),
        transform.scale(lengths),
    )


@torch.library.custom_op("brickfft::transform", mutates_args=())
def _transform(
    x: Tensor,
    kind: str,
    line: str,
    axes: Sequence[int],
    odd: bool,
    division: float,
    weighting: float,
) -> Tensor:
    transform = _transform_of(kind, line, axes, odd, division, weighting)
    out = _new_output(x, transform)
    if weights := transform.weights(INPUT, x.shape):
        x = _weigh(x.clone(), weights)
    # The library has no stride of 0, which the gradient of a sum has.
    if 0 in x.stride():
        x = x.contiguous()
    device, stream = _place(x)
    wanted = _describe(transform, x.shape, x.stride(), x.dtype, device)
    lib.bfft_frameworks_transform(wanted, x.data_ptr(), out.data_ptr(), stream)
    return _weigh(out, transform.weights(OUTPUT, out.shape))


class _Transform(torch.autograd.Function):
    @staticmethod
    def forward(x: Tensor, *fields: Any) -> Any:
        return _transform(x, *fields)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.transform = _transform_of(*inputs[1:])

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Any:
        return _Transform.apply(*gradients, *ctx.transform.adjoint()), *[None] * len(ctx.transform)

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor) -> Any:
        return _Transform.apply(tangents[0], *ctx.transform)

    @staticmethod
    def vmap(info: Any, in_dims: Any, *inputs: Any) -> Any:
        return _Transform.apply(inputs[0].movedim(in_dims[0], 0), *inputs[1:]), 0


# These rules serve an exported graph, which has only the operator.
_transform.register_fake(lambda x, *fields: _new_output(x, _transform_of(*fields)))
_transform.register_autograd(_Transform.backward, setup_context=_Transform.setup_context)
_transform.register_vmap(lambda info, dims, x, *rest: (_transform(x.movedim(dims[0], 0), *rest), 0))


def _integer(value: Any) -> Any:
    return value if isinstance(value, torch.SymInt) else operator.index(value)


def _fit(x: Tensor, shape: Sequence[int]) -> Tensor:
    padding: list[int] = []
    for axis, (have, want) in enumerate(zip(x.shape, shape, strict=True)):
        if have > want:
            x = x.narrow(axis, 0, want)
        padding[:0] = 0, want - x.shape[axis]
    return torch.nn.functional.pad(x, padding) if any(padding) else x


def _may_be_differentiated(x: Tensor) -> bool:
    return bool(
        x.requires_grad
        or torch._C._are_functorch_transforms_active()
        or torch.autograd.forward_ad.unpack_dual(x).tangent is not None
    )


@torch.compiler.allow_in_graph
def transform(x: Tensor, function: str, type: int, s: Any, dim: Any, norm: str | None) -> Any:
    request = Request(function, type, s, dim, norm)
    wanted, shape = request.resolve(tuple(x.shape), x.is_complex(), _integer)
    dtype = x.dtype if x.is_floating_point() or x.is_complex() else torch.get_default_dtype()
    least = torch.float32 if wanted.kind in ("r2c", "r2r") else torch.complex64
    x = _fit(x, shape).to(torch.promote_types(dtype, least))
    if not wanted.axes:
        return x.clone()
    # An autograd.Function costs more than a small transform.
    return _Transform.apply(x, *wanted) if _may_be_differentiated(x) else _transform(x, *wanted)


def _find(name: str) -> Plan:
    plan = plans.get(name)
    if plan is None:
        raise ArgumentError("the plan is closed")
    return plan


def _strides(brick: Brick) -> list[int]:
    return [max(stride // brick.dtype.itemsize, 1) for stride in brick.strides]


def _new_brick(like: Tensor, brick: Brick) -> Tensor:
    dtype = getattr(torch, brick.dtype.name)
    return like.new_empty_strided(brick.shape, _strides(brick), dtype=dtype)


def _laid_out(x: Tensor, brick: Brick) -> Tensor:
    """A tensor of another shape or type is left for the plan to refuse, on all ranks."""
    if x.shape != brick.shape or type_name(x.dtype) != brick.dtype.name:
        return x.detach()
    axes = zip(x.shape, x.stride(), _strides(brick), strict=True)
    if all(n < 2 or have == want for n, have, want in axes):
        return x.detach()
    return _new_brick(x, brick).copy_(x)


@torch.library.custom_op("brickfft::execute", mutates_args=())
def _execute(
    x: Tensor, multipliers: Sequence[Tensor], name: str, side: int, is_adjoint: bool
) -> Tensor:
    plan = _find(name)
    before, after = (plan._weight_tensors[each] for each in (side, OUTPUT - side))
    if is_adjoint and before is not None:
        x = torch.div(x, before, out=_new_brick(x, plan._bricks[side]))
    out = _new_brick(x, plan._bricks[OUTPUT - side])
    if plan._has_gaps[OUTPUT - side]:
        out.zero_()
    stored = [*map(_laid_out, multipliers, plan.multipliers), *multipliers[len(plan.multipliers) :]]
    plan._plans[side].execute(
        _laid_out(x, plan._bricks[side]), out, multiplier=stored or None, stream=_place(x)[1]
    )
    return out.mul_(after) if is_adjoint and after is not None else out


@_execute.register_fake
def _(x: Tensor, multipliers: Sequence[Tensor], name: str, side: int, is_adjoint: bool) -> Tensor:
    plan = _find(name)
    plan._check(side, [(each.shape, type_name(each.dtype)) for each in (x, *multipliers)])
    return _new_brick(x, plan._bricks[OUTPUT - side])


# Collective calls must not be moved, merged or dropped, since another rank's graph may differ.
_execute.register_effect(torch.library.EffectType.ORDERED)


class _Execute(torch.autograd.Function):
    @staticmethod
    def forward(x: Tensor, name: str, side: int, is_adjoint: bool, *multipliers: Tensor) -> Any:
        return _execute(x, multipliers, name, side, is_adjoint)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        _, name, ctx.side, ctx.is_adjoint, *multipliers = inputs
        ctx.plan = _find(name)
        ctx.save_for_backward(*multipliers)
        ctx.save_for_forward(*multipliers)
        # Otherwise a multiplier with no tangent could not be told from one that has one.
        ctx.set_materialize_grads(False)
        ctx.device = output.device

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor | None) -> Any:
        if any(ctx.needs_input_grad[4:]):
            raise UnsupportedError(NO_MULTIPLIER_GRADIENT)
        (gradient,), side = gradients, OUTPUT - ctx.side
        if gradient is None:
            # The other ranks may have gradients, and wait for this one.
            gradient = _new_brick(torch.empty(0, device=ctx.device), ctx.plan._bricks[side]).zero_()
        conjugates = [multiplier.conj_physical() for multiplier in ctx.saved_tensors]
        result = _Execute.apply(gradient, ctx.plan._name, side, not ctx.is_adjoint, *conjugates)
        return result, *[None] * (3 + len(conjugates))

    @staticmethod
    def jvp(ctx: Any, *tangents: Tensor | None) -> Any:
        if any(tangent is not None for tangent in tangents[4:]):
            raise UnsupportedError(NO_MULTIPLIER_GRADIENT)
        settings = ctx.plan._name, ctx.side, ctx.is_adjoint
        return _Execute.apply(tangents[0], *settings, *ctx.saved_tensors)

    @staticmethod
    def vmap(info: Any, in_dims: Any, *inputs: Any) -> Any:
        pairs = list(zip(inputs, in_dims, strict=True))
        results = [
            _Execute.apply(*(each if dim is None else each.select(dim, i) for each, dim in pairs))
            for i in range(info.batch_size)
        ]
        if not results:
            one = _new_brick(inputs[0], _find(inputs[1])._bricks[OUTPUT - inputs[2]])
            return one.new_empty((0, *one.shape)), 0
        return torch.stack(results), 0


@torch.compiler.allow_in_graph
def execute(x: Tensor, name: str, multipliers: list[Tensor]) -> Any:
    return _Execute.apply(x, name, INPUT, False, *multipliers)
