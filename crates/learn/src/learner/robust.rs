//! `robust` pulls outliers in before its base sees them.
//!
//! One wild value would otherwise swell a running variance for good, and so flatten its feature.
//! Each numeric feature gets a fence around its median, from quantiles of a sample of the stream.
//! Beyond the fence, a value grows only by the logarithm of its distance.

use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::buffer::Buffer;
use crate::contract::{Wrapped, Wrapper};
use crate::kernel::with_scratch;
use crate::{Learner, Method, Param, Row, Setup, StateReader, StateWriter};

/// The most rows in the sample for the fences. A full sample drops every other row.
const SAMPLE_ROWS: usize = 256;
/// The first fences come after this many rows. The base then learns those rows again from scratch.
const FIRST_ROWS: u64 = 16;

pub(crate) fn method() -> Method {
    let summary = "One learner whose numeric inputs grow only by their logarithm beyond a fence.";
    let fence = "The fence's distance from the median, in upper quartiles of that distance.";
    Method::new("robust", summary, build)
        .params([
            Param::nested("base", "mlp", "The learner."),
            Param::positive("fence", 3.0, 1e6, fence),
        ])
        .deterministic()
        .footprint(|setup| {
            let base = setup.member_footprint(setup.spec.nested("base"), setup.schema);
            base.holding(SAMPLE_ROWS, setup.schema.width())
        })
}

#[derive(Clone)]
struct Robust {
    untrained: Arc<dyn Learner>,
    fences: Fences,
}

#[derive(Clone, Serialize, Deserialize)]
struct Fences {
    /// The positions of the numeric features.
    numeric: Vec<usize>,
    medians: Vec<f64>,
    /// The distance from each feature's median to its fence, which is infinite where it has none.
    reaches: Vec<f64>,
    quartiles: f64,
    /// Every `stride`-th of the `rows` so far.
    sample: Buffer,
    stride: u64,
    rows: u64,
    refit_at: u64,
}

impl Fences {
    fn learn(&mut self, row: Row<'_>) {
        if self.rows.is_multiple_of(self.stride) {
            self.sample.push(row);
        }
        self.rows += 1;
        if self.rows == self.refit_at {
            self.refit_at += self.rows / 4;
            self.refit();
        }
        if self.sample.len() == SAMPLE_ROWS {
            let full = self.sample.clone();
            self.sample.clear();
            full.block().rows().step_by(2).for_each(|row| self.sample.push(row));
            self.stride *= 2;
        }
    }

    fn refit(&mut self) {
        for &feature in &self.numeric {
            let column = self.sample.block().rows().map(|row| row.features[feature]);
            let mut values = Vec::from_iter(column.filter(|value| !value.is_nan()));
            let Some(median) = quantile(&mut values, 0.5) else { continue };
            // A feature that is mostly one value is measured by its other values.
            values.retain(|&value| value != median);
            values.iter_mut().for_each(|value| *value = (*value - median).abs());
            self.medians[feature] = median;
            self.reaches[feature] =
                quantile(&mut values, 0.75).map_or(f64::INFINITY, |spread| self.quartiles * spread);
        }
    }

    /// Calls `work` with the row, its outliers pulled in.
    #[inline]
    fn pull_in<R>(&self, features: &[f64], work: impl FnOnce(&[f64]) -> R) -> R {
        let fences = || self.medians.iter().zip(&self.reaches);
        let is_out =
            |(value, (median, reach)): (&f64, (&f64, &f64))| (value - median).abs() > *reach;
        if !features.iter().zip(fences()).fold(false, |any, one| any | is_out(one)) {
            return work(features);
        }
        with_scratch(features.len(), |pulled| {
            for (out, one @ (value, (median, reach))) in
                pulled.iter_mut().zip(features.iter().zip(fences()))
            {
                *out = *value;
                if is_out(one) {
                    let beyond = libm::log(((value - median).abs() / reach).min(f64::MAX));
                    *out = median + (reach * (1.0 + beyond)).copysign(value - median);
                }
            }
            work(pulled)
        })
    }
}

fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let at = (share * values.len().checked_sub(1)? as f64) as usize;
    Some(*values.select_nth_unstable_by(at, f64::total_cmp).1)
}

fn build(setup: &Setup<'_>) -> Wrapped<Robust> {
    let width = setup.schema.width();
    let base = setup.member(setup.spec.nested("base"), setup.schema, 0);
    let fences = Fences {
        numeric: setup.schema.numeric_positions().collect(),
        medians: vec![0.0; width],
        reaches: vec![f64::INFINITY; width],
        quartiles: setup.spec.real("fence"),
        sample: Buffer::new(width),
        stride: 1,
        rows: 0,
        refit_at: FIRST_ROWS,
    };
    Wrapped { wrapper: Robust { untrained: base.clone().into(), fences }, base }
}

impl Wrapper for Robust {
    #[inline]
    fn with_input(&self, features: &[f64], work: impl FnOnce(&[f64])) {
        self.fences.pull_in(features, work);
    }

    fn after_learning(&mut self, base: &mut Box<dyn Learner>, row: Row<'_>, _vote: &[f64]) {
        let Self { untrained, fences } = self;
        fences.learn(row);
        if fences.rows == FIRST_ROWS {
            *base = dyn_clone::clone_box(&**untrained);
            for row in fences.sample.block().rows() {
                fences.pull_in(row.features, |pulled| base.learn(pulled, row.label, row.weight));
            }
        }
    }

    fn added_bytes(&self) -> usize {
        let Fences { numeric, medians, sample, .. } = &self.fences;
        let fences = size_of_val(&**numeric) + 2 * size_of_val(&**medians) + sample.heap_bytes();
        size_of::<Wrapped<Self>>() + fences
    }

    fn save(&self, base: &dyn Learner, state: &mut StateWriter<'_>) -> io::Result<()> {
        state.put(&self.fences)?;
        base.save(state)
    }

    fn restore(&mut self, base: &mut dyn Learner, state: &mut StateReader<'_>) -> io::Result<()> {
        self.fences = state.take()?;
        base.restore(state)
    }
}

#[cfg(test)]
mod tests {
    use crate::Schema;
    use crate::tests::sample::Sample;

    #[test]
    fn one_wild_value_ruins_a_network_unless_it_is_pulled_in() {
        for wild_row in [0, 5, 300] {
            let sample = Sample::new(Schema::numeric(1, 2), 1500, |rng, row, label, _| {
                if row == wild_row { 1e9 } else { label as f64 + 0.2 * rng.normal() }
            });
            let [plain, robust] =
                ["mlp", "robust(base=mlp)"].map(|spec| sample.accuracy_from(spec, 1000));
            assert!(plain < 0.7 && robust > 0.95, "{wild_row}: {plain} and {robust}");
        }
    }
}
