//! The instruction set in use, and complex numbers across its lanes.

use std::ops::{Add, Mul, Sub};
use std::sync::LazyLock;

use fearless_simd::{Level, prelude::*};
use num_complex::Complex64;

static LEVEL: LazyLock<Level> = LazyLock::new(|| {
    let best = Level::new();
    match std::env::var("MESOSTRUCT_SIMD").as_deref() {
        Ok("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => best.as_avx2().map_or(best, Level::Avx2),
        _ => best,
    }
});

/// The widest instruction set of this processor, unless the environment variable
/// `MESOSTRUCT_SIMD` caps it at `avx2` or `baseline`.
pub fn level() -> Level {
    *LEVEL
}

/// How many `f64` one instruction handles at the current [`level`].
pub fn width() -> usize {
    fn lanes<S: Simd>(_: S) -> usize {
        S::f64s::LEN
    }
    fearless_simd::dispatch!(level(), simd => lanes(simd))
}

/// The widest vector, in `f64`. Buffers are padded to it.
pub(crate) const LANES: usize = 8;

/// One vector from `values`, starting at `at`.
#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, values: &[f64], at: usize) -> S::f64s {
    S::f64s::from_slice(simd, &values[at..at + S::f64s::LEN])
}

/// Writes `vector` into `values`, starting at `at`.
#[inline(always)]
pub(crate) fn store<S: Simd>(vector: S::f64s, values: &mut [f64], at: usize) {
    vector.store_slice(&mut values[at..at + S::f64s::LEN]);
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f64) -> S::f64s {
    S::f64s::splat(simd, value)
}

/// Calls `visit` with each of `length` places, a whole number of vectors, that passes a `test`. That
/// gives the bits of the vector at a place. Up to 64 are tested first, so that few branches miss.
#[inline(always)]
pub(crate) fn each_hit<S: Simd>(
    length: usize,
    mut test: impl FnMut(usize) -> u64,
    mut visit: impl FnMut(usize),
) {
    for start in (0..length).step_by(64) {
        let mut hits = 0;
        for at in (start..length.min(start + 64)).step_by(S::f64s::LEN) {
            hits |= test(at) << (at - start);
        }
        while hits != 0 {
            visit(start + hits.trailing_zeros() as usize);
            hits &= hits - 1;
        }
    }
}

/// The polynomial with these coefficients, constant term first.
#[inline(always)]
pub(crate) fn horner<S: Simd, const N: usize>(x: S::f64s, coefficients: &[f64; N]) -> S::f64s {
    let mut sum = splat(x.token(), coefficients[N - 1]);
    for k in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[k]);
    }
    sum
}

/// The Taylor coefficients signᵏ / (2k + first)! of the sine or cosine, circular or hyperbolic.
pub(crate) const fn taylor<const N: usize>(first: usize, sign: f64) -> [f64; N] {
    let mut terms = [1.0; N];
    let mut k = 1;
    while k < N {
        terms[k] = sign * terms[k - 1] / ((2 * k + first) * (2 * k + first - 1)) as f64;
        k += 1;
    }
    terms
}

/// The sine and cosine of angles within ±π/2.
#[inline(always)]
pub(crate) fn sin_cos<S: Simd>(angle: S::f64s) -> (S::f64s, S::f64s) {
    let square = angle * angle;
    let sin = angle * horner::<S, 11>(square, &const { taylor(1, -1.0) });
    (sin, horner::<S, 11>(square, &const { taylor(0, -1.0) }))
}

/// 2 to the power of the whole numbers `k`, within ±1022.
#[inline(always)]
fn power_of_two<S: Simd>(k: S::f64s) -> S::f64s {
    // Adding this leaves k, with the exponent's bias, in the low bits.
    const SHIFT: f64 = (1u64 << 52) as f64 + 1023.0;
    ((k + SHIFT).bitcast::<S::u64s>() << 52).bitcast::<S::f64s>()
}

/// k, sinh r and cosh r, where t = k ln 2 + r.
#[inline(always)]
fn hyperbolic_parts<S: Simd>(t: S::f64s) -> [S::f64s; 3] {
    let k = (t * std::f64::consts::LOG2_E).round_ties_even();
    let rest = k.mul_add(-std::f64::consts::LN_2, t);
    let square = rest * rest;
    [
        k,
        rest * horner::<S, 7>(square, &const { taylor(1, 1.0) }),
        horner::<S, 7>(square, &const { taylor(0, 1.0) }),
    ]
}

/// The hyperbolic sine and cosine of moderate arguments, both with full relative accuracy.
#[inline(always)]
pub(crate) fn sinh_cosh<S: Simd>(t: S::f64s) -> (S::f64s, S::f64s) {
    let [k, sinh, cosh] = hyperbolic_parts::<S>(t);
    let (up, down) = (power_of_two::<S>(k - 1.0), power_of_two::<S>(-k - 1.0));
    (sinh.mul_add(up + down, cosh * (up - down)), cosh.mul_add(up + down, sinh * (up - down)))
}

/// The exponential of arguments up to 0. It stops falling at e⁻³⁰⁰, so that no product is subnormal.
#[inline(always)]
pub(crate) fn exp<S: Simd>(t: S::f64s) -> S::f64s {
    let [k, sinh, cosh] = hyperbolic_parts::<S>(t.max(-300.0));
    (sinh + cosh) * power_of_two::<S>(k)
}

/// One complex number per lane.
#[derive(Clone, Copy)]
pub(crate) struct Complexes<S: Simd> {
    pub re: S::f64s,
    pub im: S::f64s,
}

impl<S: Simd> Complexes<S> {
    #[inline(always)]
    pub fn splat(simd: S, z: Complex64) -> Self {
        Self { re: splat(simd, z.re), im: splat(simd, z.im) }
    }

    #[inline(always)]
    pub fn load(simd: S, re: &[f64], im: &[f64], at: usize) -> Self {
        Self { re: load(simd, re, at), im: load(simd, im, at) }
    }

    #[inline(always)]
    pub fn store(self, re: &mut [f64], im: &mut [f64], at: usize) {
        store::<S>(self.re, re, at);
        store::<S>(self.im, im, at);
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        Self {
            re: (-self.im).mul_add(factor.im, self.re.mul_add(factor.re, term.re)),
            im: self.im.mul_add(factor.re, self.re.mul_add(factor.im, term.im)),
        }
    }

    /// `self² + term`.
    #[inline(always)]
    pub fn square_add(self, term: Self) -> Self {
        Self {
            re: (-self.im).mul_add(self.im, self.re.mul_add(self.re, term.re)),
            im: (self.re + self.re).mul_add(self.im, term.im),
        }
    }

    #[inline(always)]
    pub fn conj(self) -> Self {
        Self { re: self.re, im: -self.im }
    }

    #[inline(always)]
    pub fn scale(self, factor: S::f64s) -> Self {
        Self { re: self.re * factor, im: self.im * factor }
    }

    #[inline(always)]
    pub fn norm_sqr(self) -> S::f64s {
        self.re.mul_add(self.re, self.im * self.im)
    }

    #[inline(always)]
    pub fn recip(self) -> Self {
        self.conj().scale(self.norm_sqr().recip())
    }

    /// The sum over the lanes.
    #[inline(always)]
    pub fn sum(self) -> Complex64 {
        Complex64::new(self.re.reduce_sum(), self.im.reduce_sum())
    }
}

impl<S: Simd> Add for Complexes<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<S: Simd> Sub for Complexes<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<S: Simd> Mul for Complexes<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re.mul_sub(other.re, self.im * other.im),
            im: self.re.mul_add(other.im, self.im * other.re),
        }
    }
}

/// One complex number in each lane: real parts, then imaginary parts.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Term(pub [[f64; LANES]; 2]);

impl Term {
    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, at: usize) -> Complexes<S> {
        Complexes::load(simd, &self.0[0], &self.0[1], at)
    }

    #[inline(always)]
    pub fn set<S: Simd>(&mut self, value: Complexes<S>, at: usize) {
        let [re, im] = &mut self.0;
        value.store(re, im, at);
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Complex64 {
        Complex64::new(self.0[0][lane], self.0[1][lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, z: Complex64) {
        (self.0[0][lane], self.0[1][lane]) = (z.re, z.im);
    }
}
