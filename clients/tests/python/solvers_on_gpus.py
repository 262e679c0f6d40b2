"""What solvers need of a Plan, on the simulator. test_plan.py starts it."""

import ctypes
import gc
import re
import sys
import weakref
from types import SimpleNamespace

import brickfft
import numpy as np
import pytest
import scipy.fft
from brickfft import Callback, Modes, Plan, Side
from on_gpus import ByDlpack, ByInterface, Computing, new_stream, using
from support import HERE, assert_close, random_array

LOAD = """
void bfft_load(const bfft_span *span, void *values, void *user) {
    *(bfft_real *)values = ((const short *)span->buffer)[span->offset] * *(const double *)user;
}"""
STORE = """
void bfft_store(const bfft_span *span, const void *values, void *user) {
    const bfft_complex z = *(const bfft_complex *)values;
    ((double *)span->buffer)[span->offset] = z.re * z.re + z.im * z.im;
}"""
SWAP = """
void bfft_multiply(const bfft_span *span, void *values, void *user) {
    bfft_real *entries = (bfft_real *)values, first = entries[0];
    entries[0] = entries[1] * ((const bfft_real *)span->buffer)[span->offset];
    entries[1] = first;
}"""


@pytest.fixture(autouse=True)
def first_device_is_current():
    with using(0):
        yield


def test_source_with_data_and_buffers_of_other_types():
    x, gain = random_array((4, 6), np.int16), ByDlpack(np.array([0.5]))
    with Plan(x.shape, "r2c", devices="cuda:0", callbacks=["load", "store"]) as plan:
        samples, power = ByInterface(x), ByDlpack(np.zeros(plan.output.shape))
        plan.execute(samples, power, load=Callback(LOAD, gain), store=STORE)
        assert np.allclose(power.get(), abs(scipy.fft.rfftn(x / 2)) ** 2)
        for load, kind, words in (
            (Callback(LOAD, np.ones(1)), ValueError, "is on cpu; the callback runs on cuda:0"),
            (Callback(LOAD, ctypes.c_double(1)), ValueError, "is on cpu; the callback runs"),
            (ctypes.CDLL(None).abs, ValueError, "source text or LTO-IR"),
            (LOAD.replace("short", "shrt"), brickfft.DeviceError, "load callback:3"),
        ):
            with pytest.raises(kind, match=words):
                plan.execute(samples, power, load=load, store=STORE)


def test_lto_ir():
    """The simulator takes source text behind the first bytes of real LTO-IR."""
    span = "struct bfft_span { void *buffer; long offset; };"
    source = span + 'extern "C" __device__ ' + LOAD.replace("bfft_real", "double")
    code = b"\xed\x43\x4e\x7f" + source.encode()
    x, gain = random_array(8, np.int16), ByDlpack(np.array([3.0]))
    with Plan(8, "r2r", devices="cuda:0", callbacks="load") as plan:
        result = plan.execute(Computing(x), load=Callback(code, gain))
    assert_close(result.get(), scipy.fft.dct(3.0 * x))


def test_the_example_of_the_manual(monkeypatch):
    class Array(Computing):
        complex64 = np.complex64

    cupy = SimpleNamespace(asarray=lambda values, dtype: Array(np.array(values, dtype)))
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    page, names = (HERE.parents[2] / "docs" / "python-solvers.md").read_text(), {}
    exec(re.search(r"^import cupy$.*?(?=^```)", page, re.M | re.S)[0], names)
    assert_close(names["spectrum"].get(), scipy.fft.rfft(np.arange(8, dtype="f") / 2))


def test_a_coupled_axis_with_a_stored_multiplier():
    x, factors = random_array((2, 8), "d"), random_array((1, 8), "d", 1)
    settings = {"axis_kinds": ["coupled", "dct2"], "convolution": "real", "normalize": True}
    with Plan(x.shape, "r2r", devices="cuda:0", **settings) as plan:
        result = plan.execute(Computing(x), multiplier=ByDlpack(factors), multiply=SWAP).get()
    assert_close(result, np.array([scipy.fft.idct(factors[0] * scipy.fft.dct(x[1])), x[0]]))


def test_the_plan_keeps_a_callbacks_data_while_its_stream_runs():
    x, stream = random_array(8, np.int16), new_stream(0)
    with Plan(8, "r2r", devices="cuda:0", callbacks="load") as plan:
        samples, out, gain = ByDlpack(x), ByDlpack(np.zeros(8)), ByDlpack(np.array([3.0]))
        plan.execute(samples, out, load=Callback(LOAD, gain), stream=stream)
        gain = weakref.ref(gain)
        gc.collect()
        assert gain() is not None
        plan.wait()
        assert gain() is None
        assert_close(out.get(), scipy.fft.dct(3.0 * x))


def test_a_list_to_a_field_with_ghosts():
    side = Side(ghosts=1, wraps=[True, False])
    with Plan((4, 6), "c2r", devices="cuda:0", input=Modes([(-1, 2)]), output=side) as plan:
        field = plan.execute(Computing(np.array([0.5 + 0j]))).get()
        x, y = plan.output.coordinates()
    assert np.allclose(field, np.cos(2 * y - x) * (y >= 0) * (y < 6.2))


def test_planar_halves():
    x = random_array(16, "F")
    parts = x.real.astype("e"), x.imag.astype("e")
    with Plan(16, dtype="f", devices="cuda:0", input=Side(format="f16", planar=True)) as plan:
        result = plan.execute([Computing(part) for part in parts], ByDlpack(0 * x))
    assert_close(result.get(), scipy.fft.fft(parts[0].astype("f") + 1j * parts[1].astype("f")))


def connect_both_gpus(nccl):
    class Id(ctypes.Structure):
        _fields_ = (("bytes", ctypes.c_char * 128),)

    unique, comms = Id(), [ctypes.c_void_p(), ctypes.c_void_p()]
    assert nccl.ncclGetUniqueId(ctypes.byref(unique)) == nccl.ncclGroupStart() == 0
    for index, comm in enumerate(comms):
        with using(index):
            assert nccl.ncclCommInitRank(ctypes.byref(comm), 2, unique, index) == 0
    assert nccl.ncclGroupEnd() == 0
    return [comm.value for comm in comms]


def test_streams_work_memory_and_nccl_comms_for_two_gpus():
    x, devices = random_array((4, 4), "D"), ["cuda:0", "cuda:1"]
    nccl = ctypes.CDLL("libnccl.so.2")
    comms = connect_both_gpus(nccl)
    settings = {"nccl_comms": dict(zip(devices, comms, strict=True)), "user_work": True}
    with Plan(x.shape, devices=devices, options={"exchange": "nccl"}, **settings) as plan:
        arrays = [Computing(x[brick.slices], index) for index, brick in enumerate(plan.inputs)]
        streams = {name: new_stream(index) for index, name in enumerate(devices)}
        work = {
            name: ByDlpack(np.zeros(plan.work_bytes(name), np.uint8), index)
            for index, name in enumerate(devices)
        }
        parts = plan.execute(arrays, work=work, stream=streams)
        plan.wait()
        assert [array.consumer for array in arrays] == list(streams.values())
        assert_close(np.vstack([part.get() for part in parts]), scipy.fft.fftn(x))
        with pytest.raises(ValueError, match="pass a dict"):
            plan.execute(arrays, work=work, stream=streams["cuda:0"])
    swapped = dict(zip(devices, comms[::-1], strict=True))
    with pytest.raises(ValueError, match="communicator"):
        Plan(x.shape, devices=devices, options={"exchange": "nccl"}, nccl_comms=swapped)
    for comm in comms:
        assert nccl.ncclCommDestroy(ctypes.c_void_p(comm)) == 0
