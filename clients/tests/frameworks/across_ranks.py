"""Differentiable plans over MPI. test_processes.py starts it on several ranks."""

import brickfft
import numpy as np
import pytest
from adapters import Jax, Torch, assert_near, in_both
from brickfft import Box, Modes, Side
from mpi4py import MPI
from support import random_array

comm = MPI.COMM_WORLD
# A call that is out of order then fails, and does not hang.
SHARED = {"comm": comm, "options": {"timeout": 60}}
MODES = np.array([(0, 0), (1, 0), (-1, 0), (2, 0), (1, 3), (0, 3), (-2, 1), (1, 2)])
PLANS = {
    "pencils": ((5, 4, 6), "r2c", {"input": "pencils", "output": "fastest"}),
    "an empty brick": ((comm.size - 1, 7), "c2r", {"input": "slabs", "output": "slabs"}),
    "walls": ((5, 4), "r2r", {"axis_kinds": ("dct1", "dst3"), "output": (1, comm.size)}),
    "ghosts": ((6, 5), "r2c", {"input": Side("slabs", ghosts=2), "output": "fastest"}),
    "lists": ((5, 6), "c2r", {"input": Modes(MODES[comm.rank :: comm.size])}),
    "convolution": ((6, 4, 5), "r2c", {"convolution": "complex", "input": "slabs"}),
}


def random_for(framework, brick, seed):
    return framework.array(random_array(brick.shape, brick.dtype, 10 * comm.rank + seed))


@in_both
@pytest.mark.parametrize("case", PLANS)
def test_derivatives_by_finite_differences(framework, case):
    shape, kind, arguments = PLANS[case]
    with framework.ours.Plan(shape, kind, normalize=True, **arguments, **SHARED) as plan:
        x, v = (random_for(framework, plan.input, seed) for seed in (0, 1))
        target = random_for(framework, plan.output, 2)
        stored = [random_for(framework, brick, 3) for brick in plan.multipliers]

        def loss(x):
            error = plan.execute(x, multiplier=stored) - target
            return ((error * error.conj()).real ** 2).sum()

        def slope(x):
            gradient = framework.grad(loss)(x)
            return ((gradient if framework is Jax else gradient.conj()) * v).real.sum()

        def derivatives(x):
            return loss(x), slope(x), *(framework.jvp(f, (x,), (v,))[1] for f in (loss, slope))

        function = framework.compile(derivatives) if framework is Jax else derivatives
        step = 1e-5
        below, at, above = (
            comm.allreduce(np.array([*map(float, function(x + t * v))])) for t in (-step, 0, step)
        )
    first, second = (above - below)[:2] / (2 * step)
    np.testing.assert_allclose(at[1:], [first, first, second], rtol=1e-7)


@in_both
def test_calls_keep_their_order_when_the_ranks_programs_differ(framework):
    """Rank 0's compiler could delay its first call, and drop the second or merge it."""
    fields = [random_array((6, 8), "c16", seed) for seed in range(3)]
    with framework.ours.Plan((6, 8), input="slabs", **SHARED) as plan:
        own = plan.input.slices
        for field in fields[1:]:
            field[: 6 // comm.size] = fields[0][: 6 // comm.size]

        def on_rank_0(a, b, c):
            first, _, third = plan.execute(2 * a - a), plan.execute(a), plan.execute(a)
            return first, third

        def elsewhere(a, b, c):
            return [plan.execute(each) for each in (a, b, c)]

        function = framework.compile(on_rank_0 if comm.rank == 0 else elsewhere)
        # JAX returns before the work is done, so these programs could also overtake each other.
        runs = [function(*(framework.array(n * f[own]) for f in fields)) for n in range(1, 5)]
    for n, results in enumerate(runs, 1):
        for result, field in zip(results, fields[:: 2 if comm.rank == 0 else 1], strict=True):
            assert_near(framework, result, n * np.fft.fft2(field)[own])


@in_both
def test_a_compiled_gradient_is_that_of_the_whole_field(framework):
    x, y = random_array((2, 6, 5), "f8"), random_array((2, 6, 3), "c16", 1)
    with framework.ours.Plan((6, 5), "r2c", output=(1, comm.size), **SHARED) as plan:
        inputs, outputs = ((..., *brick.slices) for brick in (plan.input, plan.output))
        function = framework.compile(framework.vmap(lambda x: plan.execute(x)))
        got = framework.value_and_adjoint(function, *map(framework.array, (x[inputs], y[outputs])))
    wanted = framework.value_and_adjoint(framework.own.rfft2, *map(framework.array, (x, y)))
    assert_near(framework, got[0], wanted[0][outputs])
    assert_near(framework, got[1], wanted[1][inputs])


@in_both
def test_one_ranks_objection_is_raised_on_all(framework):
    strides = (64, 32 if comm.rank == 1 else 16)
    row = Box(np.s_[comm.rank : comm.rank + 1, :], strides)
    with pytest.raises(brickfft.UnsupportedError, match="on rank 1, it has a brick with gaps"):
        framework.ours.Plan((comm.size, 2), input=row, **SHARED)


def test_one_ranks_wrong_tensor_is_raised_on_all():
    with Torch.ours.Plan((6, 4), **SHARED) as plan:
        x = random_for(Torch, plan.input, 0)
        with pytest.raises(brickfft.ArgumentError, match="the plan needs"):
            plan.execute(x[:, 1:] if comm.rank == 1 else x)
        with pytest.raises(brickfft.ArgumentError):
            plan.execute(None if comm.rank == 1 else x)
        assert_near(Torch, plan.execute(x.numpy() if comm.rank else x), plan.execute(x))
