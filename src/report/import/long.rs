//! Reads a long table, which has a row for each run, as `runs.parquet` does.

use std::collections::{BTreeMap, BTreeSet};

use smile_learn::internal::did_you_mean;

use super::checks::{check_names, check_size};
use super::copies::origins_by_runs;
use super::direction::Naming;
use super::metric_names::is_metric;
use super::raw_table::{RawTable, Row, Score};
use super::{TableError, TableOptions, steps};
use crate::metric::{self, ACCURACY, Unit};
use crate::plan::Implementation;
use crate::report::listed::values_by_name;
use crate::report::measure::Measure;
use crate::report::scores::{Scores, SeedScores, all_values};
use crate::words::{self, quote};

/// The columns that tell apart the runs of one method on one dataset.
const REPEATS: [&str; 5] = ["seed", "fold", "run", "repeat", "repetition"];

/// Reads the scores. `keys` are the indices of the dataset column and the method column.
pub(super) fn scores(
    table: &RawTable,
    keys: [usize; 2],
    options: &TableOptions,
    warnings: &mut Vec<String>,
) -> Result<(Scores, Naming), TableError> {
    if options.transpose {
        let problem = "does not apply to a table with a row for each run";
        return Err(table.error(format!("{} {problem}", table.setting("transpose"))));
    }
    let names = table.rows.iter().flat_map(|row| keys.map(|key| &*row.cells[key]));
    let is_name = |text: &String| names.clone().any(|name| name == text);
    let others = || table.header.iter().enumerate().filter(|(at, _)| !keys.contains(at));
    check_names(table, options, names.clone().chain(others().map(|(_, head)| &**head)))?;
    let wanted = |row: &&Row| !keys.iter().any(|&key| options.ignore.contains(&row.cells[key]));
    let mut rows: Vec<&Row> = table.rows.iter().filter(wanted).collect();
    let listed = keep_one_metric(table, &mut rows, options)?;
    // An ignored column is averaged over, as seeds are.
    let ignored = others().filter(|(_, head)| options.ignore.contains(head) && !is_name(head));
    let repeats =
        REPEATS.iter().filter_map(|name| table.column(name)).filter(|at| !keys.contains(at));
    let repeats: Vec<usize> = repeats.chain(ignored.map(|(at, _)| at)).collect();
    let identity = [&keys[..], &repeats].concat();
    let step = steps::keep_last(table, &mut rows, &identity, options, warnings)?;
    let asked =
        options.metric.as_deref().filter(|it| listed.is_none() || table.column(it).is_some());
    let column = score_column(table, &[&identity[..], step.as_slice()].concat(), asked)?;
    steps::check_repeats(table, &rows, &identity, column)?;
    let (datasets, dataset_indices) = number_names(table, &rows, keys[0])?;
    let (methods, method_indices) = number_names(table, &rows, keys[1])?;
    check_size(table, datasets.len(), methods.len())?;
    let mut runs = vec![vec![Vec::new(); methods.len()]; datasets.len()];
    for ((row, dataset), method) in rows.into_iter().zip(dataset_indices).zip(method_indices) {
        runs[dataset][method].push(row);
    }
    if repeats.is_empty() && runs.iter().flatten().any(|runs| runs.len() > 1) {
        warnings.push(
            "rows with the same dataset and method are averaged, as if they were seeds".to_owned(),
        );
    }
    let reader = CellReader { table, column, repeats };
    let cells = runs.iter().map(|row| {
        let wanted = row.iter().map(Vec::len).max().unwrap_or(0);
        row.iter().map(|runs| reader.cell(runs, wanted)).collect()
    });
    let cells: Vec<Vec<SeedScores>> = cells.collect::<Result<_, _>>()?;
    let name = listed.unwrap_or_else(|| table.header[column].clone());
    let measure = measure(table, &name, &all_values(&cells));
    let origins = origins_by_runs(table, &datasets, &runs);
    let implementations = implementations(table, &name, &runs, methods.len());
    let naming = Naming { metric: Some(name), remarks: Vec::new() };
    let listed = values_by_name(&datasets);
    Ok((Scores { measure, datasets, origins, listed, methods, implementations, cells }, naming))
}

/// Each method's implementation, if the table is a `runs.parquet` and the scores are its costs.
fn implementations(
    table: &RawTable,
    name: &str,
    runs: &[Vec<Vec<&Row>>],
    methods: usize,
) -> Vec<Option<Implementation>> {
    let is_cost = metric::columns(&[])
        .iter()
        .any(|metric| metric.is_cost() && metric.name.eq_ignore_ascii_case(name));
    let column = table.column("implementation").filter(|_| is_cost);
    let of_method = |m: usize| {
        let run = runs.iter().find_map(|of_dataset| of_dataset[m].first())?;
        Implementation::named(&run.cells[column?])
    };
    (0..methods).map(of_method).collect()
}

/// In a table with a row for each run and metric, keeps the rows of one metric and returns its name.
fn keep_one_metric(
    table: &RawTable,
    rows: &mut Vec<&Row>,
    options: &TableOptions,
) -> Result<Option<String>, TableError> {
    let wanted = options.metric.as_deref().unwrap_or(ACCURACY);
    let column = table.column_like(["metric", "metricname", "measure", "variable"]);
    let Some(column) = column.filter(|&at| !options.ignore.contains(&table.header[at])) else {
        return Ok(None);
    };
    let names = BTreeSet::from_iter(rows.iter().map(|row| &*row.cells[column]));
    let named = words::named(&names, |name| name, wanted).first().copied();
    // The column may hold the scores themselves, or a parameter such as a distance.
    let lists_metrics = named.is_some() || names.iter().any(|name| is_metric(name));
    if !lists_metrics || table.column(wanted).is_some() && is_metric(wanted) {
        return Ok(None);
    }
    let is_open = options.metric.is_none() || table.column(wanted).is_some();
    let Some(&name) = named.or(names.first().filter(|_| is_open && names.len() == 1)) else {
        return Err(table.error(format!(
            "the column {} names the metric of each row, so choose one with {}; {}",
            quote(&table.header[column]),
            table.setting("metric"),
            did_you_mean(wanted, names.iter().copied())
        )));
    };
    rows.retain(|row| row.cells[column] == name);
    Ok(Some(name.to_owned()))
}

/// Finds the column of scores: the one that the user names, or else `accuracy`, or else the only
/// candidate.
fn score_column(
    table: &RawTable,
    about_run: &[usize],
    asked: Option<&str>,
) -> Result<usize, TableError> {
    let can_be = |&column: &usize| {
        let head = table.header[column].to_lowercase();
        let mut cells = table.rows.iter().map(|row| &row.cells[column]);
        let is_about_run = about_run.contains(&column) || head.is_empty() || head == "status";
        !is_about_run && cells.any(|text| !text.is_empty() && table.is_score(text))
    };
    let candidates: Vec<usize> = (0..table.header.len()).filter(can_be).collect();
    let wanted = asked.unwrap_or(ACCURACY);
    let named: Vec<usize> = words::named(table.header.iter().enumerate(), |(_, head)| head, wanted)
        .iter()
        .map(|&(at, _)| at)
        .collect();
    let hint = || did_you_mean(wanted, candidates.iter().map(|&column| &*table.header[column]));
    let setting = table.setting("metric");
    match (&named[..], asked, &candidates[..]) {
        (&[column], ..) | ([], None, &[column]) => Ok(column),
        ([], None, _) => {
            Err(table.error(format!("name the column of scores with {setting}; {}", hint())))
        }
        ([], Some(_), _) => {
            Err(table.error(format!("{setting}: there is no column {}; {}", quote(wanted), hint())))
        }
        _ => Err(table.error(format!("two columns are named {}; rename one", quote(wanted)))),
    }
}

/// Returns a column's distinct names in order of appearance, and each row's index among them.
fn number_names(
    table: &RawTable,
    rows: &[&Row],
    column: usize,
) -> Result<(Vec<String>, Vec<usize>), TableError> {
    let mut names = Vec::new();
    let mut known = BTreeMap::new();
    let mut positions = Vec::new();
    for row in rows {
        let name = &row.cells[column];
        if name.is_empty() {
            return Err(table.error_at(row, column, "the name is missing; every row needs one"));
        }
        positions.push(*known.entry(name).or_insert_with(|| {
            names.push(name.clone());
            names.len() - 1
        }));
    }
    Ok((names, positions))
}

struct CellReader<'a> {
    table: &'a RawTable,
    /// The index of the column of scores.
    column: usize,
    repeats: Vec<usize>,
}

impl CellReader<'_> {
    /// Gathers the runs of one method on one dataset. `wanted` is the most runs that any method has
    /// on that dataset.
    fn cell(&self, runs: &[&Row], wanted: usize) -> Result<SeedScores, TableError> {
        let table = self.table;
        let says = |row: &Row, column: &str, word: &str| {
            table.column(column).is_some_and(|at| row.cells[at].eq_ignore_ascii_case(word))
        };
        let stands_for_all = runs.iter().any(|row| says(row, "deterministic", "true"));
        let absent = if stands_for_all { 0 } else { wanted - runs.len() };
        let mut cell = SeedScores { absent, ..SeedScores::default() };
        let mut seen = BTreeSet::new();
        for (at, row) in runs.iter().enumerate() {
            let repeat: Vec<&String> =
                self.repeats.iter().map(|&column| &row.cells[column]).collect();
            if !repeat.is_empty() && !seen.insert(repeat) {
                let problem =
                    "an earlier row has the same dataset, method and seed; remove or rename one";
                return Err(table.error_at(row, self.repeats[0], problem));
            }
            match table.score(row, self.column)? {
                _ if at > 0 && stands_for_all => {}
                _ if says(row, "status", "failed") => cell.failed += 1,
                Score::Number(score) => cell.values.push(score),
                Score::Failed => cell.failed += 1,
                Score::Absent if says(row, "status", "ok") => cell.undefined += 1,
                Score::Absent => cell.absent += 1,
            }
        }
        Ok(cell)
    }
}

/// Describes the column of scores. A known metric keeps its unit, unless its fractions are plainly
/// percentages.
fn measure(table: &RawTable, head: &str, values: &[f64]) -> Measure {
    let known = metric::columns(&table.own_metrics);
    let Some(&metric) = words::named(&known, |metric| &metric.name, head).first() else {
        return Measure::plain(head, values);
    };
    let is_scaled = metric.unit == Unit::Fraction && values.iter().any(|&value| value > 1.0);
    if is_scaled && !metric.is_own { Measure::plain(head, values) } else { metric.into() }
}
