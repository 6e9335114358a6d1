//! How the command behaves in a shell.

use crate::support::{Ran, Sandbox, experiment};

#[test]
fn completions_know_the_commands_and_options() {
    for shell in ["bash", "zsh", "fish"] {
        Sandbox::new().smile(&["completions", shell]).succeeds().prints("dry-run");
    }
}

#[test]
fn help_has_examples() {
    for command in ["run", "eval", "slurm", "init", "completions"] {
        Sandbox::new()
            .smile(&[command, "--help"])
            .succeeds()
            .prints(&format!("\n  smile {command} "));
    }
}

#[test]
fn a_closed_pipe_costs_neither_a_panic_nor_the_results() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("", &["sea(rows=100)"], &["nb", "ht"]));
    for args in [&["run", "grid.toml"][..], &["eval", "sea", "-m", "nb"], &["completions", "zsh"]] {
        let (_, closed) = std::io::pipe().unwrap();
        Ran::of(sandbox.command(args).stdout(closed.try_clone().unwrap()).stderr(closed))
            .succeeds();
    }
    assert!(sandbox.path("results/grid/report.html").exists());
}

#[test]
fn no_color_is_honoured_and_a_users_control_characters_never_reach_the_terminal() {
    let mut command = Sandbox::new().command(&["run", "\u{1b}[2J.toml"]);
    command.current_dir("/").env("CLICOLOR_FORCE", "1");
    let coloured = Ran::of(&mut command).says("\u{1b}[31m");
    assert!(!coloured.says("\\u001b[2J").stderr.contains("\u{1b}[2J"));
    assert!(!Ran::of(command.env("NO_COLOR", "1")).says("error:").stderr.contains('\u{1b}'));
}

#[test]
fn init_writes_an_experiment_that_runs_and_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox.smile(&["init"]).succeeds().prints("smile run quickstart.toml");
    sandbox.smile(&["run", "quickstart.toml", "--dry-run"]).succeeds().prints("to run");
    sandbox.write("paper.toml", "mine");
    sandbox.smile(&["init", "paper"]).exits_with(2).says("already exists");
    assert_eq!(sandbox.read("paper.toml"), "mine");
    sandbox.smile(&["init", "papr"]).exits_with(2).says("did you mean `paper`?");
    let listed = sandbox.smile(&["init", "--list"]).succeeds().stdout;
    let parts = [" paper ", "Starting points", " quickstart ", "in the manual", " full-size "];
    assert!(parts.map(|part| listed.find(part).unwrap()).is_sorted(), "{listed}");
}
