//! `smile generate`, and generators as sources.

use crate::support::{Sandbox, column};

#[test]
fn the_extension_chooses_the_format() {
    let sandbox = Sandbox::new();
    let inspect = |data| sandbox.smile(&["inspect", data, "--json"]).succeeds().json();
    let spec = "sea(rows=400)";
    for (file, format) in [("a.csv", "csv"), ("b.ARFF", "arff"), ("new/c.parquet", "parquet")] {
        sandbox.smile(&["generate", spec, "-o", file]).succeeds().says("[100, 200, 300]");
        let metadata = inspect(file);
        assert_eq!(metadata["format"], format);
        assert_eq!(metadata["columns"], inspect(spec)["columns"]);
    }
    assert_eq!(sandbox.smile(&["generate", spec, "-o", "-"]).stdout, sandbox.read("a.csv"));
}

#[test]
fn a_bad_request_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.smile(&["generate", "sea", "-o", "a.xlsx"]).exits_with(2).says("--format");
    sandbox.smile(&["generate", "see", "-o", "a.csv"]).exits_with(2).says("did you mean `sea`?");
    sandbox.smile(&["generate", "sea(noise=2)", "-o", "a.csv"]).exits_with(2).says("[0, 1]");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn a_users_file_is_replaced_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.csv", "x,y\n");
    let generate = ["generate", "sea(rows=40)", "-o", "mine.csv"];
    sandbox.smile(&generate).exits_with(2).says("--force");
    let predict =
        |file| sandbox.smile(&["eval", "sea(rows=40)", "-m", "nb", "--predictions", file]);
    predict("mine.csv").exits_with(2).says("holds no predictions");
    assert_eq!(sandbox.read("mine.csv"), "x,y\n");

    sandbox.smile(&[&generate[..], &["--force"]].concat()).succeeds();
    assert_eq!(sandbox.read("mine.csv").lines().count(), 41);
    predict("predictions.csv").succeeds();
    predict("predictions.csv").succeeds();
}

#[test]
fn the_list_shows_each_generator_with_its_parameters() {
    Sandbox::new()
        .smile(&["generate", "--list"])
        .succeeds()
        .prints("random_tree:")
        .prints("cycles")
        .prints("led-a, led-g");
}

#[test]
fn a_named_stream_is_its_spec_under_its_own_name() {
    let sandbox = Sandbox::new();
    let inspect = |data| sandbox.smile(&["inspect", data, "--limit", "500", "--json"]);
    let spec = "hyperplane(rows=1e6, drifting=10, speed=0.001, reversal_rows=1)";
    assert_eq!(inspect("hyper").succeeds().json(), inspect(spec).json());
    inspect("led_a").exits_with(2).says("did you mean `led-a`?");
    sandbox.smile(&["generate", "rbf-g", "-o", "a.csv"]).exits_with(2).says("did you mean `rbf-");
    sandbox.smile(&["generate", "sea-a", "-o", "a.parquet"]).succeeds().says("[250000, 500000");
    let eval = sandbox.smile(&["eval", "rtg", "--limit", "500", "-m", "nb", "--json"]);
    assert_eq!(eval.succeeds().json()["dataset"], "rtg");

    let grid = "seeds = [1, 2]\nmethods = [{ spec = 'nb' }]\n\
                datasets = [{ source = 'sea-a', limit = 2000, vary = true }]";
    sandbox.run("grid", grid, &[]).succeeds();
    let runs = sandbox.table("grid/runs.parquet");
    assert_eq!(column(&runs, "dataset"), ["sea-a"; 2]);
    assert_eq!(column(&runs, "rows"), [2000; 2]);
    assert_ne!(runs[0]["data_sha256"], runs[1]["data_sha256"]);
}

#[test]
#[ignore = "needs pandas and River"]
fn river_gives_agrawals_applicants_the_same_groups() {
    let sandbox = Sandbox::new();
    // River's fifth rule compares the salary with the bounds of the loan, so it is no reference.
    let spec = "agrawal(rows=27000, perturbation=0, functions=[1, 2, 3, 4, 6, 7, 8, 9, 10])";
    sandbox.smile(&["generate", spec, "-o", "loans.parquet"]).succeeds();
    let disagreements = sandbox.python(
        r#"
import pandas as pd
from river.datasets import synth
frame = pd.read_parquet("loans.parquet")
for name in ["elevel", "car", "zipcode"]:
    frame[name] = frame[name].str[1:].astype(int)
rules = synth.Agrawal()._classification_functions
wrong = [0] * 9
for index, (*applicant, label) in enumerate(frame.itertuples(index=False)):
    rule = [1, 2, 3, 4, 6, 7, 8, 9, 10][index // 3000]
    group_a_in_river = 1 if rule <= 6 else 0
    wrong[index // 3000] += (rules[rule - 1](*applicant) == group_a_in_river) != (label == 0)
print(wrong)
"#,
    );
    assert_eq!(disagreements.trim(), format!("{:?}", [0; 9]));
}
