//! What a long-lived grid needs: `--only`, `smile merge`, optional datasets, and tables of some
//! datasets.

use crate::support::{Sandbox, column, experiment};

const SEA: &str = "sea(rows=300)";
const SINE: &str = "sine(rows=300)";

#[test]
fn only_computes_what_it_names_and_the_tables_show_the_whole_grid() {
    let sandbox = Sandbox::new();
    let text = experiment("", &[SEA, SINE], &["nb", "ht"]) + "sweep.grace_period = [10, 20]";
    let run = |flags: &[&str]| sandbox.run("out", &text, flags);
    run(&["--only", "nb", "--only", "sine"])
        .succeeds()
        .says(" 1 to run")
        .prints("nb on sea, seed 1: not run");
    run(&["--only", "ht"]).succeeds().says(" 4 to run");
    assert_eq!(sandbox.table("out/runs.parquet").len(), 5);
    run(&["--only", "sine", "--recompute"]).succeeds().says(" 3 to run");
    run(&["--only", "sien"]).exits_with(2).says("--only: the experiment has no method or dataset");
    run(&[]).succeeds().says(" 1 to run");
}

#[test]
fn merged_parts_are_the_grid_that_one_run_would_give() {
    let sandbox = Sandbox::new();
    let grid = |seeds, sources: &[&str], specs: &[&str]| {
        experiment(&format!("predictions = true\nseeds = {seeds}"), sources, specs)
    };
    let whole = grid("[1, 2]", &[SEA, SINE], &["nb", "rht"]);
    sandbox.run("whole", &whole, &[]).succeeds();
    sandbox.run("a", grid("[1]", &[SEA], &["nb", "rht"]), &[]).succeeds();
    sandbox.run("b", grid("[2, 1]", &[SINE, SEA], &["nb"]), &[]).succeeds();
    sandbox.run("c", grid("[2]", &[SEA, SINE], &["rht"]), &[]).succeeds();
    sandbox.run("d", grid("[1]", &[SINE], &["rht"]), &[]).succeeds();
    let partial = sandbox.smile(&["merge", "a", "b", "c", "--out", "all"]).succeeds();
    partial.prints("rht on sine, seed 1: not run");
    sandbox.smile(&["merge", "d", "--out", "all"]).succeeds();
    sandbox.smile(&["report", "all"]).succeeds();
    assert_eq!(sandbox.scores("all"), sandbox.scores("whole"));
    assert_eq!(sandbox.files("all/predictions").len(), 8);
    sandbox.run("all", &whole, &[]).succeeds().says(" 0 to run");
}

#[test]
#[cfg(unix)]
fn a_merge_names_each_conflict_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let part = |name, source, spec| {
        let program = r#"external(command=[sh, -c, "cat answers > $1"])"#;
        let text = experiment("", &["sine(rows=2)", source], &[program, spec]) + "name = 'mine'";
        sandbox.run(name, text, &[]).succeeds();
    };
    sandbox.write("answers", "0\n0\n");
    part("a", "sea(rows=2)", "nb");
    sandbox.write("answers", "1\n1\n");
    part("b", "sea(rows=2, seed=2)", "ht");
    let refused = sandbox.smile(&["merge", "a", "b", "--out", "all"]).exits_with(2);
    refused
        .says("the dataset `sea` has other rows in b than in a")
        .says("the method `mine` has another spec")
        .says("external on sine with the seed 1 (job ")
        .says("3 conflicts");
    assert!(!sandbox.path("all").exists());
    sandbox
        .smile(&["merge", "a", "nowhere", "--out", "all"])
        .exits_with(2)
        .says("nowhere holds no");
}

#[test]
fn a_table_ranks_its_own_datasets_and_an_optional_one_may_be_missing() {
    let sandbox = Sandbox::new();
    let text = experiment("", &[SEA, SINE, "led(rows=300)"], &["nb", "majority"])
        + "[[datasets]]\nsource = 'poker'\noptional = true\n"
        + "[[datasets]]\nsource = 'gone/*.csv'\nname = 'lab'\noptional = true\n"
        + "[[tables]]\nname = 'Two'\ndatasets = ['sine', 'poker', 'sea']\n"
        + "[[tables]]\nname = 'None'\ndatasets = ['lab']\n";
    sandbox.run("out", &text, &[]).succeeds().says("an optional dataset is left out: poker");
    let rows = |file| Vec::from_iter(sandbox.read(file).lines().map(|line| line[..3].to_owned()));
    assert_eq!(rows("out/tables/accuracy-two.csv"), ["dat", "sin", "sea"]);
    assert_eq!(rows("out/tables/accuracy-all-datasets.csv").len(), 4);
    assert!(sandbox.read("out/tables/accuracy-two.tex").contains("the data is missing: poker."));
    assert_eq!(column(&sandbox.table("out/runs.parquet"), "status"), ["ok"; 6]);
    let required = text + "[[datasets]]\nsource = 'poker'\ndelay = 1\n";
    sandbox
        .run("out", required.replace("'poker', ", ""), &[])
        .exits_with(2)
        .says("data is missing");
}
