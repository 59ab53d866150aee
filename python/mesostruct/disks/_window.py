"""Measured windows as periodic samples."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .. import _core
from .._box import BOX_COLUMNS, BoxLike
from .._checks import whole
from .._reshape import unnest
from .._samples import Samples
from .._stretches import sums
from .._types import Floats, Names, Table
from ._descriptors import nearest
from ._table import KEPT


def from_window(
    table: Table,
    window: Sequence[float],
    *,
    tiles: int | Sequence[int] = 1,
    by: Names | None = None,
    progress: bool = True,
) -> pl.DataFrame:
    """The periodic sample that stands for a rectangle cut from a larger pattern.

    Wrapping a window as it is lays disks from opposite edges on top of each other, which swamps
    the sums. This keeps the disks centred inside, drops a few so that none overlap across the
    seams, and records the share of their area that stays as `kept_share`. Sums, irregularity,
    concentration and conductivity then correct for what was dropped.

    Args:
        table: `x`, `y` and `radius`.
        window: Its width and height, from the origin; or (x0, y0, x1, y1).
        tiles: Cut it into so many samples along x and y. They are numbered in `sample`, which
            is then their key, and share a `source`.
        by: The key columns that tell windows apart; `sample` by default.
        progress: Whether a long call shows a bar.
    """
    corners = corners_of(window)
    counts = np.array(
        [whole("tiles", count, 1, 3000) for count in np.broadcast_to(tiles, 2).tolist()]
    )
    samples, sides = Samples(unnest(table), by), (corners[2:] - corners[:2]) / counts
    if "radius" not in samples or not samples.column("radius").any():
        raise ValueError(
            "a window needs radii to close its seams: ms.disks.neighbor_radii gives points some"
        )
    places = (np.column_stack(samples.plane()) - corners[:2]) / sides
    inside = ((places >= 0) & (places <= counts)).all(1)
    owners = samples.owners
    if (empty := np.flatnonzero(sums(inside, samples.sizes) == 0)).size:
        raise ValueError(
            f"{samples.locate(int(empty[0]))}no centre lies in the window {corners.tolist()}"
        )
    if len(window) == 2:
        _check_covered(samples, places / counts, inside)
    cells = np.minimum(places[inside].astype(int), counts - 1)
    rows = samples.rows[samples.positions[inside]].drop(*BOX_COLUMNS[2], KEPT, strict=False)
    x, y = ((places[inside] - cells) * sides).T
    rows = rows.with_columns(x=x, y=y, lx=sides[0], ly=sides[1], xy=0.0)
    if counts.prod() > 1:
        numbers = owners[inside] * counts.prod() + cells @ [1, counts[0]]
        source = pl.col("source") if "source" in samples else pl.Series(owners[inside])
        rows = rows.with_columns(sample=numbers, source=source).sort("sample", maintain_order=True)
    windows = Samples(rows, "sample" if counts.prod() > 1 else by)
    radii = windows.column("radius")
    areas = (radii / radii.max()) ** 2
    with windows.running(progress) as report:
        kept = _core.close_seams(windows.batch(["x", "y", "radius"], windows.edges(None)), report)
    before, after = sums(np.array([areas, areas * kept]), windows.sizes)
    shares = np.divide(after, before, out=np.ones(len(before)), where=before > 0)
    return windows.rows.with_columns(windows.spread(pl.Series(KEPT, shares))).filter(
        windows.unsorted(kept)
    )


def corners_of(window: Sequence[float]) -> Floats:
    """(x0, y0, x1, y1), from themselves or from a width and a height."""
    corners = np.asarray(window, dtype=float)
    corners = np.r_[0, 0, corners] if corners.shape == (2,) else corners
    if corners.shape != (4,) or not (
        np.isfinite(corners).all() and (corners[2:] > corners[:2]).all()
    ):
        raise ValueError(f"window is {window!r}, but must be (width, height) or (x0, y0, x1, y1)")
    return corners


def _check_covered(samples: Samples, places: Floats, inside: NDArray[np.bool_]) -> None:
    """Refuse a window that lies half beside the pattern, as its origin is not the one assumed."""
    low, high = (
        f.reduceat(places, samples.offsets[:-1]).clip(0, 1) for f in (np.minimum, np.maximum)
    )
    covered, count = (high - low).prod(1), sums(inside, samples.sizes)
    # So many more centres would lie in the bare part, if the pattern went on.
    bare = (count < samples.sizes) & (covered < 0.8) & (count * (1 - covered) > 30 * covered + 10)
    if bare.any():
        k = int(bare.argmax())
        raise ValueError(
            f"{samples.locate(k)}the centres span only {covered[k]:.0%} of the window, while "
            "others lie outside it: give its corners, as (x0, y0, x1, y1)"
        )


def neighbor_radii(
    table: Table, *, box: BoxLike | None = None, by: Names | None = None, progress: bool = True
) -> pl.DataFrame:
    """The table with half of each point's distance to its nearest neighbour as `radius`.

    For a measured window pass `box="open"`, and then use `from_window`.
    """
    samples = Samples(unnest(table), by)
    distances, _ = nearest(samples, np.zeros(samples.rows.height), box, progress)
    return samples.rows.with_columns(radius=samples.unsorted(distances) / 2)
