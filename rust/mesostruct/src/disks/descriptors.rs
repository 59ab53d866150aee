//! The classical descriptors of a pattern of centres.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;

use super::Disks;
use crate::error::{positive, within};
use crate::neighbors::{Tree, coincident};
use crate::vector::{dot, each_between, norm, scale};
use crate::{Progress, Result};

/// The pair correlation g(r), in so many equal `bins` up to `reach`.
///
/// # Errors
/// If `reach` is above five times the shortest period.
pub fn pair_correlation(
    disks: &Disks,
    reach: f64,
    bins: usize,
    progress: &Progress,
) -> Result<Vec<f64>> {
    within("r_max", positive("r_max", reach)?, 0.0..=5.0 * disks.cell().shortest_period())?;
    let (mut counts, [[lx, _], [_, ly]]) =
        (vec![0.0; within("bins", bins, 1..=1_000_000)?], disks.cell().edges());
    Tree::new(disks.cell(), disks.centers())?.each_within(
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
/// If that takes more than 10¹² terms, or 10⁷ wave vectors.
pub fn structure_factor(
    disks: &Disks,
    reach: f64,
    bins: usize,
    progress: &Progress,
) -> Result<Vec<[f64; 3]>> {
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
    let (mut found, mut sums) = (vec![[0.0; 3]; within("bins", bins, 1..=1_000_000)?], sums.iter());
    each_between([-across, 0], [across, up], |[i, j]| {
        let k = TAU
            * norm(crate::vector::along(
                scale(basis.inverse[0], i as f64),
                j as f64,
                basis.inverse[1],
            ));
        if let Some(sum) = sums.next().filter(|_| (j > 0 || i > 0) && k <= reach) {
            let bin = &mut found[((k / reach * bins as f64) as usize).min(bins - 1)];
            *bin = crate::vector::add(*bin, [k / unit, sum.norm_sqr() / n, 1.0]);
        }
    });
    Ok(found
        .into_iter()
        .filter(|bin| bin[2] > 0.0)
        .map(|[k, s, count]| [k / count, s / count, count])
        .collect())
}

/// For each disk, the distance to the nearest other centre or image, and the gap to that disk.
///
/// # Errors
/// If centres coincide.
pub fn nearest_neighbors(disks: &Disks, progress: &Progress) -> Result<Vec<[f64; 2]>> {
    let (tree, radii) = (Tree::new(disks.cell(), disks.centers())?, disks.radii());
    let (mut found, mut reaches) = (vec![[f64::INFINITY; 2]; radii.len()], vec![0.0; radii.len()]);
    for leaf in tree.leaves() {
        let first =
            if tree.diagonal(leaf) > 0.0 { tree.diagonal(leaf) / 4.0 } else { f64::INFINITY };
        tree.places(leaf).for_each(|place| {
            reaches[tree.index(place)] = first.min(disks.cell().shortest_period())
        });
    }
    while reaches.iter().any(|&reach| reach > 0.0) {
        tree.each_within(
            |i| reaches[i],
            |i, other| {
                if other.distance <= tree.resolution() {
                    return Err(coincident(i, other.index));
                }
                if other.distance < found[i][0] {
                    found[i] = [other.distance, other.distance - radii[i] - radii[other.index]];
                }
                progress.check()
            },
        )?;
        reaches
            .iter_mut()
            .zip(&found)
            .for_each(|(reach, nearest)| *reach *= if nearest[0].is_finite() { 0.0 } else { 2.0 });
    }
    Ok(found)
}

/// Radii shrunk just enough that every two rims are `gap` times their centres' distance apart.
///
/// # Errors
/// If centres coincide, or `gap` is outside 0 to 0.5.
pub fn shrink_apart(disks: &Disks, gap: f64, progress: &Progress) -> Result<Vec<f64>> {
    let (room, radii) = (1.0 - within("gap", gap, 0.0..=0.5)?, disks.radii());
    super::overlaps::check_fit(disks, 4.0)?;
    let (tree, mut factors) =
        (Tree::new(disks.cell(), disks.centers())?, vec![1.0f64; radii.len()]);
    tree.each_within(
        |i| (2.0 * radii[i] / room).max(tree.resolution()),
        |i, other| {
            if other.distance <= tree.resolution() {
                return Err(coincident(i, other.index));
            }
            let factor = room * other.distance / (radii[i] + radii[other.index]);
            [i, other.index].into_iter().for_each(|k| factors[k] = factors[k].min(factor));
            progress.check()
        },
    )?;
    Ok(radii.iter().zip(factors).map(|(radius, factor)| radius * factor).collect())
}
