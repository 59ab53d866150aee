//! Which products with the matrices `E_p` a set of structural sums needs, and in what order.
//!
//! A sum is a chain of matrices between two vectors of weights. Cut at any link, it is a weighted
//! inner product of two half-chains, and sums share most of their halves. Nothing here knows how
//! a product is computed.

use std::collections::{BTreeMap, BTreeSet};

use super::orders::{self, MultiOrder};
use crate::Result;
use crate::error::within;

/// A vector to apply matrices to: the conjugate of an earlier product, if any, times a power of
/// the weights.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Source {
    pub product: Option<usize>,
    pub power: usize,
}

/// One matrix applied to one of its stage's sources.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Product {
    pub degree: usize,
    pub source: usize,
    /// Where the result goes.
    pub target: usize,
}

/// Products that do not depend on each other, sorted by degree.
#[derive(Debug, Clone, Default)]
pub(crate) struct Stage {
    pub sources: Vec<Source>,
    pub products: Vec<Product>,
}

/// A sum as Σ left · conj(right) · weightᵖᵒʷᵉʳ, to be negated if the power is even.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Join {
    pub left: usize,
    pub right: Option<usize>,
    pub power: usize,
    pub conjugate: bool,
    /// A palindrome of even length, whose imaginary part is exactly 0.
    pub real: bool,
}

/// How to compute a list of structural sums, for any sample.
///
/// ```
/// use mesostruct::disks::{Plan, orders};
/// assert_eq!(Plan::new(orders::independent_up_to(10)?)?.products(), 83);
/// assert_eq!(Plan::new(vec![vec![8, 8]])?.products(), 1);
/// # Ok::<(), mesostruct::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Plan {
    orders: Vec<MultiOrder>,
    pub(crate) stages: Vec<Stage>,
    pub(crate) joins: Vec<Join>,
}

impl Plan {
    /// The plan for these multi-orders.
    ///
    /// # Errors
    /// If the list is empty or longer than 65,536, or holds something that is no multi-order.
    pub fn new(orders: Vec<MultiOrder>) -> Result<Self> {
        within("the number of sums", orders.len(), 1..=1 << 16)?;
        // A half-chain is named by its powers, the first of which is always 1.
        let chains: Vec<_> = orders.iter().map(|p| orders::powers(p)).collect::<Result<_>>()?;
        let mut halves = BTreeSet::new();
        let mut cuts = vec![0; chains.len()];
        // Long chains choose first; short ones then often find their halves already there.
        for (chain, cut) in chains.iter().zip(&mut cuts).rev() {
            let cost = |&at: &usize| {
                let [left, right] = cut_at(chain, at);
                let heavier = left.iter().sum::<usize>().max(right.iter().sum());
                (
                    heavier,
                    needs(chain, at).into_iter().filter(|half| !halves.contains(half)).count(),
                )
            };
            *cut = (1..chain.len()).min_by_key(cost).unwrap_or(1);
            halves.extend(needs(chain, *cut));
        }
        let number: BTreeMap<&[usize], usize> = halves.iter().map(Vec::as_slice).zip(0..).collect();
        let joins = chains.iter().zip(cuts).map(|(chain, cut)| {
            let [left, right] = cut_at(chain, cut);
            Join {
                left: number[&left[..]],
                right: number.get(&right[..]).copied(),
                power: chain[cut],
                conjugate: cut.is_multiple_of(2),
                real: chain.len() % 2 == 1 && chain.iter().eq(chain.iter().rev()),
            }
        });
        Ok(Self { stages: schedule(&number), joins: joins.collect(), orders })
    }

    /// The multi-orders, in the order of the results.
    pub fn orders(&self) -> &[MultiOrder] {
        &self.orders
    }

    /// The number of matrix-vector products.
    pub fn products(&self) -> usize {
        self.stages.iter().map(|stage| stage.products.len()).sum()
    }

    /// The highest degree of any matrix.
    pub(crate) fn degree(&self) -> usize {
        let products = self.stages.iter().flat_map(|stage| &stage.products);
        products.map(|product| product.degree).max().unwrap_or(2)
    }
}

/// The two halves of `chain`, each from its own end up to link `at`.
fn cut_at(chain: &[usize], at: usize) -> [Vec<usize>; 2] {
    [chain[..=at].to_vec(), chain[at..].iter().rev().copied().collect()]
}

/// Every half-chain on the way to those two.
fn needs(chain: &[usize], at: usize) -> BTreeSet<Vec<usize>> {
    let halves = cut_at(chain, at);
    halves.iter().flat_map(|half| (2..=half.len()).map(|end| half[..end].to_vec())).collect()
}

/// Products that feed others run as early as they can. The rest wait for the last product
/// with their matrix, so that it is formed as seldom as possible.
fn schedule(number: &BTreeMap<&[usize], usize>) -> Vec<Stage> {
    let feeders: BTreeSet<_> = number.keys().map(|half| &half[..half.len() - 1]).collect();
    let depth = number.keys().map(|half| half.len() - 1).max().unwrap_or(0);
    let mut stages = vec![Stage::default(); depth];
    let degree = |half: &[usize]| half[half.len() - 2] + half[half.len() - 1];
    let mut last = [0; orders::MAX_DEGREE + 1];
    for half in number.keys() {
        last[degree(half)] = last[degree(half)].max(half.len() - 1);
    }
    for (&half, &target) in number {
        let links = half.len() - 1;
        let stage =
            &mut stages[if feeders.contains(half) { links } else { last[degree(half)] } - 1];
        let wanted =
            Source { product: number.get(&half[..links]).copied(), power: half[links - 1] };
        let source = stage.sources.iter().position(|&known| known == wanted).unwrap_or_else(|| {
            stage.sources.push(wanted);
            stage.sources.len() - 1
        });
        stage.products.push(Product { degree: degree(half), source, target });
    }
    for stage in &mut stages {
        stage.products.sort_by_key(|product| product.degree);
    }
    stages
}
