"""Functions that have no peer, and inputs that nothing was tuned to.

The baseline of a function is sorting its table by x in Polars: about the least that anything
which looks at neighbours can cost.
"""

import os

import mesostruct as ms
import numpy as np
import polars as pl
from harness import Row, seconds

RODS = {"vector": ("x", "y")}


def row(name, size, job, table=None):
    ours = seconds(job, 0.15)
    return Row(
        f"`{name}`",
        size,
        ours,
        "sort",
        seconds(lambda: table.sort("x"), 0.03) if table is not None else None,
    )


def functions(n):
    disks, cluster = ms.disks.rsa(n, 0.4, rng=0), ms.aggregates.dla(n, rng=0)
    rods = ms.directions.watson(n, 3, rng=0)
    spheres = ms.spheres.crystal("fcc", round((n / 4) ** (1 / 3)), noise=0.05, rng=0)
    network = ms.networks.barw(size=(2.6 * n**0.5,) * 2, min_nodes=n // 4, rng=0)
    loops, placed = ms.networks.loops(network), disks.with_columns(angle=pl.col("id"))
    jobs = {
        "disks": (
            disks,
            {
                "irregularity": {},
                "summary": {},
                "pair_correlation": {},
                "structure_factor": {"k_max": 100},
                "nearest_neighbors": {},
                "neighbor_radii": {},
                "shrink_apart": {},
                "from_window": {"window": (1, 1)},
                "conductivity_series": {"contrast": 1, "order": 6},
            },
        ),
        "aggregates": (cluster, {"features": {}, "growth_curve": {}, "to_image": {}}),
        "directions": (
            rods,
            dict.fromkeys(
                [
                    "summary",
                    "uniformity",
                    "kuiper",
                    "watson_u2",
                    "gine",
                    "ajne",
                    "frame_properties",
                    "complete_frame",
                    "watson_fit",
                ],
                RODS,
            ),
        ),
        "spheres": (spheres, {"bond_order": {}, "summary": {}}),
    }
    for subject, (table, names) in jobs.items():
        for name, options in names.items():
            function = getattr(getattr(ms, subject), name)
            yield row(
                f"{subject}.{name}",
                f"{len(table):,}",
                lambda f=function, t=table, o=options: f(t, **o),
                table,
            )
    others = {
        "disks.rsa": lambda: ms.disks.rsa(n, 0.5),
        "disks.poisson": lambda: ms.disks.poisson(n),
        "disks.hexagonal_array": lambda: ms.disks.hexagonal_array(n, 0.5),
        "directions.watson": lambda: ms.directions.watson(n, 3),
        "directions.tight_frame": lambda: ms.directions.tight_frame(n, 3),
        "directions.local_order": lambda: ms.directions.local_order(
            placed, radius=2 / n**0.5, angle="angle", unit="degrees"
        ),
        "spheres.psi": lambda: ms.spheres.psi(disks),
        "networks.features": lambda: ms.networks.features(network),
        "networks.combine_loops": lambda: ms.networks.combine_loops(network, loops),
        "networks.nesting_tree": lambda: ms.networks.nesting_tree(network, weight="length"),
        "networks.split_crossings": lambda: ms.networks.split_crossings(network),
        "networks.heat": lambda: ms.networks.heat(network, 10, initial={0: 1}),
    }
    yield from (row(name, f"about {n:,}", job, disks) for name, job in others.items())


def layouts():
    table = ms.disks.rsa(4, 0.2, samples=100_000, rng=0)
    shapes = {
        "sorted": table,
        "shuffled": table[np.random.default_rng(0).permutation(len(table))],
        "string keys": table.with_columns(pl.format("run {}", "sample").alias("sample")),
        "nested": ms.nest(table),
    }
    for name, shaped in shapes.items():
        yield row(
            "disks.irregularity",
            f"100,000 × 4 disks, {name}",
            lambda t=shaped: ms.disks.irregularity(t),
            table,
        )
    yield row(
        "disks.structural_sums", "one call, 4 disks", lambda: ms.disks.structural_sums(table[:4])
    )


def narrow():
    os.environ["MESOSTRUCT_SIMD"] = "avx2"
    table = ms.disks.rsa(256, 0.5, radii="uniform", samples=100, rng=0)
    yield row(
        "disks.structural_sums", "100 × 256 disks, AVX2", lambda: ms.disks.structural_sums(table)
    )
    yield row(
        "disks.random_walk",
        "1,000,000 moves, AVX2",
        lambda: ms.disks.random_walk(250, 0.5, cycles=4000),
    )


CASES = [(functions, 100), (functions, 50_000), (layouts,), (narrow,)]
