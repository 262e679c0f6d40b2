"""The installed SciPy's own tests of scipy.fft. as_back_end.py lists those that fail, and why."""

import os
import re
import sys

from support import HERE, run


def test_scipy_passes_its_tests_with_this_back_end():
    report = run(
        *(sys.executable, "-m", "pytest", "-q", "--color=no", "--tb=short", "-c", os.devnull),
        *("-p", "as_back_end", "-p", "no:cacheprovider", "--pyargs", "scipy.fft"),
        PYTHONPATH=os.pathsep.join([str(HERE), *sys.path]),
    )
    assert int(re.search(r"(\d+) passed", report)[1]) > 5000
    assert int(re.search(r"brickfft got (\d+) calls", report)[1]) > 10000
