"""The GPU paths, as far as CPU builds of the frameworks reach. test_processes.py starts it.

The simulated GPUs can use the host's memory. They mostly run a stream's work only when it is
waited for, so a result that appears then, and not before, was made on that stream.
"""

import ctypes
import os
import re
from ctypes import byref, c_char_p, c_void_p
from pathlib import Path

import jax
import numpy as np
import pytest
import torch
from adapters import Jax, Torch
from brickfft import _frameworks, _torch_operators
from support import assert_close, random_array, run

HERE = Path(__file__).parent


def check(status):
    assert status == 0


@pytest.fixture(scope="module", params=["cuda", "hip"])
def gpu(request):
    """The vendor, a stream on the GPU that is not current, and a function that waits for it."""
    stream = c_void_p()
    if request.param == "cuda":
        driver, context = ctypes.CDLL("libcuda.so.1"), c_void_p()
        check(driver.cuInit(0))
        check(driver.cuDevicePrimaryCtxRetain(byref(context), 1))
        check(driver.cuCtxPushCurrent_v2(context))
        check(driver.cuStreamCreate(byref(stream), 1))
        check(driver.cuCtxPopCurrent_v2(None))
        check(driver.cuDevicePrimaryCtxRetain(byref(context), 0))
        check(driver.cuCtxSetCurrent(context))
        wait = driver.cuStreamSynchronize
    else:
        driver = ctypes.CDLL(next(Path(os.environ["LD_LIBRARY_PATH"]).glob("libamdhip64.so.*")))
        check(driver.hipSetDevice(1))
        check(driver.hipStreamCreateWithFlags(byref(stream), 1))
        check(driver.hipSetDevice(0))
        wait = driver.hipStreamSynchronize
    return request.param, stream.value, lambda: check(wait(stream))


@pytest.fixture(scope="module")
def caller(tmp_path_factory):
    path = tmp_path_factory.mktemp("xla") / "caller.so"
    folders = jax.ffi.include_dir(), HERE.parents[2] / "library/bindings/python/frameworks"
    flags = "-std=c11", "-Wall", "-Werror", "-shared", "-fPIC", *(f"-I{each}" for each in folders)
    run("cc", *flags, HERE / "xla_caller.c", "-o", path)
    library = ctypes.CDLL(path)
    library.call.restype = c_char_p
    return library


def play_xla(caller, gpu, function, x, out, index=1):
    """Runs the one call that JAX emits for that vendor, and gives any error."""
    vendor, stream, _ = gpu
    platforms = ("rocm" if vendor == "hip" else vendor,)
    text = jax.jit(function).trace(x).lower(lowering_platforms=platforms).as_text()
    ((name, settings),) = re.findall(
        r"custom_call @brickfft_(\w+).*backend_config = \{(.+?)\}", text
    )
    scalars = re.findall(r"(\w+) = ([-+.\w]+) : ([if])64", settings)
    lists = re.findall(r"(\w+) = (?:array<i64: |dense<\[)([\d, ]+)", settings)
    attributes = [(key.encode(), np.array(value).astype(f"{t}8")) for key, value, t in scalars]
    attributes += [(key.encode(), np.array(value.split(",")).astype("i8")) for key, value in lists]
    for key, value in attributes:
        caller.add_attribute(key, value.dtype.kind == "f", value.ndim and value.size, value.ctypes)
    shapes = [np.array(array.shape) for array in (x, out)]
    for array, shape in zip((x, out), shapes, strict=True):
        caller.add_buffer(array.ctypes, array.dtype.kind == "c", array.ndim, shape.ctypes)
    handler = getattr(_frameworks.lib, f"bfft_frameworks_xla_{name}")
    return caller.call(handler, c_void_p(stream), index)


def assert_made_on_the_stream(start, wait, wanted):
    was_pending = []
    for _ in range(6):
        result = start()
        was_pending.append(not result.any())
        wait()
        assert_close(result, wanted)
    assert any(was_pending)


def test_xlas_handlers_use_its_gpu_and_stream(caller, gpu):
    vendor, _, wait = gpu
    x = random_array((3, 8), "f8")
    with Jax.ours.Plan((3, 8), "r2c", axis_kinds=("batch", "dft"), devices=f"{vendor}:1") as plan:
        for function in Jax.ours.rfft, plan.execute:

            def start(function=function):
                out = np.zeros((3, 5), "c16")
                assert play_xla(caller, gpu, function, x, out) is None
                return out

            assert_made_on_the_stream(start, wait, np.fft.rfft(x))
        out = np.zeros((3, 5), "c16")
        error = play_xla(caller, gpu, plan.execute, x, out, index=0)
        assert error.startswith(b"3: JAX runs the call on a device that is not the plan's")
        assert b"another process" in play_xla(caller, gpu, plan.execute, x, out[:2])
        with pytest.raises(Exception, match="not the plan's"):
            plan.execute(x).block_until_ready()


def test_pytorchs_operator_uses_the_current_stream(gpu, monkeypatch):
    vendor, stream, wait = gpu
    monkeypatch.setattr(_torch_operators, "_place", lambda x: (f"{vendor}:1", stream))
    monkeypatch.setattr(torch.Tensor, "new_empty", torch.Tensor.new_zeros)
    x = torch.as_tensor(random_array((3, 8), "f8"))
    assert_made_on_the_stream(lambda: Torch.ours.rfft(x).numpy(), wait, np.fft.rfft(x.numpy()))
