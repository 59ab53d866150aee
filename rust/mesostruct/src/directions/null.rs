//! The distributions of the statistics under uniformity. Every tail falls as its statistic grows.

use std::cell::RefCell;
use std::f64::consts::PI;

use rustc_hash::FxHashMap;

use super::sobolev::{Kernel, gegenbauer, multiplicity};

/// The logarithm of the chance that a gamma variate of this `shape` exceeds `x`.
pub fn ln_gamma_tail(shape: f64, x: f64) -> f64 {
    if x <= 0.0 || shape == 1.0 {
        return -x.max(0.0);
    }
    // Past 1e7 the library's series is slow, and the cube root is as good as normal.
    let tail = if shape < 1e7 {
        statrs::function::gamma::gamma_ur(shape, x)
    } else {
        0.5 * libm::erfc(((x / shape).cbrt() - 1.0 + 1.0 / (9.0 * shape)) * (4.5 * shape).sqrt())
    };
    if tail > 1e-290 {
        return tail.min(1.0).ln();
    }
    (shape * x.ln() - x - libm::lgamma(shape) - (x - shape + 1.0).ln()).min(1e-290f64.ln())
}

/// The modified Rayleigh statistic, which is χ² to order 1/n².
pub fn modified_rayleigh(statistic: f64, n: f64, d: f64) -> f64 {
    statistic * (1.0 - 0.5 / n + statistic / (2.0 * n * (d + 2.0)))
}

/// The next term of the likelihood ratio mends the far tail of small samples.
pub fn ln_rayleigh_tail(statistic: f64, n: f64, d: f64) -> f64 {
    let cubic = statistic.powi(3) * (d + 8.0) / (3.0 * (n * (d + 2.0)).powi(2) * (d + 4.0));
    ln_gamma_tail(d / 2.0, f64::midpoint(modified_rayleigh(statistic, n, d), cubic))
}

/// Cosines between two uniform directions and their probabilities, for the midpoint rule.
fn quadrature(d: usize) -> Vec<(f64, f64)> {
    let angles = (0..4096).map(|k| PI * (f64::from(k) + 0.5) / 4096.0);
    let nodes: Vec<_> = angles.map(|angle| (angle.cos(), angle.sin().powi(d as i32 - 2))).collect();
    let total: f64 = nodes.iter().map(|node| node.1).sum();
    nodes.into_iter().map(|(t, weight)| (t, weight / total)).collect()
}

/// The weights of the harmonics of degree 1 to `degree` in a kernel.
pub fn expansion(kernel: Kernel, d: usize, degree: usize) -> Vec<f64> {
    let (function, mut weights) = (kernel.function(d), vec![0.0; degree]);
    for (t, chance) in quadrature(d) {
        let value = chance * function(t);
        weights.iter_mut().zip(gegenbauer(t, d)).for_each(|(weight, p)| *weight += value * p);
    }
    weights
}

/// The kernel at 1, its mean square and mean cube, and the mean of its product round a triangle.
fn kernel_moments(kernel: Kernel, d: usize) -> [f64; 4] {
    thread_local! {
        static KNOWN: RefCell<FxHashMap<(Kernel, usize), [f64; 4]>> = RefCell::default();
    }
    let compute = || {
        let (function, nodes) = (kernel.function(d), quadrature(d));
        let mean = |power| nodes.iter().map(|&(t, chance)| chance * function(t).powi(power)).sum();
        if let Kernel::Harmonic(k) = kernel {
            return [function(1.0), multiplicity(k, d), mean(3), multiplicity(k, d)];
        }
        // Rounding noise times a huge multiplicity would swamp the sum.
        let terms =
            expansion(kernel, d, 24).into_iter().zip(1..).filter(|term| term.0.abs() > 1e-13);
        [
            function(1.0),
            mean(2),
            mean(3),
            terms.map(|(weight, k)| weight.powi(3) * multiplicity(k, d)).sum(),
        ]
    };
    KNOWN.with_borrow_mut(|known| *known.entry((kernel, d)).or_insert_with(compute))
}

/// The tail of a Sobolev statistic, from the shifted gamma law that has its first three cumulants
/// at this very n.
pub fn ln_sobolev_tail(kernel: Kernel, statistic: f64, n: f64, d: usize) -> f64 {
    match (kernel, d) {
        (Kernel::Harmonic(1), _) | (Kernel::Harmonic(_), 2) => {
            return ln_rayleigh_tail(statistic, n, d as f64);
        }
        _ => {}
    }
    let [mean, square, cube, triangle] = kernel_moments(kernel, d);
    let variance = 2.0 * square * (n - 1.0) / n;
    let third = 4.0 * (n - 1.0) / (n * n) * (cube + 2.0 * (n - 2.0) * triangle);
    let scale = (third / (2.0 * variance)).max(0.05 * variance.sqrt());
    let shape = variance / (scale * scale);
    ln_gamma_tail(shape, (statistic - mean) / scale + shape)
}

/// Stephens' (1970) approximation, for √n V.
pub fn kuiper_tail(statistic: f64, n: f64) -> f64 {
    let v = statistic * (1.0 + 0.155 / n.sqrt() + 0.24 / n);
    let term = |k: i32| (f64::from(k) * v).powi(2);
    if v < 0.45 {
        1.0
    } else {
        (1..20).map(term).map(|x| 2.0 * (4.0 * x - 1.0) * (-2.0 * x).exp()).sum::<f64>().min(1.0)
    }
}

/// Stephens' (1970) approximation, for U².
pub fn watson_tail(statistic: f64, n: f64) -> f64 {
    let u = (statistic - 0.1 / n + 0.1 / (n * n)) * (1.0 + 0.8 / n);
    let term = |k: i32| -2.0 * (-1.0f64).powi(k) * (-2.0 * (f64::from(k) * PI).powi(2) * u).exp();
    if u < 0.005 { 1.0 } else { (1..30).map(term).sum::<f64>().min(1.0) }
}
