//! Walkers on the square lattice.
//!
//! Each site near the aggregate names a table of moves, so a step is two loads and no branch.
//! Beside the aggregate a move is one step; further out it stands for many, and exactly so.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::far::{Canvas, Far, dithered};
use super::growth::{Aggregate, Medium};
use crate::Stream;

/// Axes first; opposite steps differ in their lowest bit.
const STEPS: [[i32; 2]; 8] = [[1, 0], [-1, 0], [0, 1], [0, -1], [1, 1], [-1, -1], [1, -1], [-1, 1]];

/// The tables of leaps: the squared distance to the nearest site of contact from which each may be
/// used, and log₂ of its length.
const LEAPS: [(i32, u16); 6] = [(49, 10), (25, 10), (16, 9), (9, 9), (4, 8), (1, 4)];

/// From this distance to a site of contact on, a site is far, and holds 0.
const NEAR: i32 = 9;
const ROW: usize = 32;

/// log₂ of the length of a table of steps beside the aggregate.
const CHOICES: u16 = 4;

/// Where those tables begin: one for each mask of occupied neighbours.
const CONTACT: u16 = 4096;
const MOVES: usize = 8192;

/// The value of a site whose table begins at `start`, a multiple of its length 2ˡᵒᵍ. Its low four
/// bits are the shift that turns 16 random bits into a place in that table.
const fn value(start: u16, log: u16) -> u16 {
    start | (16 - log)
}

/// All that depends on the neighbourhood alone.
struct Rules {
    steps: &'static [[i32; 2]],
    /// All the tables.
    moves: Vec<[i32; 2]>,
    /// The values of the sites round a lone particle.
    stamp: Vec<[u16; ROW]>,
}

static RULES: [LazyLock<Rules>; 2] =
    [LazyLock::new(|| Rules::new(4)), LazyLock::new(|| Rules::new(8))];

impl Rules {
    fn new(neighbors: usize) -> Self {
        let steps = &STEPS[..neighbors];
        let (mut moves, mut values) = (Vec::new(), Vec::new());
        for (range, log) in LEAPS {
            values.push((range, value(moves.len() as u16, log)));
            moves.extend(leaps(steps, range, 1 << log));
        }
        moves.resize(CONTACT.into(), [0; 2]);
        for mask in 0..256 {
            // Each free step equally often; what is left over draws again.
            let free: Vec<_> =
                (0..neighbors).filter(|d| mask >> d & 1 == 0).map(|d| steps[d]).collect();
            let end = moves.len() + (1 << CHOICES);
            moves.extend(free.repeat((1 << CHOICES) / free.len().max(1)));
            moves.resize(end, [0; 2]);
        }
        let value = |i: i32, j: i32| {
            let square =
                steps.iter().map(|[x, y]| (i - x).pow(2) + (j - y).pow(2)).min().unwrap_or(0);
            let table = values.iter().find(|table| table.0 <= square);
            if square < NEAR * NEAR {
                table.map_or(value(CONTACT, CHOICES), |table| table.1)
            } else {
                0
            }
        };
        let stamp =
            (-NEAR..=NEAR).map(|j| std::array::from_fn(|i| value(i as i32 - NEAR, j))).collect();
        Self { steps, moves, stamp }
    }
}

/// Equally likely places of a walk from the origin that stops by the time |x|² reaches `range`.
///
/// Walkers start on the origin, and a site in range that has one for each neighbour sends one to
/// each. Every such move is a true step, so the result has no error at all.
fn leaps(steps: &[[i32; 2]], range: i32, count: usize) -> Vec<[i32; 2]> {
    let sites = || (-NEAR..=NEAR).flat_map(|y| (-NEAR..=NEAR).map(move |x| [x, y]));
    let at = |[x, y]: [i32; 2]| ((y + NEAR) * (2 * NEAR + 1) + x + NEAR) as usize;
    let mut walkers = vec![0; at([NEAR; 2]) + 1];
    walkers[at([0; 2])] = count;
    let mut moved = true;
    while std::mem::take(&mut moved) {
        for [x, y] in sites().filter(|[x, y]| x * x + y * y < range) {
            let each = walkers[at([x, y])] / steps.len();
            walkers[at([x, y])] %= steps.len();
            for [i, j] in steps {
                walkers[at([x + i, y + j])] += each;
            }
            moved |= each > 0;
        }
    }
    sites().flat_map(|site| std::iter::repeat_n(site, walkers[at(site)])).collect()
}

pub struct Lattice {
    rules: &'static Rules,
    sites: Canvas<u16>,
    /// The rules' moves, as differences of index.
    offsets: Box<[i32; MOVES]>,
    far: Far,
    walker: usize,
    /// Each particle's site, and the step to its parent.
    particles: Vec<([i32; 2], [i32; 2])>,
}

impl Lattice {
    pub fn new(diagonals: bool) -> Self {
        let mut lattice = Self {
            rules: &RULES[usize::from(diagonals)],
            sites: Canvas::new(),
            offsets: vec![0; MOVES].try_into().expect("the length is the same"),
            far: Far::new(2),
            walker: 0,
            particles: Vec::new(),
        };
        lattice.add([0; 2], [0; 2]);
        lattice
    }

    fn add(&mut self, [x, y]: [i32; 2], to_parent: [i32; 2]) {
        self.particles.push(([x, y], to_parent));
        self.far.add([x, y]);
        if self.sites.cover(self.far.radius as i32 + ROW as i32) {
            for (offset, [i, j]) in self.offsets.iter_mut().zip(&self.rules.moves) {
                *offset = j * self.sites.stride as i32 + i;
            }
        }
        self.sites.raise([x - NEAR, y - NEAR], &self.rules.stamp);
        for (d, [i, j]) in self.rules.steps.iter().enumerate() {
            let at = self.sites.index([x + i, y + j]);
            self.sites.cells[at] |= 1 << CHOICES << (d ^ 1);
        }
    }

    /// Jumps from a far `site` until the walker is near, and returns its index.
    #[inline(always)]
    fn approach(&self, mut site: [i32; 2], stream: &mut Stream) -> usize {
        loop {
            let room = self.far.clearance(site) - 2;
            if room < NEAR && self.sites.cells[self.sites.index(site)] != 0 {
                return self.sites.index(site);
            }
            site = self.far.jump(site, room.max(NEAR - 2), stream);
        }
    }
}

impl Medium for Lattice {
    fn launch(&mut self, stream: &mut Stream) {
        self.walker = self.approach(dithered(self.far.entry(stream), stream.bits()), stream);
    }

    fn walk(&mut self, mut contacts: u64, stream: &mut Stream) {
        // A copy stays in registers.
        let (mut at, mut local) = (self.walker, stream.clone());
        let (cells, offsets) = (self.sites.cells.as_slice(), &*self.offsets);
        loop {
            let site = cells[at];
            if site == 0 {
                at = self.approach(self.sites.place(at), &mut local);
                continue;
            }
            let choice = (local.bits() as u32 & 0xffff) >> (site & 15);
            let offset = offsets[(u32::from(site) ^ choice) as usize % MOVES];
            contacts -= u64::from((site >= CONTACT) & (offset != 0));
            if contacts == 0 {
                break;
            }
            at = at.wrapping_add_signed(offset as isize);
        }
        (self.walker, *stream) = (at, local);
    }

    fn stick(&mut self, stream: &mut Stream) {
        let mut mask = (self.sites.cells[self.walker] - CONTACT) >> CHOICES;
        for _ in 0..stream.below(mask.count_ones() as usize) {
            mask &= mask - 1;
        }
        self.add(self.sites.place(self.walker), STEPS[mask.trailing_zeros() as usize]);
    }

    fn finish(self) -> Aggregate {
        let Self { particles, .. } = { self };
        let numbers: FxHashMap<_, u32> =
            particles.iter().map(|particle| particle.0).zip(0..).collect();
        Aggregate {
            centers: particles.iter().map(|particle| particle.0.map(f64::from)).collect(),
            parents: particles.iter().map(|([x, y], [i, j])| numbers[&[x + i, y + j]]).collect(),
        }
    }
}
