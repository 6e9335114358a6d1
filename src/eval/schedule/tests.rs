use proptest::prelude::*;

use super::*;
use crate::RowEvent::{Arrival, AtOnce, Label, NoLabel};

fn by_rows(protocol: Protocol, seed: u64, length: usize) -> Schedule<'static> {
    Schedule::with_clock(protocol, seed, Clock::Rows { delay: protocol.delay.into() }, length)
}

fn schedule(delay: u64, labelled: f64, seed: u64, rows: Range<usize>) -> Vec<RowEvent> {
    let protocol = Protocol { delay, labelled, ..Protocol::default() };
    by_rows(protocol, seed, rows.end).events(rows).to_vec()
}

fn timed<'a>(times: &'a [i128], label_times: &'a [i128], chunk: u64) -> Schedule<'a> {
    let protocol = Protocol { chunk, ..Protocol::default().with_label_time() };
    Schedule::with_clock(protocol, 1, Clock::LabelTimes { times, label_times }, times.len())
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

#[test]
fn a_chunk_holds_the_labels_back_until_its_end_or_the_streams() {
    let protocol = Protocol { delay: 1, chunk: 3, ..Protocol::default() };
    let first = [Arrival(0), Arrival(1), Arrival(2), Label(0), Label(1), Arrival(3), Arrival(4)];
    assert_eq!(by_rows(protocol, 1, 9).events(0..5), first);
    assert_eq!(by_rows(protocol, 1, 5).events(4..5), [Arrival(4), Label(2), Label(3)]);
}

#[test]
fn lateness_counts_the_rows_between_a_row_and_its_label() {
    // The labels are late by 3, 1 and 2 rows, and the rest never arrive.
    let schedule = timed(&[0, 1, 2, 3, 4, 5], &[4, 3, 5, NEVER, 9, 5], 4);
    assert_eq!(schedule.lateness(), Lateness { least: 1, mean: 2 });
}

/// Places each label on its own, before the first later row whose time is at or after its own.
fn brute_force(times: &[i128], label_times: &[i128], chunk: usize) -> Vec<RowEvent> {
    let length = times.len();
    let mut events = Vec::new();
    for (row, &due) in label_times.iter().enumerate() {
        events.push(((row, 0, 0, 0), Arrival(row)));
        events.extend((due == NEVER).then_some(((row, 1, 0, 0), NoLabel(row))));
        if let Some(next) = (row + 1..length).find(|&next| times[next] >= due) {
            let after = next.next_multiple_of(chunk).min(length) - 1;
            events.push(((after, 1 + next, due, row), Label(row)));
        }
    }
    events.sort_by_key(|&(order, _)| order);
    events.into_iter().map(|(_, event)| event).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn timed_labels_overtake_each_other_whatever_the_batches(
        rows in prop::collection::vec((0..4_i128, prop::option::weighted(0.9, 0..25_i128)), 1..60),
        chunk in 1..8_usize,
        batches in prop::collection::vec((1..9_usize, 0..9_usize), 60),
        resumed_at in 0..60_usize,
    ) {
        let times = Vec::from_iter(rows.iter().scan(0, |time, (gap, _)| {
            *time += gap;
            Some(*time)
        }));
        let due = |(time, (_, wait)): (&i128, &(_, Option<i128>))| wait.map_or(NEVER, |it| time + it);
        let label_times = Vec::from_iter(times.iter().zip(&rows).map(due));
        let expected = brute_force(&times, &label_times, chunk);
        let expected = Vec::from_iter(RowEvent::by_row(&expected));
        let mut schedule = timed(&times, &label_times, chunk as u64);
        let mut row = resumed_at % times.len();
        // A worker may play only the first rows of a batch.
        for (played, unplayed) in batches {
            let asked = row..times.len().min(row + played + unplayed);
            prop_assert_eq!(schedule.events(asked.clone()), expected[asked].concat());
            row = times.len().min(row + played);
        }
    }
}

#[test]
fn memory_follows_the_pending_labels_and_not_the_stream() {
    let times = Vec::from_iter(0..100_000);
    let due = |&time: &i128| if time % 3 == 0 { NEVER } else { time + time * 7 % 50 };
    let label_times = Vec::from_iter(times.iter().map(due));
    let mut schedule = timed(&times, &label_times, 20);
    for first in (50_000..100_000).step_by(100) {
        schedule.events(first..first + 100);
    }
    let Schedule { pending: PendingLabels { in_order, overtaking }, held, events, .. } = schedule;
    assert!(
        in_order.capacity() + overtaking.capacity() + held.capacity() + events.capacity() < 1000
    );
}
