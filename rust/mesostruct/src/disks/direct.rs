//! Products with `E_p` by visiting every pair.
//!
//! Only ℘ and `E_3` are stored, and only for one triangle. Each `E_p` is formed from them a small
//! tile at a time, and meets all of its sources while it is in the first-level cache.

use std::cell::Cell;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use num_complex::Complex64;
use rayon::prelude::*;

use super::plan::Product;
use super::tiles::{Sources, groups};
use super::vectors::{Operator, ROWS, Strip, Vectors};
use crate::lattice::weierstrass::{Polynomial, Weierstrass};
use crate::lattice::{Lattice, Series};
use crate::simd::{Complexes, LANES, level, load, splat, store};
use crate::{Progress, Result};

/// Square blocks of pairs in a tile, side by side.
const BLOCKS: usize = 2;
const COLUMNS: usize = BLOCKS * ROWS;

/// Up to this many disks the triangle is stored (256 MB); beyond, it is computed for each stage.
const STORED: usize = 4096;

/// From this many disks on, one sample is worth several threads.
const PARALLEL: usize = 384;

/// ℘ and `E_3`, real and imaginary parts, between a strip and each disk of another.
type Block = [[Strip; 4]; ROWS];

thread_local! {
    /// The last small triangle's memory. Faulting in fresh pages would double a sample's time.
    static SPARE: Cell<Vec<Block>> = const { Cell::new(Vec::new()) };
}

pub struct Direct {
    kernel: Kernel,
    triangle: Vec<Block>,
}

struct Kernel {
    centers: Vec<[f64; 2]>,
    weierstrass: Weierstrass,
    /// Indexed by degree − 2.
    polynomials: Vec<Polynomial>,
    diagonals: Vec<Complex64>,
    /// Replaces a polynomial that would cancel.
    series: Vec<Option<Series>>,
}

impl Direct {
    /// The operator for `centers`, in the lattice's own unit, up to `degree`.
    pub fn new(
        lattice: &Lattice,
        centers: Vec<[f64; 2]>,
        degree: usize,
        progress: &Progress,
    ) -> Result<Self> {
        // A polynomial's error grows as (π / period)ᵖ, which near neighbours outweigh unless the
        // disks are few.
        let sparse = (centers.len() as f64) < 16.0 * lattice.tau.im;
        let kernel = Kernel {
            weierstrass: Weierstrass::new(lattice),
            polynomials: Polynomial::up_to(lattice, degree),
            diagonals: (2..=degree).map(|p| lattice.sum(p)).collect(),
            series: (2..=degree)
                .map(|p| (sparse && p > 10).then(|| Series::new(lattice, p)))
                .collect(),
            centers,
        };
        let n = kernel.centers.len();
        let strips = if n <= STORED { n.div_ceil(ROWS) } else { 0 };
        let mut triangle = SPARE.take();
        triangle.resize(strips * (strips + 1) / 2, Block::default());
        let mut rest = triangle.as_mut_slice();
        let rows: Vec<_> = (1..=strips).filter_map(|length| rest.split_off_mut(..length)).collect();
        rows.into_par_iter().with_min_len(grain(n)).try_for_each(|blocks| {
            let row = blocks.len() - 1;
            for (column, block) in blocks.iter_mut().enumerate() {
                dispatch!(level(), simd => evaluate(simd, &kernel, row, column, block));
            }
            progress.check()
        })?;
        Ok(Self { kernel, triangle })
    }
}

impl Drop for Direct {
    fn drop(&mut self) {
        if size_of::<Block>() * self.triangle.capacity() < 80 << 20 {
            SPARE.set(std::mem::take(&mut self.triangle));
        }
    }
}

/// The fewest strips that a thread takes.
fn grain(disks: usize) -> usize {
    if disks < PARALLEL { usize::MAX } else { 1 }
}

impl Operator for Direct {
    fn apply(
        &mut self,
        products: &[Product],
        sources: &Vectors,
        targets: &mut Vectors,
        progress: &Progress,
    ) -> Result<()> {
        let n = self.kernel.centers.len();
        let (groups, sources) = (groups(products), Sources::new(sources, n, progress)?);
        let share = 1.0 / n.div_ceil(ROWS) as f64;
        let strips =
            targets.strips.par_chunks_mut(targets.count).enumerate().with_min_len(grain(n));
        strips.try_for_each_init(Scratch::default, |scratch, (row, targets)| {
            dispatch!(level(), simd => sweep(simd, self, &groups, &sources, row, targets, scratch));
            if n < (row + 1) * ROWS {
                for part in targets.as_flattened_mut() {
                    part.0[n % ROWS..].fill(0.0);
                }
            }
            if n < PARALLEL { Ok(()) } else { progress.advance(share) }
        })?;
        progress.advance(f64::from(n < PARALLEL))
    }
}

#[derive(Default)]
struct Scratch {
    blocks: [Block; BLOCKS],
    /// One matrix's tile: real and imaginary part, for each column.
    tile: [[Strip; 2]; COLUMNS],
}

/// Fills `block` for the disks of strip `row` less those of strip `column`.
#[simd]
fn evaluate<S: Simd>(simd: S, kernel: &Kernel, row: usize, column: usize, block: &mut Block) {
    let mut axes = [Strip::default(); 2];
    for (lane, center) in kernel.centers[row * ROWS..].iter().take(ROWS).enumerate() {
        (axes[0].0[lane], axes[1].0[lane]) = (center[0], center[1]);
    }
    for (center, [a, b, c, d]) in kernel.centers[column * ROWS..].iter().zip(block) {
        let other = Complexes::splat(simd, Complex64::new(center[0], center[1]));
        for at in (0..ROWS).step_by(S::f64s::LEN) {
            let z = Complexes::load(simd, &axes[0].0, &axes[1].0, at) - other;
            let [wp, e3] = kernel.weierstrass.at(simd, z);
            wp.store(&mut a.0, &mut b.0, at);
            e3.store(&mut c.0, &mut d.0, at);
        }
    }
}

/// The block across the diagonal: ℘ is even and `E_3` is odd.
#[inline(always)]
fn mirror<S: Simd>(simd: S, from: &Block, into: &mut Block) {
    let width = S::f64s::LEN;
    for part in 0..4 {
        let sign = if part < 2 { 1.0 } else { -1.0 };
        for i in (0..ROWS).step_by(width) {
            for j in (0..ROWS).step_by(width) {
                let mut square = [splat(simd, 0.0); LANES];
                for k in 0..width {
                    square[k] = load(simd, &from[i + k][part].0, j) * sign;
                }
                for _ in 0..width.ilog2() {
                    let before = square;
                    for k in 0..width / 2 {
                        (square[2 * k], square[2 * k + 1]) =
                            before[k].interleave(before[k + width / 2]);
                    }
                }
                for k in 0..width {
                    store::<S>(square[k], &mut into[j + k][part].0, i);
                }
            }
        }
    }
}

/// Every product of a stage, for the disks of strip `row`.
#[simd]
fn sweep<S: Simd>(
    simd: S,
    direct: &Direct,
    groups: &[&[Product]],
    sources: &Sources,
    row: usize,
    targets: &mut [[Strip; 2]],
    scratch: &mut Scratch,
) {
    let Direct { kernel, triangle } = direct;
    let n = kernel.centers.len();
    for first in (0..n).step_by(COLUMNS) {
        let width = COLUMNS.min(n - first);
        let mut blocks = [&[][..]; BLOCKS];
        for (k, spare) in scratch.blocks.iter_mut().enumerate().take(width.div_ceil(ROWS)) {
            let column = first / ROWS + k;
            blocks[k] = if triangle.is_empty() {
                evaluate(simd, kernel, row, column, spare);
                spare
            } else if column <= row {
                &triangle[row * (row + 1) / 2 + column]
            } else {
                mirror(simd, &triangle[column * (column + 1) / 2 + row], spare);
                spare
            };
        }
        let mut formed = 0;
        for products in groups {
            if formed != products[0].degree {
                formed = products[0].degree;
                form(simd, kernel, formed, [row * ROWS, first], blocks, &mut scratch.tile);
            }
            sources.multiply(simd, &scratch.tile[..width], first, products, targets);
        }
    }
}

/// Fills `tile` with `E_degree`, from the disks `top` and `left` on.
#[inline(always)]
fn form<S: Simd>(
    simd: S,
    kernel: &Kernel,
    degree: usize,
    [top, left]: [usize; 2],
    blocks: [&[[Strip; 4]]; BLOCKS],
    tile: &mut [[Strip; 2]],
) {
    let (polynomial, width) = (&kernel.polynomials[degree - 2], S::f64s::LEN);
    // Long runs of vectors spread the cost of looping over the coefficients.
    for (block, columns) in blocks.into_iter().zip(tile.chunks_mut(ROWS)) {
        for (from, into) in block.as_chunks::<2>().0.iter().zip(columns.as_chunks_mut::<2>().0) {
            for at in (0..ROWS).step_by(2 * width) {
                let mut wp = [Complexes::splat(simd, Complex64::ZERO); 4];
                let mut e3 = wp;
                for v in 0..4 {
                    let ([a, b, c, d], at) = (&from[v / 2], at + v % 2 * width);
                    wp[v] = Complexes::load(simd, &a.0, &b.0, at);
                    e3[v] = Complexes::load(simd, &c.0, &d.0, at);
                }
                let values = polynomial.at(simd, wp, e3);
                for v in 0..4 {
                    let [re, im] = &mut into[v / 2];
                    values[v].store(&mut re.0, &mut im.0, at + v % 2 * width);
                }
            }
        }
    }
    let (right, bottom) =
        (kernel.centers.len().min(left + COLUMNS), kernel.centers.len().min(top + ROWS));
    let mut set = |i: usize, j: usize, z: Complex64| {
        let [re, im] = &mut tile[j - left];
        (re.0[i - top], im.0[i - top]) = (z.re, z.im);
    };
    if let Some(series) = &kernel.series[degree - 2] {
        for (i, j) in (top..bottom).flat_map(|i| (left..right).map(move |j| (i, j))) {
            let [x, y] = crate::vector::sub(kernel.centers[i], kernel.centers[j]);
            set(i, j, series.at(Complex64::new(x, y)));
        }
    }
    for i in top.max(left)..bottom.min(right) {
        set(i, i, kernel.diagonals[degree - 2]);
    }
}
