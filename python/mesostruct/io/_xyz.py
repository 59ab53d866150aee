"""Plain and extended XYZ."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import polars as pl

from .._box import BOX_COLUMNS, BoxLike
from .._frames import frame_of
from .._reshape import unnest
from .._samples import Samples
from .._types import Names, Table
from ._trajectory import frame, parsed, species_of, upright

_SETTING = re.compile(r"""(\w+)\s*=\s*("[^"]*"|'[^']*'|\{[^}]*\}|\[[^=]*\]|\S+)""")
_PLAIN = "species:S:1:pos:R:3"
_KINDS: dict[str, type[pl.DataType]] = {
    "S": pl.String,
    "R": pl.Float64,
    "I": pl.Int64,
    "L": pl.String,
}
_TRUE = ["T", "TRUE", "1"]


def read_xyz(path: Path) -> Iterator[pl.DataFrame]:
    """Each frame. A property of several values gives columns such as `force_0`."""
    lines = iter(path.read_text("utf-8-sig", "backslashreplace").splitlines())
    for first in filter(str.strip, lines):
        if not first.strip().isdigit():
            raise ValueError(f"a frame must begin with its number of particles, not {first[:40]!r}")
        settings = {
            key.lower(): text.strip("\"'") for key, text in _SETTING.findall(next(lines, ""))
        }
        letters = _properties(settings.get("properties", _PLAIN))
        kinds = {name: _KINDS[letter] for name, letter in letters.items()}
        columns = parsed("\n".join(islice(lines, int(first))), int(first), kinds)
        for name in (name for name, letter in letters.items() if letter == "L"):
            columns[name] = columns[name].str.to_uppercase().is_in(_TRUE)
        points = np.column_stack([columns.pop(f"pos_{k}") for k in range(3)])
        # A file without a cell has no box, and none is guessed.
        edges = None
        if len(periods := re.findall(r"[^\s,{}[\]]+", settings.get("lattice", ""))) == 9:
            cell = np.array(periods, float).reshape(3, 3)
            periodic = np.isin(re.findall(r"\w+", settings.get("pbc", "T T T").upper()), _TRUE)
            points, edges = upright(points, cell, np.broadcast_to(periodic, 3))
        if (species := columns.pop("type", columns.pop("species", None))) is not None:
            is_text = species.dtype == pl.String
            columns = {"species": species_of(species) if is_text else species} | columns
        if "Z" in columns:
            columns["atomic_number"] = columns.pop("Z")
        yield frame(points, columns, edges)


def _properties(text: str) -> dict[str, str]:
    """Each column's name, and the letter of its type."""
    found = re.findall(r"([^:]+):([SRIL]):(\d{1,4})(?::|$)", text)
    if ":".join(map(":".join, found)) != text or ("pos", "R", "3") not in found:
        raise ValueError(f"Properties is {text[:80]!r}, but must be such as {_PLAIN}")
    return {
        name if width == "1" else f"{name}_{k}": letter
        for name, letter, width in found
        for k in range(int(width))
    }


def write_xyz(
    table: Table, path: str | Path, *, box: BoxLike | None = None, by: Names | None = None
) -> None:
    """Write particles as extended XYZ for OVITO, with a frame for each sample.

    Other columns, such as `cluster`, become particle properties, and `species` becomes `type`.
    Numbers keep all their digits.
    """
    samples = Samples(unnest(table), by)
    edges = samples.edges("open" if box is None and "lx" not in samples else box, 3)
    # Readers want a chemical element first, and X stands for none.
    placed = frame_of({"species": pl.repeat("X", samples.rows.height, eager=True)})
    placed = placed.with_columns(**{axis: samples.column(axis) for axis in "xyz"})
    others = samples.rows.drop(*samples.by, *BOX_COLUMNS[3], *"xyz", strict=False)
    properties = [_property(column) for column in others[samples.positions]]
    taken = [*placed.columns, "pos", *(column.name for column, _ in properties)]
    if twice := [name for name, count in Counter(taken).items() if count > 1]:
        raise ValueError(f"two columns would be the property {twice[0]!r}: rename one")
    rows = placed.hstack([column for column, _ in properties])
    names = "".join(f":{column.name}:{letter}:1" for column, letter in properties)
    with Path(path).open("wb") as file:
        for (start, end), cell in zip(pairwise(samples.offsets), edges, strict=True):
            periodic = np.isfinite(cell.diagonal())
            periods = " ".join(map(str, np.where(periodic[:, None], cell, 0).ravel()))
            lattice = f'Lattice="{periods}" ' if periodic.any() else ""
            flags = " ".join(np.where(periodic, "T", "F"))
            file.write(
                f'{end - start}\n{lattice}Properties={_PLAIN}{names} pbc="{flags}"\n'.encode()
            )
            text = rows[start:end].write_csv(
                include_header=False, separator=" ", quote_style="never"
            )
            file.write(text.encode())


def _property(column: pl.Series) -> tuple[pl.Series, str]:
    """A column as it is written, and the letter of its type."""
    column = column.alias("type" if column.name == "species" else re.sub(r"\W", "_", column.name))
    if column.dtype.is_integer() and not column.has_nulls():
        return column, "I"
    if column.dtype.is_numeric():
        return column.cast(pl.Float64).fill_null(np.nan), "R"
    if column.dtype == pl.Boolean and not column.has_nulls():
        return column.replace_strict({True: "T", False: "F"}), "L"
    if column.dtype.is_nested():
        raise ValueError(f"the column {column.name!r} holds lists, which XYZ cannot: drop it")
    # The format has no quoting: white space would shift every later column.
    return column.cast(pl.String).str.replace_all(r'[\s"]|^$', "_").fill_null("_"), "S"
