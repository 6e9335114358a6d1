//! Leveraging Bagging (Bifet, Holmes and Pfahringer, 2010) and online bagging with ADWIN (Bifet et
//! al., 2009).
//!
//! Both are online bagging with a drift detector on each member's errors. When any detector reports
//! a rise, the member with the highest error starts afresh. Leveraging Bagging draws Poisson
//! weights of mean 6 in place of 1, so that its members learn faster and differ more.

use std::io;
use std::sync::Arc;

use super::bagging::{Resampler, lambda_param};
use super::members::{Members, detect_param, detects_after, forward_to_members};
use super::voting::{Ballots, sum_votes};
use crate::contract::Vote;
use crate::detector::ErrorMonitor;
use crate::kernel::with_scratch;
use crate::learner::generator;
use crate::{
    Learner, Method, Param, Row, Setup, Signal, StateReader, StateWriter, predicted_class,
};

pub(crate) fn method() -> Method {
    let summary = "Leveraging Bagging: when a member's error rises, the worst one starts afresh.";
    leveraging("lb", summary, 30, 6.0).reference("Bifet, Holmes and Pfahringer, 2010")
}

pub(crate) fn adwin_bagging() -> Method {
    let summary = "Online bagging with ADWIN: `lb` with other defaults.";
    leveraging("ob_adwin", summary, 10, 1.0).reference("Bifet et al., 2009")
}

fn leveraging(name: &'static str, summary: &'static str, size: usize, lambda: f64) -> Method {
    Method::new(name, summary, Leveraging::new)
        .params(Members::params(size, "ht"))
        .params([
            lambda_param(lambda),
            Param::detector("detector", "adwin", "Watches each member's error."),
            detect_param().default("after"),
            generator::param().previously("xoshiro"),
        ])
        // Heavier rows make the members grow faster.
        .footprint(|setup| Members::footprint(setup).times(1.2 + 0.3 * setup.spec.real("lambda")))
}

#[derive(Clone)]
struct Leveraging {
    members: Members,
    detectors: Vec<ErrorMonitor>,
    weights: Resampler,
    ballots: Ballots,
    /// The members and a detector as they began.
    untrained: Arc<(Members, ErrorMonitor)>,
    classes: usize,
    detect_after: bool,
    alarm: Signal,
}

impl Leveraging {
    fn new(setup: &Setup<'_>) -> Self {
        let (members, detector) = (Members::new(setup), ErrorMonitor::new(setup, "detector"));
        Self {
            members: members.clone(),
            detectors: vec![detector.clone(); members.0.len()],
            weights: Resampler::new(setup.spec.real("lambda"), generator::seeded(setup)),
            ballots: Ballots::new(members.0.len(), setup.schema.classes()),
            untrained: Arc::new((members, detector)),
            classes: setup.schema.classes(),
            detect_after: detects_after(setup.spec),
            alarm: Signal::Quiet,
        }
    }

    fn combine(&self, probabilities: &mut [f64], vote: impl FnMut(usize, &mut [f64])) {
        sum_votes(0..self.members.0.len(), probabilities, vote);
    }

    fn restart_worst(&mut self) {
        let errors: Vec<f64> =
            self.detectors.iter().map(|detector| detector.window().mean()).collect();
        let worst = predicted_class(&errors);
        self.members.0[worst] = self.untrained.0.0[worst].clone();
        self.detectors[worst] = self.untrained.1.clone();
    }
}

impl Learner for Leveraging {
    forward_to_members!();

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        with_scratch(self.classes, |scratch| self.step(features, label, weight, scratch));
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        let mut rose = false;
        let members = self.members.0.iter_mut().zip(&mut self.detectors);
        for (at, (member, detector)) in members.enumerate() {
            let sampled = self.weights.draw(weight);
            let wrong = self.ballots.cast(at, |scores| {
                if self.detect_after && weight > 0.0 {
                    return member
                        .step_and_recheck(Row { features, label, weight: sampled }, scores);
                }
                member.step(features, label, sampled, scores);
                (Vote::Probabilities, predicted_class(scores) != label)
            });
            rose |= weight > 0.0 && detector.error_rose(wrong);
        }
        sum_votes(0..self.members.0.len(), probabilities, self.ballots.finish());
        if rose {
            self.restart_worst();
            self.alarm = Signal::Drift;
        }
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        let members = self.members.0.iter_mut().filter_map(|member| member.take_alarm());
        self.untrained.1.take(&mut self.alarm).max(members.max())
    }

    fn model_bytes(&self) -> usize {
        let detectors = self.detectors.iter().map(ErrorMonitor::heap_bytes).sum::<usize>();
        size_of::<Self>() + self.members.bytes() + size_of_val(&*self.detectors) + detectors
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        self.members.save(&self.weights, state)?;
        self.detectors.iter().try_for_each(|detector| detector.save(state))
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        self.weights = self.members.restore(state)?;
        for detector in &mut self.detectors {
            *detector = self.untrained.1.restored(state)?;
        }
        Ok(())
    }
}
