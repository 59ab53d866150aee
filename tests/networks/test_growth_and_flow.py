import mesostruct as ms
import numpy as np
import polars as pl
import pytest
import shapely
from mesostruct.networks import Network, _flow
from scipy.linalg import expm
from scipy.sparse.linalg import spsolve
from support import network_of, voronoi

GROWTHS = [
    {},
    {"radius": 40, "tips": 7},
    {"size": (40, 40), "branching": 0.9, "turn": 2.0},
    {"size": (40, 40), "annihilation_radius": 0.5, "branching": 0.4},
    {"size": (40, 40), "turn": 0, "branch_angle": np.pi / 2, "tips": [(20, 20, 0)]},
    {"radius": 300, "step": 5, "annihilation_radius": 40, "field": lambda x, y: (x, y)},
]


@pytest.mark.parametrize("options", GROWTHS)
def test_no_two_edges_cross(options):
    network = ms.networks.barw(samples=4, rng=0, **options)
    assert ms.networks.crossings(network).is_empty()
    one = network.sample(3)
    lines = shapely.multilinestrings(one.nodes["x", "y"].to_numpy()[one.edges["u", "v"].to_numpy()])
    assert lines.is_simple


@pytest.mark.parametrize("join", [True, False])
def test_terminations_are_branchings_and_one(join):
    network = ms.networks.barw(join=join, rng=1)
    kinds = dict(network.nodes["kind"].value_counts().rows())
    assert sum(kinds.get(k, 0) for k in ("joined", "stopped", "boundary")) == kinds["branch"] + 1
    assert (network.edges.height > network.nodes.height) == join
    if not join:
        assert network.edges["length"].to_numpy() == pytest.approx(1)
        births = network.nodes["birth"].to_numpy()[network.edges["u", "v"].to_numpy()]
        assert (np.diff(births) == 1).all()


def test_young_runs_are_redrawn_unless_kept():
    sizes = [
        ms.networks.barw(samples=200, max_steps=200, rng=2, **o)
        .nodes["sample"]
        .value_counts()["count"]
        for o in ({}, {"min_nodes": 0})
    ]
    assert sizes[0].min() >= 280
    assert 0.03 < (sizes[1] < 280).mean() < 0.25


def test_a_field_steers():
    straight = ms.networks.barw(turn=0, branching=0, size=(10.5, 4), rng=0).nodes
    assert straight["x", "y"].rows() == [(k, 2) for k in range(11)]
    steered = ms.networks.barw(
        radius=200, field=(0, 1), field_strength=0.3, max_steps=60, rng=0
    ).nodes
    assert steered["y"].mean() > 25
    assert "growing" in steered["kind"]


@pytest.mark.parametrize(
    "options",
    [
        {"branching": 2},
        {"size": (1e6, 1e6)},
        {"tips": [(-1, 0, 0)]},
        {"branching": 1e-9, "turn": 0, "size": (9, 900)},
    ],
)
def test_growth_that_cannot_be(options):
    with pytest.raises(ValueError, match=r"must be|died out"):
        ms.networks.barw(**options)


def test_the_appendix_example():
    network = network_of(
        [(0, 1), (1, 0), (0, -1), (2, 1), (2, -1)],
        [(0, 2), (1, 0), (2, 1), (1, 3), (4, 3), (1, 4)],
        length=[1] * 6,
    )
    matrix = [
        [-1, 1, 0, 0, 0, 0],
        [0, -1, 1, -1, 0, -1],
        [1, 0, -1, 0, 0, 0],
        [0, 0, 0, 1, 1, 0],
        [0, 0, 0, 0, -1, 1],
    ]
    assert ms.networks.incidence(network).toarray().tolist() == matrix
    assert ms.networks.laplacian(network).toarray()[:2].tolist() == [
        [2, -1, -1, 0, 0],
        [-1, 4, -1, -1, -1],
    ]
    solved = ms.networks.flow(network, sources={0: 3, 4: -3})
    assert solved.edges["flow"].to_list() == pytest.approx([1, -2, 1, 1, -1, 2])
    assert solved.nodes["pressure"].to_list() == pytest.approx([2, 0, 1, -1, -2])


@pytest.mark.parametrize("decades", [0, 10])
def test_flow_is_conserved(decades):
    graph, generator = voronoi(3000, 0), np.random.default_rng(0)
    conductivity = 10 ** generator.uniform(0, decades, graph.edges.height)
    network = Network(graph.nodes, graph.edges.with_columns(conductivity=conductivity))
    sources = generator.normal(size=network.nodes.height)
    sources -= sources.mean()
    solved = ms.networks.flow(network, sources=sources)
    assert (
        np.abs(ms.networks.incidence(network) @ solved.edges["flow"].to_numpy() + sources).max()
        < 1e-10
    )
    if not decades:
        pressure = solved.nodes["pressure"].to_numpy()
        expected = spsolve(ms.networks.laplacian(network)[1:, 1:], sources[1:])
        np.testing.assert_allclose(pressure[1:] - pressure[0], expected, atol=1e-7)


def test_fixed_pressures_and_components():
    network = network_of(
        [(0, 0), (1, 0), (3, 0), (5, 5), (6, 5)], [(0, 1), (1, 2), (1, 2), (3, 4), (4, 4)]
    )
    solved = ms.networks.flow(network, pressures={0: 12, 2: 10}, sources={3: 1, 4: -1})
    assert solved.edges["flow"].to_list() == pytest.approx([1, 0.5, 0.5, 1, 0])
    assert solved.nodes["pressure"].to_list() == pytest.approx([12, 11, 10, 0.5, -0.5])
    assert "flow" not in network.edges.columns
    with pytest.raises(ValueError, match="add up to 1, not 0, in the component of 3 nodes"):
        ms.networks.flow(network, sources={0: 1, 4: -1})
    with pytest.raises(ValueError, match="sources names 9"):
        ms.networks.flow(network, sources={9: 1})


@pytest.mark.parametrize("dense", [1000, 0], ids=["eigenvectors", "series"])
def test_heat_and_waves_agree_with_the_matrix_exponential(dense, monkeypatch):
    monkeypatch.setattr(_flow, "_DENSE", dense)
    network = ms.networks.barw(size=(15, 15), rng=0)
    rates = ms.networks.laplacian(network).toarray()
    n = len(rates)
    p, v, q = np.random.default_rng(0).normal(size=(3, n))
    zero, source = np.zeros((n, n)), q[:, None]
    heat = np.block([[-rates, source], [np.zeros(n + 1)]])
    wave = np.block([[zero, np.eye(n), 0 * source], [-rates, zero, source], [np.zeros(2 * n + 1)]])
    for found, system, start in (
        (ms.networks.heat(network, [0, 90], initial=p, sources=q), heat, np.r_[p, 1]),
        (
            ms.networks.wave(network, [0, 90], initial=p, velocity=v, sources=q),
            wave,
            np.r_[p, v, 1],
        ),
    ):
        assert found.columns == ["sample", "id", "time", "value"]
        np.testing.assert_allclose(
            found["value"], np.r_[p, (expm(90 * system) @ start)[:n]], atol=1e-8
        )
    assert found.filter(pl.col("time") == 0).height == n
