//! One sample of directions, read a block at a time.

use std::f64::consts::PI;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use crate::error::{exactly, within};
use crate::simd::{LANES, level, load, sin_cos, splat, store};
use crate::{Error, Progress, Result};

/// The highest dimension.
pub const MAX_DIMENSION: usize = 1024;

const BLOCK: usize = 512;

/// Directions that one thread takes at a time.
const BAND: usize = 64 * BLOCK;

/// The unit of angles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    /// 360 to a turn.
    Degrees,
    /// 2π to a turn.
    Radians,
}

/// Unit vectors, borrowed as angles in the plane or as columns of components.
///
/// ```
/// use mesostruct::Progress;
/// use mesostruct::directions::{Directions, Test, Unit};
/// let rods = Directions::from_angles(&[0.0, 60.0, 120.0], Unit::Degrees)?.with_counts(&[9.0; 3])?.axial(true);
/// assert!(Test::Bingham.run(&rods, &Progress::default())?.p_value > 0.99);
/// assert_eq!(Test::Uniformity.run(&rods, &Progress::default())?.harmonic, 6);
/// # Ok::<(), mesostruct::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Directions<'a> {
    columns: Vec<&'a [f64]>,
    unit: Option<Unit>,
    counts: Option<&'a [f64]>,
    total: f64,
    axial: bool,
}

/// Some of a sample's unit vectors, padded to whole SIMD vectors with ones of weight 0.
#[derive(Debug, Clone, Default)]
pub(super) struct Block {
    /// Each component's column, then the weights.
    values: Vec<f64>,
    pub width: usize,
}

impl Block {
    #[inline(always)]
    pub fn axis(&self, k: usize) -> &[f64] {
        &self.values[k * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn weights(&self) -> &[f64] {
        &self.values[self.values.len() - self.width..]
    }

    /// Writes each vector's inner product with `vector` into `into`.
    #[inline(always)]
    pub fn project<S: Simd>(&self, simd: S, vector: &[f64], into: &mut [f64]) {
        for at in (0..self.width).step_by(S::f64s::LEN) {
            let mut sum = splat(simd, 0.0);
            for (k, &component) in vector.iter().enumerate() {
                sum = load(simd, &self.values, k * self.width + at).mul_add(component, sum);
            }
            store::<S>(sum, into, at);
        }
    }

    /// Adds the `weights` times the outer products to the lower triangle of the square `scatter`.
    #[inline(always)]
    pub fn add_scatter<S: Simd>(&self, simd: S, weights: &[f64], scatter: &mut [f64]) {
        let d = self.values.len() / self.width - 1;
        for i in 0..d {
            for j in 0..=i {
                let mut sum = splat(simd, 0.0);
                let lanes = S::f64s::LEN;
                for ((a, b), w) in self
                    .axis(i)
                    .chunks_exact(lanes)
                    .zip(self.axis(j).chunks_exact(lanes))
                    .zip(weights.chunks_exact(lanes))
                {
                    sum += load(simd, a, 0) * load(simd, b, 0) * load(simd, w, 0);
                }
                scatter[i * d + j] += sum.reduce_sum();
            }
        }
    }
}

impl<'a> Directions<'a> {
    /// Angles from the first axis towards the second.
    ///
    /// # Errors
    /// If there are none, or one is not finite or beyond ±10⁹.
    pub fn from_angles(angles: &'a [f64], unit: Unit) -> Result<Self> {
        if !angles.iter().fold(true, |fine, angle| fine & (angle.abs() <= 1e9)) {
            let i =
                angles.iter().position(|angle| angle.is_nan() || angle.abs() > 1e9).unwrap_or(0);
            return Err(Error::objects(
                [i],
                format!("has the angle {:?}, which must be within ±1e9", angles[i]),
            ));
        }
        Self::new(vec![angles], Some(unit))
    }

    /// Vectors of any length, a column for each component.
    ///
    /// # Errors
    /// If there are none, the dimension is not from 2 to 1,024, or a vector is zero or not finite.
    pub fn from_vectors(columns: Vec<&'a [f64]>) -> Result<Self> {
        within("the dimension", columns.len(), 2..=MAX_DIMENSION)?;
        let n = columns[0].len();
        columns.iter().try_for_each(|column| exactly("a column's length", column.len(), n))?;
        let fine = |i: usize| {
            columns.iter().all(|c| c[i].is_finite()) && columns.iter().any(|c| c[i].is_normal())
        };
        if let Some(i) = (0..n).find(|&i| !fine(i)) {
            return Err(Error::objects(
                [i],
                "is a zero vector or not finite, and so has no direction: drop it",
            ));
        }
        Self::new(columns, None)
    }

    fn new(columns: Vec<&'a [f64]>, unit: Option<Unit>) -> Result<Self> {
        let total = within("the number of directions", columns[0].len(), 1..=1 << 40)? as f64;
        Ok(Self { columns, unit, counts: None, total, axial: false })
    }

    /// The same directions, each occurring so many times.
    ///
    /// # Errors
    /// If a count is negative, or their sum is 0 or above 10¹⁵.
    pub fn with_counts(self, counts: &'a [f64]) -> Result<Self> {
        exactly("the number of weights", counts.len(), self.rows())?;
        if let Some(i) = counts.iter().position(|count| !(0.0..).contains(count)) {
            return Err(Error::objects(
                [i],
                format!("has the weight {}, which must not be negative", counts[i]),
            ));
        }
        let total = within("the sum of the weights", counts.iter().sum(), 1e-100..=1e15)?;
        Ok(Self { counts: Some(counts), total, ..self })
    }

    /// The same, declared to be axes (x and −x the same) or not.
    #[must_use]
    pub fn axial(self, axial: bool) -> Self {
        Self { axial, ..self }
    }

    /// The number of components.
    pub fn dimension(&self) -> usize {
        self.columns.len().max(2)
    }

    /// The sum of the counts.
    pub fn total(&self) -> f64 {
        self.total
    }

    pub(super) fn is_axial(&self) -> bool {
        self.axial
    }

    pub(super) fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// Refuses weights that are not counts, from which no inference follows.
    pub(super) fn check_counts(&self) -> Result<()> {
        match self.counts.and_then(|counts| counts.iter().position(|count| count.fract() != 0.0)) {
            Some(i) => Err(Error::objects(
                [i],
                "has a weight that is no whole number, but here weights must be counts",
            )),
            None => Ok(()),
        }
    }

    pub(super) fn count(&self, i: usize) -> f64 {
        self.counts.map_or(1.0, |counts| counts[i])
    }

    /// The unit vectors, one after another.
    pub fn unit_vectors(&self) -> Vec<f64> {
        let (d, mut vectors, mut block) = (self.dimension(), Vec::new(), Block::default());
        for start in (0..self.rows()).step_by(BLOCK) {
            dispatch!(level(), simd => fill(simd, self, start, &mut block));
            vectors.extend(
                (0..d * BLOCK.min(self.rows() - start)).map(|at| block.axis(at % d)[at / d]),
            );
        }
        vectors
    }

    pub(super) fn blocks(&self) -> Vec<Block> {
        let block = |start| {
            let mut block = Block::default();
            dispatch!(level(), simd => fill(simd, self, start, &mut block));
            block
        };
        (0..self.rows()).step_by(BLOCK).map(block).collect()
    }

    /// The `size` sums that `add` accumulates over all blocks.
    pub(super) fn sums(
        &self,
        size: usize,
        progress: &Progress,
        add: impl Fn(&Block, &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        banded(self.rows().div_ceil(BLOCK), size, |blocks, sums| {
            let mut block = Block::default();
            for k in blocks {
                progress.check()?;
                dispatch!(level(), simd => fill(simd, self, k * BLOCK, &mut block));
                add(&block, sums);
            }
            Ok(())
        })
    }
}

/// The `size` sums that `add` accumulates over ranges of blocks. Bands are added in their own
/// order, whichever thread took them.
pub(super) fn banded(
    blocks: usize,
    size: usize,
    add: impl Fn(std::ops::Range<usize>, &mut [f64]) -> Result<()> + Sync,
) -> Result<Vec<f64>> {
    let step = (BAND / BLOCK).max(blocks / 64);
    let band = |k: usize| {
        let mut sums = vec![0.0; size];
        add(k * step..blocks.min((k + 1) * step), &mut sums).map(|()| sums)
    };
    if blocks <= step {
        return band(0);
    }
    let bands: Vec<_> =
        (0..blocks.div_ceil(step)).into_par_iter().map(band).collect::<Result<_>>()?;
    Ok((0..size).map(|k| bands.iter().map(|sums| sums[k]).sum()).collect())
}

#[simd]
fn fill<S: Simd>(simd: S, directions: &Directions, start: usize, block: &mut Block) {
    let (d, rows) = (directions.dimension(), BLOCK.min(directions.rows() - start));
    let width = rows.next_multiple_of(LANES);
    block.width = width;
    block.values.resize((d + 1) * width, 0.0);
    for (into, column) in block.values.chunks_exact_mut(width).zip(&directions.columns) {
        into[..rows].copy_from_slice(&column[start..start + rows]);
        into[rows..].fill(1.0);
    }
    let (values, weights) = block.values.split_at_mut(d * width);
    match directions.counts {
        Some(counts) => weights[..rows].copy_from_slice(&counts[start..start + rows]),
        None => weights[..rows].fill(1.0),
    }
    weights[rows..].fill(0.0);
    for at in (0..width).step_by(S::f64s::LEN) {
        if let Some(unit) = directions.unit {
            // Half a turn, in two parts that multiply exactly.
            let high = f64::from(std::f32::consts::PI);
            let (high, low) = if unit == Unit::Degrees {
                (180.0, 0.0)
            } else {
                (high, PI - high + 1.224_646_799_147_353_2e-16)
            };
            let angle = load(simd, values, at);
            let halves = (angle * (1.0 / (high + low))).round_ties_even();
            let (sin, cos) =
                sin_cos::<S>((angle - halves * high - halves * low) * (PI / (high + low)));
            let sign = (halves - (halves * 0.5).round_ties_even() * 2.0).abs().mul_add(-2.0, 1.0);
            store::<S>(cos * sign, values, at);
            store::<S>(sin * sign, values, width + at);
            continue;
        }
        // Scaled first, so that squares neither overflow nor vanish.
        let (mut most, mut square) = (splat(simd, 0.0), splat(simd, 0.0));
        for k in 0..d {
            most = most.max(load(simd, values, k * width + at).abs());
        }
        let shrink = most.recip();
        for k in 0..d {
            let x = load(simd, values, k * width + at) * shrink;
            square = x.mul_add(x, square);
        }
        let factor = square.sqrt().recip();
        for k in 0..d {
            store::<S>(
                load(simd, values, k * width + at) * shrink * factor,
                values,
                k * width + at,
            );
        }
    }
}
