//! Sobolev statistics: (1/n) Σ ψ(xᵢ · xⱼ) over all pairs, for a kernel ψ of mean zero.

use std::f64::consts::PI;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Directions;
use super::sample::Block;
use crate::error::within;
use crate::harmonics::Harmonics;
use crate::simd::{Complexes, Term, level, load};
use crate::{Progress, Result};

/// Up to this many rows, pairs are visited one by one.
const MAX_PAIRED: usize = 10_000;

/// Larger samples on the sphere expand the kernel to this degree.
const SERIES: usize = 64;

/// A kernel, as a function of the cosine between two directions.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kernel {
    /// The harmonics of one degree: χ² in large samples, with their number as degrees of freedom.
    Harmonic(usize),
    Gine,
    Ajne,
}

/// The number of independent harmonics of degree `k` in `d` dimensions.
pub fn multiplicity(k: usize, d: usize) -> f64 {
    let ratio = (2 * k + d - 2) as f64 / k as f64;
    (1..k).fold(ratio, |count, j| count * (d - 2 + j) as f64 / j as f64)
}

/// The Gegenbauer polynomials of degree 1, 2, … at `t`, scaled to 1 at 1.
pub fn gegenbauer(t: f64, d: usize) -> impl Iterator<Item = f64> {
    let next = move |&(k, older, value): &(f64, f64, f64)| {
        let shifted = k + d as f64 - 2.0;
        Some((k + 1.0, value, ((k + shifted) * t * value - k * older) / shifted))
    };
    std::iter::successors(Some((1.0, 1.0, t)), next).map(|state| state.2)
}

impl Kernel {
    pub fn function(self, d: usize) -> impl Fn(f64) -> f64 + Sync {
        let half = d as f64 / 2.0;
        let factor = match self {
            Self::Harmonic(k) => multiplicity(k, d),
            _ => {
                (2.0 * half - 1.0) / 4.0
                    * (2.0 * (libm::lgamma(half - 0.5) - libm::lgamma(half))).exp()
            }
        };
        move |t| match self {
            Self::Harmonic(k) => factor * gegenbauer(t, d).nth(k - 1).unwrap_or(0.0),
            Self::Gine => 0.5 - factor * (1.0 - t * t).max(0.0).sqrt(),
            Self::Ajne => 0.25 - t.clamp(-1.0, 1.0).acos() / (2.0 * PI),
        }
    }

    /// The statistic, beyond the circle.
    pub fn statistic(self, directions: &Directions, progress: &Progress) -> Result<f64> {
        let (d, function) = (directions.dimension(), self.function(directions.dimension()));
        if d > 3 || directions.rows() <= MAX_PAIRED {
            return over_pairs(directions, function, progress);
        }
        // The degrees left out add their mean under uniformity, which errs by under 0.01.
        let (powers, weights) = (
            harmonic_powers(directions, SERIES, progress)?,
            super::null::expansion(self, d, SERIES),
        );
        Ok(function(1.0)
            + (1..=SERIES)
                .map(|k| weights[k - 1] * (powers[k - 1] - multiplicity(k, d)))
                .sum::<f64>())
    }
}

/// The sum of `function` of each pair's cosine, by their weights, over n.
fn over_pairs(
    directions: &Directions,
    function: impl Fn(f64) -> f64,
    progress: &Progress,
) -> Result<f64> {
    let (d, n) = (
        directions.dimension(),
        within(
            "in more than 3 dimensions, the number of rows",
            directions.rows(),
            1..=10 * MAX_PAIRED,
        )?,
    );
    let (vectors, mut sum) = (directions.unit_vectors(), 0.0);
    for i in 0..n {
        progress.check()?;
        let (x, share) = (&vectors[i * d..][..d], directions.count(i) / directions.total());
        sum += share * directions.count(i) * function(1.0);
        for (j, y) in vectors.chunks_exact(d).take(i).enumerate() {
            // Rounding in the cosine of two equal vectors would be magnified to 1e-8 in their angle.
            let t = crate::vector::inner(x, y);
            let t = if t.abs() > 1.0 - 1e-15 { t.signum() } else { t };
            sum += 2.0 * share * directions.count(j) * function(t);
        }
    }
    Ok(sum)
}

/// The statistic of [`Kernel::Harmonic`] for each degree from 1 to `degree`, on the circle or the
/// sphere.
pub fn harmonic_powers(
    directions: &Directions,
    degree: usize,
    progress: &Progress,
) -> Result<Vec<f64>> {
    let (d, n) = (directions.dimension(), directions.total());
    let mut powers = vec![0.0; degree];
    if d == 2 {
        let sums = directions.sums(
            2 * degree,
            progress,
            |block, sums| dispatch!(level(), simd => on_circle(simd, block, sums)),
        )?;
        powers
            .iter_mut()
            .zip(sums.chunks(2))
            .for_each(|(power, z)| *power = (z[0] * z[0] + z[1] * z[1]) / n);
    } else {
        let harmonics = Harmonics::new(degree);
        let add = |block: &Block, sums: &mut [f64]| dispatch!(level(), simd => on_sphere(simd, &harmonics, block, sums));
        let sums = directions.sums(2 * harmonics.count(), progress, add)?;
        for ((l, m), z) in Harmonics::orders(degree).zip(sums.chunks(2)).skip(1) {
            powers[l - 1] += (z[0] * z[0] + z[1] * z[1]) / n * if m == 0 { 1.0 } else { 2.0 };
        }
    }
    powers.iter_mut().zip(1..).for_each(|(power, k)| *power *= multiplicity(k, d));
    Ok(powers)
}

#[simd]
fn on_circle<S: Simd>(simd: S, block: &Block, sums: &mut [f64]) {
    // Four degrees at a time, whose sums stay in registers.
    for (group, sums) in sums.chunks_mut(8).enumerate() {
        let mut totals = [Complexes::splat(simd, 0.0.into()); 4];
        for at in (0..block.width).step_by(S::f64s::LEN) {
            let z = Complexes::load(simd, block.axis(0), block.axis(1), at);
            let (mut wave, square) = (z.scale(load(simd, block.weights(), at)), z * z);
            for _ in 0..group {
                wave = wave * (square * square);
            }
            for total in &mut totals {
                (*total, wave) = (*total + wave, wave * z);
            }
        }
        for (sum, total) in sums.chunks_mut(2).zip(totals) {
            (sum[0], sum[1]) = (sum[0] + total.sum().re, sum[1] + total.sum().im);
        }
    }
}

#[simd]
fn on_sphere<S: Simd>(simd: S, harmonics: &Harmonics, block: &Block, sums: &mut [f64]) {
    let mut lanes = vec![Term::default(); harmonics.count()];
    for at in (0..block.width).step_by(S::f64s::LEN) {
        let vector = [
            load(simd, block.axis(0), at),
            load(simd, block.axis(1), at),
            load(simd, block.axis(2), at),
        ];
        harmonics.add(simd, vector, load(simd, block.weights(), at), &mut lanes);
    }
    for (sum, part) in sums.iter_mut().zip(lanes.iter().flat_map(|lanes| &lanes.0)) {
        *sum += part.iter().sum::<f64>();
    }
}
