//! The fast way through a piece of a CSV file, which needs nothing of the rows before it.
//!
//! It only knows lines that are plainly rows. At anything else it gives up, and the piece is read
//! row by row, so every rule and every message has one home.

use super::cell::Notation;
use super::column::boxed;
use super::spans::{Span, Spans, spanned};
use super::spellings::{Spelling, Spellings};
use crate::kernel::short_decimals;
use crate::stream::limits;

/// What becomes of a feature's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    NumberOrWord,
    Word,
    /// Stored as gaps, until the column is dropped.
    Abandoned,
}

/// All that a scan must know of the file.
#[derive(Debug)]
pub(super) struct Layout {
    pub width: usize,
    /// Positions in a row.
    pub target: usize,
    pub features: Vec<(usize, Role)>,
    pub separator: u8,
    pub notation: Notation,
    /// Numbers that stand for a gap, and so count as words.
    pub sentinels: Vec<f64>,
}

impl Layout {
    /// The number that a cell is stored as, however long it is.
    #[inline(always)]
    fn number(&self, text: &[u8], cell: &Span) -> Option<f64> {
        let number = self.notation.unless_word(spanned(text, cell))?;
        let is_stored =
            number.abs() <= limits::MAGNITUDE && self.sentinels.iter().all(|&gap| gap != number);
        is_stored.then_some(number + 0.0)
    }
}

/// The rows of a piece. A label or a boxed value is an index into `spellings`.
#[derive(Debug, Default)]
pub(super) struct Scan {
    pub values: Vec<f64>,
    pub labels: Vec<u32>,
    pub spellings: Vec<Spelling>,
    pub spans: Spans,
    /// For each cell, its number if that is a short one.
    numbers: Vec<f64>,
}

impl Scan {
    /// Reads `text`, which holds whole lines, or gives up with `None`.
    pub(super) fn read(&mut self, text: &[u8], layout: &Layout) -> Option<()> {
        let width = layout.width;
        self.spans.split(text, layout.separator, width)?;
        let cells = &self.spans.cells;
        self.numbers.resize(cells.len(), 0.0);
        short_decimals(text, cells, layout.notation.mark(), &mut self.numbers);
        for sentinel in &layout.sentinels {
            self.numbers.iter_mut().filter(|n| *n == sentinel).for_each(|n| *n = f64::NAN);
        }

        let mut spellings = Spellings::new(text);
        let labels = cells.chunks_exact(width).map(|row| &row[layout.target]);
        self.labels.clear();
        self.labels.extend(labels.map(|cell| spellings.count(layout.target, cell)));
        self.values.resize(self.labels.len() * layout.features.len(), 0.0);
        for slot in 0..layout.features.len() {
            self.read_feature(slot, text, layout, &mut spellings);
        }
        self.spellings = spellings.list;
        Some(())
    }

    /// A column at a time, so that the loop is short and its branches are alike.
    fn read_feature(
        &mut self,
        slot: usize,
        text: &[u8],
        layout: &Layout,
        spellings: &mut Spellings,
    ) {
        let (position, role) = layout.features[slot];
        let values = self.values.chunks_exact_mut(layout.features.len()).map(|row| &mut row[slot]);
        let cells = self.spans.cells.chunks_exact(layout.width).map(|row| &row[position]);
        let short = self.numbers.chunks_exact(layout.width).map(|row| row[position]);
        for ((value, cell), short) in values.zip(cells).zip(short) {
            let number = match role {
                Role::NumberOrWord if short.is_nan() => layout.number(text, cell),
                Role::NumberOrWord => Some(short),
                Role::Word => None,
                Role::Abandoned => Some(f64::NAN),
            };
            *value = match number {
                Some(number) => number,
                None => boxed(Some(spellings.count(position, cell))),
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scan(text: &str) -> Option<Scan> {
        let layout = Layout {
            width: 3,
            target: 2,
            features: vec![(1, Role::NumberOrWord)],
            separator: b',',
            notation: Notation::POINT,
            sentinels: vec![],
        };
        let mut scan = Scan::default();
        scan.read(text.as_bytes(), &layout).map(|()| scan)
    }

    #[test]
    fn plain_rows_are_scanned_with_quotes_spaces_and_any_line_end() {
        let text = "x,1.5,\"a, b\"\r\n\ny, -2 ,c,\r\"z\",?, c\n";
        let scan = scan(text).unwrap();
        let words = scan
            .spellings
            .iter()
            .map(|word| (&text[word.span.start as usize..word.span.end as usize], word.count));
        assert_eq!(words.collect::<Vec<_>>(), [("a, b", 1), ("c", 2), ("?", 1)]);
        assert_eq!(
            (&scan.values[..2], scan.labels, scan.spans.lines),
            (&[1.5, -2.0][..], vec![0, 1, 1], 4)
        );
        assert_eq!(scan.values[2].to_bits(), boxed(Some(2)).to_bits());
    }

    #[test]
    fn any_other_line_is_left_to_the_row_reader() {
        let lines = ["x,1\n2\n", "x,1,a,b\n", "# x,1,a\n", "x,1,\"a\nb\"\n", "'x,1',a\n", "x,1,a"];
        for line in lines {
            assert!(scan(line).is_none(), "{line:?}");
        }
    }
}
