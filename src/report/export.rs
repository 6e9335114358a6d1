//! The numbers for other programs, unrounded: Parquet, CSV and JSON.

use std::collections::BTreeSet;
use std::iter;

use serde_json::{Map, Value, json};

use super::findings::{INFINITE_F, findings, notes, reason};
use super::layout::{DisplayTable, Entry};
use super::ranking::Ranking;
use super::scores::SeedScores;
use crate::stats::{Adjusted, Pair, Posterior, Test};
use crate::store::ParquetTable;

/// A row of `tests.parquet`.
#[derive(Clone, Copy, Default)]
struct TestRow<'a> {
    metric: &'a str,
    higher_is_better: bool,
    listed: Option<&'a str>,
    test: &'static str,
    methods: [Option<&'a str>; 2],
    statistic: Option<f64>,
    p: Option<f64>,
    p_adjusted: Option<f64>,
    /// The first method's wins, ties and losses against the second.
    record: [Option<u64>; 3],
    /// The probabilities that the first method is better, equivalent and worse.
    posterior: [Option<f64>; 3],
}

const DIRECTION: &str = "higher_is_better";
const LISTED: &str = "listed";
const RECORD: [&str; 3] = ["wins", "ties", "losses"];
const POSTERIOR: [&str; 3] = ["p_better", "p_equivalent", "p_worse"];

fn higher_is_better(ranking: &Ranking) -> bool {
    !ranking.scores.measure.lower_is_better
}

fn test_rows(ranking: &Ranking) -> Vec<TestRow<'_>> {
    let metric = &ranking.scores.measure.key;
    let blank = TestRow {
        metric,
        higher_is_better: higher_is_better(ranking),
        listed: ranking.scores.shared_values(),
        ..TestRow::default()
    };
    let mut rows = Vec::new();
    if let Ok(tests) = &ranking.comparison.rank_tests {
        let whole = |test, Test { statistic, p }| TestRow {
            test,
            statistic: Some(statistic),
            p: Some(p),
            ..blank
        };
        rows.push(whole("friedman", tests.friedman));
        rows.extend(tests.iman_davenport.map(|test| whole("iman_davenport", test)));
        rows.push(TestRow {
            test: "nemenyi_cd",
            statistic: Some(tests.critical_difference),
            ..blank
        });
    }
    for pair in &ranking.comparison.pairs {
        let methods = [pair.a, pair.b].map(|column| Some(ranking.name(column)));
        let blank =
            TestRow { methods, record: pair.record.map(|count| Some(count as u64)), ..blank };
        let tests =
            [("nemenyi", pair.nemenyi), ("holm", pair.holm), ("wilcoxon", Some(pair.wilcoxon))];
        for (test, outcome) in tests {
            if let Some(Adjusted { statistic, p, p_adjusted }) = outcome {
                let [statistic, p, p_adjusted] = [statistic, p, p_adjusted].map(Some);
                rows.push(TestRow { test, statistic, p, p_adjusted, ..blank });
            }
        }
        if let Some(Posterior { better, equivalent, worse }) = ranking.posterior(pair) {
            let posterior = [better, equivalent, worse].map(Some);
            rows.push(TestRow {
                test: "bayesian",
                statistic: Some(ranking.rope),
                posterior,
                ..blank
            });
        }
    }
    rows
}

pub(super) fn tests_parquet(rankings: &[&Ranking]) -> ParquetTable {
    let rows: Vec<TestRow<'_>> = rankings.iter().copied().flat_map(test_rows).collect();
    let mut table = ParquetTable::default()
        .column("metric", rows.iter().map(|row| row.metric))
        .column("test", rows.iter().map(|row| row.test))
        .column("method_a", rows.iter().map(|row| row.methods[0]))
        .column("method_b", rows.iter().map(|row| row.methods[1]))
        .column("statistic", rows.iter().map(|row| row.statistic))
        .column("p", rows.iter().map(|row| row.p))
        .column("p_adjusted", rows.iter().map(|row| row.p_adjusted));
    for (at, name) in RECORD.iter().enumerate() {
        table = table.column(name, rows.iter().map(|row| row.record[at]));
    }
    for (at, name) in POSTERIOR.iter().enumerate() {
        table = table.column(name, rows.iter().map(|row| row.posterior[at]));
    }
    table
        .column(DIRECTION, rows.iter().map(|row| row.higher_is_better))
        .column(LISTED, rows.iter().map(|row| row.listed))
}

/// Pairs each ranking with the position of each of its methods.
fn ranked_methods<'a>(rankings: &[&'a Ranking]) -> impl Iterator<Item = (&'a Ranking, usize)> {
    rankings
        .iter()
        .flat_map(|&ranking| (0..ranking.scores.methods.len()).map(move |m| (ranking, m)))
}

pub(super) fn ranks_parquet(rankings: &[&Ranking]) -> ParquetTable {
    let rows = || ranked_methods(rankings);
    ParquetTable::default()
        .column("metric", rows().map(|(ranking, _)| &ranking.scores.measure.key))
        .column("method", rows().map(|(ranking, m)| &ranking.scores.methods[m]))
        .column("mean_rank", rows().map(|(ranking, m)| ranking.mean_rank(m)))
        .column("mean_score", rows().map(|(ranking, m)| ranking.mean_score(m)))
        .column("datasets", rows().map(|(ranking, _)| ranking.streams.len() as u64))
        .column(DIRECTION, rows().map(|(ranking, _)| higher_is_better(ranking)))
        .column(LISTED, rows().map(|(ranking, _)| ranking.scores.shared_values()))
}

/// Puts an apostrophe before a name that a spreadsheet would run as a formula.
fn escape_formula(name: &str) -> String {
    let is_formula =
        name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{name}") } else { name.to_owned() }
}

fn number(value: Option<f64>) -> String {
    value.map(super::measure::short).unwrap_or_default()
}

fn csv<'a>(
    head: impl IntoIterator<Item = &'a str>,
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    // Some locales' spreadsheets split at semicolons, which could start a cell with a formula.
    let field = |field: &String| match field.contains([',', ';', '"', '\t', '\n', '\r']) {
        true => format!("\"{}\"", field.replace('"', "\"\"")),
        false => field.clone(),
    };
    let line = |row: Vec<String>| row.iter().map(field).collect::<Vec<_>>().join(",") + "\n";
    iter::once(head.into_iter().map(escape_formula).collect()).chain(rows).map(line).collect()
}

/// The mean scores as `smile rank` reads them: a row for each dataset and a column for each method.
pub(super) fn means_csv(ranking: &Ranking) -> String {
    let scores = &ranking.scores;
    let row = |(dataset, cells): (&String, &Vec<SeedScores>)| {
        iter::once(escape_formula(dataset))
            .chain(cells.iter().map(|cell| number(cell.mean())))
            .collect()
    };
    let head = iter::once("dataset").chain(scores.methods.iter().map(|method| &**method));
    csv(head, iter::zip(&scores.datasets, &scores.cells).map(row))
}

/// A table as CSV, with the same rounding as on the page.
pub(super) fn shown_csv(table: &DisplayTable) -> String {
    let field = |entry: &Entry| {
        if entry.whole_digits.is_some() { entry.text.clone() } else { escape_formula(&entry.text) }
    };
    let rows = table.rows[1..].iter().map(|row| row.iter().map(field).collect());
    csv(table.rows[0].iter().map(|entry| &*entry.text), rows)
}

pub(super) fn cells_csv(ranking: &Ranking) -> String {
    let scores = &ranking.scores;
    let row = |d: usize, m: usize| {
        let cell = &scores.cells[d][m];
        let names = [&*scores.datasets[d], &scores.methods[m], cell.status()].map(escape_formula);
        let seeds = Some(cell.values.len() as f64);
        let rank = ranking.rank(d, m);
        let numbers = [seeds, cell.mean(), cell.std_dev(), rank, cell.published, cell.difference()];
        let direction = higher_is_better(ranking).to_string();
        names.into_iter().chain(numbers.map(number)).chain([direction]).collect()
    };
    let rows =
        (0..scores.datasets.len()).flat_map(|d| (0..scores.methods.len()).map(move |m| row(d, m)));
    let head = "dataset method status seeds mean deviation rank published difference".split(' ');
    csv(head.chain([DIRECTION]), rows)
}

pub(super) fn tests_csv(ranking: &Ranking) -> String {
    let row = |row: TestRow<'_>| {
        let names = iter::once(Some(row.test))
            .chain(row.methods)
            .map(|name| escape_formula(name.unwrap_or("")));
        let record = row.record.map(|count| count.map(|count| count as f64));
        let numbers = [[row.statistic, row.p, row.p_adjusted], record, row.posterior];
        let numbers = numbers.into_iter().flatten().map(number);
        names.chain(numbers).chain([row.higher_is_better.to_string()]).collect()
    };
    let head = "test method_a method_b statistic p p_adjusted".split(' ');
    csv(
        head.chain(RECORD).chain(POSTERIOR).chain([DIRECTION]),
        test_rows(ranking).into_iter().map(row),
    )
}

/// The means and mean ranks. They have a column of listed values if there are any.
pub(super) fn ranks_csv(rankings: &[&Ranking]) -> String {
    let row = |(ranking, m): (&Ranking, usize)| {
        let names = [&*ranking.scores.measure.key, &ranking.scores.methods[m]].map(escape_formula);
        let means = [ranking.mean_rank(m), ranking.mean_score(m)].map(number);
        let listed = ranking.scores.shared_values().map(escape_formula);
        let direction = higher_is_better(ranking).to_string();
        names.into_iter().chain(means).chain([direction]).chain(listed).collect()
    };
    let listed = rankings.first().and_then(|one| one.scores.shared_values()).map(|_| LISTED);
    let head = ["metric", "method", "mean_rank", "mean_score", DIRECTION].into_iter().chain(listed);
    csv(head, ranked_methods(rankings).map(row))
}

/// The ranking and its tests as JSON. A test that cannot be run has nulls and a `reason`.
pub(super) fn json(ranking: &Ranking) -> Value {
    let scores = &ranking.scores;
    let tests = ranking.comparison.rank_tests.map_err(reason);
    let test = |test: Result<Test, &str>| match test {
        Ok(Test { statistic, p }) => json!({ "statistic": statistic, "p": p }),
        Err(reason) => json!({ "statistic": null, "p": null, "reason": reason }),
    };
    let by_method = |value: fn(&Ranking, usize) -> Option<f64>| -> Map<String, Value> {
        ranking
            .methods
            .iter()
            .map(|&m| (scores.methods[m].clone(), json!(value(ranking, m))))
            .collect()
    };
    let pair = |pair: &Pair| {
        let [wins, ties, losses] = pair.record;
        json!({
            "method_a": ranking.name(pair.a), "method_b": ranking.name(pair.b),
            "wins": wins, "ties": ties, "losses": losses,
            "nemenyi": pair.nemenyi, "holm": pair.holm, "wilcoxon": pair.wilcoxon,
            "bayesian": ranking.posterior(pair),
        })
    };
    let names = |copies: &Vec<usize>| Vec::from_iter(copies.iter().map(|&d| &scores.datasets[d]));
    json!({
        "metric": scores.measure.key,
        "lower_is_better": scores.measure.lower_is_better,
        DIRECTION: higher_is_better(ranking),
        "alpha": ranking.alpha,
        "rope": ranking.rope,
        "datasets": BTreeSet::from_iter(ranking.datasets.iter().map(|&d| &scores.datasets[d])),
        "copies": Vec::from_iter(ranking.streams.iter().filter(|it| it.len() > 1).map(names)),
        "methods": Vec::from_iter(ranking.order.iter().map(|&column| ranking.name(column))),
        "left_out": {
            "datasets": Vec::from_iter(ranking.datasets_left_out().map(|d| &scores.datasets[d])),
            "methods": Vec::from_iter(ranking.methods_left_out().map(|m| &scores.methods[m])),
        },
        "control": ranking.control.map(|control| ranking.name(control)),
        "mean_ranks": by_method(Ranking::mean_rank),
        "mean_scores": by_method(Ranking::mean_score),
        "friedman": test(tests.map(|tests| tests.friedman)),
        "iman_davenport": test(tests.and_then(|tests| tests.iman_davenport.ok_or(INFINITE_F))),
        "nemenyi_cd": tests.ok().map(|tests| tests.critical_difference),
        "pairs": Vec::from_iter(ranking.comparison.pairs.iter().map(pair)),
        "notes": notes(ranking),
        "findings": findings(ranking),
    })
}
