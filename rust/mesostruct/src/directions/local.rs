//! Order round each rod.

use super::{Directions, Moments};
use crate::error::{exactly, positive, within};
use crate::neighbors::Tree;
use crate::{Error, PeriodicBox, Progress, Result};

/// For each rod: the order parameter of the rods within `radius` of its centre, itself included,
/// and the number of the others.
///
/// # Errors
/// If `radius` is not positive or exceeds a period of the box, or a centre is not finite.
pub fn local_order<const D: usize>(
    directions: &Directions,
    cell: &PeriodicBox<D>,
    centers: &[[f64; D]],
    radius: f64,
    progress: &Progress,
) -> Result<Vec<(f64, usize)>> {
    exactly("the number of centres", centers.len(), directions.rows())?;
    let (d, vectors, tree) = (
        within("the dimension", directions.dimension(), 2..=3)?,
        directions.unit_vectors(),
        Tree::new(cell, centers)?,
    );
    if positive("radius", radius)? > cell.shortest_period() {
        return Err(Error::argument("radius", radius, "at most the box's shortest period"));
    }
    let mut sums = vec![([0.0; 9], 0.0, 0); centers.len()];
    let mut add = |i: usize, j: usize| {
        let ((scatter, total, count), x) = (&mut sums[i], &vectors[j * d..][..d]);
        (0..d * d).for_each(|k| scatter[k] += directions.count(j) * x[k / d] * x[k % d]);
        (*total, *count) = (*total + directions.count(j), *count + 1);
        progress.check()
    };
    (0..centers.len()).try_for_each(|i| add(i, i))?;
    tree.each_within(|_| radius, |i, neighbor| add(i, neighbor.index))?;
    let order = |(scatter, total, count): ([f64; 9], f64, usize)| {
        let scatter =
            scatter[..d * d].iter().map(|sum| sum / total.max(f64::MIN_POSITIVE)).collect();
        progress.check().map(|()| (Moments { mean: vec![0.0; d], scatter }.order().0, count - 1))
    };
    sums.into_iter().map(order).collect()
}
