//! The two files through which a program gets a stream and gives its predictions.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, RecordBatch};
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;

use super::error::Fault;
use crate::eval::Task;
use crate::stream::Dataset;
use crate::{Block, Feature};

const LABEL: &str = "label";
/// The values of one row group, all of which the writer holds in memory.
const GROUP_VALUES: usize = 1 << 22;
const MAX_LINE_BYTES: u64 = 100;
/// The output may exceed a full line for each row by this much, so that a small slip gets its own
/// message.
const SPARE_BYTES: u64 = 1_000_000;

/// Writes the features as doubles with a null for a missing value, and then the class number.
pub(super) fn write_stream(task: Task<'_>, file: File) -> io::Result<()> {
    let schema = Arc::new(arrow_schema(task.dataset));
    let properties = WriterProperties::builder().set_dictionary_enabled(false).build();
    let mut writer = ArrowWriter::try_new(file, Arc::clone(&schema), Some(properties))?;
    let stream = task.stream();
    for block in stream.pieces(GROUP_VALUES.div_ceil(stream.width())) {
        let batch = RecordBatch::try_new(Arc::clone(&schema), columns(block));
        writer.write(&batch.map_err(io::Error::other)?)?;
        writer.flush()?;
    }
    writer.close()?;
    Ok(())
}

/// The metadata say what every learner knows before the first row: how many classes there are,
/// and how many categories each nominal feature has.
fn arrow_schema(dataset: &Dataset) -> Schema {
    let mut taken = BTreeSet::from([LABEL.to_owned()]);
    let count = |key: &str, count: usize| [(key.to_owned(), count.to_string())];
    let feature = |(name, feature): (&str, &Feature)| {
        let mut name = name.to_owned();
        while !taken.insert(name.clone()) {
            name.push('_');
        }
        let field = Field::new(name, DataType::Float64, true);
        match feature {
            Feature::Nominal(categories) => field.with_metadata(count("categories", *categories)),
            _ => field,
        }
    };
    let features = dataset.feature_names().zip(dataset.schema().features()).map(feature);
    let classes = count("categories", dataset.schema().classes());
    let label = Field::new(LABEL, DataType::Int64, false).with_metadata(classes);
    Schema::new(features.chain([label]).collect::<Vec<_>>())
}

fn columns(block: Block<'_>) -> Vec<ArrayRef> {
    let feature = |index: usize| -> ArrayRef {
        let values =
            block.rows().map(|row| Some(row.features[index]).filter(|value| !value.is_nan()));
        Arc::new(values.collect::<Float64Array>())
    };
    let labels = Int64Array::from_iter_values(block.labels().iter().map(|&label| label.into()));
    (0..block.width()).map(feature).chain([Arc::new(labels) as ArrayRef]).collect()
}

/// Refuses an output that could fill the disk, or that has no end.
pub(super) fn check_size(task: Task<'_>, path: &Path) -> Result<(), Fault> {
    let (rows, most) = (task.rows, task.rows as u64 * MAX_LINE_BYTES + SPARE_BYTES);
    match path.metadata() {
        Ok(found) if !found.is_file() => Err(io::Error::other("they are in no plain file").into()),
        Ok(found) if found.len() > most => Err(Fault::TooLarge { most, rows }),
        _ => Ok(()),
    }
}

/// Reads one class number from each line. Only the end of the file may be blank.
pub(super) fn read_predictions(task: Task<'_>, path: &Path) -> Result<Vec<u32>, Fault> {
    let (rows, classes) = (task.rows, task.dataset.schema().classes());
    let mut lines = BufReader::new(File::open(path)?);
    let (mut predictions, mut bytes, mut after_blank) = (Vec::new(), Vec::new(), false);
    while lines.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes)? > 0 {
        let line = String::from_utf8_lossy(&bytes);
        let text = line.trim_start_matches('\u{feff}').trim();
        let malformed = |text: &str| Fault::Malformed {
            line: predictions.len() + 1,
            text: text.escape_debug().to_string(),
            last: classes - 1,
        };
        if text.is_empty() {
            after_blank = true;
        } else if after_blank {
            return Err(malformed(""));
        } else {
            predictions.push(class_number(text, classes).ok_or_else(|| malformed(text))?);
        }
        bytes.clear();
    }
    match predictions.len() {
        found if found == rows => Ok(predictions),
        found => Err(Fault::Miscounted { found, rows }),
    }
}

/// Parses a class number. NumPy and R write a whole number as `2.0` or `2e+00`.
fn class_number(text: &str, classes: usize) -> Option<u32> {
    let number: f64 = text.parse().ok()?;
    (number.fract() == 0.0 && (0.0..classes as f64).contains(&number)).then_some(number as u32)
}
