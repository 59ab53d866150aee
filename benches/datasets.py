"""Datasets, beside the same calls in memory. These use two threads."""

import tempfile

import mesostruct as ms
from harness import Row, peak_megabytes, timed


def build(samples, **options):
    generator = {"name": "disks.random_walk", "n": 256, "concentration": 0.5}
    recipe = {
        "samples": samples,
        "generator": generator,
        "features": [{"name": "disks.structural_sums"}],
    }
    with tempfile.TemporaryDirectory() as folder:
        return timed(lambda: ms.datasets.build(recipe, folder, progress=False, **options), 0)[1]


def local(samples):
    from distributed import LocalCluster

    ms.set_threads(2)
    ours, memory, size = build(samples), peak_megabytes(), f"{samples:,} × 256 disks, X_10"
    theirs = timed(
        lambda: ms.disks.structural_sums(ms.disks.random_walk(256, 0.5, samples=samples)), 0
    )[1]
    yield Row(
        "`datasets.build`",
        size,
        ours,
        "in memory",
        theirs,
        f"{theirs / ours:.0%} of that speed",
        memory,
    )
    quiet = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs=quiet,
    ) as cluster:
        dask = build(samples, scheduler=cluster.scheduler_address)
    yield Row(
        "The same on two Dask workers",
        size,
        dask,
        "local threads",
        ours,
        f"{ours / dask:.0%} of that speed",
        memory,
    )


CASES = [(local, 12_000)]
