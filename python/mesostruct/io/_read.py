"""Any file of objects as a table."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from .._box import BOX_COLUMNS
from .._checks import one_of, positive, suggestion
from .._frames import floats
from . import _particles, _sheets

_FRAMES = {
    ".gsd": _particles.read_gsd,
    ".dump": _particles.read_dump,
    ".lammpstrj": _particles.read_dump,
    ".xyz": _particles.read_xyz,
    ".extxyz": _particles.read_xyz,
}
_TEXT = (".csv", ".tsv", ".txt", ".dat")
_EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
_ARROW = (".arrow", ".feather", ".ipc")
_OURS = {
    *BOX_COLUMNS[3],
    "sample",
    "id",
    "x",
    "y",
    "z",
    "radius",
    "diameter",
    "area",
    "species",
    "label",
    "source",
    "frame",
    "u",
    "v",
    "length",
    "conductivity",
}

# What ImageJ and scikit-image call our columns, used where ours are absent.
_OTHERS = {"x": ("xm", "centroid-1"), "y": ("ym", "centroid-0"), "radius": ("r",)}
_VOLUME = {"z": "centroid-0", "y": "centroid-1", "x": "centroid-2"}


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
    `radius`.
    Frames of a trajectory become samples, with their box and `species`.

    Args:
        path: The file. Its suffix says its format.
        columns: Other names, as {the file's: ours}; for example {"Feret": "diameter"}.
        scale: The size of a pixel or voxel, or its sides along x, y and z.
        sheet: The sheet of a workbook that has several.
        decimal: The decimal mark, where "1,234" leaves it open.
    """
    path = Path(path)
    suffix = one_of(
        "the file's suffix", path.suffix.lower(), [*_TEXT, *_EXCEL, ".parquet", *_ARROW, *_FRAMES]
    )
    one_of("decimal", decimal, (None, ".", ","))
    path.stat()
    try:
        if suffix in _FRAMES:
            frames = (
                frame.select(pl.lit(k, pl.Int64).alias("sample"), pl.all())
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
    return _scaled(_named(table, columns or {}), scale)


def _plain(name: str) -> str:
    return re.sub(r"\s*[(\[][^()\[\]]*[)\]]$", "", name.strip()).lower()


def _named(table: pl.DataFrame, given: Mapping[str, str]) -> pl.DataFrame:
    names = {name: _plain(name) if _plain(name) in _OURS else name for name in table.columns}
    for theirs, ours in given.items():
        found = [name for name in names if name == theirs] or [
            name for name in names if _plain(name) == _plain(theirs)
        ]
        if not found:
            raise ValueError(
                f"columns= names {theirs!r}, which the file lacks: {suggestion(theirs, names)}"
            )
        names = {
            name: f"{name}_unused" if new == ours and name not in given else new
            for name, new in names.items()
        } | {found[0]: ours}
    others = (
        {ours: (theirs,) for ours, theirs in _VOLUME.items()} if "centroid-2" in names else _OTHERS
    )
    for ours, spellings in others.items():
        found = [
            name for spelling in spellings for name, new in names.items() if _plain(new) == spelling
        ]
        if found and ours not in names.values():
            names[found[0]] = ours
    for ours in set(names.values()):
        if len(rivals := [name for name, new in names.items() if new == ours]) > 1:
            raise ValueError(
                f"the columns {rivals} could each be {ours!r}: choose one with columns="
            )
    table = table.rename(names)
    # scikit-image's label numbers the objects, while ours is a sample's class.
    if "centroid-0" in names and "label" in table.columns and "id" not in table.columns:
        table = table.rename({"label": "id"})
    if "radius" not in table.columns and table.schema.get("x", pl.Null()).is_numeric():
        if "diameter" in table.columns:
            return table.with_columns(radius=floats(table["diameter"]) / 2)
        if "area" in table.columns:
            area = floats(table["area"])
            solid = (
                np.cbrt(area * 0.75 / np.pi)
                if "centroid-2" in names
                else np.sign(area) * np.sqrt(np.abs(area) / np.pi)
            )
            return table.with_columns(radius=solid)
    return table


def _scaled(table: pl.DataFrame, scale: float | Sequence[float] | None) -> pl.DataFrame:
    if scale is None:
        return table
    d = 3 if "z" in table.columns else 2
    if np.shape(scale) not in ((), (d,)):
        raise ValueError(f"scale is {scale!r}, but must be one number, or one for each of {d} axes")
    sides = [positive("scale", side) for side in np.broadcast_to(scale, d).tolist()]
    mean = float(np.exp(np.log(sides).mean())) if len(set(sides)) > 1 else sides[0]
    factors = dict(zip("xyz", sides, strict=False)) | {
        name: sides[j] for name, (_, j) in BOX_COLUMNS[d].items()
    }
    factors |= {"radius": mean, "diameter": mean, "area": mean * mean}
    return table.with_columns(
        pl.Series(name, floats(table[name]) * factor)
        for name, factor in factors.items()
        if name in table.columns
    )
