//! Reads short decimal numbers, with no branch on their lengths or their digits.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f64x4, i16x16, i16x32, i32x8, i32x16, u8x16, u8x64, u64x4};

use super::dispatch::kernel;
use super::lanes::LANES;

const BYTES: usize = 16;
const BATCH: usize = 64;

/// The 16 bytes from `n` on choose the last `n` of a vector's.
const LAST: [u8; 2 * BYTES] = *b"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\
    \xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";

/// By the place of the mark, which is 16 for none: how to move the digits before it into that
/// place, and what to divide by.
const MARKS: [([u8; BYTES], f64); BYTES + 1] = {
    let mut marks = [([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], 1.0); BYTES + 1];
    let mut place = 0;
    while place < BYTES {
        let mut at = 1;
        while at <= place {
            marks[place].0[at] -= 1;
            at += 1;
        }
        marks[place].1 = 10_u64.pow((BYTES - 1 - place) as u32) as f64;
        place += 1;
    }
    marks
};

kernel! {
    /// Sets `values` to the number in each cell of `text`, or to NaN unless that is up to 15 bytes
    /// of digits, a `mark` and a leading minus. It may also give NaN in the text's first bytes.
    pub fn short_decimals(
        simd,
        text: &[u8],
        cells: &[Range<u32>],
        mark: u8,
        values: &mut [f64],
    ) {
        // Two short loops overlap better in the CPU than one long chain for each cell.
        let (mut digits, mut divisors) = ([[0; BYTES]; BATCH], [0.0; BATCH]);
        for (cells, values) in cells.chunks(BATCH).zip(values.chunks_mut(BATCH)) {
            for ((cell, digits), divisor) in cells.iter().zip(&mut digits).zip(&mut divisors) {
                let cell = cell.start as usize..cell.end as usize;
                *divisor = align(simd, text, cell, mark, digits).unwrap_or(f64::NAN);
            }
            for (digits, divisors) in digits.as_chunks().0.iter().zip(divisors.as_chunks_mut().0) {
                // Up to 15 digits and their power of ten are both exact doubles, so one division
                // rounds correctly. Adding 0 turns -0 into 0.
                let quotients = whole_numbers(simd, digits) / f64x4::load_array_ref(simd, divisors);
                (quotients + 0.0).store_array(divisors);
            }
            values.copy_from_slice(&divisors[..values.len()]);
        }
    }
}

/// Puts a cell's digits at the end of `aligned`, and returns what to divide them by, with the sign.
#[inline(always)]
fn align<S: Simd>(
    simd: S,
    text: &[u8],
    cell: Range<usize>,
    mark: u8,
    aligned: &mut [u8; BYTES],
) -> Option<f64> {
    let first = *text.get(cell.start).filter(|&&first| first <= b'9')?;
    let is_negative = first == b'-';
    let length = cell.end.wrapping_sub(cell.start + usize::from(is_negative));
    if !(1..BYTES).contains(&length) {
        return None;
    }
    let window: &[u8; BYTES] = text.get(..cell.end)?.last_chunk()?;
    let bytes = u8x16::load_array_ref(simd, window);
    let digits = (bytes - b'0') & u8x16::from_slice(simd, &LAST[length..][..BYTES]);
    let others = digits.simd_gt(9).to_bitmask() as u16;
    let marks = bytes.simd_eq(mark).to_bitmask() as u16;
    if (others & (!marks | others.wrapping_sub(1)) != 0) | (length == usize::from(others != 0)) {
        return None;
    }
    let (moves, divisor) = &MARKS[others.trailing_zeros() as usize];
    digits.swizzle_dyn(u8x16::load_array_ref(simd, moves)).store_array(aligned);
    Some(f64::from_bits(divisor.to_bits() | u64::from(is_negative) << 63))
}

/// Joins neighbouring digits into pairs, fours, eights and one number.
#[inline(always)]
fn whole_numbers<S: Simd>(simd: S, digits: &[[u8; BYTES]; LANES]) -> f64x4<S> {
    let pairs: i16x32<S> = u8x64::from_slice(simd, digits.as_flattened()).bitcast();
    let pairs = (pairs * (10 << 8 | 1)) >> 8;
    let fours =
        pairs.pairwise_dot_product(i32x16::splat(simd, 1 << 16 | 100).bitcast::<i16x32<S>>());
    let (first, second) = fours.split();
    let weights: i16x16<S> = i32x8::splat(simd, 1 << 16 | 10_000).bitcast();
    let eights: u64x4<S> = first.saturating_narrow(second).pairwise_dot_product(weights).bitcast();
    // In the low bits of 2^52, a whole number is exactly that much more.
    let offset = f64x4::splat(simd, (1_u64 << 52) as f64);
    let leading = ((eights & 0xffff_ffff) | offset.bitcast::<u64x4<S>>()).bitcast::<f64x4<S>>();
    let trailing = ((eights >> 32) | offset.bitcast::<u64x4<S>>()).bitcast::<f64x4<S>>();
    (leading - offset) * 1e8 + (trailing - offset)
}

/// Fewer than `digits` digits, with up to two of the `signs` anywhere among them, for tests.
pub fn random_numeral(rng: &mut crate::random::Rng, digits: usize, signs: &[u8]) -> String {
    let mut text: Vec<u8> = (0..rng.below(digits)).map(|_| b'0' + rng.below(10) as u8).collect();
    for _ in 0..rng.below(3) {
        text.insert(rng.below(text.len() + 1), signs[rng.below(signs.len())]);
    }
    String::from_utf8(text).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::with_each_instruction_set;
    use crate::random::Rng;

    #[test]
    fn a_short_decimal_has_the_bits_that_the_standard_library_gives_and_nothing_else_is_read() {
        let check = || {
            let mut rng = Rng::new(1);
            for _ in 0..100_000 {
                let cell = random_numeral(&mut rng, 18, b"....--e:/,");
                let is_short = cell.trim_start_matches('-').len() < 16 && !cell.contains('e');
                let expected =
                    cell.parse().ok().filter(|_| is_short).map_or(f64::NAN, |n: f64| n + 0.0);
                let (text, mut value) = (format!("1.5,-2.25,3.125,{cell}-4"), [0.0]);
                let span = 16..16 + cell.len() as u32;
                short_decimals(text.as_bytes(), &[span], b'.', &mut value);
                assert_eq!(value[0].to_bits(), expected.to_bits(), "{cell}");
            }
        };
        check();
        with_each_instruction_set(check);
    }
}
