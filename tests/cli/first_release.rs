//! A folder that the first release wrote opens whole, and running it again changes no score.
#![cfg(unix)]

use crate::released::{self, column_as_released};
use crate::support::{Sandbox, column};

const GRIDS: [&str; 3] = ["grid", "late", "program"];

fn with_fixture() -> Sandbox {
    let forest = "name = 'arf(size=3)'\nspec = 'arf(size=3, feature_draws=shared)'";
    let stack = "chunk_size=300, pool=[nb, perceptron(scale=none), \
                 sgd(multiclass=binary, scale=none), ht, rht, hot, hat])";
    let edits =
        [("grid.toml", "spec = \"arf(size=3)\"", forest), ("grid.toml", "chunk_size=300)", stack)];
    released::with_fixture("first-release", &edits)
}

/// Compares the tables with the first release's, in each column whose name passes `is_compared`.
fn assert_same_tables(sandbox: &Sandbox, grid: &str, folder: &str, is_compared: fn(&str) -> bool) {
    for table in ["runs", "curves", "ga"] {
        let then = sandbox.table(&format!("tables/{grid}/{table}.parquet"));
        let now = sandbox.table(&format!("{folder}/{table}.parquet"));
        assert_eq!(now.len(), then.len(), "{grid}: {table}");
        let names = then.iter().take(1).flat_map(|row| row.as_object().unwrap().keys());
        for name in names.filter(|name| is_compared(name)) {
            assert_eq!(
                column_as_released(&now, name),
                column(&then, name),
                "{grid}: {table}: {name}"
            );
        }
    }
}

#[test]
fn a_folder_opens_whole() {
    let sandbox = with_fixture();
    sandbox.smile(&["report", "results"]).succeeds();
    assert_same_tables(&sandbox, "grid", "results", |_| true);
}

#[test]
fn no_job_of_an_unrevised_method_is_computed_again() {
    let sandbox = with_fixture();
    sandbox.smile(&["run", "unrevised.toml", "--out", "unrevised"]).succeeds().says(" 0 to run");
    assert_same_tables(&sandbox, "unrevised", "unrevised", |_| true);
}

#[test]
fn the_same_grids_give_the_same_scores() {
    let sandbox = with_fixture();
    // The ids are new, as the rounding in naive Bayes and the trees has changed.
    let is_result = |name: &str| {
        !["job_id", "cpu_seconds", "wall_seconds", "model_bytes", "version"].contains(&name)
    };
    for grid in GRIDS {
        sandbox.smile(&["run", &format!("{grid}.toml"), "--out", "fresh"]).succeeds();
        assert_same_tables(&sandbox, grid, "fresh", is_result);
    }
}

#[test]
fn its_jobs_have_nulls_for_the_later_metrics_until_the_experiment_asks_for_one() {
    let sandbox = with_fixture();
    let run = |top: &str| {
        sandbox.write("asking.toml", format!("{top}\n{}", sandbox.read("unrevised.toml")));
        sandbox.smile(&["run", "asking.toml", "--out", "unrevised"]).succeeds()
    };
    let nulls = |table: &str, name| {
        let cells = column(&sandbox.table(&format!("unrevised/{table}.parquet")), name);
        cells.iter().map(|cell| cell.is_null()).reduce(|a, b| a && b)
    };
    run("metrics = ['kappa', 'accuracy']").says(" 0 to run");
    assert_eq!([nulls("runs", "auc"), nulls("curves", "window_brier")], [Some(true); 2]);
    assert!(sandbox.table("unrevised/confusion.parquet").is_empty());
    let report = sandbox.smile(&["report", "unrevised", "--metric", "auc"]).succeeds();
    report.prints("stored before the program measured AUC").prints("Labels arrive with a delay");

    run("metrics = ['auc']").says(" 0 already done");
    assert_eq!([nulls("runs", "auc"), nulls("curves", "window_brier")], [Some(false); 2]);
    assert_same_tables(&sandbox, "unrevised", "unrevised", |name| {
        ["job_id", "accuracy"].contains(&name)
    });
    run("metrics = ['auc', 'brier']").says(" 0 to run");
    run("metrics = ['alarm_f1']").says(" 0 to run");
    run("predictions = true").says(" 0 already done");
}
