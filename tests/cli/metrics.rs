//! The metrics, from a run to its tables.

use crate::support::{Ran, Sandbox, column, data_dir, experiment, repository};

#[test]
fn a_files_change_points_give_the_drift_metrics_and_an_edit_is_never_served_stale_ones() {
    let sandbox = Sandbox::new();
    // `no_change` is wrong on rows 21 to 24, and on every row from 41.
    let label = |row: usize| usize::from(((21..24).contains(&row) || row > 40) && row % 2 == 1);
    let rows: String = (1..=60).map(|row| format!("{row},{}\n", label(row))).collect();
    sandbox.write("data.csv", format!("x,class\n{rows}"));
    let run = |points: &str| {
        let text =
            experiment("window = 10", &[], &["no_change"]) + "[[datasets]]\nsource = 'data.csv'\n";
        sandbox.run("out", text + points, &[]).succeeds();
        let drifts = sandbox.table("out/drifts.parquet");
        let columns = ["change_point", "drift_loss", "recovery_rows", "recovered"]
            .map(|name| column(&drifts, name));
        let run = &sandbox.table("out/runs.parquet")[0];
        serde_json::json!([columns, run["drift_loss"], run["recovery_rows"]]).to_string()
    };
    assert_eq!(run(""), "[[[],[],[],[]],null,null]");
    assert_eq!(
        run("change_points = [20, 40]"),
        "[[[20,40],[0.4,1.0],[4,20],[true,false]],0.7,12.0]"
    );
    assert_eq!(run("change_points = [[18, 22]]"), "[[[20],[0.4],[2],[true]],0.4,2.0]");
    assert!(sandbox.read("out/figures/curves-data.svg").contains("Grey bands"));
}

#[test]
fn alarms_are_listed_at_the_row_where_the_label_arrives_and_scored_against_the_changes() {
    let sandbox = Sandbox::new();
    let rows: String = (1..=60).map(|row| format!("{row},{}\n", usize::from(row > 20))).collect();
    sandbox.write("data.csv", format!("x,class\n{rows}"));
    let periodic = "reset(detector=periodic(period=25))";
    let (inside, warning) =
        (format!("ob(base={periodic}, lambda=50)"), "arf(warning=periodic(period=40))");
    let run = |keys: &str| {
        let specs = [periodic, &inside, warning, "reset(detector=none)", "nb"];
        let text = experiment("metrics = ['alarm_f1', 'accuracy']\nwindow = 10", &[], &specs);
        let dataset = "[[datasets]]\nsource = 'data.csv'\nchange_points = [20]\n";
        let ran = sandbox.run("out", text + dataset + keys, &[]).succeeds();
        let (alarms, runs) =
            (sandbox.table("out/alarms.parquet"), sandbox.table("out/runs.parquet"));
        let alarms = ["row", "kind"].map(|name| column(&alarms, name));
        let scores = ["alarm_precision", "alarm_delay"].map(|name| column(&runs, name));
        (ran, serde_json::json!([alarms, scores]).to_string().replace('"', ""))
    };
    let alarms = "[[25,50,25,50,40],[drift,drift,drift,drift,warning]]";
    assert_eq!(run("").1, format!("[{alarms},[[0.5,0.5,0.0,null,null],[5.0,5.0,15.0,null,null]]]"));
    assert!(sandbox.read("out/summary.md").contains("raises no alarms has no Alarm F1"));
    assert!(sandbox.read("out/figures/curves-data.svg").contains("tall for a drift"));

    let (ran, found) = run("alarm_window = 4");
    ran.says(" 0 to run");
    assert_eq!(found, format!("[{alarms},[[0.0,0.0,0.0,null,null],[4.0,4.0,4.0,null,null]]]"));
    assert!(run("delay = 11").1.starts_with("[[[36,36,51],[drift,drift,warning]]"));
}

#[test]
#[ignore = "needs the real streams, and Python with scikit-learn, pandas and pyarrow"]
fn every_metric_is_what_scikit_learn_makes_of_the_stored_probabilities() {
    let (sandbox, data) = (Sandbox::new(), data_dir());
    let sources =
        ["electricity", "outdoor", "hypothyroid", "waveform(rows=150000)", "sea(rows=9000)"];
    let specs = ["nb", "majority", "no_change", "ob(size=3)", "sgd(loss=log, learning_rate=1e-9)"];
    let text = experiment("predictions = true\nwindow = 3000", &sources, &specs)
        + "[[datasets]]\nsource = 'cicids'\nwarm_up = 1234\ndelay = 100\n";
    sandbox.run("out", text, &["--data-dir", data.to_str().unwrap()]).succeeds();
    let mut python = sandbox.program("python3");
    Ran::of(python.arg(repository("tests/cli/check_metrics.py")).arg("out"))
        .succeeds()
        .prints("30 runs agree");
}
