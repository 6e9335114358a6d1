//! A grid gives the results of a plain run, however it is sharded, killed or shared.

use std::hash::{BuildHasher, RandomState};
use std::process::{Child, Stdio};
use std::time::Instant;

use serde_json::Value;

use crate::support::{Ran, Sandbox, experiment};

/// A sandbox with a mixed grid, and the scores of a plain run of it.
fn plain_run() -> (Sandbox, [Vec<Value>; 3]) {
    let specs = ["nb", "hat", "ob(size=5)", "smile_ga(chunk_size=300, population=6)"];
    let text = experiment("seeds = [1, 2]", &["rbf(rows=12000, features=4, classes=3)"], &specs)
        + "[[datasets]]\nsource = 'sea(rows=12000)'\ndelay = 50\nlabelled = 0.5";
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", text);
    sandbox.smile(&["run", "grid.toml", "--out", "plain"]).succeeds();
    let scores = sandbox.scores("plain");
    (sandbox, scores)
}

fn start(sandbox: &Sandbox, out: &str, flags: &[&str]) -> Child {
    let mut command = sandbox.command(&[&["run", "grid.toml", "--out", out], flags].concat());
    command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap()
}

fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_grid_killed_at_twenty_random_moments_ends_as_a_plain_run() {
    let (sandbox, plain) = plain_run();
    let flags = ["--checkpoint-every", "5ms", "--threads", "2"];
    let began = Instant::now();
    finish(start(&sandbox, "timed", &[&flags[..], &["--shard", "0/1"]].concat())).succeeds();
    let (whole, mut kills) = (began.elapsed(), 0);
    // If a grid finishes before the twentieth kill, it is checked, and a new folder takes the
    // remaining kills.
    for out in (0..).map(|number| format!("killed-{number}")) {
        while kills < 20 {
            let mut child = start(&sandbox, &out, &flags);
            let share = (RandomState::new().hash_one(kills) % 1000) as u32;
            std::thread::sleep(whole * share / 4000);
            child.kill().unwrap();
            let ran = finish(child);
            assert!(!ran.stderr.contains("set-aside"), "{}", ran.stderr);
            if ran.status == Some(0) {
                break;
            }
            kills += 1;
        }
        finish(start(&sandbox, &out, &flags)).succeeds();
        assert!(sandbox.scores(&out) == plain);
        if kills == 20 {
            return;
        }
    }
}

#[test]
fn three_shards_end_as_a_plain_run_and_a_missing_one_leaves_runs_missing() {
    let (sandbox, plain) = plain_run();
    let shard = |share| start(&sandbox, "out", &["--shard", share]);
    let mut ran =
        [shard("0/3"), shard("2/3")].map(|child| finish(child).succeeds().stderr).concat();
    sandbox.smile(&["report", "out"]).exits_with(1);
    assert!(sandbox.scores("out")[0].len() < plain[0].len());
    ran += &finish(shard("1/3")).succeeds().stderr;
    assert_eq!(
        ran.matches("% in ").count(),
        sandbox.files("plain/jobs").len(),
        "no job runs twice"
    );
    sandbox.smile(&["report", "out"]).succeeds();
    assert!(sandbox.scores("out") == plain);
    finish(shard("3/3")).exits_with(2).says("from 0 to N-1");
}

#[test]
fn two_runs_at_once_on_one_folder_end_as_a_plain_run() {
    let (sandbox, plain) = plain_run();
    for child in [(); 2].map(|()| start(&sandbox, "out", &["--checkpoint-every", "20ms"])) {
        assert!(!finish(child).succeeds().stderr.contains("set-aside"));
    }
    assert!(sandbox.scores("out") == plain);
}
