"""Disk composites: generators, and structural sums as features."""

from ._equilibrium import equilibrium
from ._generators import hexagonal_array, poisson, rsa, square_array
from ._orders import multi_orders
from ._sums import irregularity, structural_sums, summary
from ._walk import random_walk

__all__ = [
    "equilibrium",
    "hexagonal_array",
    "irregularity",
    "multi_orders",
    "poisson",
    "random_walk",
    "rsa",
    "square_array",
    "structural_sums",
    "summary",
]
