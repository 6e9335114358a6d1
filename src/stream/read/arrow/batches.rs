//! Collects the rows of one or more files that have the same columns.

use std::fmt::Display;
use std::fs::File;

use super::cells::cells;
use super::part::Part;
use super::times::time_cells;
use crate::panics;
use crate::stream::error::{Place, SourceError};
use crate::stream::read::builder::{Builder, Request};
use crate::stream::read::cell::Notation;
use crate::stream::read::unpack::Columnar;
use crate::words::Wording;

pub(in crate::stream::read) struct Batches<'a> {
    pub builder: Builder<'a>,
    names: Vec<String>,
}

impl<'a> Batches<'a> {
    /// Reads the rows of `file`, and appends them to any `earlier` ones.
    pub(in crate::stream::read) fn read(
        earlier: Option<Self>,
        file: File,
        format: Columnar,
        request: Request<'a>,
    ) -> Result<Self, SourceError> {
        let read = || {
            let part = Part::open(file, format).map_err(damaged)?;
            let columns = part.columns();
            let names: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
            let format = if format == Columnar::Parquet { "parquet" } else { "arrow" };
            let types = part.value_types(&columns);
            let mut builder = match earlier {
                None => Builder::new(format, columns, request, Notation::POINT)?,
                Some(earlier) if earlier.names == names => earlier.builder,
                _ => {
                    return Err(SourceError::new(
                        "its columns differ from the first part's; move it out",
                    ));
                }
            };
            builder.record_types(|position| types.get(position).copied());
            Self { builder, names }.with_rows(part, request.wording)
        };
        // The decoders can panic on a damaged file, which must not end the run.
        panics::contain(read).unwrap_or_else(|| Err(damaged("its pages contradict each other")))
    }

    fn with_rows(mut self, part: Part, wording: Wording) -> Result<Self, SourceError> {
        let Self { builder, names } = &mut self;
        let mut wanted: Vec<usize> = builder.positions().filter(|&at| at < names.len()).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let timed = Vec::from_iter(builder.time_positions());
        let mut slots = vec![0; names.len()];
        for (slot, &position) in wanted.iter().enumerate() {
            slots[position] = slot;
        }
        let written = (!timed.is_empty()).then(|| part.written_schema());
        let mut batches = part.batches(&wanted).map_err(damaged)?;
        let mut number = 0;
        while builder.wants_rows()
            && let Some(batch) = batches.next().transpose().map_err(damaged)?
        {
            let columns =
                batch.columns().iter().zip(&wanted).map(|(array, &position)| {
                    match written.as_ref().filter(|_| timed.contains(&position)) {
                        Some(schema) => time_cells(array, schema.field(position)),
                        None => cells(array).ok_or_else(|| unreadable(&names[position], wording)),
                    }
                });
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            for row in 0..batch.num_rows() {
                number += 1;
                builder.push(Place::Row(number), |position| columns[slots[position]](row))?;
            }
        }
        Ok(self)
    }
}

fn unreadable(column: &str, wording: Wording) -> SourceError {
    let ignore = wording.setting("ignore");
    SourceError::new(format!(
        "it holds neither numbers nor UTF-8 texts; leave it out with {ignore}"
    ))
    .in_column(column)
}

fn damaged(error: impl Display) -> SourceError {
    SourceError::new(format!("the file is cut off or damaged ({error}); copy or write it again"))
}
