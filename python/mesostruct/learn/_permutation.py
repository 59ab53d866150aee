"""Do the classes differ at all?"""

import numpy as np
import polars as pl

from .._checks import listed, whole
from .._frames import nested_column
from .._types import Ints, Names, Rng, Table
from ._classifier import default_classifier
from ._scaling import feature_names, matrix
from ._splits import by_sample, classes_of, sources_of


def permutation_test(
    table: Table, *, columns: Names | None = None, permutations: int = 9999, rng: Rng = None
) -> pl.DataFrame:
    """Whether the processes named by `label` differ: `statistic`, `p_value` and `sources`.

    `table` holds disks, which are described by log|e_pp|, or any features. The statistic is the
    share of the standardised features' variance that lies between classes. Samples of one `source`
    and class are averaged and count once. Labels are permuted among sources, or within those that
    have several.
    """
    frame = by_sample(table)
    classes, sources = classes_of(frame)[1], sources_of(frame)
    if nested_column(frame):
        values = default_classifier()[:2].fit_transform(frame)
    else:
        values = matrix(frame, listed(columns) or feature_names(frame))
    units, members = np.unique(np.c_[sources, classes], axis=0, return_inverse=True)
    means = (
        np.column_stack([np.bincount(members, column) for column in values.T])
        / np.bincount(members)[:, None]
    )
    varied = means.std(0) > 1e-12 * np.abs(means).max(0)
    if not varied.any():
        raise ValueError("no feature varies between the samples")
    scaled = (means - means.mean(0))[:, varied] / means.std(0)[varied]
    strata = np.where(np.bincount(units[:, 0])[units[:, 0]] > 1, units[:, 0], -1)
    order = np.argsort(strata, kind="stable")
    scaled = scaled[order]
    strata = strata[order]
    indicators = np.eye(classes.max() + 1)[units[order, 1]]

    def between(rows: Ints) -> float:
        return float(
            (((indicators[rows].T @ scaled) ** 2).sum(1) / indicators.sum(0)).sum() / scaled.size
        )

    generator = np.random.default_rng(rng)
    count = whole("permutations", permutations, 1, 10**7)
    found = between(np.arange(len(order)))
    as_large = sum(
        between(np.lexsort((generator.random(len(order)), strata))) >= found * (1 - 1e-12)
        for _ in range(count)
    )
    return pl.DataFrame(
        {"statistic": found, "p_value": (1 + as_large) / (1 + count), "sources": sources.max() + 1}
    )
