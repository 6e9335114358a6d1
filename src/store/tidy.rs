//! The tidy tables: `runs.parquet`, `curves.parquet` and `ga.parquet`.

use std::path::Path;

use serde_json::Value;

use super::table::Table;
use super::{Run, StoreError, Stored, Swept};

impl Stored {
    pub(crate) fn write_tables(&self, folder: &Path) -> Result<(), StoreError> {
        self.runs_table().write(&folder.join("runs.parquet"))?;
        self.curves_table().write(&folder.join("curves.parquet"))?;
        self.ga_table().write(&folder.join("ga.parquet"))
    }

    pub(crate) fn runs_table(&self) -> Table {
        let runs = || self.results.runs.iter();
        let if_ok = |run: &Run, count: u64| run.error.is_none().then_some(count);
        let status = |run: &Run| if run.error.is_none() { "ok" } else { "failed" };
        let methods = || self.entries.iter().map(|entry| &self.manifest.methods[entry.method]);
        let protocols =
            || self.entries.iter().map(|entry| self.manifest.datasets[entry.dataset].protocol);
        let table = keys(runs())
            .column("spec", runs().map(|run| &run.spec))
            .column("status", runs().map(status))
            .column("error", runs().map(|run| run.error.as_ref()))
            .column("rows", runs().map(|run| if_ok(run, run.rows)))
            .column("correct", runs().map(|run| if_ok(run, run.correct)))
            .column("accuracy", runs().map(|run| run.accuracy))
            .column("kappa", runs().map(|run| run.kappa))
            .column("kappa_t", runs().map(|run| run.kappa_t))
            .column("kappa_m", runs().map(|run| run.kappa_m))
            .column("macro_f1", runs().map(|run| run.macro_f1))
            .column("cpu_seconds", runs().map(|run| run.cpu_seconds))
            .column("wall_seconds", runs().map(|run| run.wall_seconds))
            .column("model_bytes", runs().map(|run| run.model_bytes))
            .column("deterministic", runs().map(|run| run.deterministic))
            .column("delay", protocols().map(|protocol| protocol.delay))
            .column("labelled", protocols().map(|protocol| protocol.labelled))
            .column("data_sha256", runs().map(|run| &run.data_sha256))
            .column("version", runs().map(|run| &run.version))
            .column("family", methods().map(|method| method.family.as_ref()));
        self.swept_parameters().into_iter().fold(table, |table, parameter| {
            let is_it = |swept: &&Swept| swept.parameter == parameter;
            let cells: Vec<_> = methods().map(|method| method.swept.iter().find(is_it)).collect();
            with_parameter(table, parameter, &cells)
        })
    }

    /// In the order of their first appearance.
    fn swept_parameters(&self) -> Vec<&str> {
        let mut parameters = Vec::new();
        for swept in self.manifest.methods.iter().flat_map(|method| &method.swept) {
            if !parameters.contains(&swept.parameter.as_str()) {
                parameters.push(&swept.parameter);
            }
        }
        parameters
    }

    fn curves_table(&self) -> Table {
        let runs = self.results.runs.iter();
        let points = || runs.clone().flat_map(|run| &run.curve);
        keys(runs.clone().flat_map(|run| std::iter::repeat_n(run, run.curve.len())))
            .column("row", points().map(|point| point.row))
            .column("accuracy", points().map(|point| point.accuracy))
            .column("window_accuracy", points().map(|point| point.window_accuracy))
    }

    fn ga_table(&self) -> Table {
        let runs = self.results.runs.iter();
        let generations = || runs.clone().flat_map(|run| &run.generations);
        keys(runs.clone().flat_map(|run| std::iter::repeat_n(run, run.generations.len())))
            .column("chunk", generations().map(|generation| generation.chunk))
            .column("best_fitness", generations().map(|generation| generation.best_fitness))
            .column("mean_fitness", generations().map(|generation| generation.mean_fitness))
            .column("diversity", generations().map(|generation| generation.diversity))
            .column("mask", generations().map(|generation| &generation.mask))
    }
}

/// The columns that every table begins with.
fn keys<'a>(runs: impl Iterator<Item = &'a Run> + Clone) -> Table {
    Table::default()
        .column("job_id", runs.clone().map(|run| &run.job_id))
        .column("dataset", runs.clone().map(|run| &run.dataset))
        .column("method", runs.clone().map(|run| &run.method))
        .column("seed", runs.map(|run| run.seed))
}

/// Adds a swept parameter's column, in the narrowest type that holds all its values.
fn with_parameter(table: Table, parameter: &str, cells: &[Option<&Swept>]) -> Table {
    let name = if table.has_column(parameter) {
        format!("param_{parameter}")
    } else {
        parameter.to_owned()
    };
    let all = |is: fn(&Value) -> bool| cells.iter().flatten().all(|swept| is(&swept.value));
    let values = cells.iter().map(|cell| cell.map_or(&Value::Null, |swept| &swept.value));
    if all(Value::is_i64) {
        table.column(&name, values.map(Value::as_i64))
    } else if all(Value::is_number) {
        table.column(&name, values.map(Value::as_f64))
    } else if all(Value::is_boolean) {
        table.column(&name, values.map(Value::as_bool))
    } else {
        table.column(&name, cells.iter().map(|cell| cell.map(|swept| &swept.text)))
    }
}
