"""For PyTorch: the functions of `torch.fft`, cosines and sines, and a differentiable Plan.

All have derivatives of any order in both modes, and work under `torch.compile` and `torch.func`.
"""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import _torch_operators
from ._errors import ArgumentError
from ._frameworks import DifferentiablePlan
from ._linear import one_axis

__all__ = [
    "Plan",
    "dctn",
    "dstn",
    "fft",
    "fft2",
    "fftn",
    "idctn",
    "idstn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

_Integers = int | Sequence[int] | None
_numbers = itertools.count()


class Plan(DifferentiablePlan):
    """A `brickfft.Plan` for tensors, with the same arguments. `dtype` may be PyTorch's.

    With `comm`, a derivative is collective too, and is that of the sum of all ranks' results.

    Attributes:
        input, output, multipliers: This process's bricks.
    """

    def __init__(
        self,
        shape: int | Sequence[int],
        kind: str = "c2c",
        dtype: Any = "float64",
        **arguments: Any,
    ) -> None:
        name = _torch_operators.type_name(dtype) if isinstance(dtype, torch.dtype) else dtype
        super().__init__(shape, kind, name, arguments)

    def _register(self) -> None:
        # The compiler keeps graphs on disk, so the name also tells what they take for granted.
        bricks = *self._bricks, *self.multipliers
        self._name = f"{next(_numbers)} {[(b.shape, b.strides, b.dtype.name) for b in bricks]}"
        _torch_operators.plans[self._name] = self
        device = self.input.device.replace("hip", "cuda")
        self._weight_tensors = [
            None if weights is None else torch.tensor(weights, device=device)
            for weights in self._weights
        ]

    def execute(self, x: Tensor, *, multiplier: Tensor | Sequence[Tensor] | None = None) -> Tensor:
        """This process's brick of the output, as a new tensor."""
        stored = [_as_tensor(each) for each in self._multipliers_of(multiplier)]
        result: Tensor = _torch_operators.execute(_as_tensor(x), self._name, stored)
        return result


def _as_tensor(value: Any) -> Tensor:
    """PyTorch would refuse anything else on this rank alone, and the others would wait."""
    if isinstance(value, Tensor):
        return value
    try:
        return torch.as_tensor(value)
    except (TypeError, ValueError, RuntimeError):
        # No brick has this type, so the plan refuses it on all ranks.
        return torch.empty(0, dtype=torch.bool)


def _call(
    function: str, x: Tensor, s: Any, dim: Any, norm: str | None, out: Tensor | None, type: int = 0
) -> Tensor:
    result: Tensor = _torch_operators.transform(x, function, type, s, dim, norm)
    if out is None:
        return result
    if result.requires_grad:
        raise ArgumentError("as in torch.fft, a call with out= has no derivative")
    if not torch.can_cast(result.dtype, out.dtype):
        raise ArgumentError(f"out has the type {out.dtype}, and the result {result.dtype}")
    return (out if out.shape == result.shape else out.resize_(result.shape)).copy_(result)


def fft(
    input: Tensor,
    n: int | None = None,
    dim: int = -1,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.fft`."""
    return _call("fft", input, n, one_axis(dim), norm, out)


def fft2(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = (-2, -1),
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.fft2`."""
    return _call("fft", input, s, dim, norm, out)


def fftn(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.fftn`."""
    return _call("fft", input, s, dim, norm, out)


def ifft(
    input: Tensor,
    n: int | None = None,
    dim: int = -1,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.ifft`."""
    return _call("ifft", input, n, one_axis(dim), norm, out)


def ifft2(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = (-2, -1),
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.ifft2`."""
    return _call("ifft", input, s, dim, norm, out)


def ifftn(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.ifftn`."""
    return _call("ifft", input, s, dim, norm, out)


def rfft(
    input: Tensor,
    n: int | None = None,
    dim: int = -1,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.rfft`."""
    return _call("rfft", input, n, one_axis(dim), norm, out)


def rfft2(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = (-2, -1),
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.rfft2`."""
    return _call("rfft", input, s, dim, norm, out)


def rfftn(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.rfftn`."""
    return _call("rfft", input, s, dim, norm, out)


def irfft(
    input: Tensor,
    n: int | None = None,
    dim: int = -1,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.irfft`."""
    return _call("irfft", input, n, one_axis(dim), norm, out)


def irfft2(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = (-2, -1),
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.irfft2`."""
    return _call("irfft", input, s, dim, norm, out)


def irfftn(
    input: Tensor,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
    *,
    out: Tensor | None = None,
) -> Tensor:
    """As `torch.fft.irfftn`."""
    return _call("irfft", input, s, dim, norm, out)


def dctn(
    input: Tensor,
    type: int = 2,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
) -> Tensor:
    """As `scipy.fft.dctn`, whose `axes` is `dim` here."""
    return _call("dct", input, s, dim, norm, None, type)


def idctn(
    input: Tensor,
    type: int = 2,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
) -> Tensor:
    """As `scipy.fft.idctn`, whose `axes` is `dim` here."""
    return _call("idct", input, s, dim, norm, None, type)


def dstn(
    input: Tensor,
    type: int = 2,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
) -> Tensor:
    """As `scipy.fft.dstn`, whose `axes` is `dim` here."""
    return _call("dst", input, s, dim, norm, None, type)


def idstn(
    input: Tensor,
    type: int = 2,
    s: _Integers = None,
    dim: _Integers = None,
    norm: str | None = None,
) -> Tensor:
    """As `scipy.fft.idstn`, whose `axes` is `dim` here."""
    return _call("idst", input, s, dim, norm, None, type)
