"""The default estimator of stickiness: a regression, with its interval and its scope."""

from dataclasses import dataclass, fields
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from .._types import Floats
from ._features import DENSITIES, NEIGHBORS

# The ends of a 90% interval.
_TAILS = (0.05, 0.95)


class Estimate(NamedTuple):
    """Stickiness with its interval, how unlike the calibration each cluster is (1 is the limit),
    and whether its k may be among the calibration's."""

    stickiness: Floats
    low: Floats
    high: Floats
    strangeness: Floats
    in_range: NDArray[np.bool_]


def resolution(n: Floats | float) -> Floats:
    """Below about this k, n particles are too few to screen each other, and their features are
    linear in k, not in its logarithm."""
    return np.asarray(0.7 / np.sqrt(n))


def _shapes(features: pl.DataFrame) -> tuple[Floats, Floats]:
    """Each cluster's rim share, about n^(−1/3), and features that settle as that goes to 0."""
    n = features["n"].to_numpy()
    rim = n ** (-1 / 3)
    # The radius never settles, so it counts for less and less.
    radius = np.log(features["radius_of_gyration"].to_numpy() / np.sqrt(n) + 0.01) * rim
    densities = np.log(np.column_stack(features[DENSITIES].get_columns()))
    local = np.column_stack(features[["diagonal_share", *NEIGHBORS[1:]]].get_columns())
    return rim, np.column_stack([densities, local, radius])


def _ridge(design: Floats, targets: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted ridge coefficients and leave-one-out predictions, at the best penalty."""
    left, values, right = np.linalg.svd(design * weights[:, None], full_matrices=False)
    projected = left.T @ (targets * weights)

    def left_out(penalty: float) -> Floats:
        kept = values**2 / (values**2 + penalty)
        return np.asarray((targets * weights - left @ (kept * projected)) / (1 - left**2 @ kept))

    penalty = min(
        values[0] ** 2 * np.logspace(-10, -1, 19), key=lambda p: np.abs(left_out(p)).sum()
    )
    coefficients = right.T @ (values / (values**2 + penalty) * projected)
    return coefficients, targets - left_out(penalty) / weights


@dataclass
class Calibration:
    """log(k + resolution) as a linear function of the features.

    Its coefficients vary smoothly with the cluster's size and compactness. All that it holds are
    arrays, so that it can be saved.
    """

    degrees: Floats
    sizes: Floats
    chances: Floats
    levels: Floats
    center: Floats
    spread: Floats
    compactness: Floats
    coefficients: Floats
    noise: Floats
    quantiles: Floats
    typical: Floats
    scatter: Floats
    whitening: Floats
    rival: Floats
    leeway: Floats
    midway: Floats
    rival_bounds: Floats

    @classmethod
    def fit(cls, features: pl.DataFrame, stickiness: Floats) -> Self:
        """Calibrate on clusters of known `stickiness`."""
        (rim, shapes), n = _shapes(features), features["n"].to_numpy()
        truth = np.log(stickiness + resolution(n))
        self = cls(*[np.empty(0)] * len(fields(cls)))
        # As many terms as the data can carry.
        rich = int(np.clip(np.log(len(n) / 30) / np.log(3.5), 0, 5))
        self.degrees = np.array([rich, min(rich, int(np.ceil(np.log10(n.max() / n.min()))), 3)])
        self.sizes = np.array([n.min(), n.max()])
        self.chances = np.array([stickiness.min(), stickiness.max()])
        self.levels = np.array([truth.min(), truth.max()])
        self.center, self.spread = shapes.mean(0), shapes.std(0) + 1e-12
        self.compactness = np.array([shapes[:, 0].min(), shapes[:, 0].max() + 1e-12])
        design, weights = self._design(rim, shapes), np.sqrt(n / n.max())
        for _ in range(3):
            self.coefficients, guess = _ridge(design, truth, weights)
            self.noise = self._spread_model(rim, guess, truth - guess)
            weights = np.exp(-self._place(rim, guess) @ self.noise)
        self.quantiles = np.quantile((truth - guess) * weights, _TAILS, method="weibull")

        place = self._place(rim, guess)
        self.typical = np.linalg.lstsq(place * weights[:, None], shapes * weights[:, None])[0]
        self.scatter = self._spread_model(rim, guess, shapes - place @ self.typical)
        deviations = self._deviations(rim, guess, shapes)
        covariance = np.cov(deviations.T) + 0.002 * np.eye(shapes.shape[1])
        self.whitening = np.linalg.inv(np.linalg.cholesky(covariance)).T
        # Few clusters say little about how far the next may stray.
        self.whitening /= (1.05 + 300 / len(n)) * np.linalg.norm(
            deviations @ self.whitening, axis=1
        ).max()
        self.rival, self.leeway = np.zeros_like(self.typical), np.zeros(place.shape[1])
        self.midway, self.rival_bounds = np.zeros(place.shape[1]), np.zeros((place.shape[1], 2))
        return self

    def exclude(self, own: pl.DataFrame, other: pl.DataFrame) -> None:
        """Learn to tell the features of an `other` model, with its `stickiness`, from its `own`.

        A test in the one direction where that model lies is far sharper than one in all. Small
        clusters of the two overlap, so it also learns what their k would be under the other.
        """
        rim, guess, unlike = self._locate(other)
        solve = np.linalg.pinv(place := self._place(rim, guess), rcond=1e-3)
        self.rival = solve @ (unlike / np.linalg.norm(unlike, axis=1, keepdims=True))
        self.midway = solve @ self._lean(rim, guess, unlike) / 2
        miss = np.log(other["stickiness"].to_numpy() + resolution(rim**-3)) - guess
        residuals = (miss - place @ (solve @ miss)) * rim**-1.5
        tails = np.outer(rim**1.5, np.quantile(residuals, _TAILS))
        self.rival_bounds = solve @ (miss[:, None] + tails)

        rim, guess, unlike = self._locate(own)
        lean, place = self._lean(rim, guess, unlike), self._place(rim, guess)
        self.leeway = self._spread_model(rim, guess, lean)
        self.leeway[0] += np.log((lean / np.exp(place @ self.leeway)).max())

    def predict(self, features: pl.DataFrame) -> Estimate:
        """The estimate for each cluster."""
        rim, guess, unlike = self._locate(features)
        place, lean = self._place(rim, guess), self._lean(rim, guess, unlike)
        noise, leeway = np.exp(place @ self.noise), np.exp(place @ self.leeway)
        offset = resolution(features["n"].to_numpy())

        def stickiness(change: Floats | float) -> Floats:
            return np.asarray(np.exp(np.minimum(guess + change, 1)) - offset)

        # A cluster that is nearer to the excluded model gets an interval that holds under both.
        rival = place @ self.rival_bounds * (lean > place @ self.midway)[:, None]
        low = stickiness(np.minimum(self.quantiles[0] * noise, rival[:, 0]))
        high = stickiness(np.maximum(self.quantiles[1] * noise, rival[:, 1]))
        least, most = self.chances
        # Noise may put a small k below 0, or a large one above 1.
        best = np.clip(stickiness(0), least / 2, 1)
        return Estimate(
            best,
            np.clip(low, 0, best),
            np.clip(high, best, 1),
            np.maximum(np.linalg.norm(unlike, axis=1), lean / leeway),
            (stickiness(8 * noise) > least / 2) & (stickiness(-8 * noise) < most * 1.5),
        )

    def _locate(self, features: pl.DataFrame) -> tuple[Floats, Floats, Floats]:
        """Rim shares, guesses, and whitened deviations from what is typical of those."""
        rim, shapes = _shapes(features)
        guess = self._design(rim, shapes) @ self.coefficients
        return rim, guess, self._deviations(rim, guess, shapes) @ self.whitening

    def _lean(self, rim: Floats, guess: Floats, unlike: Floats) -> Floats:
        """The part of each deviation that points to the excluded model."""
        towards = self._place(rim, guess) @ self.rival
        return np.asarray((unlike * towards).sum(1) / (np.linalg.norm(towards, axis=1) + 1e-12))

    def _terms(self, values: Floats, bounds: Floats, rim: Floats, degrees: Floats) -> Floats:
        """Chebyshev products in `values` and size, which stay level outside the calibration."""
        ends = self.sizes[::-1] ** (-1 / 3) + [0, 1e-12]
        u, v = np.interp(values, bounds, [-1, 1]), np.interp(rim, ends, [-1, 1])
        return np.asarray(chebyshev.chebvander2d(u, v, list(map(int, degrees))), dtype=float)

    def _design(self, rim: Floats, shapes: Floats) -> Floats:
        terms = self._terms(shapes[:, 0], self.compactness, rim, self.degrees)
        linear = np.column_stack([np.ones(len(rim)), (shapes - self.center) / self.spread])
        design = terms[:, :, None] * linear[:, None, :]
        # Smaller columns are penalised more, which keeps the features' coefficients smooth.
        design[:, :, 1:] *= 0.6 ** np.indices([int(d) + 1 for d in self.degrees]).sum(0).reshape(
            -1, 1
        )
        return np.asarray(design).reshape(len(rim), -1)

    def _place(self, rim: Floats, guess: Floats) -> Floats:
        return self._terms(guess, self.levels, rim, np.add(self.degrees, [1, 0]))

    def _spread_model(self, rim: Floats, guess: Floats, residuals: Floats) -> Floats:
        """Coefficients of the logarithm of the residuals' typical size."""
        sizes, place = np.abs(residuals) + 1e-6, self._place(rim, guess)
        solve = np.linalg.pinv(place)
        coefficients = solve @ np.log(sizes + 0.1 * sizes.mean(0))
        # A gamma regression with a logarithmic link, by Fisher scoring.
        for _ in range(30):
            coefficients += solve @ np.minimum(sizes / np.exp(place @ coefficients) - 1, 5)
        return np.asarray(coefficients)

    def _deviations(self, rim: Floats, guess: Floats, shapes: Floats) -> Floats:
        place = self._place(rim, guess)
        # A share cannot be known to better than a few particles.
        scatter = np.hypot(np.exp(place @ self.scatter), 5 * rim[:, None] ** 3)
        return np.asarray((shapes - place @ self.typical) / scatter)
