"""The ground that a game is known to have used, in place of the terrain that a replay lacks."""

from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.floating[Any]]
"""Rows of x and y, in cells."""
Extent = tuple[int, int, int, int]
"""Left, bottom, right and top."""

MARGIN = 8
LARGEST_MAP = 256
STEP = 2
_BLUR_STEPS = 1.25
_LEVEL_OF_A_FILL = 22
_MOST_MINERALS = 400


class Ground(TypedDict):
    left: int
    bottom: int
    step: int
    across: int
    levels: NDArray[np.uint8]
    """A grid in rows from the bottom: 0 where nothing stood, up to 9. The shore is at 4.5."""


def extent_of(places: Places) -> Extent:
    """A map's size includes a wide border that nobody can reach, so take the part that was used."""
    if not len(places):
        return 0, 0, LARGEST_MAP, LARGEST_MAP
    inside = places.clip(0, LARGEST_MAP)
    (left, bottom), (right, top) = inside.min(0) - MARGIN, inside.max(0) + MARGIN
    return int(left), int(bottom), int(right), int(top)


def mirrored(places: Places, minerals: Places) -> Places:
    """Adds the images of the places under each symmetry that the map's minerals have."""
    if not 16 <= len(minerals) <= _MOST_MINERALS:
        return places
    middle = (minerals.min(0) + minerals.max(0)) / 2
    around, images = minerals - middle, [places]
    for turn in (
        [[-1, 0], [0, -1]], [[-1, 0], [0, 1]], [[1, 0], [0, -1]],
        [[0, 1], [1, 0]], [[0, -1], [-1, 0]], [[0, 1], [-1, 0]], [[0, -1], [1, 0]],
    ):  # fmt: skip
        x, y = (around @ turn).T
        apart = np.maximum(abs(x[:, None] - around[:, 0]), abs(y[:, None] - around[:, 1]))
        if (apart.min(axis=1) <= 2).mean() >= 0.95:
            images.append((places - middle) @ turn + middle)
    return np.vstack(images)


def ground_of(places: Places, extent: Extent) -> Ground:
    left, bottom = (edge - MARGIN for edge in extent[:2])
    right, top = (edge + MARGIN for edge in extent[2:])
    across, up = (right - left) // STEP + 1, (top - bottom) // STEP + 1
    x, y = ((places - (left, bottom)) / STEP).round().astype(int).T
    inside = (x >= 0) & (x < across) & (y >= 0) & (y < up)
    stood = np.zeros((up, across))
    stood[y[inside], x[inside]] = 1

    def blur(size: int) -> Places:
        weights = np.exp(-(((np.arange(size) - np.arange(size)[:, None]) / _BLUR_STEPS) ** 2) / 2)
        return np.asarray(weights / (_BLUR_STEPS * np.sqrt(2 * np.pi)))

    levels = (blur(up) @ stood @ blur(across) * _LEVEL_OF_A_FILL).round().clip(0, 9)
    return Ground(
        left=left, bottom=bottom, step=STEP, across=across, levels=levels.astype(np.uint8).ravel()
    )


def discs(centres: Places, radius: float) -> Places:
    """Places that fill a disc around each centre."""
    steps = np.arange(-radius, radius + 0.1, STEP * 0.75)
    offsets = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    offsets = offsets[np.hypot(*offsets.T) <= radius]
    return np.reshape(centres[:, None] + offsets, (-1, 2))
