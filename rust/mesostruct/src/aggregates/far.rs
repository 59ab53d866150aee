//! A walker away from the aggregate: long jumps, and the exact return from outside.
//!
//! Brownian motion leaves an empty circle at a uniform angle, so a walker jumps straight there.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use fearless_simd::dispatch;

use crate::Stream;
use crate::simd::level;
use crate::vector::unit_vector;

/// How far, in cells, a map knows distances.
const WINDOW: i32 = 15;
const ROW: usize = 32;

/// The launch circle's distance from the outermost particle.
const LAUNCH_GAP: f64 = 12.0;

/// Unit vectors, enough of them to average any harmonic below their number exactly.
static HEADINGS: LazyLock<[[f64; 2]; 1024]> =
    LazyLock::new(|| std::array::from_fn(|k| unit_vector(TAU * (k as f64 + 0.5) / 1024.0)));

/// For cells round an occupied one: by how many quarter cells their gap is less than `WINDOW`.
static STAMP: LazyLock<Vec<[u8; ROW]>> = LazyLock::new(|| {
    let nearness = |i: i32, j: i32| {
        let [a, b] = [i, j].map(|k| (k.abs() - 1).max(0));
        (4 * WINDOW - (16 * (a * a + b * b)).isqrt()).max(0) as u8
    };
    (-WINDOW..=WINDOW).map(|j| std::array::from_fn(|i| nearness(i as i32 - WINDOW, j))).collect()
});

/// A square of cells round the origin that widens on demand. Untouched parts take no memory.
#[derive(Debug)]
pub struct Canvas<T> {
    pub cells: Vec<T>,
    half: i32,
    /// Never a multiple of a page, which would put all rows in the same cache sets.
    pub stride: usize,
}

impl<T: Copy + Default + Ord> Canvas<T> {
    pub fn new() -> Self {
        Self { cells: Vec::new(), half: 0, stride: 0 }
    }

    #[inline(always)]
    pub fn index(&self, [x, y]: [i32; 2]) -> usize {
        (y + self.half) as usize * self.stride + (x + self.half) as usize
    }

    pub fn place(&self, index: usize) -> [i32; 2] {
        [(index % self.stride) as i32 - self.half, (index / self.stride) as i32 - self.half]
    }

    /// Raises the cells from `corner` on to at least the values of `stamp`.
    pub fn raise<const N: usize>(&mut self, corner: [i32; 2], stamp: &[[T; N]]) {
        let at = self.index(corner);
        dispatch!(level(), _ => {
            for (j, values) in stamp.iter().enumerate() {
                let row = &mut self.cells[at + j * self.stride..][..N];
                let raised: [T; N] = std::array::from_fn(|i| row[i].max(values[i]));
                row.copy_from_slice(&raised);
            }
        });
    }

    /// Makes room for coordinates up to ±`reach`. Returns whether the cells moved.
    pub fn cover(&mut self, reach: i32) -> bool {
        if reach < self.half {
            return false;
        }
        let half = reach + reach / 2;
        let stride = (2 * half as usize).next_multiple_of(64) + 32;
        let old = std::mem::replace(
            self,
            Self { cells: vec![T::default(); stride * stride], half, stride },
        );
        for (row, y) in old.cells.chunks(old.stride.max(1)).zip(-old.half..) {
            let used = |cell: &T| *cell != T::default();
            if let (Some(first), Some(last)) =
                (row.iter().position(used), row.iter().rposition(used))
            {
                let at = self.index([first as i32 - old.half, y]);
                self.cells[at..=at + last - first].copy_from_slice(&row[first..=last]);
            }
        }
        true
    }
}

/// Distances to the aggregate at one scale.
#[derive(Debug)]
struct Map {
    /// Cells are 2ˢʰⁱᶠᵗ wide.
    shift: u32,
    nearness: Canvas<u8>,
}

impl Map {
    const OCCUPIED: u8 = 128;

    /// Returns whether the cell was empty.
    fn mark(&mut self, site: [i32; 2]) -> bool {
        let cell = site.map(|k| k >> self.shift);
        let at = self.nearness.index(cell);
        if self.nearness.cells[at] >= Self::OCCUPIED {
            return false;
        }
        self.nearness.cells[at] = Self::OCCUPIED | (4 * WINDOW) as u8;
        self.nearness.raise(cell.map(|k| k - WINDOW), &STAMP);
        true
    }
}

/// Lower bounds on the distance to the aggregate, anywhere inside the launch circle.
#[derive(Debug)]
pub struct Far {
    /// Each four times as coarse as the one before.
    maps: Vec<Map>,
    /// Those sites that were the first in their finest cell.
    marks: Vec<[i32; 2]>,
    headings: &'static [[f64; 2]; 1024],
    /// Of the launch circle.
    pub radius: f64,
    /// A site further out than the root of this is outside it.
    square: i64,
}

impl Far {
    /// With finest cells 2ˢʰⁱᶠᵗ wide.
    pub fn new(shift: u32) -> Self {
        let maps = vec![Map { shift, nearness: Canvas::new() }];
        Self { maps, marks: Vec::new(), headings: &HEADINGS, radius: 0.0, square: 0 }
    }

    /// Records a particle in the unit square above and to the right of `site`.
    pub fn add(&mut self, site: [i32; 2]) {
        let [x, y] = site.map(f64::from);
        let radius = (x * x + y * y).sqrt() + LAUNCH_GAP;
        if radius > self.radius {
            self.widen(radius);
        }
        if self.maps.iter_mut().map(|map| map.mark(site)).take_while(|&new| new).count() > 0 {
            self.marks.push(site);
        }
    }

    fn widen(&mut self, radius: f64) {
        (self.radius, self.square) = (radius, ((radius + 2.0) * (radius + 2.0)) as i64);
        let (levels, shift) = (self.maps.len(), self.maps[self.maps.len() - 1].shift);
        if radius > f64::from((2 * WINDOW) << shift) {
            self.maps.push(Map { shift: shift + 2, nearness: Canvas::new() });
        }
        for map in &mut self.maps {
            map.nearness.cover((radius as i32 >> map.shift) + WINDOW + 4);
        }
        for map in &mut self.maps[levels..] {
            for &site in &self.marks {
                map.mark(site);
            }
        }
    }

    /// No particle is nearer than this to the unit square at `site`.
    #[inline(always)]
    pub fn clearance(&self, site: [i32; 2]) -> i32 {
        let mut best = 0;
        for Map { shift, nearness } in &self.maps {
            let near = nearness.cells[nearness.index([site[0] >> shift, site[1] >> shift])];
            best = best.max((4 * WINDOW - i32::from(near & !Map::OCCUPIED)) << shift);
        }
        best >> 2
    }

    /// The unit vector that the top ten of these random `bits` choose.
    #[inline(always)]
    pub fn heading(&self, bits: u64) -> [f64; 2] {
        self.headings[(bits >> 54) as usize]
    }

    /// The site `length` from `site` in a random direction, or where the walk from there returns
    /// to the launch circle. In integers, as each jump waits for the one before.
    #[inline(always)]
    pub fn jump(&self, site: [i32; 2], length: i32, stream: &mut Stream) -> [i32; 2] {
        let bits = stream.bits();
        let (heading, dither) = (self.heading(bits), [bits as u16, (bits >> 16) as u16]);
        let [x, y] = [0, 1].map(|k| {
            let step = (heading[k] * 4_294_967_296.0) as i64 * i64::from(length);
            i64::from(site[k]) + ((step + (i64::from(dither[k]) << 16 | 1 << 15)) >> 32)
        });
        if x * x + y * y <= self.square {
            return [x as i32, y as i32];
        }
        dithered(self.inside([x as f64, y as f64], stream), stream.bits())
    }

    /// Where a walker from infinity first meets the launch circle.
    pub fn entry(&self, stream: &mut Stream) -> [f64; 2] {
        stream.direction().map(|k| k * self.radius)
    }

    /// A point inside the launch circle as it is; for one outside, where its walk returns to it.
    #[inline(always)]
    pub fn inside(&self, point: [f64; 2], stream: &mut Stream) -> [f64; 2] {
        let ([x, y], radius) = (point, self.radius);
        if x * x + y * y <= radius * radius {
            return point;
        }
        // The Möbius map r (z + r u) / (r + z̄ u) turns a uniform u into Poisson's kernel, and its
        // denominator is u times the conjugate of its numerator.
        let [c, s] = self.heading(stream.bits());
        let (a, b) = (x + radius * c, y + radius * s);
        let factor = radius / (a * a + b * b);
        crate::vector::rotate([(a * a - b * b) * factor, 2.0 * a * b * factor], [c, -s])
    }
}

/// `point` rounded at random, which keeps its mean and so adds no direction of its own.
#[inline(always)]
pub fn dithered(point: [f64; 2], bits: u64) -> [i32; 2] {
    [0, 1].map(|k| {
        (((point[k] * 65536.0) as i64 + i64::from((bits >> (16 * k)) as u16)) >> 16) as i32
    })
}
