"""What each command does."""

import ast
import importlib
import sys
import tomllib
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from .. import aggregates, concat, datasets, disks, networks, read, write_xyz
from .._checks import one_of, require
from .._types import Names
from ..datasets._catalog import FEATURES, GENERATORS, call, check_call
from ..disks._window import corners_of
from ..reproduce._study import Study

_IMAGES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp")
_OUTPUTS = (".parquet", ".arrow", ".csv", ".xyz")


def _pairs(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise ValueError(f"{pair!r} must have the form NAME=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


def _value(text: str) -> Any:
    """A value as in Python or in a recipe, or else plain text."""
    with suppress(ValueError, TypeError, SyntaxError):
        return ast.literal_eval(text)
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(f"value = {text}")["value"]
    return text


def _settings(pairs: list[str]) -> dict[str, Any]:
    return {name: _value(text) for name, text in _pairs(pairs).items()}


def _check_output(options: Namespace, suffixes: tuple[str, ...]) -> None:
    if options.out is not None:
        one_of("the output's suffix", options.out.suffix.lower(), suffixes)
        if options.out.exists() and not options.force:
            raise ValueError(f"{options.out} exists: name another file, or pass --force")


def _save(table: pl.DataFrame, out: Path | None) -> None:
    suffix = ".csv" if out is None else out.suffix.lower()
    if out is None or suffix == ".csv":
        # A spreadsheet would run text that starts like a formula.
        table.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1")).write_csv(
            out or sys.stdout
        )
    elif suffix == ".xyz":
        write_xyz(table, out)
    else:
        (table.write_parquet if suffix == ".parquet" else table.write_ipc)(out)


def _edges_beside(path: Path) -> Path:
    return path.with_stem(f"{path.stem}_edges")


def simulate(options: Namespace) -> None:
    """Generate structures."""
    settings = _settings(options.settings)
    check_call(options.generator, settings, GENERATORS)
    _check_output(options, _OUTPUTS)
    if options.generator == "networks.barw":
        if options.out is None:
            raise ValueError("a network is two tables, so it needs --out")
        _check_output(Namespace(out=_edges_beside(options.out), force=options.force), _OUTPUTS[:3])
    made = call(
        GENERATORS[options.generator], samples=options.samples, rng=options.seed, **settings
    )
    if isinstance(made, networks.Network):
        _save(made.edges, _edges_beside(options.out))
    _save(made.nodes if isinstance(made, networks.Network) else made, options.out)


def _load_image(path: Path, subject: str, options: Namespace) -> Any:
    one_of("for an image, the subject", subject, ("disks", "aggregates", "networks"))
    image = require("skimage.io", "image").imread(path.resolve(strict=True), as_gray=True)
    size = 1.0 if options.scale is None else options.scale
    if subject == "disks":
        return disks.from_image(
            image, pixel_size=size, periodic=options.periodic, tiles=options.tiles
        )
    # Stickiness has no unit, and its estimator reduces an enlarged picture itself.
    if getattr(options, "function", None) == "aggregates.estimate_stickiness":
        return image
    from_image = aggregates.from_image if subject == "aggregates" else networks.from_image
    return from_image(image, pixel_size=size)


def _load(path: Path, subject: str, options: Namespace, by: Names | None) -> Any:
    """A file as a table or a network of this subject."""
    if options.tiles != 1 and (subject != "disks" or options.periodic or by is not None):
        raise ValueError("--tiles is for disks that are not --periodic, and sets their keys itself")
    if path.suffix.lower() in _IMAGES:
        return _load_image(path, subject, options)
    table = read(path, columns=_pairs(options.column), scale=options.scale)
    if subject == "networks":
        return networks.Network(table, read(_edges_beside(path), scale=options.scale))
    if subject != "disks" or (options.window is None and options.tiles == 1 and "lx" in table):
        return table
    if options.window is None:
        raise ValueError(
            f"{path} needs the measured --window WIDTH HEIGHT, and --periodic if it is periodic"
        )
    if options.periodic:
        x0, y0, x1, y1 = corners_of(options.window)
        return table.with_columns(lx=x1 - x0, ly=y1 - y0)
    return disks.from_window(table, options.window, tiles=options.tiles, by=by)


def features(options: Namespace) -> None:
    """Measure files."""
    settings, subject = _settings(options.set), options.function.split(".")[0]
    check_call(options.function, settings, FEATURES, tables=True)
    _check_output(options, _OUTPUTS[:3])
    rows = []
    for path in options.files:
        try:
            table = _load(path, subject, options, settings.get("by"))
            found = call(FEATURES[options.function], table, **settings)
        except ValueError as error:
            raise ValueError(
                str(error) if str(path) in str(error) else f"{path}: {error}"
            ) from error
        rows.append(found.select(pl.lit(str(path)).alias("file"), pl.all()))
    if len(rows) > 1:
        # Samples and sources of different files must not pass as the same.
        rows = [concat(rows, by=settings.get("by"))]
    _save(rows[0], options.out)


def plot(options: Namespace) -> None:
    """Draw one sample."""
    from .. import plot

    _check_output(options, (".png", ".pdf", ".svg"))
    subject = options.subject
    if subject is None:
        names = ["radius"] if options.file.suffix.lower() in _IMAGES else read(options.file).columns
        marks = {
            "birth": "networks",
            "parent": "aggregates",
            "component": "directions",
            "z": "spheres",
        }
        subject = next((name for column, name in marks.items() if column in names), "disks")
    settings = _settings(options.set)
    made = _load(options.file, subject, options, settings.get("by"))
    ax = require("matplotlib.figure", "plot").Figure(layout="constrained").subplots()
    settings = {"ax": ax, "sample": options.sample, **settings}
    if subject == "directions" and not {"angle", "vector"} & set(settings):
        settings |= {"angle": "angle"} if "angle" in made else {"vector": ("x", "y")}
    draw = {
        "disks": plot.disks,
        "aggregates": plot.aggregate,
        "networks": plot.network,
        "directions": plot.rose,
        "spheres": plot.cut,
    }
    call(draw[subject], made, **settings).figure.savefig(options.out, dpi=150)  # type: ignore[arg-type]


def dataset(options: Namespace) -> None:
    """Make or finish a dataset."""
    datasets.build(options.recipe, options.out, scheduler=options.scheduler)
    print(
        f"{datasets.manifest(options.out)['samples']:,} samples are in {options.out / 'features'}"
    )


def reproduce(options: Namespace) -> None:
    """Run a paper's study."""
    study = importlib.import_module(f"mesostruct.reproduce.{options.study}")
    options.out.mkdir(parents=True, exist_ok=True)
    study.run(Study(options.out, np.random.default_rng(options.seed), options.quick))
    print(f"\nFigures are in {options.out}")
