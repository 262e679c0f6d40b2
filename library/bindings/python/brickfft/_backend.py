"""The protocol by which scipy.fft hands its calls to another library."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import _few_axes, _fourier, _trigonometric
from ._errors import UnsupportedError

__ua_domain__ = "numpy.scipy.fft"

_FOURIER = "fft", "ifft", "rfft", "irfft", "hfft", "ihfft"
_TRIGONOMETRIC = "dct", "idct", "dst", "idst"
# Each function, and the position of its `axis` if it has one.
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int | None]] = {
    name + suffix: (getattr(module, name + suffix), position)
    for names, suffix, module, position in (
        (_FOURIER, "", _few_axes, 2),
        (_FOURIER, "2", _few_axes, None),
        (_FOURIER, "n", _fourier, None),
        (_TRIGONOMETRIC, "", _few_axes, 3),
        (_TRIGONOMETRIC, "n", _trigonometric, None),
    )
    for name in names
}


def __ua_function__(
    method: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Any:
    """What BrickFFT cannot do goes to SciPy's own back end, which a global one has displaced."""
    function, position = _FUNCTIONS.get(method.__name__, (None, None))
    if position is not None:
        # SciPy raises TypeError for several axes, where a direct call only warns.
        operator.index(args[position] if len(args) > position else kwargs.get("axis", -1))
    if function:
        try:
            return function(*args, **kwargs)
        except UnsupportedError:
            pass
    import scipy.fft

    with scipy.fft.set_backend("scipy", only=True):
        return method(*args, **kwargs)
