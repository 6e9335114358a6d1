//! `active` chooses the labels that its base gets under a label budget, by the strategies of
//! Žliobaitė, Bifet, Pfahringer and Holmes (2014).
//!
//! A fixed threshold on the base's confidence would spend the budget at the start of the stream,
//! and then ask for nothing. So the threshold falls after each request, and rises after each row
//! that needs none. Requests near the decision boundary miss a drift elsewhere. Against that,
//! `random_uncertainty` blurs the threshold, and `split` spends a part of the budget at random.

use std::io;

use serde::{Deserialize, Serialize};

use crate::contract::{Wrapped, Wrapper};
use crate::random::Rng;
use crate::{Learner, Method, Param, Query, Setup, StateReader, StateWriter};

const STRATEGIES: &[&str] = &["random_uncertainty", "uncertainty", "split", "random"];

pub(crate) fn method() -> Method {
    let summary = "One learner that chooses which labels to ask for, under a `label_budget`.";
    let step = "The share by which the threshold on the confidence moves after each row.";
    let spread = "The standard deviation of the threshold's factor in `random_uncertainty`.";
    let random_share = "The share of the rows that `split` leaves to chance.";
    Method::new("active", summary, build)
        .reference("Žliobaitė et al., 2014")
        .params([
            Param::nested("base", "ht", "The learner."),
            Param::choice("strategy", STRATEGIES, "How it chooses."),
            Param::positive("step", 0.01, 0.5, step),
            Param::real("spread", 1.0, 0.0..=100.0, spread),
            Param::real("random_share", 0.5, 0.0..=1.0, random_share),
        ])
        .random_when(|spec| matches!(spec.choice("strategy"), "random_uncertainty" | "split"))
        .with_queries(true)
        .footprint(|setup| setup.member_footprint(setup.spec.nested("base"), setup.schema))
}

#[derive(Clone, Serialize, Deserialize)]
struct Active {
    strategy: Strategy,
    /// A row is uncertain if its largest probability is below this.
    threshold: f64,
    step: f64,
    rng: Rng,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Strategy {
    Random,
    Uncertainty,
    RandomUncertainty { spread: f64 },
    Split { random_share: f64 },
}

fn build(setup: &Setup<'_>) -> Wrapped<Active> {
    let Setup { spec, schema, seed, .. } = *setup;
    let strategy = match spec.choice("strategy") {
        "random" => Strategy::Random,
        "uncertainty" => Strategy::Uncertainty,
        "split" => Strategy::Split { random_share: spec.real("random_share") },
        _ => Strategy::RandomUncertainty { spread: spec.real("spread") },
    };
    let wrapper = Active { strategy, threshold: 1.0, step: spec.real("step"), rng: Rng::new(seed) };
    Wrapped { base: setup.member(spec.nested("base"), schema, 0), wrapper }
}

impl Active {
    /// Compares the confidence with a multiple of the threshold, and moves the threshold.
    fn is_uncertain(&mut self, probabilities: &[f64], factor: f64) -> bool {
        let confidence = probabilities.iter().copied().fold(0.0, f64::max);
        // A base with no vote needs labels, and says nothing about the right threshold.
        if confidence == 0.0 {
            return true;
        }
        let is_uncertain = confidence < self.threshold * factor;
        let moved = self.threshold * if is_uncertain { 1.0 - self.step } else { 1.0 + self.step };
        self.threshold = moved.min(f64::MAX);
        is_uncertain
    }
}

impl Wrapper for Active {
    const PASSES_BLOCKS: bool = true;

    fn query(&mut self, query: Query<'_>) -> Option<bool> {
        let Query { probabilities, budget, is_affordable, .. } = query;
        Some(match self.strategy {
            // The run then draws the labels, so they are those that every other method gets.
            Strategy::Random => return None,
            _ if !is_affordable => false,
            Strategy::Split { random_share } if self.rng.chance(random_share) => {
                self.rng.chance(budget)
            }
            Strategy::Uncertainty | Strategy::Split { .. } => self.is_uncertain(probabilities, 1.0),
            Strategy::RandomUncertainty { spread } => {
                let factor = 1.0 + spread * self.rng.normal();
                self.is_uncertain(probabilities, factor)
            }
        })
    }

    fn added_bytes(&self) -> usize {
        size_of::<Wrapped<Self>>()
    }

    fn save(&self, base: &dyn Learner, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(self)?;
        base.save(state)
    }

    fn restore(&mut self, base: &mut dyn Learner, state: &mut StateReader<'_>) -> io::Result<()> {
        *self = state.take()?;
        base.restore(state)
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::sample::Sample;
    use crate::{Learner, Query, Schema};

    /// Returns which of the confidences the spec asks about, with a budget of 0.2 to spare or not.
    fn requests(spec: &str, rows: impl IntoIterator<Item = (f64, bool)>) -> Vec<bool> {
        let mut learner: Box<dyn Learner> =
            Sample::new(Schema::numeric(1, 2), 1, |_, _, _, _| 0.0).learner(spec, 1);
        let ask = |(row, (confidence, is_affordable)): (usize, (f64, bool))| {
            let probabilities = &[confidence, confidence.min(1.0 - confidence)];
            learner.query(Query { row, features: &[], probabilities, budget: 0.2, is_affordable })
        };
        rows.into_iter().enumerate().map(ask).collect::<Option<_>>().unwrap()
    }

    #[test]
    fn the_threshold_falls_on_a_request_and_rests_while_there_is_no_budget_or_no_vote() {
        // The threshold goes from 1 to 0.9, 0.81, 0.891 and 0.8019.
        let rows = [(0.95, true), (0.6, false), (0.0, true), (0.85, true), (0.85, true)];
        let rows = rows.into_iter().chain([(0.89, true), (0.802, true)]);
        let expected = [true, false, true, true, false, true, false];
        assert_eq!(requests("active(strategy=uncertainty, step=0.1)", rows), expected);
    }

    #[test]
    fn only_the_randomised_strategies_ask_about_confident_rows() {
        // One row in four is confident. The tolerances are four standard deviations.
        let confident_share = |strategy: &str| {
            let rows = (0..40_000).map(|row| (if row % 4 == 0 { 0.99 } else { 0.6 }, true));
            let asked = requests(&format!("active(strategy={strategy})"), rows);
            asked[4000..].iter().step_by(4).filter(|&&is_asked| is_asked).count() as f64 / 9000.0
        };
        assert_eq!(confident_share("uncertainty"), 0.0);
        assert!((confident_share("split") - 0.5 * 0.2).abs() < 0.013);
        // Half of all rows are asked about at a threshold of 0.693, and P(Z > 0.99 / 0.693 − 1) = 0.334.
        assert!((confident_share("random_uncertainty") - 0.334).abs() < 0.02);
    }
}
