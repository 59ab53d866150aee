//! Counts of a network's parts, and its branches: the stretches between tips and junctions.

use super::geometry::{Moments, side};
use super::{Graph, Point};
use crate::vector::{norm, sub};

/// What a network is made of.
#[derive(Debug, Clone, PartialEq)]
pub struct Census {
    /// Connected pieces, lone nodes included.
    pub components: usize,
    /// Nodes with one edge.
    pub tips: usize,
    /// Nodes with three or more.
    pub junctions: usize,
    /// The area of the convex hull.
    pub area: f64,
    /// Each branch's length, and the distance between its ends. A ring is one branch.
    pub branches: Vec<[f64; 2]>,
}

/// Counts the parts of `graph`.
pub fn census(graph: &Graph) -> Census {
    let (star, nodes) = (graph.star(), 0..graph.nodes().len() as u32);
    let (mut seen, mut branches) = (vec![false; graph.edges().len()], Vec::new());
    let ends = nodes.clone().filter(|&node| star.at(node).len() != 2);
    for start in ends.chain(nodes.clone()) {
        for &first in star.at(start) {
            let (mut dart, mut length, mut end) = (first, 0.0, None);
            while !std::mem::replace(&mut seen[dart as usize / 2], true) {
                (length, end) =
                    (length + graph.lengths()[dart as usize / 2], Some(graph.head(dart)));
                if let &[a, b] = star.at(graph.head(dart)) {
                    dart = if a == dart ^ 1 { b } else { a };
                }
            }
            branches.extend(end.map(|end| {
                [length, norm(sub(graph.nodes()[start as usize], graph.nodes()[end as usize]))]
            }));
        }
    }
    let mut points = graph.nodes().to_vec();
    points.extend((0..graph.edges().len()).flat_map(|edge| graph.bends(edge)));
    Census {
        components: graph.forest(|_| true).components,
        tips: nodes.clone().filter(|&node| star.at(node).len() == 1).count(),
        junctions: nodes.filter(|&node| star.at(node).len() > 2).count(),
        area: hull_area(points),
        branches,
    }
}

/// Andrew's monotone chain.
fn hull_area(mut points: Vec<Point>) -> f64 {
    points.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    let mut hull = Vec::new();
    for _ in 0..2 {
        let floor = hull.len();
        for &point in &points {
            while hull.len() >= floor + 2
                && side(hull[hull.len() - 2], hull[hull.len() - 1], point) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        points.reverse();
    }
    Moments::of(&hull).area()
}
