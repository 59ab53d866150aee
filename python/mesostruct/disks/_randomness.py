"""How far a sample is from a random one."""

import numpy as np
import polars as pl

from .._box import Box, BoxLike
from .._checks import whole
from .._samples import Samples
from .._types import Floats, Names, Rng, Table
from ._orders import logarithm, multi_orders
from ._sums import Overlaps, summary_of, sums_of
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
    progress: bool = True,
) -> pl.DataFrame:
    """How many standard deviations each sample lies from equilibrium hard disks.

    The simulations have the sample's own radii, concentration and box. `z_irregularity` is below 0
    for a sample more regular than random, and above for a clustered one; `z_e_2_2` to `z_e_10_10`
    are those of log|e_pp|. Other arguments are as in `structural_sums`.
    """
    samples, orders = Samples(table, by, keep), multi_orders(10, "X'")
    count, generator = whole("simulations", simulations, 5), np.random.default_rng(rng)
    samples.series("radius")

    def features(disks: Samples, overlaps: Overlaps, box: BoxLike | None) -> Floats:
        values = sums_of(disks, orders, "abs", overlaps, box, progress)[1].T
        irregularity = np.log1p(values[:, [1, 6]]).sum(1)
        return np.column_stack([irregularity, logarithm(values)])

    found = features(samples, overlaps, box)
    offsets, (_, _, radii, *_), edges = read(samples, box)
    with samples.running(progress) as report:
        for k, share in enumerate(summary_of(samples, box)["concentration"]):
            own, ((lx, _), (xy, ly)) = radii[offsets[k] : offsets[k + 1]], edges[k]
            random = random_walk(
                whole("the number of disks", len(own), 2),
                share,
                radii=own,
                box=Box(lx, ly, xy),
                samples=count,
                rng=generator,
                progress=progress,
            )
            null = features(Samples(random), "error", None)
            found[k] = (found[k] - null.mean(0)) / null.std(0, ddof=1)
            report(k + 1)
    names = ["z_irregularity", *(f"z_e_{p}_{p}" for p, _ in orders)]
    return samples.frame(dict(zip(names, found.T, strict=True)))
