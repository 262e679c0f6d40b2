"""What a user says about the input or the output of a plan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

from ._errors import ArgumentError
from ._native import LAYOUTS, canonical

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike


@dataclass(frozen=True)
class Box:
    """A part of a field that this process holds in an array of its own choice.

    `slices` has a slice for each axis, and leaves out any ghosts. `strides` are that array's, in
    bytes; by default it is dense, in C order.
    """

    slices: Sequence[slice]
    strides: Sequence[int] | None = None


@dataclass(frozen=True, eq=False)
class Modes:
    """The modes of a complex spectrum that this process holds, packed in the order given.

    `indices` has a row for each mode, and a column for each transformed axis. They may be negative
    on a DFT axis that is not halved. In the array, one axis counts the modes, in the place of the
    last transformed axis, and the other transformed axes are gone. `strides` are that array's, in
    bytes; by default it is dense, in C order.
    """

    indices: ArrayLike
    strides: Sequence[int] | None = None


Layout = str | Sequence[int] | Sequence[slice] | Box | Sequence[Box] | Modes | Sequence[Modes]


@dataclass(frozen=True, eq=False)
class Side:
    """The layout of a plan's input or output, with the way that it is stored.

    Args:
        layout: Anything else that `Plan` takes as `input` or `output`.
        whole_axes: Those that a named layout must not split.
        format: "f32", "f16" or "bf16", for numbers narrower than the plan's precision.
        planar: A complex side has a pair of arrays for each brick: the real and imaginary parts.
        ghosts: One width for all transformed axes, or for each axis a width or (before, after).
            An input's ghosts are added to their owners, and an output's get their owners' values.
        wraps: Whether ghosts past an end stand for the other end, for all axes or for each.
    """

    layout: Layout = "same"
    _: KW_ONLY
    whole_axes: int | Sequence[int] = ()
    format: DTypeLike | None = None
    planar: bool = False
    ghosts: int | Sequence[int | Sequence[int]] = 0
    wraps: bool | Sequence[bool] = True

    def _lists(self) -> list[Modes]:
        items = self.layout if isinstance(self.layout, list | tuple) else [self.layout]
        lists = [item for item in items if isinstance(item, Modes)]
        if lists and len(lists) != len(items):
            raise ArgumentError("a side that has Modes has nothing else")
        return lists

    def _name(self) -> str | None:
        """That of the layout. A process that adds nothing leaves it as it is by default."""
        if isinstance(self.layout, str):
            return canonical(self.layout, LAYOUTS, "a layout")
        return "same" if isinstance(self.layout, list | tuple) and not self.layout else None
