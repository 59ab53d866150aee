//! The vectors that a plan works on, and the operator that fills them.

use num_complex::Complex64;

use super::plan::Product;
use crate::{Progress, Result};

/// Disks in a strip.
pub const ROWS: usize = 16;

/// One real number for each disk of a strip.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub struct Strip(pub [f64; ROWS]);

/// `count` complex vectors, stored strip by strip so that each thread writes its own stretch.
#[derive(Debug)]
pub struct Vectors {
    pub count: usize,
    pub strips: Vec<[Strip; 2]>,
}

impl Vectors {
    pub fn zeros(count: usize, disks: usize, progress: &Progress) -> Result<Self> {
        let mut strips = Vec::new();
        progress.pad(&mut strips, count * disks.div_ceil(ROWS))?;
        Ok(Self { count, strips })
    }

    pub fn get(&self, vector: usize, disk: usize) -> Complex64 {
        let [re, im] = &self.strips[disk / ROWS * self.count + vector];
        Complex64::new(re.0[disk % ROWS], im.0[disk % ROWS])
    }
}

/// Applies the matrices `E_p(a_i − a_j)`, with `S_p` on the diagonal.
pub trait Operator {
    /// Adds each product to its target. Rows past the last disk stay zero.
    fn apply(
        &mut self,
        products: &[Product],
        sources: &Vectors,
        targets: &mut Vectors,
        progress: &Progress,
    ) -> Result<()>;
}
