//! Lists of the protocol's values, given through the setters.

use std::time::Duration;

use smile_bench::{DatasetConfig, Experiment, Registry};

use crate::support::{assert_has, outcomes, refusal, run};

#[test]
fn the_setters_give_the_lists_of_a_file_and_each_value_is_ranked_alone() {
    let file = Experiment::from_toml(
        r#"delay = [0, 9]
        chunk = [5]
        methods = [{ spec = "nb" }, { spec = "no_change" }]
        datasets = [
            { source = "sea(rows=200)", labelled = [0.5] },
            { source = "led(rows=200)", label_budget = [0.1], delay = 3 },
        ]"#,
    );
    let code = Experiment::new("Lists")
        .delays([0, 9])
        .chunks([5])
        .method("nb")
        .method("no_change")
        .dataset(DatasetConfig::new("sea(rows=200)").labelled_shares([0.5]))
        .dataset(DatasetConfig::new("led(rows=200)").label_budgets([0.1]).delay(3));
    let registry = Registry::builtin();
    let results = run(&code, &registry).0;
    assert_eq!(outcomes(&results), outcomes(&run(&file.unwrap(), &registry).0));
    let ranks = results.ranks("accuracy").unwrap();
    let values =
        Vec::from_iter(ranks.iter().step_by(2).map(|rank| rank.listed.as_deref().unwrap()));
    let sea = ["delay=0, labelled=0.5, chunk=5", "delay=9, labelled=0.5, chunk=5"];
    assert_eq!(values, [sea[0], sea[1], "chunk=5, label_budget=0.1"]);

    assert_has(refusal(&code.clone().chunks([2, 0]), &registry), ", not 0");
    let timed = code.delays_by([Duration::from_secs(60)]);
    assert_has(refusal(&timed, &registry), "`datasets[0]`: the experiment's `delay` is a duration");
}
