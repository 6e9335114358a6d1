//! Learn++.NSE, for non-stationary environments (Elwell and Polikar, 2011).
//!
//! Each block of rows trains a new member, which learns nothing afterwards. Every member is then
//! tested on the block, where the rows that the ensemble got wrong weigh most. A member's vote
//! counts by its recent errors, so an old member returns to favour when its concept recurs.

use std::io;

use serde::{Deserialize, Serialize};

use super::members::{Members, base_param, forward_to_members};
use crate::kernel::{normalise, with_scratch};
use crate::learner::buffer::Buffer;
use crate::method::MemberFactory;
use crate::{
    Learner, Method, Param, Row, Setup, Signal, StateReader, StateWriter, predicted_class,
};

pub(crate) fn method() -> Method {
    let summary = "Learn++.NSE: a member for each block, weighted by its recent errors.";
    Method::new("lnse", summary, Nse::new)
        .reference("Elwell and Polikar, 2011")
        .params([
            base_param("nb"),
            block_size_param(),
            Param::real(
                "slope",
                0.5,
                0.0..=10.0,
                "The slope of the sigmoid that weighs a member's errors by its age.",
            ),
            Param::real(
                "crossing",
                10.0,
                0.0..=50.0,
                "The age, in blocks, at which that sigmoid is one half.",
            ),
            Param::integer("size", 0, 0..=1_000_000, "The most members to keep; 0 keeps them all."),
            Param::choice(
                "pruning",
                &["error", "age"],
                "Which member leaves when there are more than `size`.",
            ),
        ])
        .check(|spec| match spec.integer("size") == 0 && spec.choice("pruning") == "age" {
            true => Err("`pruning` needs a `size` to prune to, such as size=30".to_owned()),
            false => Ok(()),
        })
        .deterministic()
        .footprint(|setup| {
            let members = Some(setup.spec.integer("size")).filter(|&size| size > 0).unwrap_or(50);
            let member = setup.member_footprint(setup.spec.nested("base"), setup.schema);
            member
                .times(members as f64)
                .holding(setup.spec.integer("block_size"), setup.schema.width())
        })
}

pub(super) fn block_size_param() -> Param {
    Param::integer("block_size", 250, 1..=10_000_000, "Rows in a block.")
}

/// The lowest odds of error that count. A member that never errs would get an infinite weight.
const LEAST_ODDS: f64 = 1e-10;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Record {
    /// The block that the member was fitted to, which also gives its seed.
    birth: usize,
    /// The member's mistakes in this block, on rows that the ensemble got right and got wrong.
    mistakes: [f64; 2],
    /// The member's error on the last block.
    error: f64,
    /// The sum, over the member's life, of the age's sigmoid times the odds of error.
    odds: f64,
    /// The sum of those sigmoids alone.
    sigmoids: f64,
    weight: f64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Progress {
    blocks: usize,
    block: Buffer,
    /// Whether the ensemble got each row of the block wrong.
    wrong: Vec<bool>,
    records: Vec<Record>,
}

#[derive(Clone)]
struct Nse {
    members: Members,
    progress: Progress,
    base: MemberFactory,
    classes: usize,
    block_size: usize,
    slope: f64,
    crossing: f64,
    size: usize,
    prune_by_age: bool,
}

impl Nse {
    fn new(setup: &Setup<'_>) -> Self {
        let (spec, block) = (setup.spec, Buffer::new(setup.schema.width()));
        Self {
            members: Members(Vec::new()),
            progress: Progress { blocks: 0, block, wrong: Vec::new(), records: Vec::new() },
            base: setup.member_factory(spec.nested("base")),
            classes: setup.schema.classes(),
            block_size: spec.integer("block_size"),
            slope: spec.real("slope"),
            crossing: spec.real("crossing"),
            size: spec.integer("size"),
            prune_by_age: spec.choice("pruning") == "age",
        }
    }

    /// Takes the weighted majority of the members' classes.
    fn combine(&self, probabilities: &mut [f64], mut vote: impl FnMut(usize, &mut [f64])) {
        probabilities.fill(0.0);
        with_scratch(self.classes, |out| {
            for (member, record) in self.progress.records.iter().enumerate() {
                vote(member, out);
                probabilities[predicted_class(out)] += record.weight;
            }
        });
        normalise(probabilities);
    }

    fn close_block(&mut self) {
        self.add_member();
        let Progress { blocks, block, wrong, records } = &mut self.progress;
        let rows = wrong.len() as f64;
        let wrong_rows = wrong.iter().filter(|&&wrong| wrong).count() as f64;
        // A row that the ensemble got right weighs the ensemble's error, and the others weigh 1.
        let right_weight = if *blocks == 0 || wrong_rows == 0.0 { 1.0 } else { wrong_rows / rows };
        let total = right_weight * (rows - wrong_rows) + wrong_rows;
        for record in records {
            let [on_right, on_wrong] = std::mem::take(&mut record.mistakes);
            record.error = (right_weight * on_right + on_wrong) / total;
            let error = record.error.min(0.5);
            let age = (*blocks - record.birth) as f64;
            let sigmoid = 1.0 / (1.0 + libm::exp(-self.slope * (age - self.crossing)));
            record.odds += sigmoid * error / (1.0 - error);
            record.sigmoids += sigmoid;
            record.weight = libm::log(1.0 / (record.odds / record.sigmoids).clamp(LEAST_ODDS, 1.0));
        }
        *blocks += 1;
        block.clear();
        wrong.clear();
        self.prune();
    }

    fn add_member(&mut self) {
        let Progress { blocks, block, wrong, records } = &mut self.progress;
        let mut member = self.base.member(*blocks);
        block.block().rows().for_each(|row| member.learn(row.features, row.label, row.weight));
        let (mut record, mut vote) =
            (Record { birth: *blocks, ..Record::default() }, vec![0.0; self.classes]);
        for (row, &wrong) in block.block().rows().zip(&*wrong) {
            member.predict(row.features, &mut vote);
            record.mistakes[usize::from(wrong)] += f64::from(predicted_class(&vote) != row.label);
        }
        self.members.0.push(member);
        records.push(record);
    }

    fn prune(&mut self) {
        let records = &mut self.progress.records;
        if self.size > 0 && records.len() > self.size {
            let errors: Vec<f64> = records.iter().map(|record| record.error).collect();
            let leaver = if self.prune_by_age { 0 } else { predicted_class(&errors) };
            records.remove(leaver);
            self.members.0.remove(leaver);
        }
    }
}

impl Learner for Nse {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        with_scratch(self.classes, |scratch| self.step(features, label, weight, scratch));
    }

    /// The members stand still during a block, so their mistakes are counted as its rows come.
    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        if weight <= 0.0 {
            return self.predict(features, probabilities);
        }
        with_scratch(self.members.0.len(), |mistakes| {
            self.combine(probabilities, |member, vote| {
                self.members.0[member].predict(features, vote);
                mistakes[member] = f64::from(predicted_class(vote) != label);
            });
            let wrong = predicted_class(probabilities) != label;
            for (record, mistake) in self.progress.records.iter_mut().zip(&*mistakes) {
                record.mistakes[usize::from(wrong)] += mistake;
            }
            self.progress.wrong.push(wrong);
        });
        self.progress.block.push(Row { features, label, weight });
        if self.progress.block.len() == self.block_size {
            self.close_block();
        }
    }

    /// The members learn rows after those have passed, so their alarms belong to no row.
    fn take_alarm(&mut self) -> Option<Signal> {
        None
    }

    fn model_bytes(&self) -> usize {
        let members =
            self.members.0.iter().map(|member| member.model_bytes() + size_of::<Record>());
        size_of::<Self>() + self.progress.block.heap_bytes() + members.sum::<usize>()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&self.progress, state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.progress = state.take()?;
        self.members.0 =
            self.progress.records.iter().map(|record| self.base.member(record.birth)).collect();
        self.members.0.iter_mut().try_for_each(|member| member.restore(state))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Registry, Schema};

    /// The vote after some blocks of five rows, with members that predict their block's majority.
    fn vote_after(more: &str, labels: &[usize]) -> [f64; 3] {
        let spec = format!("lnse(base=majority, block_size=5, slope=1, crossing=0{more})");
        let mut learner = Registry::builtin().learner(&spec, &Schema::numeric(1, 3), 1).unwrap();
        labels.iter().for_each(|&label| learner.learn(&[0.0], label, 1.0));
        let mut vote = [0.0; 3];
        learner.predict(&[0.0], &mut vote);
        vote
    }

    #[test]
    fn the_weights_are_those_of_a_worked_example() {
        // Block 1: the first member errs on 1 row of 5, so its odds are 1/4.
        // Block 2: the ensemble errs on 3 of 5, so the rows weigh 1, 1, 1, 0.6 and 0.6, 4.2 in all.
        // The first member's error is 3/4.2, capped at 1/2: odds 1. The second's is 1.2/4.2: 2/5.
        let (age_0, age_1) = (0.5, 1.0 / (1.0 + (-1.0_f64).exp()));
        let first = -((age_0 * 0.25 + age_1 * 1.0) / (age_0 + age_1)).ln();
        let second = -0.4_f64.ln();
        let vote = vote_after("", &[0, 0, 0, 0, 1, 1, 1, 1, 0, 0]);
        assert!((vote[0] - first / (first + second)).abs() < 1e-12);
    }

    #[test]
    fn pruning_drops_the_old_or_the_wrong_member() {
        // The members for classes 0, 1 and 2 err on 3, 5 and 2 rows of the third block.
        let labels = [0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 2, 2, 2, 0, 0];
        let voters = |more| vote_after(more, &labels).map(|probability| probability > 0.0);
        assert_eq!(voters(""), [true, true, true]);
        assert_eq!(voters(", size=2, pruning=age"), [false, true, true]);
        assert_eq!(voters(", size=2, pruning=error"), [true, false, true]);
    }
}
