"""fftn and its relatives, against SciPy's."""

import inspect
import multiprocessing
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata, resources

import brickfft
import numpy as np
import pytest
import scipy.fft
from brickfft import _core
from support import assert_close, random_array, run_python

FOURIER = ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn"]
TRIGONOMETRIC = ["dctn", "idctn", "dstn", "idstn"]
FEW_AXES = [name[:-1] for name in FOURIER + TRIGONOMETRIC] + [name[:-1] + "2" for name in FOURIER]


def compare(name, x, *args, **kwargs):
    before = np.array(x)

    def reference(values):
        return getattr(scipy.fft, name)(values.astype(values.dtype.char), *args, **kwargs)

    if kwargs.get("orthogonalize") is not None and np.iscomplexobj(x):
        # SciPy 1.17 ignores that argument for complex data.
        wanted = reference(before.real) + 1j * reference(before.imag)
    else:
        wanted = reference(before)
    assert_close(getattr(brickfft, name)(x, *args, **kwargs), wanted)
    if not kwargs.get("overwrite_x"):
        assert np.array_equal(x, before)


@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC + FEW_AXES)
def test_signatures_are_those_of_scipy(name):
    def parameters(module):
        found = inspect.signature(getattr(module, name)).parameters.values()
        return [(p.name, p.kind, p.default) for p in found if p.name != "out"]

    assert parameters(brickfft) == parameters(scipy.fft)


def scrambled(x, generator):
    """The same values, in memory that is laid out in some other way."""
    way = generator.integers(6)
    if way == 0:
        return np.asfortranarray(x)
    if way == 1:
        return np.flip(np.flip(x).copy())
    if way == 2:
        return np.repeat(x, 2, axis=-1)[..., ::2]
    if way == 3:
        return x.astype(x.dtype.newbyteorder())
    if way == 4:
        shifted = np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), 1)
        shifted[...] = x
        return shifted
    return x


@pytest.fixture(params=["compiled", "general"])
def either_path(request, monkeypatch):
    """The general path is that of GPUs, and of whatever else the extension declines."""
    if request.param == "general":
        monkeypatch.setattr(_core, "transform", lambda *_: None)


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC)
def test_random_calls(name):
    generator = np.random.default_rng(7)
    for seed in range(300):
        shape = generator.integers(2, 14, generator.integers(1, 5))
        dtype = generator.choice(list("fdeih" if name in ("rfftn", "ihfftn") else "fdFDFDei"))
        axes = generator.permutation(len(shape))[: generator.integers(1, len(shape) + 1)]
        arguments = {
            "norm": generator.choice([None, "backward", "ortho", "forward"]),
            "overwrite_x": generator.random() < 0.3,
            "workers": generator.choice([None, 1, 2, -1]),
        }
        if generator.random() < 0.7:
            arguments["axes"] = axes - len(shape) * generator.integers(2)
        if generator.random() < 0.5:
            arguments["s"] = generator.choice([-1, *range(2, 18)], len(axes))
        if name in TRIGONOMETRIC:
            arguments["type"] = int(generator.integers(1, 5))
            arguments["orthogonalize"] = generator.choice([None, True, False])
        compare(name, scrambled(random_array(shape, dtype, seed), generator), **arguments)


@pytest.mark.parametrize("name", FEW_AXES)
def test_forms_for_one_and_two_axes(name):
    x = random_array((5, 6, 7), "d")
    compare(name, x)
    if name.endswith("2"):
        compare(name, x, (4, 9), (2, 0), "ortho")
    else:
        compare(name, x, n=9, axis=1, norm="ortho")


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC)
def test_unusual_arrays(name):
    compare(name, [[1, 2, 3], [4, 5, 6]])
    compare(name, np.array([True, False, True]))
    compare(name, np.broadcast_to(np.arange(5.0), (4, 5)))
    compare(name, np.lib.stride_tricks.sliding_window_view(np.arange(9.0), 4), overwrite_x=True)
    compare(name, np.ones((0, 4)), axes=1)
    compare(name, np.ones((3, 0)), s=4, axes=1)
    compare(name, random_array((1, 5, 1), "f"), s=(1, 5, 1))
    compare(name, random_array((5, 1), "d"))
    compare(name, random_array((48, 50, 67), "d"))
    compare(name, random_array((48, 50, 67), "f"), axes=(1, 0), workers=3)
    compare(name, random_array((30, 20, 40), "d"), s=(48, 50, 64))
    compare(name, np.ma.masked_array(np.arange(6.0)), s=5)
    assert_close(
        getattr(brickfft, name)(np.eye(4), axes=iter([1, 0])),
        getattr(scipy.fft, name)(np.eye(4), axes=[1, 0]),
    )


def test_no_axes_gives_the_input():
    compare("fftn", np.arange(3.0), axes=())
    compare("dctn", np.float64(3))


@pytest.mark.parametrize(
    ("name", "x", "arguments"),
    [
        ("fftn", np.ones((2, 3)), {"axes": (0, 0)}),
        ("fftn", np.ones((2, 3)), {"axes": 2}),
        ("fftn", np.ones((2, 3)), {"s": (1, 2, 3)}),
        ("fftn", np.ones((2, 3)), {"s": (1, 2), "axes": 0}),
        ("fftn", np.ones((2, 3)), {"s": (0, 2)}),
        ("fftn", np.ones((2, 3)), {"s": (2.5, 2)}),
        ("fftn", np.ones((2, 0)), {}),
        ("fftn", np.ones(3), {"norm": "none"}),
        ("fftn", np.ones(3), {"workers": 0}),
        ("fftn", np.ones(3), {"plan": object()}),
        ("fftn", ["a", "b"], {}),
        ("rfftn", np.ones(3, complex), {}),
        ("rfftn", np.ones(3), {"axes": ()}),
        ("fftn", np.ones(3), {"s": 2**70, "axes": 1}),
        ("fft", np.ones(4), {"n": -1}),
        ("fft", np.ones(4), {"axis": 1}),
        ("ihfft", np.ones(3, complex), {}),
        ("dctn", np.ones(3), {"type": 5}),
    ],
)
def test_errors_are_of_the_kinds_that_scipy_raises(name, x, arguments):
    with pytest.raises((ValueError, TypeError, IndexError, NotImplementedError)) as theirs:
        getattr(scipy.fft, name)(x, **arguments)
    with pytest.raises(theirs.type):
        getattr(brickfft, name)(x, **arguments)


def test_what_passes_a_limit_is_unsupported():
    with pytest.raises(brickfft.UnsupportedError, match="9 axes"):
        brickfft.fftn(np.ones((2,) * 9))
    with pytest.raises(brickfft.UnsupportedError, match="long double"):
        brickfft.fftn(np.ones(4, np.longdouble))


def most_bytes_allocated(function, *args, **kwargs):
    tracemalloc.start()
    try:
        return function(*args, **kwargs), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.usefixtures("either_path")
def test_arrays_pass_with_no_copy():
    x = random_array((20, 48, 30), "D")[-2:0:-1, ::2].T
    x.flags.writeable = False
    out = np.zeros((32, 24, 18), complex)[1:-1]
    result, allocated = most_bytes_allocated(brickfft.fftn, x, out=out)
    assert result is out
    assert allocated < x.nbytes / 4
    assert_close(out, scipy.fft.fftn(x))


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("part", [np.s_[:8], np.s_[2:], np.s_[1:9, ::-1], np.s_[:1:-1]])
@pytest.mark.parametrize("out", [np.s_[:8], np.s_[7::-1]])
def test_out_may_overlap_the_input(part, out):
    memory = random_array((10, 8), "D")
    wanted = scipy.fft.fftn(memory[part])
    assert_close(brickfft.fftn(memory[part], out=memory[out]), wanted)


@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC)
@pytest.mark.parametrize("part", [np.s_[:], np.s_[::-1], np.s_[..., ::-1]])
@pytest.mark.parametrize("shape", [12, (5, 6)])
def test_out_may_be_reversed(name, part, shape):
    x = random_array(shape, "d")
    wanted = getattr(scipy.fft, name)(x, norm="ortho")
    out = np.empty_like(wanted)[part]
    assert getattr(brickfft, name)(x, norm="ortho", out=out) is out
    assert_close(out, wanted)


@pytest.mark.usefixtures("either_path")
@pytest.mark.parametrize("norm", [None, "ortho"])
@pytest.mark.parametrize("length", [40, 31])
@pytest.mark.parametrize("part", [np.s_[:], np.s_[::2, 1:], np.s_[::-1]])
@pytest.mark.parametrize(
    ("name", "dtype"), [("fft", "D"), ("ifft", "F"), ("dct", "d"), ("idct", "D"), ("idst", "f")]
)
def test_an_input_that_may_be_overwritten_takes_the_result(name, dtype, part, length, norm):
    x = random_array((80, 7), dtype)[part][:40]
    wanted = getattr(scipy.fft, name)(x, n=length, axis=0, norm=norm)
    result = getattr(brickfft, name)(x, n=length, axis=0, norm=norm, overwrite_x=True)
    assert_close(result, wanted)
    assert result.ctypes.data == x.ctypes.data


@pytest.mark.usefixtures("either_path")
def test_a_read_only_input_is_never_overwritten():
    x = random_array(16, "D")
    x.flags.writeable = False
    assert not np.shares_memory(brickfft.fft(x, overwrite_x=True), x)
    assert np.array_equal(x, random_array(16, "D"))


def test_calls_keep_no_references():
    x, out = random_array((4, 6), "d"), np.empty((4, 6), complex)
    watched = x, out, x.dtype, out.dtype
    before = list(map(sys.getrefcount, watched))
    for _ in range(50):
        brickfft.fft(x, out=out), brickfft.fft(x, 4), brickfft.hfft(x, 20), brickfft.idct(x, 3)
        brickfft.fft(out, overwrite_x=True), brickfft.fft(out, 4, overwrite_x=True)
        out[...] = 0
    assert list(map(sys.getrefcount, watched)) == before


@pytest.mark.parametrize("name", [name for name in FEW_AXES if not name.endswith("2")])
@pytest.mark.parametrize("axis", [(0, 1), [1], None])
def test_several_axes_for_one(name, axis):
    x = random_array((4, 6), "d")
    with pytest.warns(UserWarning, match=f"call {name}n") as caught:
        result = getattr(brickfft, name)(x, axis=axis)
    assert caught[0].filename == __file__
    assert_close(result, getattr(scipy.fft, name + "n")(x, axes=axis))
    by_position = (2, None, axis) if name in ("dct", "idct", "dst", "idst") else (None, axis)
    with scipy.fft.set_backend(brickfft, only=True):
        with pytest.raises(TypeError):
            getattr(scipy.fft, name)(x, axis=axis)
        with pytest.raises(TypeError):
            getattr(scipy.fft, name)(x, *by_position)


@pytest.mark.parametrize("precision", ["fF", "dD"])
def test_a_lone_line_gives_the_bits_of_a_plan(precision):
    """It has no plan around it, but the same kernels and tables."""
    real, complex_ = precision
    cases = [("fft", "c2c", "dft"), ("ifft", "c2c-backward", "dft")]
    cases += [("rfft", "r2c", "dft"), ("irfft", "c2r", "dft")]
    cases += [(name, "r2r", f"{name}{number}") for name in ("dct", "dst") for number in range(1, 5)]
    for length in *range(2, 70), 127, 254, 500, 1009, 2048, 4100:
        for name, kind, axis in cases:
            plan = brickfft.Plan(length, kind, real, axis_kinds=axis, normalize=name[0] == "i")
            x = random_array(plan.input.shape, real if kind[0] == "r" else complex_)
            arguments = {"n": length} if axis == "dft" else {"type": int(axis[-1])}
            assert np.array_equal(getattr(brickfft, name)(x, **arguments), plan.execute(x))
            assert length > 500 or _core.cached_plans()[0]["line"]


def test_a_cosine_keeps_the_parts_of_complex_data_apart():
    x = np.ones(16, complex)
    x.imag = np.nan
    assert_close(brickfft.dct(x).real, scipy.fft.dct(x.real))


def test_options_in_the_environment_reach_a_lone_line(monkeypatch, capfd):
    brickfft.clear_cache()
    monkeypatch.setenv("BFFT_LOG", "plan")
    brickfft.fft(np.ones(8))
    assert "brickfft plan" in capfd.readouterr().err


def test_a_wrong_out_is_refused():
    with pytest.raises(ValueError, match=r"the result has \(3,\) and complex128"):
        brickfft.rfftn(np.ones(4), out=np.ones(4, complex))
    with pytest.raises(ValueError, match="writable"):
        brickfft.dctn(np.ones(4), out=np.broadcast_to(1.0, 4))


def test_dlpack_on_the_cpu():
    class Foreign:
        def __init__(self, array):
            self.array, self.__dlpack_device__ = array, array.__dlpack_device__

        def __dlpack__(self, **arguments):
            return self.array.__dlpack__(**arguments)

    x, out = random_array((300, 202), "f")[:, 2:], np.zeros((101, 300), "F").T
    _, allocated = most_bytes_allocated(brickfft.rfftn, Foreign(x), out=Foreign(out))
    assert allocated < x.nbytes / 4
    assert_close(out, scipy.fft.rfftn(x))


def test_plans_are_cached_up_to_a_number():
    brickfft.clear_cache()
    brickfft.fft(np.ones((2, 8)))
    (first,) = _core.cached_plans()
    brickfft.fft(np.zeros((2, 8)))
    assert _core.cached_plans() == [first]
    for length in range(9, 60):
        brickfft.fft(np.ones(length))
        brickfft.fft(np.ones((2, 8)))
    assert len(_core.cached_plans()) == 32
    assert _core.cached_plans()[0] == first


@pytest.mark.parametrize("first", [50_021, 400_009])
def test_the_limit_on_bytes_counts_tables(first):
    """Resident memory is the independent measure. Up to 8 MiB of idle tables are not in a plan."""
    limit = 64 << 20
    report = run_python(
        "import brickfft, ctypes, mmap, numpy as np\n"
        "def used():\n"
        "    ctypes.CDLL(None).malloc_trim(0)\n"
        "    return int(open('/proc/self/statm').read().split()[1]) * mmap.PAGESIZE\n"
        f"brickfft._core.limit_cache({limit})\n"
        f"x = np.ones({2 * first}, complex)\n"
        "before = used()\n"
        f"for n in range({first}, {2 * first}, {first**2 // 1_500_000}):\n"
        f"    brickfft.fft(x[:n])\n"
        "    print(used() - before)\n"
    )
    assert limit / 2 < max(map(int, report.split())) < limit + (12 << 20)


def test_the_newest_plan_stays_however_large():
    limit = _core.limit_cache(0)
    try:
        brickfft.fft(np.ones(61)), brickfft.fft(np.ones(62))
        assert len(_core.cached_plans()) == 1
    finally:
        _core.limit_cache(limit)


@pytest.mark.parametrize("name", FOURIER + TRIGONOMETRIC + FEW_AXES)
def test_it_serves_as_a_back_end(name):
    x = random_array((80, 90), "d")
    brickfft.clear_cache()
    with scipy.fft.set_backend(brickfft, only=True), scipy.fft.set_workers(2):
        got = getattr(scipy.fft, name)(x, norm="ortho")
    assert [plan["threads"] for plan in _core.cached_plans()] == [2]
    assert_close(got, getattr(scipy.fft, name)(x, norm="ortho"))


@pytest.mark.usefixtures("either_path")
def test_one_worker_is_told_from_the_default():
    def threads(**arguments):
        brickfft.fftn(np.ones((80, 90)), **arguments)
        return _core.cached_plans()[0]["threads"] or "default"

    assert threads() == "default"
    with scipy.fft.set_workers(1):
        assert (threads(), threads(workers=2)) == (1, 2)
        with scipy.fft.set_workers(3):
            assert threads() == 3
        assert threads() == 1
    assert threads() == "default"
    with scipy.fft.set_workers(2), scipy.fft.set_workers(1):
        assert threads() == 1
    assert threads() == "default"


def test_a_decorator_that_has_not_run_leaves_the_default():
    report = run_python(
        "import brickfft, numpy as np, scipy.fft\n"
        "decorated = scipy.fft.set_workers(2)(print)\n"
        "brickfft.fftn(np.ones((80, 90)))\n"
        "print(brickfft._core.cached_plans()[0]['threads'])"
    )
    assert int(report) == 0


def test_one_worker_starts_no_thread():
    report = run_python(
        "import brickfft, numpy as np, os, scipy.fft\n"
        "before = len(os.listdir('/proc/self/task'))\n"
        "with scipy.fft.set_backend(brickfft), scipy.fft.set_workers(1):\n"
        "    scipy.fft.fftn(np.ones((64, 64, 64)))\n"
        "print(len(os.listdir('/proc/self/task')) - before)"
    )
    assert int(report) == 0


def test_scipy_keeps_what_a_global_back_end_cannot_do():
    x = random_array(8, "d")
    scipy.fft.set_global_backend(brickfft)
    try:
        assert scipy.fft.fft(x.astype(np.longdouble)).dtype == np.clongdouble
        assert_close(scipy.fft.fftn(np.ones((2,) * 9)), np.fft.fftn(np.ones((2,) * 9)))
    finally:
        scipy.fft.set_global_backend("scipy")


def test_the_gil_is_released():
    x = random_array((128, 128, 128), "D")
    out = np.zeros_like(x)
    plan = brickfft.Plan(x.shape, options={"threads": 1})
    # Now a thread gives the GIL up only by its own choice.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=lambda: [plan.execute(x, out) for _ in range(5)])
        worker.start()
        partly_written = False
        while worker.is_alive() and not partly_written:
            partly_written = bool(out[0, 0, 0]) and plan._lock.locked()
            worker.join(1e-4)
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert partly_written


def test_threads_share_the_cache():
    def check(seed):
        compare("rfftn", random_array((20 + seed % 3, 30), "d", seed))
        compare("fft", random_array(3000 + seed % 50, "D", seed))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(check, range(200)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_transform():
    x = random_array((64, 64, 64), "D")
    wanted = brickfft.fftn(x, workers=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_close(pool.apply_async(brickfft.fftn, (x,), {"workers": 2}).get(60), wanted)


def test_it_needs_neither_mpi4py_nor_scipy():
    loaded = run_python(
        "import sys; sys.modules['mpi4py'] = sys.modules['scipy'] = None\n"
        "import brickfft\n"
        "assert brickfft.fft([1, 1])[0] == 2\n"
        "plan = brickfft.Plan(2); plan.execute(plan.input.empty())\n"
        "print(open('/proc/self/maps').read())"
    )
    assert "libbrickfft.so" in loaded
    assert "libmpi" not in loaded


def test_the_package_describes_itself():
    assert brickfft.__version__ == metadata.version("brickfft")
    assert resources.files(brickfft).joinpath("py.typed").is_file()
    for part in (brickfft.__version__, "instruction set", "CUDA: ", "MPI: "):
        assert part in brickfft.info()


def test_next_fast_len():
    assert [brickfft.next_fast_len(n) for n in (0, 1, 11, 97, 1025)] == [0, 1, 12, 98, 1050]
    for target in (-1, 2**50, 2**64 + 8):
        with pytest.raises(ValueError, match="target"):
            brickfft.next_fast_len(target)
