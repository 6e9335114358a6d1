//! `smile generate`.

use crate::support::Sandbox;

#[test]
fn the_extension_chooses_the_format() {
    let sandbox = Sandbox::new();
    let inspect = |data| sandbox.smile(&["inspect", data, "--json"]).succeeds().json();
    let spec = "sea(rows=400)";
    for (file, format) in [("a.csv", "csv"), ("b.ARFF", "arff"), ("new/c.parquet", "parquet")] {
        sandbox.smile(&["generate", spec, "-o", file]).succeeds().says("[100, 200, 300]");
        let facts = inspect(file);
        assert_eq!(facts["format"], format);
        assert_eq!(facts["columns"], inspect(spec)["columns"]);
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
fn the_list_shows_each_generator_with_its_parameters() {
    Sandbox::new()
        .smile(&["generate", "--list"])
        .succeeds()
        .prints("random_tree:")
        .prints("cycles");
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
