"""Times scipy.fft and scipy.signal with BrickFFT as the back end and without it.

Both sides have their default settings, and take turns. Each figure is the mean of all turns, so a
stall counts. The busy column is timed beside one spinning process for each core.
"""

import argparse
import contextlib
import multiprocessing
import os
import re
import time
from functools import partial

import brickfft
import numpy as np
import scipy.fft
import scipy.signal

TURNS = 10
TYPE_NAMES = {"d": "float64", "D": "complex128", "f": "float32", "F": "complex64"}


def noise(shape, dtype="d"):
    real, imaginary = np.random.default_rng(1).standard_normal((2, *np.atleast_1d(shape)))
    return (real + 1j * imaginary if dtype in "FD" else real).astype(dtype)


def repeated(function, shape, dtype, seconds):
    """The calls of each turn: one call, as often as fills the time."""
    call = partial(function, noise(shape, dtype))
    with scipy.fft.set_backend(brickfft, only=True):
        call()
    call()
    count, end = 0, time.process_time() + seconds / TURNS
    while time.process_time() < end:
        call()
        count += 1
    return [[call] * count] * TURNS


def ever_new(function, ndim, lengths, dtype, _):
    """Neither side meets a length twice."""
    x = noise((lengths.stop,) * ndim, dtype)
    with scipy.fft.set_backend(brickfft, only=True):
        function(x)
    function(x)
    calls = [partial(function, x[(slice(n),) * ndim]) for n in lengths]
    return [calls[turn::TURNS] for turn in range(TURNS)]


def rows():
    def single(name, shape, dtype):
        size = "x".join(map(str, np.atleast_1d(shape)))
        label = f"`{name}`, {size}, {TYPE_NAMES[dtype]}"
        return label, partial(repeated, getattr(scipy.fft, name), shape, dtype)

    for length in 8, 64, 1000, 1009, 4096, 65536, 1 << 20:
        yield single("fft", length, "D")
    for name in "fft", "rfft", "dct":
        for length in 8, 4096:
            yield single(name, length, "d")
    yield single("irfft", 513, "D")
    yield single("fft2", (64, 64), "D")
    yield single("rfft2", (512, 512), "f")

    signal = scipy.signal
    for name, function in {
        "welch": signal.welch,
        "stft": signal.stft,
        "fftconvolve": lambda x: signal.fftconvolve(x, x[: len(x) // 10]),
        "hilbert": signal.hilbert,
        "resample": lambda x: signal.resample(x, len(x) * 3 // 4),
    }.items():
        for length in 1000, 100_000:
            yield f"`signal.{name}`, {length}", partial(repeated, function, length, "d")

    for name, dtype in ("fft", "D"), ("rfft", "d"), ("dct", "d"):
        for lengths in range(8, 500), range(500, 2000), range(50_000, 50_050):
            label = f"`{name}`, each length from {lengths[0]} to {lengths[-1]} once"
            yield label, partial(ever_new, getattr(scipy.fft, name), 1, lengths, dtype)
    label = "`fft2`, each square from 8 to 207 once"
    yield label, partial(ever_new, scipy.fft.fft2, 2, range(8, 208), "D")

    for name, dtype in ("fftn", "D"), ("fftn", "F"), ("fftn", "d"), ("rfftn", "d"), ("dctn", "d"):
        yield single(name, (128,) * 3, dtype)
    yield single("irfftn", (128, 128, 65), "D")
    yield single("rfftn", (200,) * 3, "d")
    yield single("fftn", (256,) * 3, "D")


def measure(make_turns, seconds, answer):
    turns, totals = make_turns(seconds), {"scipy": 0.0, brickfft: 0.0}
    for number, calls in enumerate(turns):
        for backend in list(totals)[:: -1 if number % 2 else 1]:
            with scipy.fft.set_backend(backend, only=True):
                start = time.perf_counter()
                for call in calls:
                    call()
                totals[backend] += time.perf_counter() - start
    answer.send([total / sum(map(len, turns)) for total in totals.values()])


def measure_afresh(make_turns, seconds):
    """SciPy's seconds a call, and BrickFFT's, in processes that have no plans or tables yet."""
    results, end = [], time.perf_counter() + seconds
    while time.perf_counter() < end:
        reader, writer = multiprocessing.Pipe(duplex=False)
        child = multiprocessing.Process(target=measure, args=(make_turns, seconds, writer))
        child.start()
        writer.close()
        child.join()
        results.append(reader.recv())
    return np.mean(results, axis=0)


def spin():
    while True:
        pass


@contextlib.contextmanager
def busy_cores():
    spinners = [multiprocessing.Process(target=spin, daemon=True) for _ in os.sched_getaffinity(0)]
    for spinner in spinners:
        spinner.start()
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.terminate()
            spinner.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="time only the rows that match it")
    parser.add_argument("--seconds", type=float, default=0.3, help="for SciPy's side of a row")
    arguments = parser.parse_args()
    multiprocessing.set_start_method("fork")
    print("| Call | SciPy, us | BrickFFT, us | Speed-up | With busy cores |")
    print("|---|--:|--:|--:|--:|")
    for label, make_turns in rows():
        if not re.search(arguments.pattern, label):
            continue
        theirs, ours = measure_afresh(make_turns, arguments.seconds)
        with busy_cores():
            busy_theirs, busy_ours = measure_afresh(make_turns, arguments.seconds)
        times = " | ".join(f"{1e6 * each:,.{int(each < 1e-4)}f}" for each in (theirs, ours))
        ratios = f"{theirs / ours:.2f} | {busy_theirs / busy_ours:.2f}"
        print(f"| {label} | {times} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
