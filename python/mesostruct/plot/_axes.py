"""What all plots share: axes, one sample of a table, and users' text."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable

from .._reshape import unnest
from .._samples import Samples
from .._types import Table


def axes(ax: Axes | None) -> Axes:
    """The axes given, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def text(value: object) -> str:
    """A user's value as text that matplotlib will not read as mathematics."""
    return str(value).replace("$", r"\$")


def legend(ax: Axes, entries: Sequence[tuple[Artist, object]], **options: Any) -> None:
    """A legend of the entries that have a name."""
    if named := [(artist, text(name)) for artist, name in entries if name is not None]:
        ax.legend(*zip(*named, strict=True), fontsize="small", frameon=False, **options)


def colorbar(ax: Axes, mappable: ScalarMappable, name: str) -> None:
    """A labelled colour bar beside the axes."""
    ax.figure.colorbar(mappable, ax=ax, label=text(name), shrink=0.85)


def one_sample(table: Table, sample: object) -> Samples:
    """The sample with this key, or the first."""
    frame = unnest(table)
    if "sample" not in frame.columns or frame.is_empty():
        return Samples(frame)
    rows = frame.filter(pl.col("sample") == (frame["sample"][0] if sample is None else sample))
    if rows.is_empty():
        raise ValueError(f"the table has no sample {sample!r}")
    return Samples(rows)


def classes(frame: pl.DataFrame, column: str = "label") -> Iterator[tuple[object, pl.DataFrame]]:
    """The rows of each label, or all rows under None."""
    if column not in frame.columns:
        yield None, frame
        return
    for (name,), rows in frame.group_by(column, maintain_order=True):
        yield name, rows


def numbers(frame: pl.DataFrame, column: str) -> Any:
    """A column of finite numbers, in the order of the rows."""
    return Samples(frame.select(pl.exclude("id") if column != "id" else column), by=()).column(
        column
    )
