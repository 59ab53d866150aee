//! Hard particles in any dimension: who is in whose way.
//!
//! Nothing here fuses a multiplication with an addition or sums across lanes, so a simulation
//! gives the same bits at every SIMD level.

mod chains;
mod compression;
mod grid;
mod layer;

pub use chains::{Chains, Periodic, Surroundings};
pub use compression::grow;
pub use grid::Grid;
