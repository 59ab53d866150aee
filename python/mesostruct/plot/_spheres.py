"""Plots of spheres and their bond order."""

import numpy as np
from matplotlib.axes import Axes

from .._frames import as_frame
from .._reshape import one_sample
from .._types import Names, Table
from ..spheres import Nearest, bond_order, crystal
from ._axes import axes, circles, paint
from ._tables import scatter


def cut(
    table: Table,
    *,
    color: str | None = "cluster",
    normal: tuple[float, float, float] = (0, 0, 1),
    offset: float = 0.0,
    sample: object = None,
    by: Names | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The spheres behind a plane, seen along its `normal`, coloured by the column `color`.

    The plane lies `offset` from the centroid.
    """
    one, ax = one_sample(table, sample, by), axes(ax)
    points = np.column_stack([one.column(name) for name in "xyz"])
    view = np.array(normal) / np.linalg.norm(normal)
    right = np.cross([0, 1, 0] if abs(view[1]) < 0.9 else [1, 0, 0], view)
    right /= np.linalg.norm(right)
    seen = (points - points.mean(0)) @ np.column_stack([right, np.cross(view, right), view])
    radii = (
        one.column("radius")
        if "radius" in one
        else np.full(len(seen), 0.45 * np.ptp(seen) / len(seen) ** (1 / 3))
    )
    order = np.argsort(seen[:, 2])
    order = order[seen[order, 2] <= offset + radii[order] / 2]
    drawn = circles(ax, seen[order, :2], radii[order])
    paint(ax, drawn, one.rows[order], color if color != "cluster" or color in one else None)
    drawn.set(linewidth=0.3, edgecolor="0.2")
    low, high = seen.min(0) - radii.max(), seen.max(0) + radii.max()
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    return ax


def q4_q6(
    features: Table, *, averaged: bool = True, color: str | None = None, ax: Axes | None = None
) -> Axes:
    """Particles by q4 and q6, with the places of the perfect crystals."""
    suffix = "_avg" * averaged
    features = as_frame(features)
    color = color or ("label" if "label" in features.columns else None)
    ax = scatter(features, f"q4{suffix}", f"q6{suffix}", color=color, ax=ax)
    for name, count in (("fcc", 12), ("hcp", 12), ("bcc", 14)):
        place = bond_order(crystal(name, 1), neighbors=Nearest(count))["q4", "q6"].row(0)  # type: ignore[arg-type]
        ax.plot(*place, "k+")
        ax.annotate(name, place, xytext=(4, 4), textcoords="offset points")
    return ax
