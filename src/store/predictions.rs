//! The table of one run's predictions: each scored row's label, its prediction and perhaps its
//! probabilities.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::{ParquetTable, StoreError};
use crate::eval::KeptPredictions;
use crate::stream::Dataset;

/// The columns with which a CSV file of predictions begins.
const CSV_COLUMNS: [&str; 3] = ["row", "label", "predicted"];

#[derive(Debug)]
pub(crate) struct PredictionTable {
    pub dataset: Arc<Dataset>,
    pub warm_up: usize,
    pub kept: KeptPredictions,
}

struct Line<'a> {
    /// The row's place in the stream, from 1.
    row: u64,
    label: &'a str,
    predicted: &'a str,
    probabilities: &'a [f64],
}

impl PredictionTable {
    pub(crate) fn write_parquet(&self, path: &Path) -> Result<(), StoreError> {
        let source_rows = self.source_rows().map_err(|cause| StoreError::write(path, cause))?;
        let table = |(first, values): (usize, Vec<f64>)| {
            let lines = || self.lines(first, &values);
            let mut table = ParquetTable::default()
                .column("row", lines().map(|line| line.row))
                .column("label", lines().map(|line| line.label))
                .column("predicted", lines().map(|line| line.predicted))
                .column("source_row", lines().map(|line| source_rows[line.row as usize - 1]));
            for (class, name) in self.probability_names().enumerate() {
                table = table.column(&name, lines().map(|line| defined(line.probabilities[class])));
            }
            table
        };
        ParquetTable::write_pieces(self.kept.pieces().map(|piece| piece.map(table)), path)
    }

    /// Writes the table as CSV. It has only its first three columns if no probabilities were kept.
    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let source_rows = (self.kept.width > 1).then(|| self.source_rows()).transpose()?;
        let mut head = CSV_COLUMNS.map(str::to_owned).to_vec();
        if source_rows.is_some() {
            head.extend(std::iter::once("source_row".to_owned()).chain(self.probability_names()));
        }
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(head).map_err(into_io)?;
        for piece in self.kept.pieces() {
            let (first, values) = piece?;
            for Line { row, label, predicted, probabilities } in self.lines(first, &values) {
                let source_row = source_rows.as_ref().map(|all| all[row as usize - 1]);
                let probabilities = Vec::from_iter(probabilities.iter().copied().map(defined));
                csv.serialize((row, label, predicted, source_row.as_slice(), probabilities))
                    .map_err(into_io)?;
            }
        }
        csv.flush()
    }

    /// Whether the file begins as those do that [`Self::write_csv`] writes.
    pub(crate) fn is_csv_of_predictions(path: &Path) -> bool {
        let is_ours =
            |head: &csv::StringRecord| head.iter().take(CSV_COLUMNS.len()).eq(CSV_COLUMNS);
        csv::Reader::from_path(path).is_ok_and(|mut file| file.headers().is_ok_and(is_ours))
    }

    fn source_rows(&self) -> io::Result<impl std::ops::Deref<Target = [u64]> + use<>> {
        self.dataset.source_rows().map_err(io::Error::other)
    }

    fn probability_names(&self) -> impl Iterator<Item = String> {
        self.dataset.classes().iter().map(|label| format!("p_{label}"))
    }

    /// The lines of the piece that comes after `first` scored rows.
    fn lines<'a>(&'a self, first: usize, values: &'a [f64]) -> impl Iterator<Item = Line<'a>> {
        let first = self.warm_up + first;
        let names = self.dataset.classes();
        let labels = self.dataset.block(first..self.dataset.rows()).labels();
        let rows = (first as u64 + 1..).zip(labels).zip(values.chunks(self.kept.width));
        rows.map(|((row, &label), values)| Line {
            row,
            label: &names[label as usize],
            predicted: &names[values[0] as usize],
            probabilities: &values[1..],
        })
    }
}

fn defined(probability: f64) -> Option<f64> {
    (!probability.is_nan()).then_some(probability)
}

/// Keeps the error's kind, so that a closed pipe or a full disk is recognised.
fn into_io(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
