//! Statistics that come from sorting directions round the circle.

use std::f64::consts::{PI, TAU};

use super::Directions;

/// Places on a circle of length 1 in ascending order, with their counts.
pub struct Sorted {
    places: Vec<(f64, f64)>,
    total: f64,
}

impl Sorted {
    /// The angles times `multiple`.
    pub fn new(directions: &Directions, multiple: f64) -> Self {
        let vectors = directions.unit_vectors();
        // Half a turn back leaves −0, whose bits would sort last.
        let place = |(i, &[x, y]): (usize, &[f64; 2])| {
            ((multiple * y.atan2(x) / TAU).rem_euclid(1.0).abs(), directions.count(i))
        };
        let mut places: Vec<_> = vectors.as_chunks().0.iter().enumerate().map(place).collect();
        places.sort_unstable_by_key(|place| place.0.to_bits());
        Self { places, total: directions.total() }
    }

    /// For each stretch between places: the empirical distribution less the uniform, at its ends.
    fn gaps(&self) -> impl Iterator<Item = [f64; 2]> {
        self.places.iter().chain(&[(1.0, 0.0)]).scan((0.0, 0.0), |(from, below), &(to, count)| {
            let ends = [*from, to].map(|place| *below / self.total - place);
            (*from, *below) = (to, *below + count);
            Some(ends)
        })
    }

    /// √n V.
    pub fn kuiper(&self) -> f64 {
        let (high, low) =
            self.gaps().fold((0.0f64, 0.0f64), |(high, low), [a, b]| (high.max(a), low.min(b)));
        self.total.sqrt() * (high - low)
    }

    /// U².
    pub fn watson(&self) -> f64 {
        let integrals =
            |[a, b]: [f64; 2]| [(a - b) * (a + b) / 2.0, (a - b) * (a * a + a * b + b * b) / 3.0];
        let [mean, square] = self.gaps().map(integrals).fold([0.0; 2], crate::vector::add);
        self.total * (square - mean * mean)
    }

    /// Giné's `G_n`, if these are the doubled angles.
    pub fn gine(&self) -> f64 {
        let (mut cosines, mut sines, mut sum) = (0.0, 0.0, 0.0);
        for &(place, count) in &self.places {
            let (sin, cos) = (PI * place).sin_cos();
            sum += count * (sin * cosines - cos * sines);
            (cosines, sines) = (cosines + count * cos, sines + count * sin);
        }
        self.total / 2.0 - PI / (2.0 * self.total) * sum
    }
}
