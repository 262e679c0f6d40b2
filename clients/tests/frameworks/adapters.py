"""PyTorch and JAX behind the same few names, so that one test serves both."""

import brickfft.jax
import brickfft.torch
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch

jax.config.update("jax_enable_x64", True)


class Torch:
    ours, own, math = brickfft.torch, torch.fft, torch
    array = staticmethod(torch.as_tensor)
    vmap, jvp, grad = map(staticmethod, (torch.vmap, torch.func.jvp, torch.func.grad))

    @staticmethod
    def numpy(x):
        return x.numpy(force=True)

    @staticmethod
    def compile(function):
        """All of the compiler but its generator of C++, which is slow and has its own tests."""
        torch.compiler.reset()
        return torch.compile(function, backend="aot_eager", fullgraph=True)

    @staticmethod
    def value_and_adjoint(function, x, y):
        x = x.clone().requires_grad_()
        value = function(x)
        return value, torch.autograd.grad(value, x, y)[0]


class Jax:
    ours, own, math = brickfft.jax, jnp.fft, jnp
    array, numpy, compile = map(staticmethod, (jnp.asarray, np.asarray, jax.jit))
    vmap, jvp, grad = map(staticmethod, (jax.vmap, jax.jvp, jax.grad))

    @staticmethod
    def value_and_adjoint(function, x, y):
        def both(x, y):
            value, transposed = jax.vjp(function, x)
            return value, transposed(y.conj())[0].conj()

        return jax.jit(both)(x, y)


in_both = pytest.mark.parametrize("framework", [Torch, Jax])


def assert_near(framework, got, wanted):
    """Within the errors of a few transforms of each library, in the L2 norm."""
    got, wanted = (x if isinstance(x, np.ndarray) else framework.numpy(x) for x in (got, wanted))
    assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
    assert np.linalg.norm(got - wanted) <= 20 * np.finfo(got.dtype).eps * np.linalg.norm(wanted)


def adjoint_by_matrix(function, x, y):
    """For a function of NumPy arrays that is linear over the reals, from its value at each unit."""
    result = np.zeros_like(x)
    for index in np.ndindex(x.shape):
        for unit in (1, 1j) if np.iscomplexobj(x) else (1,):
            basis = np.zeros_like(x)
            basis[index] = unit
            result[index] += unit * np.vdot(function(basis), y).real
    return result
