//! Folders that the second release wrote, in results format 1, open whole and keep their jobs.
#![cfg(unix)]

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::released::{self, column_as_released};
use crate::support::{Sandbox, column};

const TABLES: [&str; 9] =
    ["runs", "curves", "confusion", "classes", "drifts", "alarms", "tuning", "ga", "traces/genes"];
const COSTS: [&str; 4] = ["cpu_seconds", "wall_seconds", "model_bytes", "version"];

fn with_fixture() -> Sandbox {
    let booster = "name = 'ozaboost(size=3)'\nspec = 'ozaboost(size=3, unfit=stop)'";
    let perceptron = "name = 'perceptron', spec = 'perceptron(scale=none)'";
    let edits = [
        ("grid.toml", "spec = \"ozaboost(size=3)\"", booster),
        ("grid.toml", "perceptron", "perceptron(scale=none)"),
        ("predictions.toml", "{ spec = \"nb\" }, ", ""),
        ("predictions.toml", "spec = \"perceptron\"", perceptron),
    ];
    released::with_fixture("second-release", &edits)
}

/// Whether the second release's result still holds. It gave late labels to the wrong rows in two
/// methods, and tuned on labels that had not arrived.
fn is_unchanged(row: &Value) -> bool {
    let changed = [
        "smile_max",
        "context",
        "context(base=nb)",
        "tuned",
        "ht (tuned grace_period, tuned leaf)",
    ];
    row["dataset"] == "drifting" || changed.iter().all(|method| row["method"] != *method)
}

/// Compares the rows that pass `is_compared` with the second release's, in every column that is not
/// `ignored`.
#[track_caller]
fn assert_same_tables(
    sandbox: &Sandbox,
    grid: &str,
    folder: &str,
    is_compared: fn(&Value) -> bool,
    ignored: &[&str],
) {
    let tables = TABLES.map(|table| format!("{table}.parquet"));
    for table in tables.iter().filter(|it| sandbox.path(&format!("tables/{grid}/{it}")).exists()) {
        let [then, now] = [&format!("tables/{grid}"), folder].map(|folder| {
            Vec::from_iter(
                sandbox.table(&format!("{folder}/{table}")).into_iter().filter(is_compared),
            )
        });
        assert_eq!(now.len(), then.len(), "{grid}: {table}");
        let names = then.iter().take(1).flat_map(|row| row.as_object().unwrap().keys());
        for name in names.filter(|name| !ignored.contains(&name.as_str())) {
            // The default alarm windows once covered most of the rows of `sparse`.
            let holds = |row: &&Value| row["dataset"] != "sparse" || !name.starts_with("alarm_");
            let [now, then] =
                [&now, &then].map(|rows| Vec::from_iter(rows.iter().filter(holds).cloned()));
            assert_eq!(
                column_as_released(&now, name),
                column(&then, name),
                "{grid}: {table}: {name}"
            );
        }
    }
}

/// The manifest and every job's file, with their bytes.
fn stored_files(sandbox: &Sandbox, folder: &str) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let manifest = sandbox.path(&format!("{folder}/manifest.json"));
    let files = [manifest].into_iter().chain(sandbox.files(&format!("{folder}/jobs")));
    files.map(|file| (file.clone(), fs::read(file).unwrap())).collect()
}

#[test]
fn a_folder_opens_whole_without_being_written_to() {
    let sandbox = with_fixture();
    let before = stored_files(&sandbox, "results");
    sandbox.smile(&["merge", "results", "--out", "copy"]).succeeds().prints("62.2500");
    assert_same_tables(&sandbox, "grid", "copy", |_| true, &[]);
    assert!(sandbox.files("results").len() == 2 && stored_files(&sandbox, "results") == before);

    sandbox.smile(&["report", "results"]).succeeds().prints("61.5000");
    assert_same_tables(&sandbox, "grid", "results", |_| true, &[]);
    assert!(stored_files(&sandbox, "results") == before);
}

#[test]
fn failed_and_outdated_jobs_and_numbered_names_are_still_shown() {
    let sandbox = with_fixture();
    let report = sandbox.smile(&["report", "unfinished"]).exits_with(1);
    report
        .prints("broken on sea, seed 1: failed")
        .prints("nb on sea, seed 1: its stored result is outdated");
    assert_same_tables(&sandbox, "unfinished", "unfinished", |_| true, &[]);

    sandbox.smile(&["report", "numbered"]).succeeds().prints("55.5000");
    let [mut now, then] =
        ["", "tables/"].map(|it| sandbox.table(&format!("{it}numbered/ranks.parquet")));
    now.retain(|row| row["metric"] != "mcc");
    for name in then[0].as_object().unwrap().keys() {
        assert_eq!(column(&now, name), column(&then, name), "{name}");
    }
    sandbox.smile(&["run", "numbered.toml"]).exits_with(2).says("has no method named `ht #2`");
}

#[test]
fn a_run_upgrades_the_manifest_and_keeps_the_files_of_jobs_that_it_computes_anew() {
    let sandbox = with_fixture();
    let jobs_before = stored_files(&sandbox, "results").split_off(1);
    let private = ["/tmp/lab", "tamarisk-dune"];
    assert!(private.iter().all(|text| sandbox.read("results/manifest.json").contains(text)));

    // Every method of this grid holds naive Bayes or a tree, whose rounding has changed.
    let grid = sandbox.path("grid.toml");
    let ran = sandbox.smile(&["run", grid.to_str().unwrap(), "--out", "results"]);
    ran.succeeds().says(" 51 to run");
    let is_same = |row: &Value| is_unchanged(row) && row["method"] != "smile_max";
    let rounded =
        ["job_id", "auc", "brier", "log_loss", "window_auc", "window_brier", "window_log_loss"];
    assert_same_tables(&sandbox, "grid", "results", is_same, &[&COSTS[..], &rounded].concat());
    let manifest = sandbox.read("results/manifest.json");
    assert!(manifest.contains("\"format_version\": 2") && manifest.contains("culex"));
    assert!(!manifest.contains("\"/") && private.iter().all(|text| !manifest.contains(text)));
    let jobs = stored_files(&sandbox, "results");
    assert!(jobs_before.iter().all(|job| jobs.contains(job)));

    sandbox.smile(&["run", "predictions.toml", "--out", "results"]).succeeds().says(" 0 to run");
    assert_same_tables(&sandbox, "predictions", "results", |row| row["method"] != "nb", &[]);
    assert_eq!(sandbox.files("results/predictions").len(), 1);
}

#[test]
fn a_run_computes_only_what_was_wrong() {
    let sandbox = with_fixture();
    sandbox.smile(&["run", "unrevised.toml", "--out", "unrevised"]).succeeds().says(" 9 to run");
    assert_same_tables(&sandbox, "unrevised", "unrevised", is_unchanged, &[]);
}

#[test]
fn the_same_grid_gives_the_same_ids_and_scores() {
    let sandbox = with_fixture();
    sandbox.smile(&["run", "unrevised.toml", "--out", "fresh"]).succeeds();
    assert_same_tables(&sandbox, "unrevised", "fresh", is_unchanged, &COSTS);

    // The release had no `mcc`, and its confusion matrices give the same bits as a fresh run.
    sandbox.smile(&["report", "unrevised"]).succeeds();
    let [stored, fresh] = ["unrevised", "fresh"].map(|folder| {
        let runs = sandbox.table(&format!("{folder}/runs.parquet"));
        column(&Vec::from_iter(runs.into_iter().filter(is_unchanged)), "mcc")
    });
    assert!(stored.iter().all(Value::is_f64));
    assert_eq!(stored, fresh);
}

#[test]
fn more_seeds_merge_with_it_unless_the_method_has_changed() {
    let sandbox = with_fixture();
    let dataset = "window = 200\nwarm_up = 40\nseeds = [3]\n\
                   datasets = [{ source = 'traps.csv', scale = 'minmax', delay = 10 }]";
    let merge = |name: &str, spec: &str| {
        let methods = format!("methods = [{{ name = '{name}', spec = '{spec}' }}]");
        sandbox.run(name, format!("{dataset}\n{methods}"), &[]).succeeds();
        sandbox.smile(&["merge", "unrevised", name, "--out", "merged"])
    };
    let late = merge("smile_max", "smile_max(pool=[softmax, no_change])");
    late.exits_with(2).says("the method `smile_max` has other code");
    merge("bagging", "ob(base=softmax, size=2)").succeeds();
    assert_same_tables(&sandbox, "unrevised", "merged", |row| row["seed"] != 3, &[]);
    assert!(column(&sandbox.table("merged/runs.parquet"), "seed").contains(&3.into()));
}

#[test]
fn a_kill_during_the_upgrade_loses_nothing() {
    let sandbox = with_fixture();
    let arguments = ["run", "predictions.toml", "--out", "results", "--shard", "0/1"];
    let jobs_before = stored_files(&sandbox, "results").split_off(1);
    for step in 0..12 {
        let mut child = sandbox.command(&arguments).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(step * step));
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(smile_bench::Results::load(sandbox.path("results")).unwrap().is_complete());
    }
    assert!(stored_files(&sandbox, "results")[1..] == jobs_before);
}
