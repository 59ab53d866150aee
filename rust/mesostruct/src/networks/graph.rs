//! A graph drawn in the plane.

use std::sync::OnceLock;

use super::Point;
use crate::error::{exactly, finite, within};
use crate::vector::{largest, norm, sub};
use crate::{Error, Result};

/// Nodes in the plane, and edges that run straight or along paths. Parallel edges and self-loops
/// are allowed.
///
/// ```
/// use mesostruct::networks::{Basis, Graph, loops};
/// let triangle = Graph::new(vec![[0.0, 0.0], [4.0, 0.0], [0.0, 3.0]], vec![[0, 1], [1, 2], [2, 0]])?;
/// let found = loops(&triangle, Basis::Faces, &mesostruct::Progress::default())?;
/// assert_eq!((found.geometry[0].length, found.geometry[0].area), (12.0, 6.0));
/// # Ok::<(), mesostruct::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Graph {
    nodes: Vec<Point>,
    edges: Vec<[u32; 2]>,
    lengths: Vec<f64>,
    /// The points between the ends of edge e are `bends[bend_starts[e]..bend_starts[e + 1]]`.
    /// Both are empty if all edges are straight.
    bend_starts: Vec<u32>,
    bends: Vec<Point>,
    star: OnceLock<Star>,
}

/// For each node, the darts that leave it. Dart 2e runs along edge e, and 2e + 1 against it.
#[derive(Debug, Clone)]
pub(super) struct Star {
    pub starts: Vec<u32>,
    pub darts: Vec<u32>,
}

impl Star {
    #[inline]
    pub fn at(&self, node: u32) -> &[u32] {
        &self.darts[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }
}

/// A spanning forest, found breadth first.
pub(super) struct Forest {
    /// The nodes, each after its parent.
    pub order: Vec<u32>,
    /// For each node, the dart to its parent, or [`NONE`].
    pub up: Vec<u32>,
    pub component: Vec<u32>,
    pub components: usize,
}

pub(super) const NONE: u32 = u32::MAX;

impl Graph {
    /// A graph with straight edges, each given by the positions of its two nodes.
    ///
    /// # Errors
    /// If there is no node, a coordinate is not finite, or an edge names no node.
    pub fn new(nodes: Vec<Point>, edges: Vec<[u32; 2]>) -> Result<Self> {
        within("the number of nodes", nodes.len(), 1..=1 << 30)?;
        within("the number of edges", edges.len(), 0..=1 << 30)?;
        finite(&nodes)?;
        check_scale(&nodes)?;
        if let Some(edge) = edges.iter().find(|edge| edge[0].max(edge[1]) as usize >= nodes.len()) {
            return Err(Error::argument(
                "an edge",
                edge,
                format!("between two of the {} nodes", nodes.len()),
            ));
        }
        let lengths =
            edges.iter().map(|&[u, v]| norm(sub(nodes[u as usize], nodes[v as usize]))).collect();
        Ok(Self {
            nodes,
            edges,
            lengths,
            bend_starts: Vec::new(),
            bends: Vec::new(),
            star: OnceLock::new(),
        })
    }

    /// The same graph with a path for each edge, and lengths measured along them. A path may run
    /// either way, and may include its ends or not.
    ///
    /// # Errors
    /// If the number of paths is wrong, or a coordinate is not finite.
    pub fn with_paths<'a>(
        mut self,
        paths: impl ExactSizeIterator<Item = &'a [Point]>,
    ) -> Result<Self> {
        exactly("the number of paths", paths.len(), self.edges.len())?;
        (self.bend_starts, self.bends) = (vec![0], Vec::new());
        for (e, path) in paths.enumerate() {
            if finite(path).is_err() {
                return Err(Error::argument("the path of an edge", e, "made of finite points"));
            }
            let [from, to] = self.edges[e].map(|node| self.nodes[node as usize]);
            let mut line = [&[from], path, &[to]].concat();
            if let [first, .., last] = *path
                && norm(sub(first, to)) + norm(sub(last, from))
                    < norm(sub(first, from)) + norm(sub(last, to))
            {
                line[1..=path.len()].reverse();
            }
            line.dedup();
            self.lengths[e] = line.windows(2).map(|pair| norm(sub(pair[0], pair[1]))).sum();
            self.bends.extend(line.iter().take(line.len() - 1).skip(1));
            self.bend_starts.push(within(
                "the number of path points",
                self.bends.len(),
                0..=1 << 30,
            )? as u32);
        }
        check_scale(&self.bends)?;
        Ok(self)
    }

    /// The same graph with these lengths in place of the geometric ones.
    ///
    /// # Errors
    /// If their number is wrong, or one is negative or not finite.
    pub fn with_lengths(mut self, lengths: &[f64]) -> Result<Self> {
        self.check_per_edge("length", lengths)?;
        self.lengths = lengths.to_vec();
        Ok(self)
    }

    pub(super) fn check_per_edge(&self, name: &'static str, values: &[f64]) -> Result<()> {
        exactly("the number of values for the edges", values.len(), self.edges.len())?;
        match values.iter().position(|value| !(0.0..=1e100).contains(value)) {
            Some(e) => Err(Error::objects(
                [e],
                format!("has {name} {:?}, which must be from 0 to 1e100", values[e]),
            )),
            None => Ok(()),
        }
    }

    /// The nodes' positions.
    pub fn nodes(&self) -> &[Point] {
        &self.nodes
    }

    /// Each edge's two nodes.
    pub fn edges(&self) -> &[[u32; 2]] {
        &self.edges
    }

    /// Each edge's length.
    pub fn lengths(&self) -> &[f64] {
        &self.lengths
    }

    /// The points of an edge between its ends.
    #[inline]
    pub fn bends(&self, edge: usize) -> &[Point] {
        if self.bends.is_empty() {
            return &[];
        }
        &self.bends[self.bend_starts[edge] as usize..self.bend_starts[edge + 1] as usize]
    }

    /// Point `k` of an edge, where 0 is its first node.
    #[inline]
    pub(super) fn vertex(&self, edge: usize, k: usize) -> Point {
        match self.bends(edge).get(k.wrapping_sub(1)) {
            Some(&bend) => bend,
            None => self.nodes[self.edges[edge][usize::from(k > 0)] as usize],
        }
    }

    #[inline]
    pub(super) fn tail(&self, dart: u32) -> u32 {
        self.edges.as_flattened()[dart as usize]
    }

    #[inline]
    pub(super) fn head(&self, dart: u32) -> u32 {
        self.tail(dart ^ 1)
    }

    /// Appends the vertices along `darts`, without the head of the last, and returns the length.
    #[inline]
    pub(super) fn trace(&self, darts: &[u32], into: &mut Vec<Point>) -> f64 {
        if self.bends.is_empty() {
            into.extend(darts.iter().map(|&dart| self.nodes[self.tail(dart) as usize]));
        } else {
            for &dart in darts {
                into.push(self.nodes[self.tail(dart) as usize]);
                let bends = self.bends(dart as usize / 2).iter();
                if dart % 2 == 0 { into.extend(bends) } else { into.extend(bends.rev()) }
            }
        }
        darts.iter().map(|&dart| self.lengths[dart as usize / 2]).sum()
    }

    pub(super) fn star(&self) -> &Star {
        self.star.get_or_init(|| {
            let (tails, mut starts) = (self.edges.as_flattened(), vec![0; self.nodes.len() + 1]);
            for &tail in tails {
                starts[tail as usize] += 1;
            }
            for node in 1..starts.len() {
                starts[node] += starts[node - 1];
            }
            let mut darts = vec![0; tails.len()];
            for (dart, &tail) in tails.iter().enumerate().rev() {
                starts[tail as usize] -= 1;
                darts[starts[tail as usize] as usize] = dart as u32;
            }
            Star { starts, darts }
        })
    }

    /// A spanning forest of the edges that are `open`.
    pub(super) fn forest(&self, open: impl Fn(usize) -> bool) -> Forest {
        let (star, n) = (self.star(), self.nodes.len());
        let (mut order, mut up, mut component) =
            (Vec::with_capacity(n), vec![NONE; n], vec![NONE; n]);
        let (mut components, mut done) = (0, 0);
        for root in 0..n {
            if component[root] != NONE {
                continue;
            }
            component[root] = components;
            order.push(root as u32);
            while let Some(&node) = order.get(done) {
                for &dart in star.at(node) {
                    let next = self.head(dart) as usize;
                    if component[next] == NONE && open(dart as usize / 2) {
                        (component[next], up[next]) = (components, dart ^ 1);
                        order.push(next as u32);
                    }
                }
                done += 1;
            }
            components += 1;
        }
        Forest { order, up, component, components: components as usize }
    }

    /// The edges outside `forest`, each of which closes one loop.
    pub(super) fn chords(&self, forest: &Forest) -> Vec<u32> {
        let darts = forest.order.iter().flat_map(|&node| self.star().at(node));
        let spans = |dart: u32| forest.up[self.tail(dart) as usize] == dart;
        darts
            .filter(|&&dart| dart % 2 == 0 && !spans(dart) && !spans(dart ^ 1))
            .map(|dart| dart / 2)
            .collect()
    }
}

/// Second moments are fourth powers of lengths.
pub(super) fn check_scale(points: &[Point]) -> Result<()> {
    let size = largest(points.as_flattened());
    if size == 0.0 || (1e-50..=1e50).contains(&size) {
        return Ok(());
    }
    Err(Error::argument("the largest coordinate", size, "from 1e-50 to 1e50: use another unit"))
}
