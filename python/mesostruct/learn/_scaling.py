"""How features are scaled."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    Normalizer,
    StandardScaler,
    normalize,
)

from .._checks import one_of
from .._types import Floats
from ._columns import families


def scaler(name: str, columns: Sequence[str]) -> TransformerMixin:
    """One step of scaling. A vector of zeros stays as it is."""
    plain = {"standard": StandardScaler, "minmax": MinMaxScaler, "norm": Normalizer}
    if one_of("scaling", name, [*plain, "block"]) in plain:
        return plain[name]()
    return FunctionTransformer(_normalize_blocks, kw_args={"blocks": families(columns)})


def _normalize_blocks(values: Floats, blocks: Floats) -> Floats:
    scaled = np.empty_like(values)
    for block in np.unique(blocks):
        scaled[:, blocks == block] = normalize(values[:, blocks == block])
    return scaled
