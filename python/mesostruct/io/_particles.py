"""Simulation files: GSD, LAMMPS dump and extended XYZ, through their own libraries."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from .._box import BOX_COLUMNS, BoxLike, box_columns
from .._checks import require
from .._reshape import unnest
from .._samples import Samples
from .._types import Floats, Names, Table


def read_gsd(path: Path) -> Iterator[pl.DataFrame]:
    """Each frame of a HOOMD-blue trajectory."""
    with require("gsd.hoomd", "particles").open(path, "r") as frames:
        for frame in frames:
            lx, ly, lz, xy, xz, yz = frame.configuration.box.astype(float)
            d, particles = int(frame.configuration.dimensions), frame.particles
            # GSD's tilts are ratios.
            edges = np.array([[lx, 0, 0], [xy * ly, ly, 0], [xz * lz, yz * lz, lz]])[:d, :d]
            columns = {
                "radius": particles.diameter.astype(float) / 2,
                "species": np.array(particles.types)[particles.typeid],
            }
            yield _frame(particles.position[:, :d].astype(float), columns, edges)


def read_dump(path: Path) -> Iterator[pl.DataFrame]:
    """Each frame of a LAMMPS text dump, with its atoms in order of their ids."""
    # Old dumps name no boundaries, which ASE cannot parse; LAMMPS' default is periodic.
    text = re.sub(
        r"(?m)^(ITEM: BOX BOUNDS(?: xy xz yz)?)\s*$",
        r"\1 pp pp pp",
        path.read_text("utf-8-sig", "replace"),
    )
    for atoms in require("ase.io", "particles").read(
        io.StringIO(text), ":", format="lammps-dump-text"
    ):
        yield _from_atoms(
            atoms, {"species": atoms.arrays.get("type", atoms.get_chemical_symbols())}
        )


def read_xyz(path: Path) -> Iterator[pl.DataFrame]:
    """Each frame of a plain or extended XYZ file."""
    text = io.StringIO(path.read_text("utf-8-sig", "replace"))
    for atoms in require("ase.io", "particles").read(text, ":", format="extxyz"):
        own = {
            name: values
            for name, values in atoms.arrays.items()
            if values.ndim == 1 and name != "numbers"
        }
        yield _from_atoms(atoms, {"species": own.pop("type", atoms.get_chemical_symbols()), **own})


def _from_atoms(atoms: Any, columns: dict[str, Any]) -> pl.DataFrame:
    if not atoms.pbc.any():
        # A file without a cell has no box, and none is guessed.
        return _frame(atoms.positions, columns, np.diag([np.inf] * 3) if atoms.cell.any() else None)
    edges, rotation = atoms.cell.complete().standard_form()
    edges = np.tril(edges)
    # A left-handed cell is the same lattice with an edge reversed.
    edges *= np.sign(edges.diagonal())[:, None]
    edges[~atoms.pbc] = np.diag([np.inf] * 3)[~atoms.pbc]
    return _frame(atoms.positions @ rotation.T, columns, edges)


def _frame(points: Floats, columns: dict[str, Any], edges: Floats | None) -> pl.DataFrame:
    box = (
        {}
        if edges is None
        else {name: np.full(len(points), value) for name, value in box_columns(edges).items()}
    )
    return pl.DataFrame(
        {"id": np.arange(len(points)), **dict(zip("xyz", points.T, strict=False)), **columns, **box}
    )


def write_xyz(
    table: Table, path: str | Path, *, box: BoxLike | None = None, by: Names | None = None
) -> None:
    """Write particles as extended XYZ for OVITO, with a frame for each sample.

    Other columns, such as `cluster`, become particle properties, and `species` becomes `type`.
    """
    samples, ase = Samples(unnest(table), by), require("ase", "particles")
    points = np.column_stack([samples.column(name) for name in "xyz"])
    edges = samples.edges(box or (None if "lx" in samples else "open"), 3)
    others = samples.rows.drop(*samples.by, *BOX_COLUMNS[3], *"xyz", strict=False).rename(
        {"species": "type"}, strict=False
    )
    arrays = {}
    for column in others:
        values = column.to_numpy()
        if not (column.dtype.is_numeric() or column.dtype == pl.Boolean):
            # The format has no quoting: white space would shift every later column.
            values = (
                column.cast(pl.String)
                .str.replace_all(r"\s|^$", "_")
                .fill_null("_")
                .to_numpy()
                .astype(str)
            )
        arrays[re.sub(r"\W", "_", column.name)] = samples.sorted(values)
    frames = []
    for start, end, cell in zip(samples.offsets, samples.offsets[1:], edges, strict=False):
        periodic = np.isfinite(cell.diagonal())
        frames.append(
            ase.Atoms(
                positions=points[start:end], cell=np.where(periodic[:, None], cell, 0), pbc=periodic
            )
        )
        for name, values in arrays.items():
            frames[-1].new_array(name, values[start:end])
    require("ase.io", "particles").write(path, frames, format="extxyz")
