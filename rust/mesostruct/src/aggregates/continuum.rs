//! Walkers off the lattice: disks of diameter 1 in Brownian motion.

use super::far::{Canvas, Far};
use super::growth::{Aggregate, Medium};
use crate::Stream;
use crate::vector::{along, dot, scale, sub};

/// The last stretch before a contact is a straight flight of this length.
const FLIGHT: f64 = 0.02;
const REBOUND: f64 = 0.5;

/// The distance of touching centres, with room for rounding.
const CONTACT: f64 = 1.0 + 1e-10;

/// Bins are 2 wide, and cannot hold more disks than this.
const CAPACITY: usize = 7;

#[derive(Debug, Clone, Copy, Default)]
struct Bin {
    centers: [[f64; 2]; CAPACITY],
    numbers: [u32; CAPACITY],
    count: u32,
}

pub struct Continuum {
    aggregate: Aggregate,
    far: Far,
    /// Each cell's bin; 0 is an empty one.
    cells: Canvas<u32>,
    bins: Vec<Bin>,
    /// The disks in and round one cell.
    nearby: Vec<([f64; 2], u32)>,
    gathered: Option<[i32; 2]>,
    walker: [f64; 2],
    touching: Option<u32>,
}

fn site(point: [f64; 2]) -> [i32; 2] {
    point.map(|k| k as i32 - i32::from(k < f64::from(k as i32)))
}

impl Continuum {
    pub fn new() -> Self {
        let mut continuum = Self {
            aggregate: Aggregate { centers: Vec::new(), parents: Vec::new() },
            far: Far::new(1),
            cells: Canvas::new(),
            bins: vec![Bin::default()],
            nearby: Vec::new(),
            gathered: None,
            walker: [0.0; 2],
            touching: None,
        };
        continuum.add();
        continuum
    }

    fn add(&mut self) {
        let site = site(self.walker);
        self.far.add(site);
        self.cells.cover(self.far.radius as i32 / 2 + 4);
        let at = self.cells.index(site.map(|k| k >> 1));
        if self.cells.cells[at] == 0 {
            self.cells.cells[at] = self.bins.len() as u32;
            self.bins.push(Bin::default());
        }
        let bin = &mut self.bins[self.cells.cells[at] as usize];
        bin.centers[bin.count as usize] = self.walker;
        bin.numbers[bin.count as usize] = self.aggregate.centers.len() as u32;
        bin.count += 1;
        self.aggregate.centers.push(self.walker);
        self.aggregate.parents.push(self.touching.take().unwrap_or(0));
        self.gathered = None;
    }

    /// How far the walker, in `cell`, can move in any direction.
    fn gap(&mut self, cell: [i32; 2]) -> f64 {
        if self.gathered.replace(cell) != Some(cell) {
            self.nearby.clear();
            for j in -1..=1 {
                let at = self.cells.index([cell[0] - 1, cell[1] + j]);
                for bin in self.cells.cells[at..at + 3].iter().map(|&bin| &self.bins[bin as usize])
                {
                    self.nearby
                        .extend(bin.centers.into_iter().zip(bin.numbers).take(bin.count as usize));
                }
            }
        }
        let [a, b] = [0, 1].map(|k| (self.walker[k] - f64::from(2 * cell[k] + 1)).abs());
        let unseen = 3.0 - a.max(b);
        let squares = self.nearby.iter().map(|disk| sub(disk.0, self.walker)).map(|d| dot(d, d));
        squares.fold(unseen * unseen, |least, s| if s < least { s } else { least }).sqrt() - CONTACT
    }

    /// Flies straight for `length`, or to the first disk in the way.
    fn fly(&mut self, heading: [f64; 2], mut length: f64) {
        for &(center, number) in &self.nearby {
            let offset = sub(center, self.walker);
            let (forward, aside) =
                (dot(offset, heading), offset[0] * heading[1] - offset[1] * heading[0]);
            if forward > 0.0 && aside.abs() < CONTACT {
                let hit = forward - (CONTACT * CONTACT - aside * aside).sqrt();
                if hit < length {
                    (length, self.touching) = (hit.max(0.0), Some(number));
                }
            }
        }
        self.walker = along(self.walker, length, heading);
    }
}

impl Medium for Continuum {
    fn launch(&mut self, stream: &mut Stream) {
        self.walker = self.far.entry(stream);
    }

    fn walk(&mut self, mut contacts: u64, stream: &mut Stream) {
        while contacts > 0 {
            self.walker = self.far.inside(self.walker, stream);
            let (site, heading) = (site(self.walker), self.far.heading(stream.bits()));
            let clearance = self.far.clearance(site);
            if clearance >= 2 {
                self.walker = along(self.walker, f64::from(clearance) - CONTACT, heading);
                continue;
            }
            let gap = self.gap(site.map(|k| k >> 1));
            if let Some(disk) = self.touching.take() {
                let outward = dot(sub(self.walker, self.aggregate.centers[disk as usize]), heading);
                self.fly(scale(heading, 1f64.copysign(outward)), REBOUND);
            } else if gap < FLIGHT {
                self.fly(heading, FLIGHT);
            } else {
                self.walker = along(self.walker, gap, heading);
            }
            contacts -= u64::from(self.touching.is_some());
        }
    }

    fn stick(&mut self, _: &mut Stream) {
        self.add();
    }

    fn finish(self) -> Aggregate {
        self.aggregate
    }
}
