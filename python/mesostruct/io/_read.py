"""Any file of objects as a table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from .._box import BOX_COLUMNS
from .._checks import one_of, positive
from .._frames import floats, nested_column
from .._reshape import unnest
from . import _sheets
from ._dump import read_dump
from ._gsd import read_gsd
from ._names import named
from ._xyz import read_xyz

_FRAMES = {
    ".gsd": read_gsd,
    ".dump": read_dump,
    ".lammpstrj": read_dump,
    ".xyz": read_xyz,
    ".extxyz": read_xyz,
}
_TEXT = (".csv", ".tsv", ".txt", ".dat")
_EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
_ARROW = (".arrow", ".feather", ".ipc")


def read(
    path: str | Path,
    *,
    columns: Mapping[str, str] | None = None,
    scale: float | Sequence[float] | None = None,
    sheet: str | None = None,
    decimal: Literal[".", ","] | None = None,
) -> pl.DataFrame:
    """A table from CSV, TSV, Excel, Parquet, Arrow, GSD, LAMMPS dump or (extended) XYZ.

    The separator, decimal mark and header of a text file are found, and our column names are
    recognised in any case and with a unit, as in "X (µm)". A `diameter` or `area` gives the
    `radius`. Frames of a trajectory become samples, with their box and `species`.

    Args:
        path: The file. Its suffix says its format.
        columns: Other names, as {the file's: ours}; for example {"Feret": "diameter"}.
        scale: The size of a pixel or voxel, or its sides along x, y and z. It applies to
            coordinates, the box, `radius`, `diameter`, `length` and `area`.
        sheet: The sheet of a workbook that has several.
        decimal: The decimal mark, where "1,234" leaves it open.
    """
    path = Path(path)
    suffix = one_of(
        "the file's suffix", path.suffix.lower(), [*_TEXT, *_EXCEL, ".parquet", *_ARROW, *_FRAMES]
    )
    one_of("decimal", decimal, (None, ".", ","))
    if not path.stat().st_size:
        raise ValueError(f"cannot read {path.name}: the file is empty")
    try:
        if suffix in _FRAMES:
            frames = (
                frame.rename({"sample": "sample_in_file"}, strict=False).select(
                    pl.lit(k, pl.Int64).alias("sample"), pl.all()
                )
                for k, frame in enumerate(_FRAMES[suffix](path))
            )
            table = pl.concat(frames, how="diagonal_relaxed")
        elif suffix in _TEXT:
            table = _sheets.read_text(path, decimal)
        elif suffix in _EXCEL:
            table = _sheets.read_excel(path, sheet, decimal)
        else:
            with path.open("rb") as file:
                table = pl.read_ipc(file) if suffix in _ARROW else pl.read_parquet(file)
    except (ImportError, PermissionError, MemoryError):
        raise
    except Exception as error:
        # Each library has its own errors for a file that is damaged or of another kind.
        raise ValueError(f"cannot read {path.name}: {error or type(error).__name__}") from error
    return _scaled(named(table, columns or {}), scale)


def _scaled(table: pl.DataFrame, scale: float | Sequence[float] | None) -> pl.DataFrame:
    if scale is None:
        return table
    objects = nested_column(table)
    inner = unnest(table[:0]).columns
    d = 3 if "z" in inner else 2
    if np.shape(scale) not in ((), (d,)):
        raise ValueError(f"scale is {scale!r}, but must be one number, or one for each of {d} axes")
    sides = [positive("scale", side) for side in np.broadcast_to(scale, d).tolist()]
    if len(set(sides)) > 1 and "length" in inner:
        raise ValueError("a length has no direction to scale it by: give one scale, or rename it")
    mean = float(np.exp(np.log(sides).mean())) if len(set(sides)) > 1 else sides[0]
    factors = dict(zip("xyz", sides, strict=False))
    factors |= {name: sides[j] for name, (_, j) in BOX_COLUMNS[d].items()}
    factors |= {"radius": mean, "diameter": mean, "length": mean, "area": mean * mean}
    scaled = [
        column * factors[column.name]
        if column.dtype == pl.List
        else pl.Series(column.name, floats(column) * factors[column.name])
        for column in table
        if column.name in factors
    ]
    table = table.with_columns(scaled)
    if objects is None:
        return table
    fields = (pl.field(k) * factors[k] for k in inner if k in factors and k not in table.columns)
    return table.with_columns(pl.col(objects).list.eval(pl.element().struct.with_fields(fields)))
