"""Type aliases that the whole package shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Complexes: TypeAlias = NDArray[np.complex128]
Table: TypeAlias = "pl.DataFrame | pl.LazyFrame | pd.DataFrame"
Names: TypeAlias = str | Sequence[str]
Rng: TypeAlias = "int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None"
