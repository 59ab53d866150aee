//! The mean and the scatter matrix, and the order that they show.

use faer::{MatRef, Side};
use fearless_simd::{dispatch, prelude::*};

use super::Directions;
use crate::simd::{level, load, splat};
use crate::vector::inner;
use crate::{Progress, Result};

/// The first two moments of some directions.
#[derive(Debug, Clone, PartialEq)]
pub struct Moments {
    /// The mean of the unit vectors x; zero for axes.
    pub mean: Vec<f64>,
    /// The mean of x xᵀ, row by row.
    pub scatter: Vec<f64>,
}

impl Moments {
    /// The moments of `directions`.
    ///
    /// # Errors
    /// Only if cancelled.
    pub fn of(directions: &Directions, progress: &Progress) -> Result<Self> {
        let d = directions.dimension();
        let mut scatter = directions.sums(d * d + d, progress, |block, sums| {
            dispatch!(level(), simd => {
                block.add_scatter(simd, block.weights(), sums);
                for k in 0..d {
                    sums[d * d + k] += weighted_sum(simd, block.axis(k), block.weights());
                }
            });
        })?;
        scatter.iter_mut().for_each(|sum| *sum /= directions.total());
        let mean = scatter.split_off(d * d);
        for (i, j) in (0..d).flat_map(|i| (0..i).map(move |j| (i, j))) {
            scatter[j * d + i] = scatter[i * d + j];
        }
        Ok(Self { mean: if directions.is_axial() { vec![0.0; d] } else { mean }, scatter })
    }

    /// The length of the mean.
    pub fn resultant_length(&self) -> f64 {
        inner(&self.mean, &self.mean).sqrt().min(1.0)
    }

    /// The order parameter (d λ − 1)/(d − 1) for the scatter's largest eigenvalue λ, and its
    /// eigenvector, the director.
    pub fn order(&self) -> (f64, Vec<f64>) {
        let (d, [_, (largest, director)]) = (self.mean.len() as f64, extremes(&self.scatter));
        (((d * largest - 1.0) / (d - 1.0)).clamp(0.0, 1.0), director)
    }

    /// The least and the greatest of the mean ⟨x, y⟩² over unit vectors y.
    pub fn frame_bounds(&self) -> [f64; 2] {
        extremes(&self.scatter).map(|pair| pair.0.max(0.0))
    }

    /// The mean of ⟨x, y⟩² over all pairs. Tight frames have the least, 1/d.
    pub fn frame_potential(&self) -> f64 {
        inner(&self.scatter, &self.scatter)
    }

    /// The mean of |x − y|² over all pairs. A mean of zero gives the most, 2.
    pub fn riesz_potential(&self) -> f64 {
        2.0 * (1.0 - self.resultant_length().powi(2))
    }
}

#[inline(always)]
pub(super) fn weighted_sum<S: Simd>(simd: S, values: &[f64], weights: &[f64]) -> f64 {
    let mut sum = splat(simd, 0.0);
    for (value, weight) in values.chunks_exact(S::f64s::LEN).zip(weights.chunks_exact(S::f64s::LEN))
    {
        sum += load(simd, value, 0) * load(simd, weight, 0);
    }
    sum.reduce_sum()
}

/// The least and the greatest eigenvalue of a symmetric matrix, of which the lower triangle is
/// read, each with the eigenvector whose last sizeable component is positive.
pub(super) fn extremes(matrix: &[f64]) -> [(f64, Vec<f64>); 2] {
    let d = matrix.len().isqrt();
    let mut pairs = if let [a, _, b, c] = *matrix {
        let (middle, spread) = (f64::midpoint(a, c), b.hypot((a - c) / 2.0));
        let (sin, cos) = (0.5 * (2.0 * b).atan2(a - c)).sin_cos();
        [(middle - spread, vec![-sin, cos]), (middle + spread, vec![cos, sin])]
    } else {
        let eigen = MatRef::from_row_major_slice(matrix, d, d)
            .self_adjoint_eigen(Side::Lower)
            .expect("a finite symmetric matrix has eigenvectors");
        [0, d - 1].map(|k| (eigen.S()[k], eigen.U().col(k).iter().copied().collect()))
    };
    for (_, vector) in &mut pairs {
        let sign = vector.iter().rfind(|x| x.abs() > 1e-12).map_or(1.0, |x| x.signum());
        vector.iter_mut().for_each(|x| *x *= sign);
    }
    pairs
}
