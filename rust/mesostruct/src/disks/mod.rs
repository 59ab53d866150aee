//! Disk composites: generators, and structural sums after Nawalaniec, *Classifying and analysis
//! of random composites using structural sums feature vector*.

mod arrays;
mod configuration;
mod conductivity;
mod descriptors;
mod direct;
mod fast;
mod induction;
mod multipole;
mod tiles;
mod equilibrium;
pub mod orders;
mod overlaps;
mod plan;
mod radii;
mod rsa;
mod sums;
mod vectors;
mod walk;
mod window;

pub use arrays::{Array, poisson};
pub use configuration::{Disks, MAX_DISKS, Summary};
pub use equilibrium::{Pressure, equilibrium};
pub use conductivity::{Conductivity, conductivity, flux};
pub use descriptors::{nearest_neighbors, pair_correlation, shrink_apart, structure_factor};
pub use overlaps::Overlaps;
pub use plan::Plan;
pub use radii::Radii;
pub use rsa::{Shape, rsa, rsa_of_shape};
pub use sums::{irregularity, structural_sums};
pub use window::close_seams;
pub use walk::{Start, Step, random_walk};
