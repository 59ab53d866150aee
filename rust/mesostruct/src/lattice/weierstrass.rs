//! ℘ and `E_3` across SIMD lanes, from theta functions, and every `E_n` as a polynomial in them.

use std::f64::consts::{PI, TAU};

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use num_complex::Complex64;

use super::Lattice;
use crate::simd::{Complexes, LANES, level, sin_cos, sinh_cosh, splat};

/// This many periods from a row of poles, nothing varies any more in double precision.
const FLAT: f64 = 7.0;

/// With v = πz and c = cos 2v, θ₁(v) ∝ sin v · Q(c) and θ₂(v) ∝ cos v · Q(−c), where a cubic Q is
/// exact to rounding in a reduced basis. Then ℘ = e₁ + f² with f ∝ θ₂/θ₁, and `E_3` = −f f′ with
/// f′ ∝ θ₃θ₄/θ₁².
#[derive(Debug, Clone)]
pub struct Weierstrass {
    per_period: Complex64,
    tau: Complex64,
    /// The coefficients of Q.
    theta: [Complex64; 4],
    /// θ₃θ₄ as a quadratic in c², scaled for −f′.
    slope: [Complex64; 3],
    /// Makes f ≈ 1/z at the pole.
    residue: Complex64,
    e1: Complex64,
}

impl Weierstrass {
    pub fn new(lattice: &Lattice) -> Self {
        let nome = (Complex64::I * TAU * lattice.tau).exp();
        let [a, b, c] = [nome, nome.powu(3), nome.powu(6)];
        let theta = [1.0 - a - b + c, 2.0 * (b - a) + 4.0 * c, 4.0 * (b - c), -8.0 * c];
        let (even, odd) = (theta[0] + theta[2], theta[1] + theta[3]);
        let wave = PI / lattice.period;
        let d = nome.powu(4);
        let front = (wave * (even + odd)).powu(2) / (1.0 - 2.0 * a + 2.0 * d);
        let lambert: Complex64 =
            (1..9).map(|k| f64::from(k) * nome.powu(k) / (1.0 + nome.powu(k))).sum();
        Self {
            per_period: lattice.period.inv(),
            tau: lattice.tau,
            theta,
            slope: [1.0 + 2.0 * (a + d), -4.0 * a - 16.0 * d, 16.0 * d].map(|term| front * term),
            residue: wave * (even + odd) / (even - odd),
            e1: wave * wave * (2.0 / 3.0 + 16.0 * lambert),
        }
    }

    /// ℘(z) and `E_3(z)`; not finite on the lattice.
    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, simd: S, z: Complexes<S>) -> [Complexes<S>; 2] {
        let of = Complexes::splat;
        let z = z * of(simd, self.per_period);
        let rows = (z.im * (1.0 / self.tau.im)).round_ties_even();
        let (x, y) = (rows.mul_add(-self.tau.re, z.re), rows.mul_add(-self.tau.im, z.im));
        let (sin, cos) = sin_cos::<S>((x - x.round_ties_even()) * PI);
        let (sinh, cosh) = sinh_cosh::<S>(y.max(-FLAT).min(FLAT) * PI);
        let sine = Complexes::<S> { re: sin * cosh, im: cos * sinh };
        let cosine = Complexes::<S> { re: cos * cosh, im: -sin * sinh };

        let c = cosine.square_add(of(simd, Complex64::from(-0.5))).scale(splat(simd, 2.0));
        let square = c * c;
        let even = square.mul_add(of(simd, self.theta[2]), of(simd, self.theta[0]));
        let odd = c * square.mul_add(of(simd, self.theta[3]), of(simd, self.theta[1]));
        let over_theta = (sine * (even + odd)).recip();
        let f = cosine * of(simd, self.residue) * (even - odd) * over_theta;
        let slope = square.mul_add(of(simd, self.slope[2]), of(simd, self.slope[1]));
        let slope = slope.mul_add(square, of(simd, self.slope[0]));
        [f.square_add(of(simd, self.e1)), (f * over_theta) * (slope * over_theta)]
    }

    /// The Eisenstein function that `polynomial` stands for, at each of `points`.
    pub fn eisenstein(&self, polynomial: &Polynomial, points: &[Complex64]) -> Vec<Complex64> {
        dispatch!(level(), simd => evaluate(simd, self, polynomial, points))
    }
}

#[simd]
fn evaluate<S: Simd>(
    simd: S,
    weierstrass: &Weierstrass,
    polynomial: &Polynomial,
    points: &[Complex64],
) -> Vec<Complex64> {
    let mut values = points.to_vec();
    for chunk in values.chunks_mut(S::f64s::LEN) {
        let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
        for (lane, z) in chunk.iter().enumerate() {
            (re[lane], im[lane]) = (z.re, z.im);
        }
        let [wp, e3] = weierstrass.at(simd, Complexes::load(simd, &re, &im, 0));
        let [value] = polynomial.at(simd, [wp], [e3]);
        for (lane, z) in chunk.iter_mut().enumerate() {
            *z = Complex64::new(value.re[lane], value.im[lane]);
        }
    }
    values
}

/// `E_n` as a monic polynomial in ℘, times `E_3` if n is odd.
#[derive(Debug, Clone)]
pub struct Polynomial {
    odd: bool,
    /// Constant term first.
    coefficients: Vec<Complex64>,
}

impl Polynomial {
    /// `E_2` to `E_n`, from `E_{n+1}` = −`E_n`′/n and the differential equation of ℘.
    pub fn up_to(lattice: &Lattice, n: usize) -> Vec<Self> {
        let [s2, s4, s6] = [2, 4, 6].map(|n| lattice.sum(n));
        let mut all = vec![Self { odd: false, coefficients: vec![s2, Complex64::ONE] }];
        for n in 2..n {
            let Self { odd, coefficients } = &all[n - 2];
            let length = if *odd { coefficients.len() + 2 } else { coefficients.len() - 1 };
            let mut next = vec![Complex64::ZERO; length];
            for (k, c) in coefficients.iter().enumerate() {
                let (c, twice) = (c / n as f64, 2.0 * k as f64);
                if *odd {
                    next[k + 2] += (3.0 + twice) * c;
                    next[k] -= 15.0 * (1.0 + twice) * s4 * c;
                }
                if k > 0 {
                    next[k - 1] += twice * c * if *odd { -35.0 * s6 } else { Complex64::ONE };
                }
            }
            all.push(Self { odd: !odd, coefficients: next });
        }
        all
    }

    /// The value at `V` vectors of points, given ℘ and `E_3` there.
    #[inline(always)]
    pub(crate) fn at<S: Simd, const V: usize>(
        &self,
        simd: S,
        wp: [Complexes<S>; V],
        e3: [Complexes<S>; V],
    ) -> [Complexes<S>; V] {
        let mut values = wp;
        match self.coefficients.as_slice() {
            // From degree 2 on, the term after the leading one is always zero.
            [rest @ .., first, _, _] => {
                for v in 0..V {
                    values[v] = wp[v].square_add(Complexes::splat(simd, *first));
                }
                for &c in rest.iter().rev() {
                    for v in 0..V {
                        values[v] = values[v].mul_add(wp[v], Complexes::splat(simd, c));
                    }
                }
            }
            [constant, _] => {
                for v in 0..V {
                    values[v] = wp[v] + Complexes::splat(simd, *constant);
                }
            }
            _ => return e3,
        }
        if self.odd {
            for v in 0..V {
                values[v] = values[v] * e3[v];
            }
        }
        values
    }
}
