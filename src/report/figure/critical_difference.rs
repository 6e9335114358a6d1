//! The critical-difference diagram (Demšar, JMLR 7, 2006).

use std::ops::RangeInclusive;

use super::axis::AXIS_LINE;
use super::canvas::{Canvas, LINE_HEIGHT, Pen, Text, WRAP_HEIGHT};
use super::palette::{GREY, INK, Style};
use super::print_area::PrintArea;
use super::{Figure, font};
use crate::report::section::Section;
use crate::stats::RankTests;

const BAR_SPACING: f64 = 7.0;
/// How far a method's line runs past the end of the axis, with its mean rank written on it.
const OVERHANG: f64 = 44.0;

pub(super) fn diagram(section: &Section, tests: &RankTests, area: PrintArea) -> Figure {
    let widest = (260.0 + 10.0 * section.ranking.order.len() as f64).min(520.0);
    let canvas = area.fit(widest, |width| draw(section, tests.critical_difference, width, area));
    let name =
        ["critical-difference", &section.ranking.scores.measure.key, &section.subset.title()];
    Figure::new(&name, caption(section), canvas, area)
}

fn draw(section: &Section, critical: f64, width: f64, area: PrintArea) -> Canvas {
    let ranking = &section.ranking;
    let means: Vec<f64> = ranking.order.iter().map(|&column| ranking.ranks.mean(column)).collect();
    let methods = means.len();
    let unit = width / critical.max(methods as f64 - 1.0);
    let x = |rank: f64| (rank - 1.0) * unit;
    let mut canvas = Canvas::default();
    draw_scale_bar(&mut canvas, critical, unit);
    draw_axis(&mut canvas, methods, unit);
    canvas.title(&ranking.scores.measure.directed_label(), width);

    let groups = groups(&means, if ranking.allows_differences() { critical } else { f64::MAX });
    // A column has room for names on one side only.
    let on_left = if area.is_column { methods } else { methods.div_ceil(2) };
    let name_width = if area.is_column { 130.0 } else { 175.0 };
    let label =
        |&column: &usize| font::lines(&ranking.scores.label(ranking.methods[column]), name_width);
    let labels: Vec<Vec<String>> = ranking.order.iter().map(label).collect();
    let pitch =
        LINE_HEIGHT + WRAP_HEIGHT * (labels.iter().map(Vec::len).max().unwrap_or(1) - 1) as f64;
    let first_line = 26.0 + BAR_SPACING * groups.len() as f64;
    for (place, (&column, &mean)) in ranking.order.iter().zip(&means).enumerate() {
        // The better methods go left, and the outermost line of each side is the highest.
        let is_left = place < on_left;
        let line = if is_left { place } else { methods - 1 - place };
        let end = if is_left { -OVERHANG } else { x(methods as f64) + OVERHANG };
        let outwards = if is_left { -1.0 } else { 1.0 };
        let [name, rank] =
            if is_left { [Text::END, Text::START] } else { [Text::START, Text::END] };
        let y = first_line + pitch * line as f64;
        let style = Style::of(section.subset.methods[ranking.methods[column]]);
        canvas.line(&[(x(mean), 0.0), (x(mean), y), (end, y)], Pen::solid(style.colour, 1.2));
        canvas.marker((end, y), style);
        canvas.paragraph((end + 9.0 * outwards, y), &labels[place], name);
        let rank = rank.small().coloured(GREY);
        canvas.text((end - 8.0 * outwards, y - 7.0), &format!("{mean:.2}"), rank);
    }
    let bars = groups.iter().enumerate().map(|(at, group)| {
        let y = 11.0 + BAR_SPACING * at as f64;
        [(x(means[*group.start()]) - 2.0, y), (x(means[*group.end()]) + 2.0, y)]
    });
    canvas.lines(bars, Pen::solid(INK, 3.0));
    canvas
}

fn caption(section: &Section) -> String {
    let ranking = &section.ranking;
    let alpha = ranking.alpha;
    let bars = if ranking.allows_differences() {
        format!(
            "A bar joins methods that Nemenyi's test does not separate at α = {alpha}, being \
             within the critical difference (CD)."
        )
    } else {
        format!("One bar joins all the methods, since no difference is shown at α = {alpha}.")
    };
    let has_copies = ranking.streams.len() < ranking.datasets.len();
    format!(
        "{}: mean ranks over {} datasets, the best at the left. {bars}{}",
        ranking.scores.measure.directed_label(),
        ranking.streams.len(),
        if has_copies { " Copies of one stream count once." } else { "" },
    )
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

/// The longest runs of two or more of the ascending `means` that span no more than `critical`.
fn groups(means: &[f64], critical: f64) -> Vec<RangeInclusive<usize>> {
    let mut groups: Vec<RangeInclusive<usize>> = Vec::new();
    for (first, mean) in means.iter().enumerate() {
        let last = means.partition_point(|other| other - mean <= critical) - 1;
        if last > first && groups.last().is_none_or(|group| last > *group.end()) {
            groups.push(first..=last);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bar_joins_each_longest_run_within_the_critical_difference() {
        assert_eq!(
            super::groups(&[1.0, 1.5, 2.0, 2.75, 5.0, 7.0, 7.0], 1.0),
            [0..=2, 2..=3, 5..=6]
        );
    }
}
