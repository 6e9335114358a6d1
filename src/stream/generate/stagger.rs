//! The STAGGER concepts (Schlimmer and Granger, 1986).

use smile_learn::internal::Signature;

use super::params::{self, functions, label_noise};
use super::stream::Stream;
use crate::Spec;
use crate::stream::ColumnMetadata;

/// The categories are in alphabetical order, so a CSV file reads back the same.
const FEATURES: [(&str, [&str; 3]); 3] = [
    ("size", ["large", "medium", "small"]),
    ("colour", ["blue", "green", "red"]),
    ("shape", ["circle", "square", "triangle"]),
];

pub(super) fn signature() -> Signature {
    let help = "One for each equal stretch: class 1 is small and red, green or a circle, or not \
                small.";
    params::signature(
        "stagger",
        "A nominal size, colour and shape, of three values each; the class is a rule over them.",
        vec![functions("[1, 2, 3]", 1..=3, help), label_noise(0.0)],
    )
}

pub(super) fn build(spec: &Spec) -> Stream {
    let columns =
        FEATURES.map(|(name, values)| ColumnMetadata::new(name, values.map(str::to_owned).into()));
    Stream::in_stretches(spec, columns.into(), |function, rng, features| {
        features.fill_with(|| rng.below(3) as f64);
        let [size, colour, shape] = [0, 1, 2].map(|at| FEATURES[at].1[features[at] as usize]);
        match function {
            1 => size == "small" && colour == "red",
            2 => colour == "green" || shape == "circle",
            _ => size != "small",
        }
    })
}
