"""The mathematics that PyTorch and JAX share: shapes, norms and adjoints.

Every transform A is linear over the reals, and has an opposite B with the same scale. Each side
has the weights W of Parseval's sum: 2 for a mode that also stands for its conjugate, and 1/2 for
an entry on a wall. The adjoint of A is then W_in B / W_out.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ._errors import ArgumentError, UnsupportedError
from ._native import AXES, INPUT, OUTPUT
from ._plan import Plan
from ._views import Shape

_PAIRS = {"c2c": "c2c-backward", "r2c": "c2r", "dct2": "dct3", "dst2": "dst3"}
_OPPOSITES = _PAIRS | {second: first for first, second in _PAIRS.items()}
# The entries of an input that lie on a wall. Those of an output are the opposite kind's.
_ON_WALLS = {"dct1": (0, -1), "dct3": (0,), "dst3": (-1,)}
# The power of the logical size by which a forward transform divides.
_DIVISIONS = {None: 0.0, "backward": 0.0, "ortho": 0.5, "forward": 1.0}


class Weight(NamedTuple):
    """A factor for some entries along one axis."""

    axis: int
    start: int
    length: int
    factor: float


class Transform(NamedTuple):
    """W_out**weighting A / W_in**weighting / size**division, for a whole array.

    It holds no lengths and counts axes from the end, so it also serves under `vmap`, and for shapes
    that are still symbols.
    """

    kind: str
    line: str  # the kind of the transformed axes
    axes: tuple[int, ...]  # in "r2c" and "c2r", the last is halved
    odd: bool  # whether the halved axis has an odd length
    division: float
    weighting: float

    def adjoint(self) -> Transform:
        kind, line = (_OPPOSITES.get(name, name) for name in (self.kind, self.line))
        return self._replace(kind=kind, line=line, weighting=1 - self.weighting)

    def is_symmetric(self) -> bool:
        """Whether it is its own transpose, which unlike the adjoint conjugates nothing."""
        return self.line == "dft" and self.kind in ("c2c", "c2c-backward")

    def has_real_output(self) -> bool:
        return self.kind in ("c2r", "r2r")

    def lengths(self, input_shape: Iterable[int]) -> Shape:
        lengths = list(input_shape)
        if self.kind == "c2r":
            lengths[self.axes[-1]] = 2 * (lengths[self.axes[-1]] - 1) + self.odd
        return tuple(lengths)

    def output_shape(self, input_shape: Iterable[int]) -> Shape:
        shape = list(self.lengths(input_shape))
        if self.kind == "r2c":
            shape[self.axes[-1]] = shape[self.axes[-1]] // 2 + 1
        return tuple(shape)

    def scale(self, lengths: Shape) -> float:
        extra = {"dct1": -1, "dst1": 1}.get(self.line, 0)
        sizes = [lengths[axis] for axis in self.axes]
        size = math.prod(n if self.line == "dft" else 2 * (n + extra) for n in sizes)
        return float(size**-self.division)

    def axis_kinds(self, ndim: int) -> list[int]:
        return [AXES[self.line if axis in self.axes else "batch"] for axis in range(-ndim, 0)]

    def halved_axis(self, ndim: int) -> int:
        return ndim + self.axes[-1] if self.kind in ("r2c", "c2r") else -1

    def weights(self, side: int, shape: Shape) -> list[Weight]:
        """What a side, which has that shape, is multiplied by."""
        power = self.weighting if side == OUTPUT else -self.weighting
        if not power:
            return []
        if self.kind == ("r2c" if side == OUTPUT else "c2r"):
            doubled = shape[self.axes[-1]] - 2 + self.odd
            return [Weight(self.axes[-1], 1, doubled, 2.0**power)] if doubled > 0 else []
        line = self.line if side == INPUT else _OPPOSITES.get(self.line, self.line)
        return [
            Weight(axis, entry % shape[axis], 1, 0.5**power)
            for axis in self.axes
            for entry in _ON_WALLS.get(line, ())
        ]


class Request(NamedTuple):
    """A call's arguments, of which `function` is a name such as "rfft", "ifft" or "idct"."""

    function: str
    type: int
    s: Any
    axes: Any
    norm: str | None

    def resolve(
        self, shape: Shape, is_complex: bool, integer: Callable[[Any], int]
    ) -> tuple[Transform, Shape]:
        """The transform, and the shape to which the input must first be cropped or padded.

        `integer` checks a length or an axis, and lets a framework's symbols through.
        """
        if self.norm not in _DIVISIONS:
            raise ArgumentError(
                f'norm is {self.norm!r}; it must be "backward", "ortho" or "forward"'
            )
        is_inverse = self.function.startswith("i")
        kind, line = self._kinds(is_inverse, is_complex)
        axes, sizes = self._axes_and_sizes(len(shape), integer)
        if not axes and kind in ("r2c", "c2r"):
            raise ArgumentError("a real transform needs at least one axis")
        fitted, least, odd = list(shape), 2 if line == "dct1" else 1, False
        for axis, size in zip(axes, sizes, strict=True):
            is_halved = axis == axes[-1] and kind in ("r2c", "c2r")
            takes_half = is_halved and kind == "c2r"
            if size == -1:
                size = 2 * (shape[axis] - 1) if takes_half else shape[axis]
            if size < least:
                raise ArgumentError(
                    f"axis {len(shape) + axis} has {size} points; it needs at least {least}"
                )
            fitted[axis] = size // 2 + 1 if takes_half else size
            odd = is_halved and bool(size % 2 == 1)
        division = 1 - _DIVISIONS[self.norm] if is_inverse else _DIVISIONS[self.norm]
        # As in SciPy, "ortho" also makes the matrix of a cosine or sine orthogonal.
        weighting = 0.5 if line != "dft" and self.norm == "ortho" else 0.0
        return Transform(kind, line, tuple(axes), odd, division, weighting), tuple(fitted)

    def _kinds(self, is_inverse: bool, is_complex: bool) -> tuple[str, str]:
        if self.function == "rfft" and is_complex:
            raise ArgumentError("the input of a real transform must be real")
        family = self.function.removeprefix("i")
        if family in ("fft", "rfft"):
            kind = "c2c" if family == "fft" else "r2c"
            return _OPPOSITES[kind] if is_inverse else kind, "dft"
        if self.type not in (1, 2, 3, 4):
            raise ArgumentError(f"type is {self.type!r}; it must be 1, 2, 3 or 4")
        line = f"{family}{int(self.type)}"
        return "c2c" if is_complex else "r2r", _OPPOSITES.get(line, line) if is_inverse else line

    def _axes_and_sizes(
        self, ndim: int, integer: Callable[[Any], int]
    ) -> tuple[list[int], list[int]]:
        sizes, axes = (
            None
            if given is None
            else list(map(integer, given if isinstance(given, Iterable) else [given]))
            for given in (self.s, self.axes)
        )
        if axes is None:
            axes = list(range(-ndim if sizes is None else -len(sizes), 0))
        if any(not -ndim <= axis < ndim for axis in axes):
            raise ArgumentError(f"an array of {ndim} axes does not have all of the axes {axes}")
        from_end = [int(axis) % ndim - ndim for axis in axes]
        if len(set(from_end)) < len(axes):
            raise ArgumentError(f"the axes {axes} must all differ")
        if sizes is not None and len(sizes) != len(axes):
            raise ArgumentError(f"there are {len(sizes)} lengths for {len(axes)} axes")
        return from_end, [-1] * len(axes) if sizes is None else sizes


def opposite_of(plan: Plan) -> Plan:
    """The B of a plan. That of a round trip must be run with the conjugate multiplier."""
    recipe = plan._recipe
    if recipe.sides[OUTPUT].replicated:
        raise UnsupportedError("a replicated output has no adjoint here; use another layout")
    if recipe.convolution:
        return plan._reversed()
    scale = recipe.scale / recipe.logical_size if recipe.normalize else recipe.scale
    return plan.inverse(normalize=False, scale=scale)


def one_axis(axis: Any) -> Any:
    """For the functions of one axis, which share their code with those of several."""
    if isinstance(axis, list | tuple):
        raise ArgumentError(f"the axis is {axis}; for several axes, use fftn and its relatives")
    return axis
