"""Which columns of a table are features, and how they are scaled."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from sklearn.base import TransformerMixin
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    Normalizer,
    StandardScaler,
    normalize,
)

from .._box import BOX_COLUMNS
from .._checks import one_of
from .._frames import numbers
from .._samples import CARRIED
from .._types import Floats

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


def feature_names(frame: pl.DataFrame, keep: Sequence[str] = ()) -> list[str]:
    """The floating-point columns, less keys, positions, parameters and earlier results."""
    names = [
        name
        for name, kind in frame.schema.items()
        if kind.is_float()
        and name not in _BOOKKEEPING
        and name not in keep
        and not name.startswith("latent_")
    ]
    if not names:
        raise ValueError("the table has no floating-point feature columns: name some with columns=")
    return names


def matrix(frame: pl.DataFrame, names: Sequence[str]) -> Floats:
    """These columns of finite numbers, a row for each row."""
    return np.column_stack([numbers(frame, name) for name in names])


def scaler(name: str, columns: Sequence[str]) -> TransformerMixin:
    """One step of scaling. A vector of zeros stays as it is."""
    plain = {"standard": StandardScaler, "minmax": MinMaxScaler, "norm": Normalizer}
    if one_of("scaling", name, [*plain, "block"]) in plain:
        return plain[name]()
    # A block is the columns that differ only in their numbers: q1…q8, or w2_avg…w8_avg.
    blocks = np.unique([re.sub(r"\d+", "", column) for column in columns], return_inverse=True)[1]
    return FunctionTransformer(_normalize_blocks, kw_args={"blocks": blocks})


def _normalize_blocks(values: Floats, blocks: Floats) -> Floats:
    scaled = np.empty_like(values)
    for block in np.unique(blocks):
        scaled[:, blocks == block] = normalize(values[:, blocks == block])
    return scaled
