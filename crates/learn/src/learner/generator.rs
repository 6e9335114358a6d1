//! The `rng` parameter, which chooses a method's random number generator. With Java's generator, a
//! method repeats MOA's draws, and so its published figures.

use crate::random::Rng;
use crate::{Param, Setup, Spec};

pub(super) fn param() -> Param {
    Param::choice("rng", &["xoshiro", "java"], "The random generator; java repeats MOA's draws.")
}

pub(super) fn is_java(spec: &Spec) -> bool {
    spec.choice("rng") == "java"
}

pub(super) fn seeded(setup: &Setup<'_>) -> Rng {
    if is_java(setup.spec) { Rng::java(setup.seed) } else { Rng::new(setup.seed) }
}
