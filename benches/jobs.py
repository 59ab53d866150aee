"""One call of every public function, on inputs of about n rows."""

import importlib
import inspect
from functools import cached_property
from pathlib import Path

import mesostruct as ms
import numpy as np

RODS = {"angle": "angle", "unit": "degrees"}
BOX = ms.Box(1, 1.2, 0.3)


class Inputs:
    """Each is made when first asked for. Files go into `folder`."""

    def __init__(self, n, folder):
        self.n, self.side, self.folder = n, int(n**0.5), Path(folder)

    @cached_property
    def disks(self):
        return ms.disks.rsa(self.n, 0.4, rng=0)

    @cached_property
    def classes(self):
        """Two classes of samples of 64 disks."""
        steps, count = ("uniform", "edges"), max(4, self.n // 128)
        walks = {s: ms.disks.random_walk(64, 0.4, step=s, samples=count, rng=0) for s in steps}
        return ms.concat(walks)

    @cached_property
    def nested(self):
        return ms.nest(self.classes)

    @cached_property
    def sums(self):
        return ms.disks.structural_sums(self.classes)

    @cached_property
    def confusion(self):
        return ms.learn.confusion_matrix(self.sums, train_size=2, rng=0)

    @cached_property
    def micrograph(self):
        """Ten pixels for each row."""
        from skimage.draw import disk

        image = np.zeros((side := max(60, int(3.2 * self.side)), side))
        found = ms.disks.equilibrium(side**2 // 600, 0.3, box=(side, side), sweeps=20, rng=0)
        for x, y, radius in found["x", "y", "radius"].rows():
            image[disk((y, x), 0.9 * radius, shape=image.shape)] = 1
        return image

    @cached_property
    def points(self):
        return self.disks["x"].to_numpy() + 1j * self.disks["y"].to_numpy()

    @cached_property
    def cluster(self):
        return ms.aggregates.dla(max(self.n, 500), stickiness=0.3, rng=0)

    @cached_property
    def clusters(self):
        k = np.geomspace(0.01, 1, max(10, self.n // 500))
        return ms.aggregates.dla(500, stickiness=k, rng=0)

    @cached_property
    def picture(self):
        return ms.aggregates.to_image(self.cluster)

    @cached_property
    def curves(self):
        return ms.aggregates.growth_curve(self.clusters, every=10, keep="stickiness")

    @cached_property
    def network(self):
        return ms.networks.barw(size=(2.6 * self.side,) * 2, min_nodes=self.n // 2, rng=0)

    @cached_property
    def loops(self):
        return ms.networks.loops(self.network)

    @cached_property
    def graph(self):
        return ms.networks.to_networkx(self.network)

    @cached_property
    def distances(self):
        return ms.networks.loop_distances(self.loops[:300])

    @cached_property
    def rods(self):
        angles = ms.directions.watson(self.n, 8, director=[0, 70], unit="degrees", rng=0)
        return self.disks.with_columns(angles["angle"])

    @cached_property
    def spheres(self):
        return ms.spheres.crystal("fcc", round((self.n / 4) ** (1 / 3)), noise=0.05, rng=0)

    @cached_property
    def order(self):
        return ms.spheres.bond_order(self.spheres)

    @cached_property
    def clustered(self):
        return ms.learn.cluster(self.order, n_clusters=2, method="kmeans")

    @cached_property
    def csv(self):
        self.disks.write_csv(path := self.folder / "disks.csv")
        return path

    @cached_property
    def dataset(self):
        self.build(path := self.folder / "dataset")
        return path

    def build(self, folder):
        recipe = {
            "samples": max(1, self.n // 64),
            "seed": 0,
            "generator": {"name": "disks.rsa", "n": 64, "concentration": 0.4},
            "features": [{"name": "disks.structural_sums"}],
        }
        return ms.datasets.build(recipe, folder, progress=False)


def _on(table, names, **options):
    """Functions that take one of the inputs."""
    return {name: lambda f, i: f(getattr(i, table), **options) for name in names.split()}


def _drawn(job):
    """A plot counts as made when it is rendered."""

    def draw(f, i):
        from matplotlib import pyplot

        job(f, i).figure.canvas.draw()
        pyplot.close("all")

    return draw


_SUBJECTS = {
    "": {
        **_on("classes", "nest"),
        **_on("nested", "unnest"),
        **_on("csv", "read"),
        "concat": lambda f, i: f({"a": i.classes, "b": i.classes}),
        "write_xyz": lambda f, i: f(i.spheres, i.folder / "spheres.xyz"),
    },
    "lattice": {
        "eisenstein": lambda f, i: f(6, i.points, BOX),
        "sums": lambda f, i: f(BOX, min(100, i.side)),
        **_on("points", "weierstrass_p weierstrass_p_prime", box=BOX),
    },
    "disks": {
        **dict.fromkeys(["rsa", "square_array", "hexagonal_array"], lambda f, i: f(i.n, 0.5)),
        "poisson": lambda f, i: f(i.n),
        "random_walk": lambda f, i: f(i.n, 0.5, cycles=10),
        "equilibrium": lambda f, i: f(i.n, 0.5, sweeps=20),
        **_on("disks", "structural_sums irregularity summary pair_correlation nearest_neighbors"),
        **_on("disks", "neighbor_radii shrink_apart"),
        **_on("disks", "structure_factor", k_max=100),
        **_on("disks", "from_window", window=(1, 1)),
        **_on("disks", "conductivity conductivity_series", contrast=0.5),
        **_on("disks", "z_scores", simulations=5),
        **_on("micrograph", "find_disks from_image cover"),
        **dict.fromkeys(["multi_orders", "series_terms"], lambda f, i: f(min(14, i.side // 2))),
    },
    "aggregates": {
        "dla": lambda f, i: f(i.n),
        **_on("cluster", "features growth_curve estimate_stickiness to_image"),
        **_on("picture", "from_image"),
        **_on("curves", "surface_fit"),
    },
    "networks": {
        "barw": lambda f, i: f(size=(2.6 * i.side,) * 2, rng=0),
        "Network": lambda f, i: f(i.network.nodes, i.network.edges),
        "concat": lambda f, i: f([i.network] * 2),
        **_on(
            "network", "loops features crossings split_crossings incidence laplacian to_networkx"
        ),
        **_on("network", "nesting_tree", weight="length"),
        **_on("network", "flow", pressures={0: 1, 9: 0}),
        **_on("network", "heat wave", times=10, initial={0: 1}),
        "combine_loops": lambda f, i: f(i.network, i.loops),
        **_on("loops", "fit_lengths"),
        "loop_distances": lambda f, i: f(i.loops[:300]),
        **_on("graph", "from_networkx"),
        **_on("picture", "from_image"),
    },
    "directions": {
        "watson": lambda f, i: f(i.n, 3),
        **dict.fromkeys(["harmonic_frame", "tight_frame"], lambda f, i: f(i.n, 3)),
        **_on("rods", "summary rayleigh bingham uniformity kuiper watson_u2 gine ajne", **RODS),
        **_on("rods", "frame_properties complete_frame directional_force", **RODS),
        **_on("rods", "watson_fit watson_mixture", **RODS),
        **_on("rods", "watson_density", director=[0, 70], kappa=8, **RODS),
        "local_order": lambda f, i: f(i.rods, radius=2 / i.side, **RODS),
    },
    "spheres": {
        "crystal": lambda f, i: f("fcc", round((i.n / 4) ** (1 / 3)), noise=0.05),
        "mackay": lambda f, i: f(int((0.3 * i.n) ** (1 / 3))),
        "supraparticle": lambda f, i: f(i.n, 0.3, sweeps=10),
        **_on("spheres", "bond_order summary"),
        **_on("disks", "psi"),
    },
    "learn": {
        **_on("order", "cluster embed compare_embeddings"),
        "Clusterer": lambda f, i: f(method="kmeans").fit(i.order),
        "Autoencoder": lambda f, i: f(steps=300).fit(i.order["q4", "q6", "w4", "w6"].to_numpy()),
        "Features": lambda f, i: f(ms.disks.summary).fit_transform(i.nested),
        "StructuralSums": lambda f, i: f().fit_transform(i.nested),
        "StickinessRegressor": lambda f, i: f().fit(i.clusters),
        "default_classifier": lambda f, i: f().fit(i.nested, i.nested["label"]),
        **_on("classes", "classification_report permutation_test"),
        **_on("sums", "accuracy_table", train_sizes=[2]),
        **_on("sums", "confusion_matrix pair_search splits", train_size=2),
        **_on("sums", "folds", n_folds=2),
    },
    "datasets": {
        "build": lambda f, i: i.build(i.folder / str(len(list(i.folder.iterdir())))),
        "scan": lambda f, i: f(i.dataset).collect(),
        **_on("dataset", "manifest"),
    },
    "plot": {
        **_on("disks", "disks"),
        **_on("disks", "flux", contrast=0.5),
        **_on("sums", "irregularity_plane"),
        **_on("confusion", "confusion"),
        "eisenstein": lambda f, i: f(4, pixels=i.side),
        **_on("cluster", "aggregate"),
        **_on("curves", "surface_area"),
        "network": lambda f, i: f(i.network, loops=i.loops),
        **_on("loops", "loop_gallery loop_lengths"),
        **_on("distances", "distances"),
        **_on("rods", "direction_histogram rose", **RODS),
        "rods": lambda f, i: f(i.rods, length=2 / i.side, **RODS),
        **_on("spheres", "cut"),
        **_on("order", "q4_q6 correlation"),
        **_on("order", "histogram", column="q6"),
        **_on("order", "scatter", x="q4", y="q6"),
        **_on("clustered", "embedding"),
    },
}


def _module(subject):
    return importlib.import_module(f"mesostruct.{subject}".rstrip("."))


JOBS = {
    f"{subject}.{name}".lstrip("."): _drawn(job) if subject == "plot" else job
    for subject, jobs in _SUBJECTS.items()
    for name, job in jobs.items()
}


def run(name, inputs):
    subject, _, function = name.rpartition(".")
    return JOBS[name](getattr(_module(subject), function), inputs)


def missing():
    """The public functions that have no job. Two only set and read the number of threads."""
    return {
        f"{subject}.{name}".lstrip(".")
        for subject in _SUBJECTS
        for name in _module(subject).__all__
        if inspect.isfunction(getattr(_module(subject), name))
    } - {*JOBS, "set_threads", "get_threads"}
