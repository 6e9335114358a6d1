//! The Dynamic Weighted Majority (Kolter and Maloof, 2007).
//!
//! The members vote with weights. Once in each period of rows, every member that errs loses a share
//! of its weight, and one whose weight is too low leaves. If the ensemble as a whole errs on that
//! row, a new member joins.

use std::io;

use serde::{Deserialize, Serialize};

use super::members::{Members, base_param, forward_to_members};
use super::voting::add_hard_vote;
use crate::contract::step_rows;
use crate::kernel::{normalise, normalise_rows, with_scratch};
use crate::method::MemberFactory;
use crate::{Block, Learner, Method, Param, Row, Setup, StateReader, StateWriter, predicted_class};

/// The most rows that one member takes before the next, which bounds the memory for their votes.
const LONGEST_RUN: usize = 1000;

pub(crate) fn method() -> Method {
    let summary = "The Dynamic Weighted Majority: members come and go by their mistakes.";
    Method::new("dwm", summary, WeightedMajority::new)
        .reference("Kolter and Maloof, 2007")
        .params([
            base_param("nb"),
            Param::integer("period", 50, 1..=1_000_000_000, "Rows between changes of the weights."),
            Param::positive("beta", 0.5, 1.0, "The share of its weight that a wrong member keeps."),
            Param::real("theta", 0.01, 0.0..=1.0, "A member with less weight leaves."),
            Param::integer("size", 0, 0..=1_000_000, "The most members; 0 is no limit."),
        ])
        .deterministic()
        .footprint(|setup| {
            setup.member_footprint(setup.spec.nested("base"), setup.schema).times(10.0)
        })
}

#[derive(Clone, Serialize, Deserialize)]
struct Record {
    /// The period in which the member joined, which gives its seed.
    birth: usize,
    weight: f64,
}

#[derive(Clone)]
struct WeightedMajority {
    members: Members,
    records: Vec<Record>,
    rows: usize,
    base: MemberFactory,
    classes: usize,
    period: usize,
    beta: f64,
    theta: f64,
    size: usize,
}

impl WeightedMajority {
    fn new(setup: &Setup<'_>) -> Self {
        let (spec, base) = (setup.spec, setup.member_factory(setup.spec.nested("base")));
        Self {
            members: Members(vec![base.member(0)]),
            records: vec![Record { birth: 0, weight: 1.0 }],
            rows: 0,
            base,
            classes: setup.schema.classes(),
            period: spec.integer("period"),
            beta: spec.real("beta"),
            theta: spec.real("theta"),
            size: Some(spec.integer("size")).filter(|&size| size > 0).unwrap_or(usize::MAX),
        }
    }

    fn review(&mut self, row: Row<'_>) {
        let mut sums = vec![0.0; self.classes];
        with_scratch(self.classes, |vote| {
            for (member, record) in self.members.0.iter().zip(&mut self.records) {
                member.predict(row.features, vote);
                record.weight *= if predicted_class(vote) == row.label { 1.0 } else { self.beta };
                add_hard_vote(&mut sums, record.weight, vote);
            }
        });
        let heaviest = self.records.iter().map(|record| record.weight).fold(0.0, f64::max);
        self.records.iter_mut().for_each(|record| record.weight /= heaviest);
        while let Some(at) = self.records.iter().position(|record| record.weight < self.theta) {
            self.remove(at);
        }
        if predicted_class(&sums) != row.label {
            self.add();
        }
    }

    /// Steps through rows during which no weight changes.
    fn step_run(&mut self, run: Block<'_>, sums: &mut [f64]) {
        let classes = self.classes;
        sums.fill(0.0);
        with_scratch(sums.len(), |votes| {
            for (member, record) in self.members.0.iter_mut().zip(&self.records) {
                member.step_block(run, votes);
                for (sums, vote) in sums.chunks_exact_mut(classes).zip(votes.chunks_exact(classes))
                {
                    add_hard_vote(sums, record.weight, vote);
                }
            }
        });
        normalise_rows(sums, classes);
        self.rows += run.rows().filter(|row| row.weight > 0.0).count();
    }

    fn add(&mut self) {
        if self.records.len() == self.size {
            let lightness = Vec::from_iter(self.records.iter().map(|record| -record.weight));
            self.remove(predicted_class(&lightness));
        }
        let birth = self.rows / self.period;
        self.members.0.push(self.base.member(birth));
        self.records.push(Record { birth, weight: 1.0 });
    }

    fn remove(&mut self, at: usize) {
        self.members.0.remove(at);
        self.records.remove(at);
    }

    fn combine(&self, probabilities: &mut [f64], mut vote: impl FnMut(usize, &mut [f64])) {
        probabilities.fill(0.0);
        with_scratch(self.classes, |out| {
            for (member, record) in self.records.iter().enumerate() {
                vote(member, out);
                add_hard_vote(probabilities, record.weight, out);
            }
        });
        normalise(probabilities);
    }
}

impl Learner for WeightedMajority {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        self.rows += 1;
        if self.rows.is_multiple_of(self.period) {
            self.review(Row { features, label, weight });
        }
        self.members.0.iter_mut().for_each(|member| member.learn(features, label, weight));
    }

    fn step_block(&mut self, mut block: Block<'_>, mut probabilities: &mut [f64]) {
        let classes = self.classes;
        while !block.is_empty() {
            // Until the next review, each member can take the rows by itself.
            let rows = block.len().min(self.period - 1 - self.rows % self.period).min(LONGEST_RUN);
            let run = block.slice(0..rows.max(1));
            block = block.slice(run.len()..block.len());
            let sums =
                probabilities.split_off_mut(..run.len() * classes).expect("one for each row");
            if rows == 0 {
                step_rows(self, run, sums);
            } else {
                self.step_run(run, sums);
            }
        }
    }

    fn model_bytes(&self) -> usize {
        size_of::<Self>() + self.members.bytes() + size_of_val(&*self.records)
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&(self.rows, &self.records), state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        (self.rows, self.records) = state.take()?;
        self.members.0 = self.records.iter().map(|record| self.base.member(record.birth)).collect();
        self.members.0.iter_mut().try_for_each(|member| member.restore(state))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Registry, Schema};

    /// The share of class 1 in the vote after each row. A member predicts its commonest label.
    fn shares(settings: &str) -> [f64; 5] {
        let spec = format!("dwm(base=majority, period=1, {settings})");
        let mut learner = Registry::builtin().learner(&spec, &Schema::numeric(1, 2), 1).unwrap();
        [0, 0, 0, 1, 1].map(|label| {
            let mut vote = [0.0; 2];
            learner.learn(&[0.0], label, 1.0);
            learner.predict(&[0.0], &mut vote);
            vote[1]
        })
    }

    #[test]
    fn a_member_joins_when_the_ensemble_errs_and_one_that_errs_fades_and_leaves() {
        assert_eq!(shares("beta=0.25"), [0.0, 0.0, 0.0, 0.5, 0.8]);
        assert_eq!(shares("beta=0.25, theta=0.3"), [0.0, 0.0, 0.0, 0.5, 1.0]);
        assert_eq!(shares("size=1"), [0.0, 0.0, 0.0, 1.0, 1.0]);
    }
}
