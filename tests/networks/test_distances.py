import mesostruct as ms
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist


def table(*loops):
    return pl.DataFrame(
        {"x": [z.real.tolist() for z in loops], "y": [z.imag.tolist() for z in loops]}
    )


def distance(a, b, **options):
    found = ms.networks.loop_distances(table(a, b), **options)
    assert found[0, 0] == found[1, 1] == 0
    assert found[0, 1] == found[1, 0]
    return found[0, 1]


def star(generator, n):
    angles = (np.arange(n) + generator.random(n)) * 2 * np.pi / n
    return generator.uniform(0.1, 1, n) * np.exp(1j * angles) + generator.normal(0, 0.1)


def plain_frechet(a, b):
    best = np.inf
    for shift in range(len(b)):
        gaps = np.abs(np.r_[a, a[0]][:, None] - np.r_[b[shift:], b[: shift + 1]])
        cost = np.full(np.add(gaps.shape, 1), np.inf)
        cost[0, 0] = 0
        for i, j in np.ndindex(gaps.shape):
            cost[i + 1, j + 1] = max(gaps[i, j], min(cost[i, j], cost[i, j + 1], cost[i + 1, j]))
        best = min(best, cost[-1, -1])
    return best


@given(st.integers(0, 999), st.integers(4, 30), st.integers(4, 30))
def test_discrete_distances_agree_with_their_definitions(seed, n, m):
    generator = np.random.default_rng(seed)
    a, b = star(generator, n), star(generator, m)
    gaps = cdist(np.c_[a.real, a.imag], np.c_[b.real, b.imag])
    assert distance(a, b, metric="hausdorff") == pytest.approx(
        max(gaps.min(0).max(), gaps.min(1).max())
    )
    assert distance(np.roll(a, seed)[::-1], np.roll(b, 3)) == pytest.approx(plain_frechet(a, b))


@given(st.integers(0, 999), st.sampled_from(["frechet", "hausdorff"]))
def test_continuous_distances_are_the_limit_of_subdivision(seed, metric):
    generator = np.random.default_rng(seed)
    a, b = star(generator, 7), star(generator, 9)
    fine = [np.linspace(z, np.roll(z, -1), 100, endpoint=False).T.ravel() for z in (a, b)]
    assert distance(a, b, metric=metric, tolerance=1e-5) == pytest.approx(
        distance(*fine, metric=metric), abs=0.01
    )


@pytest.mark.parametrize("metric", ["frechet", "hausdorff"])
def test_squares(metric):
    square = np.array([0, 1, 1 + 1j, 1j])
    subdivided = np.insert(square, 1, 0.5)[::-1]
    assert distance(square, subdivided, metric=metric) == 0.5
    assert distance(square, subdivided, metric=metric, tolerance=1e-9) < 2e-9
    assert distance(square, square + 3 + 4j, metric=metric) == 5
    assert distance(square, 3 * square + 7, metric=metric, align="center") == pytest.approx(2**0.5)
    assert distance(square, 3 * square + 7, metric=metric, align="scale") < 1e-15
