//! `balance` divides its base's probabilities by each class's share of the labels so far.
//!
//! A calibrated learner predicts a rare class only where that class outnumbers the others. After
//! the division it predicts as if all classes were equally frequent. That raises the mean recall,
//! at a cost in accuracy and log loss.

use std::io;

use crate::contract::{Wrapped, Wrapper};
use crate::kernel::normalise;
use crate::{Learner, Method, Param, Row, Setup, StateReader, StateWriter};

pub(crate) fn method() -> Method {
    let summary = "One learner whose probabilities are divided by each class's share so far.";
    let floor =
        "Each share gains floor / classes, so that a class with few labels cannot take over.";
    Method::new("balance", summary, build)
        .params([
            Param::nested("base", "smile_max", "The learner, which should be well calibrated."),
            Param::real("floor", 0.03, 1e-9..=1e3, floor),
        ])
        .deterministic()
        .votes_to_learn()
        .footprint(|setup| setup.member_footprint(setup.spec.nested("base"), setup.schema))
}

#[derive(Clone)]
struct Balance {
    /// The weight of each class's labels so far.
    counts: Vec<f64>,
    /// This is added to each class's share.
    floor: f64,
}

fn build(setup: &Setup<'_>) -> Wrapped<Balance> {
    let classes = setup.schema.classes();
    let floor = setup.spec.real("floor") / classes as f64;
    let base = setup.member(setup.spec.nested("base"), setup.schema, 0);
    Wrapped { base, wrapper: Balance { counts: vec![0.0; classes], floor } }
}

impl Wrapper for Balance {
    const ONLY_CHANGES_VOTES: bool = true;

    fn after_vote(&self, probabilities: &mut [f64]) {
        let total = self.counts.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        for (probability, count) in probabilities.iter_mut().zip(&self.counts) {
            *probability /= count / total + self.floor;
        }
        normalise(probabilities);
    }

    fn after_learning(&mut self, _base: &mut Box<dyn Learner>, row: Row<'_>, _vote: &[f64]) {
        self.counts[row.label] += row.weight;
    }

    fn added_bytes(&self) -> usize {
        size_of::<Wrapped<Self>>() + size_of_val(&*self.counts)
    }

    fn save(&self, base: &dyn Learner, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&self.counts)?;
        base.save(state)
    }

    fn restore(&mut self, base: &mut dyn Learner, state: &mut StateReader<'_>) -> io::Result<()> {
        self.counts = state.take()?;
        base.restore(state)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Registry, Schema};

    #[test]
    fn a_worked_example() {
        let spec = "balance(base=ht(leaf=majority), floor=0.3)";
        let mut learner = Registry::builtin().learner(spec, &Schema::numeric(1, 3), 1).unwrap();
        learner.learn(&[0.0], 0, 9.0);
        learner.learn(&[0.0], 1, 1.0);
        let mut vote = [f64::NAN; 3];
        learner.predict(&[0.0], &mut vote);
        // The base's 0.9, 0.1 and 0 are divided by 1.0, 0.2 and 0.1.
        for (found, expected) in vote.into_iter().zip([0.9 / 1.4, 0.5 / 1.4, 0.0]) {
            assert!((found - expected).abs() < 1e-12, "{vote:?}");
        }
    }
}
