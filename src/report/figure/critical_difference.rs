//! The critical-difference diagram (Demšar, JMLR 7, 2006).

use super::axis::{AXIS_LINE, spread};
use super::canvas::{Canvas, Pen, Text, row_height};
use super::palette::{GREY, INK, Style};
use super::print_area::PrintArea;
use super::{Figure, bars, font};
use crate::config::PostHoc;
use crate::report::ranking::Ranking;
use crate::report::section::Section;
use crate::stats::RankTests;

/// How far a method's line runs past the end of the axis, with its mean rank written on it.
const OVERHANG: f64 = 44.0;
/// Lines that would be closer than this fan out below the axis, so that a bar can end between them.
const LINE_SPACING: f64 = 6.0;
const FAN_HEIGHT: f64 = 9.0;

pub(super) fn diagram(section: &Section, tests: &RankTests, area: PrintArea) -> Figure {
    let ranking = &section.ranking;
    let groups = ranking.tied_groups();
    let critical = (ranking.post_hoc == PostHoc::Nemenyi).then_some(tests.critical_difference);
    let widest = (260.0 + 10.0 * ranking.order.len() as f64).min(520.0);
    let canvas = area.fit(widest, |width| draw(section, &groups, critical, width, area));
    let name = ["critical-difference", &ranking.scores.measure.key, &section.subset.title()];
    Figure::new(&name, caption(ranking, &groups), canvas, area)
}

/// Only Nemenyi's test has a `critical` difference.
fn draw(
    section: &Section,
    groups: &[Vec<usize>],
    critical: Option<f64>,
    width: f64,
    area: PrintArea,
) -> Canvas {
    let ranking = &section.ranking;
    let means: Vec<f64> = ranking.order.iter().map(|&column| ranking.ranks.mean(column)).collect();
    let methods = means.len();
    let unit = width / critical.unwrap_or(0.0).max(methods as f64 - 1.0);
    let x = |rank: f64| (rank - 1.0) * unit;
    let right = x(methods as f64);
    let mut canvas = Canvas::default();
    draw_axis(&mut canvas, methods, unit);
    match critical {
        Some(critical) => draw_scale_bar(&mut canvas, critical, unit),
        None => {
            let limit = ranking.needed_by_wilcoxon().map_or("", |_| ": too few datasets");
            let test = format!("Wilcoxon-Holm, α = {}{limit}", ranking.alpha);
            canvas.text((right / 2.0, -33.0), &test, Text::MIDDLE.small().coloured(GREY));
        }
    }
    canvas.title(&ranking.scores.measure.directed_label(), width);

    let spacing = LINE_SPACING.min(unit);
    let lines = spread(means.iter().map(|&mean| x(mean)).collect(), spacing, right);
    let mut bars = Canvas::default();
    let are_dotted = ranking.post_hoc == PostHoc::Wilcoxon;
    bars::draw(&mut bars, groups, &lines, FAN_HEIGHT + 5.0, spacing, are_dotted);

    // A column has room for names on one side only.
    let on_left = if area.is_column { methods } else { methods.div_ceil(2) };
    let name_width = if area.is_column { 130.0 } else { 175.0 };
    let label =
        |&column: &usize| font::lines(&ranking.scores.label(ranking.methods[column]), name_width);
    let labels: Vec<Vec<String>> = ranking.order.iter().map(label).collect();
    let pitch = row_height(&labels);
    let first_line = bars.bottom().max(FAN_HEIGHT) + 20.0;
    for (place, (&column, &mean)) in ranking.order.iter().zip(&means).enumerate() {
        // The better methods go left, and the outermost line of each side is the highest.
        let is_left = place < on_left;
        let line = if is_left { place } else { methods - 1 - place };
        let end = if is_left { -OVERHANG } else { right + OVERHANG };
        let outwards = if is_left { -1.0 } else { 1.0 };
        let [name, rank] =
            if is_left { [Text::END, Text::START] } else { [Text::START, Text::END] };
        let y = first_line + pitch * line as f64;
        let style = Style::of(section.subset.methods[ranking.methods[column]]);
        let path = [(x(mean), 0.0), (lines[place], FAN_HEIGHT), (lines[place], y), (end, y)];
        canvas.line(&path, Pen::solid(style.colour, 1.2));
        canvas.marker((end, y), style);
        canvas.paragraph((end + 9.0 * outwards, y), &labels[place], name);
        let rank = rank.small().coloured(GREY);
        canvas.text((end - 8.0 * outwards, y - 7.0), &format!("{mean:.2}"), rank);
    }
    canvas.shapes.extend(bars.shapes);
    canvas
}

fn caption(ranking: &Ranking, groups: &[Vec<usize>]) -> String {
    let (alpha, test, datasets) = (ranking.alpha, ranking.post_hoc_name(), ranking.streams.len());
    let joins = format!("A bar joins methods that {test} does not separate at α = {alpha}");
    let mut caption = format!(
        "{}: mean ranks over {datasets} datasets, the best at the left. ",
        ranking.scores.measure.directed_label(),
    );
    caption += &match (ranking.post_hoc, ranking.needed_by_wilcoxon()) {
        _ if !ranking.allows_differences() => {
            format!("One bar joins all the methods, since no difference is shown at α = {alpha}.")
        }
        (PostHoc::Nemenyi, _) => format!("{joins}, being within the critical difference (CD)."),
        (PostHoc::Wilcoxon, Some(needed)) => format!(
            "One bar joins all the methods, since {test} needs {needed} datasets to separate any."
        ),
        (PostHoc::Wilcoxon, None) => format!("{joins}."),
    };
    if groups.iter().any(|group| bars::stretches(group).count() > 1) {
        caption += " A bar has a dot on each of its methods, and is dashed where it passes others.";
    }
    if datasets < ranking.datasets.len() {
        caption += " Copies of one stream count once.";
    }
    caption
}

fn draw_scale_bar(canvas: &mut Canvas, critical: f64, unit: f64) {
    let end = critical * unit;
    let y = -34.0;
    let caps = [0.0, end].map(|x| [(x, y - 4.0), (x, y + 4.0)]);
    canvas.lines([[(0.0, y), (end, y)], caps[0], caps[1]], Pen::solid(INK, 1.3));
    canvas.text((end / 2.0, y - 13.0), &format!("CD = {critical:.2}"), Text::MIDDLE);
}

fn draw_axis(canvas: &mut Canvas, methods: usize, unit: f64) {
    let every =
        [1, 2, 5, 10, 20].into_iter().find(|&every| every as f64 * unit >= 21.0).unwrap_or(50);
    let mut strokes = vec![[(0.0, 0.0), ((methods - 1) as f64 * unit, 0.0)]];
    for rank in 1..=methods {
        let x = (rank - 1) as f64 * unit;
        let named = rank == 1 || (rank % every == 0 && (every == 1 || x >= 14.0));
        strokes.push([(x, 0.0), (x, if named { -6.0 } else { -3.0 })]);
        if named {
            canvas.text((x, -15.0), &rank.to_string(), Text::MIDDLE);
        }
    }
    canvas.lines(strokes, AXIS_LINE);
}
