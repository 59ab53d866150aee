"""How far a sample is from a random one."""

import numpy as np
import polars as pl

from .._box import Box, BoxLike
from .._checks import whole
from .._samples import Samples
from .._types import Floats, Names, Rng, Table
from ._orders import multi_orders
from ._sums import Overlaps, structural_sums, summary
from ._table import read
from ._walk import random_walk


def z_scores(
    table: Table,
    *,
    simulations: int = 100,
    overlaps: Overlaps = "error",
    box: BoxLike | None = None,
    by: Names | None = None,
    keep: Names = (),
    rng: Rng = None,
) -> pl.DataFrame:
    """How many standard deviations each sample lies from equilibrium hard disks.

    The simulations have the sample's own radii, concentration and box. `z_irregularity` is below 0
    for a sample more regular than random, and above for a clustered one; `z_e_2_2` to `z_e_10_10`
    are those of log|e_pp|. Other arguments are as in `structural_sums`.
    """
    samples, generator, orders = (
        Samples(table, by, keep),
        np.random.default_rng(rng),
        multi_orders(10, "X'"),
    )
    samples.series("radius")

    def features(sums: pl.DataFrame) -> Floats:
        values = sums[:, -len(orders) :].to_numpy()
        return np.column_stack(
            [np.log1p(values[:, [1, 6]]).sum(1), np.log(np.maximum(values, 1e-20))]
        )

    found = features(
        structural_sums(table, order=orders, parts="abs", overlaps=overlaps, box=box, by=by)
    )
    offsets, (_, _, radii, *_), edges = read(samples, box)
    for k, share in enumerate(summary(table, box=box, by=by)["concentration"]):
        own, ((lx, _), (xy, ly)) = radii[offsets[k] : offsets[k + 1]], edges[k]
        random = random_walk(
            whole("the number of disks", len(own), 2),
            share,
            radii=own,
            box=Box(lx, ly, xy),
            samples=whole("simulations", simulations, 5),
            rng=generator,
        )
        null = features(structural_sums(random, order=orders, parts="abs"))
        found[k] = (found[k] - null.mean(0)) / null.std(0, ddof=1)
    return samples.frame(
        dict(zip(["z_irregularity", *(f"z_e_{p}_{p}" for p, _ in orders)], found.T, strict=True))
    )
