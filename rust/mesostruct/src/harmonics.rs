//! Spherical harmonics of unit vectors, one in each SIMD lane.

use fearless_simd::prelude::*;

use crate::simd::{Complexes, Term, splat};

/// `Y_lm` for 0 ≤ m ≤ l ≤ `degree`, without the Condon-Shortley sign, and scaled so that
/// `Σ_m Y_lm(a) conj Y_lm(b)` is the Legendre polynomial `P_l(a · b)`.
#[derive(Debug, Clone)]
pub struct Harmonics {
    degree: usize,
    /// The recurrence's two factors for each harmonic; for l = m, the step from m − 1.
    factors: Vec<[f64; 2]>,
}

impl Harmonics {
    pub fn new(degree: usize) -> Self {
        let factors = |(l, m): (usize, usize)| {
            let (l, m) = (l as f64, m as f64);
            if l == m {
                return [(1.0 - 0.5 / m.max(0.5)).sqrt().max(f64::from(m == 0.0)), 0.0];
            }
            let root = (l * l - m * m).sqrt();
            [(2.0 * l - 1.0) / root, -((l - 1.0) * (l - 1.0) - m * m).sqrt() / root]
        };
        Self { degree, factors: Self::orders(degree).map(factors).collect() }
    }

    /// Each (l, m), in the order of the sums.
    pub fn orders(degree: usize) -> impl Iterator<Item = (usize, usize)> {
        (0..=degree).flat_map(move |m| (m..=degree).map(move |l| (l, m)))
    }

    pub fn count(&self) -> usize {
        self.factors.len()
    }

    /// Adds `weight` times each harmonic to `sums`.
    #[inline(always)]
    pub fn add<S: Simd>(
        &self,
        simd: S,
        [x, y, z]: [S::f64s; 3],
        weight: S::f64s,
        sums: &mut [Term],
    ) {
        let (mut wave, mut first) = (Complexes::<S> { re: weight, im: splat(simd, 0.0) }, 0);
        for count in (1..=self.degree + 1).rev() {
            let (factors, sums) =
                (&self.factors[first..first + count], &mut sums[first..first + count]);
            wave = wave.scale(splat(simd, factors[0][0]));
            let (mut older, mut legendre) = (splat(simd, 0.0), splat(simd, 1.0));
            for l in 0..count {
                if l > 0 {
                    (older, legendre) =
                        (legendre, (z * factors[l][0]).mul_add(legendre, older * factors[l][1]));
                }
                let sum = sums[l].get(simd, 0);
                let (re, im) =
                    (wave.re.mul_add(legendre, sum.re), wave.im.mul_add(legendre, sum.im));
                sums[l].set(Complexes::<S> { re, im }, 0);
            }
            (wave, first) = (wave * Complexes { re: x, im: y }, first + count);
        }
    }
}
