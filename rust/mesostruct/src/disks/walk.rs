//! The random walk of hard disks.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Disks;
use super::overlaps::check_apart;
use crate::hard::Grid;
use crate::simd::level;
use crate::vector::{along, dot};
use crate::{Error, Progress, Result, Stream};

/// Moves whose random numbers are drawn together, ahead of the branches that would wait for them.
const BATCH: usize = 256;

/// Disks in a region of the box whose moves are consecutive, so that it stays in the cache.
const REGION: usize = 2048;

/// Where on its free segment a disk lands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// Anywhere: Z₁. This alone samples the equilibrium fluid.
    Uniform,
    /// Near the middle, which spaces the disks out: Z₂.
    Centered,
    /// Near either end, which clusters them: Z₃.
    Edges,
}

impl Step {
    #[inline(always)]
    fn draw(self, stream: &mut Stream) -> f64 {
        match self {
            Self::Uniform => stream.uniform(),
            Self::Centered => stream.cut_normal() / 6.0 + 0.5,
            Self::Edges => {
                let z = stream.cut_normal() / 6.0;
                z + f64::from(z < 0.0)
            }
        }
    }
}

/// Walks the disks, and returns them after each of the ascending numbers of `cycles`.
///
/// In a cycle each disk in turn picks a line through its centre, and lands on the stretch of it
/// that it can reach without collision. Where that stretch is longer than the box, it lands in a
/// window of that length, placed at random round it.
///
/// # Errors
/// If disks overlap at the start.
pub fn random_walk(
    start: &Disks,
    step: Step,
    cycles: &[usize],
    stream: &mut Stream,
    progress: &Progress,
) -> Result<Vec<Disks>> {
    if !cycles.is_sorted() {
        return Err(Error::argument("cycles", cycles, "in ascending order"));
    }
    check_apart(start, "a walk must start from disks that are apart, so shrink the radii")?;
    let Walker { mut grid, order, limit } = Walker::new(start, start.radii())?;
    let share = progress.share(1.0 / cycles.last().map_or(1, |&last| last.max(1)) as f64);
    let mut done = 0;
    let mut walk_until = |&until: &usize| {
        for _ in done..until {
            dispatch!(level(), simd => cycle(simd, &mut grid, limit, step, stream, &share))?;
        }
        done = until;
        Disks::from_grid(start.cell(), &grid, &order)
    };
    cycles.iter().map(&mut walk_until).collect()
}

pub(super) struct Walker {
    pub grid: Grid<2>,
    /// The disk that each particle of the grid is.
    pub order: Vec<usize>,
    /// The longest stretch that a disk may land on.
    pub limit: f64,
}

impl Walker {
    /// With room for the disks to grow to `full`.
    pub fn new(disks: &Disks, full: &[f64]) -> Result<Self> {
        let (unit, cell) = disks.cell().normalized()?;
        let (disks, basis, n) = (disks.scaled(1.0 / unit), cell.basis(), full.len());
        let side = (cell.volume() * REGION as f64 / n as f64).sqrt();
        let mut order: Vec<_> = (0..n).collect();
        if n > REGION {
            order.sort_by_cached_key(|&i| {
                let center = basis.wrap(disks.centers()[i]);
                [1, 0].map(|k| (dot(basis.inverse[k], center) * basis.height(k) / side) as u32)
            });
        }
        let full: Vec<_> = full.iter().map(|radius| radius / unit).collect();
        let mut grid = Grid::new(&cell, &full);
        for &i in &order {
            grid.push(disks.centers()[i], disks.radii()[i], full[i]);
        }
        Ok(Self { grid, order, limit: cell.volume().sqrt() })
    }
}

#[simd]
pub(super) fn cycle<S: Simd>(
    simd: S,
    grid: &mut Grid<2>,
    limit: f64,
    step: Step,
    stream: &mut Stream,
    progress: &Progress,
) -> Result<()> {
    let mut draws = [([0.0; 2], 0.0); BATCH];
    for first in (0..grid.len()).step_by(BATCH) {
        let draws = &mut draws[..BATCH.min(grid.len() - first)];
        for draw in draws.iter_mut() {
            *draw = (stream.direction(), step.draw(stream));
        }
        for (i, &(direction, landing)) in (first..).zip(draws.iter()) {
            let [mut ahead, mut behind] = grid.free_path(simd, i, direction, limit);
            if ahead + behind >= limit {
                // A window centred on the disk would break detailed balance.
                let forward = limit * stream.uniform();
                (ahead, behind) = (ahead.min(forward), behind.min(limit - forward));
            }
            grid.move_to(i, along(grid.center(i), (ahead + behind) * landing - behind, direction));
        }
        progress.check()?;
    }
    progress.advance(1.0)
}
