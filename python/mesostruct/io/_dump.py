"""LAMMPS' text dumps."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._types import Floats
from ._trajectory import frame, parsed, species_of, upright

_KINDS: dict[str, type[pl.DataType]] = {
    **dict.fromkeys(("id", "mol", "proc", "ix", "iy", "iz"), pl.Int64),
    **dict.fromkeys(("type", "typelabel", "element"), pl.String),
}


def read_dump(path: Path) -> Iterator[pl.DataFrame]:
    """Each frame, with its atoms in order of their ids. One without z is in the plane."""
    count, box, frames = None, None, 0
    for item in path.read_text("utf-8-sig", "backslashreplace").split("ITEM:")[1:]:
        title, _, lines = item.partition("\n")
        words = title.split()
        if words == ["NUMBER", "OF", "ATOMS"]:
            count = int(lines)
        elif words[0] == "BOX":
            box = _box(words[2:], np.loadtxt(lines.splitlines()))
        elif words[0] == "ATOMS" and count is not None and box is not None:
            yield _atoms(words[1:], lines, count, *box)
            frames += 1
    if not frames:
        raise ValueError("it has no ITEM: ATOMS below a number of atoms and a box")


def _box(words: list[str], rows: Floats) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The origin, the edge vectors, and which of them are periods."""
    # Old dumps name no boundaries, and LAMMPS' default is periodic.
    bounds = [word for word in words if len(word) == 2 and set(word) <= set("pfsm")] or ["pp"] * 3
    periodic = np.array(bounds) == "pp"
    if "abc" in words:
        return rows[:, 3], rows[:, :3], periodic
    # A tilted box is given by the upright one round it.
    xy, xz, yz = rows[:, 2] if "xy" in words else (0, 0, 0)
    low = rows[:, 0] - [min(0, xy, xz, xy + xz), min(0, yz), 0]
    lx, ly, lz = rows[:, 1] - [max(0, xy, xz, xy + xz), max(0, yz), 0] - low
    return low, np.array([[lx, 0, 0], [xy, ly, 0], [xz, yz, lz]]), periodic


def _atoms(
    names: list[str],
    lines: str,
    count: int,
    origin: Floats,
    edges: Floats,
    periodic: NDArray[np.bool_],
) -> pl.DataFrame:
    columns = parsed(lines, count, {name: _KINDS.get(name, pl.Float64) for name in names})
    form = next((form for form in ("", "s", "u", "su") if f"x{form}" in columns), "")
    if f"x{form}" not in columns or f"y{form}" not in columns:
        raise ValueError(f"its atoms have {names}, but need x and y, or xs, xu or xsu and the like")
    d = 3 if f"z{form}" in columns else 2
    points = np.column_stack([columns.pop(axis + form) for axis in "xyz"[:d]])
    if "s" in form:
        points = origin[:d] + points @ edges[:d, :d]
    points, edges = upright(points, edges[:d, :d], periodic[:d])
    if kind := next((name for name in ("type", "typelabel", "element") if name in columns), None):
        columns = {"species": species_of(columns.pop(kind))} | columns
    table = frame(points, columns, edges)
    return table if table["id"].is_sorted() else table.sort("id")
