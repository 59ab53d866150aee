//! Sums of loops.

use rustc_hash::FxHashMap;

use super::cycles::{Cycles, check_size};
use super::{Graph, Loops};
use crate::{Error, Progress, Result};

const MAX_PAIRS: usize = 5_000_000;

/// The pairs of loops, given by their edges, that share one.
///
/// # Errors
/// If there are more than five million.
pub fn adjacent_pairs(loops: &[&[u32]], progress: &Progress) -> Result<Vec<Vec<usize>>> {
    let (mut users, mut pairs) = (FxHashMap::<u32, Vec<usize>>::default(), Vec::new());
    let mut paired = vec![usize::MAX; loops.len()];
    for (j, edges) in loops.iter().enumerate() {
        progress.check()?;
        for &edge in *edges {
            let earlier = users.entry(edge).or_default();
            pairs.extend(
                earlier
                    .iter()
                    .filter(|&&i| std::mem::replace(&mut paired[i], j) != j)
                    .map(|&i| [i, j]),
            );
            earlier.push(j);
        }
        crate::error::within("the number of adjacent pairs", pairs.len(), 0..=MAX_PAIRS)?;
    }
    pairs.sort_unstable();
    Ok(pairs.into_iter().map(Vec::from).collect())
}

/// The symmetric difference of each group of `loops`, which are given by their edges. Returns
/// those that are one simple loop, and for each group whether it is.
///
/// # Errors
/// If a loop or an edge does not exist.
pub fn combine(
    graph: &Graph,
    loops: &[&[u32]],
    groups: &[Vec<usize>],
    progress: &Progress,
) -> Result<(Loops, Vec<bool>)> {
    if let Some(edge) =
        loops.iter().copied().flatten().find(|&&edge| edge as usize >= graph.edges().len())
    {
        return Err(Error::argument("a loop's edge", edge, "one of this network's"));
    }
    let (mut cycles, mut simple) = (Cycles::default(), Vec::new());
    for group in groups {
        progress.check()?;
        let mut edges = Vec::new();
        for &k in group {
            edges.extend(
                *loops.get(k).ok_or_else(|| Error::argument("a loop", k, "one of those given"))?,
            );
        }
        edges.sort_unstable();
        let odd = edges.chunk_by(|a: &u32, b| a == b).filter(|same| same.len() % 2 == 1);
        let cycle =
            simple_cycle(graph, odd.flat_map(|same| [2 * same[0], 2 * same[0] + 1]).collect());
        simple.push(cycle.is_some());
        cycle.into_iter().for_each(|darts| cycles.push(darts));
        check_size(cycles.darts.len())?;
    }
    Ok((Loops::measure(graph, cycles, std::iter::empty(), progress)?, simple))
}

/// The walk along the edges of these darts, if they form exactly one simple loop.
fn simple_cycle(graph: &Graph, mut darts: Vec<u32>) -> Option<Vec<u32>> {
    darts.sort_unstable_by_key(|&dart| graph.tail(dart));
    if darts.chunk_by(|&a, &b| graph.tail(a) == graph.tail(b)).any(|fan| fan.len() != 2) {
        return None;
    }
    let mut walk = vec![*darts.first()?];
    loop {
        let last = walk[walk.len() - 1];
        let at = darts.partition_point(|&dart| graph.tail(dart) < graph.head(last));
        if at == 0 {
            return (2 * walk.len() == darts.len()).then_some(walk);
        }
        walk.push(darts[at + usize::from(darts[at] == last ^ 1)]);
    }
}
