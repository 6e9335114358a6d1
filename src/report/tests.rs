use std::fs;
use std::path::Path;

use resvg::usvg::{self, roxmltree};
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::fixture::{method, results, set_score, sweep, with_list, with_row_traces};
use super::measure::Measure;
use super::ranking::Ranking;
use super::scores::SeedScores;
use super::*;
use crate::Trace;
use crate::config::{Percentage, TableConfig, Width};
use crate::plan::{Implementation, PlannedMethod};
use crate::random::Rng;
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

/// The SVG and the caption of a trace that each of so many methods has with two seeds.
fn drawn(trace: &Trace, methods: usize) -> (String, String) {
    let mut results = results(&["d"], long_named(methods), 2, 100);
    for run in &mut results.runs {
        run.traces = vec![trace.clone()];
    }
    let (grid, all) = (scores::RunGrid::new(&results), Vec::from_iter(0..methods));
    let figure = figure::trace(&grid, trace.name(), 0, &all, Width::Page).unwrap();
    (figure.svg, figure.caption)
}

#[test]
fn an_event_at_a_change_point_is_drawn_on_it() {
    let (svg, _) = drawn(&Trace::new("resets").integers("row", [25_000]), 1);
    let x = |paint: &str| {
        let path = svg.lines().find(|line| line.contains(paint)).unwrap();
        path.split(['M', ' ']).nth(2).unwrap().to_owned()
    };
    assert_eq!(x("stroke-dasharray"), x("stroke=\"#0072b2\""));
}

#[test]
fn a_long_trace_gives_a_small_figure_that_keeps_its_extremes_in_any_order() {
    let trace = |rows: Vec<i64>| {
        let values = rows.iter().map(|&row| if row == 777 { 5000.0 } else { (row % 7) as f64 });
        Trace::new("loss").reals("loss", values).integers("row", rows)
    };
    let (svg, caption) = drawn(&trace((1..=100_000).collect()), 1);
    assert!(svg.len() < 20_000, "{}", svg.len());
    assert_has(&svg, &[">5,000<"]);
    assert_has(&caption, &["stretch of 500 rows"]);
    assert_eq!(svg, drawn(&trace((1..=100_000).rev().collect()), 1).0);
}

#[test]
fn a_traces_figure_says_what_it_leaves_out() {
    let rows = |rows: Vec<i64>| Trace::new("t").integers("row", rows);
    let twenty = || rows((1..=20).collect());
    let members = rows(vec![10, 10, 20, 20, 30, 30]).integers("member", [0, 1].repeat(3));
    let wide = ["a", "b", "c", "d", "e"].iter().fold(twenty(), |all, it| all.integers(it, 0..20));
    let cases = [
        (twenty(), 1, "The seed is 1, and the other seeds are left out."),
        (twenty(), 7, "Methods left out: online_bagging(size=6,"),
        (wide, 1, "Columns left out: e."),
        (twenty().texts("note", (0..20).map(|at| at.to_string())), 1, "Columns left out: note."),
        (twenty().reals("unset", [f64::NAN; 20]), 1, "Columns left out: unset."),
        (rows(vec![-1, 5, 100_001]), 1, "outside the stream, 2 in all, are left out"),
        (Trace::new("t").texts("row", [""; 0]), 1, "The trace is empty for online_bagging"),
        (
            rows(vec![1, 2]).reals("size", [f64::MIN, f64::MAX]).texts("kind", ["<b>"; 2]),
            1,
            ">&lt;b&gt;<",
        ),
        (twenty().integers("w_0", 0..20).integers("w_1", 0..20), 1, ">w_1<"),
        (twenty().integers("w_0", 0..20).integers("w_1", 0..20), 2, ">w<"),
        (members.reals("weight", [0.5; 6]), 1, ">member 1<"),
    ];
    for (trace, methods, words) in cases {
        assert_has(&drawn(&trace, methods).0, &[words]);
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

/// The bounding box of each text as the rasteriser lays it out, which is independent of the
/// figures' own measurements.
fn text_boxes(group: &usvg::Group) -> Vec<usvg::Rect> {
    let boxes = |node: &usvg::Node| match node {
        usvg::Node::Group(inner) => text_boxes(inner),
        usvg::Node::Text(text) => vec![text.abs_stroke_bounding_box()],
        _ => Vec::new(),
    };
    group.children().iter().flat_map(boxes).collect()
}

#[test]
fn every_kind_of_figure_fits_its_room_and_no_text_overlaps_or_is_cut_off() {
    let iterations: (&str, &[&str]) = ("max_iter", &["0", "1", "10"]);
    let sweeps = [
        sweep("line", &[("chunk", &["100", "101", "2000"])]),
        sweep("dots", &[("base", &["nb", &"ht(grace_period=50)".repeat(9)])]),
        sweep(
            "heat",
            &[iterations, ("replace", &["worst", "parent"]), ("combine", &["vote", "sum"])],
        ),
    ];
    let mut kinds = std::collections::BTreeSet::new();
    let grids = [
        results(&["d1", "d2"], long_named(20), 2, 300),
        with_row_traces(results(&["d"], sweeps.concat(), 2, 4)),
        with_list("delay", &["0", "90s", "2h", "7d"], long_named(13)),
    ];
    let rooms = [(Width::Column, 333.0), (Width::Page, 686.0)];
    for (results, (width, room)) in grids.iter().flat_map(|grid| rooms.map(|room| (grid, room))) {
        let metrics = ["accuracy", "log_loss"].map(str::to_owned).into();
        let options = Options { metrics, width, ..Options::default() };
        let report = Report::new(results, &options);
        for figure in report.document(&report.rankings()).all_figures() {
            let tree = figure.tree().unwrap();
            let (boxes, size) = (text_boxes(tree.root()), tree.size());
            assert!(size.width() <= room, "{}: {size:?}", figure.name);
            assert_eq!(boxes.len(), figure.svg.matches("<text").count());
            for (at, a) in boxes.iter().enumerate() {
                let inside = a.left() >= 0.0
                    && a.top() >= 0.0
                    && a.right() <= size.width()
                    && a.bottom() <= size.height();
                assert!(
                    inside && boxes[..at].iter().all(|b| a.intersect(b).is_none()),
                    "{}: {a:?}",
                    figure.name
                );
            }
            kinds.insert(figure.name.split('-').next().unwrap().to_owned());
        }
    }
    assert_eq!(
        Vec::from_iter(kinds),
        [
            "accuracy",
            "against",
            "champion",
            "confusion",
            "critical",
            "curves",
            "log_loss",
            "scores",
            "sweep",
            "trace"
        ]
    );
}

/// A table of random scores, in which no method is better than another.
fn noise(datasets: usize, methods: usize, rng: &mut Rng) -> Scores {
    let names = |count: usize| Vec::from_iter((0..count).map(|at| at.to_string()));
    let mut cell = |_| SeedScores { values: vec![70.0 + 5.0 * rng.normal()], ..Default::default() };
    Scores {
        listed: vec![String::new(); datasets],
        measure: Measure::plain("Score", &[]),
        datasets: names(datasets),
        origins: names(datasets),
        methods: names(methods),
        implementations: vec![None; methods],
        cells: (0..datasets).map(|_| (0..methods).map(&mut cell).collect()).collect(),
    }
}

#[test]
fn with_no_true_difference_about_one_table_in_twenty_is_said_to_have_one() {
    const CLAIMS: [&str; 3] = ["the methods differ", "test separates", ", separates"];
    let tables = std::env::var("SMILE_NULL_TABLES").map_or(30, |count| count.parse().unwrap());
    let shapes = [(2, 10), (3, 10), (4, 3), (6, 6), (8, 2), (10, 5), (15, 10), (20, 20)];
    let mut rng = Rng::new(1);
    let mut total = 0;
    for (datasets, methods) in shapes {
        // Every other table has a control. The slow Bayesian test is left to the next test.
        let states_a_difference = |table: &usize| {
            let control = table.is_multiple_of(2).then(|| "0".to_owned());
            let options = Options { control, ..Options::default() };
            let ranking = Ranking::new(noise(datasets, methods, &mut rng), &options);
            let text = findings::findings(&ranking).join(" ");
            CLAIMS.iter().any(|claim| text.contains(claim))
        };
        let found = (0..tables).filter(states_a_difference).count();
        println!("{datasets} datasets, {methods} methods: {found} of {tables}");
        total += found;
    }
    let count = (tables * shapes.len()) as f64;
    let bound = 0.05 + 3.0 * (0.05 * 0.95 / count).sqrt();
    assert!((0.01..bound).contains(&(total as f64 / count)), "{total} of {count}");
}

#[test]
fn no_pair_is_called_different_unless_the_whole_table_shows_a_difference() {
    let mut rng = Rng::new(1);
    let mut rankings =
        std::iter::repeat_with(|| Ranking::new(noise(6, 4, &mut rng), &Options::default()));
    let has_sweep = |ranking: &Ranking| ranking.main_pairs().any(|pair| pair.record[0] == 6);
    let ranking = rankings.find(|it| has_sweep(it) && !it.allows_differences()).unwrap();
    let ranking = ranking.with_posteriors();
    assert!(ranking.main_pairs().any(|pair| ranking.posterior(pair).unwrap().better > 0.95));
    assert_has(&findings::findings(&ranking).join(" "), &["decides no pair"]);
}

#[test]
fn a_large_grid_with_no_control_gets_no_test_against_its_winner() {
    for (methods, pairs, words) in
        [(50, 1225, "With so many pairs"), (201, 0, "With more than 200")]
    {
        let ranking = Ranking::new(noise(10, methods, &mut Rng::new(1)), &Options::default());
        assert_eq!(ranking.comparison.pairs.len(), pairs);
        assert_has(&findings::findings(&ranking.with_posteriors()).join(" "), &[words]);
    }
}
