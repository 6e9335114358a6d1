//! The warm-up, tuning, streams for each seed and kept predictions.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Sandbox, column, experiment};

const STREAM: &str = "rbf(rows=900, features=4, classes=3, speed=0.01)";

fn eval(sandbox: &Sandbox, source: &str, spec: &str, flags: &[&str]) -> Value {
    sandbox.smile(&[&["eval", source, "-m", spec, "--json"], flags].concat()).succeeds().json()
}

#[test]
fn a_warm_up_changes_no_prediction_and_only_the_later_rows_count() {
    let sandbox = Sandbox::new();
    let predictions = |flags: &[&str]| {
        let args = ["eval", STREAM, "-m", "ht", "--delay", "9", "--predictions", "-"];
        sandbox.smile(&[&args, flags].concat()).succeeds().says("kappa").stdout
    };
    let (all, later) = (predictions(&[]), predictions(&["--warm-up", "333"]));
    assert!(all.lines().skip(334).eq(later.lines().skip(1)));
    let is_right = |line: &&str| line.split(',').nth(1) == line.split(',').nth(2);
    let run = eval(&sandbox, STREAM, "ht", &["--delay", "9", "--warm-up", "333"]);
    let correct = later.lines().filter(is_right).count();
    assert_eq!(json!([run["rows"], run["correct"], run["warm_up"]]), json!([567, correct, 333]));
}

#[test]
fn tuning_takes_the_best_on_the_warm_up_by_the_leading_metric_whatever_comes_later() {
    // With `k=1`, knn is right on each warm-up row whose value it has seen before. After the
    // warm-up, predicting the majority class is better.
    let row = |at: usize| match at {
        ..60 => format!("{},{}\n", at % 6, ["a", "b"][at % 2]),
        _ => format!("{},{}\n", at * 7 % 5, ["a", "b"][usize::from(at.is_multiple_of(4))]),
    };
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", format!("x,class\n{}", (0..400).map(row).collect::<String>()));
    let score = |k, flags: &[&str], metric: &str| {
        eval(&sandbox, "data.csv", &format!("knn(k={k})"), flags)[metric].clone()
    };
    assert!(
        score(40, &["--warm-up", "60"], "correct").as_u64()
            > score(1, &["--warm-up", "60"], "correct").as_u64()
    );
    for (metric, best) in [("accuracy", 1), ("log_loss", 40)] {
        let top = format!("warm_up = 60\nmetrics = ['{metric}']");
        let text = experiment(&top, &["data.csv"], &["knn"]) + "tune = { k = [40, 1] }";
        sandbox.run("out", text, &[]).succeeds().says(" 1 to run");
        let (trials, run) =
            (sandbox.table("out/tuning.parquet"), &sandbox.table("out/runs.parquet")[0]);
        assert_eq!(column(&trials, "score"), [40, 1].map(|k| score(k, &["--limit", "60"], metric)));
        assert_eq!(column(&trials, "chosen"), [best == 40, best == 1]);
        let alone = eval(&sandbox, "data.csv", &format!("knn(k={best})"), &["--warm-up", "60"]);
        assert_eq!((&run["spec"], &run["brier"]), (&alone["spec"], &alone["brier"]));
        assert!(sandbox.read("out/tables/tuning.csv").contains(&format!("knn,data,k={best},1")));
    }
}

#[test]
fn tuning_sees_only_the_labels_that_arrive_during_the_warm_up() {
    let sandbox = Sandbox::new();
    let scores = |protocol: &str, flipped: &dyn Fn(usize) -> bool| {
        let row = |at: usize| format!("{},{}\n", at % 6, (at % 6 > 1) != flipped(at));
        sandbox.write("data.csv", format!("x,class\n{}", (0..90).map(row).collect::<String>()));
        let top = format!("warm_up = 40\nmetrics = ['log_loss']\n{protocol}");
        let text = experiment(&top, &["data.csv"], &["knn"]) + "tune = { k = [9, 1] }";
        sandbox.run("out", text, &[]).succeeds();
        column(&sandbox.table("out/tuning.parquet"), "score")
    };
    // The labels of the first 25 rows arrive in time, so those rows alone are scored.
    let late = scores("delay = 15", &|_| false);
    let flags = ["--limit", "25", "--delay", "15"];
    let alone = |k| eval(&sandbox, "data.csv", &format!("knn(k={k})"), &flags)["log_loss"].clone();
    assert_eq!(late, [9, 1].map(alone));
    assert_eq!(late, scores("delay = 15", &|at| at >= 25));
    assert_ne!(late, scores("delay = 15", &|at| at == 24));

    // Some labels never arrive, and changing one of those changes no score.
    let sparse = scores("labelled = 0.5", &|_| false);
    let is_hidden = |row| sparse == scores("labelled = 0.5", &|at| at == row);
    assert!((30..40).any(is_hidden) && !(30..40).all(is_hidden));
}

#[test]
#[cfg(unix)]
fn a_tuned_program_gets_only_the_warm_up_rows_and_a_setting_that_fails_is_passed_over() {
    let sandbox = Sandbox::new();
    sandbox.write("data.csv", "x,class\n1,a\n2,b\n3,a\n4,b\n5,a\n");
    sandbox.write("short.sh", r#"cp "$1" seen.parquet; exit 1"#);
    sandbox.write("zeros.sh", r#"n=5; [ -e tuned ] || n=3; touch tuned; yes 0 | head -$n > "$2""#);
    let text = experiment("warm_up = 3", &["data.csv"], &["external(command=[sh])"])
        + "tune.command = [['sh', 'short.sh'], ['sh', 'zeros.sh']]";
    sandbox.run("out", text, &[]).succeeds();
    assert_eq!(column(&sandbox.table("seen.parquet"), "x"), [1.0, 2.0, 3.0]);
    let trials = sandbox.table("out/tuning.parquet");
    assert!(trials[0]["error"].as_str().unwrap().contains("exit status: 1"));
    assert_eq!(column(&trials, "chosen"), [false, true]);
}

#[test]
fn vary_gives_each_seed_a_stream_that_all_methods_share_and_stays_one_dataset() {
    let sandbox = Sandbox::new();
    sandbox.smile(&["generate", STREAM, "--out", "file.csv"]).succeeds();
    let text = |seeds: &str| {
        format!(
            "seeds = {seeds}\nmethods = [{{ spec = 'nb' }}, {{ spec = 'ob(size=2)', seeds = [2, 7] }}]\n\
             datasets = [{{ source = '{STREAM}', vary = true }},\n\
             {{ source = 'file.csv', shuffle = 1, vary = true }}]"
        )
    };
    let ran = sandbox.run("out", text("[1, 2]"), &[]).succeeds();
    assert!(!ran.prints("Each seed has a stream of its own").stdout.contains("copies"));
    let runs = sandbox.table("out/runs.parquet");
    assert_eq!(column(&runs, "seed"), [1, 2, 2, 7, 1, 2, 2, 7]);
    assert_eq!(column(&runs, "deterministic"), [false; 8]);
    let streams = column(&runs[..4], "data_sha256");
    assert_eq!(
        (BTreeSet::from_iter(streams.iter().map(Value::as_str)).len(), &streams[1]),
        (3, &streams[2])
    );
    assert_eq!(column(&sandbox.table("out/ranks.parquet"), "datasets")[0], 2);

    // The manifest says how to make each stream again.
    let manifest: Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    let [generated, shuffled] = [0, 1].map(|at| &manifest["datasets"][at]["varied"][1]);
    let again = eval(&sandbox, generated["source"].as_str().unwrap(), "nb", &[]);
    let reshuffled =
        eval(&sandbox, "file.csv", "nb", &["--shuffle", &shuffled["shuffle"].to_string()]);
    assert_eq!([&again["brier"], &reshuffled["brier"]], [&runs[1]["brier"], &runs[5]["brier"]]);
    assert_ne!(runs[4]["brier"], runs[5]["brier"]);
    sandbox.run("out", text("[3, 2]"), &[]).succeeds().says(" 2 to run");
}

#[test]
fn the_source_row_is_the_place_in_the_file_whatever_is_dropped_or_shuffled() {
    let sandbox = Sandbox::new();
    let row = |at: usize| if at % 3 == 1 { format!("{at},\n") } else { format!("{at},of {at}\n") };
    sandbox.write("data.csv", format!("x,class\n{}", (1..=12).map(row).collect::<String>()));
    let args = "eval data.csv -m nb --shuffle 3 --warm-up 1 --predictions - --probabilities";
    let printed = sandbox.smile(&Vec::from_iter(args.split(' '))).succeeds().stdout;
    assert!(
        printed.starts_with("row,label,predicted,source_row,p_of 11,p_of 12,p_of 2,"),
        "{printed}"
    );
    let rows = Vec::from_iter(printed.lines().skip(1).map(|line| Vec::from_iter(line.split(','))));
    assert!(rows.iter().all(|row| row[1] == format!("of {}", row[3])), "{printed}");
    assert_eq!(rows.iter().map(|row| row[0]).collect::<String>(), "2345678");
}

#[test]
fn every_run_has_its_predictions_also_where_one_job_stands_for_all_seeds() {
    let sandbox = Sandbox::new();
    let text = |top| experiment(&format!("seeds = [1, 2]\n{top}"), &["data.csv"], &["nb", "rht"]);
    let labels = || {
        let runs = sandbox.table("out/runs.parquet");
        assert_eq!(sandbox.files("out/predictions").len(), runs.len());
        let file =
            |run: &Value| format!("out/predictions/{}.parquet", run["job_id"].as_str().unwrap());
        Vec::from_iter(runs.iter().map(|run| column(&sandbox.table(&file(run)), "label")))
    };
    sandbox.write("data.csv", "x,class\n1,a\n2,b\n3,b\n");
    sandbox.run("out", text(""), &[]).succeeds();
    sandbox.run("out", text("predictions = true"), &[]).succeeds().says(" 3 to run");
    sandbox.run("out", text("predictions = true"), &[]).succeeds().says(" 0 to run");
    assert_eq!(labels(), [["a", "b", "b"]; 4]);
    // Renaming the classes leaves the values, and so the job ids, as they were.
    sandbox.write("data.csv", "x,class\n1,c\n2,d\n3,d\n");
    sandbox.run("out", text("predictions = true"), &[]).succeeds();
    assert_eq!(labels(), [["c", "d", "d"]; 4]);
}
