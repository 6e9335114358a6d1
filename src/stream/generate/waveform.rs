//! Mixtures of triangular waves (Breiman, Friedman, Olshen and Stone, 1984).

use smile_learn::internal::Signature;

use super::params;
use super::stream::{Stream, fill_normal, numeric_columns};
use crate::{Param, Spec};

const SAMPLES: usize = 21;
/// For each class, the positions at which its two waves peak.
const PEAKS: [[usize; 2]; 3] = [[6, 14], [6, 10], [14, 10]];

pub(super) fn signature() -> Signature {
    params::signature(
        "waveform",
        "21 noisy samples of a mixture of two out of three waves; the class says which two.",
        vec![
            Param::integer(
                "irrelevant",
                0,
                0..=10_000,
                "Further features of pure noise; 19 is usual.",
            ),
            Param::integer(
                "shift",
                0,
                0..=10_000,
                "Rotates the features by so many places, for another concept.",
            ),
        ],
    )
}

pub(super) fn build(spec: &Spec) -> Stream {
    let width = SAMPLES + spec.integer("irrelevant");
    let shift = spec.integer("shift") % width;
    Stream::new(spec, numeric_columns(width), PEAKS.len(), move |_, rng, features| {
        let class = rng.below(PEAKS.len());
        let share = rng.uniform();
        fill_normal(rng, features);
        for (position, value) in features[..SAMPLES].iter_mut().enumerate() {
            let [first, second] =
                PEAKS[class].map(|peak| 6_usize.saturating_sub(peak.abs_diff(position)));
            *value += share * first as f64 + (1.0 - share) * second as f64;
        }
        features.rotate_right(shift);
        class
    })
}
