//! Exponentials and logarithms on vectors, good to a few units in the last place.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, f64x8, u64x4};

use super::dispatch::kernel;
use super::lanes::{LANES, Reals, greater, lesser, map_lanes};

const MANTISSA_BITS: u32 = 52;
const MANTISSA_MASK: u64 = (1 << MANTISSA_BITS) - 1;
const EXPONENT_BIAS: u64 = 1023;
/// `exp` clamps its argument to ± this, and gives 0 below that range. This keeps results clear of
/// the slow subnormal numbers.
const EXP_LIMIT: f64 = 690.0;

/// Evaluates a polynomial. Its constant term comes first in `terms`.
#[inline(always)]
fn polynomial<S: Simd, V: Reals<S>, const N: usize>(x: V, terms: [f64; N]) -> V {
    let mut sum = V::splat(x.token(), terms[N - 1]);
    for &term in terms[..N - 1].iter().rev() {
        sum = sum.mul_add_precise(x, term);
    }
    sum
}

#[inline(always)]
pub(super) fn exp<S: Simd, V: Reals<S>>(x: V) -> V {
    // Adding 1.5 × 2^52 rounds to an integer and leaves it in the low bits.
    const ROUND: f64 = 6_755_399_441_055_744.0 + EXPONENT_BIAS as f64;
    const LN_2_REST: f64 = 2.319_046_813_846_299_6e-17;
    let bounded = lesser(greater(x, -EXP_LIMIT), EXP_LIMIT);
    let rounded = bounded.mul_add_precise(LOG2_E, ROUND);
    let twos = rounded - ROUND;
    let rest = twos.mul_add_precise(-LN_2_REST, twos.mul_add_precise(-LN_2, bounded));
    // The even and odd Taylor terms run side by side, which halves the latency.
    let square = rest * rest;
    let even = polynomial(square, const { inverse_factorials::<7>(0) });
    let odd = polynomial(square, const { inverse_factorials::<6>(1) });
    let power = V::from_bits(rounded.to_bits() << MANTISSA_BITS);
    x.simd_lt(-EXP_LIMIT).select(V::splat(x.token(), 0.0), odd.mul_add_precise(rest, even) * power)
}

#[inline(always)]
pub(super) fn sigmoid<S: Simd, V: Reals<S>>(x: V) -> V {
    let sigmoid = V::splat(x.token(), 1.0) / (exp(-x) + 1.0);
    x.simd_lt(-EXP_LIMIT).select(V::splat(x.token(), 0.0), sigmoid)
}

#[inline(always)]
pub(super) fn tanh<S: Simd, V: Reals<S>>(x: V) -> V {
    V::splat(x.token(), -2.0) / (exp(x + x) + 1.0) + 1.0
}

/// Returns 1/n! for n = `first`, `first` + 2, and so on. `first` is 0 or 1.
const fn inverse_factorials<const N: usize>(first: usize) -> [f64; N] {
    let (mut terms, mut index) = ([1.0; N], 1);
    while index < N {
        let n = first + 2 * index;
        terms[index] = terms[index - 1] / (n * (n - 1)) as f64;
        index += 1;
    }
    terms
}

/// Splits a positive, normal `x` into a mantissa in [1, 2) and a biased exponent.
#[inline(always)]
fn decompose<S: Simd>(x: f64x4<S>) -> (f64x4<S>, u64x4<S>) {
    let bits = x.to_bits();
    (f64x4::from_bits((bits & MANTISSA_MASK) | 1.0_f64.to_bits()), bits >> MANTISSA_BITS)
}

/// Converts a small whole number to a float. AVX2 has no instruction for that.
#[inline(always)]
fn small_to_float<S: Simd>(whole: u64x4<S>) -> f64x4<S> {
    const SHIFT: f64 = (1_u64 << MANTISSA_BITS) as f64;
    f64x4::from_bits(whole | SHIFT.to_bits()) - SHIFT
}

/// The natural logarithm of a positive, normal `x`.
#[inline(always)]
pub(super) fn ln<S: Simd>(x: f64x4<S>) -> f64x4<S> {
    let (mantissa, exponent) = decompose(x);
    // For the mantissa m, ln m = ln √2 + 2 atanh((m - √2) / (m + √2)). Each term of that series is
    // at least 34 times smaller than the last.
    let ratio = (mantissa - SQRT_2) / (mantissa + SQRT_2);
    let square = ratio * ratio;
    let even = polynomial(square * square, [2.0, 2.0 / 5.0, 2.0 / 9.0, 2.0 / 13.0, 2.0 / 17.0]);
    let odd = polynomial(square * square, [2.0 / 3.0, 2.0 / 7.0, 2.0 / 11.0, 2.0 / 15.0]);
    let twos = small_to_float(exponent) - (EXPONENT_BIAS as f64 - 0.5);
    odd.mul_add_precise(square, even).mul_add_precise(ratio, twos * LN_2)
}

/// A product of many positive numbers that cannot overflow, so that one logarithm can replace a sum
/// of many.
///
/// Each factor is split into its mantissa and its exponent, which are accumulated separately.
/// Scaling by a power of two changes no rounding, and each factor waits only for one multiplication
/// by the factor before.
pub(super) struct LogProduct<S: Simd> {
    mantissas: f64x4<S>,
    /// The sums of the unbiased exponents, modulo 2^64.
    exponents: u64x4<S>,
    /// How many more times the mantissas may grow fourfold before they must be reduced.
    headroom: u32,
}

impl<S: Simd> LogProduct<S> {
    const HEADROOM: u32 = 500;

    /// Starts a product at the square of `root`.
    #[inline(always)]
    pub(super) fn of_square(simd: S, root: f64) -> Self {
        let (mantissas, exponents) = decompose(f64x4::load_array(simd, [root, root, 1.0, 1.0]));
        Self { mantissas, exponents: exponents - EXPONENT_BIAS, headroom: Self::HEADROOM }
    }

    /// Multiplies the product by each lane of `factor`. No lane may be 0, subnormal or infinite.
    #[inline(always)]
    pub(super) fn multiply(&mut self, factor: f64x4<S>) {
        let (mantissas, exponents) = decompose(factor);
        self.mantissas *= mantissas;
        self.exponents += exponents - EXPONENT_BIAS;
        self.spend_headroom();
    }

    /// Multiplies the product by the first half of `factor`, and then by the second.
    #[inline(always)]
    pub(super) fn multiply_wide(&mut self, factor: f64x8<S>) {
        let (first, second) = factor.split();
        let (first, second) = (decompose(first), decompose(second));
        self.mantissas = self.mantissas * first.0 * second.0;
        self.exponents += first.1 + second.1 - 2 * EXPONENT_BIAS;
        self.spend_headroom();
    }

    #[inline(always)]
    fn spend_headroom(&mut self) {
        self.headroom -= 1;
        if self.headroom == 0 {
            self.reduce();
        }
    }

    #[inline(always)]
    fn reduce(&mut self) {
        let (mantissas, exponents) = decompose(self.mantissas);
        let exponents = self.exponents + exponents - EXPONENT_BIAS;
        *self = Self { mantissas, exponents, headroom: Self::HEADROOM };
    }

    /// The logarithm of the product over all lanes.
    #[inline(always)]
    pub(super) fn ln(mut self) -> f64 {
        /// Adding a small whole number of either sign to this float's bits adds that number to its
        /// value.
        const SHIFT: f64 = (3_u64 << (MANTISSA_BITS - 1)) as f64;
        self.reduce();
        let twos = f64x4::from_bits(self.exponents + SHIFT.to_bits()) - SHIFT;
        twos.mul_add_precise(LN_2, ln(self.mantissas)).reduce_sum()
    }
}

kernel! {
    /// Replaces each value by its exponential. The slice must not be empty.
    pub(crate) fn exp_each(simd, values: &mut [f64]) {
        map_lanes!(simd, x in values, 0.0 => { exp(x) });
    }
}

kernel! {
    /// Replaces each value x by 1 / (1 + e^-x). The slice must not be empty.
    pub(crate) fn sigmoid_each(simd, values: &mut [f64]) {
        map_lanes!(simd, x in values, 0.0 => { sigmoid(x) });
    }
}

kernel! {
    /// Replaces each value by its natural logarithm, and 0 by -∞. The slice must not be empty.
    pub(crate) fn ln_each(simd, values: &mut [f64]) {
        map_lanes!(simd, x in values, 1.0 => {
            x.simd_ge(f64::MIN_POSITIVE).select(ln(x), f64x4::splat(simd, f64::NEG_INFINITY))
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::lanes::{Padded, for_lanes};
    use crate::random::Rng;

    kernel! {
        fn log_of_product(simd, factors: &[f64]) -> f64 {
            let mut product = LogProduct::of_square(simd, 1.0);
            for_lanes!(simd, (_index, x) in Padded::new(simd, factors, 1.0) => {
                product.multiply(x);
            });
            product.ln()
        }
    }

    #[test]
    fn exp_agrees_with_libm() {
        let mut rng = Rng::new(1);
        let inputs: Vec<f64> = (0..10_001).map(|_| 1370.0 * (rng.uniform() - 0.5)).collect();
        let mut outputs = inputs.clone();
        exp_each(&mut outputs);
        for (x, y) in inputs.into_iter().zip(outputs) {
            assert!((y / libm::exp(x) - 1.0).abs() < 1e-15, "exp({x}) = {y}");
        }
    }

    #[test]
    fn a_log_product_is_the_sum_of_the_logarithms_where_the_product_would_overflow() {
        let mut rng = Rng::new(1);
        for len in [1, 4, 7, 5000] {
            let logs: Vec<f64> = (0..len).map(|_| 600.0 * (rng.uniform() - 0.3)).collect();
            let factors: Vec<f64> = logs.iter().copied().map(libm::exp).collect();
            let expected: f64 = logs.iter().sum();
            assert!((log_of_product(&factors) / expected - 1.0).abs() < 1e-13);
        }
    }
}
