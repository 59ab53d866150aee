"""Vascular networks: branching growth, loops and their geometry, and flow."""

from ._barw import barw
from ._convert import from_image, from_networkx, to_networkx
from ._crossings import crossings, split_crossings
from ._features import features, fit_lengths
from ._flow import flow, heat, incidence, laplacian, wave
from ._loops import Combined, combine_loops, loop_distances, loops, nesting_tree
from ._network import Network, concat

__all__ = [
    "Combined",
    "Network",
    "barw",
    "combine_loops",
    "concat",
    "crossings",
    "features",
    "fit_lengths",
    "flow",
    "from_image",
    "from_networkx",
    "heat",
    "incidence",
    "laplacian",
    "loop_distances",
    "loops",
    "nesting_tree",
    "split_crossings",
    "to_networkx",
    "wave",
]
