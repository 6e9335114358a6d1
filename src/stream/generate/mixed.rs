//! MIXED (Gama, Medas, Castillo and Rodrigues, 2004).

use std::f64::consts::PI;

use smile_learn::internal::Signature;

use super::params::{self, functions, label_noise};
use super::stream::{Stream, nominal_column};
use crate::Spec;
use crate::stream::ColumnMetadata;

pub(super) fn signature() -> Signature {
    let help = "One for each equal stretch: 2 is 1 with the classes reversed.";
    params::signature(
        "mixed",
        "Binary v and w, and x and y in [0, 1); the class is 0 when two or more of these hold: \
         v, w, y < 0.5 + 0.3 sin 3πx.",
        vec![functions("[1, 2]", 1..=2, help), label_noise(0.0)],
    )
}

pub(super) fn build(spec: &Spec) -> Stream {
    let nominal = ["v", "w"].map(|name| nominal_column(name, 2));
    let numeric = ["x", "y"].map(|name| ColumnMetadata::new(name, Vec::new()));
    Stream::in_stretches(spec, [nominal, numeric].concat(), |function, rng, features| {
        let (v, w, x, y) = (rng.chance(0.5), rng.chance(0.5), rng.uniform(), rng.uniform());
        features.copy_from_slice(&[f64::from(v), f64::from(w), x, y]);
        let is_below = y < 0.5 + 0.3 * libm::sin(3.0 * PI * x);
        let two_hold = u8::from(v) + u8::from(w) + u8::from(is_below) >= 2;
        two_hold == (function == 2)
    })
}
