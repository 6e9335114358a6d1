//! `context` shows its base how each numeric feature stands against the rows just before.
//!
//! It keeps exponential moving averages of each numeric feature, and appends the feature's offset
//! from each average to the row. The averages need no labels, so they are up to date however late
//! the labels are. A late label is learned with the offsets that its row had on arrival.

use std::io;

use serde::{Deserialize, Serialize};

use super::pending::PendingRows;
use crate::contract::{Wrapped, Wrapper};
use crate::kernel::with_scratch;
use crate::{
    Feature, Learner, Method, Param, Row, RowEvent, Schema, Setup, Spec, StateReader, StateWriter,
};

pub(crate) fn method() -> Method {
    let summary = "One learner that also sees each numeric feature less its moving averages.";
    let spans = "An average for each: a new row has the weight 1 / span in it.";
    Method::new("context", summary, build)
        .params([
            Param::nested("base", "mlp", "The learner."),
            Param::integer("spans", 1, 1..=1_000_000, spans).list(1..=8).default("[3, 30]"),
        ])
        .deterministic()
        .revision(1)
        .with_arrivals(true)
        .check(check)
        .footprint(|setup| {
            let schema = Averages::new(setup).widen_schema(setup.schema);
            setup.member_footprint(setup.spec.nested("base"), &schema).holding(1, schema.width())
        })
}

/// Refuses one `context` inside another, since each level would multiply the features.
fn check(spec: &Spec) -> Result<(), String> {
    match spec.nested("base").parts().iter().any(|part| part.name() == "context") {
        true => Err("its base has a `context` already; give that one more `spans`".into()),
        false => Ok(()),
    }
}

fn build(setup: &Setup<'_>) -> Wrapped<Context> {
    let averages = Averages::new(setup);
    let base = setup.member(setup.spec.nested("base"), &averages.widen_schema(setup.schema), 0);
    Wrapped { base, wrapper: Context::new(averages) }
}

#[derive(Clone)]
struct Context {
    /// The averages over the rows that were learned without a note from their arrival. With labels
    /// at once, that is every row.
    learned: Averages,
    /// The averages over the rows that have arrived, from the first late or missing label on.
    arrived: Option<Averages>,
    /// The means that `arrived` had when each pending row arrived.
    pending: PendingRows,
}

/// One average for each span and numeric feature.
#[derive(Clone, Serialize, Deserialize)]
struct Averages(Vec<Average>);

#[derive(Clone, Serialize, Deserialize)]
struct Average {
    feature: usize,
    /// The weight of a new row.
    share: f64,
    /// The mean is NaN until the feature has had a value.
    mean: f64,
}

impl Averages {
    fn new(setup: &Setup<'_>) -> Self {
        let of_span = |span: usize| {
            let new = move |feature| Average { feature, share: 1.0 / span as f64, mean: f64::NAN };
            setup.schema.numeric_positions().map(new)
        };
        Self(setup.spec.integers("spans").into_iter().flat_map(of_span).collect())
    }

    fn widen_schema(&self, schema: &Schema) -> Schema {
        let offsets = vec![Feature::Numeric; self.0.len()];
        Schema::new([schema.features(), &offsets].concat(), schema.classes())
    }

    #[inline]
    fn means(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|average| average.mean)
    }

    fn advance(&mut self, features: &[f64]) {
        for Average { feature, share, mean } in &mut self.0 {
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
    fn new(learned: Averages) -> Self {
        Self { learned, arrived: None, pending: PendingRows::default() }
    }

    /// Calls `work` with the row, followed by its offsets from `means`.
    #[inline]
    fn widen(&self, features: &[f64], means: impl Iterator<Item = f64>, work: impl FnOnce(&[f64])) {
        with_scratch(features.len() + self.learned.0.len(), |wide| {
            let (own, offsets) = wide.split_at_mut(features.len());
            own.copy_from_slice(features);
            for ((offset, average), mean) in offsets.iter_mut().zip(&self.learned.0).zip(means) {
                *offset = features[average.feature] - mean;
            }
            work(wide);
        });
    }

    /// Whether the calls are for a late label, in a run whose arrivals this learner follows.
    #[inline]
    fn has_late_label(&self) -> bool {
        matches!(self.pending.event, RowEvent::Label(_)) && self.arrived.is_some()
    }
}

impl Wrapper for Context {
    #[inline]
    fn with_input(&self, features: &[f64], work: impl FnOnce(&[f64])) {
        if self.has_late_label() {
            return self.with_labelled_input(features, work);
        }
        self.widen(features, self.arrived.as_ref().unwrap_or(&self.learned).means(), work);
    }

    #[inline]
    fn with_labelled_input(&self, features: &[f64], work: impl FnOnce(&[f64])) {
        if !self.has_late_label() {
            self.widen(features, self.learned.means(), work);
        } else if let Some(means) = &self.pending.current {
            self.widen(features, means.iter().copied(), work);
        } else {
            // The row arrived before this learner was made, or while it was switched off.
            self.widen(features, std::iter::repeat(f64::NAN), work);
        }
    }

    fn after_arrival(&mut self, features: &[f64]) {
        if !matches!(self.pending.event, RowEvent::AtOnce(_)) {
            let arrived = self.arrived.get_or_insert_with(|| self.learned.clone());
            self.pending.keep(arrived.means().collect());
            arrived.advance(features);
        }
    }

    fn after_learning(&mut self, _base: &mut Box<dyn Learner>, row: Row<'_>, _vote: &[f64]) {
        if !self.has_late_label() {
            self.learned.advance(row.features);
        }
    }

    fn announce(&mut self, event: RowEvent) {
        self.pending.announce(event);
    }

    fn uses_arrivals(&self) -> bool {
        true
    }

    fn added_bytes(&self) -> usize {
        let averages = (1 + usize::from(self.arrived.is_some())) * size_of_val(&*self.learned.0);
        size_of::<Wrapped<Self>>() + averages + self.pending.heap_bytes()
    }

    fn save(&self, base: &dyn Learner, state: &mut StateWriter<'_>) -> io::Result<()> {
        let late = self.arrived.as_ref().map(|arrived| (arrived, &self.pending));
        state.put(&(&self.learned, late))?;
        base.save(state)
    }

    fn restore(&mut self, base: &mut dyn Learner, state: &mut StateReader<'_>) -> io::Result<()> {
        let (learned, late): (_, Option<(Averages, PendingRows)>) = state.take()?;
        let (arrived, pending) = late.unzip();
        *self = Self { learned, arrived, pending: pending.unwrap_or_default() };
        base.restore(state)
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

    fn learned_rows(run: impl FnOnce(&mut dyn Learner)) -> Vec<String> {
        let scribe = Scribe::default();
        let averages = Averages(vec![Average { feature: 0, share: 0.5, mean: f64::NAN }]);
        run(&mut Wrapped { base: Box::new(scribe.clone()), wrapper: Context::new(averages) });
        scribe.0.lock().unwrap().clone()
    }

    const ROWS: [[f64; 1]; 5] = [[4.0], [8.0], [f64::NAN], [2.0], [8.0]];
    const WIDENED: [&str; 5] =
        ["[4.0, NaN]", "[8.0, 4.0]", "[NaN, NaN]", "[2.0, -4.0]", "[8.0, 4.0]"];

    #[test]
    fn a_row_is_learned_with_its_offset_from_the_rows_before() {
        let at_once =
            learned_rows(|context| ROWS.iter().for_each(|row| context.learn(row, 0, 1.0)));
        assert_eq!(at_once, WIDENED);
    }

    #[test]
    fn a_late_label_gets_the_offset_of_its_own_row_among_equal_rows_and_in_any_order() {
        let rows = [[7.0], [4.0], [8.0], [8.0], [8.0]];
        let late = learned_rows(|context| {
            // The first row arrives unseen.
            for (number, row) in rows.iter().enumerate().skip(1) {
                context.announce(RowEvent::Arrival(number));
                context.predict_on_arrival(row, &mut []);
            }
            for number in [4, 0, 2, 3] {
                context.announce(RowEvent::Label(number));
                context.learn(&rows[number], 0, 1.0);
            }
        });
        assert_eq!(late, ["[8.0, 1.0]", "[7.0, NaN]", "[8.0, 4.0]", "[8.0, 2.0]"]);
    }

    #[test]
    fn late_labels_that_keep_their_order_need_no_announcements() {
        let late = learned_rows(|context| {
            ROWS.iter().for_each(|row| context.predict_on_arrival(row, &mut []));
            ROWS.iter().for_each(|row| context.learn(row, 0, 1.0));
        });
        assert_eq!(late, WIDENED);
    }

    #[test]
    fn one_inside_another_is_refused() {
        let error = Registry::builtin().parse("context(base=ob(base=context))").unwrap_err();
        assert!(error.to_string().contains("more `spans`"), "{error}");
    }
}
