"""What only JAX has."""

import re
from concurrent.futures import ThreadPoolExecutor

import brickfft
import brickfft.jax as ours
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from adapters import Jax, assert_near
from support import random_array, run_python


def test_the_compiled_program_only_calls_the_library():
    transposed = brickfft.Box(np.s_[:, :], (16, 64))
    with ours.Plan((4, 6), "r2c", output=transposed) as plan, plan.inverse() as inverse:
        for function in (
            jax.vmap(lambda x: ours.irfft(ours.rfft(x, norm="ortho")), 1, 1),
            lambda x: inverse.execute(plan.execute(x)),
        ):
            text = jax.jit(function).lower(jnp.ones((4, 6))).compile().as_text()
            assert len(re.findall(r"custom-call\(", text)) == 2
            assert not re.search(r"(copy|transpose|fusion)\(", text)


def test_a_plan_in_loops_branches_and_checkpoints():
    x = jnp.asarray(random_array(5, "f8"))

    def gradient(transform):
        @jax.checkpoint
        def step(u, is_even):
            return jax.lax.cond(is_even, lambda u: jnp.sin(transform(u)), jnp.cos, u), None

        return jax.jit(jax.grad(lambda u: jax.lax.scan(step, u, jnp.arange(3) % 2 == 0)[0].sum()))(
            x
        )

    with ours.Plan(5, "r2r") as plan:
        np.testing.assert_allclose(gradient(plan.execute), gradient(jax.scipy.fft.dct), rtol=1e-11)


def test_double_precision_must_be_on():
    with jax.enable_x64(False):
        assert ours.fft(np.ones(4)).dtype == np.complex64
        with pytest.raises(brickfft.UnsupportedError, match="jax_enable_x64"):
            ours.Plan(4)


def test_threads_share_the_cache():
    x = random_array((16, 30), "c16")
    with ThreadPoolExecutor(4) as pool:
        for result in pool.map(lambda _: np.asarray(ours.fft2(x)), range(64)):
            assert_near(Jax, result, np.fft.fft2(x))


def test_arrays_on_several_devices():
    run_python(
        """
import brickfft.jax, jax, numpy as np
jax.config.update("jax_num_cpu_devices", 2)
x, rows = np.arange(24, dtype="f4").reshape(4, 6) ** 2, jax.P("rows")
mesh = jax.sharding.Mesh(jax.devices("cpu"), "rows")
spread = jax.device_put(x, jax.NamedSharding(mesh, rows))
assert np.allclose(brickfft.jax.fft2(spread), np.fft.fft2(x), atol=1e-2)
local = jax.shard_map(brickfft.jax.rfft, mesh=mesh, in_specs=rows, out_specs=rows)
got, wanted = (jax.grad(lambda x: abs(f(x)).sum())(spread) for f in (local, jax.numpy.fft.rfft))
assert np.allclose(got, wanted, atol=1e-4)
"""
    )
