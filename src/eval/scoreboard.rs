//! The running account of an evaluation: its counts, curve, times and every metric's scorer.

use std::collections::BTreeMap;
use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::runner::Batch;
use super::worker::WorkerRunner;
use crate::metric::{Confusion, CorrectRows, LateLabels, MetricInfo, Predictions, Scorer};
use crate::outcome::{Alarms, Change, Cost, CurvePoint, Outcome};
use crate::protocol::Protocol;
use crate::{Metric, RowEvent, Schema, Signal, StateReader, StateWriter, panics};

/// Numbers the layout of a saved scoreboard, the built-in scorers included. A test says when to
/// raise it.
pub(super) const SCOREBOARD_FORMAT: u32 = 4;

/// What an evaluation measures.
#[derive(Clone, Copy)]
pub(crate) struct Scoring<'a> {
    pub metrics: &'a [Metric],
    /// The known changes of concept, in rising order.
    pub changes: &'a [Change],
    /// Which rows may be scored. `None` stands for all.
    pub scorable: Option<&'a [bool]>,
    /// The workers that score any Python metrics among `metrics`.
    pub workers: Option<&'a WorkerRunner>,
}

pub(super) struct Scoreboard<'a> {
    /// The labels of the whole stream.
    labels: &'a [u32],
    protocol: Protocol,
    changes: &'a [Change],
    scorable: Option<&'a [bool]>,
    counts: Counts,
    scorers: Vec<Running<'a>>,
}

#[derive(Serialize, Deserialize)]
struct Counts {
    /// The rows that have been predicted, the warm-up included.
    seen: u64,
    scored: u64,
    correct: u64,
    labels_used: u64,
    /// The scored rows and the right predictions so far, at the end of each window.
    windows: Vec<(u64, u64)>,
    confusion: Confusion,
    /// Which rows were right. It is kept only for a stream with known changes.
    correct_rows: CorrectRows,
    alarms: Alarms,
    /// The detector's signal after the latest label.
    signal: Signal,
    gives_only_classes: bool,
    cpu: Duration,
    wall: Duration,
}

/// One metric under way.
struct Running<'a> {
    metric: &'a MetricInfo,
    scorer: Box<dyn Scorer>,
    windows: Vec<Option<f64>>,
}

impl<'a> Scoreboard<'a> {
    pub(super) fn new(
        Scoring { metrics, changes, scorable, .. }: Scoring<'a>,
        schema: &Schema,
        labels: &'a [u32],
        protocol: Protocol,
    ) -> Self {
        let start = |metric: &'a Metric| {
            let scorer = metric.build.as_ref()?(schema);
            Some(Running { metric: &metric.info, scorer, windows: Vec::new() })
        };
        let scorers = metrics.iter().filter_map(start).collect();
        Self { labels, protocol, changes, scorable, counts: Counts::new(schema), scorers }
    }

    /// How many rows have been predicted.
    pub(super) fn rows(&self) -> usize {
        self.counts.seen as usize
    }

    pub(super) fn wall_time(&self) -> Duration {
        self.counts.wall
    }

    /// Takes the next rows, and returns those of them that come after the warm-up.
    pub(super) fn add<'b>(&mut self, batch: Batch<'b>) -> Result<Batch<'b>, String> {
        self.counts.gives_only_classes |= batch.probabilities.is_none();
        self.counts.cpu += batch.cpu;
        self.counts.wall += batch.wall;
        let arrived = batch.events.map(|events| self.arrived_labels(events));
        let mut late = arrived.as_ref().map(|(counts, labels)| LateLabels { counts, labels });
        let learned = late.map_or(batch.classes.len(), |late| late.labels.len());
        self.counts.labels_used += batch.granted.unwrap_or(learned as u64);
        if let Some(signals) = batch.signals {
            self.note_alarms(signals, late);
        }
        let mut next_labels = |rows: usize| late.as_mut().map(|late| late.split_off(rows));

        let Protocol { warm_up, window, .. } = self.protocol;
        let length = batch.classes.len();
        let unscored = warm_up.saturating_sub(self.counts.seen).min(length as u64) as usize;
        self.pass_over(unscored, next_labels(unscored))?;
        let mut done = unscored;
        while done < length {
            let to_window_end = window - self.counts.scored % window;
            let (rows, is_scorable) = self.next_run(to_window_end.min((length - done) as u64));
            if is_scorable {
                self.score(batch.slice(done..done + rows), next_labels(rows))?;
                if rows as u64 == to_window_end || self.rows() == self.labels.len() {
                    self.end_window()?;
                }
            } else {
                self.pass_over(rows, next_labels(rows))?;
            }
            done += rows;
        }
        Ok(batch.slice(unscored..length))
    }

    /// Returns how many of the next rows, up to `most`, are alike in whether they may be scored,
    /// and whether they may.
    fn next_run(&self, most: u64) -> (usize, bool) {
        let Some(scorable) = self.scorable else { return (most as usize, true) };
        let next = &scorable[self.rows()..][..most as usize];
        (next.iter().take_while(|&&is_scorable| is_scorable == next[0]).count(), next[0])
    }

    /// Returns the number of labels that arrive after each row, and those labels in order.
    fn arrived_labels(&self, events: &[RowEvent]) -> (Vec<u32>, Vec<u32>) {
        let mut counts = Vec::with_capacity(events.len());
        let mut labels = Vec::with_capacity(events.len());
        for event in events {
            if event.predicted_row().is_some() {
                counts.push(0);
            }
            if let (Some(row), Some(count)) = (event.labelled_row(), counts.last_mut()) {
                labels.push(self.labels[row]);
                *count += 1;
            }
        }
        (counts, labels)
    }

    /// Records a batch's alarms. A row after which no label arrives does not end a run of warnings.
    fn note_alarms(&mut self, signals: &[Signal], late: Option<LateLabels<'_>>) {
        let Counts { seen, alarms, signal: last, .. } = &mut self.counts;
        alarms.has_detector = true;
        for (at, &signal) in signals.iter().enumerate() {
            if signal != Signal::Quiet || late.is_none_or(|late| late.counts[at] > 0) {
                alarms.add(*seen + at as u64 + 1, std::mem::replace(last, signal), signal);
            }
        }
    }

    /// Moves on by so many rows, and returns their labels.
    fn advance(&mut self, rows: usize) -> &'a [u32] {
        let labels = &self.labels[self.rows()..][..rows];
        self.counts.seen += rows as u64;
        labels
    }

    /// Skips rows that are not scored. The metrics' baselines learn from them, as the method does.
    fn pass_over(&mut self, rows: usize, late: Option<LateLabels<'_>>) -> Result<(), String> {
        let own = self.advance(rows);
        let arrived = late.map_or(own, |late| late.labels);
        for running in &mut self.scorers {
            running.ask(|scorer| {
                for &label in arrived {
                    scorer.label_arrived(label as usize);
                }
            })?;
        }
        Ok(())
    }

    fn score(
        &mut self,
        batch: Batch<'_>,
        late_labels: Option<LateLabels<'_>>,
    ) -> Result<(), String> {
        let labels = self.advance(batch.classes.len());
        let block = Predictions { labels, classes: batch.classes, probabilities: &[], late_labels };
        self.counts.scored += labels.len() as u64;
        self.counts.correct += block.rows().filter(|row| row.label == row.class).count() as u64;
        self.counts.confusion.add(block);
        if !self.changes.is_empty() {
            self.counts.correct_rows.add(block);
        }
        for running in &mut self.scorers {
            let block = match (running.metric.needs_probabilities, batch.probabilities) {
                (true, Some(probabilities)) => Predictions { probabilities, ..block },
                (true, None) => continue,
                (false, _) => block,
            };
            running.ask(|scorer| scorer.update_block(block))?;
        }
        Ok(())
    }

    fn end_window(&mut self) -> Result<(), String> {
        let Counts { scored, correct, gives_only_classes, .. } = self.counts;
        self.counts.windows.push((scored, correct));
        for running in self.scorers.iter_mut().filter(|running| running.metric.is_windowed) {
            let score = running.score(gives_only_classes, |scorer| scorer.end_window())?;
            running.windows.push(score);
        }
        Ok(())
    }

    /// Returns the outcome after the last row.
    pub(super) fn finish(self, model_bytes: Option<u64>) -> Result<Outcome, String> {
        let Self { counts, protocol, changes, scorers, .. } = self;
        let mut scores = BTreeMap::new();
        let mut windows = BTreeMap::new();
        for mut running in scorers {
            let key = running.metric.key();
            scores.insert(key.clone(), running.score(counts.gives_only_classes, |it| it.score())?);
            windows.extend(running.metric.is_windowed.then_some((key, running.windows)));
        }
        let (cpu_seconds, wall_seconds) = (counts.cpu.as_secs_f64(), counts.wall.as_secs_f64());
        Ok(Outcome {
            rows: counts.scored,
            correct: counts.correct,
            labels_used: Some(counts.labels_used),
            scores,
            cost: Cost { cpu_seconds, wall_seconds, model_bytes },
            gives_only_classes: counts.gives_only_classes,
            curve: counts.curve(),
            windows,
            confusion: counts.confusion.cells(),
            changes: changes.to_vec(),
            drifts: counts.correct_rows.drifts(changes, protocol.warm_up, protocol.window),
            alarms: Some(counts.alarms),
            ..Outcome::default()
        })
    }

    pub(super) fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&self.counts)?;
        self.scorers.iter().try_for_each(|running| {
            state.put(&running.windows)?;
            running.scorer.save(state)
        })
    }

    pub(super) fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.counts = state.take()?;
        self.scorers.iter_mut().try_for_each(|running| {
            running.windows = state.take()?;
            running.scorer.restore(state)
        })
    }
}

impl Running<'_> {
    /// Keeps a panic in a metric from being taken for the method's.
    fn ask<T>(&mut self, work: impl FnOnce(&mut dyn Scorer) -> T) -> Result<T, String> {
        panics::catch(|| work(&mut *self.scorer))
            .map_err(|text| format!("the metric `{}` panicked: {text}", self.metric.name))
    }

    fn score(
        &mut self,
        gives_only_classes: bool,
        score: fn(&mut dyn Scorer) -> Option<f64>,
    ) -> Result<Option<f64>, String> {
        if gives_only_classes && self.metric.needs_probabilities {
            return Ok(None);
        }
        Ok(self.ask(score)?.filter(|score| score.is_finite()))
    }
}

impl Counts {
    fn new(schema: &Schema) -> Self {
        Self {
            seen: 0,
            scored: 0,
            correct: 0,
            labels_used: 0,
            windows: Vec::new(),
            confusion: Confusion::new(schema.classes()),
            correct_rows: CorrectRows::default(),
            alarms: Alarms::default(),
            signal: Signal::Quiet,
            gives_only_classes: false,
            cpu: Duration::ZERO,
            wall: Duration::ZERO,
        }
    }

    fn curve(&self) -> Vec<CurvePoint> {
        let mut before = (0, 0);
        let point = |&(row, correct): &(u64, u64)| {
            let window_accuracy = (correct - before.1) as f64 / (row - before.0) as f64;
            before = (row, correct);
            CurvePoint { row, accuracy: correct as f64 / row as f64, window_accuracy }
        };
        self.windows.iter().map(point).collect()
    }
}

#[cfg(test)]
mod tests;
