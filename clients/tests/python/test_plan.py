"""Plan in one process, and the tests that need several, or the GPU simulator."""

import copy
import os
import re
import sys
from pathlib import Path

import brickfft
import numpy as np
import pytest
import scipy.fft
from brickfft import Box, Plan, _native
from support import HERE, assert_close, launcher, random_array, require, run, run_python, run_tests


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_on_ranks(ranks):
    run_tests("on_ranks.py", *launcher(ranks))


@pytest.mark.parametrize("ranks", [2, 3])
def test_solvers_on_ranks(ranks):
    run_tests("test_solvers.py", *launcher(ranks), BRICKFFT_TEST_MPI="1")


@pytest.mark.parametrize(
    ("ranks", "points", "last_line"), [(3, 16, "0.1 0.124953117517"), (2, 64, "1 0.124515267367")]
)
def test_the_vortex_has_the_published_energies(ranks, points, last_line):
    sample = HERE.parents[1] / "samples" / "taylor_green.py"
    printed = run(*launcher(ranks), sys.executable, sample, str(points), last_line.split()[0])
    assert printed.splitlines()[-1] == last_line
    assert len(sample.read_text().splitlines()) <= 60


def test_every_function_of_the_header_is_reached_or_explained():
    root = HERE.parents[2]
    header = (root / "library/include/brickfft/brickfft.h").read_text()
    names = set(re.findall(r"^BFFT_API [^(]*\b(bfft_\w+)\(", header, re.M))
    manual = (root / "docs/python-solvers.md").read_text().partition("## What is left to C")[2]
    extension = "".join(map(Path.read_text, root.glob("library/bindings/python/extension/*.c")))
    # ctypes keeps each function that has been declared as an attribute.
    reached = set(vars(_native.lib)) | set(re.findall(r"bfft_\w+", manual + extension))
    assert len(names) > 60
    assert not names - reached


@pytest.mark.parametrize("file", ["on_gpus.py", "solvers_on_gpus.py"])
def test_on_simulated_gpus(file, tmp_path):
    simulator = Path(os.environ.get("BRICKFFT_TEST_BUILD", "build"), "simulator").resolve()
    require((simulator / "libcuda.so.1").exists(), "BRICKFFT_TEST_BUILD names no GPU simulator")
    run_tests(
        file,
        LD_LIBRARY_PATH=str(simulator),
        BFFT_SIM_DEVICES="2",
        BFFT_SIM_LEAKS="1",
        BFFT_CACHE_DIR=str(tmp_path),
    )


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_a_transform_and_its_inverse(dtype):
    x = random_array((6, 9, 10), dtype)
    with Plan(x.shape, " R2C", dtype, axis_kinds=["batch", "dft", "dft"], scale=2) as plan:
        spectrum = plan.execute(x)
        assert plan.output.slices == np.s_[0:6, 0:9, 0:6]
        assert "R2C" in plan.describe()
        assert_close(plan.inverse(scale=0.5).execute(spectrum), x)
    assert_close(spectrum, 2 * scipy.fft.rfft2(x))
    with pytest.raises(ValueError, match="closed"):
        plan.execute(x)
    plan.close()


def test_in_place():
    x = random_array((5, 8), "d")
    plan = Plan(x.shape, "r2c", in_place=True)
    data = plan.input.empty()
    data[...] = x
    spectrum = plan.execute(data)
    assert spectrum.ctypes.data == data.ctypes.data
    assert_close(spectrum, scipy.fft.rfftn(x))
    assert_close(plan.inverse().execute(spectrum), x)


def test_in_place_never_reaches_into_a_neighbour():
    rows, plan = np.ones((2, 10)), Plan(8, "r2c", in_place=True)
    with pytest.raises(ValueError, match="needs 80 bytes"):
        plan.execute(rows.ravel()[:8])
    assert rows.all()
    assert plan.execute(rows[0, :8], rows[0].view(complex))[0] == 8
    assert Plan(10, "r2r", in_place=True).execute(rows[1])[0] == 20


def test_a_forked_child_can_use_the_plan_of_its_parent():
    run_python(
        "import os, numpy, brickfft\n"
        "plan = brickfft.Plan((64, 64, 64), options={'threads': 2})\n"
        "ones = numpy.ones((64, 64, 64), complex)\n"
        "plan.execute(ones)\n"
        "if os.fork():\n"
        "    raise SystemExit(os.wait()[1] != 0)\n"
        "assert plan.execute(ones)[0, 0, 0] == 64**3"
    )


def test_the_total_has_the_tables():
    assert 0 < Plan(4).total_bytes() < 1 << 20
    assert Plan(1000003).total_bytes() > 4 * 16 * 1000003
    assert Plan(4).total_bytes("cuda:0") == 0


def test_halos_and_several_bricks():
    x, padded = random_array((8, 6), "d"), np.zeros((10, 8))
    inner = padded[1:-1, 1:-1]
    plan = Plan(
        x.shape,
        "r2r",
        axis_kinds=["dst1", "dct4"],
        input=[Box(np.s_[:3, :]), Box(np.s_[3:, :])],
        output=Box(np.s_[:, :], inner.strides),
    )
    plan.execute([x[:3], x[3:]], inner)
    assert_close(inner, scipy.fft.dct(scipy.fft.dst(x, 1, axis=0), 4))
    assert np.count_nonzero(padded) == inner.size
    with pytest.raises(ValueError, match=r"use plan\.inputs"):
        _ = plan.input


@pytest.mark.parametrize("in_place", [False, True])
def test_negative_strides(in_place):
    x = random_array((8, 6), "D")
    whole = np.s_[:, :]
    plan = Plan(
        x.shape, input=Box(whole, (-96, 16)), output=Box(whole, (16, -128)), in_place=in_place
    )
    given = plan.input.empty()
    given[...] = x
    assert given.strides == (-96, 16)
    assert_close(plan.execute(given), scipy.fft.fftn(x))
    if not in_place:
        assert_close(plan.execute(x[::-1]), scipy.fft.fftn(x[::-1]))


def test_an_empty_brick_with_negative_strides():
    x = random_array((8, 6), "D")
    boxes = [Box(np.s_[:, :], (-96, 16)), Box(np.s_[:, 6:], (-96, 16))]
    plan = Plan(x.shape, input=boxes, output="slabs")
    given = [brick.empty() for brick in plan.inputs]
    given[0][...] = x
    assert_close(plan.execute(given), scipy.fft.fftn(x))


def test_a_padded_convolution():
    x, kernel = random_array((5, 6), "d"), scipy.fft.rfftn(random_array((10, 12), "d", 1))
    sizes = {"input_shape": x.shape, "output_shape": x.shape}
    plan = Plan((10, 12), "r2c", convolution="complex", normalize=True, **sizes)
    factors = [brick.empty() for brick in plan.multipliers]
    for values, brick in zip(factors, plan.multipliers, strict=True):
        values[...] = kernel[brick.slices]
    wanted = scipy.fft.irfftn(scipy.fft.rfftn(x, (10, 12)) * kernel)[:5, :6]
    assert_close(plan.execute(x, multiplier=factors), wanted)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"shape": (4, 0)}, ValueError, "the length of axis 1 is 0"),
        ({"shape": 2**64 + 4}, ValueError, "64 bits"),
        ({"shape": 2**50}, NotImplementedError, "limits"),
        ({"kind": "c2x"}, ValueError, "one of c2c, "),
        ({"dtype": int}, ValueError, "float32"),
        ({"axis_kinds": (0, 1)}, ValueError, "one of dft, batch"),
        ({"devices": "cuda:x"}, ValueError, "cuda:0"),
        ({"devices": "cuda:99"}, brickfft.Error, "CUDA"),
        ({"input": Box(np.s_[:3, :])}, ValueError, "input"),
        ({"input": Box(np.s_[::2, :])}, ValueError, "step of 1"),
        ({"input": Box(np.s_[:6, :])}, ValueError, "from 0 to 4"),
        ({"input": (2,)}, ValueError, "count for each"),
        ({"options": {"exchnage": "p2p"}}, ValueError, "exchnage"),
    ],
)
def test_bad_descriptions(arguments, kind, words):
    with pytest.raises(kind, match=words):
        Plan(**{"shape": (4, 6)} | arguments)


def test_bad_arrays():
    plan, x = Plan((4, 6)), np.ones((4, 6), complex)
    frozen = x.copy()
    frozen.flags.writeable = False
    for arrays, words in (
        ((x.real,), "float64"),
        ((x[:2],), r"\(2, 6\)"),
        ((np.asfortranarray(x),), "strides"),
        ((x, frozen), "read-only"),
        ((x, x), "overlap|BFFT_IN_PLACE"),
        (([x, x],), "needs 1 arrays"),
    ):
        with pytest.raises(brickfft.ArgumentError, match=words):
            plan.execute(*arrays)
    with pytest.raises(TypeError, match="__dlpack__"):
        plan.execute(3)
    with pytest.raises(TypeError, match="copied"):
        copy.copy(plan)
    assert plan.execute(frozen)[0, 0] == 24
