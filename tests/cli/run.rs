//! `smile run`: the tables that it writes, and what a second run does.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, column, experiment, repository};

const SEA: &str = "sea(rows=2500)";
const GA: &str = "smile_ga(chunk_size=1000, population=4)";

fn run(sandbox: &Sandbox, text: &str, flags: &[&str]) -> Ran {
    sandbox.write("grid.toml", text);
    sandbox.smile(&[&["run", "grid.toml", "--out", "out"], flags].concat())
}

fn sweeps() -> String {
    experiment("seeds = [1, 2]", &[SEA], &["nb", GA, "ob"])
        + "sweep = { size = [1, 2], lambda = [1], base = ['ht'], 'base.grace_period' = [50] }"
}

#[test]
fn a_grid_gives_a_row_for_each_run_window_and_chunk() {
    let sandbox = Sandbox::new();
    run(&sandbox, &sweeps(), &[]).succeeds().says("7 jobs").prints("Accuracy (%)");
    let [runs, curves, ga] = sandbox.scores("out");
    assert_eq!(column(&runs, "seed"), [1, 2, 1, 2, 1, 2, 1, 2]);
    assert_eq!(column(&runs, "deterministic")[..3], [true, true, false]);
    assert!(runs[0]["correct"] == runs[1]["correct"] && runs[0]["job_id"] != runs[1]["job_id"]);
    assert_eq!(column(&runs, "size")[3..7], [Value::Null, json!(1), json!(1), json!(2)]);
    let swept = ["lambda", "base", "base.grace_period", "family"].map(|name| &runs[7][name]);
    assert_eq!(swept, [&json!(1.0), &json!("ht"), &json!(50), &json!("ob")]);
    assert_eq!(column(&curves, "row"), [1000, 2000, 2500].repeat(8));
    assert_eq!(curves[2]["accuracy"], runs[0]["accuracy"]);
    assert_eq!(column(&ga, "chunk"), [0, 1, 2, 0, 1, 2]);

    let alone = sandbox.smile(&["eval", SEA, "-m", GA, "--seed", "2", "--json"]).succeeds().json();
    assert_eq!((&alone["job_id"], &alone["kappa"]), (&runs[3]["job_id"], &runs[3]["kappa"]));
}

#[test]
#[ignore = "needs pandas and DuckDB"]
fn pandas_and_duckdb_open_the_tables_as_they_are() {
    let sandbox = Sandbox::new();
    run(&sandbox, &sweeps(), &[]).succeeds();
    let printed = sandbox.python(
        "import duckdb, pandas as pd, pyarrow.parquet as pq\n\
         for name in 'runs curves ga ranks tests'.split():\n    \
             path = f'out/{name}.parquet'\n    \
             assert pd.read_parquet(path).shape == duckdb.sql(f\"from '{path}'\").df().shape\n    \
             assert pq.read_metadata(path).metadata[b'smile_format_version'] == b'2'\n\
         runs, curves = (pd.read_parquet(f'out/{name}.parquet') for name in ['runs', 'curves'])\n\
         print(len(runs.merge(curves, on='job_id')), runs.seed.dtype, runs.accuracy.dtype)\n\
         print(duckdb.sql(\"select typeof(size), sum(size) from 'out/runs.parquet' group by 1\").fetchall())",
    );
    assert_eq!(printed, "24 int64 float64\n[('BIGINT', 6)]\n");
}

#[test]
fn a_dry_run_lists_the_most_expensive_jobs_first_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let text = experiment("seeds = [1, 2]", &[SEA], &["nb", "ob"]);
    let listed = run(&sandbox, &text, &["--dry-run"]).succeeds().says("3 jobs, 0 already done");
    let jobs: Vec<Vec<&str>> = listed
        .stdout
        .lines()
        .skip(1)
        .map(|line| line.split_whitespace().skip(3).take(2).collect())
        .collect();
    assert_eq!(jobs, [["ob", "1"], ["ob", "2"], ["nb", "all"]]);
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_second_run_does_only_what_is_new_and_deletes_nothing() {
    let sandbox = Sandbox::new();
    let small = experiment("seeds = [1]", &[SEA], &["nb", "ob"]);
    run(&sandbox, &small, &[]).succeeds().says("0 already done, 2 to run");
    let first = sandbox.table("out/runs.parquet");
    let larger = experiment("seeds = [1, 2]", &[SEA], &["ht", "ob( )", "nb"]);
    run(&sandbox, &larger, &[]).succeeds().says("2 already done, 2 to run");
    run(&sandbox, &small, &[]).succeeds().says("2 already done, 0 to run");
    assert_eq!(sandbox.table("out/runs.parquet"), first);
    assert_eq!(sandbox.files("out/jobs").len(), 4);
    run(&sandbox, &small, &["--recompute"]).succeeds().says("0 already done, 2 to run");
}

#[test]
fn whatever_decides_a_result_makes_a_new_job() {
    let sandbox = Sandbox::new();
    let grid =
        |top, keys| experiment(top, &[], &["nb"]) + "[[datasets]]\nsource = 'a.csv'\n" + keys;
    let is_new = |text: String| {
        run(&sandbox, &text, &["--shard", "0/1"]).succeeds().stderr.contains("1 to run")
    };
    sandbox.write("a.csv", "x,y,class\n1,0,a\n2,1,b\n4,1,a\n");
    assert!(is_new(grid("", "")));
    for keys in [
        "scale = 'minmax'",
        "limit = 2",
        "target = 'y'\nignore = 'class'",
        "window = 2",
        "delay = 1",
    ] {
        assert!(is_new(grid("", keys)), "{keys}");
    }
    assert!(is_new(grid("", "labelled = 0.5")) && is_new(grid("seeds = [2]", "labelled = 0.5")));
    assert!(!is_new(grid("seeds = [2]\ntime_limit = '1h'", "name = 'renamed'")));
    sandbox.write("a.csv", "x,y,class\n1,0,a\n2,1,b\n5,1,a\n");
    assert!(is_new(grid("", "")));
}

#[test]
fn a_job_past_a_limit_fails_alone_and_is_tried_again() {
    let sandbox = Sandbox::new();
    let text = experiment("model_limit = '1kB'", &[SEA], &["no_change", "ob"]);
    run(&sandbox, &text, &[]).exits_with(1).says("1 of 2 jobs failed");
    let runs = sandbox.table("out/runs.parquet");
    assert_eq!(column(&runs, "status"), ["ok", "failed"]);
    assert!(runs[1]["error"].as_str().unwrap().contains("size limit of 1.0 kB"));
    assert!(runs[1]["accuracy"].is_null());
    let hurried = ["--model-limit", "1GB", "--time-limit", "0.001ms"];
    run(&sandbox, &text, &hurried).exits_with(1).says("1 to run").says("passed the time limit");
    run(&sandbox, &text, &hurried[..2]).succeeds().says("1 to run");
    assert_eq!(column(&sandbox.table("out/runs.parquet"), "status"), ["ok", "ok"]);
}

#[test]
fn a_damaged_job_file_is_a_missing_run_to_report_and_is_computed_again_by_run() {
    let (sandbox, text) = (Sandbox::new(), experiment("", &[SEA], &["nb", "ht"]));
    run(&sandbox, &text, &[]).succeeds();
    let (sound, job) = (sandbox.scores("out"), sandbox.files("out/jobs").remove(0));
    fs::write(&job, fs::read_to_string(&job).unwrap().replace("\"correct\":", "\"correct\":1"))
        .unwrap();
    sandbox.smile(&["report", "out"]).exits_with(1).says("is damaged");
    run(&sandbox, &text, &[]).succeeds().says("is damaged").says("1 to run");
    assert_eq!(sandbox.scores("out"), sound);

    sandbox.write("out/manifest.json", "{");
    sandbox.smile(&["report", "out"]).exits_with(2).says("`smile run` writes it again");
    run(&sandbox, &text, &[]).succeeds().says("0 to run");
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_clear_error_that_leaves_earlier_results_readable() {
    let sandbox = Sandbox::new();
    let small = experiment("", &[SEA], &["nb"]);
    run(&sandbox, &small, &[]).succeeds();
    let before = sandbox.scores("out");
    // A curve point for each row makes this job's file larger than the shell will allow.
    sandbox.write("grid.toml", small + "[[datasets]]\nsource = 'led(rows=5000)'\nwindow = 1");
    let cramped =
        ["-c", "ulimit -f 100; exec \"$0\" run grid.toml --out out", env!("CARGO_BIN_EXE_smile")];
    Ran::of(sandbox.program("sh").args(cramped)).exits_with(1).says("free some space");
    assert_eq!((sandbox.scores("out"), sandbox.files("out/jobs").len()), (before, 1));
    sandbox
        .smile(&["run", "grid.toml", "--out", "out"])
        .succeeds()
        .says("1 already done, 1 to run");
}

#[test]
fn an_unwritable_folder_or_one_of_a_newer_format_is_refused_untouched() {
    let (sandbox, text) = (Sandbox::new(), experiment("", &[SEA], &["nb"]));
    sandbox.write("out", "a file");
    assert!(
        !run(&sandbox, &text, &[]).exits_with(2).says("cannot write out").stderr.contains("jobs,")
    );
    fs::remove_file(sandbox.path("out")).unwrap();
    sandbox.write("out/manifest.json", r#"{"format_version": 3, "version": "9.0.0"}"#);
    run(&sandbox, &text, &[]).exits_with(2).says("results format 3, from smile 9.0.0");
    sandbox.smile(&["report", "out"]).exits_with(2).says("results format 3");
    assert_eq!(sandbox.files("out").len(), 1);
}

/// The fixture is never made again: every later version must read it as it is.
#[test]
fn a_folder_of_format_1_still_gives_its_tables() {
    let (sandbox, fixture) = (Sandbox::new(), repository("tests/fixtures/format-1"));
    let jobs = sandbox.files(fixture.join("jobs").to_str().unwrap());
    for file in jobs.iter().chain([&fixture.join("manifest.json")]) {
        sandbox
            .write(file.strip_prefix(&fixture).unwrap().to_str().unwrap(), fs::read(file).unwrap());
    }
    // The fixture holds a failed job and a missing run.
    sandbox.smile(&["report", "."]).exits_with(1).prints("published");
    for table in ["runs.parquet", "curves.parquet", "ga.parquet"] {
        let (then, now) =
            (sandbox.table(fixture.join(table).to_str().unwrap()), sandbox.table(table));
        for name in then[0].as_object().unwrap().keys() {
            assert_eq!(column(&now, name), column(&then, name), "{table}: {name}");
        }
    }
}
