//! The faces of a graph drawn without crossings.

use std::cmp::Ordering;

use super::Graph;
use super::boxes::{Bounds, Boxes};
use super::crossings::check_planar;
use super::cycles::Cycles;
use super::geometry::{Moments, encloses, side};
use super::graph::NONE;
use crate::{Progress, Result};

/// The bounded faces, each as simple cycles that have it on their left.
pub struct Faces {
    /// Each face's outer rim.
    pub rims: Cycles,
    /// The rims of islands, and of whole components.
    pub islands: Cycles,
    /// The face round each of those, or [`NONE`].
    pub hosts: Vec<u32>,
}

impl Faces {
    pub fn new(graph: &Graph, progress: &Progress) -> Result<Self> {
        check_planar(graph, progress)?;
        let forest = graph.forest(|_| true);
        let (mut next, mut cycles, mut orbits) = (turns(graph), Cycles::default(), Vec::new());
        let (mut stack, mut places, mut areas, mut vertices) =
            (Vec::new(), vec![NONE; graph.nodes().len()], Vec::new(), Vec::new());
        // The orbit of least signed area goes round the outside of its component.
        let mut outer = vec![(f64::INFINITY, usize::MAX); forest.components];
        for start in 0..next.len() as u32 {
            let (mut dart, first) = (start, cycles.len());
            // A walk round a face falls into simple cycles at the nodes that it passes twice.
            while next[dart as usize] != NONE {
                places[graph.tail(dart) as usize] = stack.len() as u32;
                stack.push(dart);
                let back = places[graph.head(dart) as usize] as usize;
                if stack.get(back).is_some_and(|&earlier| graph.tail(earlier) == graph.head(dart)) {
                    // There and back along one edge is a dangling branch, or a bridge.
                    if stack[back] != dart ^ 1 {
                        cycles.push(stack[back..].iter().copied());
                        vertices.clear();
                        graph.trace(&stack[back..], &mut vertices);
                        areas.push(Moments::of(&vertices).area());
                    }
                    stack.truncate(back);
                }
                dart = std::mem::replace(&mut next[dart as usize], NONE);
            }
            if cycles.len() > first {
                progress.check()?;
                let least = &mut outer[forest.component[graph.tail(start) as usize] as usize];
                let area = areas[first..].iter().sum();
                if area < least.0 {
                    *least = (area, orbits.len());
                }
                orbits.push(first..cycles.len());
            }
        }

        let component = |cycle: &[u32]| forest.component[graph.tail(cycle[0]) as usize] as usize;
        let mut faces =
            Self { rims: Cycles::default(), islands: Cycles::default(), hosts: Vec::new() };
        for (k, orbit) in orbits.into_iter().enumerate() {
            let bounded = outer[component(cycles.get(orbit.start))].1 != k;
            let rim =
                orbit.clone().max_by(|&i, &j| areas[i].total_cmp(&areas[j])).filter(|_| bounded);
            for i in orbit.filter(|&i| Some(i) != rim) {
                faces.islands.push(cycles.get(i).iter().copied());
                faces.hosts.push(if bounded { faces.rims.len() as u32 } else { NONE });
            }
            if let Some(rim) = rim {
                faces.rims.push(cycles.get(rim).iter().copied());
            }
        }
        if outer.iter().filter(|least| least.1 != usize::MAX).count() > 1 {
            faces.find_hosts(graph, component, progress)?;
        }
        for (e, _) in graph.edges().iter().enumerate().filter(|&(e, _)| is_undrawn(graph, e)) {
            faces.rims.push([2 * e as u32]);
        }
        Ok(faces)
    }

    /// Puts each component in the smallest face of another that encloses it.
    fn find_hosts(
        &mut self,
        graph: &Graph,
        component: impl Fn(&[u32]) -> usize,
        progress: &Progress,
    ) -> Result<()> {
        let polygon = |rim: &[u32]| {
            let mut vertices = Vec::new();
            graph.trace(rim, &mut vertices);
            vertices
        };
        let polygons: Vec<_> = self.rims.iter().map(polygon).collect();
        let areas: Vec<_> = polygons.iter().map(|polygon| Moments::of(polygon).area()).collect();
        let boxes =
            Boxes::new(&polygons.iter().map(|polygon| Bounds::of(polygon)).collect::<Vec<_>>());
        for (island, host) in
            self.islands.iter().zip(&mut self.hosts).filter(|pair| *pair.1 == NONE)
        {
            progress.check()?;
            let point = graph.nodes()[graph.tail(island[0]) as usize];
            let mut around = boxes.around(point);
            around.sort_by(|&i, &j| areas[i].total_cmp(&areas[j]));
            let holds = |&face: &usize| {
                component(self.rims.get(face)) != component(island)
                    && encloses(&polygons[face], point)
            };
            *host = around.into_iter().find(holds).map_or(NONE, |face| face as u32);
        }
        Ok(())
    }
}

fn is_undrawn(graph: &Graph, edge: usize) -> bool {
    graph.edges()[edge][0] == graph.edges()[edge][1] && graph.bends(edge).is_empty()
}

/// For each dart, the one after it round the face on its left.
fn turns(graph: &Graph) -> Vec<u32> {
    let (mut next, mut fan) = (vec![NONE; 2 * graph.edges().len()], Vec::new());
    for (&center, node) in graph.nodes().iter().zip(0..) {
        fan.clear();
        fan.extend(
            graph
                .star()
                .at(node)
                .iter()
                .filter(|&&dart| !is_undrawn(graph, dart as usize / 2))
                .map(|&dart| {
                    let edge = dart as usize / 2;
                    let toward =
                        graph.vertex(edge, if dart % 2 == 0 { 1 } else { graph.bends(edge).len() });
                    // Parallel edges must lie in opposite orders at their two ends.
                    let rank = if node < graph.head(dart) { dart } else { !dart };
                    ((toward[1], toward[0]) < (center[1], center[0]), toward, rank, dart)
                }),
        );
        if fan.len() > 2 {
            fan.sort_unstable_by(|a, b| {
                let turn = || 0.0.partial_cmp(&side(center, a.1, b.1)).unwrap_or(Ordering::Equal);
                a.0.cmp(&b.0).then_with(turn).then(a.2.cmp(&b.2))
            });
        }
        for k in 0..fan.len() {
            next[(fan[k].3 ^ 1) as usize] = fan[k.checked_sub(1).unwrap_or(fan.len() - 1)].3;
        }
    }
    next
}
