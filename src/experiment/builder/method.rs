//! A method's keys.

use std::fmt::Display;

use super::values::{checked_seeds, list};
use crate::MethodConfig;
use crate::experiment::keys::{MethodKeys, Sweep};
use crate::experiment::value::{Literal, Placed};

impl MethodConfig {
    /// A method with its parameters, such as `ob(size=10, base=hat)`.
    pub fn new(spec: &str) -> Self {
        Self(MethodKeys { spec: Some(Placed::in_code(spec)), ..MethodKeys::default() })
    }

    /// The name in the results.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.0.name = Some(Placed::in_code(name));
        self
    }

    /// Makes a method for each value of a parameter, such as `size` or `base.grace_period`, and
    /// with several sweeps for each combination. A text is read as a piece of a spec.
    #[must_use]
    pub fn sweep(
        mut self,
        parameter: &str,
        values: impl IntoIterator<Item = impl Display>,
    ) -> Self {
        add_axis(&mut self.0.sweep, parameter, list(values));
        self
    }

    /// Runs the one value, or with several calls the one combination, that scores best on the
    /// [warm-up](crate::Experiment::warm_up) rows.
    #[must_use]
    pub fn tune(mut self, parameter: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        add_axis(&mut self.0.tune, parameter, list(values));
        self
    }

    /// In place of [`Experiment::seeds`](crate::Experiment::seeds).
    #[must_use]
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
        self.0.seeds = checked_seeds(&mut self.0.refusal, seeds);
        self
    }
}

fn add_axis(sweep: &mut Option<Placed<Sweep>>, parameter: &str, values: Placed<Literal>) {
    let Sweep(axes) = &mut sweep.get_or_insert(Placed::in_code(Sweep::default())).value;
    axes.retain(|(earlier, _)| earlier.value != parameter);
    axes.push((Placed::in_code(parameter), values));
}

impl<T: AsRef<str>> From<T> for MethodConfig {
    fn from(spec: T) -> Self {
        Self::new(spec.as_ref())
    }
}
