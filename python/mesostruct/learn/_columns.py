"""Which columns of a table are features."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from .._box import BOX_COLUMNS
from .._frames import numbers
from .._samples import CARRIED
from .._types import Floats, Ints

KEYS = ("sample", "frame", "id", "loop", *CARRIED)
_BOOKKEEPING = {
    *KEYS,
    *BOX_COLUMNS[3],
    "x",
    "y",
    "z",
    "radius",
    "species",
    "cycle",
    "time",
    "stickiness",
    "volume",
    "container_radius",
}


# Our functions return keys, kept columns and a dataset's parameters, and then one of these runs
# of columns. A name that others use too counts only in the company that we give it.
_FEATURES = (
    r"(z_)?(e_[\d_]+(re|im|abs|arg)?|irregularity)|lambda_[xy]{2}|B_0\nB_1|distance\ngap",
    r"(measured_)?concentration\nradius_mean\npolydispersity|r\ng(?=\n$)|k\ns\nwave_vectors",
    r"radius_of_gyration\nfractal_dimension\ncomponents|(measured_)?stickiness\nlow\nhigh",
    r"total_length\narea\nlength_density|length\narea\ncompactness|tail_start\ntail_size",
    r"(mean_\w+\n)+resultant_length|lower_bound\nupper_bound\ntight|local_order\nneighbors",
    r"\w*statistic\n\w*p_value|(weight\n)?(director_\w+\n)+(measured_)?kappa|density\nlog_density",
    r"([qw]\d+\w*\n)+neighbors(_mean)?|psi\d+_re\w*",
)


def leading(frame: pl.DataFrame) -> list[str]:
    """The columns before the first feature that we computed, if the table has one."""
    names = "".join(f"\n{name}" for name in frame.columns) + "\n"
    first = re.search(rf"\n({'|'.join(_FEATURES)})\n", names)
    return frame.columns[: names.count("\n", 0, first.start())] if first else []


def key_names(frame: pl.DataFrame) -> list[str]:
    """The columns that say what a row is of."""
    own = (name for name in leading(frame) if name not in _BOOKKEEPING and not _is_count(name))
    return [*(name for name in KEYS if name in frame.columns), *own]


def _is_count(name: str) -> bool:
    return name in ("n", "surface_area") or name.startswith("n_")


def feature_names(frame: pl.DataFrame, keep: Sequence[str] = ()) -> list[str]:
    """The floating-point columns, less keys, positions, parameters and earlier results."""
    others = {*_BOOKKEEPING, *keep}
    names = [
        name
        for name, kind in frame.schema.items()
        if kind.is_float() and name not in others and not name.startswith("latent_")
    ]
    # A user's own features could stand there too, so these are not left out silently.
    if keys := [name for name in leading(frame) if name in names]:
        warnings.warn(
            f"{keys} come before the features that mesostruct computed, so they count as keys or "
            "parameters: pass columns= to choose the features yourself",
            stacklevel=4,
        )
    names = [name for name in names if name not in keys]
    if not names:
        raise ValueError("the table has no floating-point feature columns: name some with columns=")
    return names


def matrix(frame: pl.DataFrame, names: Sequence[str]) -> Floats:
    """These columns of finite numbers, a row for each row."""
    columns = [numbers(frame, name) for name in names]
    for name, column in zip(names, columns, strict=True):
        if (size := np.abs(column).max()) and not 1e-140 < size < 1e140:
            raise ValueError(
                f"{name!r} reaches {size:g}, whose square is out of range: use another unit"
            )
    return np.column_stack(columns)


def families(names: Sequence[str]) -> Ints:
    """A number for the columns that differ only in their digits: q1…q8, or w2_avg…w8_avg."""
    return np.unique([re.sub(r"\d+", "", name) for name in names], return_inverse=True)[1]


def varying(values: Floats, names: Sequence[str]) -> NDArray[np.bool_]:
    """Which features vary by more than rounding, which scaling would blow up. Some must."""
    sizes, family = np.abs(values).max(0), families(names)
    # What vanishes by symmetry is rounding beside the rest of its family.
    kin = np.zeros(len(names))
    np.maximum.at(kin, family, sizes)
    varied = np.ptp(values, axis=0) > 1e-12 * np.maximum(sizes, np.minimum(kin[family], 1))
    if not varied.any():
        raise ValueError("no feature varies by more than rounding, so the rows are all alike")
    return np.asarray(varied)
