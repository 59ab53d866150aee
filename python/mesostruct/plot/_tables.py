"""Plots of feature tables, whatever their subject."""

import numpy as np
from matplotlib.axes import Axes

from .._samples import as_frame
from .._types import Table
from ._axes import axes, classes, colorbar, legend, numbers, text


def histogram(features: Table, column: str, *, bins: int = 40, ax: Axes | None = None) -> Axes:
    """The distribution of one feature, such as `e_2_re`, for each `label`."""
    frame, ax = as_frame(features), axes(ax)
    edges = np.histogram_bin_edges(numbers(frame, column), bins)
    entries = []
    for label, rows in classes(frame):
        counts = np.histogram(numbers(rows, column), edges)[0]
        entries.append((ax.stairs(counts, edges, fill=True, alpha=0.6), label))
    legend(ax, entries)
    ax.set(xlabel=text(column), ylabel="count")
    return ax


def confusion(matrix: Table, *, ax: Axes | None = None) -> Axes:
    """The table that `ms.learn.confusion_matrix` returns, with true classes as rows."""
    frame, ax = as_frame(matrix), axes(ax)
    names = [text(label) for label in frame["label"].unique(maintain_order=True)]
    shares = numbers(frame, "share").reshape(len(names), len(names))
    colorbar(ax, ax.imshow(shares, cmap="Blues", vmin=0, vmax=1), "share of the true class")
    for i, j in np.argwhere(shares >= 0.005):
        color = "white" if shares[i, j] > 0.6 else "black"
        ax.text(j, i, f"{shares[i, j]:.2f}", ha="center", va="center", color=color, size=7)
    ax.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="predicted", ylabel="true")
    return ax
