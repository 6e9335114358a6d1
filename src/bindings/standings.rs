//! Tables and reports as bytes and texts, with no folder.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::KEYWORDS;
use super::experiment::refuse;
use crate::config::{from_table, keys_of};
use crate::report::{
    self, LatexChoices, Options, PaperTable, RenderedFigure, Report, ReportChoices, TableOptions,
    TableReport, rank_table,
};
use crate::setting::Table;
use crate::store::ParquetTable;
use crate::{Error, Results};

/// The results of a folder. Very many points of curves stay there until their table is asked for.
pub fn load(folder: &Path) -> Result<Results, Error> {
    Results::load_bounded(folder)
}

/// One of the tables that a results folder has, as Parquet.
pub fn table(results: &Results, name: &str) -> Result<Option<Vec<u8>>, Error> {
    results.table(name).transpose().map_err(Error::input)
}

/// The tables of `traces/`, as Parquet and by name.
pub fn trace_tables(results: &Results) -> BTreeMap<String, Vec<u8>> {
    results.trace_tables().map(|(name, table)| (name.to_owned(), parquet(table))).collect()
}

/// The figure of one trace. The default is the first dataset that has it, and the best methods.
pub fn trace_figure(
    results: &Results,
    name: &str,
    dataset: Option<&str>,
    methods: Option<&[String]>,
    choices: ReportChoices,
) -> Result<RenderedFigure, Error> {
    let options = results.chosen_options(&[], choices, KEYWORDS)?;
    report::trace_figure(results, name, dataset, methods, &options).map_err(Error::input)
}

fn parquet(table: ParquetTable) -> Vec<u8> {
    table.to_bytes().expect("columns of one length can be written to memory")
}

impl ReportChoices {
    /// The names of the options.
    pub fn keys() -> Vec<String> {
        keys_of::<Self>()
    }

    /// Reads Python's keywords, which have the names of the flags of `smile report`.
    pub fn from_keys(keys: Table) -> Result<Self, Error> {
        from_table(keys).map_err(refuse)
    }
}

/// Ranked methods.
pub struct Standings(Ranked);

enum Ranked {
    Results(Arc<Results>, Options),
    Table(Box<TableReport>),
}

impl Standings {
    /// Ranks results by these metrics, or by the experiment's if none are given.
    pub fn of_results(
        results: Arc<Results>,
        metrics: &[String],
        choices: ReportChoices,
    ) -> Result<Self, Error> {
        let options = results.chosen_options(metrics, choices, KEYWORDS)?;
        Ok(Self(Ranked::Results(results, options)))
    }

    /// Ranks the table in a file or a results folder, and returns the warnings about it too.
    pub fn of_table(
        path: &Path,
        reading: Table,
        choices: ReportChoices,
    ) -> Result<(Self, Vec<String>), Error> {
        let table = TableOptions { wording: KEYWORDS, ..from_table(reading).map_err(refuse)? };
        let report = rank_table(path, &table, choices)?;
        let warnings = report.warnings.clone();
        Ok((Self(Ranked::Table(Box::new(report))), warnings))
    }

    /// The summary for a terminal that is `width` columns wide.
    pub fn text(&self, width: usize) -> String {
        match &self.0 {
            Ranked::Results(results, options) => Report::new(results, options).summary(width),
            Ranked::Table(report) => report.summary(width),
        }
    }

    /// The summary for a notebook.
    pub fn html(&self) -> String {
        match &self.0 {
            Ranked::Results(results, options) => Report::new(results, options).overview().html(),
            Ranked::Table(report) => report.overview().html(),
        }
    }

    /// The LaTeX of one table.
    pub fn latex(&self, choices: &LatexChoices) -> Result<String, Error> {
        Ok(self.paper_table(choices.table.as_deref(), choices.methods.as_deref())?.latex(choices))
    }

    /// The figure of the table of this name, or else of the first.
    pub fn diagram(
        &self,
        table: Option<&str>,
        methods: Option<&[String]>,
    ) -> Result<RenderedFigure, Error> {
        self.paper_table(table, methods)?.diagram().map_err(Error::input)
    }

    fn paper_table(
        &self,
        table: Option<&str>,
        methods: Option<&[String]>,
    ) -> Result<PaperTable, Error> {
        match &self.0 {
            Ranked::Results(results, options) => {
                Report::new(results, options).paper_table(table, methods)
            }
            Ranked::Table(report) => report.paper_table(table, methods),
        }
        .map_err(Error::input)
    }

    /// The whole protocol, as paragraphs of LaTeX.
    pub fn protocol_latex(&self) -> Result<String, Error> {
        Ok(self.report()?.protocol_latex())
    }

    /// The figure of the sweep of this name on all the datasets, or else of the first sweep.
    pub fn sweep_figure(&self, name: Option<&str>) -> Result<RenderedFigure, Error> {
        self.report()?.sweep_figure(name).map_err(Error::input)
    }

    /// The figure of the scores against the listed values of a key of the protocol.
    pub fn trend_figure(
        &self,
        table: Option<&str>,
        dataset: Option<&str>,
    ) -> Result<RenderedFigure, Error> {
        self.report()?.trend_figure(table, dataset).map_err(Error::input)
    }

    /// The LaTeX table of the numbers in that figure.
    pub fn trend_latex(&self, table: Option<&str>, dataset: Option<&str>) -> Result<String, Error> {
        self.report()?.trend_latex(table, dataset).map_err(Error::input)
    }

    fn report(&self) -> Result<Report<'_>, Error> {
        match &self.0 {
            Ranked::Results(results, options) => Ok(Report::new(results, options)),
            Ranked::Table(_) => Err(Error::input("only an experiment's results have a protocol")),
        }
    }

    /// The ranks and the tests, as Parquet.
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
}
