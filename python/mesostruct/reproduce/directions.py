"""The four states of granular rods in the paper's Fig. 1, and which test sees which."""

from typing import Any

import numpy as np
import polars as pl

from .. import concat, directions, plot
from ._study import Study

# Directors in degrees, a κ that gives about the published order parameter, and that parameter.
STATES = {
    "disordered": ([0], 0.0, 0.0950),
    "aligned": ([90], 9.8, 0.8902),
    "loosely aligned": ([90], 1.9, 0.4267),
    "three directions": ([28, 90, 152], 10.0, 0.1534),
}
RODS: dict[str, Any] = {"angle": "angle", "unit": "degrees", "axial": True}


def _states(study: Study, n: int, samples: int) -> pl.DataFrame:
    options: dict[str, Any] = {"unit": "degrees", "samples": samples, "rng": study.rng}
    return concat(
        {
            name: directions.watson(n, kappa, director=modes, **options)
            for name, (modes, kappa, _) in STATES.items()
        }
    )


def run(study: Study) -> None:
    """The power of each test against each state, and the fitted mixtures."""
    table = _states(study, 200, 100 if study.quick else 2000)
    found = directions.summary(table, **RODS).select("label", "order_parameter")
    found = found.with_columns(
        published=pl.col("label").replace_strict({name: state[2] for name, state in STATES.items()})
    )
    for name in ("bingham", "gine", "kuiper", "watson_u2", "uniformity"):
        found = found.with_columns(
            (getattr(directions, name)(table, **RODS)["p_value"] < 0.05).alias(name)
        )
    study.show(
        "Mean order, and how often each test rejects uniformity at 5% (200 rods)",
        found.group_by("label", maintain_order=True).mean(),
    )

    # Each component fills a sector of the dish, as domains do.
    table = _states(study, 1500, 1)
    sectors = (
        table["label"]
        .replace_strict({name: len(state[0]) for name, state in STATES.items()})
        .to_numpy()
    )
    z = np.sqrt(study.rng.random(len(table))) * np.exp(
        2j * np.pi * (table["component"].to_numpy() + study.rng.random(len(table))) / sectors
    )
    table = table.with_columns(x=z.real, y=z.imag)
    mixture = directions.watson_mixture(table, model="equal", **RODS)
    study.show(
        "The paper's mixture, with modes by BIC (1,500 rods)",
        mixture.select("label", "director_angle", "kappa", "width"),
    )
    with study.figure("directions_states", 3, 4, (3.8, 3.1)) as grid:
        for k, name in enumerate(STATES):
            plot.rods(table, sample=k, length=0.13, box="open", ax=grid[0, k], **RODS).set(
                title=name, xticks=[], yticks=[]
            )
            plot.direction_histogram(table, sample=k, mixture=mixture, ax=grid[1, k], **RODS)
            plot.rose(table, sample=k, mixture=mixture, bins=18, ax=grid[2, k], **RODS)
