//! What a run saves and prints when it gets a signal.
#![cfg(unix)]

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{Ran, Sandbox, column, experiment};

fn with_slow_job() -> Sandbox {
    let (sandbox, specs) = (Sandbox::new(), ["no_change", "smile_ga(population=8)"]);
    sandbox.write("grid.toml", experiment("", &["rbf(rows=80000)"], &specs));
    sandbox
}

fn run(sandbox: &Sandbox, out: &str) -> Command {
    sandbox.command(&["run", "grid.toml", "--out", out, "--threads", "2"])
}

/// Sends `signal` once standard error has a line with `cue`.
fn signalled(command: &mut Command, cue: &str, signal: Signal) -> Ran {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    lines.find(|line| line.contains(cue)).unwrap();
    kill_process(Pid::from_child(&child), signal).unwrap();
    Ran { stderr: lines.collect(), ..child.wait_with_output().unwrap().into() }
}

#[track_caller]
fn interrupt(command: &mut Command, signal: Signal) {
    signalled(command, "[1/2]", signal).exits_with(130).says("checkpoint saved").says("1 job left");
}

#[test]
fn a_signal_saves_a_checkpoint_and_a_damaged_one_is_set_aside() {
    let sandbox = with_slow_job();
    let resume = |out| Ran::of(&mut run(&sandbox, out)).succeeds();

    interrupt(&mut run(&sandbox, "resumed"), Signal::TERM);
    resume("resumed").says("going on from its checkpoint");
    assert!(sandbox.files("resumed/checkpoints").is_empty());

    interrupt(&mut run(&sandbox, "restarted"), Signal::INT);
    let checkpoint = sandbox.files("restarted/checkpoints").remove(0);
    let mut bytes = fs::read(&checkpoint).unwrap();
    bytes[1000] ^= 1;
    fs::write(&checkpoint, bytes).unwrap();
    assert!(!resume("restarted").says("the job starts again").stderr.contains("going on"));
    assert!(sandbox.scores("resumed") == sandbox.scores("restarted"));
}

#[test]
fn a_hangup_saves_a_checkpoint_unless_it_is_ignored() {
    let sandbox = with_slow_job();
    let hangup_is = |handling, out| {
        use std::os::unix::process::CommandExt;
        let mut command = run(&sandbox, out);
        // The tests themselves may run under `nohup`, which no shell can undo.
        #[allow(unsafe_code)]
        // SAFETY: `signal` may be called between fork and exec.
        unsafe {
            command.pre_exec(move || {
                libc::signal(libc::SIGHUP, handling);
                Ok(())
            });
        }
        command
    };
    interrupt(&mut hangup_is(libc::SIG_DFL, "dropped"), Signal::HUP);
    signalled(&mut hangup_is(libc::SIG_IGN, "nohup"), "[1/2]", Signal::HUP).succeeds();
}

#[test]
fn an_interrupted_eval_prints_the_methods_that_had_finished() {
    let sandbox = Sandbox::new();
    // With one thread the programs run in turn, and the signal is sent when the second one fails.
    let programs = ["yes 0 | head -n 2 > $2", "exit 1", "sleep 60"]
        .map(|script| format!(r#"external(command=["sh", "-c", "{script}", "sh"])"#));
    let mut command = sandbox.command(&["eval", "sea(rows=2)", "--threads", "1", "--json"]);
    command.args(programs.iter().flat_map(|spec| ["-m", spec]));
    let ran = signalled(&mut command, "failed", Signal::INT).exits_with(130);
    assert_eq!(column(&ran.says("2 of 3 methods done").json_lines(), "status"), ["ok", "failed"]);
}
