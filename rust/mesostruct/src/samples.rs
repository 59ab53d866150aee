//! Many samples at once: grouping rows, and running samples side by side.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{Error, Result};

/// The rows of a table, sorted into samples in order of first appearance.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Groups {
    /// Sample k holds the sorted rows `offsets[k]..offsets[k + 1]`.
    pub offsets: Vec<usize>,
    /// The table's row for each sorted row, or `None` if each sample's rows already adjoin.
    pub order: Option<Vec<usize>>,
}

/// Groups rows by their key.
///
/// ```
/// let groups = mesostruct::samples::group(&[7, 2, 7]);
/// assert_eq!((groups.offsets, groups.order), (vec![0, 2, 3], Some(vec![0, 2, 1])));
/// ```
pub fn group(keys: &[i64]) -> Groups {
    let mut numbers = FxHashMap::default();
    let mut offsets = vec![0];
    let mut runs = Vec::new();
    for run in keys.chunk_by(|a, b| a == b) {
        let sample = *numbers.entry(run[0]).or_insert_with(|| {
            offsets.push(0);
            offsets.len() - 2
        });
        offsets[sample + 1] += run.len();
        runs.push((sample, run.len()));
    }
    for k in 1..offsets.len() {
        offsets[k] += offsets[k - 1];
    }
    let order = (runs.len() > numbers.len()).then(|| {
        let (mut order, mut next, mut row) = (vec![0; keys.len()], offsets.clone(), 0);
        for (sample, length) in runs {
            for slot in &mut order[next[sample]..][..length] {
                *slot = row;
                row += 1;
            }
            next[sample] += length;
        }
        order
    });
    Groups { offsets, order }
}

/// The position of an id that occurs twice in `ids`, if any does.
pub fn repeated(ids: &[i64]) -> Option<usize> {
    if ids.is_sorted_by(|a, b| a < b) {
        return None;
    }
    let mut sorted = ids.to_vec();
    sorted.sort_unstable();
    let twice = sorted.windows(2).find(|pair| pair[0] == pair[1])?[0];
    ids.iter().rposition(|&id| id == twice)
}

/// For each of `wanted`, its position among the distinct `keys`.
pub fn find(keys: &[i64], wanted: &[i64]) -> impl Iterator<Item = Option<usize>> {
    // Keys that count from 0 are their own positions.
    let others: FxHashMap<_, _> =
        keys.iter().copied().zip(0..).filter(|&(key, at)| key as usize != at).collect();
    let own = |key: i64| (keys.get(key as usize) == Some(&key)).then_some(key as usize);
    wanted.iter().map(move |&key| own(key).or_else(|| others.get(&key).copied()))
}

/// Runs `job` on samples `0..count`, side by side on the current Rayon pool.
///
/// # Errors
/// The failure of the first sample that fails, as [`Error::InSample`], or [`Error::Cancelled`].
pub fn map<T: Send>(count: usize, job: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    // Later samples are skipped after a failure; earlier ones go on, so that the error reported
    // does not depend on timing.
    let failed = AtomicUsize::new(usize::MAX);
    let run = |sample| {
        if sample > failed.load(Relaxed) {
            return Err(Error::Cancelled);
        }
        job(sample).map_err(|error| {
            if error == Error::Cancelled {
                failed.store(0, Relaxed);
                return error;
            }
            failed.fetch_min(sample, Relaxed);
            Error::InSample { sample, source: Box::new(error) }
        })
    };
    // Short runs keep every thread busy to the end, even when samples differ in size.
    let results: Vec<_> =
        (0..count).into_par_iter().with_max_len(count / 256 + 1).map(run).collect();
    results.into_iter().collect()
}
