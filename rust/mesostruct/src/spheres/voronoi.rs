//! One Voronoi cell, cut out of a cube by its neighbours' bisectors.
//!
//! Each face is a polygon clipped on its own. With no topology to keep consistent, the degenerate
//! vertices of crystals need no special care.

use crate::neighbors::Neighbor;
use crate::vector::{add, along, dot, norm, scale, sub};

type Point = [f64; 3];

#[derive(Default)]
struct Face {
    normal: Point,
    height: f64,
    /// The neighbour's index; none for a face of the cube.
    neighbor: Option<usize>,
    corners: Vec<Point>,
}

/// Lengths inside are in units of the cube's half-width.
#[derive(Default)]
pub struct Cell {
    unit: f64,
    /// Neighbours up to this distance have made their cuts.
    done: f64,
    faces: Vec<Face>,
    spare: Vec<Vec<Point>>,
    scratch: Vec<Point>,
}

fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Keeps the part of a polygon below a plane.
fn clip(corners: &mut Vec<Point>, normal: Point, height: f64, scratch: &mut Vec<Point>) {
    if !corners.iter().fold(false, |any, &corner| any | (dot(corner, normal) > height)) {
        return;
    }
    scratch.clear();
    let mut from = corners[corners.len() - 1];
    let mut before = dot(from, normal) - height;
    for &to in corners.iter() {
        let after = dot(to, normal) - height;
        if (before > 0.0) != (after > 0.0) {
            scratch.push(along(from, before / (before - after), sub(to, from)));
        }
        if after <= 0.0 {
            scratch.push(to);
        }
        (from, before) = (to, after);
    }
    std::mem::swap(corners, scratch);
}

impl Cell {
    /// Starts again from a cube of half-width `size`.
    pub fn reset(&mut self, size: f64) {
        (self.unit, self.done) = (size, 0.0);
        self.spare.extend(self.faces.drain(..).map(|face| face.corners));
    }

    fn cut(&mut self, normal: Point, height: f64, neighbor: Option<usize>) {
        let u =
            cross(normal, if normal[0].abs() < 0.6 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] });
        let (u, middle) = (scale(u, 3.0 / norm(u)), scale(normal, height));
        let (v, mut corners) = (cross(normal, u), self.spare.pop().unwrap_or_default());
        corners.clear();
        corners.extend([add(middle, u), add(middle, v), sub(middle, u), sub(middle, v)]);
        for face in &mut self.faces {
            clip(&mut corners, face.normal, face.height, &mut self.scratch);
            clip(&mut face.corners, normal, height, &mut self.scratch);
        }
        self.faces.push(Face { normal, height, neighbor, corners });
        self.spare.extend(
            self.faces.extract_if(.., |face| face.corners.len() < 3).map(|face| face.corners),
        );
    }

    fn is_cut(&self, normal: Point, height: f64) -> bool {
        self.faces.iter().any(|face| {
            face.corners.iter().any(|&corner| dot(corner, normal) > height * (1.0 + 1e-11))
        })
    }

    /// Cuts by the `candidates` up to `reach`. Returns the distance beyond which none can cut.
    pub fn clip<const D: usize>(&mut self, candidates: &mut Vec<Neighbor<D>>, reach: f64) -> f64 {
        if self.faces.is_empty() {
            for k in 0..6 {
                self.cut(
                    std::array::from_fn(|j| {
                        f64::from(j == k / 2) * if k % 2 == 0 { 1.0 } else { -1.0 }
                    }),
                    1.0,
                    None,
                );
            }
        }
        let unit = self.unit;
        let plane = |other: &Neighbor<D>| {
            (
                std::array::from_fn(|k| other.offset.get(k).map_or(0.0, |x| x / other.distance)),
                other.distance / unit / 2.0,
            )
        };
        candidates.retain(|other| {
            other.distance <= reach
                && other.distance >= self.done
                && (self.done == 0.0 || self.is_cut(plane(other).0, plane(other).1))
        });
        candidates.sort_unstable_by_key(|other| other.distance.to_bits());
        for other in candidates.iter() {
            let (normal, height) = plane(other);
            if self.is_cut(normal, height) {
                self.cut(normal, height, Some(other.index));
            }
        }
        self.done = reach * (1.0 - 1e-12);
        let squares = self
            .faces
            .iter()
            .flat_map(|face| &face.corners)
            .map(|corner| corner[..D].iter().map(|x| x * x).sum::<f64>());
        2.0 * squares.fold(0.0, f64::max).sqrt() * unit
    }

    /// Lists the neighbours and their shares of the surface. Returns the volume, or NaN if the
    /// cell is unbounded.
    pub fn faces<const D: usize>(
        &self,
        neighbors: &mut Vec<Neighbor<D>>,
        shares: &mut Vec<f64>,
    ) -> f64 {
        neighbors.clear();
        shares.clear();
        let mut volume = 0.0;
        // In the plane the cell is a prism of height 2.
        for Face { normal, height, neighbor, corners } in
            self.faces.iter().filter(|face| D == 3 || face.normal[2] == 0.0)
        {
            let fan = corners.windows(2).map(|pair| {
                dot(cross(sub(pair[0], corners[0]), sub(pair[1], corners[0])), *normal)
            });
            let (area, distance) =
                (fan.sum::<f64>() / if D == 3 { 2.0 } else { 4.0 }, 2.0 * height * self.unit);
            volume += if neighbor.is_some() { area * height / D as f64 } else { f64::NAN };
            if let Some(index) = neighbor.filter(|_| area > 1e-9 * height.powi(D as i32 - 1)) {
                neighbors.push(Neighbor {
                    index,
                    offset: std::array::from_fn(|k| normal[k] * distance),
                    distance,
                });
                shares.push(area);
            }
        }
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        volume * self.unit.powi(D as i32)
    }
}
