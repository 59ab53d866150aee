"""One shard of a dataset, made from plain data so that any worker can make it."""

import io
import itertools
import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import polars as pl

from .. import __version__, get_threads
from ..networks import Network
from ._catalog import FEATURES, GENERATORS, call
from ._recipe import Recipe


class Shard(NamedTuple):
    """Its files by folder, the names of its features, and the samples that failed."""

    number: int
    files: dict[str, bytes]
    features: list[str]
    failures: list[dict[str, Any]]


def check_version(version: str) -> None:
    """Refuse work for another version, which might give other rows."""
    if version != __version__:
        raise ValueError(
            f"the dataset is made with mesostruct {version}, but this is {__version__}: install "
            f"that version"
        )


def make_shard(data: dict[str, Any], seed: int, version: str, number: int) -> Shard:
    """Generate and measure a shard's samples."""
    check_version(version)
    recipe = Recipe(data)
    samples = range(number * recipe.shard_size, min(recipe.total, (number + 1) * recipe.shard_size))
    parameters = {sample: recipe.parameters(seed, sample) for sample in samples}
    failures: list[dict[str, Any]] = []

    def made(some: range) -> list[dict[str, pl.DataFrame]]:
        try:
            return [_tables(recipe, seed, some, parameters[some[0]])]
        except ValueError as error:
            if len(some) > 1:
                return made(some[: len(some) // 2]) + made(some[len(some) // 2 :])
            failures.append(
                {"sample": some[0], "parameters": parameters[some[0]], "error": str(error)}
            )
            return []

    alike = [list(same) for _, same in itertools.groupby(samples, parameters.get)]
    runs = [range(same[0], same[-1] + 1) for same in alike]
    if len(runs) < len(samples):
        parts = [part for run in runs for part in made(run)]
    else:
        # Samples that differ in their parameters are calls of their own, so run those side by side.
        pool = ThreadPoolExecutor(get_threads())
        try:
            parts = [part for found in pool.map(made, runs) for part in found]
        finally:
            pool.shutdown(cancel_futures=True)
    failures.sort(key=lambda failure: failure["sample"])
    if not parts:
        return Shard(number, {}, [], failures)
    tables = {
        name: pl.concat([part[name] for part in parts], how="diagonal_relaxed") for name in parts[0]
    }
    features = tables.pop("features")
    described = _described(recipe, [parameters[sample] for sample in features["sample"]])
    features = features.rename(
        {name: f"measured_{name}" for name in described if name in features.columns}
    )
    # Features come last: a shard is finished when that file is there.
    tables["features"] = pl.DataFrame(
        {"sample": features["sample"], **described, **features.to_dict()}
    )
    return Shard(
        number,
        {name: _encoded(table) for name, table in tables.items()},
        features.columns[1:],
        failures,
    )


def _tables(
    recipe: Recipe, seed: int, samples: range, arguments: dict[str, Any]
) -> dict[str, pl.DataFrame]:
    structure = call(GENERATORS[recipe.generator], samples=samples, rng=seed, **arguments)
    columns = {"sample": pl.Series(samples)}
    for name, options in recipe.features:
        found = call(FEATURES[name], structure, **options)
        if found.height != len(samples):
            raise ValueError(
                f"{name} must give one row for each sample: list it once for each of its values"
            )
        prefix = name.split(".")[1] + "_" if "p_value" in found.columns else ""
        for column in found.drop("sample"):
            names = (prefix + column.name + f"_{k}" * (k > 1) for k in itertools.count(1))
            columns[next(name for name in names if name not in columns)] = column
    tables = {"features": pl.DataFrame(columns)}
    if recipe.structures:
        tables |= (
            {"nodes": structure.nodes, "edges": structure.edges}
            if isinstance(structure, Network)
            else {"structures": structure}
        )
    return tables


def _described(recipe: Recipe, rows: list[dict[str, Any]]) -> dict[str, pl.Series]:
    """The label and the parameters, in types that are the same in every shard."""
    columns = {}
    if recipe.grid:
        columns["label"] = pl.Series(
            [", ".join(f"{name}={row[name]}" for name in recipe.grid) for row in rows]
        )
    for name, given in recipe.arguments.items():
        law, possible = recipe.laws.get(name, ("", [given]))
        kinds = {float} if "uniform" in law and name != "n" else set(map(type, possible))
        values = [row[name] for row in rows]
        if kinds <= {int, float} or kinds in ({str}, {bool}):
            columns[name] = pl.Series(
                values, dtype=pl.Float64 if float in kinds else None, strict=False
            )
        else:
            columns[name] = pl.Series([json.dumps(value) for value in values])
    return columns


def _encoded(table: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    table.write_parquet(buffer, compression="lz4")
    return buffer.getvalue()
