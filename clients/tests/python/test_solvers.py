"""What solvers need of a Plan, against NumPy and SciPy. test_plan.py also runs it over MPI."""

import ctypes
import functools
import warnings

import brickfft
import brickfft.numba
import numpy as np
import pytest
import scipy.fft
from brickfft import Box, Callback, Modes, Side
from ranks import comm, everyone, filled, gathered, is_last, rank, share, size, total
from support import assert_close, random_array

Plan = functools.partial(brickfft.Plan, comm=comm)
TRIGONOMETRIC = [f"{name}{number}" for name in ("dct", "dst") for number in range(1, 5)]
SPAN_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.POINTER(brickfft.Span), *[ctypes.c_void_p] * 2)


def parseval(brick, array):
    return total(np.sum(brick.weights() * abs(array) ** 2))


def integers(arrays):
    return tuple(np.rint(each).astype(int) for each in arrays)


def sphere(shape, radius, half=False):
    """This rank's share of the modes, dealt out so that conjugates lie on different ranks."""
    grids = [np.rint(np.fft.fftfreq(n) * n).astype(int) for n in shape]
    if half:
        grids[-1] = np.arange(shape[-1] // 2 + 1)
    modes = np.stack(np.meshgrid(*grids, indexing="ij"), -1).reshape(-1, len(shape))
    modes = modes[(modes**2).sum(1) <= radius**2]
    return np.random.default_rng(5).permutation(modes)[rank::size]


@pytest.mark.parametrize("halved", [0, 1, -1])
@pytest.mark.parametrize("shape", [(6, 8, 4), (5, 7, 9)])
@pytest.mark.parametrize("layout", ["fastest", "fastest-c-order", (1, 1, size)])
def test_the_halved_axis_with_wavenumbers_and_weights(halved, shape, layout):
    x, sizes = random_array(shape, "d"), (1.0, 2.5, 7.0)
    axes = [axis for axis in range(3) if axis != halved % 3] + [halved]
    wanted = scipy.fft.rfftn(x, axes=axes)
    with Plan(shape, "r2c", halved_axis=halved, input="slabs", output=layout) as plan:
        spectrum = plan.execute(share(plan.input, x))
    assert spectrum.flags.c_contiguous or layout == "fastest"
    assert_close(gathered(plan.output, spectrum, wanted), wanted)
    assert parseval(plan.output, spectrum) == pytest.approx(x.size * np.sum(x**2))
    for axis, k in enumerate(plan.output.wavenumbers(sizes)):
        frequencies = np.fft.rfftfreq if axis == halved % 3 else np.fft.fftfreq
        whole = 2 * np.pi * frequencies(shape[axis], sizes[axis] / shape[axis])
        assert k.shape == tuple(spectrum.shape[axis] if each == axis else 1 for each in range(3))
        assert np.allclose(k.ravel(), whole[plan.output.slices[axis]])


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_a_derivative_of_a_vector_field(dtype):
    sides = {"input": Side("slabs", whole_axes=0), "output": Side("pencils", whole_axes=[-3])}
    with Plan((3, 12, 10), "r2c", dtype, axis_kinds=["batch", "dft", "dft"], **sides) as plan:
        assert plan.input.shape[0] == plan.output.shape[0] == 3
        (x, y), (_, ky) = plan.input.coordinates((2, 5)), plan.output.wavenumbers((2, 5))
        assert (x.ndim, x.dtype, plan.output.weights().dtype) == (2, dtype, dtype)
        phase = np.pi * (x - 0.8 * y)
        spectrum = plan.execute(filled(plan.input, np.sin(phase)))
        with plan.true_inverse() as inverse:
            slope = inverse.execute(1j * ky * spectrum)
    assert np.allclose(slope, -0.8 * np.pi * np.cos(phase), atol=100 * np.finfo(dtype).eps)


@pytest.mark.parametrize("kind", TRIGONOMETRIC)
def test_cosines_and_sines_have_their_own_grids(kind):
    """The transform is twice the sum of weights * f(wavenumber * coordinate) * values."""
    x, wave = random_array(7, "d"), np.cos if kind.startswith("dct") else np.sin
    with Plan(7, "r2r", axis_kinds=kind) as plan, plan.true_inverse() as inverse:
        y = plan.execute(share(plan.input, x))
    points = np.concatenate(everyone(plan.input.coordinates(3)[0]))
    weights = np.concatenate(everyone(plan.input.weights()))
    (k,) = plan.output.wavenumbers(3)
    assert np.allclose(y, 2 * wave(np.outer(k, points)) @ (weights * x))
    assert np.array_equal(inverse.input.wavenumbers(3)[0], k)
    logical_size = {"dct1": 12, "dst1": 16}.get(kind, 14)
    assert parseval(plan.output, y) == pytest.approx(logical_size * np.sum(weights * x**2))


@pytest.mark.parametrize("kept", [(7, 5, 3), (6, 4, 4), (8, 9, 6), (2, 1, 1), (12, 6, 6)])
def test_a_truncated_spectrum(kept):
    x = random_array((12, 9, 10), "d")
    with Plan(x.shape, "r2c", output_shape=kept, normalize=True) as plan:
        spectrum = plan.execute(share(plan.input, x))
        with plan.true_inverse() as inverse:
            smooth = inverse.execute(spectrum)
    whole = scipy.fft.rfftn(x, norm="forward")
    assert np.allclose(spectrum, whole[integers(plan.output.wavenumbers())])
    assert parseval(plan.output, spectrum) == pytest.approx(total(np.sum(smooth**2)) / x.size)


@pytest.mark.parametrize("shape", [(8, 6, 6), (7, 5, 9)])
@pytest.mark.parametrize("listed", ["both conjugates", "one conjugate", "some of each"])
def test_listed_modes_of_a_real_field(shape, listed):
    x, modes = random_array((2, *shape), "d"), sphere(shape, 3.3, half=True)
    if listed != "both conjugates":
        spared = (modes[:, 1] == 1) | (modes[:, 1] == -1) if listed == "some of each" else False
        modes = modes[(modes[:, 0] >= 0) | (modes[:, 2] == 1) | spared]
    kinds = ["batch", "dft", "dft", "dft"]
    with Plan(x.shape, "r2c", axis_kinds=kinds, output=Modes(modes), normalize=True) as plan:
        packed = plan.execute(share(plan.input, x))
        with plan.true_inverse() as inverse:
            smooth = inverse.execute(packed)
    assert packed.shape == (2, len(modes))
    whole = scipy.fft.rfftn(x, axes=(1, 2, 3), norm="forward")
    assert np.allclose(packed, whole[(slice(None), *modes.T)])
    assert np.array_equal(np.transpose(plan.output.wavenumbers()), modes)
    energy = total(np.sum(smooth**2)) / x[0].size
    assert parseval(plan.output, packed) == pytest.approx(energy)
    assert parseval(inverse.input, packed) == pytest.approx(energy)


def test_lists_with_strides_a_cosine_axis_and_a_rank_with_none():
    x, kinds = random_array((6, 3, 5, 8), "d"), ["dft", "batch", "dct2", "dft"]
    first, second = [(1, 0, 0), (-1, 0, 0), (2, 3, 4), (0, 2, 0)], [(3, 1, 4), (1, 4, 0), (5, 0, 2)]
    lists = [Modes(first, (16, 48)), Modes(second), Modes([])] if is_last else []
    with Plan(x.shape, "r2c", axis_kinds=kinds, output=lists) as plan:
        packed = plan.execute(share(plan.input, x))
        with plan.true_inverse() as inverse:
            smooth = inverse.execute(packed)
    whole = scipy.fft.rfftn(scipy.fft.dct(x, axis=2), axes=(0, 3))
    for array, modes in zip(packed, (first, second), strict=False):
        i, j, k = np.transpose(modes)
        assert np.allclose(array, whole[i, :, j, k].T)
    parts = zip(plan.outputs, packed, strict=True)
    energy = total(sum(np.sum(brick.weights() * abs(array) ** 2) for brick, array in parts))
    assert energy == pytest.approx(6 * 10 * 8 * total(np.sum(smooth**2)))


@pytest.mark.parametrize("kind", ["c2c-backward", "c2r"])
def test_one_potential_for_all_bands(kind):
    shape, is_real = (8, 6, 10), kind == "c2r"
    modes, potential = sphere(shape, 2.5, is_real), random_array((1, *shape), "d", 1)
    forward, backward = (
        functools.partial(getattr(scipy.fft, name), s=shape)
        for name in (("rfftn", "irfftn") if is_real else ("fftn", "ifftn"))
    )
    bands, whole = forward(random_array((3, *shape), "d" if is_real else "D")), {}
    for name, chosen in {"all": np.concatenate(everyone(modes)), "own": modes}.items():
        whole[name] = (slice(None), *chosen.T)
    psi = np.zeros_like(bands)
    psi[whole["all"]] = bands[whole["all"]]
    settings = {"axis_kinds": ["shared", "dft", "dft", "dft"], "convolution": "real"}
    with Plan((3, *shape), kind, input=Modes(modes), normalize=True, **settings) as plan:
        assert all(brick.shape[0] == 1 for brick in plan.multipliers)
        stored = [share(brick, potential) for brick in plan.multipliers]
        result = plan.execute(filled(plan.input, psi[whole["own"]]), multiplier=stored)
    assert np.allclose(result, forward(potential * backward(psi))[whole["own"]])
    assert np.array_equal(np.transpose(plan.output.wavenumbers()), modes)


def test_a_poisson_solve_from_the_multipliers_wavenumbers():
    kinds, sizes = ["dft", "dst1"], (2, 3)
    with Plan((8, 9), "r2c", axis_kinds=kinds, convolution="real", normalize=True) as plan:
        factors = [
            filled(brick, -1 / sum(k**2 for k in brick.wavenumbers(sizes)))
            for brick in plan.multipliers
        ]
        x, y = plan.input.coordinates(sizes)
        u = np.cos(2 * np.pi * x) * np.sin(np.pi * y)
        assert np.allclose(plan.execute(-5 * np.pi**2 * u, multiplier=factors), u)


def test_a_reversed_round_trip_is_the_transpose():
    x, y, kernel = random_array((5, 6), "d"), random_array((7, 3), "d", 1), np.arange(1.0, 7)
    shapes, sums = {"input_shape": x.shape, "output_shape": y.shape}, []
    with Plan((8, 10), "r2c", convolution="real", **shapes) as plan, plan._reversed() as back:
        for each, source, target in (plan, x, y), (back, y, x):
            stored = [filled(brick, kernel[brick.slices[1]]) for brick in each.multipliers]
            result = each.execute(share(each.input, source), multiplier=stored)
            sums.append(total(np.sum(result * target[each.output.slices])))
    assert sums[0] == pytest.approx(sums[1])


@pytest.mark.parametrize("wraps", [True, False, (True, False)])
@pytest.mark.parametrize("ghosts", [2, [(1, 3), 0], [4, (0, 2)]])
def test_ghosts(ghosts, wraps):
    x, side = random_array((7, 6), "d"), Side("blocks", ghosts=ghosts, wraps=wraps)
    spectrum = scipy.fft.rfftn(x)
    with Plan(x.shape, "c2r", output=side, normalize=True) as plan:
        brick, field = plan.output, plan.execute(share(plan.input, spectrum))
        indices = integers(brick.coordinates(x.shape))
        is_live = np.ones(brick.shape, bool)
        for index, n, wrapped in zip(indices, x.shape, np.broadcast_to(wraps, 2), strict=True):
            is_live &= wrapped | ((index >= 0) & (index < n))
        owners = indices[0] % 7, indices[1] % 6
        assert np.allclose(field, x[owners] * is_live)
        assert np.allclose(field[brick.interior], x[brick.slices])
        assert parseval(brick, field) == pytest.approx(np.sum(x**2))

        charge, summed = random_array(brick.shape, "d", rank), np.zeros(x.shape)
        np.add.at(summed, owners, charge * is_live)
        with plan.inverse(normalize=False) as forward:
            got = gathered(forward.output, forward.execute(charge), spectrum)
        assert_close(got, scipy.fft.rfftn(total(summed)))
        with pytest.raises(ValueError, match="ghosts"):
            plan.true_inverse()


def test_ghosts_of_a_spectrum_in_a_box_that_runs_backwards():
    x, part = random_array(6, "D"), slice(6 * rank // size, 6 * (rank + 1) // size)
    with Plan(6, output=Side(Box([part], [-16]), ghosts=[(2, 1)])) as plan:
        spectrum = plan.execute(share(plan.input, x))
    assert np.allclose(spectrum, scipy.fft.fft(x)[integers(plan.output.wavenumbers())])
    assert parseval(plan.output, spectrum) == pytest.approx(6 * np.sum(abs(x) ** 2))


def to_bf16(values):
    return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)


def from_bf16(bits):
    return (bits.astype(np.uint32) << 16).view(np.float32)


@pytest.mark.parametrize("planar", [False, True])
@pytest.mark.parametrize(
    ("dtype", "name", "roundoff"),
    [("d", None, 2e-15), ("d", np.float32, 6e-8), ("f", "f16", 4.9e-4), ("f", "bfloat16", 3.9e-3)],
)
def test_formats(dtype, name, roundoff, planar):
    x = from_bf16(to_bf16(random_array((6, 8), "f").astype("e"))).astype("d")
    encode, decode = (to_bf16, from_bf16) if name == "bfloat16" else (np.asarray, np.asarray)
    sides = {"input": Side(format=name), "output": Side(format=name, planar=planar)}
    with Plan(x.shape, "r2c", dtype, **sides) as plan, plan.true_inverse() as inverse:
        stored = plan.execute(filled(plan.input, encode(x[plan.input.slices])))
        back = decode(inverse.execute(stored))
    if planar:
        got = decode(stored[0]).astype("d") + 1j * decode(stored[1]).astype("d")
    else:
        got = decode(stored).astype("d") @ [1, 1j] if dtype == "f" else stored.astype("D")
    wanted = scipy.fft.rfftn(x)
    error = gathered(plan.output, got, wanted) - wanted
    assert np.linalg.norm(error) <= roundoff * np.linalg.norm(wanted)
    assert np.linalg.norm(gathered(plan.input, back, x) - x) <= 2 * roundoff * np.linalg.norm(x)


def test_planar_bricks_in_place():
    x, cuts = random_array((6, 4), "D"), np.linspace(0, 6, 2 * size + 1).astype(int)
    boxes = [Box(np.s_[cuts[i] : cuts[i + 1], :]) for i in (2 * rank, 2 * rank + 1)]
    side = Side(boxes, planar=True)
    with Plan(x.shape, input=side, output=side, in_place=True) as plan:
        pairs = [(share(brick, x.real), share(brick, x.imag)) for brick in plan.inputs]
        plan.execute(pairs)
    for brick, (real, imaginary) in zip(plan.outputs, pairs, strict=True):
        assert np.allclose(real + 1j * imaginary, scipy.fft.fftn(x)[brick.slices])


def test_a_narrow_exchange():
    x = random_array((12, 12), "D")
    wanted = scipy.fft.fftn(x)
    with Plan(x.shape, exchange_format="f32", output="fastest") as plan:
        got = gathered(plan.output, plan.execute(share(plan.input, x)), wanted)
    assert (size > 1) * 1e-9 <= np.linalg.norm(got - wanted) / np.linalg.norm(wanted) < 6e-8


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize(("kind", "dtype"), [("c2c", "D"), ("r2c", "d"), ("r2r", "d")])
def test_the_true_inverse(kind, dtype, normalize):
    x = random_array((6, 8), dtype)
    with Plan(x.shape, kind, normalize=normalize, scale=-3, in_place=True) as plan:
        spectrum = plan.execute(share(plan.input, x))
        before = spectrum.copy()
        with plan.true_inverse() as inverse:
            assert_close(gathered(plan.input, inverse.execute(spectrum), x), x)
        assert np.array_equal(spectrum, before)
        with plan.true_inverse(in_place=True) as inverse:
            back = inverse.execute(spectrum)
        assert back.ctypes.data == spectrum.ctypes.data
        assert_close(gathered(plan.input, back, x), x)


def test_the_old_inverse_keeps_its_meaning_and_says_so():
    x = random_array((6, 8), "D")
    with Plan(x.shape, normalize=True) as plan:
        with pytest.warns(UserWarning, match="true_inverse"):
            inverse = plan.inverse()
        assert np.allclose(
            inverse.execute(plan.execute(share(plan.input, x))), x[plan.input.slices] / 48
        )
        inverse.close()
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            plan.inverse(normalize=False).close()
    with Plan(4, scale=0) as plan, pytest.raises(ValueError, match="scale is 0"):
        plan.true_inverse()


def test_work_memory_of_the_user_and_phases():
    x, settings = random_array((12, 10, 9), "d"), {"options": {"timing": True, "exchange": "p2p"}}
    with Plan(x.shape, "c2r", user_work=True, normalize=True, **settings) as plan:
        spectrum = share(plan.input, scipy.fft.rfftn(x))
        work = np.zeros(plan.work_bytes() + 1, np.uint8)[1:]
        assert_close(gathered(plan.output, plan.execute(spectrum, work=work), x), x)
        assert work.any()
        assert all(name and seconds > 0 for name, seconds in plan.phases()[:1])
        assert plan.phases()
        with pytest.raises(ValueError, match="work buffer"):
            plan.execute(spectrum, work=work[:300] if is_last else work)


@brickfft.numba.callback(np.complex128, entries=2, data=np.float64)
def differentiate(span, values, data):
    for i in range(span.count):
        kx = brickfft.numba.wavenumber(span, i, 1, 9)
        ky = brickfft.numba.wavenumber(span, i, 2)
        values[1, i] = 1j * ky * data[1] * values[0, i]
        values[0, i] *= 1j * kx * data[0]


def test_a_coupled_axis():
    settings = {"axis_kinds": ["coupled", "dft", "dft"], "convolution": "real", "normalize": True}
    with Plan((2, 9, 12), "r2c", input_shape=(1, 9, 12), **settings) as plan:
        x, y = plan.input.coordinates()
        field = filled(plan.input, np.sin(3 * x - 2 * y))
        slopes = plan.execute(field, multiply=Callback(differentiate, np.array([1.0, 10.0])))
        assert np.allclose(slopes, np.multiply.outer([3, -20], np.cos(3 * x - 2 * y)))
        gains = Callback(differentiate, (ctypes.c_double * 2)(1, 10))
        assert np.array_equal(plan.execute(field, multiply=gains), slopes)
        for callback, words in (
            (None, "needs a callback"),
            (differentiate, "data=float64, and was given none"),
            (Callback(differentiate, np.ones(2, "f")), "was given float32"),
            (Callback(differentiate, np.ones(4)[::2]), "not dense"),
            (load_samples, "values of float32"),
            (np.ones(3), "go in multiplier="),
        ):
            with pytest.raises((ValueError, TypeError), match=words):
                plan.execute(field, multiply=callback)


@brickfft.numba.callback(np.float32, buffer=np.int16)
def load_samples(span, values, data):
    for i in range(span.count):
        values[i] = span.buffer[span.offset + i * span.stride]


@SPAN_FUNCTION
def store_power(pointer, values, data):
    span = pointer[0]
    parts = np.ctypeslib.as_array(
        ctypes.cast(values, ctypes.POINTER(ctypes.c_float)), (span.count, 2)
    )
    for i, (real, imaginary) in enumerate(parts.astype(float)):
        address = span.buffer + 8 * (span.offset + i * span.stride)
        ctypes.c_double.from_address(address).value = real**2 + imaginary**2


def test_buffers_of_other_types():
    x = random_array((6, 10), np.int16)
    with Plan(x.shape, "r2c", "f", callbacks=["load", "store"]) as plan:
        samples, power = x[plan.input.slices].copy(), np.zeros(plan.output.shape)
        assert plan.execute(samples, power, load=load_samples, store=store_power) is power
        assert np.allclose(power, abs(scipy.fft.rfftn(x)[plan.output.slices]) ** 2, rtol=1e-4)
        for bad, words in (
            (None, "buffer=int16, and was given none"),
            (samples.astype("i"), "was given int32"),
            (samples[:, 1:], "shape"),
            (np.repeat(samples, 2, 1)[:, ::2], "strides"),
        ):
            with pytest.raises(ValueError, match=words):
                plan.execute(bad if is_last else samples, load=load_samples)


def forms_of_a_ramp():
    """Each loads the index times a number, which its data points at."""
    import cffi
    import numba

    @numba.cfunc(brickfft.numba.signature(np.float64, data=np.float64))
    def compiled(span, values, data):
        for i in range(span[0].count):
            values[i] = (span[0].index[0] + i) * data[0]

    ffi, number = cffi.FFI(), ctypes.c_double(2)
    pointer = SPAN_FUNCTION(compiled.address)
    plain = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 3)(compiled.address)
    low_level = scipy.LowLevelCallable(plain, ctypes.c_void_p(ctypes.addressof(number)))
    return compiled, [
        Callback(compiled, np.array([2.0])),
        Callback(compiled.address, ctypes.addressof(number)),
        Callback(pointer, number),
        Callback(pointer, ctypes.pointer(number)),
        Callback(
            ffi.cast("void (*)(void *, void *, void *)", compiled.address), ffi.new("double *", 2)
        ),
        low_level,
        [Callback(tuple.__getitem__(low_level, 0), (ctypes.c_double * 1)(2))],
    ]


def test_every_form_of_a_function_pointer():
    _keeps_the_code, forms = forms_of_a_ramp()
    wanted = scipy.fft.dct(2.0 * np.arange(12))
    with Plan(12, "r2r", callbacks="load") as plan:
        for form in forms:
            assert np.allclose(plan.execute(None, load=form), wanted[plan.output.slices])


def test_a_store_with_no_output():
    seen = []
    count = SPAN_FUNCTION(lambda span, *_: seen.append((span[0].buffer, span[0].count)))
    with Plan((6, 5), callbacks="store") as plan:
        plan.execute(filled(plan.input, 1), [None], store=count)
    assert {buffer for buffer, _ in seen} == {None}
    assert total(sum(count for _, count in seen)) == 30


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"halved_axis": 2}, "there are 2 axes"),
        ({"kind": "c2c", "halved_axis": 0}, "no halved axis"),
        ({"axis_kinds": ["coupled", "dft"]}, "convolution="),
        ({"callbacks": True}, "one of load, store"),
        ({"exchange_format": "f16"}, "single precision"),
        ({"nccl_comms": {"cpu": 8}}, "belongs to a GPU"),
        ({"input": Side(format="int8")}, "one of native, f32"),
        ({"input": Side(planar=True)}, "cannot be planar"),
        ({"input": Side(ghosts=-1)}, "negative"),
        ({"input": Side(ghosts=[1])}, "each of 2 axes"),
        ({"input": Side(ghosts=[1, (1, 2, 3)])}, "before, after"),
        ({"input": Side(whole_axes=5)}, "whole axis is 5"),
        ({"input": Modes([(0, 0)])}, "no complex spectrum"),
        ({"output": Modes(np.zeros((2, 3), int))}, "row for each mode"),
        ({"output": np.eye(2, dtype=int)}, "go in Modes"),
        ({"output": Modes([(0.5, 1)])}, "float64"),
        ({"output": Modes([(0, 0)], (16, 16))}, "each of 1 axes"),
        ({"output": [Modes([(0, 0)]), Box(np.s_[:, :])]}, "nothing else"),
    ],
)
def test_a_bad_description_on_the_last_rank(arguments, words):
    # Ranks that disagree say so before the library looks at how their settings combine.
    with pytest.raises(ValueError, match=words if size == 1 else f"{words}|differ|agree"):
        Plan(**{"shape": (6, 4), "kind": "r2c"} | (arguments if is_last else {}))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"load": lambda span, values, data: None}, "brickfft.numba.callback"),
        ({"load": "void bfft_load() {}"}, "compiled function"),
        ({"load": brickfft.Span()}, "C cannot call"),
        ({"multiply": np.ones(3)}, "convolution="),
        ({"load": 1}, "no function's address"),
        ({"load": (store_power, np.ones(3))}, "go in a Callback"),
        ({"load": Callback(store_power, [1.0])}, "is a list"),
        ({"store": store_power}, "callbacks='store'"),
        ({"multiply": store_power}, "convolution="),
        ({"multiplier": np.ones(3)}, "convolution="),
        ({"work": np.ones(3)}, "user_work"),
        ({"stream": {"cuda:0": 1}}, "does not use|CUDA"),
        ({"x": store_power}, "goes in load="),
        ({"x": None}, "needs 1 arrays"),
        ({"out": [None]}, "needs an array"),
    ],
)
def test_a_bad_execution_on_the_last_rank(arguments, words):
    with Plan((6, 4), callbacks="load") as plan:
        good = {"x": filled(plan.input, 1), "out": filled(plan.output, 0)}
        with pytest.raises((brickfft.Error, TypeError), match=words):
            plan.execute(**good | (arguments if is_last else {}))
        assert not good["out"].any()
        assert total(plan.execute(**good).sum()) == 24


def test_questions_for_the_wrong_side():
    with Plan((6, 4), "r2c") as plan:
        with pytest.raises(ValueError, match=r"in real space.*its output"):
            plan.input.wavenumbers()
        with pytest.raises(ValueError, match=r"a spectrum.*its input"):
            plan.output.coordinates()
        with pytest.raises(ValueError, match="each of the 2"):
            plan.input.coordinates([1, 2, 3])
