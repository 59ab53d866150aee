"""Draw the README's picture of the five subjects."""

from pathlib import Path

import mesostruct as ms
from matplotlib.figure import Figure

figure = Figure(figsize=(12.5, 2.8), layout="constrained")
axes = figure.subplots(1, 5)
ms.plot.disks(ms.disks.random_walk(150, 0.55, radii="uniform", rng=0), ax=axes[0])
ms.plot.aggregate(ms.aggregates.dla(5000, stickiness=0.3, rng=0), color=None, ax=axes[1])
network = ms.networks.barw(radius=55, tips=8, rng=1)
ms.plot.network(network, loops=ms.networks.loops(network), ax=axes[2])
rods = ms.directions.watson(2000, 10, director=[10, 70, 130], unit="degrees", rng=0)
columns = {"angle": "angle", "unit": "degrees", "axial": True}
axes[3] = ms.plot.rose(
    rods, mixture=ms.directions.watson_mixture(rods, **columns), ax=axes[3], **columns
)
spheres = ms.spheres.mackay(8, noise=0.04, rng=0)
ms.plot.cut(spheres, color="site", ax=axes[4]).get_legend().remove()
for ax, name in zip(
    axes, ["disks", "aggregates", "networks", "directions", "spheres"], strict=True
):
    ax.set_title(name, y=-0.12)
    ax.set_axis_off()
figure.savefig(Path(__file__).parents[1] / "docs" / "overview.png", dpi=90)
