//! Gives the stored cells their final form, once each column's type is known.

use super::column::{Column, Context, unboxed};
use super::dictionary::Categories;
use super::doubts;
use super::verdict::{self, Verdict};
use crate::parallel;
use crate::stream::error::{self, Fault};
use crate::stream::facts::{ColumnFacts, LeftOut};
use crate::stream::spool::Array;
use crate::stream::table::{self, Notes};

/// Rewrites `values` in place, and returns the features that stay.
pub(super) fn settle(
    features: &mut [Column],
    values: &mut Array<f64>,
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<ColumnFacts>, Fault> {
    let kept = judge(features, values, context, notes)?;
    renumber(values, features, &kept);
    if kept.len() < features.len() {
        close_up(values, features.len(), &kept);
    }
    let facts = |(slot, categories): Kept| {
        ColumnFacts::new(&features[slot].name, categories.map_or(Vec::new(), |c| c.names))
    };
    Ok(kept.into_iter().map(facts).collect())
}

/// A feature that stays: its place in a stored row, and its categories if it is nominal.
type Kept = (usize, Option<Categories>);

fn judge(
    features: &mut [Column],
    values: &[f64],
    context: &Context,
    notes: &mut Notes,
) -> Result<Vec<Kept>, Fault> {
    let (mut kept, width) = (Vec::new(), features.len());
    for (slot, column) in features.iter_mut().enumerate() {
        let cells = values[slot..].iter().step_by(width).copied();
        match verdict::of_feature(column, cells.clone(), context)? {
            Verdict::Numeric => {
                notes.warnings.extend(doubts::about_numbers(column, cells));
                kept.push((slot, None));
            }
            Verdict::Nominal(categories) => {
                notes.warnings.extend(doubts::about_categories(column, &categories));
                kept.push((slot, Some(categories)));
            }
            Verdict::LeftOut(reason) => {
                notes.left_out.push(LeftOut { name: column.name.clone(), reason });
            }
        }
    }
    if kept.is_empty() { Err(no_features(notes)) } else { Ok(kept) }
}

/// Replaces codes by category numbers, and the words of a numeric column by gaps.
fn renumber(values: &mut [f64], features: &[Column], kept: &[Kept]) {
    let has_words = |(slot, _): &&Kept| !features[*slot].dictionary.words.is_empty();
    let with_words: Vec<&Kept> = kept.iter().filter(has_words).collect();
    if with_words.is_empty() {
        return;
    }
    let width = features.len();
    parallel::for_each(values.chunks_mut(table::task_values(width)), |rows| {
        for row in rows.chunks_exact_mut(width) {
            for (slot, categories) in &with_words {
                let value = row[*slot];
                row[*slot] = match categories {
                    None if value.is_nan() => f64::NAN,
                    None => value,
                    Some(categories) => {
                        let code = unboxed(value).or_else(|| features[*slot].code_of_number(value));
                        code.map_or(f64::NAN, |code| f64::from(categories.numbers[code as usize]))
                    }
                };
            }
        }
    });
}

/// Drops the columns that were left out, in place.
fn close_up(values: &mut Array<f64>, width: usize, kept: &[Kept]) {
    let (cells, mut written) = (&mut **values, 0);
    for start in (0..cells.len()).step_by(width) {
        for (slot, _) in kept {
            cells[written] = cells[start + slot];
            written += 1;
        }
    }
    values.truncate(written);
}

pub(super) fn no_features(notes: &Notes) -> Fault {
    Fault::new(match notes.left_out.first() {
        Some(LeftOut { name, reason }) => format!(
            "no feature is left beside the target ({} is left out: {reason}); see --nominal",
            error::column(name)
        ),
        None => "this is not a table of features and a target: it has one column; if it has more, \
                 give the --separator"
            .to_owned(),
    })
}
