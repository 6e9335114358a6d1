//! How a metric is declared.

use std::sync::Arc;

use super::mean::Mean;
use super::{Derive, Direction, MetricInfo, Prediction, Scorer, Unit};
use crate::{Schema, Window};

type Build = dyn Fn(&Schema) -> Box<dyn Scorer> + Send + Sync;

/// A measure of how well a stream was predicted. Once it is in a [`Registry`](crate::Registry), it
/// is a column of every run, and reports rank by it.
///
/// ```
/// use smile_bench::{Direction, Experiment, Metric, Registry};
///
/// let mut registry = Registry::builtin();
/// let error = Metric::mean("error_rate", Direction::LowerIsBetter, |row| {
///     f64::from(row.class != row.label)
/// });
/// registry.register_metric(error.label("Error rate").percent());
///
/// let experiment = Experiment::new("errors").dataset("sea(rows=1000)").method("nb");
/// let results = smile_bench::run(&experiment, &registry, &mut ())?;
/// let run = &results.runs()[0];
/// assert_eq!(run.score("error_rate"), Some((run.rows - run.correct) as f64 / 1000.0));
/// # Ok::<(), smile_bench::Error>(())
/// ```
#[derive(Clone)]
pub struct Metric {
    pub(crate) info: MetricInfo,
    /// Makes the scorer that follows the rows. A derived metric and a Python metric have none.
    pub(crate) build: Option<Arc<Build>>,
}

impl Metric {
    /// A metric whose scorers come from `build`. Its name has ASCII letters, digits and `_`.
    pub fn new<S: Scorer>(
        name: &str,
        direction: Direction,
        build: impl Fn(&Schema) -> S + Send + Sync + 'static,
    ) -> Self {
        let info = MetricInfo { is_own: true, ..MetricInfo::new(name, direction) };
        Self { info, build: Some(Arc::new(move |schema| Box::new(build(schema)))) }
    }

    /// A metric that a Python worker scores, with the hash of its code.
    #[doc(hidden)]
    pub fn python(name: &str, direction: Direction, digest: &str) -> Self {
        let digest = Some(digest.to_owned());
        let info = MetricInfo { is_own: true, digest, ..MetricInfo::new(name, direction) };
        Self { info, build: None }.windowed()
    }

    /// A metric that is worked out from a job's stored outcome, and not row by row.
    pub(super) fn derived(name: &str, direction: Direction, derive: Derive) -> Self {
        let info = MetricInfo { derive: Some(derive), ..MetricInfo::new(name, direction) };
        Self { info, build: None }
    }

    /// A metric that is the mean of a number for each row.
    pub fn mean(
        name: &str,
        direction: Direction,
        of_row: impl Fn(Prediction<'_>) -> f64 + Clone + Send + Sync + 'static,
    ) -> Self {
        let blank = Mean { of_row, so_far: Window::default(), window: Window::default() };
        Self::new(name, direction, move |_| blank.clone()).windowed()
    }

    /// Asks for [`Prediction::probabilities`]. A method that gives only classes then has no score.
    #[must_use]
    pub fn needs_probabilities(mut self) -> Self {
        self.info.needs_probabilities = true;
        self
    }

    /// Says that the scorer implements [`Scorer::end_window`], which gives the metric a curve.
    #[must_use]
    pub fn windowed(mut self) -> Self {
        self.info.is_windowed = true;
        self
    }

    /// Sets what tables and figures call the metric, in place of its name.
    #[must_use]
    pub fn label(mut self, label: &str) -> Self {
        label.clone_into(&mut self.info.label);
        self
    }

    /// Shows the score, which is a fraction, as a percentage.
    #[must_use]
    pub fn percent(self) -> Self {
        self.unit(Unit::Fraction)
    }

    /// Sets the revision of the metric's code, which starts at 0. Raise it after a change, and the
    /// jobs that have no score of the new revision are computed again.
    #[must_use]
    pub fn revision(mut self, revision: u32) -> Self {
        self.info.revision = revision;
        self
    }

    pub(super) fn unit(mut self, unit: Unit) -> Self {
        self.info.unit = unit;
        self
    }

    pub(super) fn needs_changes(mut self) -> Self {
        self.info.needs_changes = true;
        self
    }

    pub(super) fn needs_alarms(mut self) -> Self {
        self.info.needs_alarms = true;
        self
    }

    pub(super) fn heading(mut self, heading: &str) -> Self {
        self.info.heading = Some(heading.to_owned());
        self
    }

    pub(super) fn builtin(mut self) -> Self {
        self.info.is_own = false;
        self
    }
}
