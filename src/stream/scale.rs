//! Rescales numeric features in place. Missing values and nominal features stay as they are.

use super::{ColumnMetadata, Scale};

pub(super) fn rescale(scale: Scale, values: &mut [f64], columns: &[ColumnMetadata]) {
    match scale {
        Scale::None => {}
        Scale::MinMax => {
            let range = |column: &ColumnMetadata| Some((column.min?, column.max? - column.min?));
            apply(values, columns.iter().map(range), |&mut (min, span), value| {
                if span > 0.0 { (value - min) / span } else { 0.0 }
            });
        }
        Scale::Standard => {
            let moments = columns.iter().map(|column| column.is_numeric().then(Moments::default));
            apply(values, moments, Moments::standardise);
        }
    }
}

/// Replaces each value by `scaled(state, value)`. A column whose state is `None` is skipped.
fn apply<S>(
    values: &mut [f64],
    states: impl Iterator<Item = Option<S>>,
    scaled: impl Fn(&mut S, f64) -> f64,
) {
    let mut states: Vec<Option<S>> = states.collect();
    for row in values.chunks_exact_mut(states.len()) {
        for (value, state) in row.iter_mut().zip(&mut states) {
            if let Some(state) = state
                && !value.is_nan()
            {
                *value = scaled(state, *value);
            }
        }
    }
}

/// Welford's running mean and sum of squared deviations.
#[derive(Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    /// Standardises a value by moments that include it, which bounds the result by √count.
    fn standardise(&mut self, value: f64) -> f64 {
        let step = value - self.mean;
        self.count += 1.0;
        self.mean += step / self.count;
        self.squares += step * (value - self.mean);
        let std_dev = (self.squares / self.count).sqrt();
        if std_dev > 0.0 { (value - self.mean) / std_dev } else { 0.0 }
    }
}
