//! How tables fit a paper, and what a page shows first.

use super::*;

/// The LaTeX of the scores of so many methods on so many datasets, for one column.
fn in_a_column(datasets: usize, method_count: usize) -> String {
    let names = |start, count| Vec::from_iter((0..count).map(|at| format!("{start}{at}")));
    let methods = names("m", method_count).iter().map(|name| method(name)).collect();
    let datasets = names("stream-", datasets);
    let results = results(&Vec::from_iter(datasets.iter().map(String::as_str)), methods, 2, 2);
    let options = Options { width: Width::Column, ..Options::default() };
    let choices =
        LatexChoices { table: None, methods: None, caption: None, deviations: true, ranks: true };
    Report::new(&results, &options).paper_table(None, None).unwrap().latex(&choices)
}

#[test]
fn a_wide_table_turns_then_spans_then_loses_detail_and_never_stacks() {
    // Each case has the start of the header, whether it spans, and whether ranks and ± remain.
    let cases = [
        (6, 2, "Dataset &", [false, true, true]),
        (1, 9, "Method &", [false, true, true]),
        (6, 5, "Dataset &", [true, true, true]),
        (4, 12, "Method &", [true, true, true]),
        (12, 8, "Dataset &", [true, false, true]),
        (16, 14, "Dataset &", [true, false, false]),
    ];
    for (datasets, methods, header, expected) in cases {
        let latex = in_a_column(datasets, methods);
        assert_eq!(latex.matches(r"\toprule").count(), 1, "{latex}");
        assert_has(&latex, &[&format!("\\toprule\n{header}")]);
        let in_cells = ["{table*}", " (1)", r"$\pm$ 0."].map(|text| latex.contains(text));
        assert_eq!(in_cells, expected, "{latex}");
        assert_eq!(["in brackets", "deviation"].map(|text| latex.contains(text)), expected[1..]);
    }
}

#[test]
fn a_table_that_fits_no_page_keeps_every_cell_in_floats_of_one_table_each() {
    let latex = in_a_column(60, 30);
    assert_eq!(latex.matches(r"\toprule").count(), latex.matches(r"\begin{table*}").count());
    assert_eq!(latex.matches(r"$\pm$").count(), 60 * 30 + 1);
}

#[test]
fn a_unit_in_brackets_is_never_broken() {
    for width in 5..25 {
        let lines = words::wrap("Balanced accuracy (%)", |line| line.len() <= width);
        assert!(lines.last().unwrap().ends_with("(%)"), "{lines:?}");
    }
}

#[test]
fn a_page_opens_with_the_result_and_orders_the_methods_by_rank() {
    let results = results(&["d1", "d2"], methods(&["worst", "best", "middle"]), 1, 2);
    let dir = written(&with_accuracies(results, &[0.5, 0.9, 0.7, 0.4, 0.8, 0.6]));
    let page = read(&dir, "summary.md");
    let parts = ["best has the best mean rank", "| best | middle | worst |", "## Protocol"];
    assert!(parts.map(|part| page.find(part).unwrap()).is_sorted(), "{page}");
    assert_has(&read(&dir, "tables/accuracy.tex"), &["worst & best & middle"]);
}

#[test]
fn wilcoxons_groups_may_skip_a_method_that_lies_between_theirs() {
    // `steady` always beats `close` by a little, while `wild` wins and loses by a lot in turn.
    let datasets = Vec::from_iter((0..12).map(|d| format!("d{d}")));
    let row = |d: usize| {
        let wild = if d < 5 { 0.95 - 0.01 * d as f64 } else { 0.6 - 0.01 * d as f64 };
        [0.7, 0.69 - 0.001 * d as f64, wild, 0.1 - 0.001 * d as f64]
    };
    let names = Vec::from_iter(datasets.iter().map(String::as_str));
    let results = results(&names, methods(&["steady", "close", "wild", "poor"]), 1, 2);
    let mut accuracies = Vec::from_iter((0..12).flat_map(row));
    // Two more losses put `wild` behind `close` in mean rank.
    accuracies[2] = 0.65;
    accuracies[6] = 0.64;
    let results = with_accuracies(results, &accuracies);
    let options = Options { post_hoc: PostHoc::Wilcoxon, ..Options::default() };
    let ranking = Ranking::new(scores::RunGrid::new(&results).scores("accuracy"), &options);
    assert_eq!(ranking.best_first(), [0, 1, 2, 3]);
    assert_eq!(ranking.tied_groups(), [[0, 2], [1, 2]]);
    let diagram = Report::new(&results, &options).paper_table(None, None).unwrap().diagram();
    assert_has(&diagram.unwrap().caption, &["Holm's correction", "dashed where it passes"]);
}

#[test]
fn a_sweep_has_one_figure_with_each_datasets_level_in_its_legend() {
    let results = results(&["d1", "d2"], sweep("s", &[("layers", &["1", "2"])]), 1, 2);
    let dir = written(&with_accuracies(results, &[0.5, 0.6, 0.8, 0.84]));
    let parts = [">d1 (55.00)<", ">d2 (82.00)<", ">Mean (68.50)<", ">−4<", "Δ Accuracy (points)"];
    assert_has(&read(&dir, "figures/sweep-s.svg"), &parts);
}
