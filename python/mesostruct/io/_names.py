"""Columns as other programs name them, and as we do."""

import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from .._box import BOX_COLUMNS
from .._checks import suggestion
from .._frames import floats

KEYS = {"sample", "id", "species", "label", "source", "frame"}
_LENGTHS = {*BOX_COLUMNS[3], "x", "y", "z", "radius", "diameter"}
_OURS = {*KEYS, *_LENGTHS, "area", "u", "v", "length", "conductivity"}

# What ImageJ and scikit-image call our columns, used where ours are absent.
_OTHERS = {
    "x": ("xm", "centroid-1"),
    "y": ("ym", "centroid-0"),
    "radius": ("r",),
    "diameter": ("equivalent_diameter_area", "equivalent_diameter"),
}
_VOLUME = _OTHERS | {"x": ("centroid-2",), "y": ("centroid-1",), "z": ("centroid-0",)}
_UNIT = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]$")

# Spellings of one unit, once its power and plural are gone.
_SAME_UNIT = {"µm": "um", "μm": "um", "micron": "um", "micrometer": "um", "pixel": "px"}


def plain(name: str) -> str:
    """A name in lower case, without its unit."""
    return _UNIT.sub("", name.strip()).lower()


def is_known(name: str) -> bool:
    """Whether this is the name of one of our columns."""
    return plain(name) in _OURS


def named(table: pl.DataFrame, given: Mapping[str, str]) -> pl.DataFrame:
    """The table with our names, and with a `radius` if it has a diameter or an area."""
    if not isinstance(given, Mapping):
        raise ValueError(f"columns is {given!r}, but must map the file's names to ours")
    names = {name: plain(name) if is_known(name) else name for name in table.columns}
    chosen = []
    for theirs, ours in given.items():
        found = theirs if theirs in names else _spelled(names, plain(theirs))
        if found is None:
            raise ValueError(
                f"columns= names {theirs!r}, which the file lacks: {suggestion(theirs, names)}"
            )
        chosen.append(found)
        for name, new in names.items():
            if new == ours and name not in given:
                names[name] = f"{name}_unused"
        names[found] = ours
    solid, colors = "centroid-2" in names, all(_spelled(names, name) for name in "rgb")
    for ours, spellings in (_VOLUME if solid else _OTHERS).items():
        found = next(filter(None, (_spelled(names, spelling) for spelling in spellings)), None)
        free = found is not None and names[found] == found and ours not in names.values()
        if found and free and not (colors and ours == "radius"):
            names[found] = ours
    for ours in set(names.values()):
        if len(rivals := [name for name, new in names.items() if new == ours]) > 1:
            raise ValueError(
                f"the columns {rivals} could each be {ours!r}: choose one with columns="
            )
    size = next((name for name in ("radius", "diameter", "area") if name in names.values()), None)
    lengths = (_LENGTHS - {"diameter"}) | {size}
    _check_units([name for name, new in names.items() if new in lengths and name not in chosen])
    table = table.rename(names)
    # scikit-image's label numbers the objects, while ours is a sample's class.
    if "centroid-0" in names and "label" in table.columns and "id" not in table.columns:
        table = table.rename({"label": "id"})
    if size in (None, "radius") or not table.schema.get("x", pl.Null()).is_numeric():
        return table
    if size == "diameter":
        return table.with_columns(radius=floats(table["diameter"]) / 2)
    area = floats(table["area"]) / np.pi
    radius = np.cbrt(0.75 * area) if solid else np.sign(area) * np.sqrt(np.abs(area))
    return table.with_columns(radius=radius)


def _spelled(names: Mapping[str, str], spelling: str) -> str | None:
    return next((name for name in names if plain(name) == spelling), None)


def _check_units(names: list[str]) -> None:
    units = {}
    for name in names:
        if unit := _UNIT.search(name.strip()):
            base = re.sub(r"^sq\w*\.?\s*|s?\s*(\^?[23]|[²³]|\\xb[23])?$", "", unit[1].lower())
            units[_SAME_UNIT.get(base, base)] = name
    if len(units) > 1:
        raise ValueError(
            f"the columns {list(units.values())} have different units: convert them to one, or "
            "name them in columns= to take them as they are"
        )
