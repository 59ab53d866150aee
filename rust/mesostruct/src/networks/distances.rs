//! Distances between closed curves, measured between their vertices.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::geometry::{Moments, sides};
use super::graph::check_scale;
use super::{Point, continuous};
use crate::error::{finite, positive, within};
use crate::simd::{LANES, level, load, splat, store};
use crate::vector::{norm, scale, sub};
use crate::{Error, Progress, Result};

/// The most loops to compare: 1.8 GB of distances.
const MAX_LOOPS: usize = 15_000;

/// How two loops are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Metric {
    /// The shortest leash that lets two walkers go once round, both anticlockwise, from any starts.
    Frechet,
    /// The furthest that a point of either is from the other.
    Hausdorff,
}

/// Where loops are put before they are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Alignment {
    /// Where they are.
    AsPlaced,
    /// With their centroids at the origin.
    Centered,
    /// The same, and scaled to a perimeter of 1.
    Scaled,
}

struct Curve {
    vertices: Vec<Point>,
    /// Their coordinates, going on round the curve for as long as any lane may read.
    axes: [Vec<f64>; 2],
    /// The same curve backwards, if it has no area to give it a sense.
    reversed: Option<Box<Curve>>,
}

impl Curve {
    fn new(given: &[Point], alignment: Alignment) -> Self {
        let mut vertices = given.to_vec();
        vertices.dedup();
        if vertices.len() > 1 && vertices.first() == vertices.last() {
            vertices.pop();
        }
        let moments = Moments::of(&vertices);
        if alignment != Alignment::AsPlaced {
            let perimeter: f64 = sides(&vertices).map(|[a, b]| norm(sub(a, b))).sum();
            let factor = if alignment == Alignment::Scaled && perimeter > 0.0 {
                1.0 / perimeter
            } else {
                1.0
            };
            vertices
                .iter_mut()
                .for_each(|vertex| *vertex = scale(sub(*vertex, moments.centroid()), factor));
        }
        let backwards = || vertices.iter().rev().copied().collect();
        match moments.area() {
            0.0 => {
                Self { reversed: Some(Box::new(Self::plain(backwards()))), ..Self::plain(vertices) }
            }
            area if area < 0.0 => Self::plain(backwards()),
            _ => Self::plain(vertices),
        }
    }

    fn plain(vertices: Vec<Point>) -> Self {
        let round = vertices.iter().cycle().take(2 * vertices.len() + 3 * LANES);
        Self {
            axes: [0, 1].map(|k| round.clone().map(|vertex| vertex[k]).collect()),
            vertices,
            reversed: None,
        }
    }

    /// The squared distances from `point` to one vector of vertices.
    #[inline(always)]
    fn squares<S: Simd>(&self, simd: S, point: Point, at: usize) -> S::f64s {
        let (dx, dy) =
            (load(simd, &self.axes[0], at) - point[0], load(simd, &self.axes[1], at) - point[1]);
        dx.mul_add(dx, dy * dy)
    }
}

/// The distances between all `loops`, row by row.
///
/// They are between vertices, unless a `tolerance` is given: then they are between the curves
/// themselves, to within it.
///
/// ```
/// use mesostruct::networks::{Alignment, Metric, loop_distances};
/// let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
/// let backwards = [[1.0, 1.0], [1.0, 0.0], [0.0, 0.0], [0.0, 1.0]];
/// let progress = mesostruct::Progress::default();
/// let found = loop_distances(&[&square, &backwards], Metric::Frechet, Alignment::AsPlaced, None, &progress)?;
/// assert_eq!(found, [0.0; 4]);
/// # Ok::<(), mesostruct::Error>(())
/// ```
///
/// # Errors
/// If there are more than 15,000 loops, or one is empty or not finite.
pub fn loop_distances(
    loops: &[&[Point]],
    metric: Metric,
    alignment: Alignment,
    tolerance: Option<f64>,
    progress: &Progress,
) -> Result<Vec<f64>> {
    let n = within("the number of loops", loops.len(), 0..=MAX_LOOPS)?;
    tolerance.map(|tolerance| positive("tolerance", tolerance)).transpose()?;
    for (k, vertices) in loops.iter().enumerate() {
        if vertices.is_empty() || finite(vertices).is_err() {
            return Err(Error::objects([k], "must have vertices, all of them finite"));
        }
        check_scale(vertices)?;
    }
    let curves: Vec<_> = loops.iter().map(|vertices| Curve::new(vertices, alignment)).collect();
    let mut distances = vec![0.0; n * n];
    distances.par_chunks_mut(n.max(1)).with_max_len(1).enumerate().try_for_each(|(i, row)| {
        let mut scratch = Default::default();
        for j in 0..i {
            progress.check()?;
            let (a, b) = (&curves[i], &curves[j]);
            let mut between = |a: &Curve, b: &Curve| {
                let discrete = dispatch!(level(), simd => discrete(simd, a, b, metric, &mut scratch, progress))?;
                match (tolerance, metric) {
                    (None, _) => Ok(discrete),
                    (Some(error), Metric::Hausdorff) => continuous::hausdorff(&a.vertices, &b.vertices, error, progress),
                    (Some(error), Metric::Frechet) => continuous::frechet(&a.vertices, &b.vertices, discrete, error, progress),
                }
            };
            row[j] = between(a, b)?;
            if let Some((one, other)) = a.reversed.as_ref().map(|back| (back, b)).or(b.reversed.as_ref().map(|back| (back, a))) {
                row[j] = row[j].min(between(one, other)?);
            }
        }
        progress.advance((2 * i + 1) as f64 / (n * n) as f64)
    })?;
    for top in (0..n).step_by(32) {
        for (j, i) in (top..n).flat_map(|j| (top..j.min(top + 32)).map(move |i| (j, i))) {
            distances[i * n + j] = distances[j * n + i];
        }
    }
    Ok(distances)
}

#[simd]
fn discrete<S: Simd>(
    simd: S,
    a: &Curve,
    b: &Curve,
    metric: Metric,
    [row, cells]: &mut [Vec<f64>; 2],
    progress: &Progress,
) -> Result<f64> {
    let (width, m) = (S::f64s::LEN, b.vertices.len());
    // Hausdorff: `row` holds each of b's vertices' least square to a.
    let (mut furthest, mut anchor) = (-1.0, 0);
    row.clear();
    row.resize(m.next_multiple_of(width), f64::INFINITY);
    for (i, &point) in a.vertices.iter().enumerate() {
        let mut nearest = splat(simd, f64::INFINITY);
        for (k, known) in row.chunks_exact_mut(width).enumerate() {
            let squares = b.squares(simd, point, k * width);
            nearest = nearest.min(squares);
            store::<S>(squares.min(load(simd, known, 0)), known, 0);
        }
        if nearest.simd_gt(furthest).all_true() {
            (furthest, anchor) = (nearest.reduce_min(), i);
        }
        if i % 1024 == 1023 {
            progress.check()?;
        }
    }
    let bound = furthest.max(crate::vector::largest(row));
    if metric == Metric::Hausdorff {
        return Ok(bound.sqrt());
    }

    // Fréchet: each lane tries another partner for the vertex of a that has the fewest to offer.
    let mut starts = Vec::with_capacity(m.div_ceil(width));
    for start in (0..m).step_by(width) {
        starts.push((b.squares(simd, a.vertices[anchor], start).reduce_min(), start));
    }
    starts.sort_unstable_by(|p, q| p.0.total_cmp(&q.0));
    let mut best = f64::INFINITY;
    row.resize(m + 2 * LANES, 0.0);
    for (least, start) in starts {
        if least >= best || best <= bound {
            break;
        }
        cells.clear();
        cells.resize((m + 1) * width, f64::INFINITY);
        for i in 0..=a.vertices.len() {
            let point = a.vertices[(anchor + i) % a.vertices.len()];
            for at in (0..m + width).step_by(width) {
                store::<S>(b.squares(simd, point, start + at), row, at);
            }
            let mut left = splat(simd, f64::INFINITY);
            let (mut diagonal, mut lowest) = (if i == 0 { splat(simd, 0.0) } else { left }, left);
            for (cell, squares) in cells.chunks_exact_mut(width).zip(row.windows(width)) {
                let above = load(simd, cell, 0);
                left = left.min(above.min(diagonal)).max(load(simd, squares, 0));
                (diagonal, lowest) = (above, lowest.min(left));
                store::<S>(left, cell, 0);
            }
            if lowest.simd_ge(best).all_true() {
                break;
            }
            if i == a.vertices.len() {
                best = best.min(left.reduce_min());
            }
            progress.check()?;
        }
    }
    Ok(best.sqrt())
}
