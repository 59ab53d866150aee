//! Distances between closed polygons as whole curves, to a tolerance.

use super::Point;
use super::geometry::sides;
use crate::vector::{add, along, dot, norm, scale, sub};
use crate::{Progress, Result};

/// The parameter of the point of a segment's line that is nearest to `point`.
fn foot([a, b]: [Point; 2], point: Point) -> f64 {
    let step = sub(b, a);
    if a == b { 0.0 } else { dot(sub(point, a), step) / dot(step, step) }
}

fn distance(segment: [Point; 2], point: Point) -> f64 {
    norm(sub(
        along(segment[0], foot(segment, point).clamp(0.0, 1.0), sub(segment[1], segment[0])),
        point,
    ))
}

/// By branch and bound. The distance to one segment is convex along a piece of the other curve,
/// so the piece's ends bound it.
pub fn hausdorff(a: &[Point], b: &[Point], tolerance: f64, progress: &Progress) -> Result<f64> {
    let mut furthest = 0.0f64;
    for (from, to) in [(a, b), (b, a)] {
        let mut pieces: Vec<_> = sides(from).map(|piece| (piece, 0)).collect();
        while let Some(([p, q], depth)) = pieces.pop() {
            progress.check()?;
            let mut least = [f64::INFINITY; 3];
            for segment in sides(to) {
                let (u, v) = (distance(segment, p), distance(segment, q));
                least = [least[0].min(u), least[1].min(v), least[2].min(u.max(v))];
            }
            furthest = furthest.max(least[0]).max(least[1]);
            if least[2] > furthest + tolerance && depth < 50 {
                let middle = scale(add(p, q), 0.5);
                pieces.extend([([p, middle], depth + 1), ([middle, q], depth + 1)]);
            }
        }
    }
    Ok(furthest)
}

/// By bisection, between the Hausdorff distance and the `discrete` Fréchet distance.
pub fn frechet(
    a: &[Point],
    b: &[Point],
    discrete: f64,
    tolerance: f64,
    progress: &Progress,
) -> Result<f64> {
    let (mut low, mut high) = (hausdorff(a, b, tolerance, progress)?, discrete);
    // Starting from the vertex that is furthest from b leaves the fewest starts on b to try.
    let gap = |point: Point| {
        sides(b).map(|segment| distance(segment, point)).fold(f64::INFINITY, f64::min)
    };
    let anchor = a
        .iter()
        .map(|&point| gap(point))
        .enumerate()
        .max_by(|p, q| p.1.total_cmp(&q.1))
        .map_or(0, |most| most.0);
    let a = [&a[anchor..], &a[..anchor]].concat();
    // Often the two distances are the same.
    let mut leash = low + tolerance;
    while high - low > tolerance && low < leash && leash < high {
        *(if goes_round(&a, b, leash, progress)? { &mut high } else { &mut low }) = leash;
        leash = f64::midpoint(low, high);
    }
    Ok(high)
}

/// The stretch of a segment within `leash` of `point`, from `from` on.
fn free(segment: [Point; 2], point: Point, leash: f64, from: f64) -> Option<f64> {
    let (t, step) = (foot(segment, point), sub(segment[1], segment[0]));
    let aside = sub(along(segment[0], t, step), point);
    let half =
        ((leash * leash - dot(aside, aside)) / dot(step, step).max(f64::MIN_POSITIVE)).sqrt();
    let first = (t - half).max(from);
    (first <= t + half && first <= 1.0).then_some(first)
}

/// Whether both curves can be walked once round on this `leash`: Alt and Godau's decision, from
/// every start on `b`.
fn goes_round(a: &[Point], b: &[Point], leash: f64, progress: &Progress) -> Result<bool> {
    let segments: Vec<_> = sides(b).collect();
    let m = segments.len();
    for first in 0..m {
        let mut start = free(segments[first], a[0], leash, 0.0);
        // The earliest arrival only grows with the start, so this finds the least that works.
        while let Some(from) = start {
            // For each segment of b, the earliest point reached with a's walker on its vertex.
            let mut reached = vec![None; m + 1];
            reached[0] = Some(from);
            for side in sides(a) {
                progress.check()?;
                let mut across: Option<f64> = None;
                for (k, below) in reached.iter_mut().enumerate() {
                    if below.is_none() && across.is_none() {
                        continue;
                    }
                    let segment = segments[(first + k) % m];
                    let up = free(
                        segment,
                        side[1],
                        leash,
                        if across.is_some() { 0.0 } else { below.unwrap_or(0.0) },
                    );
                    across = free(
                        side,
                        segment[1],
                        leash,
                        if below.is_some() { 0.0 } else { across.unwrap_or(0.0) },
                    );
                    *below = up;
                }
            }
            start = reached[m];
            if start.is_some_and(|arrival| arrival <= from) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
