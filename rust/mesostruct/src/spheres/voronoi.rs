//! One Voronoi cell, cut out of a cube by its neighbours' bisectors.
//!
//! Three edges meet at every vertex. A cut puts a vertex on each edge that it severs, and joins them
//! by walking round the old faces. That works for any set of vertices cut off, so the ties in a
//! crystal cannot break the surface: they only leave edges without length and faces without area.

use std::array::from_fn;

use fearless_simd::{dispatch, prelude::*};

use crate::neighbors::Neighbor;
use crate::simd::{LANES, each_hit, level, load, splat, store};
use crate::vector::{along, dot, largest, sub};

type Point = [f64; 3];

/// An edge as seen from one end: four times that vertex, plus 0, 1 or 2.
type Dart = usize;

/// The next edge round the same vertex. Its left face is this one's right face.
fn turn(dart: Dart) -> Dart {
    if dart % 4 == 2 { dart - 2 } else { dart + 1 }
}

fn cross(a: Point, b: Point) -> Point {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

#[derive(Clone, Copy)]
struct Face {
    normal: Point,
    height: f64,
    /// The neighbour's index; none for a face of the cube.
    neighbor: Option<usize>,
    area: f64,
    /// The largest coordinate of its vertices.
    size: f64,
}

#[derive(Clone, Copy, Default)]
struct Link {
    /// The same edge from its other end.
    twin: u32,
    left_face: u32,
}

/// Lengths inside are in units of the cube's half-width.
#[derive(Default)]
pub struct Cell {
    unit: f64,
    /// Neighbours up to this distance have made their cuts.
    done: f64,
    faces: Vec<Face>,
    /// The vertices' coordinates, which are NaN in the `free` places.
    axes: [Vec<f64>; 3],
    links: Vec<Link>,
    free: Vec<usize>,
    /// How far each vertex lies above the latest plane, and those that it cuts off.
    heights: Vec<f64>,
    beyond: Vec<usize>,
    severed: Vec<(usize, Dart)>,
}

impl Cell {
    /// Starts again from a cube of half-width `size`.
    pub fn reset(&mut self, size: f64) {
        (self.unit, self.done) = (size, 0.0);
        self.faces.clear();
    }

    fn cube(&mut self) {
        let sign = |bit: usize| if bit % 2 == 1 { 1.0 } else { -1.0 };
        self.faces.extend((0..6).map(|k| {
            let normal = from_fn(|axis| f64::from(axis == k / 2) * sign(k));
            Face { normal, height: 1.0, neighbor: None, area: 0.0, size: 0.0 }
        }));
        for (k, axis) in self.axes.iter_mut().enumerate() {
            axis.clear();
            axis.extend((0..8).map(|vertex| sign(vertex >> k)));
        }
        self.heights.resize(8, 0.0);
        self.free.clear();
        self.links.clear();
        self.links.extend((0..32usize).map(|dart| {
            // Adjacent corners are mirror images, so their axes go round in opposite orders.
            let (vertex, k, back) = (dart / 4, dart % 4 % 3, |k: usize| (3 - k) % 3);
            let axis = |k| if vertex.count_ones() % 2 == 1 { back(k) } else { k };
            let (other, across) = (vertex ^ (1 << axis(k)), axis((k + 1) % 3));
            let left_face = 2 * across + (vertex >> across) % 2;
            Link { twin: (4 * other + back(k)) as u32, left_face: left_face as u32 }
        }));
    }

    #[inline(always)]
    fn vertex(&self, vertex: usize) -> Point {
        [self.axes[0][vertex], self.axes[1][vertex], self.axes[2][vertex]]
    }

    #[inline(always)]
    fn twin(&self, dart: Dart) -> Dart {
        self.links[dart].twin as usize
    }

    #[inline(always)]
    fn place(&mut self, point: Point) -> usize {
        let vertex = self.free.pop().unwrap_or_else(|| self.widen());
        (0..3).for_each(|k| self.axes[k][vertex] = point[k]);
        vertex
    }

    /// Makes room for more vertices, and returns the place of one.
    fn widen(&mut self) -> usize {
        let (first, end) = (self.heights.len(), self.heights.len() + LANES);
        self.axes.iter_mut().for_each(|axis| axis.resize(end, f64::NAN));
        self.heights.resize(end, f64::NAN);
        self.links.resize(4 * end, Link::default());
        self.free.extend(first + 1..end);
        first
    }

    /// Finds the vertices that lie more than `slack` above a plane, and returns whether any do.
    #[inline(always)]
    fn probe<S: Simd>(&mut self, simd: S, face: &Face, slack: f64) -> bool {
        self.beyond.clear();
        each_hit::<S>(
            self.heights.len(),
            #[inline(always)]
            |at| {
                let mut height = splat(simd, -face.height);
                for k in 0..3 {
                    height += load(simd, &self.axes[k], at) * face.normal[k];
                }
                store::<S>(height, &mut self.heights, at);
                height.simd_gt(slack).to_bitmask()
            },
            |vertex| self.beyond.push(vertex),
        );
        !self.beyond.is_empty()
    }

    /// Cuts off the vertices that [`Cell::probe`] found.
    fn cut(&mut self, face: Face, slack: f64) {
        let (new_face, mut severed) = (self.faces.len() as u32, std::mem::take(&mut self.severed));
        self.faces.push(face);
        severed.resize(3 * self.beyond.len(), (0, 0));
        let mut count = 0;
        for &outer in &self.beyond {
            for dart in 4 * outer..4 * outer + 3 {
                severed[count].1 = dart;
                count += usize::from(self.heights[self.twin(dart) / 4] <= slack);
            }
        }
        for (vertex, dart) in &mut severed[..count] {
            let (outer, back) = (*dart / 4, self.twin(*dart));
            let (above, below) = (self.heights[outer], self.heights[back / 4].min(0.0));
            // From the end that stays, which is the nearer and so the more exact.
            let (from, to) = (self.vertex(back / 4), self.vertex(outer));
            *vertex = self.place(along(from, below / (below - above), sub(to, from)));
            let faces = [self.links[*dart].left_face, self.links[back].left_face, new_face];
            for (link, left_face) in self.links[4 * *vertex..].iter_mut().zip(faces) {
                *link = Link { twin: back as u32, left_face };
            }
            self.links[back].twin = 4 * *vertex as u32;
        }
        for &(vertex, dart) in &severed[..count] {
            let mut end = self.twin(turn(dart));
            while self.heights[end / 4] > slack {
                end = self.twin(turn(end));
            }
            let (leaving, arriving) = (4 * vertex + 1, self.twin(end) + 2);
            (self.links[leaving].twin, self.links[arriving].twin) =
                (arriving as u32, leaving as u32);
        }
        for &outer in &self.beyond {
            self.axes[0][outer] = f64::NAN;
        }
        self.free.extend(&self.beyond);
        self.severed = severed;
    }

    /// Cuts by the `candidates` up to `reach`. Returns the distance beyond which none can cut.
    pub fn clip<const D: usize>(&mut self, candidates: &mut Vec<Neighbor<D>>, reach: f64) -> f64 {
        if self.faces.is_empty() {
            self.cube();
        }
        candidates.retain(|other| other.distance <= reach && other.distance >= self.done);
        // The nearest cut the most, and leave the others little to do.
        candidates.sort_unstable_by_key(|other| other.distance.to_bits());
        dispatch!(level(), simd => for other in candidates.iter() {
            let face = Face {
                normal: from_fn(|k| other.offset.get(k).map_or(0.0, |x| x / other.distance)),
                height: other.distance / self.unit / 2.0,
                neighbor: Some(other.index),
                area: 0.0,
                size: 0.0,
            };
            let slack = 1e-11 * face.height + 4.0 * f64::EPSILON;
            if self.probe(simd, &face, slack) {
                self.cut(face, slack);
            }
        });
        self.done = reach * (1.0 - 1e-12);
        let square = |vertex| self.vertex(vertex)[..D].iter().map(|x| x * x).sum::<f64>();
        2.0 * (0..self.heights.len()).map(square).fold(0.0, f64::max).sqrt() * self.unit
    }

    /// Lists the neighbours and their shares of the surface. Returns the volume, or NaN if the
    /// cell is unbounded.
    pub fn faces<const D: usize>(
        &mut self,
        neighbors: &mut Vec<Neighbor<D>>,
        shares: &mut Vec<f64>,
    ) -> f64 {
        for vertex in (0..self.heights.len()).filter(|&vertex| !self.axes[0][vertex].is_nan()) {
            for link in &self.links[4 * vertex..][..3] {
                let (from, to) = (self.vertex(vertex), self.vertex(link.twin as usize / 4));
                let face = &mut self.faces[link.left_face as usize];
                // In the plane the cell is a prism of height 2.
                face.area += dot(cross(from, to), face.normal) / if D == 3 { 2.0 } else { 4.0 };
                face.size = face.size.max(largest(&from));
            }
        }
        neighbors.clear();
        shares.clear();
        let mut volume = 0.0;
        for face in self.faces.iter().filter(|face| face.size > 0.0) {
            let Face { normal, height, neighbor, area, size } = *face;
            if D == 2 && normal[2] != 0.0 {
                continue;
            }
            volume += if neighbor.is_some() { area * height / D as f64 } else { f64::NAN };
            // An edge that runs off to the cube may open to a sliver by rounding alone.
            let least = 1e-9 * height.powi(D as i32 - 1) + 64.0 * f64::EPSILON * size;
            if let Some(index) = neighbor.filter(|_| area > least) {
                let distance = 2.0 * height * self.unit;
                neighbors.push(Neighbor {
                    index,
                    offset: from_fn(|k| normal[k] * distance),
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
