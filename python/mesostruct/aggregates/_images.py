"""Aggregates to and from binary images."""

from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from .._checks import positive, whole
from .._frames import is_table
from .._image import MAX_PIXELS, as_mask
from .._reshape import one_sample
from .._samples import Samples
from .._stretches import sums
from .._types import Floats, Names, Table

Aggregates: TypeAlias = "Table | ArrayLike"


def from_image(image: ArrayLike, *, pixel_size: float = 1.0) -> pl.DataFrame:
    """A particle for each non-zero pixel of a binary image: `x` is its column and `y` its row.

    With another `pixel_size` than 1, there is also the `radius` that says so.
    """
    mask, size = as_mask(image), positive("pixel_size", pixel_size)
    rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
    radius = {} if size == 1 else {"radius": np.full(len(rows), size / 2)}
    return pl.DataFrame({"x": columns * size, "y": rows * size, **radius})


def to_image(
    table: Table,
    *,
    sample: object = None,
    spacing: float | None = None,
    margin: int = 1,
    by: Names | None = None,
) -> NDArray[np.bool_]:
    """One sample (the first by default) with a pixel for each particle, and an empty `margin`."""
    one = one_sample(table, sample, by)
    step = spacings(one, spacing)[0]
    columns, rows = (np.floor((v - v.min()) / step + 0.5) for v in one.plane())
    border = whole("margin", margin, 0)
    height, width = rows.max() + 1 + 2 * border, columns.max() + 1 + 2 * border
    if not height * width <= MAX_PIXELS:
        raise ValueError(
            f"the image would have {height:,.0f} × {width:,.0f} pixels, more than {MAX_PIXELS:,}: "
            "use a larger spacing"
        )
    image = np.zeros((int(height), int(width)), dtype=bool)
    image[rows.astype(int) + border, columns.astype(int) + border] = True
    return image


def read(table: Aggregates, by: Names | None, keep: Names) -> Samples:
    """The samples of a table, or the one of an image."""
    return Samples(table if is_table(table) else from_image(table), by, keep)


def spacings(samples: Samples, spacing: float | None) -> Floats:
    """For each sample, the distance between touching particles."""
    if spacing is not None:
        return np.full(len(samples), positive("spacing", spacing))
    if "radius" not in samples:
        return np.ones(len(samples))
    diameters = 2 * sums(samples.column("radius"), samples.sizes) / samples.sizes
    return np.where(diameters > 0, diameters, 1.0)
