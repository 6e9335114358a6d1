//! The methods of [`Results`] that load, rank and report.

use std::path::Path;

use smile_learn::internal::did_you_mean;

use super::ranking::Ranking;
use super::scores::RunGrid;
use super::{Options, Report, ReportChoices};
use crate::config::Curves;
use crate::store::Folder;
use crate::words::{self, Wording};
use crate::{Error, Results};

/// One method's standing by one metric: a row of `ranks.parquet`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rank {
    /// The method's name.
    pub method: String,
    /// The mean rank over the ranked datasets. On each, the best mean over seeds has rank 1.
    pub mean_rank: f64,
    /// The mean score over the ranked datasets.
    pub mean_score: f64,
    /// How many datasets are ranked: those on which every ranked method has a score. Copies of one
    /// stream count once, here and in both means.
    pub datasets: usize,
    /// Whether a higher score ranks better.
    pub higher_is_better: bool,
    /// The values that the experiment's lists of protocol keys gave these datasets, such as
    /// `label_budget=0.1`.
    pub listed: Option<String>,
}

impl Results {
    /// Loads the results of a folder's present grid. The folder may be from an earlier release.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Folder::at(folder.as_ref()).load(Curves::Whole)?)
    }

    /// Loads the results as [`load`](Self::load) does, but leaves very many points of curves in the
    /// folder.
    pub(crate) fn load_bounded(folder: &Path) -> Result<Self, Error> {
        Ok(Folder::at(folder).load(Curves::Bounded)?)
    }

    /// Ranks the methods by one of the [`metrics`](Self::metrics), the best first. A method with a
    /// score on half of the datasets or fewer is left out. Each of the listed values of the protocol
    /// has a ranking of its own, and these follow each other.
    pub fn ranks(&self, metric: &str) -> Result<Vec<Rank>, Error> {
        let options = self.options(&[metric])?;
        let grid = RunGrid::new(self);
        let scores = grid.scores(&options.metrics[0]);
        let mut ranks = Vec::new();
        for subset in grid.by_listed() {
            let ranking = Ranking::new(scores.select(&subset), &options);
            ranks.extend(ranking.order.iter().filter_map(|&column| {
                Some(Rank {
                    method: ranking.name(column).to_owned(),
                    mean_rank: ranking.ranks.mean(column),
                    mean_score: ranking.mean_score(ranking.methods[column])?,
                    datasets: ranking.streams.len(),
                    higher_is_better: !ranking.scores.measure.lower_is_better,
                    listed: ranking.scores.shared_values().map(str::to_owned),
                })
            }));
        }
        Ok(ranks)
    }

    /// The tables by one metric and the findings of the tests, for a terminal that is `width`
    /// columns wide.
    pub fn summary(&self, metric: &str, width: usize) -> Result<String, Error> {
        Ok(Report::new(self, &self.options(&[metric])?).summary(width))
    }

    /// Writes the Parquet tables into a folder, and the report by one metric.
    pub fn write_report(&self, folder: impl AsRef<Path>, metric: &str) -> Result<(), Error> {
        let options = self.options(&[metric])?;
        self.write_tables(folder.as_ref())?;
        Ok(Report::new(self, &options).write(folder.as_ref())?)
    }

    /// The result of [`options`](Self::options), with the user's other `choices` applied.
    pub(crate) fn chosen_options(
        &self,
        metrics: &[String],
        choices: ReportChoices,
        wording: Wording,
    ) -> Result<Options, Error> {
        let methods = self.plan.methods.iter().map(|method| &*method.name);
        self.options(metrics)?.with(choices, methods, wording).map_err(Error::input)
    }

    /// The experiment's report options. Any `metrics`, given in any letter case, replace the
    /// experiment's own.
    pub(crate) fn options(&self, metrics: &[impl AsRef<str>]) -> Result<Options, Error> {
        let mut named: Vec<String> = Vec::new();
        for metric in metrics.iter().map(AsRef::as_ref) {
            let Some(&known) = words::named(self.metrics(), |name| name, metric).first() else {
                let hint = did_you_mean(metric, self.metrics());
                return Err(Error::input(format!("the results have no metric `{metric}`; {hint}")));
            };
            if named.iter().all(|name| name != known) {
                named.push(known.to_owned());
            }
        }
        let options = Options::of(self);
        Ok(if named.is_empty() { options } else { Options { metrics: named, ..options } })
    }
}
