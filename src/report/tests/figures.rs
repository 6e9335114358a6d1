//! What the figures draw, and whether it fits.

use super::*;
use crate::Trace;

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
fn each_lane_of_alarms_has_its_methods_name() {
    let dir = written(&with_alarms(results(&["d"], methods(&["ddm", "adwin"]), 1, 4)));
    let svg = read(&dir, "figures/curves-d.svg");
    assert_eq!([">Alarms<", ">ddm<", ">adwin<"].map(|text| svg.matches(text).count()), [1, 2, 2]);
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
        with_alarms(results(&["d1", "d2"], sweeps.concat(), 1, 4)),
        with_row_traces(results(&["d"], sweeps.concat(), 2, 4)),
        with_list("delay", &["0", "90s", "2h", "7d"], long_named(13)),
    ];
    let rooms = [(Width::Column, 333.0), (Width::Page, 686.0)];
    let cases = rooms.map(|room| [PostHoc::Nemenyi, PostHoc::Wilcoxon].map(|test| (room, test)));
    let cases = grids.iter().flat_map(|grid| cases.as_flattened().iter().map(move |it| (grid, it)));
    for (results, &((width, room), post_hoc)) in cases {
        let metrics = ["accuracy", "log_loss"].map(str::to_owned).into();
        let options = Options { metrics, width, post_hoc, ..Options::default() };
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
