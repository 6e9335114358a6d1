//! Tables and reports as bytes and texts, with no folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::KEYWORDS;
use crate::report::{
    Options, Overview, Report, ReportChoices, TableOptions, TableReport, parse_alpha, parse_rope,
    rank_table,
};
use crate::store::{ParquetTable, Width};
use crate::{Error, Results};

const MAX_DECIMALS: usize = 12;

/// One of the tables that a results folder has, as Parquet.
pub fn table(results: &Results, name: &str) -> Option<Vec<u8>> {
    results.table(name).map(parquet)
}

/// Those of `traces/`, by name.
pub fn trace_tables(results: &Results) -> BTreeMap<String, Vec<u8>> {
    results.trace_tables().map(|(name, table)| (name.to_owned(), parquet(table))).collect()
}

fn parquet(table: ParquetTable) -> Vec<u8> {
    table.to_bytes().expect("columns of one length can be written to memory")
}

impl ReportChoices {
    /// From the values of some of the flags of `smile report`, by their names.
    pub fn parse(given: &BTreeMap<String, String>) -> Result<Self, Error> {
        fn get<T>(
            given: &BTreeMap<String, String>,
            name: &str,
            parse: fn(&str) -> Result<T, &'static str>,
        ) -> Result<Option<T>, Error> {
            let parse = |text: &String| {
                let refuse = |expected| format!("`{name}` must be {expected}, not {text}");
                parse(text).map_err(|expected| Error::input(refuse(expected)))
            };
            given.get(name).map(parse).transpose()
        }
        let decimals = |text: &str| {
            text.parse().ok().filter(|&count| count <= MAX_DECIMALS).ok_or("from 0 to 12")
        };
        Ok(Self {
            control: given.get("control").cloned(),
            alpha: get(given, "alpha", parse_alpha)?,
            rope: get(given, "rope", parse_rope)?,
            decimals: get(given, "decimals", decimals)?,
            width: get(given, "width", Width::parse)?,
        })
    }
}

/// How to read a table of scores, as the flags of `smile rank` say it.
#[derive(Default)]
pub struct TableChoices {
    /// The column of scores.
    pub metric: Option<String>,
    /// The columns of the datasets and of the methods.
    pub keys: [Option<String>; 2],
    /// The scores are costs.
    pub lower_is_better: bool,
    /// The rows are methods.
    pub transpose: bool,
    /// Methods, datasets and columns to leave out.
    pub ignore: Vec<String>,
}

/// Ranked methods.
pub struct Standings(Ranked);

enum Ranked {
    Results(Arc<Results>, Options),
    Table(Box<TableReport>),
}

impl Standings {
    /// By these metrics, or by the experiment's.
    pub fn of_results(
        results: Arc<Results>,
        metrics: &[String],
        choices: ReportChoices,
    ) -> Result<Self, Error> {
        let options = results.chosen_options(metrics, choices, KEYWORDS)?;
        Ok(Self(Ranked::Results(results, options)))
    }

    /// Of a file or a results folder, with the warnings about it.
    pub fn of_table(
        path: &Path,
        TableChoices { metric, keys, lower_is_better, transpose, ignore }: TableChoices,
        choices: ReportChoices,
    ) -> Result<(Self, Vec<String>), Error> {
        let [dataset_column, method_column] = keys;
        let table = TableOptions {
            metric,
            dataset_column,
            method_column,
            lower_is_better,
            transpose,
            ignore,
            wording: KEYWORDS,
            ..Default::default()
        };
        let (report, warnings) = rank_table(path, &table, choices)?;
        Ok((Self(Ranked::Table(Box::new(report))), warnings))
    }

    /// For a terminal that is `width` columns wide.
    pub fn text(&self, width: usize) -> String {
        match &self.0 {
            Ranked::Results(results, options) => Report::new(results, options).summary(width),
            Ranked::Table(report) => report.summary(width),
        }
    }

    /// For a notebook.
    pub fn html(&self) -> String {
        self.overview(|overview| overview.html())
    }

    /// The table of this name, or else the first.
    pub fn latex(&self, table: Option<&str>) -> Result<String, Error> {
        self.overview(|overview| overview.latex(table)).map_err(Error::input)
    }

    /// That table's figure, by each format's extension.
    pub fn diagram(&self, table: Option<&str>) -> Result<Vec<(&'static str, Vec<u8>)>, Error> {
        self.overview(|overview| overview.diagram(table)).map_err(Error::input)
    }

    /// As Parquet.
    pub fn ranks_and_tests(&self) -> [Vec<u8>; 2] {
        match &self.0 {
            Ranked::Results(results, options) => Report::new(results, options).ranks_and_tests(),
            Ranked::Table(report) => report.ranks_and_tests(),
        }
        .map(parquet)
    }

    /// What `smile rank` prints as JSON. Only a table has it.
    pub fn json(&self) -> Option<String> {
        if let Ranked::Table(report) = &self.0 { Some(report.json().to_string()) } else { None }
    }

    /// What a run warns of once it has ranked the methods.
    pub fn warnings(&self) -> Vec<String> {
        match &self.0 {
            Ranked::Results(results, options) => Report::new(results, options).warnings(),
            Ranked::Table(_) => Vec::new(),
        }
    }

    /// Writes the whole report, and any tables of runs.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        match &self.0 {
            Ranked::Results(results, options) => {
                results.write_tables(folder)?;
                Ok(Report::new(results, options).write(folder)?)
            }
            Ranked::Table(report) => Ok(report.write("Ranks", folder)?),
        }
    }

    fn overview<T>(&self, show: impl FnOnce(Overview<'_>) -> T) -> T {
        match &self.0 {
            Ranked::Results(results, options) => show(Report::new(results, options).overview()),
            Ranked::Table(report) => show(report.overview()),
        }
    }
}
