"""Differentiable plans of one process, against the matrix of the plain plan."""

import gc

import brickfft
import numpy as np
import pytest
from adapters import adjoint_by_matrix, assert_near, in_both
from brickfft import Box, Modes, Side
from support import random_array

# With a mode whose conjugate is listed, one whose conjugate is not, and two that are their own.
MODES = Modes([(0, 0), (1, 0), (-1, 0), (2, 0), (1, 3), (0, 3), (-2, 1), (1, 2)])
TRIGONOMETRIC = [f"{family}{type}" for family in ("dct", "dst") for type in (1, 2, 3, 4)]
PLANS = {
    "scaled": ((3, 4), "c2c", {"scale": -0.5, "normalize": True}),
    "even": ((3, 4), "r2c", {}),
    "odd": ((2, 5), "c2r", {"normalize": True}),
    "halved first": ((4, 3), "c2r", {"halved_axis": 0}),
    "cosines": ((3, 2, 3, 2), "r2r", {"axis_kinds": TRIGONOMETRIC[:4], "normalize": True}),
    "sines": ((2, 3, 2, 2), "r2r", {"axis_kinds": TRIGONOMETRIC[4:]}),
    "walls": ((3, 4, 2), "r2c", {"axis_kinds": ("dct1", "dft", "batch")}),
    "complex walls": ((3, 3), "c2c-backward", {"axis_kinds": ("dst2", "dft")}),
    "truncated": ((6, 6), "r2c", {"input_shape": (5, 4), "output_shape": (4, 3)}),
    "padded": ((6, 6), "c2r", {"input_shape": (4, 3), "output_shape": (6, 5)}),
    "cut walls": ((4, 4), "r2r", {"axis_kinds": ("dct1", "dst2"), "output_shape": (3, 3)}),
    "transposed": (
        (3, 4),
        "r2c",
        {"input": Box(np.s_[:, :], (8, 24)), "output": Box(np.s_[:, :], (16, 48))},
    ),
    "ghosts": ((3, 4), "r2c", {"input": Side(ghosts=1), "output": Side(ghosts=(0, (1, 2)))}),
    "unwrapped": (
        (3, 4),
        "c2r",
        {side: Side(ghosts=1, wraps=False) for side in ("input", "output")},
    ),
    "ghosts at walls": ((4,), "r2r", {"axis_kinds": "dct1", "input": Side(ghosts=2)}),
    "to a list": ((5, 6), "r2c", {"output": MODES}),
    "from a list": ((2, 5, 6), "c2r", {"axis_kinds": ("batch", "dft", "dft"), "input": MODES}),
    "convolution": ((3, 4), "r2c", {"convolution": "complex", "normalize": True}),
    "open": (
        (6, 5),
        "c2c",
        {"convolution": "complex", "input_shape": (3, 2), "output_shape": (4, 3)},
    ),
    "poisson": ((3, 4), "r2r", {"convolution": "real", "axis_kinds": ("dct1", "dct2")}),
    "bands": (
        (2, 5, 6),
        "c2r",
        {"convolution": "real", "axis_kinds": ("shared", "dft", "dft"), "input": MODES},
    ),
}


def filled(brick, values):
    array = brick.empty()
    array[...] = values
    return array


@in_both
@pytest.mark.parametrize("case", PLANS)
def test_the_adjoint_is_that_of_the_matrix(framework, case):
    shape, kind, arguments = PLANS[case]
    with (
        brickfft.Plan(shape, kind, **arguments) as plain,
        framework.ours.Plan(shape, kind, **arguments) as plan,
    ):
        bricks = plan.input, plan.output, *plan.multipliers
        x, y, *stored = (random_array(b.shape, b.dtype, seed) for seed, b in enumerate(bricks))

        def reference(x):
            multiplier = list(map(filled, plain.multipliers, stored)) or None
            out = filled(plain.output, 0)
            return plain.execute(filled(plain.input, x), out, multiplier=multiplier)

        def function(x):
            return plan.execute(x, multiplier=list(map(framework.array, stored)))

        def adjoint_of(y):
            if framework.__name__ == "Jax":
                return framework.value_and_adjoint(function, framework.array(x), y)[1]
            return framework.math.func.vjp(function, framework.array(x))[1](y)[0]

        value, adjoint = framework.value_and_adjoint(function, *map(framework.array, (x, y)))
        assert_near(framework, value, reference(x))
        assert_near(framework, adjoint, adjoint_by_matrix(reference, x, y))
        _, again = framework.value_and_adjoint(adjoint_of, *map(framework.array, (y, x)))
        assert_near(framework, again, reference(x))


@in_both
def test_compiled_mapped_and_twice_differentiated(framework):
    x = framework.array(random_array((2, 4, 5), "f8"))
    with framework.ours.Plan((4, 5), "r2c") as plan, plan.inverse() as inverse:

        def derivatives(there, back):
            def energy(x):
                return (back(there(x) ** 2) ** 3).sum()

            def along_x(x):
                return framework.jvp(framework.grad(energy), (x,), (x * x,))[1]

            compiled = framework.compile(framework.vmap(framework.grad(energy)))
            return framework.numpy(compiled(x)), framework.numpy(framework.vmap(along_x)(x))

        own = framework.own
        wanted = derivatives(own.rfftn, lambda x: own.irfftn(x, (4, 5)))
        np.testing.assert_allclose(derivatives(plan.execute, inverse.execute), wanted, rtol=1e-11)
        assert framework.vmap(plan.execute)(x[:0]).shape == (0, 4, 3)


@in_both
def test_a_multiplier_can_be_mapped_but_has_no_derivative(framework):
    x, stored = random_array(6, "f4"), random_array((2, 4), "f4")
    with framework.ours.Plan(6, "r2c", "float32", convolution="real", normalize=True) as plan:

        def function(multiplier):
            return plan.execute(framework.array(x), multiplier=multiplier)

        wanted = np.fft.irfft(np.fft.rfft(x) * stored).astype("f4")
        assert_near(framework, framework.vmap(function)(framework.array(stored)), wanted)
        one = framework.array(stored[0])
        with pytest.raises(brickfft.UnsupportedError, match="no derivative by its multiplier"):
            framework.grad(lambda multiplier: function(multiplier).sum())(one)
        with pytest.raises(brickfft.UnsupportedError, match="no derivative by its multiplier"):
            framework.jvp(function, (one,), (one,))
        with pytest.raises(brickfft.ArgumentError, match="multiplier"):
            function(None)


@in_both
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"in_place": True}, "overwrites its input"),
        ({"destroy_input": True}, "overwrites its input"),
        ({"callbacks": "load"}, "has callbacks"),
        ({"user_work": True}, "work memory"),
        ({"convolution": "real", "axis_kinds": ("coupled", "dft")}, "coupled axis"),
        ({"output": Side(format="f32")}, "narrow or planar"),
        ({"input": Side(planar=True)}, "narrow or planar"),
        ({"output": "replicated"}, "replicated"),
        ({"devices": ["cpu", "cpu"]}, "exactly one brick"),
        ({"input": Box(np.s_[:, :], (128, 16))}, "gaps or negative strides"),
        ({"input": Box(np.s_[:, :], (-64, 16))}, "gaps or negative strides"),
    ],
)
def test_other_plans_are_refused(framework, arguments, message):
    with pytest.raises(brickfft.UnsupportedError, match=message):
        framework.ours.Plan((4, 4), **arguments)


@in_both
def test_an_array_must_match(framework):
    with framework.ours.Plan(4) as plan:
        for wrong in np.ones(5, "c16"), np.ones(4, "c8"):
            with pytest.raises(
                brickfft.ArgumentError, match=r"the plan needs \(4,\) and complex128"
            ):
                plan.execute(framework.array(wrong))


@in_both
def test_a_compiled_function_outlives_its_plan(framework):
    x = framework.array(random_array(4, "c16"))
    with framework.ours.Plan(4) as plan:
        function = framework.compile(lambda x: plan.execute(x))
        pending = function(x)
    assert_near(framework, pending, framework.own.fft(x))
    gc.collect()
    for call in function, plan.execute:
        with pytest.raises(Exception, match="the plan is closed"):
            framework.numpy(call(x))


@in_both
def test_the_true_inverse_undoes_a_normalised_plan(framework):
    x = random_array((3, 4), "f8")
    with (
        framework.ours.Plan((3, 4), "r2c", normalize=True, scale=3) as plan,
        plan.true_inverse() as inverse,
    ):
        assert_near(framework, inverse.execute(plan.execute(framework.array(x))), x)


@in_both
def test_a_function_of_one_axis_refuses_several(framework):
    with pytest.raises(brickfft.ArgumentError, match="fftn"):
        framework.ours.fft(framework.array(random_array((3, 4), "c16")), None, (0, 1))
