//! The Watson distribution: density ∝ exp(κ ⟨z, x⟩²).

use libm::lgamma;

use super::moments::extremes;
use super::{Directions, MAX_DIMENSION};
use crate::error::within;
use crate::vector::{inner, normalize};
use crate::{Result, Stream};

/// The largest |κ|, which fits give to directions that do not scatter at all.
pub(super) const MAX_KAPPA: f64 = 1e12;

/// A Watson distribution: round an axis for κ > 0, and round the plane normal to it for κ < 0.
///
/// ```
/// let uniform = mesostruct::directions::Watson::new(&[0.0, 0.0, 2.0], 0.0)?;
/// assert_eq!(uniform.ln_density(&[1.0, 0.0, 0.0]), 0.0);
/// # Ok::<(), mesostruct::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Watson {
    director: Vec<f64>,
    kappa: f64,
    /// The logarithm of the density where it is largest.
    peak: f64,
}

/// log ₁F₁(a, b, x) − x, for 0 < a < b and x ≥ 0.
fn ln_kummer(a: f64, b: f64, x: f64) -> f64 {
    let (mut sum, mut term, mut k, large) = (1.0f64, 1.0f64, 0.0, x > 45.0 + 4.0 * b);
    let mut scale = if large { lgamma(b) - lgamma(a) + (a - b) * x.ln() } else { -x };
    while term.abs() > 1e-17 * sum || (!large && k < x) {
        term *= if large {
            (b - a + k) * (1.0 - a + k) / ((k + 1.0) * x)
        } else {
            (a + k) * x / ((b + k) * (k + 1.0))
        };
        (sum, k) = (sum + term, k + 1.0);
        if sum > 1e100 {
            (scale, term, sum) = (scale + sum.ln(), term / sum, 1.0);
        }
    }
    scale + sum.ln()
}

/// Kummer's a and b. By his transformation, a girdle is a pole with the roles of sin² and cos²
/// exchanged.
fn parameters(d: usize, girdle: bool) -> (f64, f64) {
    (if girdle { (d - 1) as f64 / 2.0 } else { 0.5 }, d as f64 / 2.0)
}

/// The mean squared sine of the angle from the mode, at |κ| = `x`.
fn spread((a, b): (f64, f64), x: f64) -> f64 {
    (b - a) / b * (ln_kummer(a, b + 1.0, x) - ln_kummer(a, b, x)).exp()
}

/// The |κ| that has this `spread`, by Newton's method from Sra and Karp's (2013) bound.
pub(super) fn concentration(d: usize, girdle: bool, wanted: f64) -> f64 {
    let ((a, b), s) = (parameters(d, girdle), wanted.max(1e-15));
    let product = s * (1.0 - s);
    let mut x = ((b - a - s * b) / (2.0 * product)
        * (1.0 + (1.0 + 4.0 * (b + 1.0) * product / (a * (b - a))).sqrt()))
    .max(0.0);
    for _ in 0..20 * usize::from(x > 1e-6) {
        let found = spread((a, b), x);
        // The variance of the squared sine, which cancels when x is large.
        let slope =
            if x > 1e5 { found / x } else { found * (1.0 - found) + (a - b + b * found) / x };
        let step = ((found - s) / slope).clamp(-x / 2.0, x);
        x += step;
        if step.abs() < 1e-7 * x {
            break;
        }
    }
    x.min(MAX_KAPPA)
}

impl Watson {
    /// The distribution round `director`, which may have any length.
    ///
    /// # Errors
    /// If that is zero or not of 2 to 1,024 components, or |κ| is above 10¹².
    pub fn new(director: &[f64], kappa: f64) -> Result<Self> {
        within("the director's dimension", director.len(), 2..=MAX_DIMENSION)?;
        let unit = Directions::from_vectors(director.chunks(1).collect());
        unit.map_err(|_| crate::Error::argument("the director", director, "finite, and not zero"))?;
        // Not in SIMD, as samples must have the same bits everywhere.
        let most = crate::vector::largest(director);
        let mut director: Vec<_> = director.iter().map(|x| x / most).collect();
        normalize(&mut director);
        Ok(Self::of(director, within("kappa", kappa, -MAX_KAPPA..=MAX_KAPPA)?))
    }

    pub(super) fn of(director: Vec<f64>, kappa: f64) -> Self {
        let (a, b) = parameters(director.len(), kappa < 0.0);
        Self { director, kappa, peak: -ln_kummer(a, b, kappa.abs()) }
    }

    /// The most likely distribution, given the lower triangle of the scatter matrix.
    pub(super) fn fit(scatter: &[f64]) -> Self {
        let [(least, normal), (most, axis)] = extremes(scatter);
        let d = axis.len();
        let pole = Self::of(axis, concentration(d, false, 1.0 - most));
        // In the plane a girdle is a pole too.
        if d == 2 {
            return pole;
        }
        let girdle = Self::of(normal, -concentration(d, true, least));
        if girdle.peak + girdle.kappa * least > pole.peak + pole.kappa * (most - 1.0) {
            girdle
        } else {
            pole
        }
    }

    /// The unit vector z.
    pub fn director(&self) -> &[f64] {
        &self.director
    }

    /// The concentration κ.
    pub fn kappa(&self) -> f64 {
        self.kappa
    }

    /// The angle, in radians, whose squared sine is the mean of that from the axis or the plane.
    pub fn width(&self) -> f64 {
        spread(parameters(self.director.len(), self.kappa < 0.0), self.kappa.abs()).sqrt().asin()
    }

    /// The log-density is `offset + κ ⟨z, x⟩²`.
    pub(super) fn offset(&self) -> f64 {
        self.peak - self.kappa.max(0.0)
    }

    /// The logarithm of the density at the unit vector `x`, against the uniform distribution.
    ///
    /// # Panics
    /// If `x` is not as long as the director.
    pub fn ln_density(&self, x: &[f64]) -> f64 {
        assert_eq!(x.len(), self.director.len(), "x must have the director's dimension");
        self.peak + self.kappa * (inner(&self.director, x).powi(2) - f64::from(self.kappa > 0.0))
    }

    /// Fills `x` with a random unit vector, by rejection from an angular central Gaussian (Kent,
    /// Ganeiber and Mardia 2018).
    ///
    /// # Panics
    /// If `x` is not as long as the director.
    pub fn draw(&self, stream: &mut Stream, x: &mut [f64]) {
        assert_eq!(x.len(), self.director.len(), "x must have the director's dimension");
        let (d, size, girdle) = (x.len() as f64, self.kappa.abs(), self.kappa < 0.0);
        let (flat, middle) = (if girdle { d - 1.0 } else { 1.0 }, size - d / 2.0);
        let root = (middle * middle + 2.0 * flat * size).sqrt();
        let b = if middle > 0.0 { 2.0 * flat * size / (middle + root) } else { root - middle };
        let shrink = (b / (b + 2.0 * size)).sqrt();
        let (along, across) = if girdle { (shrink, 1.0) } else { (1.0, shrink) };
        loop {
            stream.fill_direction(x);
            let t = inner(x, &self.director);
            let (axial, radial) = ((along * t).powi(2), across * across * (1.0 - t * t));
            let energy = size * if girdle { axial } else { radial } / (axial + radial);
            if libm::log(1.0 - stream.uniform())
                <= (d - b) / 2.0 - energy + d / 2.0 * libm::log((b + 2.0 * energy) / d)
            {
                x.iter_mut()
                    .zip(&self.director)
                    .for_each(|(x, z)| *x = across * (*x - t * z) + along * t * z);
                return normalize(x);
            }
        }
    }
}
