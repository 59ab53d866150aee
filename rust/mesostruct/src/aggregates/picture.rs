//! A binary picture of any extent, which stores only the tiles that hold something.

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rustc_hash::FxHashMap;

use crate::simd::level;
use crate::{Progress, Result};

/// The longest offset, along either axis, at which pairs are counted.
pub const REACH: usize = 16;

/// A tile and its margin of `REACH` just fill a `u64`.
const SIDE: usize = 32;

/// `[dy][dx + REACH]`: the number of occupied sites with another at that offset.
pub type Pairs = [[u64; 2 * REACH + 1]; REACH + 1];

#[derive(Debug, Clone, Default)]
pub struct Picture {
    tiles: FxHashMap<[i32; 2], [u32; SIDE]>,
}

impl Picture {
    /// Occupies a site. Returns whether it was empty.
    pub fn insert(&mut self, [x, y]: [i32; 2]) -> bool {
        let row = &mut self.tiles.entry([x >> 5, y >> 5]).or_default()[y as usize % SIDE];
        std::mem::replace(row, *row | 1 << (x & 31)) != *row
    }

    /// The occupied sites among the 3 × 3 round a site, as three bits for each row.
    pub fn around(&self, [x, y]: [i32; 2]) -> u32 {
        let tile = |x: i32, y: i32| self.tiles.get(&[x >> 5, y >> 5]).unwrap_or(&[0; SIDE]);
        if (1..31).contains(&(x & 31)) && (1..31).contains(&(y & 31)) {
            let rows = &tile(x, y)[y as usize % SIDE - 1..];
            return (0..3).map(|j| (rows[j] >> ((x & 31) - 1) & 7) << (3 * j)).sum();
        }
        let bit = |x: i32, y: i32| tile(x, y)[y as usize % SIDE] >> (x & 31) & 1;
        (0..9).map(|k| bit(x + k % 3 - 1, y + k / 3 - 1) << k).sum()
    }

    /// The number of pieces that `sites`, which are all of the picture's, form through edges, and
    /// through `corners` too if so.
    pub fn components(
        mut self,
        sites: &[[i32; 2]],
        corners: bool,
        progress: &Progress,
    ) -> Result<usize> {
        let (mut count, mut stack) = (0, Vec::new());
        for &start in sites {
            if self.erase(start) {
                count += 1;
                stack.push(start);
            }
            while let Some([x, y]) = stack.pop() {
                progress.check()?;
                let mut around = self.around([x, y]) & if corners { 0o777 } else { 0o272 };
                while around != 0 {
                    let k = around.trailing_zeros() as i32;
                    stack.push([x + k % 3 - 1, y + k / 3 - 1]);
                    self.erase(stack[stack.len() - 1]);
                    around &= around - 1;
                }
            }
        }
        Ok(count)
    }

    fn erase(&mut self, [x, y]: [i32; 2]) -> bool {
        let row = &mut self.tiles.entry([x >> 5, y >> 5]).or_default()[y as usize % SIDE];
        std::mem::replace(row, *row & !(1 << (x & 31))) != *row
    }

    /// The pair counts, for offsets that do not point down.
    pub fn pairs(&self, progress: &Progress) -> Result<Pairs> {
        let mut pairs = [[0; 2 * REACH + 1]; REACH + 1];
        for (&[x, y], tile) in &self.tiles {
            progress.check()?;
            let mut wide = [0u64; 2 * SIDE];
            for (rows, j) in wide.chunks_mut(SIDE).zip(0..) {
                let [left, middle, right] =
                    [-1, 0, 1].map(|i| self.tiles.get(&[x + i, y + j]).unwrap_or(&[0; SIDE]));
                for k in 0..SIDE {
                    rows[k] = u64::from(left[k] >> 16)
                        | u64::from(middle[k]) << 16
                        | u64::from(right[k]) << 48;
                }
            }
            dispatch!(level(), simd => count_pairs(simd, tile, &wide, &mut pairs));
        }
        Ok(pairs)
    }
}

#[simd]
fn count_pairs<S: Simd>(_: S, tile: &[u32; SIDE], wide: &[u64; 2 * SIDE], pairs: &mut Pairs) {
    for dx in 0..=2 * REACH {
        let shifted = wide.map(|row| (row >> dx) as u32);
        for dy in 0..=REACH {
            let both = tile.iter().zip(&shifted[dy..dy + SIDE]).map(|(a, b)| (a & b).count_ones());
            pairs[dy][dx] += u64::from(both.sum::<u32>());
        }
    }
}
