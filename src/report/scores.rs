//! A datasets × methods grid of one measure, with each cell's seeds.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::listed;
use super::measure::Measure;
use super::subset::Subset;
use crate::metric::{ACCURACY, MetricInfo};
use crate::plan::{Implementation, Plan};
use crate::stats;
use crate::store::{Results, Run};

/// The scores of one method on one dataset.
#[derive(Clone, Debug, Default)]
pub(super) struct SeedScores {
    /// The score of each seed that gave one.
    pub values: Vec<f64>,
    /// How many seeds failed.
    pub failed: usize,
    /// How many seeds have not run.
    pub absent: usize,
    /// How many seeds ran, but have no value for this measure.
    pub undefined: usize,
    pub published: Option<f64>,
}

impl SeedScores {
    pub(super) fn mean(&self) -> Option<f64> {
        stats::mean(self.values.iter().copied())
    }

    pub(super) fn std_dev(&self) -> Option<f64> {
        stats::std_dev(&self.values)
    }

    pub(super) fn difference(&self) -> Option<f64> {
        Some(self.mean()? - self.published?)
    }

    pub(super) fn seeds_wanted(&self) -> usize {
        self.values.len() + self.failed + self.absent + self.undefined
    }

    /// Whether the mean rests on only some of the seeds.
    pub(super) fn is_partial(&self) -> bool {
        (1..self.seeds_wanted()).contains(&self.values.len())
    }

    pub(super) fn status(&self) -> &'static str {
        match self {
            _ if self.is_partial() => "partial",
            _ if !self.values.is_empty() => "ok",
            Self { failed: 1.., .. } => "failed",
            Self { undefined: 1.., .. } => "undefined",
            _ => "absent",
        }
    }
}

/// Every seed's score in all the cells.
pub(super) fn all_values(cells: &[Vec<SeedScores>]) -> Vec<f64> {
    cells.iter().flatten().flat_map(|cell| &cell.values).copied().collect()
}

#[derive(Clone, Debug)]
pub(crate) struct Scores {
    pub(super) measure: Measure,
    pub(super) datasets: Vec<String>,
    /// An id for each dataset, which the copies of one stream share.
    pub(super) origins: Vec<String>,
    /// The values that lists of protocol keys gave each dataset. Only datasets with the same values
    /// are ranked together.
    pub(super) listed: Vec<String>,
    pub(crate) methods: Vec<String>,
    /// Each method's implementation, if the measure is a cost and the method has run.
    pub(super) implementations: Vec<Option<Implementation>>,
    /// The cells, by dataset and then by method.
    pub(super) cells: Vec<Vec<SeedScores>>,
}

impl Scores {
    /// The subset's scores. Its title has its listed values, so the datasets' names lose them.
    pub(super) fn select(&self, Subset { datasets, methods, listed, .. }: &Subset) -> Self {
        let suffix = format!(" ({listed})");
        let name = |name: &String| match name.strip_suffix(&suffix) {
            Some(family) if !listed.is_empty() => family.to_owned(),
            _ => name.clone(),
        };
        let pick = |&d: &usize| methods.iter().map(|&m| self.cells[d][m].clone()).collect();
        Self {
            measure: self.measure.clone(),
            datasets: datasets.iter().map(|&d| name(&self.datasets[d])).collect(),
            listed: datasets.iter().map(|&d| self.listed[d].clone()).collect(),
            origins: datasets.iter().map(|&d| self.origins[d].clone()).collect(),
            methods: methods.iter().map(|&m| self.methods[m].clone()).collect(),
            implementations: methods.iter().map(|&m| self.implementations[m]).collect(),
            cells: datasets.iter().map(pick).collect(),
        }
    }

    /// The listed values of a selection whose datasets all have the same, if they have any.
    pub(super) fn shared_values(&self) -> Option<&str> {
        self.listed.first().map(String::as_str).filter(|values| !values.is_empty())
    }

    pub(super) fn mixes_implementations(&self) -> bool {
        Implementation::are_mixed(self.implementations.iter().flatten().copied())
    }

    /// The method's name. Among the costs of mixed implementations, it is marked unless the method
    /// is built in.
    pub(super) fn label(&self, method: usize) -> String {
        let name = &self.methods[method];
        match self.implementations[method] {
            Some(kind) if kind != Implementation::BuiltIn && self.mixes_implementations() => {
                format!("{name} [{}]", kind.name())
            }
            _ => name.clone(),
        }
    }

    pub(super) fn any(&self, test: impl Fn(&SeedScores) -> bool) -> bool {
        self.cells.iter().flatten().any(test)
    }

    /// Sorts the `methods` that have a score on the dataset, the best first.
    pub(super) fn best_first(&self, dataset: usize, methods: &[usize]) -> Vec<usize> {
        let scored = |&method: &usize| Some((self.oriented_mean(dataset, method)?, method));
        let mut scored: Vec<(f64, usize)> = methods.iter().filter_map(scored).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, method)| method).collect()
    }

    /// Every method, with the best on the dataset first and those without a score last.
    pub(super) fn all_best_first(&self, dataset: usize) -> Vec<usize> {
        let all = Vec::from_iter(0..self.methods.len());
        let unscored = all.iter().filter(|&&m| self.cells[dataset][m].values.is_empty());
        self.best_first(dataset, &all).iter().chain(unscored).copied().collect()
    }

    /// The mean over seeds, negated where lower is better, so that a higher value is always better.
    pub(super) fn oriented_mean(&self, dataset: usize, method: usize) -> Option<f64> {
        let mean = self.cells[dataset][method].mean()?;
        Some(if self.measure.lower_is_better { -mean } else { mean })
    }
}

/// An experiment's runs, sorted into cells.
pub(super) struct RunGrid<'a> {
    pub results: &'a Results,
    pub origins: Vec<String>,
    /// Each dataset's listed values.
    pub listed: Vec<String>,
    /// The plan, with names that lack the listed values.
    pub plain: Cow<'a, Plan>,
    runs: BTreeMap<(&'a str, &'a str), Vec<&'a Run>>,
}

impl<'a> RunGrid<'a> {
    pub(super) fn new(results: &'a Results) -> Self {
        let mut runs: BTreeMap<_, Vec<&Run>> = BTreeMap::new();
        for run in &results.runs {
            let cell = runs.entry((&*run.dataset, &*run.method)).or_default();
            if !run.deterministic || cell.is_empty() {
                cell.push(run);
            }
        }
        let plan = &results.plan;
        let listed = plan.datasets.iter().map(listed::values).collect();
        Self {
            results,
            origins: plan.data_origins(),
            listed,
            plain: listed::with_plain_names(plan),
            runs,
        }
    }

    pub(super) fn whole(&self) -> Subset {
        Subset::whole(self.results.plan.datasets.len(), self.results.plan.methods.len())
    }

    /// The whole grid, in a subset for each of the listed values.
    pub(super) fn by_listed(&self) -> Vec<Subset> {
        self.whole().by_listed(&self.listed)
    }

    /// The runs of one cell. A deterministic method has one, however many seeds it stands for.
    pub(super) fn runs(&self, dataset: usize, method: usize) -> &[&'a Run] {
        let key =
            (&*self.results.plan.datasets[dataset].name, &*self.results.plan.methods[method].name);
        self.runs.get(&key).map_or(&[], Vec::as_slice)
    }

    /// The metric of this name, which the results must have.
    pub(super) fn metric(&self, name: &str) -> &'a MetricInfo {
        self.results.metrics.iter().find(|known| known.name == name).expect("a known metric")
    }

    pub(super) fn scores(&self, metric: &str) -> Scores {
        let Results { plan: Plan { datasets, methods, report, .. }, missing, .. } = self.results;
        let row = |d| (0..methods.len()).map(|m| cell(self.runs(d, m), metric)).collect();
        let is_cost = self.metric(metric).is_cost();
        let implementation = |m| {
            let run = (0..datasets.len()).find_map(|d| self.runs(d, m).first())?;
            is_cost.then_some(run.implementation)
        };
        let mut scores = Scores {
            measure: self.metric(metric).into(),
            datasets: datasets.iter().map(|dataset| dataset.name.clone()).collect(),
            origins: self.origins.clone(),
            listed: self.listed.clone(),
            methods: methods.iter().map(|method| method.name.clone()).collect(),
            implementations: (0..methods.len()).map(implementation).collect(),
            cells: (0..datasets.len()).map(row).collect(),
        };
        for run in missing {
            scores.cells[run.dataset][run.method].absent += 1;
        }
        if metric == ACCURACY {
            for (cells, dataset) in scores.cells.iter_mut().zip(datasets) {
                let Some(figures) = report.published.get(&dataset.name) else { continue };
                for (cell, method) in cells.iter_mut().zip(methods) {
                    cell.published = figures.get(&method.name).map(|percent| percent.0 / 100.0);
                }
            }
        }
        scores
    }
}

fn cell(runs: &[&Run], metric: &str) -> SeedScores {
    let values: Vec<f64> = runs.iter().filter_map(|run| run.score(metric)).collect();
    let failed = runs.iter().filter(|run| run.error.is_some()).count();
    SeedScores {
        undefined: runs.len() - values.len() - failed,
        values,
        failed,
        ..SeedScores::default()
    }
}
