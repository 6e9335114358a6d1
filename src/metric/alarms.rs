//! Scores a method's drift alarms against the known changes of concept.

use super::{Direction, KnownChanges, Metric, Score, Unit};
use crate::outcome::{Alarms, Change, Lateness, Outcome};
use crate::protocol::Protocol;
use crate::{Signal, Window};

/// By default an alarm window stays open after a change for the concept's rows divided by
/// `WINDOW_DIVISOR`, and for at least `LEAST_LABELS` labels, as far as the stream has room.
const WINDOW_DIVISOR: u64 = 10;
const LEAST_LABELS: f64 = 1000.0;

pub(super) fn metrics() -> [Metric; 4] {
    use Direction::{HigherIsBetter, LowerIsBetter};
    [
        Metric::derived("alarm_precision", HigherIsBetter, |run, known| {
            score(run, known, Matches::precision)
        })
        .label("Alarm precision")
        .percent(),
        Metric::derived("alarm_recall", HigherIsBetter, |run, known| {
            score(run, known, Matches::recall)
        })
        .label("Alarm recall")
        .percent(),
        Metric::derived("alarm_f1", HigherIsBetter, |run, known| score(run, known, Matches::f1))
            .label("Alarm F1")
            .percent(),
        Metric::derived("alarm_delay", LowerIsBetter, |run, known| {
            score(run, known, Matches::delay)
        })
        .label("Alarm delay")
        .unit(Unit::Rows),
    ]
    .map(|metric| metric.needs_changes().needs_alarms())
}

/// Scores a run's alarms. The score is undefined without a detector, or without a change to find.
fn score(outcome: &Outcome, known: KnownChanges<'_>, of: fn(&Matches) -> f64) -> Score {
    let alarms = outcome.alarms.as_ref()?;
    let matches = Matches::new(alarms, known);
    Some((alarms.has_detector && matches.lengths.rows() > 0).then(|| of(&matches)))
}

/// The rows in which an alarm counts for one change: after `opens`, up to and including `closes`.
struct AlarmWindow {
    /// The last row before the change, from which an alarm's delay is counted.
    begins: u64,
    opens: u64,
    /// The last row in which the concept is still changing.
    settles: u64,
    closes: u64,
}

impl KnownChanges<'_> {
    /// Whether the stream is changing in so many rows that any alarm would be a hit, and the user
    /// has not set the windows. The alarm metrics are then undefined.
    pub(crate) fn lacks_quiet_rows(self) -> bool {
        self.alarm_window.is_none() && !self.changes.is_empty() && self.longest_grace().is_none()
    }

    /// For how many rows a default window may stay open after its change. The windows take half of
    /// what the changes themselves leave of half the scored rows, so most rows are outside them.
    fn longest_grace(self) -> Option<u64> {
        let warm_up = self.protocol.warm_up;
        let scored = self.changes.iter().map(|it| it.rows()).filter(|rows| rows.end >= warm_up);
        let lengths =
            scored.map(|rows| rows.end.min(self.rows).saturating_sub(rows.start.max(warm_up)));
        let half = self.rows.saturating_sub(warm_up) / 2;
        let spare = half.checked_sub(lengths.clone().sum()).filter(|&spare| spare > 0)?;
        Some(spare.div_ceil(2 * lengths.count().max(1) as u64))
    }

    fn alarm_windows(self, alarms: &Alarms) -> Vec<AlarmWindow> {
        if self.lacks_quiet_rows() {
            return Vec::new();
        }
        // A detector sees a change only when its labels arrive, so the default windows are as late.
        let protocol =
            if self.alarm_window.is_some() { Protocol::default() } else { self.protocol };
        let fixed = Lateness { least: protocol.delay, mean: protocol.delay };
        let late = alarms.lateness.filter(|_| protocol.is_timed()).unwrap_or(fixed);
        let first_sight = if alarms.observes { 0 } else { late.least };
        let opens = |change: &Change| change.rows().start.saturating_add(first_sight);
        let least = (LEAST_LABELS / self.protocol.label_share()) as u64;
        let longest = self.longest_grace().unwrap_or(0);
        let window = |(at, change): (usize, &Change)| {
            let moving = change.rows();
            let next = self.changes.get(at + 1);
            let concept = next.map_or(self.rows, |next| next.point).saturating_sub(change.point);
            let default = (concept / WINDOW_DIVISOR).max(least).min(longest);
            let grace = self.alarm_window.unwrap_or(default);
            let arrival = |row: u64| protocol.chunk_end(row.saturating_add(late.mean));
            let end = next.map_or(self.rows, opens).min(self.rows);
            let closes = arrival(moving.end.saturating_add(grace)).min(end);
            let (opens, settles) = (opens(change), arrival(moving.end));
            AlarmWindow { begins: moving.start, opens, settles, closes: closes.max(opens) }
        };
        self.changes.iter().enumerate().map(window).filter(|it| it.opens < self.rows).collect()
    }
}

impl Alarms {
    /// Records the `signal` that a label gave at `row`. `before` is the previous label's signal, so
    /// that a run of warnings is recorded once.
    pub(crate) fn add(&mut self, row: u64, before: Signal, signal: Signal) {
        match signal {
            Signal::Drift => self.drifts.push(row),
            Signal::Warning if before != Signal::Warning => self.warnings.push(row),
            _ => {}
        }
    }
}

/// Drift alarms, matched with the known changes.
struct Matches {
    /// For each change, the rows until its alarm window closes.
    lengths: Window,
    /// For each change that was found, the rows until its first alarm.
    delays: Window,
    false_alarms: usize,
}

impl Matches {
    fn new(alarms: &Alarms, known: KnownChanges<'_>) -> Self {
        let drifts = &alarms.drifts;
        let up_to = |row: u64| drifts.partition_point(|&drift| drift <= row);
        let (mut lengths, mut delays) = (Window::default(), Window::default());
        let warm_up = known.protocol.warm_up;
        let mut false_alarms = drifts.len() - up_to(warm_up);
        for AlarmWindow { begins, opens, settles, closes } in known.alarm_windows(alarms) {
            let inside = &drifts[up_to(opens.max(warm_up).min(closes))..up_to(closes)];
            // The first alarm in a window is a hit, and later ones are ignored until the concept
            // settles. A window that opens in the warm-up is not scored at all.
            let not_false = match inside.split_first() {
                _ if opens < warm_up => inside.len(),
                Some((hit, later)) => {
                    delays.push((hit - begins) as f64);
                    1 + later.partition_point(|&row| row <= settles)
                }
                None => 0,
            };
            false_alarms = false_alarms.saturating_sub(not_false);
            if opens >= warm_up {
                lengths.push((closes - begins) as f64);
            }
        }
        Self { lengths, delays, false_alarms }
    }

    fn hits(&self) -> f64 {
        self.delays.rows() as f64
    }

    fn raised(&self) -> f64 {
        self.hits() + self.false_alarms as f64
    }

    fn precision(&self) -> f64 {
        self.hits() / self.raised().max(1.0)
    }

    fn recall(&self) -> f64 {
        self.hits() / self.lengths.rows() as f64
    }

    fn f1(&self) -> f64 {
        2.0 * self.hits() / (self.raised() + self.lengths.rows() as f64)
    }

    /// With no hit, the delay is the longest that would still have been one.
    fn delay(&self) -> f64 {
        if self.delays.rows() > 0 { self.delays.mean() } else { self.lengths.mean() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The precision, recall, F1 and delay in a stream of 40,000 rows.
    fn scores(drifts: &[u64], changes: &[(u64, u64)], warm_up: u64) -> [Option<f64>; 4] {
        scores_under(Protocol { warm_up, ..Protocol::default() }, drifts, changes)
    }

    fn scores_under(
        protocol: Protocol,
        drifts: &[u64],
        changes: &[(u64, u64)],
    ) -> [Option<f64>; 4] {
        let alarms =
            Alarms { warnings: vec![10_001], drifts: drifts.to_vec(), ..Alarms::default() };
        scores_of(protocol, alarms, changes)
    }

    fn scores_of(protocol: Protocol, alarms: Alarms, changes: &[(u64, u64)]) -> [Option<f64>; 4] {
        let alarms = Alarms { has_detector: true, ..alarms };
        let changes =
            &Vec::from_iter(changes.iter().map(|&(point, width)| Change { point, width }));
        let known = KnownChanges { changes, alarm_window: None, protocol, rows: 40_000 };
        let outcome = Outcome { alarms: Some(alarms), ..Outcome::default() };
        metrics().map(|metric| metric.info.score(&outcome, known).unwrap())
    }

    /// The alarm windows of these changes are the rows 10,001 to 12,500 and 35,001 to 36,000.
    const ABRUPT: [(u64, u64); 2] = [(10_000, 0), (35_000, 0)];

    #[test]
    fn the_first_alarm_in_a_window_is_a_hit_and_every_other_is_false() {
        let found = scores(&[10_000, 10_001, 10_002, 36_001], &ABRUPT, 0);
        assert_eq!(found, [0.25, 0.5, 1.0 / 3.0, 1.0].map(Some));
        assert_eq!(scores(&[12_500, 36_000], &ABRUPT, 0), [1.0, 1.0, 1.0, 1750.0].map(Some));
    }

    #[test]
    fn with_no_hit_the_delay_is_the_mean_length_of_the_windows() {
        for drifts in [&[][..], &[12_501]] {
            assert_eq!(scores(drifts, &ABRUPT, 0), [0.0, 0.0, 0.0, 1750.0].map(Some));
        }
        // The next window, and then the stream's end, cut each short.
        assert_eq!(scores(&[], &[(39_000, 0), (39_600, 200)], 0)[3], Some(500.0));
    }

    #[test]
    fn late_labels_move_the_windows_and_few_labels_lengthen_them() {
        let late = |delay| Protocol { delay, ..Protocol::default() };
        let found = scores_under(late(3000), &[13_000, 13_040, 39_000], &ABRUPT);
        assert_eq!(found, [2.0 / 3.0, 1.0, 0.8, 3520.0].map(Some));
        // No label from after the second change arrives, so that change is not scored.
        assert_eq!(scores_under(late(5000), &[15_040], &ABRUPT)[1], Some(1.0));
        let few = Protocol { labelled: 0.25, ..Protocol::default() };
        assert_eq!(scores_under(few, &[14_000, 39_001], &ABRUPT)[1], Some(0.5));
    }

    #[test]
    fn a_window_lasts_until_its_chunk_ends_and_follows_timed_labels() {
        // The windows close at the rows 15,000 and 36,000.
        let chunks = Protocol { chunk: 3000, ..Protocol::default() };
        assert_eq!(scores_under(chunks, &[15_000, 39_000], &ABRUPT)[..2], [Some(0.5); 2]);
        // The windows are the rows 10,101 to 13,000 and 35,101 to 36,500.
        let lateness = Some(Lateness { least: 100, mean: 500 });
        let alarms = Alarms { drifts: vec![10_100, 13_000, 35_101], lateness, ..Alarms::default() };
        let found = scores_of(Protocol::default().with_label_time(), alarms, &ABRUPT);
        assert_eq!(found, [2.0 / 3.0, 1.0, 0.8, 1550.5].map(Some));
    }

    #[test]
    fn a_method_that_watches_the_features_may_find_a_change_before_its_labels_arrive() {
        let late = Protocol { delay: 3000, ..Protocol::default() };
        let alarms = Alarms { drifts: vec![10_010, 39_000], observes: true, ..Alarms::default() };
        assert_eq!(scores_of(late, alarms, &ABRUPT), [1.0, 1.0, 1.0, 2005.0].map(Some));
    }

    #[test]
    fn alarms_at_arbitrary_rows_are_mostly_false_however_close_the_changes() {
        let periodic = Vec::from_iter((1..=39).map(|alarm| alarm * 1009));
        for (apart, width) in [(700, 0), (100, 0), (1500, 0), (700, 200)] {
            let changes = Vec::from_iter((1..40_000 / apart).map(|at| (at * apart, width)));
            let precision = scores(&periodic, &changes, 0)[0].unwrap();
            assert!((0.1..0.5).contains(&precision), "{apart}: {precision}");
        }
        assert_eq!(scores(&periodic, &[(20_000, 20_000)], 0), [None; 4]);
    }

    #[test]
    fn further_alarms_are_ignored_while_a_gradual_drift_lasts() {
        let found = scores(&[9000, 9100, 10_000, 11_000, 11_001], &[(10_000, 2000)], 0);
        assert_eq!(found, [1.0 / 3.0, 1.0, 0.5, 100.0].map(Some));
    }

    #[test]
    fn the_warm_up_takes_its_alarms_and_those_of_the_windows_that_open_in_it() {
        let drifts = [5, 10_001, 12_500, 12_501, 35_010];
        assert_eq!(scores(&drifts, &ABRUPT, 10_001), [0.5, 1.0, 2.0 / 3.0, 10.0].map(Some));
        assert_eq!(scores(&drifts, &ABRUPT, 10_000)[..2], [0.5, 1.0].map(Some));
        assert_eq!(scores(&drifts, &ABRUPT, 35_001), [None; 4]);
        assert_eq!(scores(&drifts, &[], 0), [None; 4]);
    }
}
