//! Upper tails of the distributions that the tests need, accurate far into the tail.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use statrs::function::{beta::beta_reg, gamma::gamma_ur};

/// A test's statistic with its p-value, which is two-sided wherever there are two sides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Test {
    pub statistic: f64,
    pub p: f64,
}

pub(super) fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z * FRAC_1_SQRT_2)
}

pub(super) fn chi_square_tail(x: f64, freedom: f64) -> f64 {
    if x > 0.0 { gamma_ur(freedom / 2.0, x / 2.0) } else { 1.0 }
}

pub(super) fn f_tail(x: f64, numerator: f64, denominator: f64) -> f64 {
    beta_reg(denominator / 2.0, numerator / 2.0, denominator / (denominator + numerator * x))
}

/// The chance that the range of `count` standard normal values exceeds `range`.
pub(super) fn range_tail(range: f64, count: usize) -> f64 {
    // The integrand is smooth and dies out at both ends, so a plain sum converges very fast.
    const STEP: f64 = 1.0 / 16.0;
    const REACH: f64 = 9.0;
    if range <= 0.0 {
        return 1.0;
    }
    let others = count as f64 - 1.0;
    // The integrand is the density of the largest value at z, times the chance that another value
    // is below z − range.
    let integrand = |z: f64| {
        let below = normal_tail(-z);
        let far_below = (normal_tail(range - z) / below).min(1.0);
        let any_far_below = -libm::expm1(others * libm::log1p(-far_below));
        libm::exp(-z * z / 2.0) * libm::pow(below, others) * any_far_below
    };
    let steps = ((2.0 * REACH + range / 2.0) / STEP) as usize;
    let sum: f64 = (0..=steps).map(|step| integrand(step as f64 * STEP - REACH)).sum();
    (count as f64 * sum * STEP / TAU.sqrt()).min(1.0)
}

/// The range that `count` standard normal values exceed with chance `tail`.
pub(super) fn range_quantile(tail: f64, count: usize) -> f64 {
    let (mut low, mut high) = (0.0, 64.0);
    for _ in 0..52 {
        let middle = (low + high) / 2.0;
        if range_tail(middle, count) > tail {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}
