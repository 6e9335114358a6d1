//! Rows of a CSV file on their way through three steps, which run side by side on different
//! batches: splitting lines, parsing numbers, and storing rows.

use super::builder::Builder;
use super::cell::{Cell, Notation};
use super::text::{Record, Rows};
use crate::stream::error::{Fault, Place};
use crate::stream::limits;

/// Enough work to be worth waking a thread for.
const BATCH_BYTES: usize = 1 << 19;
const BATCH_ROWS: usize = 4096;

#[derive(Default)]
pub(super) struct Batch {
    /// The first `len` are rows; the rest only keep their buffers.
    records: Vec<Record>,
    len: usize,
    /// For each cell, its plain number or NaN.
    numbers: Vec<f64>,
    /// What ended the batch. It counts only once the rows before it are stored.
    fault: Option<Fault>,
}

impl Batch {
    /// Takes up to `most` rows, and tells whether the file may hold more.
    pub(super) fn fill(&mut self, rows: &mut Rows, most: usize) -> bool {
        let mut bytes = 0;
        self.len = 0;
        while self.len < most.min(BATCH_ROWS) && bytes < BATCH_BYTES {
            if self.records.len() == self.len {
                self.records.push(Record::default());
            }
            match rows.read_into(&mut self.records[self.len]) {
                Ok(true) => bytes += self.records[self.len].bytes(),
                ended => {
                    self.fault = ended.err();
                    return false;
                }
            }
            self.len += 1;
        }
        true
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_spent(&self) -> bool {
        self.len == 0 && self.fault.is_none()
    }

    /// Parses the cells of the columns that are marked in `numeric`.
    pub(super) fn parse(&mut self, numeric: &[bool], notation: Notation) {
        self.numbers.resize(self.len * numeric.len(), f64::NAN);
        for (record, numbers) in self.records.iter().zip(self.numbers.chunks_mut(numeric.len())) {
            for (index, number) in
                numbers.iter_mut().enumerate().filter(|(index, _)| numeric[*index])
            {
                *number = notation.unless_word(record.cell(index)).unwrap_or(f64::NAN);
            }
        }
    }

    /// Moves the parsed rows into the builder. Any cell but a plain number goes as its text.
    pub(super) fn store(&mut self, builder: &mut Builder, width: usize) -> Result<(), Fault> {
        let len = std::mem::take(&mut self.len);
        for (record, numbers) in self.records[..len].iter().zip(self.numbers.chunks(width)) {
            builder.push(Place::Line(record.line), |index| match numbers[index] {
                number if number.abs() <= limits::MAGNITUDE => Cell::Number(number),
                _ => Cell::Text(record.cell(index)),
            })?;
        }
        self.fault.take().map_or(Ok(()), Err)
    }
}
