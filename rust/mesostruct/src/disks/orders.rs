//! Multi-orders: the index lists that name structural sums.
//!
//! ```
//! use mesostruct::disks::orders;
//! assert_eq!(orders::all(4)?, [vec![2, 2, 2, 2], vec![2, 3, 3], vec![3, 3, 2], vec![4, 4]]);
//! assert_eq!(orders::independent_up_to(10)?.len(), 287);
//! # Ok::<(), mesostruct::Error>(())
//! ```

use crate::error::within;
use crate::{Error, Result};

/// The degrees (p₁, …, pₙ) of the Eisenstein functions along a chain.
pub type MultiOrder = Vec<usize>;

/// The highest whole order. Each order doubles the number of sums.
pub const MAX_ORDER: usize = 16;

/// The highest degree, and the most factors, in a chosen multi-order.
pub const MAX_DEGREE: usize = 32;

/// `M_q`: every multi-order of order `q`, in lexicographic order.
///
/// # Errors
/// If `q` is outside 1 to [`MAX_ORDER`].
pub fn all(q: usize) -> Result<Vec<MultiOrder>> {
    let mut orders = vec![vec![2; within("order", q, 1..=MAX_ORDER)?.min(2)]];
    for _ in 2..q {
        let longer = orders.iter().map(|p| [&[2], &p[..]].concat());
        let higher = orders.iter().map(|p| [&[p[0] + 1, p[1] + 1], &p[2..]].concat());
        orders = longer.chain(higher).collect();
    }
    Ok(orders)
}

/// `G_q`: `M_q` with the lexicographically larger of each mirror pair.
///
/// # Errors
/// As [`all`].
pub fn independent(q: usize) -> Result<Vec<MultiOrder>> {
    Ok(all(q)?.into_iter().filter(|p| p.iter().ge(p.iter().rev())).collect())
}

/// `X_q`: `G_1` to `G_q`.
///
/// # Errors
/// As [`all`].
pub fn independent_up_to(q: usize) -> Result<Vec<MultiOrder>> {
    let orders = (1..=within("order", q, 1..=MAX_ORDER)?).map(independent);
    Ok(orders.collect::<Result<Vec<_>>>()?.concat())
}

/// `X′_q`: (p, p) for p from 2 to `q`.
///
/// # Errors
/// If `q` is outside 2 to [`MAX_DEGREE`].
pub fn pairs_up_to(q: usize) -> Result<Vec<MultiOrder>> {
    Ok((2..=within("order", q, 2..=MAX_DEGREE)?).map(|p| vec![p, p]).collect())
}

/// The powers t₀, …, tₙ of the weights along a chain.
pub(crate) fn powers(order: &[usize]) -> Result<Vec<usize>> {
    let mut powers = vec![1];
    for p in order {
        powers.push(p.saturating_sub(powers[powers.len() - 1]));
    }
    let sizes = (1..=MAX_DEGREE).contains(&order.len()) && order.iter().all(|&p| p <= MAX_DEGREE);
    if sizes && !powers.contains(&0) && powers.last() == Some(&1) {
        return Ok(powers);
    }
    let allowed = format!(
        "a member of some M_q, such as [2], [3, 3] or [3, 4, 3], with at most {MAX_DEGREE} entries \
         of at most {MAX_DEGREE}"
    );
    Err(Error::argument("a multi-order", order, allowed))
}
