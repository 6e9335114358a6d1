//! The tidy tables: the runs, their curves and breakdowns, and one for each trace.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use serde_json::Value;
use smile_learn::internal::{TraceColumn, genetic_traces};

use super::breakdowns::{self, keys};
use super::derived::{self, Files};
use super::{Folder, OWN_METRICS_KEY, ParquetTable, Results, Run, StoreError, atomic, curves};
use crate::metric::{MetricInfo, Unit};
use crate::outcome::Attachment;
use crate::plan::{PlannedMethod, Swept};
use crate::protocol::{Cell, Protocol};
use crate::{Trace, parallel};

/// The one trace whose table stands beside `runs.parquet`, and not in `traces/`.
const GENETIC_TRACE: &str = "ga";

/// This file lists the files in `traces/`.
const TRACE_FILES: &str = ".trace-files";

/// Makes a table, as one or more pieces with the same columns.
type Build = fn(&Results) -> Box<dyn Iterator<Item = io::Result<ParquetTable>> + '_>;

/// The tables that every results folder has, by their files' stems. The largest comes first, so
/// that it starts first.
const TABLES: [(&str, Build); 8] = [
    ("curves", |results| Box::new(curves::pieces(results))),
    ("runs", |results| in_one_piece(results.runs_table())),
    ("confusion", |results| in_one_piece(breakdowns::confusion(results))),
    ("classes", |results| in_one_piece(breakdowns::classes(results))),
    ("drifts", |results| in_one_piece(breakdowns::drifts(results))),
    ("alarms", |results| in_one_piece(breakdowns::alarms(results))),
    ("tuning", |results| in_one_piece(breakdowns::tuning(results))),
    (GENETIC_TRACE, |results| in_one_piece(results.genetic_table())),
];

fn in_one_piece(table: ParquetTable) -> Box<dyn Iterator<Item = io::Result<ParquetTable>>> {
    Box::new(std::iter::once(Ok(table)))
}

impl Results {
    pub(crate) fn write_tables(&self, folder: &Path) -> Result<(), StoreError> {
        let written = parallel::map(TABLES, |(name, build)| {
            ParquetTable::write_pieces(build(self), &folder.join(format!("{name}.parquet")))
        });
        written.into_iter().collect::<Result<(), _>>()?;
        self.link_predictions(folder)?;
        let mut files = Files::new();
        for (name, table) in self.trace_tables() {
            let path = format!("traces/{name}.parquet");
            let bytes = table.to_bytes();
            let bytes = bytes.map_err(|cause| StoreError::write(&folder.join(&path), cause))?;
            files.insert(path, bytes);
        }
        derived::replace(folder, TRACE_FILES, None, &files)
    }

    /// The Parquet file of the table with this stem, if there is such a table.
    pub(crate) fn table(&self, name: &str) -> Option<io::Result<Vec<u8>>> {
        let (_, build) = TABLES.iter().find(|(known, _)| *known == name)?;
        Some(ParquetTable::pieces_to_bytes(build(self)))
    }

    /// The tables of `traces/`, with their names.
    pub(crate) fn trace_tables(&self) -> impl Iterator<Item = (&str, ParquetTable)> {
        let by_name = self.traces().into_iter().filter(|(name, _)| *name != GENETIC_TRACE);
        by_name.map(|(name, traces)| (name, trace_table(traces[0].1, &traces)))
    }

    /// The table of the genetic algorithm's trace. It has its columns even if no run has the trace.
    fn genetic_table(&self) -> ParquetTable {
        let [columns, _] = genetic_traces(&[], &[]);
        trace_table(&columns, &self.traces().remove(GENETIC_TRACE).unwrap_or_default())
    }

    fn traces(&self) -> BTreeMap<&str, Vec<(&Run, &Trace)>> {
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for run in &self.runs {
            for trace in &run.traces {
                by_name.entry(trace.name()).or_default().push((run, trace));
            }
        }
        by_name
    }

    pub(crate) fn runs_table(&self) -> ParquetTable {
        let runs = || self.runs.iter();
        let if_ok = |run: &Run, count: u64| run.error.is_none().then_some(count);
        let status = |run: &Run| if run.error.is_none() { "ok" } else { "failed" };
        let by_name: BTreeMap<&str, &PlannedMethod> =
            self.plan.methods.iter().map(|method| (&*method.name, method)).collect();
        let methods = || runs().map(|run| by_name[&*run.method]);
        let table = keys(runs())
            .column("spec", runs().map(|run| &run.spec))
            .column("status", runs().map(status))
            .column("error", runs().map(|run| run.error.as_ref()))
            .column("rows", runs().map(|run| if_ok(run, run.rows)))
            .column("correct", runs().map(|run| if_ok(run, run.correct)));
        let mut table =
            self.with_scores(table).column("deterministic", runs().map(|run| run.deterministic));
        let placed = self.runs_and_datasets();
        for (at, (name, default)) in Protocol::default().columns().into_iter().enumerate() {
            let cells = placed.iter().map(|(_, dataset)| dataset.protocol.columns().remove(at).1);
            table = match default {
                Cell::Count(_) => table.column(name, cells.map(Cell::count)),
                Cell::Real(_) => table.column(name, cells.map(Cell::real)),
            };
        }
        let times = || placed.iter().map(|(_, dataset)| dataset.time.as_ref());
        let injected = placed.iter().map(|(_, dataset)| Some(dataset.inject.as_ref()?.to_string()));
        table = table
            .column("time", times().map(|columns| Some(&columns?.time)))
            .column("label_time", times().map(|columns| columns?.label_time.as_ref()))
            .column("inject", injected)
            .column("labels_used", runs().map(|run| run.outcome.labels_used));
        let names = self.plan.datasets.iter().map(|dataset| &dataset.name);
        let origins = BTreeMap::from_iter(names.zip(self.plan.data_origins()));
        table = table
            .column("data_sha256", placed.iter().map(|(run, data)| data.sha256_for(run.seed)))
            .column("data_origin", runs().map(|run| &origins[&run.dataset]))
            .column("implementation", runs().map(|run| run.implementation.name()))
            .column("version", runs().map(|run| &run.version))
            .column("family", methods().map(|method| method.family.as_ref()));
        let swept = self.plan.methods.iter().flat_map(|method| &method.swept);
        for name in distinct(swept.map(|swept| &*swept.parameter), |name| *name) {
            let is_it = |swept: &&Swept| swept.parameter == name;
            let cells = Vec::from_iter(methods().map(|method| method.swept.iter().find(is_it)));
            table = with_parameter(table, name, &cells);
        }
        table
    }

    fn with_scores(&self, mut table: ParquetTable) -> ParquetTable {
        for MetricInfo { name, unit, .. } in &self.metrics {
            let scores = self.runs.iter().map(|run| run.score(name));
            table = match unit {
                Unit::Bytes => table.column(name, scores.map(|bytes| Some(bytes? as u64))),
                _ => table.column(name, scores),
            };
        }
        let own: Vec<_> = self.metrics.iter().filter(|metric| metric.is_own).collect();
        let json = serde_json::to_string(&own).expect("a metric's description is plain data");
        if own.is_empty() { table } else { table.metadata(OWN_METRICS_KEY, json) }
    }

    /// Gives each run a link to its job's predictions, since one job may stand for several seeds.
    fn link_predictions(&self, folder: &Path) -> Result<(), StoreError> {
        let Some(stored) = self.folder.as_deref().map(Folder::at) else { return Ok(()) };
        for run in &self.runs {
            if let Some(original) =
                stored.attached(run.stored_as, &run.outcome, Attachment::Predictions)
            {
                let name = format!("predictions/{}.parquet", run.job_id);
                atomic::link(&original, &folder.join(name))?;
            }
        }
        Ok(())
    }
}

/// The items without those whose key has come before.
pub(crate) fn distinct<T, K: Ord>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<T> {
    let mut seen = std::collections::BTreeSet::new();
    items.filter(|item| seen.insert(key(item))).collect()
}

/// Adds a swept parameter's column, in the narrowest type that holds all its values.
fn with_parameter(table: ParquetTable, parameter: &str, cells: &[Option<&Swept>]) -> ParquetTable {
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

/// Stacks the traces of one name into a table, with the columns of `first` and then any others.
/// Each column has the narrowest type that holds it, and nulls where a trace lacks it.
fn trace_table(first: &Trace, traces: &[(&Run, &Trace)]) -> ParquetTable {
    use TraceColumn::{Integers, Reals, Texts};
    let all = || std::iter::once(first).chain(traces.iter().map(|&(_, trace)| trace));
    let runs = traces.iter().flat_map(|&(run, trace)| std::iter::repeat_n(run, trace.rows()));
    let names = distinct(all().flat_map(Trace::columns).map(|(name, _)| &**name), |name| *name);
    let mut table = keys(runs);
    for name in names {
        let cells = traces.iter().flat_map(|(_, trace)| {
            let column = trace.column(name);
            (0..trace.rows()).map(move |row| match column {
                Some(Integers(values)) => Value::from(values[row]),
                Some(Reals(values)) => values[row].into(),
                Some(Texts(values)) => values[row].as_str().into(),
                None => Value::Null,
            })
        });
        let any = |is: fn(&TraceColumn) -> bool| all().filter_map(|one| one.column(name)).any(is);
        table = if any(|column| matches!(column, Texts(_))) {
            let text = |cell: Value| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned);
            table.column(name, cells.map(|cell| (!cell.is_null()).then(|| text(cell))))
        } else if any(|column| matches!(column, Reals(_))) {
            table.column(name, cells.map(|cell| cell.as_f64()))
        } else {
            table.column(name, cells.map(|cell| cell.as_i64()))
        };
    }
    table
}
