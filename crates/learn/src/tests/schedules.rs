//! The driver and every registered learner, under schedules whose labels come in any order.

use super::sample::{Sample, specs};
use crate::contract::Answers;
use crate::random::Rng;
use crate::{Learner, Registry, RowEvent, Schema, StateReader, StateWriter, predicted_class};

const ROWS: usize = 1100;

/// Returns a schedule in which a fifth of the labels never come, and the rest come in bursts and
/// overtake each other.
pub(super) fn shuffled_schedule(rows: usize) -> Vec<RowEvent> {
    let mut rng = Rng::new(11);
    let mut events = Vec::new();
    let mut pending = Vec::new();
    for row in 0..rows {
        events.push(RowEvent::Arrival(row));
        if rng.chance(0.2) {
            events.push(RowEvent::NoLabel(row));
        } else {
            pending.push(row);
        }
        let burst = if rng.chance(0.1) { rng.below(pending.len() + 1) } else { 0 };
        for _ in 0..burst {
            events.push(RowEvent::Label(pending.swap_remove(rng.below(pending.len()))));
        }
    }
    events
}

/// Plays a schedule with the public calls alone, and tells the learner of no missing label.
fn plain_loop(sample: &Sample, learner: &mut dyn Learner, events: &[RowEvent]) -> Answers {
    let mut probabilities = Vec::new();
    let mut signals = learner.take_alarm().map(|_| Vec::new());
    for &event in events {
        match event {
            RowEvent::Arrival(row) => {
                let mut vote = vec![f64::NAN; sample.schema.classes()];
                learner.announce(event);
                learner.predict_on_arrival(sample.block().row(row).features, &mut vote);
                probabilities.extend(vote);
                if let Some(signals) = &mut signals {
                    signals.push(learner.take_alarm().unwrap());
                }
            }
            RowEvent::Label(row) => {
                let row = sample.block().row(row);
                learner.announce(event);
                learner.learn(row.features, row.label, row.weight);
                if let Some(last) = signals.as_mut().and_then(|signals| signals.last_mut()) {
                    *last = learner.take_alarm().unwrap().max(*last);
                }
            }
            _ => {}
        }
    }
    Answers { probabilities, signals }
}

#[test]
fn the_driver_gives_the_votes_and_alarms_of_a_plain_loop_even_across_a_checkpoint() {
    let sample = Sample::mixed(ROWS + 400).weighted();
    let events = shuffled_schedule(sample.labels.len());
    let cut = events.iter().position(|&event| event == RowEvent::Arrival(700)).unwrap();
    for spec in specs() {
        let mut driver = sample.driver(spec);
        let mut answers = sample.play(&mut driver, &events[..cut]);
        let mut state = Vec::new();
        driver.learner.save(&mut StateWriter::new(&mut state)).unwrap();
        let mut driver = sample.driver(spec);
        driver.learner.restore(&mut StateReader::new(&mut &state[..])).unwrap();
        driver.run(&events[cut..], sample.block(), |row| row, &mut answers);
        assert!(answers == plain_loop(&sample, &mut *sample.learner(spec, 1), &events), "{spec}");
    }
}

#[test]
fn a_block_of_late_labels_may_be_split_between_two_labels() {
    // Rows this wide leave room for about a thousand events in one block.
    let sample = Sample::new(Schema::numeric(2000, 2), ROWS, |rng, row, label, _| {
        rng.uniform() + ((label + row / 550) % 2) as f64
    });
    let spec = "arf(size=1, features=sqrt, warning=periodic(period=3), drift=periodic(period=7))";
    let events = shuffled_schedule(ROWS);
    let expected = plain_loop(&sample, &mut *sample.learner(spec, 1), &events);
    assert!(sample.play(&mut sample.driver(spec), &events) == expected);
}

#[test]
fn late_labels_go_in_blocks_only_to_methods_that_cannot_tell() {
    let registry = Registry::builtin();
    let in_blocks = |spec: &&str| registry.calls(&registry.parse(spec).unwrap()).blocks_when_late;
    assert!(["arf", "smile_plus", "ob"].iter().all(in_blocks));
    assert!(!["knn", "ob(base=knn)", "smile(pool=[context])"].iter().any(in_blocks));
}

#[test]
fn labels_at_once_give_the_same_bits_without_blocks() {
    let sample = Sample::mixed(ROWS).weighted();
    let events = sample.random_schedule(0, 1.0);
    for spec in specs() {
        let answers = sample.play(&mut sample.driver(spec).without_blocks(), &events);
        assert!(answers.probabilities == sample.outcome(spec), "{spec}");
    }
}

#[test]
fn a_label_changes_no_prediction_before_it_arrives() {
    let sample = Sample::mixed(400);
    let events = shuffled_schedule(400);
    let cut = events.iter().position(|&event| event == RowEvent::Arrival(300)).unwrap();
    let mut changed = Sample::mixed(400);
    for (row, label) in changed.labels.iter_mut().enumerate() {
        if !events[..cut].contains(&RowEvent::Label(row)) {
            *label = (*label + 1) % 3;
        }
    }
    let same = 3 * 301;
    let mut differing = 0;
    for spec in specs() {
        let [first, second] = [&sample, &changed]
            .map(|sample| sample.play(&mut sample.driver(spec), &events).probabilities);
        assert!(first[..same] == second[..same], "{spec}");
        differing += usize::from(first != second);
    }
    assert!(differing > specs().len() / 2);
}

#[test]
fn memory_does_not_grow_with_labels_that_never_come() {
    let bytes = |spec, rows| {
        let sample = Sample::mixed(rows);
        let mut driver = sample.driver(spec);
        sample.play(&mut driver, &sample.random_schedule(50, 0.0));
        driver.learner.model_bytes()
    };
    for spec in specs() {
        assert_eq!(bytes(spec, 10), bytes(spec, 200), "{spec}");
    }
}

#[test]
fn context_follows_the_arrivals_inside_a_wrapper_or_an_ensemble() {
    // The label says whether the feature of a random walk has just risen.
    let mut sample = Sample::new(Schema::numeric(1, 2), 3000, |rng, _, label, _| {
        (2.0 * label as f64 - 1.0) * (1.0 + rng.uniform())
    });
    for row in 1..3000 {
        sample.features[row] += sample.features[row - 1];
    }
    let context = "context(base=nb, spans=[1])";
    let inside = [
        "X",
        "robust(base=X, fence=100)",
        "reset(base=X, detector=none)",
        "replay(base=X, draws=0)",
        "ob(size=2, base=X)",
        "osb(size=2, base=X)",
        "lb(size=2, base=X)",
        "dwm(base=X)",
        "blast(pool=[majority, X])",
        "smile(pool=[X], layers=1)",
        "smile_max(pool=[X])",
        "lnse(base=X)",
    ];
    for spec in inside.map(|spec| spec.replace('X', context)) {
        let votes = sample.run_late(&spec, 100, 1.0);
        let scored = votes.chunks(2).zip(&sample.labels).skip(1000);
        let right =
            scored.filter(|&(vote, &label)| predicted_class(vote) == label as usize).count();
        assert!(right > 1900, "{spec}: {right} of 2000");
    }
}
