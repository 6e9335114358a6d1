mod claims;
mod figures;
mod paper;

use std::fs;
use std::path::Path;

use resvg::usvg::{self, roxmltree};
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::fixture::{method, results, set_score, sweep, with_alarms, with_list, with_row_traces};
use super::measure::Measure;
use super::ranking::Ranking;
use super::*;
use crate::config::{Percentage, PostHoc, TableConfig, Width};
use crate::plan::{Implementation, PlannedMethod};
use crate::store::{Absence, MissingRun, Results};

const HOSTILE: [&str; 4] = ["R&D_5%", "<b>", "=SUM(A1)", "a|b\u{1b}[31m\n*c*"];

fn methods(names: &[&str]) -> Vec<PlannedMethod> {
    names.iter().map(|name| method(name)).collect()
}

fn long_named(count: usize) -> Vec<PlannedMethod> {
    (0..count)
        .map(|at| method(&format!("online_bagging(size={at}, base=ht(grace_period=50))")))
        .collect()
}

fn summary(results: &Results) -> String {
    Report::new(results, &Options::default())
        .summary(1000)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

fn written(results: &Results) -> TempDir {
    let dir = TempDir::new().unwrap();
    Report::new(results, &Options::default()).write(dir.path()).unwrap();
    dir
}

fn read(dir: &TempDir, name: &str) -> String {
    fs::read_to_string(dir.path().join(name)).unwrap()
}

fn listing(dir: &Path) -> Vec<String> {
    let names =
        fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    Vec::from_iter(std::collections::BTreeSet::from_iter(names))
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no `{part}` in:\n{text}");
    }
}

/// Sets the accuracies of all the runs, in the order dataset, method, seed.
fn with_accuracies(mut results: Results, accuracies: &[f64]) -> Results {
    assert_eq!(results.runs.len(), accuracies.len());
    for (run, &accuracy) in results.runs.iter_mut().zip(accuracies) {
        set_score(run, "accuracy", accuracy);
    }
    results
}

#[test]
fn seeds_are_averaged_before_ranking_and_a_deterministic_run_counts_once() {
    let results = results(&["d"], methods(&["a", "b"]), 3, 2);
    let mut results = with_accuracies(results, &[0.5, 0.5, 0.8, 0.55, 0.55, 0.55]);
    for run in &mut results.runs[3..] {
        run.deterministic = true;
    }
    assert_has(
        &summary(&results),
        &["d 60.00 ± 17.32 (1) 55.00 (2)", "less than the standard deviation"],
    );
}

#[test]
fn time_is_ranked_with_the_least_first() {
    let mut results = results(&["d"], methods(&["slow", "fast"]), 1, 2);
    set_score(&mut results.runs[0], "cpu_seconds", 20.0);
    set_score(&mut results.runs[1], "cpu_seconds", 0.5);
    let options = Options { metrics: vec!["cpu_seconds".to_owned()], ..Options::default() };
    assert_has(&Report::new(&results, &options).summary(100), &["20.0 (2)  0.500 (1)"]);
}

#[test]
fn costs_of_mixed_implementations_are_marked_and_scores_are_not() {
    let mut results = results(&["d"], methods(&["ours", "mine", "program"]), 1, 2);
    let options =
        Options { metrics: ["cpu_seconds", "kappa"].map(Into::into).into(), ..Options::default() };
    assert!(!Report::new(&results, &options).summary(200).contains("implementation"));
    results.runs[1].implementation = Implementation::Python;
    results.runs[2].implementation = Implementation::External;
    let report = Report::new(&results, &options);
    let dir = TempDir::new().unwrap();
    report.write(dir.path()).unwrap();
    for file in [
        "report.html",
        "summary.md",
        "tables/cpu_seconds.tex",
        "tables/metrics.tex",
        "figures/kappa-cpu-time.svg",
    ] {
        let text = read(&dir, file).replace(['\\', '{', '}'], "");
        assert_has(&text, &["mine [Python]", "program [external]", "built-in: ours."]);
    }
    assert_has(&report.summary(200), &["mine [Python]", "in part: mine."]);
    for file in ["tables/kappa.tex", "tables/cpu_seconds.csv"] {
        assert!(!read(&dir, file).contains("Python"));
    }
}

#[test]
fn each_named_table_is_ranked_alone_with_the_published_figures_beside_ours() {
    let mut results =
        with_accuracies(results(&["d"], methods(&["a", "b", "c"]), 1, 2), &[0.7, 0.6, 0.5]);
    let table = |name: &str, methods: [&str; 2]| TableConfig {
        name: name.into(),
        methods: methods.map(Into::into).into(),
        datasets: Vec::new(),
    };
    results.plan.report.tables =
        vec![table("Table III", ["a", "b"]), table("Table IV", ["c", "b"])];
    results.plan.report.published =
        [("d".into(), [("c".into(), Percentage(51.234))].into())].into();
    let parts = [
        "d 70.0000 (1) 60.0000 (2)",
        "d 50.0000 (2) 60.0000 (1) published 51.2340 difference -1.2340",
    ];
    assert_has(&summary(&results), &parts);
    let dir = written(&results);
    assert_has(
        &read(&dir, "tables/accuracy-table-iv.tex"),
        &[r"\textbf{60.0000} (1)", "$-$1.2340"],
    );
    assert_has(
        &read(&dir, "tables/accuracy-table-iv-cells.csv"),
        &["d,c,ok,1,0.5,,2,0.51234,-0.0123"],
    );
    for page in ["summary.md", "report.html"] {
        assert_has(&read(&dir, page), &["Table III", "51.2340", "-1.2340"]);
    }
}

#[test]
fn failed_and_absent_cells_are_shown_and_what_is_left_out_is_named() {
    let mut results = results(&["d1", "d2", "d3"], methods(&["a", "b", "c", "broken"]), 2, 2);
    for run in &mut results.runs {
        if run.method == "broken" || (&*run.method, &*run.dataset, run.seed) == ("a", "d1", 2) {
            run.error = Some("out of memory".to_owned());
        }
    }
    let absent = results.runs.extract_if(.., |run| run.method == "b" && run.dataset == "d3");
    results.missing = absent
        .map(|run| MissingRun { dataset: 2, method: 1, seed: run.seed, absence: Absence::NotRun })
        .collect();
    let parts = [
        "† (1)",
        " absent ",
        " failed d2",
        "broken is left out of the ranking: it has no score on d1, d2 and d3.",
        "d3 is left out of the ranking: it has no score from b.",
        "a on d1 (1 of 2)",
        "among 3 methods on 2 datasets",
        "b on d3, seeds 1 and 2: not run",
        "a on d1, seed 2: failed: out of memory",
    ];
    assert_has(&summary(&results), &parts);
}

#[test]
fn a_grid_with_no_results_yet_has_a_report_that_says_so() {
    let mut results =
        results(&["d1", "d2"], sweep("s", &[("x", &["1", "2"]), ("y", &["1", "2"])]), 1, 2);
    results.runs.clear();
    assert_has(&read(&written(&results), "summary.md"), &["| d1 | absent |", "nothing to rank"]);
}

#[test]
fn a_method_at_chance_or_below_no_change_gets_a_warning_unless_it_is_a_baseline() {
    let mut results = results(&["d"], methods(&["good", "guess", "lags", "base"]), 1, 2);
    results.plan.methods[3].spec = "majority".to_owned();
    for (run, metric, score) in [(1, "kappa", 0.001), (2, "kappa_t", -0.2), (3, "kappa", 0.0)] {
        set_score(&mut results.runs[run], metric, score);
    }
    let warnings = Report::new(&results, &Options::default()).warnings();
    assert_eq!(warnings.len(), 2);
    assert_has(
        &warnings.concat(),
        &["On d, guess is at chance level", "On d, lags is below no_change"],
    );
}

#[test]
fn a_warning_that_holds_with_several_listed_values_is_given_once() {
    let mut results = with_list("chunk", &["1", "10", "100"], methods(&["a"]));
    for run in &mut results.runs[2..] {
        set_score(run, "kappa", 0.0);
    }
    let warnings = Report::new(&results, &Options::default()).warnings();
    assert_eq!(warnings.len(), 2);
    assert_has(&warnings[0], &["On d1 with chunk=10 and chunk=100, a is at chance"]);
    assert_has(&warnings[1], &["On <d2> with every listed value, a is at chance"]);
}

#[test]
fn forty_methods_fit_an_ordinary_terminal_with_every_cell_shown() {
    let results = results(&["d1", "d2", "d3"], long_named(40), 2, 2);
    let summary = Report::new(&results, &Options::default()).summary(80);
    assert!(summary.lines().all(|line| line.width() <= 80), "{summary}");
    assert_eq!(summary.matches('±').count(), 3 * 40 + 1);
}

#[test]
fn a_long_list_in_a_sentence_ends_in_a_count() {
    assert_eq!(words::list_within(6, ["a", "b", "c"]), "a, b and c");
    assert_eq!(words::list_within(6, ["a", "b", "c", "d"]), "a, b and 2 more");
}

#[test]
fn names_stay_text_in_every_document() {
    let dir = written(&results(&["../<i>", "@x"], methods(&HOSTILE), 1, 2));
    let page = read(&dir, "report.html");
    assert_has(&page, &["R&amp;D_5%", "&lt;b&gt;"]);
    assert!(!page.contains("<b>") && !page.contains("<i>") && !page.contains('\u{1b}'));
    assert_has(
        &read(&dir, "summary.md"),
        &[r"| R&amp;D_5% | &lt;b&gt; | =SUM(A1) | a\|b\\u001b\[31m \*c\* |"],
    );
    assert_has(&read(&dir, "tables/accuracy.tex"), &[r"R\&D\_5\% & $<$b$>$ & =SUM(A1)"]);
    assert_has(
        &read(&dir, "tables/accuracy.csv"),
        &["dataset,R&D_5%,<b>,'=SUM(A1),\"a|b", "\n'@x,"],
    );
    let svg = read(&dir, "figures/curves-i.svg");
    let svg = roxmltree::Document::parse(&svg).unwrap();
    assert!(
        HOSTILE[..3].iter().all(|name| svg.descendants().any(|node| node.text() == Some(name)))
    );
}

#[test]
fn a_rebuilt_report_removes_its_stale_files_and_none_of_the_users() {
    let dir = written(&results(&["old", "kept"], methods(&["a"]), 1, 2));
    let figures = dir.path().join("figures");
    fs::copy(figures.join("curves-old.svg"), figures.join("copy.svg")).unwrap();
    fs::write(figures.join("curves-old.svg"), "edited").unwrap();
    Report::new(&results(&["kept"], methods(&["a"]), 1, 2), &Options::default())
        .write(dir.path())
        .unwrap();
    let (kept, others): (Vec<_>, Vec<_>) =
        listing(&figures).into_iter().partition(|name| name.contains("kept"));
    assert_eq!((kept.len(), &others.join(" ")[..]), (6, "copy.svg curves-old.svg"));
}

#[test]
fn datasets_whose_names_make_the_same_file_name_each_get_a_figure() {
    let dir = written(&results(&["a b", "A/B"], methods(&["a"]), 1, 2));
    assert_has(&read(&dir, "figures/curves-a-b-2.svg"), &[">A/B<"]);
}
