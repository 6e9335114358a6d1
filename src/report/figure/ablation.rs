//! A sweep's scores on all the datasets, in one figure.

use super::axis::Axis;
use super::canvas::{Canvas, MAX_LABELS, Pen};
use super::output::metric_part;
use super::palette::{GREY, INK, Style, WHITE};
use super::print_area::PrintArea;
use super::sweep_grid::{Parameter, Sweep, number};
use super::{Figure, dots, heatmap, legend};
use crate::report::findings::notes;
use crate::report::ranking::Ranking;
use crate::report::scores::{RunGrid, Scores, SeedScores};
use crate::report::subset::Subset;
use crate::report::{Options, captions};
use crate::stats;
use crate::words::counted;

/// More datasets than this are all drawn in grey, with no names.
const MAX_NAMED: usize = 9;
/// The position of black among the styles. It is kept for the mean.
const BLACK: usize = 2;

/// A figure for each sweep that is ranked on two or more of the subset's datasets, with the sweep's
/// name.
pub(in crate::report) fn ablations<'a>(
    grid: &'a RunGrid<'_>,
    scores: &Scores,
    subset: &Subset,
    options: &Options,
) -> Vec<(&'a str, Figure)> {
    let figure = |sweep: Sweep<'a>| {
        let subset = Subset { methods: sweep.methods().collect(), ..subset.clone() };
        let ranking = Ranking::new(scores.select(&subset), options);
        if sweep.parameters.is_empty() || ranking.datasets.len() < 2 || ranking.methods.len() < 2 {
            return None;
        }
        let area = PrintArea::from(options.width);
        let datasets = counted(ranking.datasets.len(), "dataset");
        let mut title = format!("{} on {datasets}", sweep.family);
        title.extend(ranking.scores.shared_values().map(|values| format!(", {values}")));
        let (canvas, note) = map_of_means(&sweep, scores, &ranking, &title, area)
            .or_else(|| Differences::new(&sweep, &ranking).draw(&title, area))?;
        let mut caption = format!(
            "{} of {title} against {}.{note}",
            scores.measure.directed_label(),
            sweep.names()
        );
        caption.extend(notes(&ranking).iter().map(|note| format!(" {note}")));
        let name = ["sweep", metric_part(&scores.measure.key), sweep.family, &subset.listed];
        let figure = Figure::new(&name, caption, canvas, area);
        Some((sweep.family, figure.stating(captions::for_figure(grid, &[subset]))))
    };
    Sweep::all(&grid.results.plan).into_iter().filter_map(figure).collect()
}

/// The heat map of the means over the datasets, if the sweep has several parameters and it fits.
fn map_of_means(
    sweep: &Sweep<'_>,
    scores: &Scores,
    ranking: &Ranking,
    title: &str,
    area: PrintArea,
) -> Option<(Canvas, String)> {
    sweep.parameters.get(1)?;
    let mut means = vec![SeedScores::default(); scores.methods.len()];
    for (member, m) in sweep.methods().enumerate() {
        means[m].values.extend(ranking.mean_score(member));
    }
    let (canvas, note) = heatmap::map(sweep, &means, &scores.measure, title, area)?;
    (canvas.width() <= area.width)
        .then(|| (canvas, format!(" Each cell is the mean over the datasets.{note}")))
}

/// How far each setting's score lies from the mean of all the settings. That puts datasets of
/// different difficulty on one axis.
struct Differences<'a> {
    sweep: &'a Sweep<'a>,
    /// The ranking of the sweep's members, in the sweep's order.
    ranking: &'a Ranking,
    /// A series for each dataset, and a last one for the mean over the datasets.
    series: Vec<Series>,
}

struct Series {
    label: String,
    /// `None` for one of many datasets, which is drawn in grey.
    style: Option<Style>,
    /// The difference of each ranked setting, in the unit shown.
    differences: Vec<f64>,
}

impl<'a> Differences<'a> {
    fn new(sweep: &'a Sweep<'a>, ranking: &'a Ranking) -> Self {
        let Scores { measure, datasets, cells, .. } = &ranking.scores;
        let series = |name: &str, style, score: &dyn Fn(usize) -> Option<f64>| {
            let scores = Vec::from_iter(ranking.methods.iter().filter_map(|&m| score(m)));
            let level = stats::mean(scores.iter().copied()).unwrap_or_default();
            let differences = scores.iter().map(|score| (score - level) * measure.factor).collect();
            Series { label: format!("{name} ({})", measure.show(level)), style, differences }
        };
        let are_named = ranking.datasets.len() <= MAX_NAMED;
        let styles = (0..).filter(|&at| at != BLACK).map(|at| are_named.then(|| Style::of(at)));
        let of_dataset =
            |(&d, style): (&usize, _)| series(&datasets[d], style, &|m| cells[d][m].mean());
        let mean = series("Mean", Some(Style::of(BLACK)), &|m| ranking.mean_score(m));
        let series = ranking.datasets.iter().zip(styles).map(of_dataset).chain([mean]).collect();
        Self { sweep, ranking, series }
    }

    /// The drawing and a note for its caption.
    fn draw(&self, title: &str, area: PrintArea) -> Option<(Canvas, String)> {
        let numeric = self.sweep.numeric_parameter();
        let mut canvas = match numeric {
            Some(parameter) => area.fit(400.0, |width| self.as_lines(parameter, width)),
            None if self.ranking.methods.len() <= MAX_LABELS => self.as_rows(area),
            None => return None,
        };
        canvas.title(title, area.width);
        let named = self.series.iter().filter_map(|one| Some((&*one.label, one.style?)));
        legend::draw(&mut canvas, &Vec::from_iter(named), numeric.is_some(), area);
        let grey = if self.series[0].style.is_none() { " Single datasets are grey." } else { "" };
        let note = format!(
            " Each score is drawn as its difference from the mean of all the settings on the same \
             dataset, which the legend gives in brackets.{grey}"
        );
        Some((canvas, note))
    }

    fn all(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(|one| &one.differences).copied()
    }

    fn as_lines(&self, parameter: &Parameter<'_>, width: f64) -> Canvas {
        let x_axis = parameter.axis(width);
        let y_title = self.ranking.scores.measure.difference_title();
        let (mut canvas, y_axis) = dots::frame(self.all(), &x_axis, parameter.name, &y_title);
        let x = |&member: &usize| x_axis.at(number(&self.sweep.setting(member)));
        for (at, series) in self.series.iter().enumerate() {
            let heights = series.differences.iter().map(|&difference| y_axis.at(difference));
            let points = Vec::from_iter(self.ranking.methods.iter().map(x).zip(heights));
            let pen = match series.style {
                _ if at + 1 == self.series.len() => Pen::solid(INK, 2.6),
                Some(style) => Pen::solid(style.colour, 1.0),
                None => Pen::solid(GREY.mix(WHITE, 0.4), 0.8),
            };
            canvas.line(&points, pen);
            if let Some(style) = series.style {
                for point in points {
                    canvas.marker(point, style);
                }
            }
        }
        canvas
    }

    fn as_rows(&self, area: PrintArea) -> Canvas {
        let settings = self.ranking.methods.iter().map(|&member| self.sweep.setting(member));
        let rows = dots::Rows::new(settings, area);
        area.fit(340.0, |width| {
            let mut canvas = Canvas::default();
            let axis = Axis::around(self.all(), (0.0, width), 35.0);
            rows.draw(&mut canvas, &axis, &self.ranking.scores.measure.difference_title());
            for series in &self.series {
                for (row, &difference) in series.differences.iter().enumerate() {
                    let (x, y) = (axis.at(difference), rows.middle(row));
                    match series.style {
                        Some(style) => canvas.marker((x, y), style),
                        None => canvas.line(&[(x, y - 4.0), (x, y + 4.0)], Pen::solid(GREY, 0.8)),
                    }
                }
            }
            canvas
        })
    }
}
