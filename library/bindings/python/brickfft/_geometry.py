"""Where the entries of a brick lie, in real space or in a spectrum, and how much each counts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import ArgumentError
from ._recipe import SIDE_NAMES, WALLS, Indices, Recipe, Storage

if TYPE_CHECKING:
    from mpi4py import MPI

Array = np.ndarray[Any, np.dtype[Any]]


@dataclass(frozen=True, eq=False)
class Place:
    """Brick `number` of a side. `spans` has its indices along each axis, ghosts included."""

    recipe: Recipe
    side: int
    number: int
    spans: tuple[range, ...]

    @property
    def storage(self) -> Storage:
        return self.recipe.storage(self.side)

    def wavenumbers(self, size: float | Sequence[float]) -> tuple[Array, ...]:
        self._require_spectrum(True, "wavenumbers")
        return tuple(
            (2 * math.pi / length * self._modes(axis)).astype(self.recipe.real)
            if self.recipe.axis_kinds[axis] == "dft"
            else (math.pi / length * self._positions(axis, self._owners(axis))).astype(
                self.recipe.real
            )
            for axis, length in self._sizes(size)
        )

    def coordinates(self, size: float | Sequence[float]) -> tuple[Array, ...]:
        self._require_spectrum(False, "coordinates")
        found = []
        for axis, length in self._sizes(size):
            cells = self.recipe.period(axis) // (1 if self.recipe.axis_kinds[axis] == "dft" else 2)
            positions = self._positions(axis, self._indices(axis))
            found.append((length * positions / cells).astype(self.recipe.real))
        return tuple(found)

    def multiplicities(self) -> Array:
        """How many entries of the full, periodic field each stands for, up to one factor."""
        recipe, weights = self.recipe, np.ones((), self.recipe.real)
        for axis in recipe.transformed:
            if recipe.axis_kinds[axis] in WALLS:
                twice = 2 * self._positions(axis, self._owners(axis))
                weights = weights * np.where(twice % recipe.period(axis) == 0, 0.5, 1)
            elif recipe.is_halved(self.side, axis):
                doubled = ~self._on_planes()
                if self.storage.doubled:
                    doubled = self._along(axis, self.storage.doubled[self.number])
                weights = weights * np.where(doubled, 2, 1)
        return np.asarray(weights, recipe.real)

    def weights(self) -> Array:
        recipe, storage, weights = self.recipe, self.storage, self.multiplicities()
        if recipe.halved_axis is not None and recipe.is_spectrum(self.side):
            # An even truncation keeps the mode -e/2 and drops +e/2. On the planes, a real field
            # then gets only the Hermitian part of that mode, which has half of its energy.
            lone = np.False_
            for axis, extent in enumerate(storage.shape):
                is_cut = extent < recipe.shape[axis] and axis != recipe.halved_axis
                if is_cut and recipe.axis_kinds[axis] == "dft" and extent % 2 == 0:
                    lone = lone | (self._owners(axis) == extent // 2)
            if lone.ndim:
                weights = weights * np.where(lone & self._on_planes(), 0.5, 1)
        for axis, (before, after) in enumerate(storage.ghosts):
            if before or after:
                local = np.arange(len(self.spans[axis]))
                owned = (local >= before) & (local < len(local) - after)
                weights = weights * self._along(axis, owned)
        return np.asarray(weights, recipe.real)

    def _require_spectrum(self, wanted: bool, what: str) -> None:
        # Cosines and sines are their own kind of inverse, so either side may be the spectrum.
        if "dft" in self.recipe.axis_kinds and self.recipe.is_spectrum(self.side) != wanted:
            other = next(side for side in (0, 1, 2) if self.recipe.is_spectrum(side) == wanted)
            raise ArgumentError(
                f"the {SIDE_NAMES[self.side]} is {'in real space' if wanted else 'a spectrum'}, "
                f"so it has no {what}; those of this plan belong to its {SIDE_NAMES[other]}"
            )

    def _sizes(self, size: Any) -> list[tuple[int, float]]:
        axes = self.recipe.transformed
        sizes = [float(each) for each in (size if np.iterable(size) else [size] * len(axes))]
        if len(sizes) != len(axes) or not all(0 < each < math.inf for each in sizes):
            raise ArgumentError(
                f"size is {size}; it needs a positive number, or one for each of the {len(axes)} "
                "transformed axes"
            )
        return list(zip(axes, sizes, strict=True))

    def _along(self, axis: int, values: Array) -> Array:
        """Leading axes that are not transformed are left to broadcasting."""
        first = self.recipe.transformed[0] if self.recipe.transformed else 0
        listed = bool(self.storage.modes)
        if listed:
            axis = self.recipe.transformed[-1]
        axes = [each for each in self.recipe.array_axes(listed) if each >= min(first, axis)]
        return values.reshape([len(values) if each == axis else 1 for each in axes])

    def _indices(self, axis: int) -> Array:
        if self.storage.modes:
            column = self.recipe.transformed.index(axis)
            return self._along(axis, self.storage.modes[self.number][:, column])
        return self._along(axis, np.arange(self.spans[axis].start, self.spans[axis].stop))

    def _owners(self, axis: int) -> Array:
        """The entries that ghosts and negative indices stand for."""
        return self._indices(axis) % self.storage.shape[axis]

    def _modes(self, axis: int) -> Array:
        owners, extent = self._owners(axis), self.storage.shape[axis]
        if axis == self.recipe.halved_axis:
            return owners
        return np.where(2 * owners < extent, owners, owners - extent)

    def _positions(self, axis: int, indices: Array) -> Array:
        shifts = WALLS.get(self.recipe.axis_kinds[axis], (0, 0))
        return indices + shifts[self.recipe.is_far(self.side)]

    def _on_planes(self) -> Array:
        assert self.recipe.halved_axis is not None
        return _is_on_planes(self.recipe, self._owners(self.recipe.halved_axis))


def _is_on_planes(recipe: Recipe, halved_indices: Array) -> Array:
    assert recipe.halved_axis is not None
    return np.asarray(2 * halved_indices % recipe.shape[recipe.halved_axis] == 0)


def _keys(recipe: Recipe, modes: Indices, sign: int) -> Array:
    """A number for each mode, or with a negative sign for its conjugate."""
    axes = recipe.transformed
    signs = [sign if recipe.axis_kinds[axis] == "dft" else 1 for axis in axes]
    lengths = [recipe.shape[axis] for axis in axes]
    return np.asarray(np.ravel_multi_index(tuple((modes * signs).T), lengths, mode="wrap"))


def with_conjugates(recipe: Recipe, comm: MPI.Comm | None) -> Recipe:
    """Finds the listed modes that stand for two. Collective, as any rank may list a conjugate."""
    if recipe.halved_axis is None or not (recipe.is_spectrum(0) or recipe.is_spectrum(1)):
        return recipe
    column, sides = recipe.transformed.index(recipe.halved_axis), []
    planes = [
        [_keys(recipe, each[_is_on_planes(recipe, each[:, column])], 1) for each in side.modes]
        for side in recipe.sides
    ]
    everyone = [planes] if comm is None else comm.allgather(planes)
    for number, side in enumerate(recipe.sides):
        if side.modes:
            listed = np.concatenate([keys for rank in everyone for keys in rank[number]])
            doubled = [~np.isin(_keys(recipe, each, -1), listed) for each in side.modes]
            side = replace(side, doubled=tuple(doubled))
        sides.append(side)
    return replace(recipe, sides=tuple(sides))
