//! A faulty seven-segment display (Breiman, Friedman, Olshen and Stone, 1984).

use smile_learn::internal::Signature;

use super::params;
use super::stream::{Stream, nominal_column};
use crate::{Param, Spec};

/// The lit segments of each digit. From the highest bit, they are top, upper left, upper right,
/// middle, lower left, lower right and bottom.
const DIGITS: [u8; 10] = [
    0b1110111, 0b0010010, 0b1011101, 0b1011011, 0b0111010, 0b1101011, 0b1101111, 0b1010010,
    0b1111111, 0b1111011,
];
const SEGMENTS: usize = 7;

pub(super) fn signature() -> Signature {
    params::signature(
        "led",
        "The seven segments that show a digit, as nominal features; the class is the digit.",
        vec![
            Param::real("noise", 0.1, 0.0..=1.0, "The chance that a segment is inverted."),
            Param::integer("irrelevant", 17, 0..=10_000, "Further features of pure noise."),
            Param::integer(
                "swapped",
                0,
                0..=SEGMENTS as u64,
                "So many segments trade places with irrelevant features, before any `shift`.",
            )
            .previously(0),
            Param::integer(
                "shift",
                0,
                0..=10_000,
                "Rotates the features by so many places, for another concept.",
            ),
        ],
    )
    .with_check(|spec| {
        let swapped = spec.integer("swapped");
        let irrelevant = spec.integer("irrelevant");
        if swapped > irrelevant {
            return Err(format!(
                "`swapped` is {swapped}, but may be at most `irrelevant`, which is {irrelevant}; \
                 lower the one or raise the other"
            ));
        }
        Ok(())
    })
}

pub(super) fn build(spec: &Spec) -> Stream {
    let width = SEGMENTS + spec.integer("irrelevant");
    let noise = spec.real("noise");
    let shift = spec.integer("shift") % width;
    let swapped = spec.integer("swapped");
    let columns = (1..=width).map(|number| nominal_column(format!("n{number}"), 2)).collect();
    Stream::new(spec, columns, DIGITS.len(), move |_, rng, features| {
        let digit = rng.below(DIGITS.len());
        let (segments, irrelevant) = features.split_at_mut(SEGMENTS);
        for (bit, segment) in segments.iter_mut().rev().enumerate() {
            *segment = f64::from((DIGITS[digit] >> bit & 1 == 1) != rng.chance(noise));
        }
        irrelevant.fill_with(|| f64::from(rng.chance(0.5)));
        segments[..swapped].swap_with_slice(&mut irrelevant[..swapped]);
        features.rotate_right(shift);
        digit
    })
}
