//! Compression: particles grow while they move.

use fearless_simd::dispatch;

use super::Grid;
use crate::simd::level;
use crate::{Progress, Result};

/// Rounds without a gain of 2% after which the packing counts as jammed.
const PATIENCE: usize = 300;

/// Grows the particles to the radii `full` in about `rounds` rounds, calling `shake` in each.
/// Returns whether they got there.
///
/// A particle that is hemmed in falls behind and catches up later. Growing all of them by the
/// smallest gap would instead take a time proportional to their number.
pub fn grow<const D: usize>(
    grid: &mut Grid<D>,
    full: &[f64],
    rounds: usize,
    progress: &Progress,
    mut shake: impl FnMut(&mut Grid<D>) -> Result<()>,
) -> Result<bool> {
    let first: Vec<f64> = (0..grid.len()).map(|i| grid.radius(i)).collect();
    let (mut least, mut stalled) = (f64::INFINITY, 0);
    for round in 1.. {
        shake(grid)?;
        let left = rounds.saturating_sub(round) as f64 / rounds as f64;
        let mut missing = 0.0;
        dispatch!(level(), simd => {
            for i in 0..grid.len() {
                let wanted = full[i] - left * (full[i] - first[i]);
                if grid.radius(i) < wanted {
                    grid.swell(simd, i, wanted);
                }
                missing += full[i] - grid.radius(i);
                progress.check()?;
            }
            Ok(())
        })?;
        progress.advance(if round <= rounds { 1.0 / rounds as f64 } else { 0.0 })?;
        if missing < 0.98 * least || round < rounds {
            (least, stalled) = (missing, 0);
        }
        stalled += 1;
        if missing == 0.0 || stalled > PATIENCE {
            return Ok(missing == 0.0);
        }
    }
    unreachable!("the range has no end")
}
