//! A user's metrics and traces, from their declarations to the folder and the report.

use std::fs;
use std::process::Command;

use smile_bench::{Direction, Experiment, Method, Metric, Registry, Results, Trace};

use crate::support::{
    Scripted, assert_has, column, grid, outcomes, refusal, registry, run, scripted,
};

fn doubt() -> Metric {
    Metric::mean("doubt", Direction::LowerIsBetter, |row| 1.0 - row.probabilities[row.label])
        .needs_probabilities()
        .label("Mean doubt")
}

/// A registry with these metrics and two methods: `unsure`, whose doubt is 0.75 on any stream of
/// four classes, and `silent`, whose doubt is 1.
fn with_metrics(metrics: impl IntoIterator<Item = Metric>) -> Registry {
    let mut registry = registry([
        scripted("unsure", |probabilities| probabilities.fill(0.25)),
        scripted("silent", |_| ()),
    ]);
    metrics.into_iter().for_each(|metric| registry.register_metric(metric));
    registry
}

fn four_classes() -> Experiment {
    let datasets = [50, 40].map(|count| format!("rbf(rows=300, classes=4, centroids={count})"));
    datasets
        .iter()
        .fold(Experiment::new("test"), Experiment::dataset)
        .method("silent")
        .method("unsure")
}

#[test]
fn a_metric_reaches_every_table_and_figure_and_needs_no_code_once_stored() {
    let folder = tempfile::tempdir().unwrap();
    let experiment = four_classes().method("nb").out(folder.path());
    let (results, _) = run(&experiment, &with_metrics([doubt()]));
    let ranks = results.ranks("doubt").unwrap();
    assert_eq!(Vec::from_iter(ranks.iter().map(|rank| &rank.method)), ["nb", "unsure", "silent"]);
    assert_eq!((ranks[1].mean_rank, ranks[1].mean_score, ranks[1].datasets), (2.0, 0.75, 2));
    assert_has(results.ranks("dout").unwrap_err(), "did you mean `doubt`?");
    assert_eq!(column(&folder.path().join("runs.parquet"), "doubt")[..2], ["1.0", "0.75"]);
    assert!(column(&folder.path().join("ranks.parquet"), "metric").contains(&"\"doubt\"".into()));
    assert_eq!(outcomes(&Results::load(folder.path()).unwrap()), outcomes(&results));

    // The plain command has never heard of the metric.
    for command in ["report", "rank"] {
        let mut smile = Command::new(env!("CARGO_BIN_EXE_smile"));
        let output = smile.arg(command).arg(folder.path()).args(["--metric", "doubt"]).output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        assert_has(&printed, "Mean doubt, with the rank in brackets. Lower is better.");
        assert_has(&printed, "1.0000 (3)  0.7500 (2)");
    }
    for file in ["tables/doubt.tex", "figures/critical-difference-doubt.svg"] {
        assert_has(fs::read_to_string(folder.path().join(file)).unwrap(), "Mean doubt");
    }
}

#[test]
fn stored_jobs_are_computed_again_for_a_new_metric_and_keep_the_others() {
    let folder = tempfile::tempdir().unwrap();
    let experiment = four_classes().out(folder.path()).shard(0, 1);
    let constant = |name, score| Metric::mean(name, Direction::HigherIsBetter, move |_| score);
    let step = |metrics: &[Metric], name| {
        let (results, log) = run(&experiment, &with_metrics(metrics.to_vec()));
        (log.pending, results.runs()[0].score(name))
    };
    let (_, accuracy) = step(&[], "accuracy");
    assert_eq!(step(&[doubt()], "doubt"), (4, Some(1.0)));
    assert_eq!(step(&[constant("accuracy", 7.0)], "accuracy"), (4, Some(7.0)));
    assert_eq!(step(&[constant("accuracy", 8.0).revision(1)], "accuracy"), (4, Some(8.0)));
    assert_eq!(step(&[doubt()], "doubt"), (0, Some(1.0)));
    assert_eq!(step(&[], "accuracy"), (0, accuracy));

    let broken = Metric::mean("broken", Direction::LowerIsBetter, |_| panic!("on purpose"));
    let (results, _) = run(&experiment, &with_metrics([broken]));
    assert_has(results.runs()[0].error.as_ref().unwrap(), "the metric `broken` panicked");
    assert_eq!(step(&[doubt()], "accuracy"), (0, accuracy));
}

#[test]
#[cfg(unix)]
fn a_method_that_gives_only_classes_has_no_score_that_needs_probabilities() {
    let folder = tempfile::tempdir().unwrap();
    let program = r#"external(command=[sh, -c, 'printf "0\n0\n" > "$1"'], depends=[])"#;
    let experiment = grid(2, &[program]).out(folder.path());
    let (results, _) = run(&experiment, &with_metrics([doubt()]));
    let run_scores = ["doubt", "accuracy"].map(|metric| results.runs()[0].score(metric).is_some());
    assert_eq!(run_scores, [false, true]);
    assert_has(
        fs::read_to_string(folder.path().join("summary.md")).unwrap(),
        "and Mean doubt: external",
    );
    assert_eq!(run(&experiment, &with_metrics([doubt()])).1.pending, 0);
}

#[test]
fn a_metric_whose_name_cannot_be_a_column_is_refused() {
    for (name, hint) in [("seed", "rename"), ("cpu_seconds", "rename"), ("../x", "use a to z")] {
        let metric = Metric::mean(name, Direction::LowerIsBetter, |_| 0.0);
        assert_has(refusal(&four_classes(), &with_metrics([metric])), hint);
    }
}

fn tracing(name: &'static str, traces: &[Trace]) -> Method {
    let learner = Scripted(|_: &mut [f64]| (), traces.to_vec());
    Method::new(name, "", move |_| learner.clone())
}

#[test]
fn traces_of_one_name_become_one_table_which_goes_when_they_do() {
    let folder = tempfile::tempdir().unwrap();
    let first = [Trace::new("resets").integers("row", [3, 8]).integers("size", [1, 2])];
    let second = [Trace::new("resets").reals("size", [0.5, f64::NAN]).texts("why", ["a", "b"])];
    let registry = registry([tracing("first", &first), tracing("second", &second)]);
    let experiment = grid(20, &["first", "nb", "second"]).out(folder.path());
    let (results, _) = run(&experiment, &registry);
    assert!(results.runs()[0].traces == first && results.runs()[2].traces == second);

    let path = folder.path().join("traces/resets.parquet");
    assert_eq!(column(&path, "method"), ["\"first\"", "\"first\"", "\"second\"", "\"second\""]);
    assert_eq!(column(&path, "row"), ["3", "8", "null", "null"]);
    assert_eq!(column(&path, "size"), ["1.0", "2.0", "0.5", "null"]);
    assert_eq!(column(&path, "why"), ["null", "null", "\"a\"", "\"b\""]);
    run(&grid(20, &["nb"]).out(folder.path()), &registry);
    assert!(!path.exists());
}

#[test]
fn the_genetic_algorithm_tells_its_chunks_and_genes_as_traces() {
    let spec = "smile_ga(layers=2, pool=[nb, ht], population=4, chunk_size=100)";
    let (results, _) = run(&grid(250, &[spec]), &Registry::builtin());
    let [ga, genes] = &results.runs()[0].traces[..] else { panic!("{results:?}") };
    assert_eq!((ga.name(), ga.integer_column("chunk")), ("ga", Some(&[0, 1, 2][..])));
    assert_eq!(genes.integer_column("layer").unwrap(), [1, 1, 2, 2]);
    assert_eq!(genes.text_column("learner").unwrap(), ["nb", "ht", "nb", "ht"]);
}

#[test]
fn a_trace_that_can_be_no_table_fails_its_job() {
    let plain = || Trace::new("plain").integers("row", [1]);
    for (traces, reason) in [
        (vec![Trace::new("../runs")], "is no name for a trace"),
        (vec![plain(), plain()], "another trace is named `plain`"),
        (vec![plain().integers("seed", [1])], "another column is named `seed`"),
        (vec![plain().reals("error", [])], "`error` has 0 values for 1 rows"),
    ] {
        let (results, _) = run(&grid(20, &["own"]), &registry([tracing("own", &traces)]));
        assert_has(results.runs()[0].error.as_ref().unwrap(), reason);
    }
}
