//! Shows a learner how each numeric feature stands against the rows that came just before. It
//! reads no labels, so it is up to date however late they are.

use std::io;

use serde::{Deserialize, Serialize};

use super::unlabelled::Unlabelled;
use crate::kernel::with_scratch;
use crate::{
    Feature, Learner, Method, Param, Schema, Setup, Signal, Spec, StateReader, StateWriter,
};

pub(crate) fn method() -> Method {
    let summary = "One learner that also sees each numeric feature less its moving averages.";
    let spans = "An average for each: a new row has the weight 1 / span in it.";
    Method::new("context", summary, Context::new)
        .params([
            Param::nested("base", "mlp", "The learner."),
            Param::integer("spans", 1, 1..=1_000_000, spans).list(1..=8).default("[3, 30]"),
        ])
        .deterministic()
        .check(check)
        .footprint(|setup| {
            let schema = Averages::new(setup).widen_schema(setup.schema);
            setup.member_footprint(setup.spec.nested("base"), &schema).holding(1, schema.width())
        })
}

/// Each level would multiply the features.
fn check(spec: &Spec) -> Result<(), String> {
    match spec.nested("base").parts().iter().any(|part| part.name() == "context") {
        true => Err("its base has a `context` already; give that one more `spans`".into()),
        false => Ok(()),
    }
}

#[derive(Clone)]
struct Context {
    base: Box<dyn Learner>,
    averages: Averages,
    /// Those rows as the base saw them.
    unlabelled: Unlabelled,
}

/// The feature, the weight of a new row and the mean of each. A mean is NaN until it has a value.
#[derive(Clone, Serialize, Deserialize)]
struct Averages(Vec<(usize, f64, f64)>);

impl Averages {
    fn new(setup: &Setup<'_>) -> Self {
        let of_span = |span: usize| {
            setup.schema.numeric_positions().map(move |at| (at, 1.0 / span as f64, f64::NAN))
        };
        Self(setup.spec.integers("spans").into_iter().flat_map(of_span).collect())
    }

    fn widen_schema(&self, schema: &Schema) -> Schema {
        let offsets = vec![Feature::Numeric; self.0.len()];
        Schema::new([schema.features(), &offsets].concat(), schema.classes())
    }

    /// Lets `work` have the row, followed by its offsets from the averages.
    #[inline]
    fn widen<R>(&self, features: &[f64], work: impl FnOnce(&mut [f64]) -> R) -> R {
        with_scratch(features.len() + self.0.len(), |wide| {
            let (own, offsets) = wide.split_at_mut(features.len());
            own.copy_from_slice(features);
            for (offset, &(feature, _, mean)) in offsets.iter_mut().zip(&self.0) {
                *offset = features[feature] - mean;
            }
            work(wide)
        })
    }

    fn advance(&mut self, features: &[f64]) {
        for (feature, share, mean) in &mut self.0 {
            let value = features[*feature];
            if mean.is_nan() {
                *mean = value;
            } else if !value.is_nan() {
                *mean += *share * (value - *mean);
            }
        }
    }
}

impl Context {
    fn new(setup: &Setup<'_>) -> Self {
        let averages = Averages::new(setup);
        let base = setup.member(setup.spec.nested("base"), &averages.widen_schema(setup.schema), 0);
        Self { base, averages, unlabelled: Unlabelled::default() }
    }
}

impl Learner for Context {
    fn predict(&self, features: &[f64], probabilities: &mut [f64]) {
        self.averages.widen(features, |wide| self.base.predict(wide, probabilities));
    }

    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        let wide = self.averages.widen(features, |wide| wide.to_vec());
        self.base.predict_on_arrival(&wide, probabilities);
        self.unlabelled.push(features, wide);
        self.averages.advance(features);
    }

    fn learn(&mut self, features: &[f64], label: usize, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        if self.unlabelled.is_empty() {
            self.averages.widen(features, |wide| self.base.learn(wide, label, weight));
            self.averages.advance(features);
        } else if let Some(wide) = self.unlabelled.take(features) {
            self.base.learn(&wide, label, weight);
        } else {
            // It arrived unseen, before those that are waiting, so its offsets are unknown.
            self.averages.widen(features, |wide| {
                wide[features.len()..].fill(f64::NAN);
                self.base.learn(wide, label, weight);
            });
        }
    }

    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        if weight <= 0.0 || !self.unlabelled.is_empty() {
            self.predict(features, probabilities);
            return self.learn(features, label, weight);
        }
        self.averages.widen(features, |wide| self.base.step(wide, label, weight, probabilities));
        self.averages.advance(features);
    }

    fn take_alarm(&mut self) -> Option<Signal> {
        self.base.take_alarm()
    }

    fn model_bytes(&self) -> usize {
        let own = size_of_val(&*self.averages.0) + self.unlabelled.heap_bytes();
        size_of::<Self>() + own + self.base.model_bytes()
    }

    fn save(&self, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&(&self.averages, &self.unlabelled))?;
        self.base.save(state)
    }

    fn restore(&mut self, state: &mut StateReader<'_>) -> io::Result<()> {
        (self.averages, self.unlabelled) = state.take()?;
        self.base.restore(state)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use super::*;
    use crate::Registry;

    /// Writes down the rows that it learns.
    #[derive(Clone, Default)]
    struct Scribe(Arc<Mutex<Vec<String>>>);

    impl Learner for Scribe {
        fn predict(&self, _: &[f64], _: &mut [f64]) {}
        fn learn(&mut self, features: &[f64], _: usize, _: f64) {
            self.0.lock().unwrap().push(format!("{features:?}"));
        }
    }

    fn learned_rows(run: impl FnOnce(&mut Context)) -> Vec<String> {
        let (scribe, averages) = (Scribe::default(), Averages(vec![(0, 0.5, f64::NAN)]));
        let base = Box::new(scribe.clone());
        run(&mut Context { base, averages, unlabelled: Unlabelled::default() });
        scribe.0.lock().unwrap().clone()
    }

    #[test]
    fn a_row_is_learned_with_the_offset_that_it_had_on_arrival() {
        let rows = [[4.0], [8.0], [f64::NAN], [2.0], [5.0]];
        let at_once =
            learned_rows(|context| rows.iter().for_each(|row| context.learn(row, 0, 1.0)));
        assert_eq!(
            at_once,
            ["[4.0, NaN]", "[8.0, 4.0]", "[NaN, NaN]", "[2.0, -4.0]", "[5.0, 1.0]"]
        );
        let late = learned_rows(|context| {
            rows.iter().for_each(|row| context.predict_on_arrival(row, &mut []));
            [[7.0], rows[1], rows[4]].iter().for_each(|row| context.learn(row, 0, 1.0));
        });
        assert_eq!(late, ["[7.0, NaN]", "[8.0, 4.0]", "[5.0, 1.0]"]);
    }

    #[test]
    fn one_inside_another_is_refused() {
        let error = Registry::builtin().parse("context(base=ob(base=context))").unwrap_err();
        assert!(error.to_string().contains("more `spans`"), "{error}");
    }
}
