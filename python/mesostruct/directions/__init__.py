"""Directions and axes: order, tests of uniformity, frames and Watson mixtures.

Every function of a table takes these keywords:

- `angle`, a column, with `unit="degrees"` or `"radians"`; or `vector`, the columns of the
  components, in any dimension. Vectors are normalised.
- `weights`: a column of counts.
- `axial`: whether x and −x are the same, as for rods.
- `by`, `keep` and `progress`, as everywhere.
"""

from ._frames import (
    complete_frame,
    directional_force,
    frame_properties,
    harmonic_frame,
    tight_frame,
)
from ._order import local_order, summary
from ._tests import ajne, bingham, gine, kuiper, rayleigh, uniformity, watson_u2
from ._watson import watson, watson_density, watson_fit, watson_mixture

__all__ = [
    "ajne",
    "bingham",
    "complete_frame",
    "directional_force",
    "frame_properties",
    "gine",
    "harmonic_frame",
    "kuiper",
    "local_order",
    "rayleigh",
    "summary",
    "tight_frame",
    "uniformity",
    "watson",
    "watson_density",
    "watson_fit",
    "watson_mixture",
    "watson_u2",
]
