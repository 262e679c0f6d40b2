"""What a plan computes and how its sides are stored, with every default filled in."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _native
from ._errors import ArgumentError
from ._native import INPUT, MULTIPLIER, OUTPUT, canonical, integer
from ._sides import Modes, Side
from ._views import Shape

SIDE_NAMES = ("input", "output", "multiplier")
Indices = np.ndarray[Any, np.dtype[np.int64]]

# Entry i of a cosine or sine axis of n points lies at i + shift, between walls at 0 and n + extra.
# Each kind has the shift of its input, that of its output, and the extra.
WALLS = {
    "dct1": (0, 0, -1),
    "dct2": (0.5, 0, 0),
    "dct3": (0, 0.5, 0),
    "dct4": (0.5, 0.5, 0),
    "dst1": (1, 1, 1),
    "dst2": (0.5, 1, 0),
    "dst3": (1, 0.5, 0),
    "dst4": (0.5, 0.5, 0),
}
_OPPOSITE_KINDS = {"c2c": "c2c-backward", "c2c-backward": "c2c", "r2c": "c2r", "c2r": "r2c"}
_OPPOSITE_AXES = {"dct2": "dct3", "dct3": "dct2", "dst2": "dst3", "dst3": "dst2"}
_FORMAT_NAMES = {"float32": "f32", "complex64": "f32", "float16": "f16", "bfloat16": "bf16"}
# NumPy has no bfloat16, so its bits stand for it.
_NARROW_TYPES = {"f32": np.float32, "f16": np.float16, "bf16": np.uint16}


@dataclass(frozen=True, eq=False)
class Storage:
    shape: Shape
    ghosts: tuple[tuple[int, int], ...]
    wraps: tuple[bool, ...]
    format: str = "native"
    planar: bool = False
    replicated: bool = False
    # The lists of this process, and for each which of its modes also stand for their conjugates.
    modes: tuple[Indices, ...] = ()
    doubled: tuple[np.ndarray[Any, Any], ...] = ()


@dataclass(frozen=True, eq=False)
class Recipe:
    kind: str
    shape: Shape
    real: np.dtype[Any]
    axis_kinds: tuple[str, ...]
    halved_axis: int | None
    convolution: str | None
    sides: tuple[Storage, ...] = ()
    scale: float = 1.0
    flags: int = 0
    exchange_format: str = "native"

    @property
    def normalize(self) -> bool:
        return bool(self.flags & _native.NORMALIZE)

    @property
    def in_place(self) -> bool:
        return bool(self.flags & _native.IN_PLACE)

    @property
    def destroy_input(self) -> bool:
        return bool(self.flags & _native.DESTROY_INPUT)

    @property
    def transformed(self) -> list[int]:
        return [axis for axis, kind in enumerate(self.axis_kinds) if kind == "dft" or kind in WALLS]

    @property
    def logical_size(self) -> int:
        return math.prod(self.period(axis) for axis in self.transformed)

    @property
    def entries(self) -> int | None:
        """The length of the coupled axis."""
        coupled = "coupled" in self.axis_kinds
        return self.shape[self.axis_kinds.index("coupled")] if coupled else None

    def period(self, axis: int) -> int:
        kind, length = self.axis_kinds[axis], self.shape[axis]
        return 2 * (length + WALLS[kind][2]) if kind in WALLS else length

    def is_far(self, side: int) -> bool:
        """Whether the side lies across the transform from the input."""
        return side == (MULTIPLIER if self.convolution else OUTPUT)

    def is_spectrum(self, side: int) -> bool:
        return self.is_far(side) != (self.kind in ("c2c-backward", "c2r"))

    def is_halved(self, side: int, axis: int) -> bool:
        return axis == self.halved_axis and self.is_spectrum(side)

    def whole(self, side: int) -> Shape:
        return tuple(
            length // 2 + 1 if self.is_halved(side, axis) else length
            for axis, length in enumerate(self.shape)
        )

    def storage(self, side: int) -> Storage:
        if side != MULTIPLIER:
            return self.sides[side]
        ndim = len(self.shape)
        return Storage(self.whole(side), ((0, 0),) * ndim, (False,) * ndim)

    def value_type(self, side: int) -> np.dtype[Any]:
        """That of the arithmetic, and so of a callback's values."""
        is_real = self.kind == "r2r" or (self.kind in ("r2c", "c2r") and not self.is_spectrum(side))
        return self.real if is_real else np.result_type(self.real, np.complex64)

    def element(self, side: int) -> tuple[np.dtype[Any], int]:
        """The type of a side's arrays, and how many of those make one element."""
        storage = self.storage(side)
        part = np.dtype(_NARROW_TYPES.get(storage.format, self.real))
        is_complex = self.value_type(side).kind == "c" and not storage.planar
        if side == MULTIPLIER:
            is_complex = self.convolution == "complex"
        if not is_complex:
            return part, 1
        # NumPy has no complex type of 16-bit parts.
        return (part, 2) if part.itemsize == 2 else (np.result_type(part, np.complex64), 1)

    def array_axes(self, listed: bool) -> list[int]:
        """The axes of the plan that a brick's array has."""
        gone = self.transformed[:-1] if listed else []
        return [axis for axis in range(len(self.shape)) if axis not in gone]

    def opposite(self, scale: float, flags: int) -> Recipe:
        return replace(
            self,
            kind=_OPPOSITE_KINDS.get(self.kind, self.kind),
            axis_kinds=tuple(_OPPOSITE_AXES.get(kind, kind) for kind in self.axis_kinds),
            sides=(self.sides[OUTPUT], self.sides[INPUT]),
            scale=float(scale),
            flags=flags,
        )


def parse_transform(
    shape: Any,
    kind: str,
    dtype: Any,
    axis_kinds: str | Sequence[str] | None,
    halved_axis: int | None,
    convolution: str | None,
) -> Recipe:
    lengths = tuple(integer(n, "a length") for n in (shape if np.iterable(shape) else (shape,)))
    kind = canonical(kind, _native.KINDS, "kind")
    precision = np.dtype(dtype)
    if precision.char not in "fdFD":
        raise ArgumentError(
            f"dtype is {precision}; use float32, float64, complex64 or complex128, and for "
            "narrower arrays the format of a Side"
        )
    if axis_kinds is None:
        axis_kinds = "dct2" if kind == "r2r" else "dft"
    names = [axis_kinds] * len(lengths) if isinstance(axis_kinds, str) else axis_kinds
    if len(names) != len(lengths):
        raise ArgumentError(
            f"axis_kinds needs a name, such as 'batch', for each of {len(lengths)} axes"
        )
    kinds = tuple(canonical(name, _native.AXES, "an axis") for name in names)
    if halved_axis is not None:
        halved_axis = axis_number(halved_axis, len(lengths), "halved_axis")
    elif kind in ("r2c", "c2r"):
        halved_axis = max((axis for axis, name in enumerate(kinds) if name == "dft"), default=None)
    if convolution is not None:
        convolution = canonical(convolution, _native.MULTIPLIERS, "convolution")
    elif "coupled" in kinds or "shared" in kinds:
        raise ArgumentError("a coupled or shared axis needs a round trip; pass convolution='real'")
    return Recipe(kind, lengths, np.finfo(precision).dtype, kinds, halved_axis, convolution)


def parse_storage(recipe: Recipe, number: int, side: Side, extents: Any) -> Storage:
    ndim = len(recipe.shape)
    if extents is None:
        extents = recipe.whole(number)
    shape = tuple(integer(n, "an extent") for n in (extents if np.iterable(extents) else [extents]))
    if len(shape) != ndim:
        raise ArgumentError(f"the shape {shape} needs an entry for each of {ndim} axes")
    widths: Any = side.ghosts
    if not np.iterable(widths):
        chosen = recipe.transformed or range(ndim)
        widths = [widths if axis in chosen else 0 for axis in range(ndim)]
    wraps: Any = side.wraps if np.iterable(side.wraps) else [side.wraps] * ndim
    if len(widths) != ndim or len(wraps) != ndim:
        raise ArgumentError(f"ghosts and wraps need one value, or one for each of {ndim} axes")
    return Storage(
        shape,
        tuple(map(_ghost_widths, widths)),
        tuple(map(bool, wraps)),
        parse_format(side.format, recipe.real),
        bool(side.planar),
        side._name() == "replicated",
        tuple(_indices(modes, len(recipe.transformed)) for modes in side._lists()),
    )


def parse_format(given: Any, real: np.dtype[Any]) -> str:
    if given is None:
        return "native"
    name = given if isinstance(given, str) else np.dtype(given).name
    if name in ("f64", "float64", "complex128") and real == np.float64:
        return "native"
    return canonical(_FORMAT_NAMES.get(name, name), _native.FORMATS, "a format")


def axis_number(axis: Any, ndim: int, what: str) -> int:
    number = integer(axis, what)
    if not -ndim <= number < ndim:
        raise ArgumentError(f"{what} is {number}, but there are {ndim} axes")
    return number % ndim


def _ghost_widths(given: Any) -> tuple[int, int]:
    pair = tuple(given) if np.iterable(given) else (given, given)
    if len(pair) != 2:
        raise ArgumentError(f"an axis has the ghosts {given}; give a width, or (before, after)")
    return integer(pair[0], "a width of ghosts"), integer(pair[1], "a width of ghosts")


def _indices(modes: Modes, width: int) -> Indices:
    given = np.asarray(modes.indices)
    if given.ndim == 1 and (width == 1 or not given.size):
        given = given.reshape(len(given), width)
    if given.ndim != 2 or given.shape[1] != width:
        raise ArgumentError(
            f"the indices of Modes have the shape {given.shape}; they need a row for each mode, "
            f"and a column for each of {width} transformed axes, as np.argwhere gives"
        )
    if given.size and (given.dtype.kind not in "iu" or given.max() >= 1 << 63):
        raise ArgumentError(f"the indices of Modes are {given.dtype}; they must fit in int64")
    return np.array(given, np.int64, order="C")
