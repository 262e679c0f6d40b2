"""What a type checker sees of the functions' results."""

import sys

from support import run

PROGRAM = """
from typing import Any

import brickfft
import numpy as np
from numpy.typing import NDArray
from typing_extensions import assert_type


class OnGpu:
    __cuda_array_interface__: dict[str, object]


def calls(
    f: NDArray[np.float32],
    d: NDArray[np.float64],
    i: NDArray[np.int32],
    c: NDArray[np.complex64],
    z: NDArray[np.complex128],
    gpu: OnGpu,
) -> None:
    assert_type(brickfft.fft(d, 8, norm="ortho"), NDArray[np.complex128])
    assert_type(brickfft.rfftn(x=f), NDArray[np.complex64])
    assert_type(brickfft.ihfft2(i), NDArray[np.complex128])
    assert_type(brickfft.irfft(c), NDArray[np.float32])
    assert_type(brickfft.hfftn(z), NDArray[np.float64])
    assert_type(brickfft.dct(f, type=3), NDArray[np.float32])
    assert_type(brickfft.idstn(z), NDArray[np.complex128])
    assert_type(brickfft.fft([1, 2]), NDArray[np.complexfloating[Any, Any]])
    assert_type(brickfft.irfft(gpu), OnGpu | NDArray[np.floating[Any]])
    brickfft.fft(d, norm="none")  # type: ignore[call-overload]
"""


def test_results_have_the_types_that_they_have_when_run(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    report = run(sys.executable, "-m", "mypy", "--strict", "--cache-dir", tmp_path, program)
    assert "Success" in report
