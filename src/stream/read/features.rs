//! Gives the stored cells their final form, once each column's type is known.

use super::column::{Column, Context, unbox};
use super::dictionary::Categories;
use super::inference::{self, Inferred};
use super::{doubts, warnings};
use crate::stream::error::{self, SourceError};
use crate::stream::metadata::{ColumnMetadata, LeftOut};
use crate::stream::spill::Array;
use crate::stream::table::TableInfo;
use crate::words::Wording;

/// Infers each column's type, rewrites `values` in place, and describes the features that are kept.
/// A feature that is not kept gets its reason in `left_out`.
pub(super) fn finalise(
    features: &mut [Column],
    values: &mut Array<f64>,
    context: &Context,
    info: &mut TableInfo,
) -> Result<Vec<ColumnMetadata>, SourceError> {
    // `kept` has each kept feature's index in a stored row and, if the feature is nominal, each
    // word's category.
    let mut kept = Vec::new();
    let mut metadata = Vec::new();
    let width = features.len();
    for (slot, column) in features.iter_mut().enumerate() {
        let cells = values[slot..].iter().step_by(width).copied();
        match inference::feature_type(column, cells.clone(), context)? {
            Inferred::Numeric => {
                info.warnings.extend(warnings::about_numbers(column, cells, context.wording));
                metadata.push(ColumnMetadata::new(&column.name, Vec::new()));
                kept.push((slot, None));
            }
            Inferred::Nominal(categories) => {
                note_categories(column, &categories, context, info);
                metadata.push(ColumnMetadata::new(&column.name, categories.names));
                kept.push((slot, Some(categories.numbers)));
            }
            Inferred::LeftOut(reason) => {
                column.left_out = Some(reason);
                info.left_out.push(LeftOut { name: column.name.clone(), reason })
            }
        }
    }
    if kept.is_empty() && width > 0 {
        return Err(none_left(info, context.wording));
    } else if kept.len() == width
        && features.iter().all(|column| column.dictionary.words.is_empty())
    {
        return Ok(metadata);
    }
    let cells = &mut **values;
    let mut written = 0;
    for start in (0..cells.len()).step_by(width) {
        for (slot, categories) in &kept {
            let value = cells[start + slot];
            let code = match unbox(value) {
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

/// Adds the warnings and the doubt that a column's categories give rise to.
pub(super) fn note_categories(
    column: &Column,
    categories: &Categories,
    context: &Context,
    info: &mut TableInfo,
) {
    match doubts::about_mergers(column, categories, context) {
        Some(doubt) => info.doubts.push(doubt),
        None => info.warnings.extend(warnings::about_mergers(column, categories, context)),
    }
    info.warnings.extend(warnings::about_categories(column, categories, context.wording));
}

pub(super) fn none_left(info: &TableInfo, wording: Wording) -> SourceError {
    SourceError::new(match info.left_out.first() {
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
