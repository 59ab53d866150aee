//! The classical descriptors of a pattern of centres.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

use super::Disks;
use super::configuration::check_radii;
use crate::error::{positive, within};
use crate::neighbors::Tree;
use crate::vector::{add, along, dot, each_between, norm, scale};
use crate::{PeriodicBox, Progress, Result};

/// The pair correlation g(r), in so many equal `bins` up to `reach`.
///
/// # Errors
/// If centres coincide, or `reach` is above five times the shortest period.
pub fn pair_correlation(
    disks: &Disks,
    reach: f64,
    bins: usize,
    progress: &Progress,
) -> Result<Vec<f64>> {
    within("r_max", positive("r_max", reach)?, 0.0..=5.0 * disks.cell().shortest_period())?;
    let (mut counts, [[lx, _], [_, ly]]) =
        (vec![0.0; within("bins", bins, 1..=1_000_000)?], disks.cell().edges());
    Tree::new(disks.cell(), disks.centers())?.each_distinct(
        |_| reach,
        |_, other| {
            counts[((other.distance / reach * bins as f64) as usize).min(bins - 1)] += 1.0;
            progress.check()
        },
    )?;
    let (n, width) = (disks.radii().len() as f64, reach / bins as f64);
    Ok(counts
        .iter()
        .zip(0..)
        .map(|(count, k)| count / (n * n * PI * f64::from(2 * k + 1) * (width / lx) * (width / ly)))
        .collect())
}

/// For each of so many `bins` of |k| up to `reach` that holds wave vectors of the box: their mean
/// |k|, their mean S(k) = |Σ e^{ik·a}|²/N, and their number (k and −k count as one).
///
/// # Errors
/// If centres coincide, or that takes more than 10¹² terms, or 10⁷ wave vectors.
pub fn structure_factor(
    disks: &Disks,
    reach: f64,
    bins: usize,
    progress: &Progress,
) -> Result<Vec<[f64; 3]>> {
    within("bins", bins, 1..=1_000_000)?;
    Tree::new(disks.cell(), disks.centers())?.each_distinct(|_| 0.0, |_, _| progress.check())?;
    let (unit, cell) = disks.cell().normalized()?;
    let (basis, reach, n) =
        (cell.basis(), positive("k_max", reach)? * unit, disks.radii().len() as f64);
    let spans = basis.periods.map(|period| (reach * norm(period) / TAU).floor());
    within(
        "the number of wave vectors up to k_max",
        (2.0 * spans[0] + 1.0) * (spans[1] + 1.0),
        0.0..=(1e12 / n).min(1e7),
    )?;
    let [across, up] = spans.map(|span| span as i64);
    let mut sums = vec![Complex64::ZERO; ((2 * across + 1) * (up + 1)) as usize];
    for &center in disks.centers() {
        progress.advance(1.0 / n)?;
        let [u, v] = basis.inverse.map(|row| TAU * dot(row, scale(center, 1.0 / unit)).fract());
        let waves: Vec<_> = (-across..=across).map(|i| Complex64::cis(u * i as f64)).collect();
        for (row, j) in sums.chunks_mut(waves.len()).zip(0..) {
            let phase = Complex64::cis(v * f64::from(j));
            row.iter_mut().zip(&waves).for_each(|(sum, wave)| *sum += wave * phase);
        }
    }
    let (mut found, mut sums) = (vec![[0.0; 3]; bins], sums.iter());
    each_between([-across, 0], [across, up], |[i, j]| {
        let k = TAU * norm(along(scale(basis.inverse[0], i as f64), j as f64, basis.inverse[1]));
        if let Some(sum) = sums.next().filter(|_| (j > 0 || i > 0) && k <= reach) {
            let bin = &mut found[((k / reach * bins as f64) as usize).min(bins - 1)];
            *bin = add(*bin, [k / unit, sum.norm_sqr() / n, 1.0]);
        }
    });
    Ok(found
        .into_iter()
        .filter(|bin| bin[2] > 0.0)
        .map(|[k, s, count]| [k / count, s / count, count])
        .collect())
}

/// For each disk, the distance to the nearest other centre or image, and the gap to that disk.
/// The box may be open.
///
/// # Errors
/// If a radius is negative, and as [`Tree::nearest`].
pub fn nearest_neighbors(
    cell: &PeriodicBox<2>,
    centers: &[[f64; 2]],
    radii: &[f64],
    progress: &Progress,
) -> Result<Vec<[f64; 2]>> {
    check_radii(radii, centers.len())?;
    let pairs = Tree::new(cell, centers)?.nearest(progress)?.into_iter().zip(radii);
    Ok(pairs.map(|(to, radius)| [to.distance, to.distance - radius - radii[to.index]]).collect())
}
