//! Spheres: neighbours, bond-order parameters, and hard spheres in a spherical container.

mod bond_order;
mod bonds;
mod confined;
mod edge;
mod invariants;
mod voronoi;

pub use bond_order::{BondOrder, MAX_DEGREE, MAX_PARTICLES, bond_order, psi};
pub use bonds::Neighbors;
pub use confined::{Supraparticle, Wall, supraparticle};
pub use edge::near_edge;
