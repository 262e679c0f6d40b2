"""What needs processes of its own: ranks, simulated GPUs, and the manual's programs."""

import os
import re
import sys
from pathlib import Path

import pytest
from support import launcher, require, run, run_python, run_tests

HERE = Path(__file__).parent
PAGE = HERE.parents[2] / "docs/python-frameworks.md"
PROGRAMS = re.findall(
    r"^```python\n(.*?)^```\n\n```text\n(.*?)^```\n", PAGE.read_text(), re.M | re.S
)


def test_neither_framework_is_imported_unasked():
    run_python("import sys, brickfft; assert not {'torch', 'jax'} & set(sys.modules)")


def test_across_ranks():
    run_tests(HERE / "across_ranks.py", *launcher(2))


def test_on_simulated_gpus(tmp_path):
    simulator = Path(os.environ.get("BRICKFFT_TEST_BUILD", "build")).resolve() / "simulator"
    require((simulator / "libcuda.so.1").exists(), "BRICKFFT_TEST_BUILD has no simulator")
    run_tests(
        HERE / "on_simulator.py",
        LD_LIBRARY_PATH=str(simulator),
        JAX_PLATFORMS="cpu",
        BFFT_SIM_DEVICES="2",
        BFFT_SIM_HOST_MEMORY="1",
        BFFT_SIM_LEAKS="1",
        BFFT_CACHE_DIR=str(tmp_path),
    )


@pytest.mark.parametrize(("code", "printed"), PROGRAMS, ids=range(len(PROGRAMS)))
def test_the_manuals_programs(code, printed):
    assert run(*(launcher(2) if "MPI" in code else ()), sys.executable, "-c", code) == printed
