//! Keys of the protocol that do not fit together, and lists of their values.

use serde_json::Value;

use crate::support::{Sandbox, column, experiment};

const SEA: &str = "sea(rows=600)";

/// An experiment with these `top` keys, and one dataset with its `own`.
fn with_keys(top: &str, own: &str) -> String {
    format!("{top}\n[[methods]]\nspec = 'nb'\n[[datasets]]\nsource = '{SEA}'\n{own}\n")
}

/// The part of the file that an error's carets mark.
fn marked(error: &str) -> &str {
    let lines = Vec::from_iter(error.lines());
    let at = lines.iter().position(|line| line.ends_with('^')).unwrap_or_else(|| panic!("{error}"));
    &lines[at - 1][lines[at].find('^').unwrap()..lines[at].len()]
}

#[test]
fn keys_that_do_not_fit_together_and_bad_items_are_refused_at_their_place() {
    let timed = "time = 'a'\nlabel_time = 'b'\ndelay = 7";
    let inject = "inject = 'swap_labels(at=[9])'\nchange_points = [5]";
    let cases = [
        ("", "time = 'a'\nshuffle = 1", "'a'", "remove `shuffle` or `time`"),
        ("", "label_time = 'b'", "'b'", "`label_time` needs `time`"),
        ("", "delay = '2h'", "'2h'", "a duration as `delay` needs `time`"),
        ("", "delay = [0, '2h']", "'2h'", "a duration as `delay` needs `time`"),
        ("delay = '2h'", "", "'sea(rows=600)'", "the experiment's `delay` is a duration"),
        ("", timed, "7", "`delay` and `label_time` both"),
        ("label_budget = 0.1\nlabelled = 1", "", "0.1", "`label_budget` and `labelled` both"),
        ("", "label_budget = 0.1\nlabelled = 1", "0.1", "`label_budget` and `labelled` both"),
        ("label_budget = 0.1", "labelled = [1, 0.5]", "[1, 0.5]", "and `labelled` both"),
        ("labelled = 0.5", "label_budget = 0.1", "0.1", "and `labelled` both"),
        ("", inject, "[5]", "`inject` gives the stream its change points"),
        ("label_budget = [0.1, 10]", "", "10", "`label_budget` must be a share"),
        ("", "chunk = [5, [6]]", "[6]", "`chunk` must be a whole number"),
        ("chunk = []", "chunk = 5", "[]", "`chunk` is an empty list"),
        ("", "labelled = [0.5, 0.2, 0.50]", "0.50", "`labelled` lists 0.5 twice"),
        ("delay = ['2min', '120s']", "", "'120s'", "`delay` lists 2min twice"),
        ("delay = [0, '0s']", "", "'0s'", "twice"),
        ("delay = [0, '2h', 50]", "", "50", "both rows and durations"),
    ];
    let sandbox = Sandbox::new();
    for (top, own, place, message) in cases {
        let ran = sandbox.run("out", with_keys(top, own), &[]).exits_with(2).says(message);
        assert_eq!(marked(&ran.stderr), place, "{}", ran.stderr);
    }
    sandbox.run("out", with_keys("label_budget = 0.1", "labelled = 1"), &["--dry-run"]).succeeds();
}

#[test]
fn flags_that_do_not_fit_together_are_named_as_flags() {
    let cases = [
        ("--delay 2h", "a duration as --delay needs --time"),
        ("--time a --label-time b --delay 0", "--delay and --label-time both"),
        ("--label-time b", "--label-time needs --time"),
        ("--label-budget 0.1 --labelled 1", "--label-budget and --labelled both"),
        ("--chunk [1,2]", "a whole number"),
    ];
    let sandbox = Sandbox::new();
    for (flags, message) in cases {
        let args = Vec::from_iter(["eval", SEA, "-m", "nb"].into_iter().chain(flags.split(' ')));
        sandbox.smile(&args).exits_with(2).says(message);
    }
}

#[test]
fn tuning_needs_a_whole_chunk_after_the_first_labels() {
    let sandbox = Sandbox::new();
    let run = |warm_up: u64| {
        let top = format!("chunk = 50\ndelay = 50\nwarm_up = {warm_up}");
        let text = experiment(&top, &[SEA], &["knn"]) + "tune = { k = [1, 3] }";
        sandbox.run("out", text, &["--dry-run"])
    };
    run(149).exits_with(2).says("well above 150");
    run(150).succeeds();
}

#[test]
fn lists_too_long_for_a_grid_are_refused_before_they_are_expanded() {
    let many = format!("{:?}", Vec::from_iter(1..=2000));
    let shares = format!("{:?}", Vec::from_iter((1..=1000).map(|at| f64::from(at) / 1000.0)));
    let top = format!("delay = {many}\nchunk = {many}\nlabelled = {shares}");
    Sandbox::new().run("out", with_keys(&top, ""), &[]).exits_with(2).says("4000000000 datasets");
}

#[test]
fn a_listed_value_has_the_jobs_of_the_single_value() {
    let sandbox = Sandbox::new();
    sandbox.run("lists", with_keys("delay = [0, 30]", "labelled = [0.5, 1]"), &[]).succeeds();
    let runs = sandbox.table("lists/runs.parquet");
    let mut names = Vec::new();
    let mut ids = Vec::new();
    for (delay, share) in [(0, 0.5), (0, 1.0), (30, 0.5), (30, 1.0)] {
        let single = with_keys(&format!("delay = {delay}\nlabelled = {share}"), "");
        sandbox.run("single", single, &[]).succeeds();
        ids.extend(column(&sandbox.table("single/runs.parquet"), "job_id"));
        names.push(Value::from(format!("sea (delay={delay}, labelled={share})")));
    }
    assert_eq!((column(&runs, "dataset"), column(&runs, "job_id")), (names, ids));
}

#[test]
fn a_plain_name_stands_for_every_value_except_for_a_published_figure() {
    let sandbox = Sandbox::new();
    let text = experiment("delay = [0, 30]", &[SEA, "led(rows=600)"], &["nb"]);
    let only = |name| sandbox.run("out", &text, &["--dry-run", "--only", name]).succeeds();
    only("sea").says("2 jobs").prints("sea (delay=0)").prints("sea (delay=30)");
    only("led (delay=30)").says("1 job");
    let published = |name: &str| format!("{text}[published]\n'{name}' = {{ nb = 80 }}");
    sandbox.run("out", published("sea"), &[]).exits_with(2).says("as in \"sea (delay=0)\"");
    sandbox.run("out", published("sea (delay=30)"), &[]).succeeds().prints("80.0000");
}
