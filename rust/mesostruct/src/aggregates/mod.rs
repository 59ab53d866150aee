//! Diffusion-limited aggregates in the plane: growth with a stickiness, and features of their shape.

mod continuum;
mod far;
mod features;
mod growth;
mod lattice;
mod picture;

pub use features::{
    DENSITY_WINDOWS, Features, GrowthPoint, LACUNARITY_BOXES, features, growth_curve,
};
pub use growth::{Aggregate, MAX_PARTICLES, Space, dla};
