//! The `external` method, which runs a program in any language.
#![cfg(unix)]

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use crate::support::{Ran, Sandbox, column, experiment, repository};

const DATA: &str = "label,colour,class\n10,red,a\n?,blue,b\n30,red,b\n";
const SCRIPT: &str = r#"external(command=["sh", "method.sh"])"#;

fn with_script(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", DATA);
    sandbox.write("method.sh", script);
    sandbox
}

fn eval(sandbox: &Sandbox, spec: &str, flags: &[&str]) -> Ran {
    sandbox
        .smile(&[&["eval", "data.csv", "--target", "class", "--json", "-m", spec], flags].concat())
}

#[test]
fn a_program_gets_the_scaled_stream_and_the_seed_and_is_scored() {
    let sandbox = with_script(
        r#"cp "$1" seen.parquet; echo "$3 $OMP_NUM_THREADS" > seen.txt; echo noise
        printf '0\r\n0.0\n1\n\n' > "$2""#,
    );
    let run = eval(&sandbox, SCRIPT, &["--seed", "7", "--scale", "minmax"]).succeeds().json();
    assert_eq!((&run["rows"], &run["correct"]), (&json!(3), &json!(2)));
    assert_eq!(sandbox.read("seen.txt"), "7 1\n");
    let seen = sandbox.table("seen.parquet");
    assert_eq!(column(&seen, "label_"), [json!(0.0), json!(null), json!(1.0)]);
    assert_eq!(column(&seen, "label"), [0, 1, 1]);
}

#[test]
fn a_faulty_program_fails_alone_and_shows_the_end_of_its_standard_error() {
    let cases = [
        ("exit 3", "exit status: 3"),
        ("kill -s KILL $$", "SIGKILL"),
        ("true", "cannot be read"),
        (r#"printf '0\n1\n' > "$2""#, "2 predictions for 3 rows"),
        (r#"printf '0\n1\n1\n1\n' > "$2""#, "4 predictions for 3 rows"),
        (r#"printf '0\nNone\n1\n' > "$2""#, "line 2 of the program's predictions is `None`"),
        (r#"printf '0\n1\n2\n' > "$2""#, "not a class number from 0 to 1"),
        (r#"printf '0\n\n1\n1\n' > "$2""#, "line 2"),
    ];
    for (script, reason) in cases {
        let sandbox = with_script(&format!("seq 1000 >&2; echo last words >&2; {script}"));
        let ran = eval(&sandbox, SCRIPT, &["-m", "nb"]).exits_with(1).says("1000\nlast words");
        let runs = ran.json_lines();
        assert_eq!(column(&runs, "status"), ["failed", "ok"]);
        assert!(runs[0]["error"].as_str().unwrap().contains(reason), "{}", runs[0]);
    }
    let sandbox = with_script("sleep 60");
    eval(&sandbox, &SCRIPT.replace(')', ", timeout=0.1)"), &[]).exits_with(1).says("timed out");
    eval(&sandbox, r#"external(command=["sh method.sh"])"#, &[]).exits_with(1).says("cannot start");
    eval(&sandbox, SCRIPT, &["--delay", "1"]).exits_with(2).says("labels all arrive at once");
}

#[test]
fn editing_the_script_or_what_it_depends_on_makes_its_results_stale() {
    let sandbox = Sandbox::new();
    let spec = SCRIPT.replace(')', r#", depends=["lib"])"#);
    sandbox.write("project/grid.toml", experiment("", &["sea(rows=2)"], &[&spec]));
    let run = || sandbox.smile(&["run", "project/grid.toml", "--shard", "0/1"]);
    sandbox.write("project/method.sh", r#"cp lib/answers "$2""#);
    run().exits_with(2).says("on which the program depends");
    sandbox.write("project/lib/answers", "0\n0\n");
    run().succeeds().says("1 to run");
    run().succeeds().says("0 to run");
    sandbox.write("project/method.sh", r#"cat lib/answers > "$2""#);
    run().succeeds().says("1 to run");
    sandbox.write("project/lib/answers", "0\n1\n");
    run().succeeds().says("1 to run");
}

#[test]
fn the_results_of_a_program_with_no_depends_are_never_reused() {
    let sandbox = with_script(r#"printf '0\n0\n' > "$2""#);
    let run = |spec: &str| {
        sandbox.write("grid.toml", experiment("", &["sea(rows=2)"], &[spec]));
        sandbox.smile(&["run", "grid.toml", "--shard", "0/1"]).succeeds()
    };
    run(SCRIPT).says("has no `depends`");
    run(SCRIPT).says("1 to run");
    let declared = SCRIPT.replace(')', ", depends=[])");
    run(&declared);
    assert!(!run(&declared).says("0 to run").stderr.contains("`depends`"));
}

#[test]
fn plugins_need_the_python_packages_command() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("plugins = ['mine.py']", &["sea"], &["mine"]));
    sandbox.smile(&["run", "grid.toml"]).exits_with(2).says("install the Python package");
    let debugged = sandbox.smile(&["eval", "sea", "-m", "nb", "--debug"]);
    debugged.exits_with(2).says("--debug is for methods that are written in Python; install");
}

#[test]
fn programs_count_against_the_thread_budget() {
    let sandbox =
        with_script(r#"mkdir turn || exit 1; sleep 0.05; rmdir turn; printf '0\n0\n' > "$2""#);
    sandbox.write("grid.toml", experiment("seeds = [1, 2, 3, 4]", &["sea(rows=2)"], &[SCRIPT]));
    let mut command = sandbox.command(&["run", "grid.toml", "--shard", "0/1"]);
    Ran::of(command.env("SLURM_CPUS_PER_TASK", "1")).succeeds().says("4 to run on 1 thread");
}

/// A grandchild holds a pipe open, so the pipe's end shows when it dies.
#[test]
fn no_child_outlives_its_job_or_the_run() {
    use rustix::process::{Pid, Signal, kill_process};
    for signal in [None, Some(Signal::INT), Some(Signal::KILL)] {
        let then = if signal.is_some() { "sleep 60" } else { "exit 1" };
        let sandbox =
            with_script(&format!("exec > pipe; (sleep 30; echo survived) & echo born; {then}"));
        sandbox.write("grid.toml", experiment("", &["sea(rows=2)"], &[SCRIPT]));
        Ran::of(sandbox.program("mkfifo").arg("pipe")).succeeds();
        let mut command = sandbox.command(&["run", "grid.toml", "--shard", "0/1"]);
        let mut run = command.stderr(Stdio::null()).spawn().unwrap();
        let mut lines = BufReader::new(File::open(sandbox.path("pipe")).unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "born");
        signal.inspect(|&signal| kill_process(Pid::from_child(&run), signal).unwrap());
        run.wait().unwrap();
        assert!(lines.next().is_none(), "{signal:?}");
    }
}

#[test]
#[ignore = "needs pandas"]
fn the_manuals_program_scores_as_no_change_does() {
    let page = std::fs::read_to_string(repository("docs/adding-a-method.md")).unwrap();
    let (_, section) = page.split_once("## From any language").unwrap();
    let (_, rest) = section.split_once("```python\n").unwrap();
    let (program, _) = rest.split_once("```").unwrap();
    let sandbox = Sandbox::new();
    sandbox.write("my_method.py", program);
    sandbox.smile(&["generate", "agrawal(rows=300)", "-o", "data.csv"]).succeeds();
    let spec = r#"external(command=["python3", "my_method.py"])"#;
    let runs = eval(&sandbox, spec, &["-m", "no_change"]).succeeds().json_lines();
    assert_eq!(column(&runs, "rows"), [300, 300]);
    assert_eq!(runs[0]["correct"], runs[1]["correct"]);
}
