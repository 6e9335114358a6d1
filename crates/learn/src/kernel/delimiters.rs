//! Finds where the cells of a text end.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::dispatch::kernel;

/// What else a text holds.
#[derive(Debug, PartialEq, Eq)]
pub struct Contents {
    /// Any other byte up to `'`: a control character, a space, a quotation mark or `#`, say.
    pub has_padding: bool,
    pub is_ascii: bool,
}

kernel! {
    /// Sets `found` to the positions of every `separator`, `\n` and `\r`, in a text under 4 GB.
    /// The separator is no digit.
    pub fn find_delimiters(simd, text: &[u8], separator: u8, found: &mut Vec<u32>) -> Contents {
        found.clear();
        let (blocks, tail) = text.as_chunks::<64>();
        let mut last = [b'0'; 64];
        last[..tail.len()].copy_from_slice(tail);
        let (mut padding, mut high) = (0, 0);
        for (offset, block) in (0..).step_by(64).zip(blocks.iter().chain([&last])) {
            let bytes = u8x64::load_array_ref(simd, block);
            let is_delimiter = bytes.simd_eq(u8x64::splat(simd, separator))
                | bytes.simd_eq(u8x64::splat(simd, b'\n'))
                | bytes.simd_eq(u8x64::splat(simd, b'\r'));
            let mut bits = is_delimiter.to_bitmask();
            padding |= bytes.simd_le(b'\'').to_bitmask() & !bits;
            high |= bytes.simd_ge(0x80).to_bitmask();
            let count = found.len() + bits.count_ones() as usize;
            // Eight at a time and then cut back, since the exact number is hard to predict.
            while found.len() < count {
                let mut positions = [0; 8];
                for position in &mut positions {
                    *position = offset + bits.trailing_zeros();
                    bits &= bits.wrapping_sub(1);
                }
                found.extend_from_slice(&positions);
            }
            found.truncate(count);
        }
        Contents { has_padding: padding != 0, is_ascii: high == 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::with_each_instruction_set;
    use crate::random::Rng;

    #[test]
    fn the_positions_are_those_of_a_plain_search() {
        let check = || {
            let (mut rng, mut found) = (Rng::new(1), Vec::new());
            for length in 0..300 {
                let mut text: Vec<u8> = (0..length).map(|_| b";\n\r,a\xbb"[rng.below(6)]).collect();
                text.iter_mut().filter(|_| rng.chance(0.003)).for_each(|byte| *byte = b'"');
                let contents =
                    Contents { has_padding: text.contains(&b'"'), is_ascii: text.is_ascii() };
                assert_eq!(find_delimiters(&text, b';', &mut found), contents);
                let expected = (0..length).filter(|&at| b";\n\r".contains(&text[at as usize]));
                assert_eq!(found, expected.collect::<Vec<u32>>());
            }
        };
        check();
        with_each_instruction_set(check);
    }
}
