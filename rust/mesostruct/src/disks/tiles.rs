//! The inner loop of both operators: a tile of a matrix times several sources.

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::plan::Product;
use super::vectors::{ROWS, Strip, Vectors};
use crate::simd::{Complexes, LANES, splat};
use crate::{Progress, Result};

/// The products in groups of up to four with one matrix, which share its loads.
pub fn groups(products: &[Product]) -> Vec<&[Product]> {
    let same = products.chunk_by(|a, b| a.degree == b.degree);
    same.flat_map(|same| same.chunks(same.len().div_ceil(same.len().div_ceil(4)))).collect()
}

/// For each source and disk: the real and the imaginary part, and their sum.
pub struct Sources(Vec<Vec<[f64; 3]>>);

impl Sources {
    pub fn new(vectors: &Vectors, disks: usize, progress: &Progress) -> Result<Self> {
        let pack = |source| {
            let values = (0..disks).map(|disk| vectors.get(source, disk));
            progress.check().map(|()| values.map(|z| [z.re, z.im, z.re + z.im]).collect())
        };
        let sources = (0..vectors.count).into_par_iter().with_min_len(1 + 100_000 / disks);
        sources.map(pack).collect::<Result<_>>().map(Self)
    }

    /// Adds a `tile`, whose columns begin at the disk `first`, times a group's sources to its targets.
    #[inline(always)]
    pub fn multiply<S: Simd>(
        &self,
        simd: S,
        tile: &[[Strip; 2]],
        first: usize,
        products: &[Product],
        targets: &mut [[Strip; 2]],
    ) {
        let of = |k: usize| &self.0[products[k].source][first..][..tile.len()];
        // Two vectors of rows need the 32 registers that come with the widest lanes.
        match (S::f64s::LEN == LANES, products.len()) {
            (_, 1) => multiply::<S, 2, 1>(simd, tile, products, [of(0)], targets),
            (true, 2) => multiply::<S, 2, 2>(simd, tile, products, [of(0), of(1)], targets),
            (true, 3) => multiply::<S, 2, 3>(simd, tile, products, [of(0), of(1), of(2)], targets),
            (true, _) => {
                multiply::<S, 2, 4>(simd, tile, products, [of(0), of(1), of(2), of(3)], targets)
            }
            (false, 2) => multiply::<S, 1, 2>(simd, tile, products, [of(0), of(1)], targets),
            (false, 3) => multiply::<S, 1, 3>(simd, tile, products, [of(0), of(1), of(2)], targets),
            (false, _) => {
                multiply::<S, 1, 4>(simd, tile, products, [of(0), of(1), of(2), of(3)], targets)
            }
        }
    }
}

/// Adds the tile times `M` sources to their targets, `V` vectors of rows at a time. Gauss' trick
/// takes three real products for a complex one.
#[inline(always)]
fn multiply<S: Simd, const V: usize, const M: usize>(
    simd: S,
    tile: &[[Strip; 2]],
    products: &[Product],
    sources: [&[[f64; 3]]; M],
    targets: &mut [[Strip; 2]],
) {
    let width = S::f64s::LEN;
    for top in (0..ROWS).step_by(V * width) {
        let mut sums = [[[splat(simd, 0.0); V]; 3]; M];
        for (j, column) in tile.iter().enumerate() {
            let mut entries = [[splat(simd, 0.0); 3]; V];
            for v in 0..V {
                let z = Complexes::load(simd, &column[0].0, &column[1].0, top + v * width);
                entries[v] = [z.re, z.im, z.re + z.im];
            }
            for part in 0..3 {
                for m in 0..M {
                    for v in 0..V {
                        sums[m][part][v] =
                            entries[v][part].mul_add(sources[m][j][part], sums[m][part][v]);
                    }
                }
            }
        }
        for m in 0..M {
            let ([re, im], [a, b, c]) = (&mut targets[products[m].target], sums[m]);
            for v in 0..V {
                let (at, product) =
                    (top + v * width, Complexes { re: a[v] - b[v], im: c[v] - a[v] - b[v] });
                (Complexes::load(simd, &re.0, &im.0, at) + product).store(&mut re.0, &mut im.0, at);
            }
        }
    }
}
