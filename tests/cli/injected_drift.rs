//! `inject` and the columns of times, from the experiment file to the report and `merge`.

use std::collections::BTreeSet;

use crate::support::{Sandbox, column, data_dir, repository};

fn experiment(seeds: &str, keys: &str) -> String {
    format!(
        "seeds = {seeds}\nmetrics = ['alarm_recall']\nmethods = [{{ spec = 'reset(base=nb)' }}]\n\
         [[datasets]]\nname = 'traps'\nsource = 'traps.csv'\n{keys}\n"
    )
}

/// A sandbox with a stream whose class is plain from `x`.
fn with_traps() -> Sandbox {
    let sandbox = Sandbox::new();
    let line = |row: usize| format!("{row},{},{}.{},{}\n", row + 5, row % 2, row % 7, row % 2);
    let lines = String::from_iter((0..3000).map(line));
    sandbox.write("traps.csv", format!("seen,known,x,class\n{lines}"));
    sandbox
}

const SHUFFLED: &str = "ignore = ['seen', 'known']\nshuffle = 1\nvary = true";

#[test]
fn a_detector_finds_injected_drift_and_the_report_states_it() {
    let sandbox = with_traps();
    let keys = format!("{SHUFFLED}\ninject = {{ kind = 'swap_labels', at = [1000, 2000] }}");
    sandbox.run("out", experiment("[1, 2]", &keys), &[]).succeeds();
    assert_eq!(column(&sandbox.table("out/runs.parquet"), "alarm_recall"), [1.0, 1.0]);
    let sentence = "Drift (two classes trade labels) is injected after rows 1000 and 2000.";
    assert!(sandbox.read("out/summary.md").contains(sentence));
}

#[test]
fn thinned_streams_of_other_seeds_merge_and_another_injection_or_time_does_not() {
    let sandbox = with_traps();
    let thinned = format!("{SHUFFLED}\ninject = 'thin_class(at=[1000])'");
    let swapped = format!("{SHUFFLED}\ninject = 'swap_labels(at=[1000])'");
    for (name, seeds, keys) in [
        ("a", "[1, 2]", &*thinned),
        ("b", "[3]", &thinned),
        ("swapped", "[3]", &swapped),
        ("seen", "[1]", "time = 'seen'\nignore = 'known'"),
        ("known", "[1]", "time = 'known'\nignore = 'seen'"),
    ] {
        sandbox.run(name, experiment(seeds, keys), &[]).succeeds();
    }
    sandbox.smile(&["merge", "a", "b", "--out", "all"]).succeeds();
    let rows = column(&sandbox.table("all/runs.parquet"), "rows");
    assert!(rows.len() == 3 && rows.iter().all(|count| *count == rows[0]), "{rows:?}");
    sandbox.smile(&["merge", "a", "swapped", "--out", "no"]).exits_with(2).says("another `inject`");
    sandbox.smile(&["merge", "seen", "known", "--out", "no"]).exits_with(2).says("another `time`");
    assert!(sandbox.read("seen/summary.md").contains("at the times in the column seen."));
}

#[test]
fn a_wrong_injection_is_refused_with_its_place() {
    let sandbox = with_traps();
    for (keys, problem, place) in [
        ("inject = { kind = 'swap', at = [5] }", "`kind` is swap_labels", "out.toml:7:10"),
        ("inject = { kind = 'thin_class', at = [3000] }", "cannot change after row 3000", "traps"),
        (
            "inject = 'swap_labels(at=[5])'\nchange_points = [5]",
            "remove `change_points`",
            "out.toml:8:17",
        ),
    ] {
        sandbox.run("out", experiment("[1]", keys), &[]).exits_with(2).says(problem).says(place);
    }
}

#[test]
fn inspect_shows_the_times_and_the_injected_changes() {
    let flags = ["--time=seen", "--label-time=2", "--inject=swap_labels(at=[1000], width=200)"];
    with_traps()
        .smile(&[&["inspect", "traps.csv"], &flags[..]].concat())
        .succeeds()
        .prints("seen, from 0 to 2999")
        .prints("known, from 5 to 3004")
        .prints("change points   1100");
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn the_shipped_experiment_counts_each_real_stream_once() {
    let sandbox = Sandbox::new();
    let file = repository("experiments/injected-drift.toml");
    let [file, data] = [&file, &data_dir()].map(|path| path.display().to_string());
    sandbox.smile(&["run", &file, "--out", "out", "--data-dir", &data, "--only", "ddm"]).succeeds();
    let runs = sandbox.table("out/runs.parquet");
    let distinct =
        |name| BTreeSet::from_iter(column(&runs, name).iter().map(ToString::to_string)).len();
    assert_eq!([distinct("dataset"), distinct("data_origin")], [9, 3]);
}
