"""Multi-orders, and the columns that they name."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from .. import _core
from .._checks import whole
from .._runtime import running

MultiOrder: TypeAlias = tuple[int, ...]


def multi_orders(order: int, family: Literal["M", "G", "X", "X'"] = "X") -> list[MultiOrder]:
    """The multi-orders in one of the paper's sets.

    `"M"` is every sum of this order, `"G"` keeps the lexicographically larger of each mirror
    pair, `"X"` is G_1 to G_order, and `"X'"` is (p, p) for p from 2 to `order`.
    """
    with running():
        return [tuple(p) for p in _core.multi_orders(family, whole("order", order))]


def column_name(order: Sequence[int], part: str) -> str:
    """The column of one part of a sum: `e_3_3_re`."""
    return "_".join(["e", *map(str, order), part])


def order_of(column: str) -> MultiOrder | None:
    """The multi-order that a column belongs to, if it is a structural sum."""
    found = re.fullmatch(r"e((?:_\d+)+)_(?:re|im|abs|arg)", column)
    return tuple(map(int, found[1].split("_")[1:])) if found else None
