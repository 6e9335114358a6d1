//! Every scored row's prediction, in a temporary file, so that the heap does not grow with them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};

use super::runner::{Batch, TaskError};
use crate::{Prediction, StateReader, StateWriter, stream};

/// The numbers that are read back at a time.
const PIECE_VALUES: usize = 1 << 19;

/// How much of each row's prediction a job keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Keep {
    Classes,
    Probabilities,
}

/// A row is its predicted class and then any probabilities, which are NaN where it has none.
#[derive(Debug)]
pub(crate) struct KeptPredictions {
    file: File,
    /// The numbers in a row.
    pub width: usize,
    pub rows: usize,
}

impl KeptPredictions {
    pub(crate) fn new(keep: Keep, classes: usize) -> io::Result<Self> {
        let width = if keep == Keep::Classes { 1 } else { 1 + classes };
        Ok(Self { file: stream::scratch_file()?, width, rows: 0 })
    }

    pub(super) fn add(&mut self, batch: Batch<'_>) -> io::Result<()> {
        let mut values = vec![f64::NAN; batch.classes.len() * self.width];
        let classes = self.width - 1;
        for (at, (row, &class)) in values.chunks_mut(self.width).zip(batch.classes).enumerate() {
            row[0] = class.into();
            if let Some(all) = batch.probabilities.filter(|_| classes > 0) {
                let probabilities = &all[at * classes..][..classes];
                let prediction = Prediction { label: 0, class: class as usize, probabilities };
                (0..classes).for_each(|class| row[1 + class] = prediction.probability(class));
            }
        }
        self.append(&values)
    }

    fn append(&mut self, values: &[f64]) -> io::Result<()> {
        self.file.seek(SeekFrom::End(0))?;
        self.rows += values.len() / self.width;
        self.file.write_all(bytemuck::cast_slice(values))
    }

    /// Reads the rows back in pieces, each with the number of rows before it.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = io::Result<(usize, Vec<f64>)>> {
        let piece_rows = PIECE_VALUES.div_ceil(self.width.max(8));
        (0..self.rows).step_by(piece_rows).map(move |first| {
            let mut values = vec![0.0; piece_rows.min(self.rows - first) * self.width];
            (&self.file).seek(SeekFrom::Start((first * self.width * size_of::<f64>()) as u64))?;
            (&self.file).read_exact(bytemuck::cast_slice_mut(&mut values))?;
            Ok((first, values))
        })
    }

    pub(super) fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&self.rows)?;
        self.pieces().try_for_each(|piece| state.put(&piece?.1))
    }

    pub(super) fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        let rows: usize = state.take()?;
        while self.rows < rows {
            self.append(&state.take::<Vec<f64>>()?)?;
        }
        Ok(())
    }
}

pub(super) fn no_room(cause: io::Error) -> TaskError {
    TaskError::Failed(format!(
        "its predictions do not fit in a temporary file ({cause}); set SMILE_TMPDIR to a folder \
         with more room"
    ))
}
