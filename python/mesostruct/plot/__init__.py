"""Plots. Each function draws on `ax`, or on a new figure, and returns the matplotlib axes."""

from .._checks import require

require("matplotlib", "plot")

from ._disks import disks, eisenstein, irregularity_plane  # noqa: E402
from ._tables import confusion, histogram  # noqa: E402

__all__ = ["confusion", "disks", "eisenstein", "histogram", "irregularity_plane"]
