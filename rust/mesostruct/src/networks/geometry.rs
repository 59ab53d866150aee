//! Points, segments and polygons.

use super::Point;
use crate::vector::{add, along, dot, scale, sub};

/// The size and shape of a loop.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Geometry {
    /// The length of its edges, and for a face those round its islands too.
    pub length: f64,
    /// The area inside, less any islands.
    pub area: f64,
    /// The centroid of that area; for a loop without area, the mean of its vertices.
    pub centroid: Point,
    /// The mean of its vertices, which moves when an edge is subdivided.
    pub vertex_mean: Point,
    /// 1 − minor / major, for the axes of the ellipse with the same second moments.
    pub elongation: f64,
    /// The angle of the major axis, in radians from −π/2 to π/2.
    pub orientation: f64,
}

/// Integrals of 1, x, y, x², xy and y² over polygons, signed by their sense and not yet divided
/// by 2, 6, 6, 12, 24 and 12.
#[derive(Debug, Clone, Copy)]
pub(super) struct Moments {
    origin: Point,
    sums: [f64; 6],
    vertex_mean: Point,
    /// What rounding may leave of an area that is really 0.
    noise: f64,
}

impl Moments {
    pub fn of(polygon: &[Point]) -> Self {
        let mut moments =
            Self { origin: polygon[0], sums: [0.0; 6], vertex_mean: [0.0; 2], noise: 0.0 };
        let total = moments.include(polygon);
        moments.vertex_mean = along(moments.origin, 1.0 / polygon.len() as f64, total);
        moments
    }

    /// Adds a polygon, and returns the sum of its vertices.
    pub fn include(&mut self, polygon: &[Point]) -> Point {
        let ([mut x, mut y], mut total) = (sub(polygon[polygon.len() - 1], self.origin), [0.0; 2]);
        for &vertex in polygon {
            let [u, v] = sub(vertex, self.origin);
            let (cross, a, b) = (x * v - u * y, x + u, y + v);
            let terms = [1.0, a, b, a * a - x * u, a * b + x * y + u * v, b * b - y * v];
            self.sums = along(self.sums, cross, terms);
            self.noise += (x * v).abs();
            (x, y, total) = (u, v, add(total, [u, v]));
        }
        total
    }

    /// Positive if the vertices run anticlockwise.
    pub fn area(&self) -> f64 {
        if self.sums[0].abs() > 1e-14 * self.noise { self.sums[0] / 2.0 } else { 0.0 }
    }

    pub fn centroid(&self) -> Point {
        if self.area() == 0.0 {
            return self.vertex_mean;
        }
        along(self.origin, 1.0 / (3.0 * self.sums[0]), [self.sums[1], self.sums[2]])
    }

    pub fn geometry(&self, length: f64) -> Geometry {
        let (mut elongation, mut orientation) = (1.0, 0.0);
        if self.area() != 0.0 {
            let [_, x, y, xx, xy, yy] = scale(self.sums, 1.0 / (3.0 * self.sums[0]));
            let (xx, xy, yy) = (xx / 2.0 - x * x, xy / 4.0 - x * y, yy / 2.0 - y * y);
            let (mean, skew) =
                (f64::midpoint(xx, yy), ((xx - yy) * (xx - yy) / 4.0 + xy * xy).sqrt());
            // A loop that crosses itself may have moments that no ellipse has.
            if mean > skew {
                elongation = 1.0 - ((mean - skew) / (mean + skew)).sqrt();
            }
            if skew > 1e-12 * mean.abs() {
                orientation = 0.5 * (2.0 * xy).atan2(xx - yy);
            }
        }
        let (area, centroid, vertex_mean) = (self.area().abs(), self.centroid(), self.vertex_mean);
        Geometry { length, area, centroid, vertex_mean, elongation, orientation }
    }
}

/// Positive if `c` lies to the left of the line from `a` to `b`, and 0 exactly if it lies on it.
#[inline]
pub(super) fn side(a: Point, b: Point, c: Point) -> f64 {
    let [a, b, c] = [a, b, c].map(|[x, y]| robust::Coord { x, y });
    robust::orient2d(a, b, c)
}

/// Whether `point` lies on the segment, ends included.
pub(super) fn lies_on([a, b]: [Point; 2], point: Point) -> bool {
    (0..2).all(|k| a[k].min(b[k]) <= point[k] && point[k] <= a[k].max(b[k]))
        && side(a, b, point) == 0.0
}

/// Whether each segment has the other's ends strictly on either side.
#[inline]
pub(super) fn cross([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let apart = |u: f64, v: f64| (u > 0.0 && v < 0.0) || (u < 0.0 && v > 0.0);
    apart(side(a, b, c), side(a, b, d)) && apart(side(c, d, a), side(c, d, b))
}

/// Whether two segments have a point in common, other than one end that they share.
#[inline]
pub(super) fn collide([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    for [from, p, start, q] in [[a, b, c, d], [a, b, d, c], [b, a, c, d], [b, a, d, c]] {
        if from == start {
            return dot(sub(p, from), sub(q, from)) > 0.0 && side(from, p, q) == 0.0;
        }
    }
    cross([a, b], [c, d])
        || lies_on([a, b], c)
        || lies_on([a, b], d)
        || lies_on([c, d], a)
        || lies_on([c, d], b)
}

/// Whether `point`, which is not on the polygon, is inside it.
pub(super) fn encloses(polygon: &[Point], point: Point) -> bool {
    let straddles = |[a, b]: &[Point; 2]| (a[1] > point[1]) != (b[1] > point[1]);
    sides(polygon)
        .filter(straddles)
        .filter(|&[a, b]| (side(a, b, point) > 0.0) == (b[1] > a[1]))
        .count()
        % 2
        == 1
}

/// The segments of a closed polygon.
pub(super) fn sides(polygon: &[Point]) -> impl Iterator<Item = [Point; 2]> + Clone {
    polygon.iter().zip(polygon.iter().cycle().skip(1)).map(|(&a, &b)| [a, b])
}
