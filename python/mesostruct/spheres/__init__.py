"""Spheres: bond-order features, confined Monte Carlo and ideal structures."""

from ._bond_order import bond_order, psi, summary
from ._ideal import crystal, mackay
from ._neighbors import Cutoff, Nearest, Sann, Voronoi
from ._supraparticle import SoftWall, supraparticle

__all__ = [
    "Cutoff",
    "Nearest",
    "Sann",
    "SoftWall",
    "Voronoi",
    "bond_order",
    "crystal",
    "mackay",
    "psi",
    "summary",
    "supraparticle",
]
