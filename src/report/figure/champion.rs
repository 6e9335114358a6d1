//! Shows which learners the champion uses in each layer, chunk by chunk. The champion is the
//! genetic algorithm's best individual.

use super::Figure;
use super::axis::Axis;
use super::canvas::{Canvas, Pen, Point, Text};
use super::font::{self, SMALL};
use super::palette::{Colour, GREY, LIGHT_GREY, Style, WHITE};
use super::print_area::PrintArea;
use crate::config::Width;
use crate::report::captions;
use crate::report::scores::{RunGrid, Scores};
use crate::report::subset::Subset;
use crate::stats;
use crate::store::Run;

const ROW: f64 = 13.0;
const LAYER_SPACING: f64 = 7.0;
/// With more chunks than this, neighbouring chunks share a column.
const MAX_COLUMNS: usize = 100;
const MAX_GENES: usize = 400;
/// The number of shades, not counting the one for an unused learner.
const SHADES: usize = 10;

/// Makes a figure of dataset `d` for each genetic algorithm. In a sweep, only the most accurate
/// method gets one.
pub(in crate::report) fn champions(
    grid: &RunGrid<'_>,
    accuracy: &Scores,
    d: usize,
    width: Width,
) -> Vec<Figure> {
    let area = PrintArea::from(width);
    let (methods, dataset) = (&grid.results.plan.methods, &accuracy.datasets[d]);
    let is_genetic = |&m: &usize| histories(grid.runs(d, m)).next().is_some();
    let genetic: Vec<usize> = (0..methods.len()).filter(is_genetic).collect();
    let family = |m: usize| methods[m].family.as_ref();
    let mut figures = Vec::new();
    for rivals in genetic.chunk_by(|&a, &b| family(a).is_some() && family(a) == family(b)) {
        let Some(&best) = accuracy.best_first(d, rivals).first() else { continue };
        let method = &methods[best].name;
        let Some(usage) = Usage::new(grid.runs(d, best)) else { continue };
        let mut caption = format!(
            "The learners that the champion of {method} uses in each layer on {dataset}. The \
             darker, the more seeds and chunks use one; at the right, its share over the whole \
             stream.",
        );
        if rivals.len() > 1 {
            caption += " This is the most accurate method of its sweep.";
        }
        let colour = Style::of(best).colour;
        let mut canvas = area.fit(500.0, |width| draw(&usage, colour, width, area));
        canvas.title(&format!("{method} on {dataset}"), area.width);
        let name = ["champion", family(best).unwrap_or(method), dataset];
        let protocol = captions::for_figure(grid, &[Subset::on(d, [best])]);
        figures.push(Figure::new(&name, caption, canvas, area).stating(protocol));
    }
    figures
}

/// The columns of one run's traces `ga` and `genes` that the figure shows.
struct History<'a> {
    /// The champion's genes after each chunk, as `0` and `1`.
    masks: &'a [String],
    /// Each gene's layer and learner.
    layers: &'a [i64],
    learners: &'a [String],
}

/// The runs' genetic histories, without those that have too many genes to draw.
fn histories<'a>(runs: &'a [&Run]) -> impl Iterator<Item = History<'a>> {
    runs.iter().filter_map(|run| {
        let trace = |name| run.traces.iter().find(|trace| trace.name() == name);
        let masks = trace("ga")?.text_column("mask")?;
        let layers = trace("genes")?.integer_column("layer")?;
        let learners = trace("genes")?.text_column("learner")?;
        let fits = !masks.is_empty() && (1..=MAX_GENES).contains(&learners.len());
        fits.then_some(History { masks, layers, learners })
    })
}

struct Usage {
    /// The genes' names, in a list for each layer.
    gene_names: Vec<Vec<String>>,
    /// For each gene and chunk, the share of the seeds whose champion has the gene on.
    shares: Vec<Vec<f64>>,
}

impl Usage {
    fn new(runs: &[&Run]) -> Option<Self> {
        let seeds: Vec<History<'_>> = histories(runs).collect();
        let chunks = seeds.iter().map(|seed| seed.masks.len()).min()?;
        let share = |gene: usize, chunk: usize| {
            let masks = seeds.iter().map(|seed| seed.masks[chunk].as_bytes());
            masks.filter(|mask| mask.get(gene) == Some(&b'1')).count() as f64 / seeds.len() as f64
        };
        let mut learners = seeds[0].learners.iter().cloned();
        let layers = seeds[0].layers.chunk_by(PartialEq::eq);
        let gene_names =
            layers.map(|layer| learners.by_ref().take(layer.len()).collect()).collect();
        let by_chunk = |gene| (0..chunks).map(|chunk| share(gene, chunk)).collect();
        Some(Self { shares: (0..seeds[0].learners.len()).map(by_chunk).collect(), gene_names })
    }
}

fn tint(colour: Colour, shade: usize) -> Colour {
    WHITE.mix(LIGHT_GREY, 0.5).mix(colour, shade as f64 / SHADES as f64)
}

fn draw(usage: &Usage, colour: Colour, width: f64, area: PrintArea) -> Canvas {
    let chunks = usage.shares[0].len();
    let mut x_axis = Axis::exact((0.0, chunks as f64), (0.0, width), 35.0);
    x_axis.keep_whole_ticks();
    let label = |name: &String| font::shortened(name, 0.3 * area.width / SMALL);
    let layer_edge = -font::widest(usage.gene_names.iter().flatten().map(label), SMALL) - 12.0;
    let mut canvas = Canvas::default();
    let mut strokes: [Vec<[Point; 2]>; SHADES + 1] = Default::default();
    let mut genes = usage.shares.iter();
    let mut top = 0.0;
    for (layer, names) in usage.gene_names.iter().enumerate() {
        let height = ROW * names.len() as f64;
        canvas.text(
            (layer_edge - 6.0, top + height / 2.0),
            &format!("Layer {}", layer + 1),
            Text::END,
        );
        canvas.line(
            &[(layer_edge, top + 1.0), (layer_edge, top + height - 1.0)],
            Pen::solid(GREY, 0.8),
        );
        for (at, (name, shares)) in names.iter().zip(&mut genes).enumerate() {
            let y = top + ROW * (at as f64 + 0.5);
            canvas.text((-6.0, y), &label(name), Text::END.small());
            let overall = 100.0 * stats::mean(shares.iter().copied()).unwrap_or(0.0);
            canvas.text(
                (width + 36.0, y),
                &format!("{overall:.0}%"),
                Text::END.small().coloured(GREY),
            );
            strokes[0].push([(0.0, y), (width, y)]);
            for (shade, span) in stretches(shares).into_iter().filter(|&(shade, _)| shade > 0) {
                strokes[shade].push(span.map(|chunk| (x_axis.at(chunk as f64).round(), y)));
            }
        }
        top += height + LAYER_SPACING;
    }
    for (shade, strokes) in strokes.iter().enumerate() {
        canvas.lines(strokes, Pen::solid(tint(colour, shade), ROW - 1.5));
    }
    x_axis.draw_below(&mut canvas, top - LAYER_SPACING + 3.0, "Chunks");
    draw_colour_bar(&mut canvas, colour);
    canvas
}

/// Splits the chunks into stretches of one shade. Returns each shade with its start and end.
fn stretches(shares: &[f64]) -> Vec<(usize, [usize; 2])> {
    let mut stretches: Vec<(usize, [usize; 2])> = Vec::new();
    let mut start = 0;
    for column in shares.chunks(shares.len().div_ceil(MAX_COLUMNS)) {
        let shade =
            (column.iter().sum::<f64>() / column.len() as f64 * SHADES as f64).round() as usize;
        let end = start + column.len();
        match stretches.last_mut() {
            Some((last, span)) if *last == shade => span[1] = end,
            _ => stretches.push((shade, [start, end])),
        }
        start = end;
    }
    stretches
}

fn draw_colour_bar(canvas: &mut Canvas, colour: Colour) {
    const STEP: f64 = 7.0;
    let ends = ["never used ", " always"];
    let length = STEP * (SHADES + 1) as f64;
    let [before, after] = ends.map(|words| font::width(words, SMALL));
    let left = canvas.centred(before + length + after) + before;
    let y = canvas.bottom() + 10.0;
    for shade in 0..=SHADES {
        let x = left + STEP * shade as f64;
        canvas.rectangle((x, y - 5.0), (x + STEP, y + 5.0), tint(colour, shade));
    }
    canvas.text((left - before, y), ends[0].trim(), Text::START.small());
    canvas.text((left + length + after, y), ends[1].trim(), Text::END.small());
}
