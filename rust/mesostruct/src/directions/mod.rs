//! Directions and axes in any dimension: order, tests of uniformity, frames and Watson mixtures,
//! after Ehler and Galanis, *Frame theory in directional statistics*.

mod circle;
mod frames;
mod local;
mod mixture;
mod moments;
mod null;
mod sample;
mod sobolev;
mod testing;
mod watson;

pub use frames::{complete_frame, directional_forces, harmonic_frame, tight_frame};
pub use local::local_order;
pub use mixture::{Mixture, Model, fit_mixture};
pub use moments::Moments;
pub use sample::{Directions, MAX_DIMENSION, Unit};
pub use testing::{Outcome, Test};
pub use watson::Watson;
