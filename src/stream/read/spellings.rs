//! Numbers and counts the different texts in each column of a piece.

use std::collections::HashMap;

use super::spans::{Span, spanned};

const RECENT_BITS: u32 = 10;

/// A text in one column of the piece.
#[derive(Debug)]
pub(super) struct Spelling {
    pub position: usize,
    pub span: Span,
    pub count: usize,
}

pub(super) struct Spellings<'a> {
    text: &'a [u8],
    pub list: Vec<Spelling>,
    indices: HashMap<(usize, &'a [u8]), u32, foldhash::fast::RandomState>,
    /// The key, position and index of recent short texts, which are most.
    recent: [(u64, u32, u32); 1 << RECENT_BITS],
}

impl<'a> Spellings<'a> {
    pub(super) fn new(text: &'a [u8]) -> Self {
        let recent = [(0, 0, 0); 1 << RECENT_BITS];
        Self { text, list: Vec::new(), indices: HashMap::default(), recent }
    }

    /// Counts a cell, and returns the place of its text in the list.
    #[inline(always)]
    pub(super) fn count(&mut self, position: usize, span: &Span) -> u32 {
        let index = match self.key(span) {
            None => self.look_up(position, span),
            Some(key) => {
                let hash = (key ^ (position as u64) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let slot = (hash >> (64 - RECENT_BITS)) as usize;
                if (self.recent[slot].0, self.recent[slot].1) != (key, position as u32) {
                    self.recent[slot] = (key, position as u32, self.look_up(position, span));
                }
                self.recent[slot].2
            }
        };
        self.list[index as usize].count += 1;
        index
    }

    /// Up to seven bytes as a number, from one load. The leading 1 keeps the length.
    #[inline(always)]
    fn key(&self, span: &Span) -> Option<u64> {
        let bytes = self.text.get(span.start as usize..)?.first_chunk()?;
        let length = Some(span.end - span.start).filter(|&length| length < 8)?;
        let lead = 1 << (8 * length);
        Some(u64::from_le_bytes(*bytes) & (lead - 1) | lead)
    }

    #[inline(never)]
    fn look_up(&mut self, position: usize, span: &Span) -> u32 {
        *self.indices.entry((position, spanned(self.text, span))).or_insert_with(|| {
            self.list.push(Spelling { position, span: span.clone(), count: 0 });
            self.list.len() as u32 - 1
        })
    }
}
