"""HOOMD-blue's trajectories."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from .._checks import require
from ._trajectory import frame


def read_gsd(path: Path) -> Iterator[pl.DataFrame]:
    """Each frame."""
    with require("gsd.hoomd", "particles").open(path, "r") as snapshots:
        for snapshot in snapshots:
            lx, ly, lz, xy, xz, yz = snapshot.configuration.box.astype(float)
            d, particles = int(snapshot.configuration.dimensions), snapshot.particles
            # GSD's tilts are ratios.
            edges = np.array([[lx, 0, 0], [xy * ly, ly, 0], [xz * lz, yz * lz, lz]])[:d, :d]
            columns = {
                "radius": particles.diameter.astype(float) / 2,
                "species": np.array(particles.types)[particles.typeid],
            }
            yield frame(particles.position[:, :d].astype(float), columns, edges)
