//! `smile eval`, and through it the guarantees that hold for every method.

use serde_json::json;
use smile_bench::Registry;

use crate::support::{Sandbox, column};

/// This stream is long enough for the genetic algorithm to breed twice.
const STREAM: &str = "rbf(rows=1300, features=4, classes=3)";

fn learners() -> impl Iterator<Item = String> {
    let names: Vec<_> = Registry::builtin().names().filter(|&name| name != "external").collect();
    names.into_iter().map(|name| name.replace("smile_ga", "smile_ga(chunk_size=200, population=8)"))
}

fn predictions(sandbox: &Sandbox, data: &str, spec: &str, flags: &[&str]) -> Vec<String> {
    let args = [&["eval", data, "-m", spec, "--predictions", "out.csv"], flags].concat();
    sandbox.smile(&args).succeeds();
    let text = sandbox.read("out.csv");
    text.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().to_owned()).collect()
}

#[test]
fn predictions_are_the_same_on_1_2_and_7_threads() {
    let sandbox = Sandbox::new();
    for spec in learners() {
        let on = |threads| predictions(&sandbox, STREAM, &spec, &["--threads", threads]);
        let alone = on("1");
        assert_eq!(alone.len(), 1300);
        assert!(alone == on("2") && alone == on("7"), "{spec}");
    }
}

#[test]
fn changing_later_labels_changes_no_earlier_prediction() {
    const FIRST_CHANGED: usize = 730;
    let sandbox = Sandbox::new();
    sandbox.smile(&["generate", STREAM, "-o", "true.csv"]).succeeds();
    let relabel = |(line, text): (usize, &str)| match text.rsplit_once(',').unwrap() {
        (features, label) if line > FIRST_CHANGED => {
            format!("{features},{}\n", (label.parse::<u32>().unwrap() + 1) % 3)
        }
        _ => format!("{text}\n"),
    };
    let changed: String = sandbox.read("true.csv").lines().enumerate().map(relabel).collect();
    sandbox.write("changed.csv", changed);
    for (spec, delay) in learners().flat_map(|spec| [(spec.clone(), 0), (spec, 100)]) {
        let on = |data| predictions(&sandbox, data, &spec, &["--delay", &delay.to_string()]);
        let (before, after, unseen) = (on("true.csv"), on("changed.csv"), FIRST_CHANGED + delay);
        assert_eq!(before[..=unseen], after[..=unseen], "{spec} with a delay of {delay}");
        assert!(spec != "no_change" || before[unseen + 1] != after[unseen + 1]);
    }
}

#[test]
fn json_has_a_line_for_each_method_in_the_order_given() {
    let args =
        ["eval", STREAM, "-m", "nb", "-m", "ob(size=3)", "-m", "nb", "--seed", "5", "--json"];
    let lines = Sandbox::new().smile(&args).succeeds().json_lines();
    assert_eq!(column(&lines, "method"), ["nb", "ob(size=3)", "nb #2"]);
    assert_eq!(column(&lines, "deterministic"), [true, false, true]);
    assert_eq!((&lines[1]["seed"], &lines[1]["status"]), (&json!(5), &json!("ok")));
    assert_eq!(lines[1]["accuracy"], lines[1]["correct"].as_f64().unwrap() / 1300.0);
    assert!(lines[1]["spec"].as_str().unwrap().contains("grace_period=200"));
    assert!(
        lines[1]["cpu_seconds"].as_f64() > Some(0.0) && lines[1]["model_bytes"].as_u64() > Some(0)
    );
}

#[test]
fn each_baseline_has_a_kappa_of_0_against_itself_whenever_labels_arrive() {
    for flags in [&[][..], &["--delay", "7"], &["--labelled", "0.2", "--delay", "30"]] {
        let args =
            [&["eval", STREAM, "-m", "no_change", "-m", "majority", "--json"], flags].concat();
        let lines = Sandbox::new().smile(&args).succeeds().json_lines();
        assert_eq!((&lines[0]["kappa_t"], &lines[1]["kappa_m"]), (&json!(0.0), &json!(0.0)));
        assert_eq!(column(&lines, "rows"), [1300, 1300]);
    }
}

#[test]
fn predictions_spell_labels_as_the_data_do_and_never_replace_the_data() {
    let sandbox = Sandbox::new();
    let data = "x,class\n1,\"a, b\"\n2,c\n3,c\n";
    sandbox.write("data.csv", data);
    let eval = |out| sandbox.smile(&["eval", "data.csv", "-m", "no_change", "--predictions", out]);
    eval("out.csv").succeeds();
    let expected = "row,label,predicted\n1,\"a, b\",\"a, b\"\n2,c,\"a, b\"\n3,c,c\n";
    assert_eq!(sandbox.read("out.csv"), expected);
    eval("./data.csv").exits_with(2).says("overwrite the data");
    assert_eq!(sandbox.read("data.csv"), data);
}

#[test]
fn bad_arguments_are_refused_with_the_place_and_a_hint() {
    let eval =
        |flags: &[&str]| Sandbox::new().smile(&[&["eval", STREAM], flags].concat()).exits_with(2);
    eval(&["-m", "ht(grace_perod=5)"]).says("did you mean `grace_period`?").says("   ^^^^^^^^^^^");
    eval(&["-m", "nb", "--labelled", "10"]).says("a share from 0 to 1");
    eval(&["-m", "nb", "-m", "ht", "--predictions", "out.csv"]).says("one method");
    eval(&["-m", "ob(size=1000, base=ob(size=1000, base=ob(size=1000, base=ob(size=1000))))"])
        .says("of memory at its start");
}

#[test]
fn a_linear_learner_on_tiny_features_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("raw.csv", "mass,class\n0.0015,a\n0.0027,b\n0.0014,a\n");
    let warns = |flags: &[&str]| {
        let ran = sandbox.smile(&[&["eval", "raw.csv"], flags].concat());
        ran.succeeds().stderr.contains("below 0.01")
    };
    assert!(warns(&["-m", "perceptron"]) && warns(&["-m", "ob(base=sgd)"]));
    assert!(!warns(&["-m", "ht"]) && !warns(&["-m", "perceptron", "--scale", "standard"]));
    sandbox.write("raw.csv", "mass,class\n1500.5,a\n2700.5,b\n1400.5,a\n");
    assert!(!warns(&["-m", "perceptron"]));
}

#[test]
#[ignore = "needs scikit-learn"]
fn the_metrics_are_those_of_scikit_learn() {
    let sandbox = Sandbox::new();
    let args = ["eval", "led(rows=3000)", "-m", "nb", "--predictions", "out.csv", "--json"];
    let ours = sandbox.smile(&args).succeeds().json();
    let theirs = sandbox.python(
        "import pandas as pd, sklearn.metrics as m\n\
         rows = pd.read_csv('out.csv'); pair = rows.label, rows.predicted\n\
         print(m.accuracy_score(*pair), m.cohen_kappa_score(*pair), m.f1_score(*pair, average='macro'))",
    );
    let theirs: Vec<f64> = theirs.split_whitespace().map(|score| score.parse().unwrap()).collect();
    for (at, metric) in ["accuracy", "kappa", "macro_f1"].into_iter().enumerate() {
        assert!((ours[metric].as_f64().unwrap() - theirs[at]).abs() < 1e-12, "{metric}");
    }
}

#[test]
fn a_detector_given_as_a_method_is_shown_how_to_be_used() {
    let sandbox = Sandbox::new();
    let refused = sandbox.smile(&["eval", "sea(rows=50)", "-m", "adwin"]).exits_with(2);
    let refused = refused.says("`adwin` is a drift detector");
    let examples: Vec<&str> =
        refused.stderr.split('`').filter(|part| part.ends_with("=adwin)")).collect();
    assert_eq!(examples.len(), 2);
    examples
        .iter()
        .for_each(|spec| _ = sandbox.smile(&["eval", "sea(rows=50)", "-m", spec]).succeeds());
}
