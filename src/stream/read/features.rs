//! Gives the stored cells their final form, once each column's type is known.

use super::column::{Column, Context, unboxed};
use super::verdict::{self, Verdict};
use super::warnings;
use crate::stream::error::{self, SourceError};
use crate::stream::metadata::{ColumnMetadata, LeftOut};
use crate::stream::spool::Array;
use crate::stream::table::Notes;
use crate::words::Wording;

/// Rewrites `values` in place, and returns the features that stay.
pub(super) fn settle(
    features: &mut [Column],
    values: &mut Array<f64>,
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<ColumnMetadata>, SourceError> {
    // For each that stays, its place in a stored row and, if it is nominal, each word's category.
    let (mut kept, mut metadata, width) = (Vec::new(), Vec::new(), features.len());
    for (slot, column) in features.iter_mut().enumerate() {
        let cells = values[slot..].iter().step_by(width).copied();
        match verdict::of_feature(column, cells.clone(), context)? {
            Verdict::Numeric => {
                notes.warnings.extend(warnings::about_numbers(column, cells, context.wording));
                metadata.push(ColumnMetadata::new(&column.name, Vec::new()));
                kept.push((slot, None));
            }
            Verdict::Nominal(categories) => {
                let doubts = warnings::about_categories(column, &categories, context.wording);
                notes.warnings.extend(doubts);
                metadata.push(ColumnMetadata::new(&column.name, categories.names));
                kept.push((slot, Some(categories.numbers)));
            }
            Verdict::LeftOut(reason) => {
                notes.left_out.push(LeftOut { name: column.name.clone(), reason })
            }
        }
    }
    if kept.is_empty() && width > 0 {
        return Err(none_left(notes, context.wording));
    } else if kept.len() == width
        && features.iter().all(|column| column.dictionary.words.is_empty())
    {
        return Ok(metadata);
    }
    let (cells, mut written) = (&mut **values, 0);
    for start in (0..cells.len()).step_by(width) {
        for (slot, categories) in &kept {
            let value = cells[start + slot];
            let code = match unboxed(value) {
                // A number among categories has joined the dictionary.
                None if categories.is_some() && !value.is_nan() => {
                    features[*slot].dictionary.codes[&*value.to_string()]
                }
                code => code,
            };
            cells[written] = match (categories, code) {
                (Some(categories), Some(code)) => f64::from(categories[code as usize]),
                (None, Some(_)) => f64::NAN,
                (_, None) => value,
            };
            written += 1;
        }
    }
    values.truncate(written);
    Ok(metadata)
}

pub(super) fn none_left(notes: &Notes, wording: Wording) -> SourceError {
    SourceError::new(match notes.left_out.first() {
        Some(LeftOut { name, reason }) => format!(
            "no feature is left beside the target ({} is left out: {reason}); see {}",
            error::column(name),
            wording.setting("nominal")
        ),
        None => format!(
            "this is not a table of features and a target: it has one column; if it has more, \
             give the {}",
            wording.setting("separator")
        ),
    })
}
