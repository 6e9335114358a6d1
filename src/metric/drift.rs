//! How far the accuracy falls at a known change of concept, and how long it takes to come back.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Direction, KnownChanges, Metric, Predictions, Score, Unit};
use crate::outcome::{Change, Drift, Outcome};

/// The accuracy has recovered once it is at most this far below its level before the change.
const TOLERANCE: f64 = 0.01;

pub(super) fn metrics() -> [Metric; 2] {
    use Direction::LowerIsBetter;
    [
        Metric::derived("drift_loss", LowerIsBetter, |run, known| mean(run, known, |at| at.loss))
            .label("Drift loss")
            .percent(),
        Metric::derived("recovery_rows", LowerIsBetter, |run, known| {
            mean(run, known, |at| at.recovery_rows as f64)
        })
        .label("Recovery time")
        .unit(Unit::Rows),
    ]
    .map(Metric::needs_changes)
}

/// The mean of one figure over the known changes.
fn mean(outcome: &Outcome, known: KnownChanges<'_>, figure: fn(&Drift) -> f64) -> Score {
    Some(crate::stats::mean(outcome.drifts_at(known.changes)?.iter().map(figure)))
}

/// A bit for each scored row: whether it was predicted right.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct CorrectRows {
    bytes: Vec<u8>,
    rows: u64,
}

impl CorrectRows {
    pub(crate) fn add(&mut self, block: Predictions<'_>) {
        self.bytes.resize((self.rows as usize + block.labels.len()).div_ceil(8), 0);
        for (label, class) in block.labels.iter().zip(block.classes) {
            self.bytes[self.rows as usize / 8] |= u8::from(label == class) << (self.rows % 8);
            self.rows += 1;
        }
    }

    /// Measures each change that has scored rows on both sides. The `changes` are in rising order.
    pub(crate) fn drifts(&self, changes: &[Change], warm_up: u64, window: u64) -> Vec<Drift> {
        let scored = |row: u64| row.saturating_sub(warm_up).min(self.rows);
        let earlier = |at: usize| at.checked_sub(1).map_or(0, |before| changes[before].point);
        let start = |at: usize| match changes.get(at) {
            Some(change) => scored(change.rows().start.max(earlier(at))),
            None => self.rows,
        };
        let mut drifts = Vec::new();
        for (at, change) in changes.iter().enumerate() {
            let before = scored(earlier(at)).max(start(at).saturating_sub(window))..start(at);
            let after = start(at)..start(at + 1);
            if !before.is_empty() && !after.is_empty() {
                let complete = scored(change.rows().end);
                drifts.push(self.drift(
                    change.point,
                    self.accuracy(before),
                    after,
                    complete,
                    window,
                ));
            }
        }
        drifts
    }

    /// Slides a window through the rows `after` a change begins, until its accuracy is back at the
    /// level `before`. A recovery counts only from the row at which the change is `complete`.
    fn drift(
        &self,
        change_point: u64,
        before: f64,
        after: Range<u64>,
        complete: u64,
        window: u64,
    ) -> Drift {
        let complete = complete.min(after.end - 1);
        let window = window.min(after.end - complete);
        let mut correct = self.count(after.start..after.start + window - 1);
        let mut loss = 0.0_f64;
        for first in after.start..=after.end - window {
            correct += self.get(first + window - 1);
            let fall = before - correct as f64 / window as f64;
            correct -= self.get(first);
            loss = loss.max(fall);
            // A fall of exactly the tolerance is within it, however the two accuracies round.
            if first >= complete && fall < TOLERANCE + 1e-12 {
                let recovery_rows = first - complete;
                return Drift { change_point, loss, recovery_rows, recovered: true };
            }
        }
        Drift { change_point, loss, recovery_rows: after.end - complete, recovered: false }
    }

    fn get(&self, row: u64) -> u64 {
        u64::from(self.bytes[row as usize / 8] >> (row % 8) & 1)
    }

    fn count(&self, rows: Range<u64>) -> u64 {
        rows.map(|row| self.get(row)).sum()
    }

    fn accuracy(&self, rows: Range<u64>) -> f64 {
        self.count(rows.clone()) as f64 / (rows.end - rows.start) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Measures drifts with windows of four rows. In `rows`, `x` is a mistake and a space marks a
    /// change.
    fn drifts(rows: &str, width: u64, warm_up: u64) -> Vec<(u64, f64, u64, bool)> {
        let ends = rows.split(' ').scan(0, |end, part| {
            *end += part.len() as u64;
            Some(Change { point: warm_up + *end, width })
        });
        let mut changes: Vec<Change> = ends.collect();
        changes.pop();
        let classes = Vec::from_iter(rows.replace(' ', "").chars().map(|c| u32::from(c == 'x')));
        let mut correct_rows = CorrectRows::default();
        let labels = &vec![0; classes.len()];
        correct_rows.add(Predictions {
            labels,
            classes: &classes,
            probabilities: &[],
            late_labels: None,
        });
        let fields = |at: Drift| (at.change_point, at.loss, at.recovery_rows, at.recovered);
        correct_rows.drifts(&changes, warm_up, 4).into_iter().map(fields).collect()
    }

    #[test]
    fn the_loss_is_the_deepest_fall_before_the_first_window_that_is_back() {
        assert_eq!(drifts("xx.... xx.x....xxxx", 0, 0), [(6, 0.75, 4, true)]);
        assert_eq!(drifts("..xx x...xxxx", 0, 0), [(4, 0.0, 0, true)]);
    }

    #[test]
    fn with_no_recovery_all_the_rows_up_to_the_next_change_count() {
        let expected = [(104, 0.5, 7, false), (111, 0.5, 2, false)];
        assert_eq!(drifts(".... x.x.x.x xx", 0, 100), expected);
    }

    #[test]
    fn a_gradual_drift_is_followed_from_its_start_and_recovery_counts_from_its_end() {
        assert_eq!(drifts("x........ .xxx.x....", 8, 0), [(9, 0.75, 2, true)]);
    }

    #[test]
    fn a_change_with_no_scored_row_before_it_is_left_out() {
        assert_eq!(drifts(" .... xx....", 0, 50), [(54, 0.5, 2, true)]);
    }
}
