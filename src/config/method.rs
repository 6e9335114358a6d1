//! A method's keys, and their setters.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::setting::{Count, Rejected, Table, accept, number, texts};

/// One of an [`Experiment`](crate::Experiment)'s methods, or a sweep of them. A text stands for its
/// spec alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, expecting = "a table with a `spec`")]
pub struct MethodConfig {
    pub(crate) name: Option<String>,
    pub(crate) spec: Option<String>,
    /// Lists of values by parameter. Only the parameter knows what type its values have.
    pub(crate) sweep: Table,
    pub(crate) tune: Table,
    pub(crate) seeds: Option<Vec<Count>>,
    #[serde(skip)]
    pub(crate) rejected: Option<Rejected>,
}

impl MethodConfig {
    /// A method with its parameters, such as `ob(size=10, base=hat)`.
    pub fn new(spec: &str) -> Self {
        Self { spec: Some(spec.to_owned()), ..Self::default() }
    }

    /// The name in the results.
    #[must_use]
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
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
        self.sweep.remove(parameter);
        self.sweep.insert(parameter.to_owned(), texts(values).into());
        self
    }

    /// Runs the one value, or with several calls the one combination, that scores best on the
    /// [warm-up](crate::Experiment::warm_up) rows.
    #[must_use]
    pub fn tune(mut self, parameter: &str, values: impl IntoIterator<Item = impl Display>) -> Self {
        self.tune.remove(parameter);
        self.tune.insert(parameter.to_owned(), texts(values).into());
        self
    }

    /// The seeds of this method, in place of [`Experiment::seeds`](crate::Experiment::seeds).
    #[must_use]
    pub fn seeds(mut self, seeds: impl IntoIterator<Item = u64>) -> Self {
        let accepted = |seed| accept(&mut self.rejected, "seeds", number(seed));
        self.seeds = seeds.into_iter().map(accepted).collect();
        self
    }
}

impl<T: AsRef<str>> From<T> for MethodConfig {
    fn from(spec: T) -> Self {
        Self::new(spec.as_ref())
    }
}
