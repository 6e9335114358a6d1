//! The parameters that several generators have.

use std::ops::RangeInclusive;

use smile_learn::internal::Signature;

use crate::Param;
use crate::stream::limits;

/// A generator's signature: `rows`, then its `own` parameters, then `seed`.
pub(super) fn signature(name: &'static str, summary: &'static str, own: Vec<Param>) -> Signature {
    let rows = Param::integer("rows", 100_000, 1..=limits::VALUES, "The number of rows.");
    Signature::new(name, summary, [vec![rows], own, vec![seed()]].concat())
}

pub(super) fn seed() -> Param {
    Param::integer("seed", 1, 0..=u64::from(u32::MAX), "Fixes the concept and the rows.")
}

pub(super) fn functions(default: &str, range: RangeInclusive<u64>, help: &'static str) -> Param {
    Param::integer("functions", 1, range, help).list(1..=100).default(default)
}

pub(super) fn label_noise(default: f64) -> Param {
    Param::real("noise", default, 0.0..=1.0, "The share of labels that are flipped.")
}

pub(super) fn class_count(default: u64) -> Param {
    Param::integer("classes", default, 2..=limits::CLASSES as u64, "The number of classes.")
}

pub(super) fn feature_count(default: u64) -> Param {
    Param::integer("features", default, 1..=10_000, "The number of numeric features.")
}
