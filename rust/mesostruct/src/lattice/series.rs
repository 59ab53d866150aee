//! `E_n` from its defining sum, row by row: accurate at every degree and in every cell.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::Lattice;

/// Lattice points summed one by one on each side of a row's middle.
const DIRECT: i32 = 9;

/// Bernoulli numbers `B_2j`.
const BERNOULLI: [f64; 7] =
    [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0, 7.0 / 6.0];

/// One Eisenstein function, in the lattice's own unit.
#[derive(Debug, Clone)]
pub struct Series {
    lattice: Lattice,
    n: u32,
    /// The Euler–Maclaurin corrections to a row's tail.
    tail: [f64; 7],
    /// The Fourier coefficients of a half-plane of rows, by Lipschitz' formula.
    fourier: Vec<Complex64>,
}

impl Series {
    pub fn new(lattice: &Lattice, n: usize) -> Self {
        let degree = n as f64;
        let (mut tail, mut factor) = (BERNOULLI, degree / 2.0);
        for (term, k) in tail.iter_mut().zip((2..).step_by(2).map(f64::from)) {
            *term *= factor;
            factor *= (degree + k - 1.0) * (degree + k) / ((k + 1.0) * (k + 2.0));
        }
        let nome = (Complex64::I * TAU * lattice.tau).exp();
        let front = (-Complex64::I).powu(n as u32) * (1..n).fold(TAU, |f, k| f * TAU / k as f64);
        let fourier = (1..=8 + n as u32 / 2)
            .map(|k| front * f64::from(k).powi(n as i32 - 1) / (1.0 - nome.powu(k)))
            .collect();
        Self { lattice: *lattice, n: n as u32, tail, fourier }
    }

    /// `E_n(z)`, without the term of a pole that `z` lies on exactly.
    pub fn at(&self, z: Complex64) -> Complex64 {
        self.without(z, |offset| offset == Complex64::ZERO)
    }

    /// `E_n(z)`, less the terms that `skip` picks by their z − ω, given in shortest periods.
    pub fn without(&self, z: Complex64, mut skip: impl FnMut(Complex64) -> bool) -> Complex64 {
        let Lattice { period, tau, shape_term, .. } = self.lattice;
        let z = self.lattice.centered(z / period);
        let mut sum = self.row(z, &mut skip);
        for (side, sign) in [(1.0, 1.0), (-1.0, self.parity())] {
            let mut z = side * z + tau;
            // Nearer rows would make the Fourier series cancel.
            while z.im < 1.0 {
                sum += self.row(side * (z - z.re.round()), &mut skip);
                z += tau;
            }
            let wave = (Complex64::I * TAU * z).exp();
            sum += sign * self.fourier.iter().rfold(Complex64::ZERO, |sum, c| (sum + c) * wave);
        }
        sum * period.inv().powu(self.n) + if self.n == 2 { shape_term } else { Complex64::ZERO }
    }

    fn parity(&self) -> f64 {
        if self.n.is_multiple_of(2) { 1.0 } else { -1.0 }
    }

    /// The sum of `(z + k)⁻ⁿ` over all integers k.
    fn row(&self, z: Complex64, mut skip: impl FnMut(Complex64) -> bool) -> Complex64 {
        let mut sum = self.beyond(z) + self.parity() * self.beyond(-z);
        for k in -DIRECT..=DIRECT {
            let offset = z + f64::from(k);
            if !skip(offset) {
                sum += offset.inv().powu(self.n);
            }
        }
        sum
    }

    fn beyond(&self, z: Complex64) -> Complex64 {
        let first = z + f64::from(DIRECT + 1);
        let inverse = first.inv();
        let square = inverse * inverse;
        let corrections = self.tail.iter().rfold(Complex64::ZERO, |sum, c| sum * square + c);
        inverse.powu(self.n) * (first / f64::from(self.n - 1) + 0.5 + inverse * corrections)
    }
}
