//! Checks that every registered wrapper and ensemble passes every call on to a user's learner.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::sample::Sample;
use super::schedules::shuffled_schedule;
use crate::contract::Driver;
use crate::{Learner, Method, Registry, RowEvent, Schema, Signal, StateReader, StateWriter, Trace};

const ROWS: usize = 400;
const SPY_BYTES: usize = 1 << 30;
/// The members of these methods learn rows after those have passed, so they report no alarms.
const LEARN_IN_BLOCKS: [&str; 3] = ["kue", "lnse", "smile_ga"];

/// What the spies of one model were asked, in total.
#[derive(Default)]
struct Log {
    faults: Mutex<Vec<String>>,
    arrivals: AtomicUsize,
    labels: AtomicUsize,
    missing: AtomicUsize,
    learned: AtomicUsize,
    restored: AtomicUsize,
}

/// A user's learner that checks each call against the announced row. A row's first feature is its
/// number plus 1.
#[derive(Clone)]
struct Spy {
    log: Arc<Log>,
    event: RowEvent,
    /// The number of `predict_on_arrival` calls since the last announcement.
    votes: usize,
}

impl Spy {
    fn require(&self, holds: bool, fault: &str) {
        if !holds {
            self.log.faults.lock().unwrap().push(format!("{fault} at {:?}", self.event));
        }
    }

    /// Whether the features are those of `row`. `kue` may have set them to 0.
    fn is_row(features: &[f64], row: usize) -> bool {
        [0.0, (row + 1) as f64].contains(&features[0])
    }
}

impl Learner for Spy {
    fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
        self.require(!matches!(self.event, RowEvent::Arrival(_)), "a plain prediction");
        probabilities.copy_from_slice(&[1.0, 0.0]);
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        let is_announced =
            matches!(self.event, RowEvent::Arrival(row) if Self::is_row(features, row));
        self.require(is_announced, "another row's arrival");
        self.votes += 1;
        self.log.arrivals.fetch_add(1, Relaxed);
        probabilities.copy_from_slice(&[1.0, 0.0]);
    }

    fn learn(&mut self, features: &[f64], _label: usize, _weight: f64) {
        match self.event {
            RowEvent::Label(row) => {
                self.require(Self::is_row(features, row), "another row's label")
            }
            event => self.require(event == RowEvent::Unnumbered, "an unannounced label"),
        }
        self.log.learned.fetch_add(1, Relaxed);
    }

    fn announce(&mut self, event: RowEvent) {
        let expected = usize::from(matches!(self.event, RowEvent::Arrival(_)));
        self.require(self.votes == expected, "not exactly one vote on arrival");
        self.event = event;
        self.votes = 0;
        match event {
            RowEvent::Label(_) => _ = self.log.labels.fetch_add(1, Relaxed),
            RowEvent::NoLabel(_) => _ = self.log.missing.fetch_add(1, Relaxed),
            _ => {}
        }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        Some(Signal::Drift)
    }

    fn model_bytes(&self) -> usize {
        SPY_BYTES
    }

    fn traces(&self) -> Vec<Trace> {
        vec![Trace::new("spy")]
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put("spy")
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.require(state.take::<String>()? == "spy", "another learner's state");
        self.log.restored.fetch_add(1, Relaxed);
        Ok(())
    }
}

/// Returns the name of each registered method that holds learners, and a spec with spies for them.
fn holders(registry: &Registry) -> Vec<(&'static str, String)> {
    let members = [("base", "spy"), ("pool", "[spy, spy]"), ("pools", "[[spy, spy]]")];
    let small = [("size", "3"), ("layers", "1"), ("block_size", "40"), ("chunk_size", "40")];
    let mut holders = Vec::new();
    for name in registry.names() {
        let default = registry.parse(name).unwrap();
        if default.parts().len() == 1 {
            continue;
        }
        let set = |(param, value): &(&str, &str)| registry.set(&default, param, value).ok();
        let mut spec = members.iter().find_map(set).expect("it takes members by another name");
        for (param, value) in small {
            spec = registry.set(&spec, param, value).unwrap_or(spec);
        }
        holders.push((name, spec.to_string()));
    }
    holders
}

#[test]
fn every_wrapper_and_ensemble_passes_every_call_on() {
    let sample = Sample::new(Schema::numeric(1, 2), ROWS, |_, row, _, _| (row + 1) as f64);
    let events = shuffled_schedule(ROWS);
    let with_spy = |log: &Arc<Log>| {
        let spy = Spy { log: Arc::clone(log), event: RowEvent::Unnumbered, votes: 0 };
        let mut registry = Registry::builtin();
        registry.register(Method::new("spy", "", move |_| spy.clone()));
        registry
    };
    let mut holders = holders(&with_spy(&Arc::default()));
    assert!(holders.len() >= 20, "{holders:?}");
    // This detector keeps a spare at work, which gets the calls too.
    holders.push(("reset", "reset(base=spy, detector=ddm(warning_level=0.1))".to_owned()));
    for (name, spec) in holders {
        let log = Arc::default();
        let registry = with_spy(&log);
        // The fences of `robust` would change the feature that numbers the rows.
        let spec = registry.parse(&spec.replace("fence=3", "fence=1e6")).unwrap();
        let build = || -> Driver { registry.driver(&spec, &sample.schema, 1) };
        let mut driver = build();
        let answers = sample.play(&mut driver, &events);
        let mut state = Vec::new();
        driver.learner.save(&mut StateWriter::new(&mut state)).unwrap();
        build().learner.restore(&mut StateReader::new(&mut &state[..])).unwrap();

        assert_eq!(*log.faults.lock().unwrap(), [""; 0], "{name}");
        let counts = [&log.arrivals, &log.labels, &log.missing, &log.learned, &log.restored];
        let least = [ROWS * 3 / 4, ROWS / 2, ROWS / 10, ROWS / 2, 1];
        for (count, least) in counts.into_iter().zip(least) {
            assert!(count.load(Relaxed) >= least, "{name}: {counts:?}");
        }
        assert!(driver.learner.uses_arrivals(), "{name}");
        assert!(driver.learner.model_bytes() >= SPY_BYTES, "{name}");
        let alarms = (!LEARN_IN_BLOCKS.contains(&name)).then(|| vec![Signal::Drift; ROWS]);
        assert!(answers.signals == alarms, "{name}");
        // A wrapper has its base's traces, and an ensemble has none of its members'.
        let is_wrapper = spec.get("base").is_some() && spec.get("size").is_none();
        assert_eq!(driver.learner.traces() == [Trace::new("spy")], is_wrapper, "{name}");
    }
}
