//! Particles near the outside of a sample that is not periodic.

use crate::PeriodicBox;
use crate::vector::{along, dot, norm, scale};

/// Directions of the planes that stand for the convex hull, besides the axes.
const PLANES: usize = 128;

/// Whether each point is within `depth` of the convex hull of all, in a direction that is open.
pub fn near_edge<const D: usize>(
    cell: &PeriodicBox<D>,
    points: &[[f64; D]],
    depth: f64,
) -> Vec<bool> {
    let across = |vector: [f64; D], others: &[[f64; D]]| {
        let rest = others.iter().fold(vector, |rest, &unit| along(rest, -dot(rest, unit), unit));
        (norm(rest) > 1e-6).then(|| scale(rest, 1.0 / norm(rest)))
    };
    let mut periodic = Vec::new();
    for k in (0..D).filter(|&k| cell.is_periodic(k)) {
        periodic.extend(across(scale(cell.edges()[k], 1.0 / cell.edges()[k][k]), &periodic));
    }
    let spiral = (0..PLANES * usize::from(D - periodic.len() > 1)).map(|k| {
        let (z, (sin, cos)) =
            ((k as f64 + 0.5) / PLANES as f64, (k as f64 * 2.399_963_229_728_653).sin_cos());
        std::array::from_fn(|j| [(1.0 - z * z).sqrt() * cos, (1.0 - z * z).sqrt() * sin, z][j])
    });
    let axes = (0..D).map(|k| std::array::from_fn(|j| f64::from(j == k)));
    let normals: Vec<_> =
        axes.chain(spiral).filter_map(|normal| across(normal, &periodic)).collect();
    let columns: [Vec<f64>; D] =
        std::array::from_fn(|k| normals.iter().map(|normal| normal[k]).collect());
    let (mut lows, mut highs) =
        (vec![f64::INFINITY; normals.len()], vec![f64::NEG_INFINITY; normals.len()]);
    let mut heights = lows.clone();
    let project = |point: &[f64; D], heights: &mut [f64]| {
        heights.fill(0.0);
        (0..D).for_each(|k| {
            heights.iter_mut().zip(&columns[k]).for_each(|(height, x)| *height += x * point[k])
        });
    };
    fearless_simd::dispatch!(crate::simd::level(), _ => {
        for point in points {
            project(point, &mut heights);
            for ((low, high), &height) in lows.iter_mut().zip(&mut highs).zip(&heights) {
                (*low, *high) = (if height < *low { height } else { *low }, if height > *high { height } else { *high });
            }
        }
        let mut flags = Vec::with_capacity(points.len());
        for point in points {
            project(point, &mut heights);
            let bounds = heights.iter().zip(&lows).zip(&highs);
            flags.push(bounds.fold(false, |near, ((height, low), high)| near | (height - low <= depth) | (high - height <= depth)));
        }
        flags
    })
}
