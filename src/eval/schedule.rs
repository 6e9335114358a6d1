//! The schedule of events that a protocol gives: when each row and each label arrives.

use std::ops::Range;

use crate::RowEvent;
use crate::protocol::Protocol;
use crate::random::derive_seed;

/// Replaces `events` with those from the arrival of the first of `rows` until just before the
/// arrival of the row after the last. Every method with one seed gets the same labels.
pub(super) fn fill(events: &mut Vec<RowEvent>, protocol: Protocol, seed: u64, rows: Range<usize>) {
    events.clear();
    if protocol.is_immediate() {
        return events.extend(rows.map(RowEvent::AtOnce));
    }
    // No ensemble has a member at this position, so no learner shares these random numbers.
    let seed = derive_seed(seed, u64::MAX - 1);
    let draw = |row: u64| (derive_seed(seed, row) >> 11) as f64 / (1_u64 << 53) as f64;
    let has_label = |row: u64| !protocol.is_random() || draw(row) < protocol.labelled;
    for row in rows {
        events.push(RowEvent::Arrival(row));
        // The draw depends only on the seed and the row's number, so it reveals no label.
        if !has_label(row as u64) {
            events.push(RowEvent::NoLabel(row));
        }
        if let Some(earlier) = (row as u64).checked_sub(protocol.delay)
            && has_label(earlier)
        {
            events.push(RowEvent::Label(earlier as usize));
        }
    }
}

/// Tells for each of a stream's first `rows` whether its label arrives before any later row.
pub(crate) fn arrived_within(protocol: Protocol, seed: u64, rows: usize) -> Vec<bool> {
    let mut events = Vec::new();
    fill(&mut events, protocol, seed, 0..rows);
    let mut has_arrived = vec![false; rows];
    for row in events.iter().filter_map(|event| event.labelled_row()) {
        has_arrived[row] = true;
    }
    has_arrived
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::RowEvent::{Arrival, AtOnce, Label, NoLabel};

    fn schedule(delay: u64, labelled: f64, seed: u64, rows: Range<usize>) -> Vec<RowEvent> {
        let mut events = Vec::new();
        fill(&mut events, Protocol { delay, labelled, ..Protocol::default() }, seed, rows);
        events
    }

    #[test]
    fn a_label_arrives_exactly_the_delay_after_its_row() {
        assert_eq!(schedule(0, 1.0, 1, 5..7), [AtOnce(5), AtOnce(6)]);
        let expected = [Arrival(1), Arrival(2), Label(0), Arrival(3), Label(1)];
        assert_eq!(schedule(2, 1.0, 1, 1..4), expected);
    }

    #[test]
    fn the_seed_picks_the_labelled_share_whatever_the_delay() {
        let learned = |delay, seed| {
            let mut events = schedule(delay, 0.1, seed, 0..20_000);
            events.retain(|event| matches!(event, Label(..10_000)));
            events
        };
        // The tolerance is three standard deviations of the binomial count.
        assert!(learned(0, 1).len().abs_diff(1000) < 90);
        assert_eq!(learned(0, 1), learned(50, 1));
        assert_ne!(learned(0, 1), learned(0, 2));
    }

    #[test]
    fn each_row_gets_either_its_label_or_word_that_none_will_come() {
        let events = schedule(50, 0.5, 1, 0..350);
        for row in 0..300 {
            let arrival = events.iter().position(|&event| event == Arrival(row)).unwrap();
            assert_ne!(events[arrival + 1] == NoLabel(row), events.contains(&Label(row)), "{row}");
        }
    }
}
