//! A hierarchy of bounding boxes, to find those that meet.

use super::Point;
use crate::Result;

/// The most items in a leaf.
const LEAF: usize = 8;

/// The lower corner and the negated upper one, so that a union is a minimum.
#[derive(Debug, Clone, Copy)]
pub struct Bounds([f64; 4]);

impl Bounds {
    const EMPTY: Self = Self([f64::INFINITY; 4]);

    #[inline]
    pub fn of(points: &[Point]) -> Self {
        points.iter().fold(Self::EMPTY, |bounds, &[x, y]| bounds.union(Self([x, y, -x, -y])))
    }

    #[inline]
    fn union(self, other: Self) -> Self {
        Self(std::array::from_fn(|k| if self.0[k] < other.0[k] { self.0[k] } else { other.0[k] }))
    }

    #[inline]
    fn meets(&self, other: &Self) -> bool {
        (0..4).fold(0, |apart, k| apart | u8::from(self.0[k] + other.0[k ^ 2] > 0.0)) == 0
    }
}

#[derive(Debug, Clone, Copy)]
struct Node {
    bounds: Bounds,
    start: u32,
    end: u32,
    /// The second child, or 0 for a leaf. The first comes next.
    right: u32,
}

pub struct Boxes {
    bounds: Vec<Bounds>,
    items: Vec<u32>,
    nodes: Vec<Node>,
}

impl Boxes {
    /// Arranges the boxes along a Z-order curve.
    pub fn new(bounds: &[Bounds]) -> Self {
        let all = bounds.iter().fold(Bounds::EMPTY, |all, &one| all.union(one)).0;
        let per_length = f64::from(u32::MAX) / (-all[0] - all[2]).max(-all[1] - all[3]);
        let spread = |k: usize, b: &Bounds| {
            let cell = u64::from((((b.0[k] - b.0[k + 2]) / 2.0 - all[k]) * per_length) as u32);
            let masks = [
                0x0000_ffff_0000_ffff,
                0x00ff_00ff_00ff_00ff,
                0x0f0f_0f0f_0f0f_0f0f,
                u64::MAX / 5,
                u64::MAX / 3,
            ];
            masks
                .iter()
                .zip([16, 8, 4, 2, 1])
                .fold(cell, |bits, (mask, shift)| (bits | bits << shift) & mask)
                << k
        };
        // The item's number takes the place of the code's finest bits.
        let low = bounds.len().next_power_of_two() as u64 - 1;
        let mut codes: Vec<u64> =
            bounds.iter().zip(0..).map(|(b, i)| (spread(0, b) | spread(1, b)) & !low | i).collect();
        codes.sort_unstable();
        let items: Vec<_> = codes.iter().map(|code| (code & low) as u32).collect();
        let bounds = items.iter().map(|&i| bounds[i as usize]).collect();
        let mut boxes = Self { bounds, items, nodes: Vec::with_capacity(codes.len() / 2) };
        boxes.split(&codes, 0);
        boxes
    }

    fn split(&mut self, codes: &[u64], start: usize) -> Bounds {
        let (at, end) = (self.nodes.len(), start + codes.len());
        self.nodes.push(Node {
            bounds: Bounds::EMPTY,
            start: start as u32,
            end: end as u32,
            right: 0,
        });
        let bounds = if codes.len() <= LEAF {
            self.bounds[start..end].iter().fold(Bounds::EMPTY, |all, &one| all.union(one))
        } else {
            let bit = (codes[0] ^ codes[codes.len() - 1]).ilog2();
            let half = codes.partition_point(|code| code >> bit & 1 == 0);
            let left = self.split(&codes[..half], start);
            self.nodes[at].right = self.nodes.len() as u32;
            left.union(self.split(&codes[half..], start + half))
        };
        self.nodes[at].bounds = bounds;
        bounds
    }

    /// Calls `visit` once for each two items whose boxes meet.
    pub fn each_pair(&self, mut visit: impl FnMut(usize, usize) -> Result<()>) -> Result<()> {
        let mut stack = vec![(0, 0)];
        while let Some((i, j)) = stack.pop() {
            let (a, b) = (&self.nodes[i], &self.nodes[j]);
            let mut push = |i: usize, j: usize| {
                if self.nodes[i].bounds.meets(&self.nodes[j].bounds) {
                    stack.push((i, j));
                }
            };
            if a.right == 0 && b.right == 0 {
                for p in a.start as usize..a.end as usize {
                    let first = if i == j { p + 1 } else { b.start as usize };
                    let others = self.bounds[first..b.end as usize].iter().rev();
                    let mut hits = others.fold(0u32, |hits, other| {
                        hits << 1 | u32::from(self.bounds[p].meets(other))
                    });
                    while hits != 0 {
                        visit(
                            self.items[p] as usize,
                            self.items[first + hits.trailing_zeros() as usize] as usize,
                        )?;
                        hits &= hits - 1;
                    }
                }
            } else if i == j {
                push(a.right as usize, a.right as usize);
                push(i + 1, a.right as usize);
                push(i + 1, i + 1);
            } else if a.end - a.start > b.end - b.start {
                push(a.right as usize, j);
                push(i + 1, j);
            } else {
                push(i, b.right as usize);
                push(i, j + 1);
            }
        }
        Ok(())
    }

    /// The items whose boxes hold `point`.
    pub fn around(&self, point: Point) -> Vec<usize> {
        let (spot, mut stack, mut found) = (Bounds::of(&[point]), vec![0], Vec::new());
        while let Some(at) = stack.pop() {
            let Node { bounds, start, end, right } = self.nodes[at];
            if right == 0 {
                let places =
                    (start as usize..end as usize).filter(|&p| self.bounds[p].meets(&spot));
                found.extend(places.map(|p| self.items[p] as usize));
            } else if bounds.meets(&spot) {
                stack.extend([at + 1, right as usize]);
            }
        }
        found
    }
}
