//! Bond-order parameters: `q_l` and `w_l` in space, and `ψ_k` in the plane.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;
use num_complex::Complex64;
use rayon::prelude::*;

use super::Neighbors;
use super::bonds::{Finder, Shell};
use super::invariants::Invariants;
use crate::error::within;
use crate::harmonics::Harmonics;
use crate::neighbors::Tree;
use crate::simd::{LANES, Term, level, load};
use crate::{PeriodicBox, Progress, Result};

/// The highest l.
pub const MAX_DEGREE: usize = 12;

/// The most particles in one sample.
pub const MAX_PARTICLES: usize = 20_000_000;

/// Leaves that one thread takes at a time.
const BAND: usize = 64;

/// Harmonics are stored in blocks of this many numbers, whose sums fit in registers.
const BLOCK: usize = 32;
type Block = [f64; BLOCK];

/// Per-particle results, in the order of the points.
#[derive(Debug, Clone, PartialEq)]
pub struct BondOrder {
    /// The number of values for each particle.
    pub width: usize,
    /// Those values, particle after particle.
    pub values: Vec<f64>,
    /// The numbers of neighbours.
    pub neighbors: Vec<u32>,
    /// The distances of the furthest of them.
    pub reaches: Vec<f64>,
    /// The volumes of the Voronoi cells; NaN for another rule, or an unbounded cell.
    pub volumes: Vec<f64>,
}

impl BondOrder {
    /// Two shells of neighbours: particles nearer than this to an open edge lack some.
    pub fn edge_depth(&self) -> f64 {
        let mut reaches = self.reaches.clone();
        2.0 * *reaches.select_nth_unstable_by(self.reaches.len() / 2, f64::total_cmp).1
    }
}

/// What a band of leaves found, in the tree's order.
#[derive(Default)]
struct Band {
    first: usize,
    values: Vec<f64>,
    /// Each particle's mean harmonics, if they are to be averaged.
    harmonics: Vec<Block>,
    bonds: Vec<u32>,
    shells: Vec<(u32, f64, f64)>,
}

/// Finds all bonds, and lets `measure` add each leaf's values to its band.
fn each_leaf<const D: usize>(
    tree: &Tree<D>,
    cell: &PeriodicBox<D>,
    rule: Neighbors,
    progress: &Progress,
    measure: impl Fn(&[Shell<D>], &mut Band) + Sync,
) -> Result<Vec<Band>> {
    let leaves: Vec<_> = tree.leaves().collect();
    let band = |some: &[usize]| {
        let (mut finder, mut shells) = (Finder::new(tree, cell, rule)?, Vec::new());
        let mut band = Band { first: tree.places(some[0]).start, ..Band::default() };
        for &leaf in some {
            finder.find(leaf, &mut shells, progress)?;
            let reach = |shell: &Shell<D>| {
                shell.neighbors.iter().fold(0.0, |most, other| other.distance.max(most))
            };
            band.shells.extend(
                shells
                    .iter()
                    .map(|shell| (shell.neighbors.len() as u32, reach(shell), shell.volume)),
            );
            measure(&shells, &mut band);
        }
        progress.advance(some.len() as f64 / leaves.len() as f64).map(|()| band)
    };
    leaves.par_chunks(BAND).map(band).collect::<Vec<_>>().into_iter().collect()
}

fn unsorted<const D: usize>(tree: &Tree<D>, bands: &[Band], n: usize, width: usize) -> BondOrder {
    let mut found = BondOrder {
        width,
        values: vec![0.0; n * width],
        neighbors: vec![0; n],
        reaches: vec![0.0; n],
        volumes: vec![0.0; n],
    };
    for (i, (row, &shell)) in
        tree.order().zip(bands.iter().flat_map(|band| band.values.chunks(width).zip(&band.shells)))
    {
        found.values[i * width..][..width].copy_from_slice(row);
        (found.neighbors[i], found.reaches[i], found.volumes[i]) = shell;
    }
    found
}

/// For each particle: `q_l` for each of `degrees`, then `w_l` for the even ones, divided by
/// `(Σ|q_lm|²)^(3/2)`; then the same again with `q_lm` averaged over the particle and its
/// neighbours (Lechner and Dellago 2008). A particle without neighbours has zeros.
///
/// ```
/// use mesostruct::spheres::{Neighbors, bond_order};
/// let cube = mesostruct::PeriodicBox::new([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
/// let fcc = [[0.0; 3], [0.5, 0.5, 0.0], [0.5, 0.0, 0.5], [0.0, 0.5, 0.5]];
/// let found = bond_order(&cube, &fcc, Neighbors::Sann, &[6], &mesostruct::Progress::default())?;
/// assert!((found.values[0] - 0.574524).abs() < 1e-6);
/// # Ok::<(), mesostruct::Error>(())
/// ```
///
/// # Errors
/// If points coincide, a degree is outside 1 to 12, or the rule cannot be met.
pub fn bond_order(
    cell: &PeriodicBox<3>,
    points: &[[f64; 3]],
    rule: Neighbors,
    degrees: &[usize],
    progress: &Progress,
) -> Result<BondOrder> {
    within("the number of degrees", degrees.len(), 1..=MAX_DEGREE)?;
    let highest = degrees
        .iter()
        .try_fold(0, |most, &l| within("l", l, 1..=MAX_DEGREE).map(|l| l.max(most)))?;
    let n = within("the number of particles", points.len(), 1..=MAX_PARTICLES)?;
    let (tree, harmonics, invariants) =
        (Tree::new(cell, points)?, Harmonics::new(highest), Invariants::new(degrees, highest));
    let mut bands = each_leaf(&tree, cell, rule, progress, |shells, band| {
        dispatch!(level(), simd => measure(simd, &harmonics, &invariants, shells, band));
    })?;
    let all: Vec<_> = bands.iter_mut().map(|band| std::mem::take(&mut band.harmonics)).collect();
    let mut rows = vec![&[][..]; n];
    for (i, row) in tree.order().zip(all.iter().flat_map(|rows| rows.chunks(blocks(&harmonics)))) {
        rows[i] = row;
    }
    bands.par_iter_mut().try_for_each(|band| {
        dispatch!(level(), simd => average(simd, &tree, &invariants, &rows, band));
        progress.check()
    })?;
    drop(all);
    Ok(unsorted(&tree, &bands, n, 2 * invariants.count()))
}

fn blocks(harmonics: &Harmonics) -> usize {
    (2 * harmonics.count()).div_ceil(BLOCK)
}

#[simd]
fn measure<S: Simd>(
    simd: S,
    harmonics: &Harmonics,
    invariants: &Invariants,
    shells: &[Shell<3>],
    band: &mut Band,
) {
    let (mut sums, width) = (vec![Term::default(); harmonics.count()], 2 * invariants.count());
    if band.harmonics.is_empty() {
        band.harmonics.reserve(blocks(harmonics) * (shells.len() + 1) * BAND);
    }
    for group in shells.chunks(S::f64s::LEN) {
        sums.fill(Term::default());
        for k in 0..group.iter().map(|shell| shell.neighbors.len()).max().unwrap_or(0) {
            let mut bond = [[0.0; LANES]; 5];
            bond[3] = [1.0; LANES];
            for (lane, shell) in group.iter().enumerate().filter(|lane| k < lane.1.neighbors.len())
            {
                let ([x, y, z], distance) =
                    (shell.neighbors[k].offset, shell.neighbors[k].distance);
                (bond[0][lane], bond[1][lane], bond[2][lane], bond[3][lane], bond[4][lane]) =
                    (x, y, z, distance, shell.weights[k]);
            }
            let inverse = load(simd, &bond[3], 0).recip();
            let unit = [
                load(simd, &bond[0], 0) * inverse,
                load(simd, &bond[1], 0) * inverse,
                load(simd, &bond[2], 0) * inverse,
            ];
            harmonics.add(simd, unit, load(simd, &bond[4], 0), &mut sums);
        }
        let start = band.values.len();
        band.values.resize(start + group.len() * width, 0.0);
        invariants.write(simd, &sums, &mut band.values[start..], width);
        for (lane, shell) in group.iter().enumerate() {
            let start = band.harmonics.len();
            band.harmonics.resize(start + blocks(harmonics), [0.0; BLOCK]);
            let pairs = band.harmonics[start..].as_flattened_mut().as_chunks_mut().0;
            for (pair, sum) in pairs.iter_mut().zip(&sums) {
                *pair = [sum.0[0][lane % LANES], sum.0[1][lane % LANES]];
            }
            band.bonds.extend(shell.neighbors.iter().map(|other| other.index as u32));
        }
    }
}

#[simd]
fn average<S: Simd>(
    simd: S,
    tree: &Tree<3>,
    invariants: &Invariants,
    rows: &[&[Block]],
    band: &mut Band,
) {
    let (size, width, mut bonds) = (rows[0].len(), 2 * invariants.count(), band.bonds.iter());
    let (mut sums, mut shell, mut place) =
        (vec![Term::default(); size * BLOCK / 2], Vec::new(), band.first);
    for (group, values) in
        band.shells.chunks(S::f64s::LEN).zip(band.values.chunks_mut(S::f64s::LEN * width))
    {
        for (lane, &(count, ..)) in group.iter().enumerate() {
            shell.clear();
            shell.extend(bonds.by_ref().take(count as usize).map(|&other| rows[other as usize]));
            let (own, share) = (rows[tree.index(place)], 1.0 / f64::from(count + 1));
            for (k, sums) in sums.chunks_exact_mut(BLOCK / 2).enumerate() {
                let mut total = own[k];
                for row in &shell {
                    total.iter_mut().zip(&row[k]).for_each(|(sum, value)| *sum += value);
                }
                for (sum, [re, im]) in sums.iter_mut().zip(total.as_chunks().0) {
                    (sum.0[0][lane % LANES], sum.0[1][lane % LANES]) = (re * share, im * share);
                }
            }
            place += 1;
        }
        invariants.write(simd, &sums, &mut values[width / 2..], width);
    }
}

/// For each particle in the plane, the real and imaginary part of the mean of e^{ikθ} over its bonds.
///
/// # Errors
/// As [`bond_order`].
pub fn psi(
    cell: &PeriodicBox<2>,
    points: &[[f64; 2]],
    rule: Neighbors,
    k: u32,
    progress: &Progress,
) -> Result<BondOrder> {
    let (tree, n) = (
        Tree::new(cell, points)?,
        within("the number of particles", points.len(), 1..=MAX_PARTICLES)?,
    );
    let bands = each_leaf(&tree, cell, rule, progress, |shells, band| {
        for shell in shells {
            let bonds = shell
                .neighbors
                .iter()
                .map(|other| Complex64::new(other.offset[0], other.offset[1]) / other.distance);
            let mean: Complex64 =
                bonds.zip(&shell.weights).map(|(bond, weight)| bond.powu(k) * weight).sum();
            band.values.extend([mean.re, mean.im]);
        }
    })?;
    Ok(unsorted(&tree, &bands, n, 2))
}
