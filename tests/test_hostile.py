"""Any table gets a finite answer or a ValueError from every feature function: no panic, no hang."""

import sys

import mesostruct as ms
import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from support import python

RODS = {"vector": ("u", "v")}


def network(table):
    ids = table["id"]
    return ms.networks.Network(
        table.drop("sample"),
        pl.DataFrame(
            {"u": pl.concat([ids, ids]), "v": pl.concat([ids.reverse(), ids.shift(1).fill_null(0)])}
        ),
    )


def solid(table):
    return table.with_columns(z="u", lz="lx")


JOBS = {
    **{
        name: getattr(ms.disks, name)
        for name in [
            "structural_sums",
            "irregularity",
            "summary",
            "pair_correlation",
            "structure_factor",
            "nearest_neighbors",
            "shrink_apart",
            "neighbor_radii",
        ]
    },
    "conductivity": lambda t: ms.disks.conductivity(t, contrast=0.5),
    "conductivity_series": lambda t: ms.disks.conductivity_series(t, contrast=0.5, order=3),
    "merged": lambda t: ms.disks.irregularity(t, overlaps="merge"),
    "from_window": lambda t: ms.disks.from_window(t, (9, 9)).select("x", "y", "kept_share"),
    "z_scores": lambda t: ms.disks.z_scores(t, simulations=5, rng=0),
    "random_walk": lambda t: ms.disks.random_walk(start=t, cycles=2, rng=0).select("x", "y"),
    **{f"aggregates.{name}": getattr(ms.aggregates, name) for name in ("features", "growth_curve")},
    "to_image": lambda t: pl.DataFrame({"pixels": ms.aggregates.to_image(t).sum()}),
    **{
        f"directions.{name}": lambda t, name=name: getattr(ms.directions, name)(t, **RODS)
        for name in [
            "summary",
            "rayleigh",
            "bingham",
            "uniformity",
            "kuiper",
            "watson_u2",
            "gine",
            "ajne",
            "frame_properties",
            "directional_force",
            "complete_frame",
            "watson_mixture",
            "watson_fit",
        ]
    },
    "local_order": lambda t: ms.directions.local_order(t, radius=2, angle="u", unit="radians"),
    **{
        f"bond_order {rule}": lambda t, rule=rule: ms.spheres.bond_order(solid(t), neighbors=rule)
        for rule in (ms.spheres.Sann(), ms.spheres.Voronoi(), ms.spheres.Cutoff(3))
    },
    "open spheres": lambda t: ms.spheres.summary(
        solid(t).drop("lx", "ly", "lz"), box="open", neighbors=ms.spheres.Voronoi()
    ),
    "psi": ms.spheres.psi,
    "networks.features": lambda t: ms.networks.features(ms.networks.split_crossings(network(t))),
    "minimum": lambda t: pl.DataFrame(
        ms.networks.loop_distances(ms.networks.loops(network(t), basis="minimum"), tolerance=0.1)
    ),
    "flow": lambda t: ms.networks.flow(network(t), pressures={0: 1}).edges,
    "stickiness": ms.aggregates.estimate_stickiness,
    "surface_fit": lambda t: pl.DataFrame(
        ms.aggregates.surface_fit(t.select(n="lx", stickiness="u", surface_area="v"), degree=1).coef
    ),
    "watson_density": lambda t: ms.directions.watson_density(t, director=(1, 0), kappa=3, **RODS),
    "crossings": lambda t: ms.networks.crossings(network(t)),
    "nesting_tree": lambda t: ms.networks.nesting_tree(
        ms.networks.split_crossings(network(t)), weight="length"
    ),
    "combine_loops": lambda t: (
        ms.networks.combine_loops(
            network(t), ms.networks.loops(network(t), basis="fundamental")
        ).loops
    ),
    "fit_lengths": lambda t: ms.networks.fit_lengths(t.with_columns(length="u"), min_length=1e-3),
    "heat": lambda t: ms.networks.heat(network(t), 1, initial="u"),
    "wave": lambda t: ms.networks.wave(network(t), 1, velocity="u"),
    "networkx": lambda t: (
        ms.networks.from_networkx(ms.networks.to_networkx(ms.networks.concat([network(t)]))).edges
    ),
    "reshape": lambda t: ms.unnest(ms.concat([ms.nest(t)] * 2)).drop("radius"),
    "shape": lambda t: ms.disks.rsa(2, 0.01, shape=t, rng=0).select("x", "y"),
    "lattice": lambda t: pl.DataFrame(
        np.abs(ms.lattice.eisenstein(4, t["x"], (t["lx"].sum(), t["ly"].sum())))
    ),
    "permutation_test": lambda t: ms.learn.permutation_test(
        t.select("u", "v", label=pl.col("id") % 2), permutations=9, rng=0
    ),
    "accuracy_table": lambda t: ms.learn.accuracy_table(
        t.select(e_2_re="u", e_2_im="v", label=pl.col("id") % 2), orders=[1], train_sizes=[2], rng=0
    ),
    "cluster": lambda t: ms.learn.cluster(t, n_clusters=1, columns=["x", "y"]),
}


@st.composite
def tables(draw):
    n = draw(st.sampled_from([0, 1, 2, 3, 7]))
    generator = np.random.default_rng(draw(st.integers(0, 99)))
    scale, kind = draw(
        st.sampled_from(
            [(1, pl.Float64)] * 2
            + [(1e-300, pl.Float64), (1e300, pl.Float64), (1, pl.Float32), (1, pl.Int16)]
        )
    )
    columns = {name: (generator.uniform(0, 9, n) * scale).tolist() for name in "xyuv"}
    columns |= {"radius": [0.3 * scale] * n, "lx": [9.0 * scale] * n, "ly": [9.0 * scale] * n}
    if n and draw(st.booleans()):
        columns[draw(st.sampled_from(list(columns)))][0] = draw(
            st.sampled_from([None, np.nan, np.inf, 0.0, -1.0, 1e300, 1e-300])
        )
    table = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.Float64)).cast(
        kind, strict=False
    )
    return table.with_columns(id=np.arange(n), sample=np.zeros(n, int))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", JOBS)
@settings(max_examples=60)
@given(table=tables())
def test_a_finite_answer_or_a_clear_error(name, table):
    try:
        found = JOBS[name](table)
    except ValueError as error:
        message = str(error)
    else:
        message = "an answer, which is finite"
        own = found.select(
            column.name
            for column in found
            if column.dtype.is_float()
            and (column.name not in table.columns or column.name == "radius")
        )
        assert all(column.is_finite().all() for column in own)
    assert len(message) > 15


PLOTS = {
    "disks": ms.plot.disks,
    "aggregate": ms.plot.aggregate,
    "network": lambda t, ax: ms.plot.network(network(t), color="length", ax=ax),
    "rose": lambda t, ax: ms.plot.rose(t, ax=ax, **RODS),
    "rods": lambda t, ax: ms.plot.rods(t, length=1, ax=ax, **RODS),
    "cut": lambda t, ax: ms.plot.cut(solid(t), ax=ax),
    "scatter": lambda t, ax: ms.plot.scatter(t, "x", "y", color="u", ax=ax),
    "histogram": lambda t, ax: ms.plot.histogram(t, "u", ax=ax),
    "correlation": ms.plot.correlation,
    "loop_lengths": lambda t, ax: ms.plot.loop_lengths(t.with_columns(length="u"), ax=ax),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::UserWarning")
@pytest.mark.parametrize("name", PLOTS)
@settings(max_examples=25)
@given(table=tables())
def test_a_plot_or_a_clear_error(name, table):
    try:
        drawn = PLOTS[name](table, ax=Figure().subplots())
    except ValueError as error:
        message = str(error)
    else:
        message = "axes with something on them" * drawn.has_data()
    assert len(message) > 15


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_requests_past_the_limits_are_refused_without_memory():
    code = """
        import resource
        ms.disks.rsa(9, 0.1)
        resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
        one, crystal = ms.disks.poisson(5), ms.spheres.crystal("fcc", 20)
        for job in [
            lambda: ms.disks.random_walk(10**12, 0.5),
            lambda: ms.disks.rsa(100, 0.5, samples=10**10),
            lambda: ms.disks.structural_sums(one, order=60),
            lambda: ms.disks.structure_factor(one, k_max=1e9),
            lambda: ms.disks.pair_correlation(one, bins=10**12),
            lambda: ms.lattice.sums((1, 1), 10**10),
            lambda: ms.aggregates.dla(10**10),
            lambda: ms.aggregates.to_image(one, spacing=1e-7),
            lambda: ms.networks.barw(size=(1e7, 1e7)),
            lambda: ms.networks.loop_distances(pl.DataFrame(dict.fromkeys("xy", [[0.0]] * 10**5))),
            lambda: ms.directions.watson(10**11, 1),
            lambda: ms.directions.harmonic_frame(10**11, 3),
            lambda: ms.spheres.crystal("fcc", 5000),
            lambda: ms.spheres.bond_order(crystal, neighbors=ms.spheres.Cutoff(500)),
            lambda: ms.spheres.mackay(10**5),
            lambda: ms.spheres.supraparticle(10**10, 0.5),
        ]:
            try:
                job()
            except ValueError:
                print(end=".")
    """
    assert python(code, timeout=60) == "." * 16
