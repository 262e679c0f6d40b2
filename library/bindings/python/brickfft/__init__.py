"""Distributed FFTs on CPUs and GPUs.

`fftn` and its relatives follow `scipy.fft`, and this module is a back end for that:
`scipy.fft.set_global_backend(brickfft)`. `Plan` spreads a transform over ranks and devices.
"""

from ._backend import __ua_domain__ as __ua_domain__
from ._backend import __ua_function__ as __ua_function__
from ._bricks import Brick
from ._cache import clear_cache
from ._callbacks import Callback, Span
from ._errors import (
    ArgumentError,
    CommError,
    DeviceError,
    Error,
    OutOfMemoryError,
    UnsupportedError,
)
from ._few_axes import (
    dct,
    dst,
    fft,
    fft2,
    hfft,
    hfft2,
    idct,
    idst,
    ifft,
    ifft2,
    ihfft,
    ihfft2,
    irfft,
    irfft2,
    rfft,
    rfft2,
)
from ._fourier import fftn, hfftn, ifftn, ihfftn, irfftn, rfftn
from ._native import info, next_fast_len, version
from ._plan import Plan
from ._sides import Box, Modes, Side
from ._trigonometric import dctn, dstn, idctn, idstn

__version__: str = version()
__all__ = [
    "ArgumentError",
    "Box",
    "Brick",
    "Callback",
    "CommError",
    "DeviceError",
    "Error",
    "Modes",
    "OutOfMemoryError",
    "Plan",
    "Side",
    "Span",
    "UnsupportedError",
    "clear_cache",
    "dct",
    "dctn",
    "dst",
    "dstn",
    "fft",
    "fft2",
    "fftn",
    "hfft",
    "hfft2",
    "hfftn",
    "idct",
    "idctn",
    "idst",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "ihfft2",
    "ihfftn",
    "info",
    "irfft",
    "irfft2",
    "irfftn",
    "next_fast_len",
    "rfft",
    "rfft2",
    "rfftn",
]
