"""Stickiness from surface area: 40 values of k, 15 runs of each, 20,000 particles."""

import numpy as np
import polars as pl

from .. import aggregates, plot
from .._types import Rng
from ..aggregates._stickiness import STUDY_STICKINESS
from ._study import Study

# The post's root-mean-square errors in k for a cubic, by the sizes that it was fitted on.
PUBLISHED = {(100, 15_000, 3): 0.00166, (10_000, 15_000, 3): 0.00106}


def growth_curves(runs: int, n: int, rng: Rng) -> pl.DataFrame:
    """The post's data: the surface area after every 100 particles."""
    chances = np.repeat(STUDY_STICKINESS, runs)
    table = aggregates.dla(n, stickiness=chances, rng=rng)
    return aggregates.growth_curve(table, keep="stickiness")


def run(study: Study) -> None:
    """The post's fits, and both estimators on fresh clusters."""
    runs, shrink = (2, 10) if study.quick else (15, 1)
    curves = growth_curves(runs, 20_000 // shrink, study.rng)
    means = curves.group_by("stickiness", "n").agg(
        area=(pl.col("surface_area") / pl.col("n")).mean()
    )
    test, rows = means.filter(pl.col("n") >= 15_000 // shrink), []
    for first in (100, 10_000):
        train = curves.filter(pl.col("n").is_between(first // shrink, 15_000 // shrink, "left"))
        for degree in (1, 2, 3):
            fit = aggregates.surface_fit(train, degree=degree)
            errors = np.exp(fit(test["area"].to_numpy())) - test["stickiness"].to_numpy()
            published = None if study.quick else PUBLISHED.get((first, 15_000, degree))
            rows.append((max(100, first // shrink), degree, np.sqrt(np.mean(errors**2)), published))
    fits = pl.DataFrame(rows, schema=["smallest n", "degree", "error", "published"], orient="row")
    study.show("Root-mean-square error in k, on the mean curves' last quarter", fits, 5)
    study.show("Single fresh clusters, k uniform on [0.001, 0.05]", _fresh(study))

    with study.figure("dla_clusters", 1, 3, (5, 4.2)) as row:
        for ax, k in zip(row, (0.001, 0.05, 1), strict=True):
            plot.aggregate(aggregates.dla(10_000 // shrink, stickiness=k, rng=study.rng), ax=ax)
            ax.set_title(f"k = {k}")
    with study.figure("dla_surface_area", 1, 3, (5, 4.2)) as row:
        plot.surface_area(curves, per_particle=False, ax=row[0])
        plot.surface_area(curves, ax=row[1])
        plot.surface_area(curves.filter(pl.col("n") % 1000 == 0), against="stickiness", ax=row[2])


def _fresh(study: Study) -> pl.DataFrame:
    rows = []
    for n in (1000,) if study.quick else (1000, 10_000):
        k = study.rng.uniform(0.001, 0.05, 20 if study.quick else 300)
        table = aggregates.dla(n, stickiness=k, rng=study.rng)
        for method in ("global", "cubic", "features"):
            found = aggregates.estimate_stickiness(table, method=method)
            best, low, high = found["stickiness", "low", "high"].to_numpy().T
            rows.append(
                (n, method, np.median(np.abs(best / k - 1)), np.mean((low <= k) & (k <= high)))
            )
    return pl.DataFrame(
        rows, schema=["n", "method", "median relative error", "coverage"], orient="row"
    )
