//! Writes a generated stream so that it reads back as the same stream.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int32Array, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::{ColumnMetadata, Dataset};
use crate::Block;

const BATCH_CELLS: usize = 1 << 20;

/// An output format. Nothing is quoted, since a generated stream's names are plain words and its
/// labels are numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Csv,
    Arff,
    Parquet,
}

impl Format {
    pub(crate) const ALL: [(&str, Self); 3] =
        [("csv", Self::Csv), ("arff", Self::Arff), ("parquet", Self::Parquet)];

    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "arff" => Some(Self::Arff),
            "parquet" | "pq" => Some(Self::Parquet),
            _ => None,
        }
    }

    pub(crate) fn write(self, dataset: &Dataset, out: &mut (dyn Write + Send)) -> io::Result<()> {
        match self {
            Self::Csv => {
                let names: Vec<&str> = dataset.feature_names().collect();
                writeln!(out, "{},{}", names.join(","), dataset.metadata().target)?;
                text_rows(dataset, "", out)
            }
            Self::Arff => {
                arff_header(dataset, out)?;
                text_rows(dataset, "?", out)
            }
            Self::Parquet => parquet(dataset, out),
        }
    }
}

fn arff_header(dataset: &Dataset, out: &mut dyn Write) -> io::Result<()> {
    let metadata = dataset.metadata();
    writeln!(out, "@relation '{}'", metadata.source)?;
    if !metadata.change_points.is_empty() {
        writeln!(
            out,
            "% The concept changes after these numbers of rows: {:?}",
            metadata.change_points
        )?;
    }
    for ColumnMetadata { name, categories, .. } in &metadata.columns {
        match categories.join(",").as_str() {
            "" => writeln!(out, "@attribute {name} numeric")?,
            list => writeln!(out, "@attribute {name} {{{list}}}")?,
        }
    }
    writeln!(out, "@attribute {} {{{}}}\n@data", metadata.target, metadata.classes.join(","))
}

fn text_rows(dataset: &Dataset, missing: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut line = Vec::new();
    for row in dataset.block(0..dataset.rows()).rows() {
        line.clear();
        for (&value, column) in row.features.iter().zip(&dataset.metadata().columns) {
            match column.categories.get(value as usize) {
                _ if value.is_nan() => write!(line, "{missing},")?,
                Some(category) => write!(line, "{category},")?,
                // `{:?}` prints the shortest digits that read back as the same bits.
                None => write!(line, "{value:?},")?,
            }
        }
        writeln!(line, "{}", row.label)?;
        out.write_all(&line)?;
    }
    Ok(())
}

fn parquet(dataset: &Dataset, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let batch = |block| batch(dataset, block).map_err(io::Error::other);
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer =
        ArrowWriter::try_new(out, batch(dataset.block(0..0))?.schema(), Some(properties))?;
    for block in dataset.block(0..dataset.rows()).pieces(BATCH_CELLS / dataset.schema().width()) {
        writer.write(&batch(block)?)?;
        // A row group for each batch keeps the memory small on both sides.
        writer.flush()?;
    }
    writer.close()?;
    Ok(())
}

fn batch(dataset: &Dataset, block: Block) -> Result<RecordBatch, arrow_schema::ArrowError> {
    let metadata = dataset.metadata();
    let features = metadata.columns.iter().enumerate().map(|(index, column)| {
        let values = block.rows().map(|row| Some(row.features[index]).filter(|v| !v.is_nan()));
        let array: ArrayRef = if column.is_numeric() {
            Arc::new(values.collect::<Float64Array>())
        } else {
            let names = values.map(|value| Some(column.categories[value? as usize].as_str()));
            Arc::new(names.collect::<StringArray>())
        };
        (&column.name, array, true)
    });
    let labels = Int32Array::from_iter_values(block.rows().map(|row| row.label as i32));
    let target = (&metadata.target, Arc::new(labels) as ArrayRef, false);
    RecordBatch::try_from_iter_with_nullable(features.chain([target]))
}
