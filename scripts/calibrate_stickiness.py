"""Regenerate the calibration of `estimate_stickiness`: about 20 minutes on 2 cores."""

from dataclasses import asdict
from pathlib import Path

import mesostruct as ms
import numpy as np
import polars as pl
from mesostruct.aggregates._calibration import Calibration, resolution
from mesostruct.aggregates._stickiness import CALIBRATION, STUDY_SIZES, STUDY_STICKINESS
from mesostruct.reproduce.dla import growth_curves

# Particles, clusters, and clusters in memory at once.
RUNS = [(3000, 20_000, 500), (24_000, 5000, 50), (190_000, 300, 10), (1_000_000, 32, 4)]


def training_features(rng):
    """Four random sizes along the growth of each cluster."""
    for n, count, batch in RUNS:
        for _ in range(count // batch):
            # Uniform on the model's own scale, with both ends of the range well covered.
            offset = resolution(n / 3)
            k = np.exp(rng.uniform(np.log(offset), np.log(1.15), batch)) - offset
            k = np.clip(k, 0.0005, 1)
            table = ms.aggregates.dla(n, stickiness=k, rng=rng, progress=False)
            for step in range(4):
                sizes = (n / 1.68 ** (step + rng.random(batch))).astype(int)
                young = table.filter(pl.col("id") < np.repeat(sizes, n))
                yield ms.aggregates.features(young, keep="stickiness")


def off_lattice_pictures(rng):
    """Rounded to pixels, these look much like lattice clusters until they are large."""
    for k in np.geomspace(0.001, 1, 800):
        table = ms.aggregates.dla(5000, stickiness=k, lattice=False, rng=rng, progress=False)
        for step in range(5):
            young = table[: int(5000 / 1.6 ** (step + rng.random()))]
            yield ms.aggregates.features(ms.aggregates.to_image(young)).with_columns(stickiness=k)


if __name__ == "__main__":
    features = pl.concat(training_features(np.random.default_rng(0)))
    calibration = Calibration.fit(features, features["stickiness"].to_numpy())
    calibration.exclude(features, pl.concat(off_lattice_pictures(np.random.default_rng(2))))
    areas = growth_curves(15, STUDY_SIZES[-1], rng=1)["surface_area"].to_numpy()
    areas = areas.reshape(len(STUDY_STICKINESS), 15, len(STUDY_SIZES))
    np.savez_compressed(
        Path(__file__).parents[1] / "python/mesostruct/aggregates" / CALIBRATION,
        **asdict(calibration),
        study_areas=areas.mean(1).astype(np.float32),
        study_scatter=np.sqrt(areas.var(1, ddof=1).mean(0)) / STUDY_SIZES,
    )
