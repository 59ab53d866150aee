//! The periodic images of a sample: the near ones by name, and the far ones by their lattice sums.

use num_complex::Complex64;

use crate::lattice::Lattice;
use crate::vector::each_between;

/// The lattice points within `reach`, the origin first; and for n from 2 to `degree`, the sum of
/// (`unit`/ω)ⁿ over all the others.
pub fn split(
    lattice: &Lattice,
    reach: f64,
    unit: f64,
    degree: usize,
) -> (Vec<Complex64>, Vec<Complex64>) {
    // Subtracting the near points from S_n would cancel. Under a smooth radial cutoff, what lies
    // beyond sums like its integral, and that is 0.
    let (period, tau) = (lattice.period, lattice.tau);
    let width = 1.8 * period.norm() * tau.norm();
    let (middle, end) = (reach + 5.5 * width, reach + 11.0 * width);
    let (mut near, mut sums) = (vec![Complex64::ZERO], vec![Complex64::ZERO; degree - 1]);
    let (columns, rows) = ((end / period.norm()) as i64 + 1, (end / period.norm() / tau.im) as i64);
    // Half of the plane, as ω and −ω count alike.
    each_between([-columns, 0], [columns, rows], |[i, j]| {
        let offset = tau * j as f64;
        let point = period * (offset - offset.re.round() + i as f64);
        let (distance, square) = (point.norm_sqr().sqrt(), (unit / point).powu(2));
        if (j == 0 && i <= 0) || distance > end {
        } else if distance <= reach {
            near.extend([point, -point]);
            sums[0] -= 2.0 * square;
        } else {
            let mut term = square * libm::erfc((distance - middle) / width);
            for sum in sums.iter_mut().step_by(2).skip(1) {
                term *= square;
                *sum += term;
                if term.l1_norm() < 1e-100 {
                    break;
                }
            }
        }
    });
    sums[0] += lattice.sum(2) * unit * unit;
    (near, sums)
}
