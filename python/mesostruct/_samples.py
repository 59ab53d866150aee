"""A user's table, sorted into samples. Every feature function starts and ends here."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from . import _core
from ._box import BOX_COLUMNS, BoxLike, edges_of
from ._checks import listed, suggestion
from ._lists import offsets_of
from ._runtime import Report, running
from ._types import Floats, Ints, Names, Table

_EMPTY = "the table is empty: it needs at least one row"
CARRIED = ("label", "source")

Batch: TypeAlias = tuple[Ints, list[Floats], Floats]


def is_table(value: object) -> bool:
    """Whether `value` is a table of any kind, and not an array."""
    return isinstance(value, pl.DataFrame | pl.LazyFrame) or hasattr(value, "columns")


def as_frame(table: Table) -> pl.DataFrame:
    """Any kind of table as a Polars DataFrame."""
    if isinstance(table, pl.DataFrame):
        return table
    if isinstance(table, pl.LazyFrame):
        return table.collect()
    if "pandas" in sys.modules and isinstance(table, sys.modules["pandas"].DataFrame):
        # Through NumPy, since polars.from_pandas needs PyArrow for strings.
        arrays = {str(name): column.to_numpy() for name, column in table.items()}
        return pl.DataFrame(
            pl.Series(name, array)
            if array.dtype != object
            else pl.Series(name, table[name].to_numpy(na_value=None).tolist(), strict=False)
            for name, array in arrays.items()
        )
    raise ValueError(
        f"the table is a {type(table).__name__}, but must be a Polars or pandas DataFrame"
    )


def nested_column(table: pl.DataFrame) -> str | None:
    """The column that holds each sample's objects, if the table is nested."""
    lists = ((name, kind) for name, kind in table.schema.items() if isinstance(kind, pl.List))
    return next((name for name, kind in lists if kind.inner == pl.Struct), None)


def codes(columns: Sequence[pl.Series]) -> Ints:
    """Integers that are equal where the rows of `columns` are."""
    first = columns[0]
    if len(columns) == 1 and first.dtype == pl.String:
        first = first.cast(pl.Categorical)
    if len(columns) == 1 and first.to_physical().dtype.is_integer() and not first.has_nulls():
        return np.ascontiguousarray(first.to_physical().to_numpy(), dtype=np.int64)
    runs = pl.DataFrame(columns).to_struct().rle().struct
    ranks = runs["value"].rank("dense").to_numpy().astype(np.int64)
    return np.repeat(ranks, runs["len"].to_numpy())


class Samples:
    """The rows of a flat or nested table, grouped by the key columns `by`."""

    def __init__(self, table: Table, by: Names | None = None, keep: Names | None = ()) -> None:
        frame = as_frame(table)
        if frame.is_empty():
            raise ValueError(_EMPTY)
        self.by = listed(by) if by is not None else ["sample"] * ("sample" in frame.columns)
        self.keep = listed(keep)
        self.order: Ints | None = None
        self.rows = frame
        self._outer = pl.DataFrame()
        if objects := nested_column(frame):
            self._open(frame, objects)
        else:
            self._group()
        self.sizes: Ints = np.diff(self.offsets)
        self._check_ids()

    @classmethod
    def of_rows(cls, frame: pl.DataFrame) -> Self:
        """Any table as one sample of its rows, for checked access to its columns."""
        if frame.is_empty():
            raise ValueError(_EMPTY)
        self = cls(pl.DataFrame({"row": [0]}))
        self.rows, self.offsets, self.sizes = (
            frame,
            np.array([0, len(frame)]),
            np.array([len(frame)]),
        )
        return self

    def _open(self, frame: pl.DataFrame, objects: str) -> None:
        self._outer = frame.drop(objects)
        sizes = frame[objects].list.len().fill_null(0).to_numpy()
        self.offsets: Ints = offsets_of(sizes)
        if not sizes.all():
            raise ValueError(
                f"row {sizes.argmin()} of the nested table is a sample with no objects"
            )
        self.rows = frame[objects].explode().struct.unnest()

    def _group(self) -> None:
        self.offsets = np.array([0, self.rows.height])
        keys = [self.series(name) for name in self.by]
        for key in keys:
            if key.has_nulls():
                row = key.is_null().arg_max()
                raise ValueError(
                    f"the key column {key.name!r} is null in row {row}: fill or drop it"
                )
        if keys:
            self.offsets, self.order = _core.group(codes(keys))

    def _check_ids(self) -> None:
        if "id" not in self.rows.columns or self.rows["id"].has_nulls():
            return
        at = _core.repeated(self.sorted(codes([self.rows["id"]])), self.offsets)
        if at is not None:
            raise ValueError(
                f"{self._name(self._sample_at(at))}id {self.rows['id'][self._row_at(at)]!r} occurs "
                "twice, as when tables are glued together: join them with "
                'ms.concat({"a": first, "b": second}), or name the key columns with by='
            )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    @property
    def columns(self) -> list[str]:
        """The names of all columns, of samples and of objects."""
        return self._outer.columns + self.rows.columns

    @property
    def dimension(self) -> int:
        """3 if the objects have a `z`, and otherwise 2."""
        return 3 if "z" in self else 2

    @property
    def owners(self) -> Ints:
        """For each object, sample by sample, the position of its sample."""
        return np.arange(len(self)).repeat(self.sizes)

    def series(self, name: str) -> pl.Series:
        """A column as it is, with a value for each row of the table."""
        if name not in self:
            raise ValueError(f"the table has no column {name!r}: {suggestion(name, self.columns)}")
        return self.rows[name] if name in self.rows.columns else self.spread(self._outer[name])

    def _row_at(self, at: int) -> int:
        return int(at if self.order is None else self.order[at])

    def _sample_at(self, at: int) -> int:
        return int(np.searchsorted(self.offsets, at, side="right")) - 1

    def _name(self, sample: int | None) -> str:
        if sample is None or not (self.by or len(self) > 1):
            return ""
        keys = [f"{name} {self._firsts(name)[sample]!r}" for name in self.by]
        return f"{', '.join(keys) or f'sample {sample}'}: "

    def locate(self, sample: int | None, objects: Sequence[int] = ()) -> str:
        """The start of a message about `objects`, given by their places in a sample."""
        if sample is None or not objects:
            return self._name(sample)
        rows = [self._row_at(self.offsets[sample] + i) for i in objects]
        kind, names = ("id", self.rows["id"].gather(rows)) if "id" in self else ("row", rows)
        return f"{self._name(sample)}{kind}{'s' * (len(rows) > 1)} {' and '.join(map(str, names))} "

    def refuse(self, at: int, fault: str) -> ValueError:
        """The error for the object at place `at` in the sorted rows."""
        sample = self._sample_at(at)
        return ValueError(self.locate(sample, [at - self.offsets[sample]]) + fault)

    def running(self, progress: bool) -> AbstractContextManager[Report]:
        """The callback for a core call on these samples."""
        return running(len(self), progress, self.locate)

    def sorted(self, values: NDArray[Any]) -> NDArray[Any]:
        """Per-row `values`, sample by sample."""
        return np.ascontiguousarray(values) if self.order is None else values[self.order]

    def spread(self, values: pl.Series) -> pl.Series:
        """Per-sample `values`, one for each row of the table."""
        return values.gather(self.unsorted(self.owners))

    def unsorted(self, values: NDArray[Any]) -> NDArray[Any]:
        """The inverse of `sorted`, along the last axis."""
        return values if self.order is None else np.take(values, inverse(self.order), axis=-1)

    def column(self, name: str) -> Floats:
        """A column of finite numbers, sample by sample."""
        series = self.series(name)
        values = self.sorted(floats(series))
        if not np.isfinite(values).all():
            at = int(np.isfinite(values).argmin())
            value = series[self._row_at(at)]
            raise self.refuse(
                at,
                f"has {name} = {'null' if value is None else value}, but needs a finite number: "
                "fill or drop that row",
            )
        return values

    def _firsts(self, name: str) -> pl.Series:
        if name in self._outer.columns:
            return self._outer[name]
        starts = self.offsets[:-1]
        return self.series(name).gather(starts if self.order is None else self.order[starts])

    def varies(self, name: str) -> int | None:
        """The first sample within which a column changes, if any."""
        if name in self._outer.columns or name in self.by:
            return None
        series = self.series(name)
        plain = series.dtype.is_numeric() and not series.has_nulls()
        values = self.sorted(series.to_numpy() if plain else codes([series]))
        changes = values[1:] != values[:-1]
        changes[self.offsets[1:-1] - 1] = False
        if plain and changes.any():
            changes &= ~(np.isnan(values[1:]) & np.isnan(values[:-1]))
        return self._sample_at(int(changes.argmax())) if changes.any() else None

    def per_sample(self, name: str) -> pl.Series:
        """A column that has one value in each sample."""
        if (sample := self.varies(name)) is not None:
            raise ValueError(
                f"{self._name(sample)}{name!r} must have one value in a sample, but has several: "
                "if these are different samples, name their key columns with by="
            )
        return self._firsts(name)

    def edges(self, box: BoxLike | None, dimension: int = 2) -> Floats:
        """Each sample's edge vectors, from the box columns or from `box`."""
        places = BOX_COLUMNS[dimension]
        lengths = [name for name, (i, j) in places.items() if i == j]
        if dimension == 2 and "lz" in self:
            raise ValueError("the table has the 3D box column 'lz', but this works in the plane")
        if box is None and (missing := [name for name in lengths if name not in self]):
            raise ValueError(
                f"the table has no box (no column {missing[0]!r}): pass box=({', '.join(lengths)}) "
                "or box=ms.Box(...), in the units of x and y"
            )
        edges = np.zeros((len(self), dimension, dimension))
        if box is not None:
            edges[:] = edges_of(box, dimension)
        for name, (i, j) in places.items():
            if name not in self:
                continue
            values = floats(self.per_sample(name))
            if box is None:
                edges[:, i, j] = values
            elif not (same := np.isclose(values, edges[:, i, j], rtol=1e-6, atol=0)).all():
                raise ValueError(
                    f"{self._name(int(same.argmin()))}box= has {name} = {edges[0, i, j]}, but the "
                    f"table has {values[same.argmin()]}: leave out box=, or drop the box columns"
                )
        return edges

    def batch(self, columns: Sequence[str | Floats], edges: Floats | None = None) -> Batch:
        """Columns, named or already sorted, as the core takes them."""
        arrays = [self.column(column) if isinstance(column, str) else column for column in columns]
        return self.offsets, arrays, np.empty(0) if edges is None else edges

    def key_columns(self) -> list[pl.Series]:
        """For each sample, its keys and the columns carried along."""
        # In a table without keys, a `label` that varies is the objects' own.
        carried = [c for c in CARRIED if c in self and (self.by or self.varies(c) is None)]
        return [self.per_sample(name) for name in listed(self.by + carried + self.keep)]

    def frame(
        self, features: Mapping[str, Any] | pl.DataFrame, counts: Ints | None = None
    ) -> pl.DataFrame:
        """One row for each sample, or `counts` of them: its keys, then `features`."""
        keys = self.key_columns()
        if counts is not None:
            keys = [key.gather(np.repeat(np.arange(len(self)), counts)) for key in keys]
        return _beside(keys, features)

    def object_frame(self, features: Mapping[str, NDArray[Any]]) -> pl.DataFrame:
        """One row for each row of the table: its keys, then the sorted `features`."""
        names = self.by + [name for name in ("id", *CARRIED) if name in self] + self.keep
        places = slice(None) if self.order is None else inverse(self.order)
        columns = {
            name: pl.Series(values[places], nan_to_null=True) for name, values in features.items()
        }
        return _beside([self.series(name) for name in listed(names)], columns)


def inverse(order: Ints) -> Ints:
    """The permutation that undoes `order`."""
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def wide(names: Sequence[str], values: Floats) -> pl.DataFrame:
    """A frame whose columns are the rows of `values`, without a copy."""
    return pl.DataFrame(values.T, schema=list(names), orient="row")


def _beside(keys: list[pl.Series], features: Mapping[str, Any] | pl.DataFrame) -> pl.DataFrame:
    frame = features if isinstance(features, pl.DataFrame) else pl.DataFrame(dict(features))
    if clash := set(frame.columns).intersection(key.name for key in keys):
        raise ValueError(f"the column {clash.pop()!r} has the name of a feature: rename it")
    return pl.DataFrame(keys).hstack(frame) if keys else frame


def floats(series: pl.Series) -> Floats:
    """A numeric column in double precision, with NaN for null."""
    if not (series.dtype.is_numeric() or series.dtype == pl.Null):
        raise ValueError(
            f"the column {series.name!r} holds {series.dtype} such as {series[0]!r}, "
            "but must hold numbers"
        )
    return (series if series.dtype == pl.Float64 else series.cast(pl.Float64)).to_numpy()
