//! The methods' scores against the listed values of a key of the protocol.

use super::axis::Axis;
use super::canvas::Pen;
use super::dots::{self, Dot, Line};
use super::output::metric_part;
use super::palette::Style;
use super::print_area::PrintArea;
use super::{Figure, legend};
use crate::report::scores::{RunGrid, SeedScores};
use crate::report::trend::Means;
use crate::report::words::list;
use crate::report::{Options, captions};
use crate::stats;

/// A figure has the lines of this many methods, the best ones.
const MAX_LINES: usize = 12;

/// The figure of one dataset's scores, or of the means over several.
pub(in crate::report) fn trend(grid: &RunGrid<'_>, means: &Means, options: &Options) -> Figure {
    let Means { trend, rankings, notes } = means;
    let (area, scores) = (PrintArea::from(options.width), &rankings[0].scores);
    let (lines, left_out) = lines(means);
    let (axis_title, meaning) = trend.words();
    let mut canvas = area.fit(400.0, |width| {
        let ticks = trend.steps.iter().map(|step| (step.amount, trend.shown(step))).collect();
        let x_axis = Axis::at_values(ticks, (0.0, width)).with_room_for_labels();
        let lines = Vec::from_iter(lines.iter().map(|(_, line)| line));
        dots::lines(&lines, &x_axis, axis_title, &scores.measure.title())
    });
    let dataset = if let [only] = &scores.datasets[..] { only } else { "" };
    let subject = match rankings[0].streams.len() {
        _ if !dataset.is_empty() => dataset.to_owned(),
        1 => format!("Mean of {} copies of {}", scores.datasets.len(), scores.datasets[0]),
        streams => format!("Mean over {streams} datasets"),
    };
    let title =
        if trend.others.is_empty() { subject } else { format!("{subject}, {}", trend.others) };
    canvas.title(&title, area.width);
    let labels = Vec::from_iter(lines.iter().map(|&(m, _)| scores.label(m)));
    let styles = lines.iter().map(|&(m, _)| Style::of(trend.methods()[m]));
    legend::draw(
        &mut canvas,
        &Vec::from_iter(labels.iter().map(|it| &**it).zip(styles)),
        true,
        area,
    );

    let mut caption =
        format!("{} {}, against {meaning}.", scores.measure.directed_label(), means.scope());
    let all_dots = lines.iter().flat_map(|(_, line)| &line.dots).flatten().map(|(_, dot)| dot);
    let bars = dots::bars_note(all_dots, "seeds");
    if !bars.is_empty() && lines.len() > 1 {
        caption += " The methods' dots at each value are set slightly apart.";
    }
    caption += &bars;
    if !left_out.is_empty() {
        caption +=
            &format!(" Methods left out: {}.", list(left_out.iter().map(|&m| scores.label(m))));
    }
    caption.extend(notes.iter().map(|sentence| format!(" {sentence}")));
    let name = ["against", &trend.key, metric_part(&scores.measure.key), &trend.title(), dataset];
    Figure::new(&name, caption, canvas, area).stating(captions::for_figure(grid, &trend.subsets()))
}

/// The best methods' lines, each with its method's position in the scores, and the other methods.
fn lines(Means { trend, rankings, .. }: &Means) -> (Vec<(usize, Line)>, Vec<usize>) {
    let measure = &rankings[0].scores.measure;
    let line = |(m, &method): (usize, &usize)| {
        let dots = trend.steps.iter().zip(rankings).map(|(step, ranking)| {
            let cell = match &ranking.scores.cells[..] {
                [only] => only[m].clone(),
                _ => SeedScores { values: vec![ranking.mean_score(m)?], ..SeedScores::default() },
            };
            Some((step.amount, Dot::new("", method, &cell, measure)?))
        });
        (m, Line { pen: Pen::of(Style::of(method)), dots: dots.collect() })
    };
    let sign = if measure.lower_is_better { 1.0 } else { -1.0 };
    let loss =
        |line: &Line| stats::mean(line.dots.iter().flatten().map(|(_, dot)| sign * dot.mean));
    let mut lines = Vec::from_iter(trend.methods().iter().enumerate().map(line));
    lines.sort_by(|(_, a), (_, b)| {
        loss(a).unwrap_or(f64::MAX).total_cmp(&loss(b).unwrap_or(f64::MAX))
    });
    let drawn = lines.iter().take(MAX_LINES).filter(|(_, line)| loss(line).is_some()).count();
    let left_out = lines.split_off(drawn).into_iter().map(|(m, _)| m).collect();
    (lines, left_out)
}
