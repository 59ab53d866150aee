"""What the readers of simulation files share: one frame as a table."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._box import box_columns, edges_of
from .._frames import frame_of
from .._types import Floats
from ._cells import single_spaced


def parsed(text: str, count: int, kinds: Mapping[str, type[pl.DataType]]) -> dict[str, Any]:
    """The first columns of a frame's `count` lines, of these names and types."""
    rows = pl.DataFrame(schema=kinds)
    if text := single_spaced(text.strip()):
        rows = pl.read_csv(
            text.encode(),
            has_header=False,
            separator=" ",
            quote_char=None,
            schema=kinds,
            truncate_ragged_lines=True,
            extra_columns="ignore",
        )
    if (whole := min(column.count() for column in rows)) != count or rows.height != count:
        raise ValueError(f"a frame of {count} particles has {whole} whole lines: is it cut short?")
    return rows.to_dict()


def species_of(names: pl.Series) -> pl.Series:
    """Types as whole numbers, unless some are names."""
    numbers = names.cast(pl.Int64, strict=False)
    return names if numbers.has_nulls() else numbers


def upright(points: Floats, edges: Floats, periodic: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """Points and edge vectors, turned so that the box has our form."""
    if not periodic.any():
        return points, edges_of("open", len(edges))
    if np.triu(edges, 1).any() or (edges.diagonal() < 0).any():
        turn, upper = np.linalg.qr(edges.T)
        turn = turn * np.where(upper.diagonal() < 0, -1, 1)
        turn[:, -1] *= np.linalg.det(turn).round()
        points, edges = points @ turn, np.tril(edges @ turn)
        # A left-handed cell is the same lattice with an edge reversed.
        edges[-1] *= np.sign(edges[-1, -1])
    return points, np.where(periodic[:, None], edges, edges_of("open", len(edges)))


def frame(points: Floats, columns: Mapping[str, Any], edges: Floats | None) -> pl.DataFrame:
    """The table of one frame. Particles without an `id` are counted from 0."""
    n, box = len(points), {} if edges is None else box_columns(edges)
    placed = {"id": np.arange(n), **dict(zip("xyz", points.T, strict=False))}
    return frame_of({**placed, **columns, **{k: np.full(n, value) for k, value in box.items()}})
