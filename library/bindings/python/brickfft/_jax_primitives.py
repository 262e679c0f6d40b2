"""The primitives of brickfft.jax. Each is linear, and is lowered to a call through XLA's FFI.

JAX transposes where PyTorch takes the adjoint, so a cotangent is conjugated before and after.
"""

from __future__ import annotations

import functools
import operator
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

# JAX has no public way to declare an ordered effect, or to lower its token.
from jax._src import effects
from jax._src.core import abstract_token as token
from jax.extend import core
from jax.interpreters import ad, batching, mlir, xla

from ._errors import UnsupportedError
from ._frameworks import NO_MULTIPLIER_GRADIENT, fastest_first, lib
from ._linear import Request, Transform, Weight
from ._native import BACKENDS, INPUT, KINDS, OUTPUT

if TYPE_CHECKING:
    from .jax import Plan

# JAX's name for each platform, XLA's, and the library's.
_PLATFORMS = ("cpu", "cpu", "cpu"), ("cuda", "CUDA", "cuda"), ("rocm", "ROCM", "hip")


def _define(name: str, lower: Any) -> core.Primitive:
    primitive = core.Primitive(f"brickfft_{name}")
    primitive.def_impl(functools.partial(xla.apply_primitive, primitive))
    handler = jax.ffi.pycapsule(getattr(lib, f"bfft_frameworks_xla_{name}"))
    for platform, xla_platform, backend in _PLATFORMS:
        jax.ffi.register_ffi_target(primitive.name, handler, xla_platform)
        rule = functools.partial(lower, backend=np.int64(BACKENDS[backend]))
        mlir.register_lowering(primitive, rule, platform)
    return primitive


def _lower_transform(ctx: Any, x: Any, *, transform: Transform, backend: np.int64) -> Any:
    lengths = transform.lengths(ctx.avals_in[0].shape)
    return jax.ffi.ffi_lowering(_transform.name)(
        ctx,
        x,
        kind=np.int64(KINDS[transform.kind]),
        axes=np.array(transform.axis_kinds(len(lengths)), np.int64),
        halved_axis=np.int64(transform.halved_axis(len(lengths))),
        scale=np.float64(transform.scale(lengths)),
        backend=backend,
    )


def _transformed_type(x: Any, *, transform: Transform) -> Any:
    real = np.finfo(x.dtype).dtype
    dtype = real if transform.has_real_output() else np.result_type(real, np.complex64)
    return x.update(shape=transform.output_shape(x.shape), dtype=dtype, weak_type=False)


def _weighed(x: Any, weights: list[Weight]) -> Any:
    for axis, start, length, factor in weights:
        factors = np.ones(x.shape[axis], x.dtype)
        factors[start : start + length] = factor
        x = x * factors.reshape([-1 if each == axis else 1 for each in range(-x.ndim, 0)])
    return x


def _apply(x: Any, transform: Transform) -> Any:
    """The weights stay outside the primitive, where XLA can fuse them with their neighbours."""
    x = _weighed(x, transform.weights(INPUT, x.shape))
    y = _transform.bind(x, transform=transform._replace(weighting=0.0))
    return _weighed(y, transform.weights(OUTPUT, y.shape))


def _transpose_transform(cotangent: Any, *, transform: Transform) -> list[Any]:
    if transform.is_symmetric():
        return [_apply(cotangent, transform)]
    return [jnp.conj(_apply(jnp.conj(cotangent), transform.adjoint()))]


def _map_transform(arrays: Any, dims: Any, *, transform: Transform) -> tuple[Any, int]:
    (x,), (dim,) = arrays, dims
    # The mapped axis stays where it is, so nothing is moved.
    axes = tuple(axis - (axis < dim - x.ndim + 1) for axis in transform.axes)
    return _transform.bind(x, transform=transform._replace(axes=axes)), dim


_transform = _define("transform", _lower_transform)
_transform.def_abstract_eval(_transformed_type)
ad.deflinear(_transform, _transpose_transform)
batching.primitive_batchers[_transform] = _map_transform


def transform(a: Any, function: str, type: int, s: Any, axes: Any, norm: str | None) -> jax.Array:
    x = jnp.asarray(a)
    request = Request(function, type, s, axes, norm)
    wanted, shape = request.resolve(x.shape, jnp.iscomplexobj(x), operator.index)
    result: jax.Array = _fit_and_apply(x, wanted, shape)
    return result


@functools.partial(jax.jit, static_argnums=(1, 2))
def _fit_and_apply(x: Any, transform: Transform, shape: tuple[int, ...]) -> Any:
    is_double = x.dtype.name in ("float64", "complex128", "int64", "uint64")
    real, complex_ = ("float64", "complex128") if is_double else ("float32", "complex64")
    x = x.astype(real if transform.kind in ("r2c", "r2r") else complex_)
    if x.shape != shape:
        # Negative padding crops.
        padding = [(0, want - have, 0) for have, want in zip(x.shape, shape, strict=True)]
        x = jax.lax.pad(x, np.zeros((), x.dtype), padding)
    return _apply(x, transform) if transform.axes else x


class _InOrder(core.Effect):
    """A token passes from each execution to the next, even from one compiled program to another.

    So XLA can neither move, merge nor drop a collective call, however the ranks' programs differ.
    """

    def __str__(self) -> str:
        return "BrickFFT"


_IN_ORDER = _InOrder()
for _allowed in (
    effects.ordered_effects,
    effects.lowerable_effects,
    effects.control_flow_allowed_effects,
    effects.custom_derivatives_allowed_effects,
    effects.remat_allowed_effects,
    effects.partial_eval_kept_effects,
):
    _allowed.add_type(_InOrder)


def _lower_execute(ctx: Any, *operands: Any, plan: Plan, side: int, backend: np.int64) -> Any:
    source, target = plan._bricks[side], plan._bricks[OUTPUT - side]
    bricks, types, aliases = [source, *plan.multipliers], list(ctx.avals_in), {}
    if plan._has_gaps[OUTPUT - side]:
        make_zeros = mlir.lower_fun(lambda: [jnp.zeros(target.shape, target.dtype)])
        aliases = {len(operands): 0}
        operands = *operands, *make_zeros(ctx.replace(avals_in=[], tokens_in=mlir.TokenSet()))
        bricks.append(target)
        types += ctx.avals_out

    rule = jax.ffi.ffi_lowering(
        _execute.name,
        operand_layouts=[*map(fastest_first, bricks), None],
        result_layouts=[fastest_first(target), None],
        operand_output_aliases=aliases,
        has_side_effect=True,
    )
    with_tokens = ctx.replace(avals_in=[*types, token], avals_out=[*ctx.avals_out, token])
    result, last = rule(
        with_tokens,
        *operands,
        ctx.tokens_in.get(_IN_ORDER),
        plan=np.int64(plan._numbers[side]),
        backend=backend,
    )
    ctx.set_tokens_out(ctx.tokens_in.update_tokens(mlir.TokenSet({_IN_ORDER: last})))
    ctx.module_context.add_keepalive(plan)
    return [result]


def _executed_type(*arrays: Any, plan: Plan, side: int) -> Any:
    plan._check(side, [(each.shape, each.dtype.name) for each in arrays])
    brick = plan._bricks[OUTPUT - side]
    return jax.core.ShapedArray(brick.shape, brick.dtype), {_IN_ORDER}


def _differentiate_execute(arrays: Any, tangents: Any, **settings: Any) -> tuple[Any, Any]:
    if not all(isinstance(tangent, ad.Zero) for tangent in tangents[1:]):
        raise UnsupportedError(NO_MULTIPLIER_GRADIENT)
    result = _execute.bind(*arrays, **settings)
    return result, _execute.bind(ad.instantiate_zeros(tangents[0]), *arrays[1:], **settings)


def _transpose_execute(cotangent: Any, _: Any, *multipliers: Any, plan: Plan, side: int) -> Any:
    if any(map(ad.is_undefined_primal, multipliers)):
        raise UnsupportedError(NO_MULTIPLIER_GRADIENT)
    before, after = plan._weights[OUTPUT - side], plan._weights[side]
    # Even a cotangent of 0 is transformed, since the other ranks wait for this one.
    y = jnp.conj(ad.instantiate_zeros(cotangent))
    if before is not None:
        y = y * (1 / before).astype(y.dtype)
    x = _execute.bind(y, *map(jnp.conj, multipliers), plan=plan, side=OUTPUT - side)
    return jnp.conj(x if after is None else x * after.astype(x.dtype)), *[None] * len(multipliers)


def _map_execute(arrays: Any, dims: Any, **settings: Any) -> tuple[Any, int]:
    def execute_entry(entry: list[Any]) -> Any:
        pairs = zip(entry, arrays, strict=True)
        return _execute.bind(
            *(whole if part is None else part for part, whole in pairs), **settings
        )

    pairs = zip(arrays, dims, strict=True)
    mapped = [None if dim is None else jnp.moveaxis(each, dim, 0) for each, dim in pairs]
    return jax.lax.map(execute_entry, mapped), 0


_execute = _define("execute", _lower_execute)
_execute.def_effectful_abstract_eval(_executed_type)
ad.primitive_jvps[_execute] = _differentiate_execute
ad.primitive_transposes[_execute] = _transpose_execute
batching.primitive_batchers[_execute] = _map_execute


def execute(x: Any, plan: Plan, multipliers: list[Any]) -> jax.Array:
    result: jax.Array = _execute.bind(*map(jnp.asarray, [x, *multipliers]), plan=plan, side=INPUT)
    return result
