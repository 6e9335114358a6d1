//! The keys that shape the report and change no result.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::setting::{Value, keyword, real, setting};

/// What the experiment asks of its report.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ReportConfig {
    /// The metrics that get tables and figures. The first leads. An empty list means the accuracy.
    pub metrics: Vec<String>,
    /// The method that the others are tested against.
    pub control: Option<String>,
    pub post_hoc: PostHoc,
    pub width: Width,
    /// Accuracies from the literature, by dataset and then by method.
    pub published: BTreeMap<String, BTreeMap<String, Percentage>>,
    /// With no tables, one table ranks the whole grid.
    pub tables: Vec<TableConfig>,
}

/// The setters of these keys, for [`Experiment`](crate::Experiment).
macro_rules! report_setters {
    () => {
        /// The metrics that get tables and figures. The first one leads, and decides any tuning.
        #[must_use]
        pub fn metrics(mut self, names: impl IntoIterator<Item = impl Display>) -> Self {
            self.config.report.metrics = texts(names);
            self
        }

        /// The method that the report tests the others against.
        #[must_use]
        pub fn control(mut self, method: &str) -> Self {
            self.config.report.control = Some(method.to_owned());
            self
        }

        /// The test that joins methods in the critical-difference diagram: `nemenyi` or `wilcoxon`.
        #[must_use]
        pub fn post_hoc(mut self, test: &str) -> Self {
            self.config.report.post_hoc =
                accept(&mut self.rejected, "post_hoc", test).unwrap_or_default();
            self
        }

        /// The room for the report's tables and figures in a two-column paper: `column` or `page`.
        #[must_use]
        pub fn width(mut self, width: &str) -> Self {
            self.config.report.width =
                accept(&mut self.rejected, "width", width).unwrap_or_default();
            self
        }

        /// An accuracy from the literature, in percent, for the report to show beside ours.
        #[must_use]
        pub fn published(mut self, dataset: &str, method: &str, percent: f64) -> Self {
            if let Some(percent) = accept(&mut self.rejected, "published", percent) {
                let figures = self.config.report.published.entry(dataset.to_owned()).or_default();
                figures.insert(method.to_owned(), percent);
            }
            self
        }

        /// Adds a table in which these methods, or sweeps, are ranked only against each other.
        #[must_use]
        pub fn table(self, name: &str, methods: impl IntoIterator<Item = impl Display>) -> Self {
            self.table_on(name, methods, [""; 0])
        }

        /// Adds a table of these methods on only these datasets. With no methods, it has them all.
        #[must_use]
        pub fn table_on(
            mut self,
            name: &str,
            methods: impl IntoIterator<Item = impl Display>,
            datasets: impl IntoIterator<Item = impl Display>,
        ) -> Self {
            let table = TableConfig {
                name: name.to_owned(),
                methods: texts(methods),
                datasets: texts(datasets),
            };
            self.config.report.tables.push(table);
            self
        }
    };
}
pub(super) use report_setters;

/// Methods and datasets that get a table of their own, and are ranked only among themselves.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, expecting = "a table with a `name`, and `methods` or `datasets`")]
pub(crate) struct TableConfig {
    pub name: String,
    /// The methods or sweep families in its columns, in order. An empty list means all.
    pub methods: Vec<String>,
    /// The datasets in its rows, in order. An empty list means all.
    pub datasets: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Percentage(pub f64);

setting!(Percentage, "an accuracy in percent, above 1 and at most 100, such as 70.8", |value| {
    // A figure of 1 or less is far more likely a fraction than so bad an accuracy.
    real(value).filter(|&percent| percent > 1.0 && percent <= 100.0).map(Percentage)
});

/// The test whose ties the bars of a critical-difference diagram show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "Value")]
pub(crate) enum PostHoc {
    #[default]
    Nemenyi,
    /// Wilcoxon's signed-rank test, with Holm's correction over all pairs.
    Wilcoxon,
}

setting!(PostHoc, "nemenyi or wilcoxon", |value| match &*keyword(value)? {
    "nemenyi" => Some(PostHoc::Nemenyi),
    "wilcoxon" => Some(PostHoc::Wilcoxon),
    _ => None,
});

/// The room that tables and figures have in a two-column paper.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", try_from = "Value")]
pub(crate) enum Width {
    Column,
    #[default]
    Page,
}

setting!(Width, "column or page", |value| match &*keyword(value)? {
    "column" => Some(Width::Column),
    "page" => Some(Width::Page),
    _ => None,
});
