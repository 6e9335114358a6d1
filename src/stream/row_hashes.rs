//! Hashes by which a stream is known again in another file or frame, cut short or reordered.

use serde::{Deserialize, Serialize};

use crate::random::derive_seed;

/// The rows of the shortest beginning that gets a hash. Fewer could agree by chance.
const FEWEST_ROWS: usize = 32;

/// Sums of the rows' hashes, before any shuffling and scaling. The rows' order changes no sum.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct RowHashes {
    all: String,
    /// The sums over the first 32 rows, the first 64, the first 128 and so on.
    beginnings: Vec<String>,
}

impl RowHashes {
    /// Hashes rows of `values`, whose columns have these `categories`. Classes and categories count
    /// by their texts, since an extract may number them otherwise.
    pub(super) fn of<'a>(
        values: &[f64],
        categories: impl Iterator<Item = &'a [String]>,
        labels: &[u32],
        classes: &[String],
    ) -> Self {
        let of_text = |text: &String| text.bytes().map(u64::from).fold(0, derive_seed);
        let of_texts = |texts: &[String]| Vec::from_iter(texts.iter().map(of_text));
        let classes = of_texts(classes);
        let categories = Vec::from_iter(categories.map(of_texts));
        let add = |hash: u64, (value, texts): (&f64, &Vec<u64>)| {
            let is_number = texts.is_empty() || value.is_nan();
            let bits = if is_number { value.to_bits() } else { texts[*value as usize] };
            (hash ^ bits).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
        };
        let rows = values.chunks(categories.len().max(1)).zip(labels);
        let mut sum = 0_u64;
        let mut beginnings = Vec::new();
        for (count, (row, &label)) in (1_usize..).zip(rows) {
            let features = row.iter().zip(&categories).fold(0, add);
            sum = sum.wrapping_add(derive_seed(features, classes[label as usize]));
            if count >= FEWEST_ROWS && count.is_power_of_two() {
                beginnings.push(format!("{sum:016x}"));
            }
        }
        Self { all: format!("{sum:016x}"), beginnings }
    }

    pub(crate) fn has_same_rows(&self, other: &Self) -> bool {
        self.all == other.all
    }

    /// Whether the two streams agree on the longest beginning that both have a hash for.
    pub(crate) fn begins_like(&self, other: &Self) -> bool {
        self.beginnings.iter().zip(&other.beginnings).next_back().is_some_and(|(a, b)| a == b)
    }
}
