//! A measured window as a periodic sample.

use super::Disks;
use super::overlaps::check_fit;
use crate::neighbors::Tree;
use crate::vector::{norm, sub};
use crate::{Progress, Result};

/// Which of these disks, all centred inside their box, stay when a few are dropped, greedily, so
/// that none overlap across its seams. Pass the share of the area that stays to
/// [`Disks::with_kept_share`].
///
/// # Errors
/// If the disks cannot fit in the box.
pub fn close_seams(disks: &Disks, progress: &Progress) -> Result<Vec<bool>> {
    check_fit(disks, 4.0)?;
    let (centers, radii, seam) =
        (disks.centers(), disks.radii(), disks.cell().shortest_period() / 2.0);
    let (mut rivals, mut kept) = (vec![Vec::new(); radii.len()], vec![true; radii.len()]);
    Tree::new(disks.cell(), centers)?.each_within(
        |i| 2.0 * radii[i],
        |i, other| {
            let j = other.index;
            let wrapped = norm(crate::vector::scale(
                sub(sub(centers[j], centers[i]), other.offset),
                1.0 / seam,
            )) > 1.0;
            if wrapped && (radii[j], j) < (radii[i], i) && other.distance < radii[i] + radii[j] {
                rivals[i].push(j);
                rivals[j].push(i);
            }
            progress.check()
        },
    )?;
    // Keeping a disk with one rival is never wrong, and nearly all conflicts are chains.
    let mut open: Vec<_> = (0..radii.len()).filter(|&i| !rivals[i].is_empty()).collect();
    loop {
        progress.check()?;
        let count = |i: usize| rivals[i].iter().filter(|&&j| kept[j]).count();
        open.retain(|&i| kept[i] && count(i) > 0);
        let Some(&best) = open
            .iter()
            .min_by(|&&i, &&j| count(i).cmp(&count(j)).then(radii[j].total_cmp(&radii[i])))
        else {
            return Ok(kept);
        };
        rivals[best].iter().for_each(|&j| kept[j] = false);
    }
}
