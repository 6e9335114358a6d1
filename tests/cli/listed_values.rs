//! Keys of the protocol that do not fit together, and lists of their values.

use std::fs;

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

const STREAMS: [&str; 3] = [SEA, "led(rows=600)", "agrawal(rows=600)"];
const METHODS: [&str; 3] = ["nb", "no_change", "knn(window=30)"];

/// The rows of a table of ranks or tests by accuracy that have these listed values, without them.
fn with_values(sandbox: &Sandbox, table: &str, values: Value) -> Vec<Value> {
    let mut rows = sandbox.table(table);
    rows.retain(|row| row["metric"] == "accuracy" && row["listed"] == values);
    assert!(!rows.is_empty());
    for row in &mut rows {
        row["listed"].take();
    }
    rows
}

#[test]
fn every_value_is_ranked_and_tested_as_an_experiment_of_its_own_would_be() {
    let sandbox = Sandbox::new();
    let table =
        "[[tables]]\nname = 'Two'\nmethods = ['nb', 'no_change']\ndatasets = ['sea', 'led']";
    let run = |folder: &str, delay: &str| {
        let text = experiment(&format!("delay = {delay}"), &STREAMS, &METHODS) + table;
        sandbox.run(folder, text, &[]).succeeds()
    };
    run("lists", "[0, 400]").prints("Two, delay=400.").prints("With delay=400: Labels arrive");
    fs::copy(sandbox.path("lists/runs.parquet"), sandbox.path("moved.parquet")).unwrap();
    let ranked = |path: &str| sandbox.smile(&["rank", path, "--json"]).succeeds().json();
    for delay in ["0", "400"] {
        run(delay, delay);
        let values = format!("delay={delay}");
        for name in ["ranks.parquet", "tests.parquet"] {
            let listed = with_values(&sandbox, &format!("lists/{name}"), values.clone().into());
            assert_eq!(listed, with_values(&sandbox, &format!("{delay}/{name}"), Value::Null));
        }
        for stem in ["accuracy-two", "accuracy-all-methods"] {
            for end in ["", "-cells", "-tests"] {
                let listed = sandbox.read(&format!("lists/tables/{stem}-delay-{delay}{end}.csv"));
                assert_eq!(listed, sandbox.read(&format!("{delay}/tables/{stem}{end}.csv")));
            }
        }
        for path in ["lists", "moved.parquet"] {
            assert_eq!(ranked(path)["listed"][&values], ranked(delay));
        }
        let means = sandbox.read("lists/tables/accuracy-against-delay-all-methods.csv");
        let alone = sandbox.read(&format!("{delay}/tables/metrics.csv"));
        for line in alone.lines().filter(|line| line.starts_with("accuracy,")) {
            assert!(means.contains(&format!("{line},{values}\n")), "{line}\n{means}");
        }
    }
    sandbox.smile(&["merge", "0", "lists", "--out", "both"]).succeeds();
    for values in [Value::Null, "delay=400".into()] {
        let ranks = with_values(&sandbox, "both/ranks.parquet", values);
        assert_eq!(column(&ranks, "datasets"), [3; 3]);
    }
}

#[test]
fn each_figure_states_its_own_protocol_and_several_lists_go_along_the_longest() {
    let sandbox = Sandbox::new();
    let top = "chunk = [1, 50]\nlabelled = [0.2, 0.5, 1]\nwindow = 100";
    sandbox.run("out", experiment(top, &STREAMS[..2], &METHODS), &[]).succeeds();
    let figure = |name: &str| sandbox.read(&format!("out/figures/{name}.svg"));
    let (chunks, half) = ("labels in chunks of 50 rows", "50% of the rows labelled");
    for name in ["critical-difference-accuracy", "accuracy-cpu-time"] {
        let svg = figure(&format!("{name}-labelled-0-5-chunk-50"));
        assert!(svg.contains(chunks) && svg.contains(half), "{name}");
    }
    assert!(figure("curves-sea-labelled-0-2-chunk-1").contains("20% of the rows labelled"));
    for name in ["against-labelled-chunk-50", "against-labelled-chunk-50-led"] {
        let svg = figure(name);
        assert!(svg.contains(chunks) && !svg.contains(half) && svg.contains(">50<"), "{name}");
    }
    assert!(!figure("against-labelled-chunk-1").contains(chunks));
    let streams = sandbox.read("out/tables/datasets.csv");
    assert!(streams.contains("Delay,Chunk,Labelled,Known"), "{streams}");
    assert!(streams.contains(",1 and 50,\"0.2, 0.5 and 1\","), "{streams}");
}

#[test]
fn the_means_against_the_values_are_over_the_same_datasets_throughout() {
    let sandbox = Sandbox::new();
    let text = experiment("delay = [0, 400]", &STREAMS, &METHODS);
    let only = ["--only", "sea", "--only", "led", "--only", "agrawal (delay=0)"];
    sandbox.run("part", text, &only);
    sandbox.smile(&["report", "part"]).prints("Left out for missing scores: agrawal.");
    sandbox.run("two", experiment("delay = [0, 400]", &STREAMS[..2], &METHODS), &[]).succeeds();
    let means = |folder| sandbox.read(&format!("{folder}/tables/accuracy-against-delay.csv"));
    assert_eq!(means("part"), means("two"));
}

#[test]
fn a_timed_stream_has_its_curves_against_its_dates() {
    let sandbox = Sandbox::new();
    let row =
        |at: usize| format!("2021-03-{:02} {:02}:00,{},{}\n", 1 + at / 24, at % 24, at % 5, at % 2);
    sandbox.write("log.csv", format!("seen,x,class\n{}", (0..600).map(row).collect::<String>()));
    let text = experiment("window = 24\ndelay = [0, '2h', '1d']", &[], &METHODS)
        + "[[datasets]]\nsource = 'log.csv'\ntime = 'seen'";
    sandbox.run("out", text, &[]).succeeds();
    let curves = sandbox.read("out/figures/curves-log-delay-0.svg");
    assert!(curves.contains(">Time, from 1 Mar 2021<") && curves.contains(" Mar<"));
    assert!(sandbox.read("out/figures/against-delay-log.svg").contains(">2h<"));
    assert!(sandbox.read("out/tables/datasets.csv").contains(",seen,0,\"0, 2h and 1d\","));
}
