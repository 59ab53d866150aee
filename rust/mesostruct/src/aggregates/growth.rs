//! Growing an aggregate, one walker after another.

use super::continuum::Continuum;
use super::lattice::Lattice;
use crate::error::within;
use crate::{Error, Progress, Result, Stream};

/// The most particles in one aggregate.
pub const MAX_PARTICLES: usize = 20_000_000;

/// The most contacts, n / stickiness, that one aggregate may take: some days of work.
const MAX_CONTACTS: f64 = 1e13;

/// Contacts between two looks at [`Progress`].
const CONTACTS_PER_CHECK: u64 = 1 << 16;

/// Where walkers move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// The square lattice, with steps and contacts along the axes and the diagonals.
    EightNeighbors,
    /// The square lattice, with steps and contacts along the axes.
    FourNeighbors,
    /// The plane, with disks of diameter 1. A walker that does not stick rebounds by one radius,
    /// in a uniformly random direction away from the disk that it touched.
    OffLattice,
}

/// Particles in order of arrival, the first at the origin.
#[derive(Debug, Clone, PartialEq)]
pub struct Aggregate {
    /// The centres.
    pub centers: Vec<[f64; 2]>,
    /// The particle that each one stuck to, drawn at random if it touched several. The seed is
    /// its own parent.
    pub parents: Vec<u32>,
}

/// An aggregate under way, with its one walker.
pub(super) trait Medium {
    /// Starts a new walker at infinity.
    fn launch(&mut self, stream: &mut Stream);
    /// Lets the walker go on until it has made this many more contacts.
    fn walk(&mut self, contacts: u64, stream: &mut Stream);
    /// Adds the walker where it is.
    fn stick(&mut self, stream: &mut Stream);
    fn finish(self) -> Aggregate;
}

/// Grows `n` particles, the seed included. A walker sticks with probability `stickiness` at each
/// contact: on the lattice, at each step beside the aggregate.
///
/// ```
/// use mesostruct::aggregates::{Space, dla, features};
/// use mesostruct::{Progress, Stream};
/// let progress = Progress::default();
/// let cluster = dla(2000, 1.0, Space::EightNeighbors, &mut Stream::new(1, 0), &progress)?;
/// assert_eq!(features(&cluster.centers, 1.0, &progress)?.components, 1);
/// # Ok::<(), mesostruct::Error>(())
/// ```
///
/// # Errors
/// If `n` or `stickiness` is out of range.
pub fn dla(
    n: usize,
    stickiness: f64,
    space: Space,
    stream: &mut Stream,
    progress: &Progress,
) -> Result<Aggregate> {
    within("n", n, 1..=MAX_PARTICLES)?;
    if !(stickiness > 0.0 && stickiness <= 1.0) {
        return Err(Error::argument("stickiness", stickiness, "above 0 and at most 1"));
    }
    if n as f64 / stickiness > MAX_CONTACTS {
        let allowed = format!("at least n / {MAX_CONTACTS:e}, or growth would take days");
        return Err(Error::argument("stickiness", stickiness, allowed));
    }
    match space {
        Space::OffLattice => grow(Continuum::new(), n, stickiness, stream, progress),
        _ => grow(Lattice::new(space == Space::EightNeighbors), n, stickiness, stream, progress),
    }
}

fn grow(
    mut medium: impl Medium,
    n: usize,
    stickiness: f64,
    stream: &mut Stream,
    progress: &Progress,
) -> Result<Aggregate> {
    let (per_contact, mut unchecked, mut reported) = (libm::log1p(-stickiness), 0, 0);
    for count in 1..n {
        medium.launch(stream);
        // The contact at which it sticks is geometric, so it can be drawn beforehand.
        let mut contacts = 1;
        if stickiness < 1.0 {
            contacts += (libm::log(1.0 - stream.uniform()) / per_contact) as u64;
        }
        while contacts > 0 {
            let stretch = contacts.min(CONTACTS_PER_CHECK);
            medium.walk(stretch, stream);
            (contacts, unchecked) = (contacts - stretch, unchecked + stretch + 64);
            if unchecked >= CONTACTS_PER_CHECK {
                progress.advance((count - reported) as f64 / n as f64)?;
                (unchecked, reported) = (0, count);
            }
        }
        medium.stick(stream);
    }
    progress.advance((n - reported) as f64 / n as f64)?;
    Ok(medium.finish())
}
