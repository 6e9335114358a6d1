//! A folder never presents an outdated result or grid as current.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use crate::support::{Ran, Sandbox, column, experiment};

const SEA: &str = "sea(rows=2)";
#[cfg(unix)]
const PROGRAM: &str = r#"external(command=["sh", "method.sh"], depends=["lib"])"#;

fn methods(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    let manifest: serde_json::Value =
        serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    column(manifest["methods"].as_array().unwrap(), "name")
}

fn run(sandbox: &Sandbox, file: &str, flags: &[&str]) -> Ran {
    sandbox.smile(&[&["run", file, "--out", "out", "--threads", "1"], flags].concat())
}

/// A sandbox whose external program runs `hook` and then copies its answers from `lib`. The hook's
/// file is not one of the program's tracked inputs.
#[cfg(unix)]
fn with_program(hook: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("seeds = [1, 2, 3]", &[SEA], &[PROGRAM]));
    sandbox.write("method.sh", r#". ./.hook; cat lib/answers > "$2""#);
    sandbox.write("lib/answers", "0\n0\n");
    sandbox.write(".hook", hook);
    sandbox
}

#[cfg(unix)]
#[test]
fn no_job_is_stored_that_may_have_read_an_edited_file() {
    let edit_and_undo = "cp -p lib/answers .kept; echo 1 > lib/answers; cp -p .kept lib/answers";
    let cases = [
        (r"printf '1\n1\n' > lib/answers", ["ok", "failed", "failed"]),
        ("echo >> method.sh", ["ok", "failed", "failed"]),
        ("touch lib/more", ["ok", "failed", "failed"]),
        (edit_and_undo, ["ok", "failed", "ok"]),
    ];
    for (edit, statuses) in cases {
        let sandbox = with_program(&format!("if [ $3 = 2 ]; then sleep 0.05; {edit}; fi"));
        run(&sandbox, "grid.toml", &[]).exits_with(1).says("has changed while the job ran");
        assert_eq!(column(&sandbox.table("out/runs.parquet"), "status"), statuses, "{edit}");
    }
}

#[cfg(unix)]
#[test]
fn a_program_may_write_its_log_and_depend_on_the_folder_with_the_results() {
    let sandbox = Sandbox::new();
    let spec = r#"external(command=["sh", "method.sh", "../log"], depends=["."])"#;
    sandbox.write("project/grid.toml", experiment("seeds = [1, 2]", &[SEA], &[spec]));
    sandbox.write("project/method.sh", r#"echo ran >> "$1"; printf '0\n0\n' > "$3""#);
    sandbox.smile(&["run", "project/grid.toml", "--out", "project/out"]).succeeds();
    assert_eq!(sandbox.read("log"), "ran\nran\n");
}

#[cfg(unix)]
#[test]
fn a_recompute_that_fails_or_is_cut_short_is_shown_and_the_next_run_finishes_it() {
    for (ending, status, left) in [
        ("exit 1", Some(1), 1),
        ("kill -s INT $PPID; sleep 60", Some(130), 2),
        ("kill -s KILL $PPID; sleep 60", None, 2),
    ] {
        let sandbox = with_program("");
        run(&sandbox, "grid.toml", &[]).succeeds();
        let whole = sandbox.scores("out");
        let wait = "while [ $(ls out/jobs/*.outdated | wc -l) = 3 ]; do sleep 0.01; done";
        sandbox.write(".hook", format!("if [ $3 = 2 ]; then {wait}; {ending}; fi"));
        assert_eq!(run(&sandbox, "grid.toml", &["--recompute"]).status, status);
        let statuses = column(&sandbox.table("out/runs.parquet"), "status");
        assert!(statuses.iter().filter(|&status| status == "ok").count() <= 3 - left, "{ending}");

        sandbox.smile(&["merge", "out", "--out", "merged"]).succeeds();
        for folder in ["out", "merged"] {
            let shown =
                if left == 1 { "seed 2: failed" } else { "2 and 3: its stored result is outdated" };
            sandbox.smile(&["report", folder]).exits_with(1).prints(shown);
            let files = sandbox.files(&format!("{folder}/jobs"));
            let count = |end: &str| {
                files.iter().filter(|file| file.to_string_lossy().ends_with(end)).count()
            };
            assert_eq!((count(".jsonl") - count(".failed.jsonl"), count(".outdated")), (3, left));
        }
        sandbox.write(".hook", "");
        run(&sandbox, "grid.toml", &[]).succeeds().says(&format!("{left} to run"));
        assert!(sandbox.scores("out") == whole && sandbox.files("out/jobs").len() == 3);
    }
}

#[test]
fn a_damaged_job_is_reported_as_damaged() {
    let sandbox = Sandbox::new();
    sandbox.run("out", experiment("", &[SEA], &["nb"]), &[]).succeeds();
    fs::write(&sandbox.files("out/jobs")[0], "{").unwrap();
    sandbox.smile(&["report", "out"]).exits_with(1).prints("seed 1: its stored result is damaged");
    let summary = sandbox.read("out/summary.md");
    assert!(summary.contains("is damaged") && !summary.contains("not run"), "{summary}");
}

#[test]
fn another_experiment_says_what_it_replaces_and_an_edit_says_nothing() {
    let sandbox = Sandbox::new();
    let is_quiet = |file: &str, specs: &[&str]| {
        sandbox.write(file, experiment("", &[SEA], specs));
        !run(&sandbox, file, &[]).succeeds().stderr.contains("replaces")
    };
    assert!(is_quiet("a/grid.toml", &["nb"]) && is_quiet("a/grid.toml", &["ht", "hat"]));
    assert!(is_quiet("moved/grid.toml", &["ht", "hat"]));
    sandbox.write("b/grid.toml", experiment("", &[SEA], &["ht"]));
    let from = std::path::Path::new("moved").join("grid.toml").display().to_string();
    run(&sandbox, "b/grid.toml", &[]).succeeds().says(&from).says("lose 1 job");
    assert!(sandbox.read("out/manifest.replaced.json").contains("\"hat\""));
    assert_eq!(methods(&sandbox), ["ht"]);
}

#[test]
fn a_stale_shard_stores_its_jobs_and_leaves_the_newer_grid() {
    let sandbox = Sandbox::new();
    let write = |file: &str, specs: &[&str]| sandbox.write(file, experiment("", &[SEA], specs));
    let shard = |file: &str| run(&sandbox, file, &["--shard", "0/1"]).succeeds();
    write("grid.toml", &["nb"]);
    shard("grid.toml");
    write("grid.toml", &["nb", "ht"]);
    assert!(!shard("grid.toml").stderr.contains("warning"));

    // One file is newer but holds an earlier grid of the folder. The other is older and holds a
    // grid that the folder has never had.
    write("copy/grid.toml", &["nb"]);
    let older = File::options().write(true).open(write("older/grid.toml", &["hat"])).unwrap();
    older.set_modified(SystemTime::now() - Duration::from_secs(3600)).unwrap();
    for file in ["copy/grid.toml", "older/grid.toml"] {
        shard(file).says("has a newer grid");
        assert_eq!(methods(&sandbox), ["nb", "ht"]);
    }
    run(&sandbox, "older/grid.toml", &[]).succeeds().says("1 already done");
    assert_eq!(methods(&sandbox), ["hat"]);
}

#[cfg(unix)]
#[test]
fn a_run_that_ends_after_a_newer_one_leaves_that_ones_grid_and_tables() {
    let smile = env!("CARGO_BIN_EXE_smile");
    let sandbox = with_program(&format!("[ $3 != 3 ] || '{smile}' run newer.toml --out out"));
    sandbox.write("newer.toml", experiment("", &[SEA], &["nb"]));
    run(&sandbox, "grid.toml", &[]).succeeds().says("a newer grid");
    assert_eq!(methods(&sandbox), ["nb"]);
    assert_eq!(column(&sandbox.table("out/runs.parquet"), "method"), ["nb"]);
}
