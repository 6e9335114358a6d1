//! A job that crashes or runs out of memory does not stop the others.
#![cfg(unix)]

use crate::support::{Ran, Sandbox, column, experiment};

const PROGRAM: &str = r#"external(command=["sh", "method.sh"], depends=[])"#;

#[cfg(target_os = "linux")]
#[test]
fn a_model_that_outgrows_the_memory_fails_alone() {
    let sandbox = Sandbox::new();
    let forest = "arf(size=20, delta=0.99, tie_threshold=1, warning=none, drift=none)";
    let stream = "hyperplane(rows=40000, features=100, noise=0.4)";
    sandbox.write("grid.toml", experiment("seeds = [1, 2]", &[stream], &[forest, "nb"]));
    let limited = r#"ulimit -v 800000; exec "$0" run grid.toml --out out --threads 2"#;
    let ran = Ran::of(sandbox.program("sh").args(["-c", limited, env!("CARGO_BIN_EXE_smile")]));
    let ran = ran.exits_with(1).says("will run alone after the others");
    ran.says("its model had passed").says("may use 819.2 MB").says("make the model smaller");
    let statuses = column(&sandbox.table("out/runs.parquet"), "status");
    assert_eq!(statuses, ["failed", "failed", "ok", "ok"]);
}

#[test]
fn after_a_kill_the_other_jobs_finish_first() {
    let sandbox = Sandbox::new();
    let seeds = "seeds = [1, 2, 3, 4, 5]";
    sandbox.write("grid.toml", experiment(seeds, &["sea(rows=2)"], &[PROGRAM]));
    sandbox.write("method.sh", r#"[ $3 != 1 ] || . ./.first; sleep 0.1; printf '0\n0\n' > "$2""#);
    sandbox.write(".first", "kill -s KILL $PPID");
    let run = || sandbox.smile(&["run", "grid.toml", "--out", "out", "--threads", "2"]);
    // Two jobs are running at the first kill, and the next run cannot yet tell which one caused it.
    assert_eq!([run().status, run().says("any others go first").status], [None; 2]);
    assert!(sandbox.files("out/jobs").len() >= 3);
    assert_eq!(run().status, None);
    assert_eq!(sandbox.files("out/jobs").len(), 4);
    sandbox.write(".first", "");
    run().succeeds().says("1 to run");
    assert!(!sandbox.path("out/running").exists());
}

#[test]
fn after_a_kill_other_methods_go_before_the_other_seeds() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("seeds = [1, 2]", &["sea(rows=2)"], &[PROGRAM, "nb"]));
    sandbox.write("method.sh", "kill -s KILL $PPID");
    for stored in [0, 1] {
        let ran = sandbox.smile(&["run", "grid.toml", "--out", "out", "--threads", "1"]);
        assert_eq!((ran.status, sandbox.files("out/jobs").len()), (None, stored));
    }
}

fn eval(script: &str) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("method.sh", script);
    // The shell limits a file to about 20 MB.
    let limited = r#"ulimit -f 40000; exec "$0" eval 'sea(rows=2)' -m "$1""#;
    Ran::of(sandbox.program("sh").args(["-c", limited, env!("CARGO_BIN_EXE_smile"), PROGRAM]))
}

#[test]
fn only_the_end_of_a_programs_standard_error_is_kept() {
    let chatter = "set -e; yes | head -c 100000000 >&2; echo last words >&2";
    eval(&format!(r#"{chatter}; printf '0\n0\n' > "$2""#)).succeeds();
    eval(&format!("{chatter}; exit 3")).exits_with(1).says("status: 3").says("y\nlast words");
}

#[test]
fn a_programs_output_has_a_limit() {
    for script in [r#"yes 0 > "$2"; sleep 60"#, r#"yes '' | head -c 2000000 > "$2""#] {
        eval(script).exits_with(1).says("passed the limit of 1.0 MB for 2 rows");
    }
    eval(r#"ln -s /dev/zero "$2""#).exits_with(1).says("no plain file");
}
