//! Puts known changes of concept into a stream, once it is shuffled and scaled.

mod concept;
mod length;
mod setting;

#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use setting::{DriftKind, Injection, Variation};

use super::error::SourceError;
use super::options::DatasetOptions;
use super::spill::{Array, SpillBuffer};
use super::table::{Table, TableInfo};
use crate::outcome::Change;
use crate::random::{Rng, derive_seed};
use concept::{Changer, KEPT_SHARE};

/// Sets the injection's random numbers apart from those of the shuffle.
const SEED_POSITION: u64 = u64::MAX - 3;

/// The rows that `thin_class` has kept.
#[derive(Debug)]
pub(super) struct Kept {
    /// How many rows there were before.
    pub out_of: usize,
    /// The former position of each row, in rising order.
    pub rows: Array<u64>,
}

/// Changes the table in place as `options.inject` says, and adds the changes to its known ones.
pub(super) fn apply(
    table: &mut Table,
    options: &DatasetOptions,
) -> Result<Option<Kept>, SourceError> {
    let Some(injection) = &options.inject else { return Ok(None) };
    let rows = table.labels.len();
    check_length(injection, rows as u64, "the stream has")?;
    let seed = options.shuffle.map(|seed| seed.0).or(options.variation.map(|it| it.run_seed));
    let mut rng = Rng::new(derive_seed(seed.unwrap_or(0), SEED_POSITION));
    let changer = Changer::new(injection.kind, table, rng.fork())?;
    let mut length = rows as u64;
    if let (DriftKind::ThinClass, Some(variation)) = (injection.kind, options.variation) {
        length = length::common_length(injection, &changer, variation);
        check_length(injection, length, "thinning leaves every seed only")?;
    }
    let kept = rewrite(table, injection, options.shuffle.is_some(), length, changer, rng)?;
    if let Some(kept) = &kept {
        check_length(injection, kept.rows.len() as u64, "thinning leaves only")?;
        table.truncate(kept.rows.len());
    }
    table.recount_missing();
    add_changes(&mut table.info, injection, kept.as_ref());
    Ok(kept)
}

fn check_length(injection: &Injection, rows: u64, has: &str) -> Result<(), SourceError> {
    let Some(span) = injection.spans().find(|span| span.start >= rows || span.end > rows) else {
        return Ok(());
    };
    let change = match span.is_empty() {
        true => format!("after row {}", span.start),
        false => format!("from row {} to {}", span.start, span.end),
    };
    Err(SourceError::new(format!(
        "{has} {rows} rows, so it cannot change {change}; inject the drift at an earlier row"
    )))
}

/// Moves each row that stays to its place, changed by the concept that holds there. It stops at
/// `length` rows.
fn rewrite(
    table: &mut Table,
    injection: &Injection,
    is_shuffled: bool,
    length: u64,
    mut changer: Changer,
    mut rng: Rng,
) -> Result<Option<Kept>, SourceError> {
    let (values, labels) = (&mut *table.values, &mut *table.labels);
    let mut times = Vec::from_iter(table.info.times.iter_mut().flat_map(|it| it.arrays_mut()));
    let (rows, width) = (labels.len(), table.columns.len());
    let mut kept = injection.thins().then(SpillBuffer::new);
    let (mut before, mut after) = (changer.original(), changer.original());
    let (mut spans, mut span) = (injection.spans().peekable(), 0..0);
    let mut features = vec![0.0; width];
    let mut written = 0;
    for read in 0..rows {
        let row = written as u64;
        if row == length {
            break;
        } else if let Some(next) = spans.next_if(|next| next.start == row) {
            // In the order of a real stream, a class may be absent for as long as a concept lasts.
            let lasts = spans.peek().map_or(rows, |later| (later.start - row) as usize);
            let mut counts = changer.counts.clone();
            if !is_shuffled {
                counts.fill(0);
                for &label in labels[read..].iter().take(lasts) {
                    counts[label as usize] += 1;
                }
            }
            before = after;
            after = changer.next(&before, &counts);
            span = next;
        }
        let share = || ((row - span.start) as f64 + 0.5) / injection.width as f64;
        let concept = if span.contains(&row) && !rng.chance(share()) { &before } else { &after };
        let class = labels[read] as usize;
        if concept.is_thinned[class] && !rng.chance(KEPT_SHARE) {
            continue;
        }
        labels[written] = concept.labels[class];
        features.copy_from_slice(&values[read * width..][..width]);
        for (value, &source) in values[written * width..].iter_mut().zip(&concept.sources) {
            *value = features[source];
        }
        for times in &mut times {
            times[written] = times[read];
        }
        if let Some(kept) = &mut kept {
            kept.extend(&[read as u64])?;
        }
        written += 1;
    }
    kept.map(|kept| Ok(Kept { out_of: rows, rows: kept.finish()? })).transpose()
}

/// Joins the stream's own changes and the injected ones. Changes that overlap become one, since no
/// alarm could be put down to either.
fn add_changes(info: &mut TableInfo, injection: &Injection, kept: Option<&Kept>) {
    let moved = |row: u64| kept.map_or(row, |it| it.rows.partition_point(|&old| old < row) as u64);
    let own = info.change_points.iter().map(|point| {
        let width = info.change_widths.get(point).map_or(0, |&width| width as u64);
        let rows = Change { point: *point as u64, width }.rows();
        moved(rows.start)..moved(rows.end)
    });
    let is_inside = |span: &Range<u64>| kept.is_none_or(|it| span.start < it.rows.len() as u64);
    let mut spans = Vec::from_iter(own.filter(is_inside).chain(injection.spans()));
    spans.sort_by_key(|span| (span.start, span.end));
    spans.dedup_by(|next, span| {
        let overlaps = next.start < span.end || next.start == span.start;
        if overlaps {
            span.end = span.end.max(next.end);
        }
        overlaps
    });
    let changes =
        spans.iter().map(|it| (it.start.midpoint(it.end) as usize, (it.end - it.start) as usize));
    info.change_points = changes.clone().map(|(point, _)| point).collect();
    info.change_widths = changes.filter(|&(_, width)| width > 0).collect();
}
