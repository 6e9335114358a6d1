//! `smile_max` combines members of many kinds and time scales in a weighted product.
//!
//! The weights descend the log loss of the votes that the members made when a row arrived. So
//! they learn whom to trust at the labels' delay, which fresh votes at the label would hide.
//! Members with little weight are switched off most of the time.

use std::io;

use super::opinion_pool::OpinionPool;
use super::pools;
use super::switches::Switches;
use crate::contract::{Answers, Schedule, ScheduleLearner, step_rows};
use crate::kernel::{copy_short, with_scratch};
use crate::learner::ensemble::{Members, pieces};
use crate::learner::pending::PendingRows;
use crate::{
    Block, Learner, Method, Param, RowEvent, Setup, Spec, StateReader, StateWriter, parallel,
};

/// The most rows for which all the members' votes are held while labels are late.
const LONGEST_PIECE: usize = 1000;

pub(crate) fn method() -> Method {
    let summary = "A calibrated, weighted product of members of many kinds and time scales.";
    let effort = "`high` changes the defaults of `pool` and `idle`, for five times the CPU time.";
    let floor = "Added to each probability, so that no member has a veto.";
    let votes =
        "The weights learn from the votes at a row's arrival, or from fresh ones at its label.";
    let idle = "A member with less than this share of the mean weight is mostly switched off.";
    Method::new("smile_max", summary, SmileMax::new)
        .params([
            Param::choice("effort", &["normal", "high"], effort).previously("normal"),
            Param::nested("pool", "", "The members.")
                .list(1..=100)
                .default(pools::normal())
                .special_default(|spec| is_high_effort(spec).then(pools::high)),
            Param::positive("learning_rate", 0.12, 10.0, "AdaGrad's step size for the weights."),
            Param::real("floor", 0.03, 1e-9..=1e3, floor),
            Param::choice("votes", &["arrival", "fresh"], votes),
            Param::real("idle", 0.5, 0.0..=0.9, idle)
                .special_default(|spec| is_high_effort(spec).then(|| "0.15".to_owned())),
        ])
        .deterministic()
        .revision(1)
        .with_arrivals(true)
        .footprint(Members::pool_footprint)
}

fn is_high_effort(spec: &Spec) -> bool {
    spec.choice("effort") == "high"
}

#[derive(Clone)]
struct SmileMax {
    members: Members,
    combiner: OpinionPool,
    /// A member that is off gives no vote, does no work and keeps its state.
    switches: Switches,
    /// The members' votes for each row whose label is pending.
    pending: PendingRows,
    keeps_votes: bool,
    classes: usize,
}

impl SmileMax {
    fn new(setup: &Setup<'_>) -> Self {
        let (spec, members) = (setup.spec, Members::of_pool(setup));
        Self {
            combiner: OpinionPool::new(
                members.0.len(),
                spec.real("learning_rate"),
                spec.real("floor"),
            ),
            switches: Switches::new(members.0.len(), spec.real("idle")),
            members,
            pending: PendingRows::default(),
            keeps_votes: spec.choice("votes") == "arrival",
            classes: setup.schema.classes(),
        }
    }

    /// The number of values in all the members' votes for one row.
    fn width(&self) -> usize {
        self.members.0.len() * self.classes
    }

    fn vote(&self, features: &[f64], votes: &mut [f64]) {
        for (at, vote) in votes.chunks_exact_mut(self.classes).enumerate() {
            match self.switches.is_on(at) {
                true => self.members.0[at].predict(features, vote),
                false => vote.fill(0.0),
            }
        }
    }

    /// Steps through rows during which no member is switched on or off.
    fn step_piece(&mut self, piece: Block<'_>, outputs: &mut [f64]) {
        let (classes, width, len) = (self.classes, self.width(), outputs.len());
        let Self { members, combiner, switches, .. } = self;
        with_scratch((piece.len() + 1) * width, |scratch| {
            let (votes, by_member) = scratch.split_at_mut(width);
            let members = members.0.iter_mut().zip(by_member.chunks_mut(len)).enumerate();
            parallel::for_each(members, |(at, (member, votes))| match switches.is_on(at) {
                true => member.step_block(piece, votes),
                false => votes.fill(0.0),
            });
            for (at, (row, out)) in piece.rows().zip(outputs.chunks_mut(classes)).enumerate() {
                for (vote, column) in votes.chunks_exact_mut(classes).zip(by_member.chunks(len)) {
                    copy_short(&column[at * classes..][..classes], vote);
                }
                combiner.step(votes, row.label, row.weight, out);
                if row.weight > 0.0 {
                    switches.note(&combiner.weights);
                }
            }
        });
    }

    /// Plays events during which no member is switched on or off, with the members side by side.
    fn play_piece(&mut self, piece: Schedule<'_>, answers: &mut Answers) {
        let Self { members, combiner, switches, pending, classes, .. } = self;
        let by_member = parallel::map(members.0.iter_mut().enumerate(), |(at, member)| {
            if !switches.is_on(at) {
                let events = piece.events.iter().chain([&RowEvent::Unnumbered]);
                events.for_each(|&event| member.announce(event));
                return None;
            }
            let mut own = answers.blank();
            piece.play(&mut **member, &mut own);
            Some(own)
        });
        for (at, events) in RowEvent::by_row(piece.events).enumerate() {
            let mut votes = vec![0.0; by_member.len() * *classes];
            for (vote, own) in votes.chunks_exact_mut(*classes).zip(&by_member) {
                if let Some(own) = own {
                    copy_short(&own.probabilities[at * vote.len()..][..vote.len()], vote);
                }
            }
            pending.announce(events[0]);
            pending.keep(votes.clone());
            let (probabilities, signals) = answers.grow(1, *classes);
            combiner.combine(&mut votes, probabilities);
            if let Some(signals) = signals {
                let heard = by_member.iter().flatten().filter_map(|own| own.signals.as_ref());
                signals.push(heard.map(|own| own[at]).max().unwrap_or_default());
            }
            for &event in &events[1..] {
                pending.announce(event);
                let row = event.labelled_row().map(|number| piece.row(number));
                if let Some(row) = row.filter(|row| row.weight > 0.0) {
                    let mut votes = pending.current.take().expect("its arrival was announced");
                    combiner.learn(&mut votes, row.label, row.weight);
                    switches.note(&combiner.weights);
                }
            }
        }
        pending.announce(RowEvent::Unnumbered);
    }
}

impl ScheduleLearner for SmileMax {
    fn play(&mut self, mut schedule: Schedule<'_>, answers: &mut Answers) {
        while let Some(first) = RowEvent::by_row(schedule.events).next() {
            // A piece has whole rows, and ends before the row in which the switches next decide.
            let mut labels_left = self.switches.rows_left();
            let rows = RowEvent::by_row(schedule.events).take(LONGEST_PIECE).take_while(|events| {
                let labels = events.iter().filter_map(|event| event.labelled_row()).count();
                labels_left = labels_left.saturating_sub(labels);
                labels_left > 0
            });
            match rows.map(<[_]>::len).sum() {
                0 => schedule.split_off(first.len()).play(self, answers),
                len => self.play_piece(schedule.split_off(len), answers),
            }
        }
    }
}

impl Learner for SmileMax {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        with_scratch(self.width(), |votes| {
            self.vote(features, votes);
            self.combiner.combine(votes, probabilities);
        });
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        with_scratch(self.width(), |votes| {
            for (at, vote) in votes.chunks_exact_mut(self.classes).enumerate() {
                match self.switches.is_on(at) {
                    true => self.members.0[at].predict_on_arrival(features, vote),
                    false => vote.fill(0.0),
                }
            }
            if self.keeps_votes {
                self.pending.keep(votes.to_vec());
            }
            self.combiner.combine(votes, probabilities);
        });
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        let mut votes = self.pending.current.take().unwrap_or_else(|| {
            let mut fresh = vec![0.0; self.width()];
            self.vote(features, &mut fresh);
            fresh
        });
        self.combiner.learn(&mut votes, label, weight);
        let on = self.members.0.iter_mut().enumerate().filter(|(at, _)| self.switches.is_on(*at));
        on.for_each(|(_, member)| member.learn(features, label, weight));
        self.switches.note(&self.combiner.weights);
    }

    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        if self.pending.current.is_some() {
            // The block holds a late label, which is learned with the votes at its arrival.
            return step_rows(self, block, probabilities);
        }
        for (piece, mut outputs) in pieces(block, self.members.0.len(), probabilities) {
            let mut start = 0;
            while start < piece.len() {
                let rows = self.switches.rows_left().min(piece.len() - start);
                let out = outputs.split_off_mut(..rows * self.classes).expect("one for each row");
                self.step_piece(piece.slice(start..start + rows), out);
                start += rows;
            }
        }
    }

    fn announce(&mut self, event: RowEvent) {
        self.pending.announce(event);
        self.members.visit(&mut |member| member.announce(event));
    }

    fn visit_members(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        self.members.visit(visit);
    }

    fn uses_arrivals(&mut self) -> bool {
        true
    }

    fn as_schedule_learner(&mut self) -> Option<&mut dyn ScheduleLearner> {
        // Fresh votes would need the members' state at each label.
        if self.keeps_votes { Some(self) } else { None }
    }

    fn model_bytes(&self) -> usize {
        let own = 2 * size_of_val(&*self.combiner.weights) + self.switches.heap_bytes();
        size_of::<Self>() + own + self.pending.heap_bytes() + self.members.bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&(&self.combiner, &self.switches, &self.pending), state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        (self.combiner, self.switches, self.pending) = self.members.restore(state)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::random::Rng;
    use crate::tests::sample::Sample;
    use crate::{Registry, Schema, predicted_class};

    /// The share of right predictions in the second half. Every seventh label never comes.
    fn accuracy(spec: &str, delay: usize) -> f64 {
        let mut sample = Sample::new(Schema::numeric(1, 2), 4000, |rng, _, _, _| rng.normal());
        // Labels come in runs, and the feature tells them four times in five.
        for (row, (label, feature)) in
            sample.labels.iter_mut().zip(&mut sample.features).enumerate()
        {
            *label = (row / 40 % 2) as u32;
            *feature += 1.7 * f64::from(*label);
        }
        let schedule = sample.schedule(delay, |row| row % 7 > 0);
        let votes = sample.play(&mut sample.driver(spec), &schedule).probabilities;
        let scored = votes.chunks(2).zip(&sample.labels).skip(2000);
        let right = scored.filter(|&(vote, &label)| predicted_class(vote) == label as usize);
        right.count() as f64 / 2000.0
    }

    #[test]
    fn it_learns_whom_to_trust_at_the_delay_of_the_labels() {
        let [arrival, fresh] = ["arrival", "fresh"]
            .map(|votes| format!("smile_max(pool=[no_change, nb], votes={votes})"));
        assert!(accuracy(&arrival, 0) > 0.95 && accuracy(&arrival, 0) == accuracy(&fresh, 0));
        // A label that is one run old is the wrong one, which only the votes at arrival show.
        assert!(accuracy(&arrival, 40) > 0.77 && accuracy(&fresh, 40) < 0.3);
    }

    #[test]
    fn with_no_delay_the_votes_at_arrival_are_the_fresh_ones_even_if_rows_repeat() {
        let value = |rng: &mut Rng, row, label, _| ((label + row / 1000) % 2 + rng.below(2)) as f64;
        let sample = Sample::new(Schema::numeric(1, 2), 4000, value);
        let [arrival, fresh] = ["arrival", "fresh"].map(|votes| {
            let spec = format!("smile_max(pool=[no_change, nb, context(base=nb)], votes={votes})");
            sample.run_late(&spec, 0, 0.05)
        });
        assert!(arrival == fresh);
    }

    #[test]
    fn the_effort_sets_only_the_defaults() {
        let parse = |spec| Registry::builtin().parse(spec).unwrap();
        let [normal, high, own] =
            ["smile_max", "smile_max(effort=high)", "smile_max(effort=high, pool=[nb])"].map(parse);
        assert!(high.nested_list("pool").len() > normal.nested_list("pool").len());
        assert_eq!(own.nested_list("pool"), [&parse("nb")]);
        assert_eq!(Registry::builtin().set(&normal, "effort", "high").unwrap(), high);
    }

    #[test]
    fn its_members_hear_of_each_arrival() {
        // With no drift the lone member keeps a weight, and so decides.
        let value = |rng: &mut Rng, _, label, _| label as f64 + 0.5 * rng.normal();
        let sample = Sample::new(Schema::numeric(2, 3), 300, value);
        let [alone, member] = ["context(base=nb)", "smile_max(pool=[context(base=nb)])"]
            .map(|spec| sample.run_late(spec, 20, 1.0))
            .map(|votes| Vec::from_iter(votes.chunks(3).map(predicted_class)));
        assert_eq!(alone, member);
    }
}
