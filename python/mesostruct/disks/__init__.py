"""Disk composites: generators, and structural sums as features."""

from ._conductivity import conductivity, conductivity_series, series_terms, shrink_apart
from ._descriptors import nearest_neighbors, pair_correlation, structure_factor
from ._equilibrium import equilibrium
from ._generators import hexagonal_array, poisson, rsa, square_array
from ._images import cover, find_disks, from_image
from ._randomness import z_scores
from ._window import from_window, neighbor_radii
from ._orders import multi_orders
from ._sums import irregularity, structural_sums, summary
from ._walk import random_walk

__all__ = ["cover", "find_disks", "from_image", "z_scores", "from_window", "neighbor_radii",
    "conductivity", "conductivity_series", "series_terms", "shrink_apart", "nearest_neighbors", "pair_correlation", "structure_factor",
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
