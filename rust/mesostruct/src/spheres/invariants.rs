//! Steinhardt's rotation invariants `q_l` and `w_l` of sums of harmonics.

use fearless_simd::prelude::*;

use crate::harmonics::Harmonics;
use crate::simd::{Term, splat};

/// A `q_l` below this is rounding noise: it is returned as 0, and so is its `w_l`, which is 0/0.
const NOISE: f64 = 1e-10;

/// The places of three harmonics, and the factor of their product.
type Triple = ([usize; 3], f64);

pub struct Invariants {
    /// For each degree: where its harmonics m = 0…l are, and the terms of its `w_l`.
    degrees: Vec<(Vec<usize>, Vec<Triple>)>,
}

/// Wigner's 3j symbol (l l l; a b −a−b), by Racah's formula.
fn wigner(l: i32, a: i32, b: i32) -> f64 {
    let factorial = |n: i32| (1..=n).map(f64::from).product::<f64>();
    let front = factorial(l).powi(3) / factorial(3 * l + 1)
        * [a, b, a + b].map(|m| factorial(l + m) * factorial(l - m)).iter().product::<f64>();
    let term = |k: i32| {
        let parts = [k, l - k, l - a - k, l + b - k, a + k, k - b];
        if parts.iter().any(|&n| n < 0) {
            0.0
        } else {
            (-1.0f64).powi(k) / parts.map(factorial).iter().product::<f64>()
        }
    };
    (-1.0f64).powi(a + b) * front.sqrt() * (0..=l).map(term).sum::<f64>()
}

impl Invariants {
    pub fn new(degrees: &[usize], highest: usize) -> Self {
        let table = |&l: &usize| {
            let places: Vec<_> = Harmonics::orders(highest)
                .zip(0..)
                .filter(|found| found.0.0 == l)
                .map(|found| found.1)
                .collect();
            // One term for each set of triples that permutation and negation turn into each other.
            let pairs = (0..=l)
                .flat_map(|a| (0..=a.min(l - a)).map(move |b| (a, b)))
                .filter(|_| l % 2 == 0);
            let term = |(a, b): (usize, usize)| {
                let count = if a == 0 {
                    1.0
                } else if b == 0 || a == b {
                    6.0
                } else {
                    12.0
                };
                (
                    [places[a], places[b], places[a + b]],
                    count * (-1.0f64).powi((a + b) as i32) * wigner(l as i32, a as i32, b as i32),
                )
            };
            let terms = pairs.map(term).collect();
            (places, terms)
        };
        Self { degrees: degrees.iter().map(table).collect() }
    }

    /// `q_l` for every degree, and `w_l` for the even ones.
    pub fn count(&self) -> usize {
        self.degrees.len() + self.degrees.iter().filter(|degree| !degree.1.is_empty()).count()
    }

    /// Writes them at the start of the rows, `stride` long, of the particles in the lanes.
    #[inline(always)]
    pub fn write<S: Simd>(&self, simd: S, sums: &[Term], rows: &mut [f64], stride: usize) {
        let mut column = self.degrees.len();
        for (k, (places, terms)) in self.degrees.iter().enumerate() {
            let (mut square, mut cubic) = (splat(simd, 0.0), splat(simd, 0.0));
            for (m, &place) in places.iter().enumerate() {
                square += sums[place].get(simd, 0).norm_sqr() * if m == 0 { 1.0 } else { 2.0 };
            }
            for &([a, b, c], factor) in terms {
                cubic +=
                    (sums[a].get(simd, 0) * sums[b].get(simd, 0) * sums[c].get(simd, 0).conj()).re
                        * factor;
            }
            let (q, zero) = (square.sqrt(), splat(simd, 0.0));
            let (w, q) = (
                q.simd_gt(NOISE).select(cubic / (square * q), zero),
                q.simd_gt(NOISE).select(q, zero),
            );
            for (lane, row) in rows.chunks_mut(stride).take(S::f64s::LEN).enumerate() {
                row[k] = q[lane];
                if !terms.is_empty() {
                    row[column] = w[lane];
                }
            }
            column += usize::from(!terms.is_empty());
        }
    }
}
