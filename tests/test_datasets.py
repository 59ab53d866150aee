import errno
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import mesostruct as ms
import polars as pl
import pytest
from support import ROOT

TOML = """
seed = 3
samples = 60
shard_size = 7
structures = true
[generator]
name = "disks.random_walk"
n = 200
concentration = { uniform = [0.2, 0.4] }
step = { grid = ["uniform", "edges"] }
[[features]]
name = "disks.structural_sums"
order = 3
"""
SMALL = {
    "samples": 5,
    "shard_size": 2,
    "generator": {"name": "disks.rsa", "n": 9, "concentration": 0.3},
}


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    path = tmp_path_factory.mktemp("recipe") / "recipe.toml"
    path.write_text(TOML)
    return path


@pytest.fixture(scope="module")
def expected(recipe):
    return ms.datasets.build(recipe, recipe.parent / "out").collect()


def wait_for_a_shard(folder):
    while not list(folder.glob("features/*")):
        time.sleep(0.005)


def test_rows_are_those_of_the_calls(recipe, expected):
    row = expected.row(77, named=True)
    assert (row["sample"], row["label"], row["n"]) == (77, "step=edges", 200)
    table = ms.disks.random_walk(
        200, row["concentration"], step="edges", samples=range(77, 78), rng=3
    )
    assert ms.disks.structural_sums(table, order=3)["e_3_3_re"][0] == row["e_3_3_re"]
    assert (
        ms.datasets.scan(recipe.parent / "out", "structures")
        .filter(sample=77)
        .collect()
        .equals(table.with_columns(label=pl.lit("step=edges")))
    )
    record = ms.datasets.manifest(recipe.parent / "out")
    assert ["sample", "label", *record["parameters"], *record["features"]] == expected.columns


@pytest.mark.parametrize(
    "example", sorted((ROOT / "examples").glob("*.toml")), ids=lambda path: path.stem
)
def test_every_subjects_example(example, tmp_path):
    import tomllib

    data = tomllib.loads(example.read_text()) | {"samples": 1, "structures": True}
    assert (
        ms.datasets.build(data, tmp_path).collect().height
        == ms.datasets.manifest(tmp_path)["samples"]
    )


def test_a_killed_run_resumes_even_twice_at_once(recipe, expected, tmp_path):
    command = [sys.executable, "-m", "mesostruct", "dataset", recipe, tmp_path]
    with subprocess.Popen(command) as process:
        wait_for_a_shard(tmp_path)
        process.kill()
    assert ms.datasets.scan(tmp_path).collect().height < 120
    assert [
        process.wait() for process in [subprocess.Popen(command), subprocess.Popen(command)]
    ] == [0, 0]
    assert ms.datasets.scan(tmp_path).collect().equals(expected)


def test_a_full_disk_loses_nothing_and_keeps_the_drawn_seed(tmp_path, monkeypatch):
    data, calls = SMALL | {"features": [{"name": "disks.irregularity"}]}, iter(range(3))

    def sync(_):
        if next(calls, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", sync)
        with pytest.raises(OSError, match="No space"):
            ms.datasets.build(data, tmp_path)
    whole = ms.disks.irregularity(
        ms.disks.rsa(9, 0.3, samples=5, rng=ms.datasets.manifest(tmp_path)["seed"])
    )
    assert ms.datasets.build(data, tmp_path).select(whole.columns).collect().equals(whole)


def test_dask_survives_a_killed_worker(recipe, expected, tmp_path):
    from distributed import LocalCluster

    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        ThreadPoolExecutor(1) as pool,
    ):
        run = pool.submit(ms.datasets.build, recipe, tmp_path, scheduler=cluster.scheduler_address)
        while not (run.done() or list(tmp_path.glob("features/*"))):
            time.sleep(0.005)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert run.result(120).collect().equals(expected)


def test_other_folders_recipes_and_versions_are_refused(tmp_path):
    ms.datasets.build(SMALL, tmp_path / "a")
    with pytest.raises(ValueError, match="no mesostruct dataset"):
        ms.datasets.build(SMALL, tmp_path)
    with pytest.raises(ValueError, match="another recipe"):
        ms.datasets.build(SMALL | {"samples": 6}, tmp_path / "a")
    (tmp_path / "a/manifest.json").write_text(
        json.dumps(ms.datasets.manifest(tmp_path / "a") | {"version": "0.0.1"})
    )
    with pytest.raises(ValueError, match=r"made with mesostruct 0\.0\.1"):
        ms.datasets.build(SMALL, tmp_path / "a")
    assert ms.datasets.scan(tmp_path / "a").collect().height == 5


def test_a_failing_sample_is_reported_and_the_rest_kept(tmp_path):
    data = SMALL | {"generator": SMALL["generator"] | {"concentration": {"grid": [0.3, 0.95]}}}
    with pytest.raises(ValueError, match=r"5 samples failed.*Sample 5 with.*0\.95.*jams"):
        ms.datasets.build(data, tmp_path)
    assert pl.read_parquet(tmp_path / "features")["sample"].to_list() == list(range(5))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sample": 3}, "did you mean 'samples'"),
        ({"generator": {"name": "os.system"}}, "has no 'os.system'"),
        (
            {"generator": {"name": "disks.rsa", "n": 3, "concentraton": 0.1}},
            "did you mean 'concentration'",
        ),
        (
            {"generator": {"name": "disks.rsa", "n": {"gird": [3]}, "concentration": 0.1}},
            "did you mean 'grid'",
        ),
    ],
)
def test_misspelt_recipes(change, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        ms.datasets.build(SMALL | change, tmp_path / "out")
    assert not (tmp_path / "out").exists()
