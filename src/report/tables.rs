//! The tables of scores, ranks and tests.

use std::iter;

use super::findings::implementations;
use super::layout::{DisplayTable, Entry};
use super::measure::Measure;
use super::ranking::Ranking;
use super::render::Captioned;
use super::scores::{Scores, SeedScores};
use super::section::Section;
use super::words::list_in_full;

/// What a cell shows beside its mean.
#[derive(Clone, Copy)]
pub(super) struct CellParts {
    pub deviations: bool,
    pub ranks: bool,
}

/// The table with a score and a rank in each cell and the means below, like Table III of the SMiLE
/// paper.
pub(super) fn scores(section: &Section) -> Captioned {
    scores_with(section, CellParts { deviations: true, ranks: true })
}

/// The table of [`scores`], with only these `parts` in its cells.
pub(super) fn scores_with(section: &Section, parts: CellParts) -> Captioned {
    let ranking = &section.ranking;
    let form = |parts| (scores_caption(&ranking.scores, parts), scores_table(ranking, parts));
    let (caption, table) = form(parts);
    let without_ranks = CellParts { ranks: false, ..parts };
    let mut legend = vec![direction(&ranking.scores.measure)];
    if ranking.scores.any(|cell| cell.published.is_some()) {
        legend.push("A difference is ours minus the published figure.".to_owned());
    }
    Captioned {
        legend,
        by_rank: Some(table.with_columns(&ranking.best_first())),
        leaner: [without_ranks, CellParts { deviations: false, ranks: false }].map(form).into(),
        ..of_section(section, caption, table)
    }
}

pub(super) fn direction(measure: &Measure) -> String {
    format!("{} is better.", if measure.lower_is_better { "Lower" } else { "Higher" })
}

fn scores_table(ranking: &Ranking, parts: CellParts) -> DisplayTable {
    let scores = &ranking.scores;
    let mut rows = Vec::new();
    for (d, dataset) in scores.datasets.iter().enumerate() {
        let best = (0..scores.methods.len()).filter_map(|m| ranking.rank(d, m)).reduce(f64::min);
        rows.push(row(ranking, dataset, |m| Some(score(ranking, d, m, best, parts))));
        rows.extend(published_rows(ranking, |m, value| value(&scores.cells[d][m])));
    }
    let body = rows.len();
    if scores.datasets.len() > 1 && !ranking.datasets.is_empty() {
        rows.extend(mean_rows(ranking));
    }
    let labels = (0..scores.methods.len()).map(|m| scores.label(m));
    let head = Vec::from_iter(iter::once("Dataset".to_owned()).chain(labels));
    let footer_rows = rows.len() - body;
    DisplayTable {
        footer_rows,
        transposed_corner: Some("Method"),
        ..DisplayTable::new(&head, rows)
    }
}

pub(super) fn of_section(section: &Section, caption: String, table: DisplayTable) -> Captioned {
    Captioned {
        title: section.subset.title(),
        notes: section.notes(),
        protocol: section.protocol.clone(),
        ..Captioned::new(caption, table)
    }
}

fn scores_caption(scores: &Scores, parts: CellParts) -> String {
    let mut caption = scores.measure.title();
    if scores.any(|cell| cell.std_dev().is_some()) {
        caption += if parts.deviations { ": mean ± standard deviation" } else { ": mean" };
        caption += " over seeds";
    }
    caption + if parts.ranks { ", with the rank in brackets." } else { "." }
}

fn row(ranking: &Ranking, label: &str, entry: impl Fn(usize) -> Option<Entry>) -> Vec<Entry> {
    let entries = (0..ranking.scores.methods.len()).map(|m| entry(m).unwrap_or_default());
    iter::once(Entry::label(label)).chain(entries).collect()
}

fn score(
    ranking: &Ranking,
    dataset: usize,
    method: usize,
    best_rank: Option<f64>,
    parts: CellParts,
) -> Entry {
    let cell = &ranking.scores.cells[dataset][method];
    let measure = &ranking.scores.measure;
    let Some(mean) = cell.mean() else { return Entry::label(cell.status()) };
    let rank = ranking.rank(dataset, method);
    let deviation = cell.std_dev().filter(|_| parts.deviations);
    let suffix = [
        deviation.map(|deviation| format!(" ± {}", measure.show_mean(deviation))),
        cell.is_partial().then(|| "†".to_owned()),
        rank.filter(|_| parts.ranks).map(|rank| format!(" ({rank})")),
    ];
    let text = if cell.values.len() > 1 { measure.show_mean(mean) } else { measure.show(mean) };
    let entry = Entry { suffix: suffix.into_iter().flatten().collect(), ..Entry::number(text) };
    entry.bold_if(rank.is_some() && rank == best_rank)
}

/// A row of published figures and a row of our differences from them, if any are published.
/// `look_up` takes a method and a function that reads a cell, and returns the number to show.
fn published_rows(
    ranking: &Ranking,
    look_up: impl Fn(usize, fn(&SeedScores) -> Option<f64>) -> Option<f64>,
) -> Vec<Vec<Entry>> {
    let measure = &ranking.scores.measure;
    let published = |m| look_up(m, |cell| cell.published);
    if !(0..ranking.scores.methods.len()).any(|m| published(m).is_some()) {
        return Vec::new();
    }
    let difference =
        |m| Some(Entry::number(measure.show_signed(look_up(m, SeedScores::difference)?)));
    let mut rows = vec![
        row(ranking, "published", |m| Some(Entry::number(measure.show(published(m)?)))),
        row(ranking, "difference", difference),
    ];
    for entry in rows.iter_mut().flatten() {
        entry.aside = true;
    }
    rows
}

/// The best mean score and the best mean rank.
fn best_means(ranking: &Ranking) -> (Option<f64>, Option<f64>) {
    let better = if ranking.scores.measure.lower_is_better { f64::min } else { f64::max };
    let score = ranking.methods.iter().filter_map(|&m| ranking.mean_score(m)).reduce(better);
    (score, ranking.order.first().map(|&column| ranking.ranks.mean(column)))
}

fn mean_rows(ranking: &Ranking) -> Vec<Vec<Entry>> {
    let (best_score, best_rank) = best_means(ranking);
    let score = |m| {
        let mean = ranking.mean_score(m)?;
        Some(
            Entry::number(ranking.scores.measure.show_mean(mean)).bold_if(Some(mean) == best_score),
        )
    };
    let rank = |m| {
        Some(ranking.mean_rank(m).map_or(Entry::label("left out"), |rank| {
            Entry::number(format!("{rank:.2}")).bold_if(Some(rank) == best_rank)
        }))
    };
    let mut rows = vec![row(ranking, "Mean", score)];
    rows.extend(published_rows(ranking, |m, value| ranking.mean_of(m, value)));
    rows.push(row(ranking, "Mean rank", rank));
    rows
}

/// A row for each of the `methods`, with its mean score and mean rank in each of the rankings.
/// `corner` says what the `heads` of those columns are.
pub(super) fn means(
    rankings: &[&Ranking],
    methods: &Scores,
    heads: impl Iterator<Item = String>,
    corner: &'static str,
) -> DisplayTable {
    let best: Vec<Option<f64>> = rankings.iter().map(|ranking| best_means(ranking).0).collect();
    let entry = |ranking: &Ranking, best: Option<f64>, m: usize| {
        let (mean, rank) = (ranking.mean_score(m)?, ranking.mean_rank(m)?);
        let suffix =
            if ranking.streams.len() > 1 { format!(" ({rank:.2})") } else { format!(" ({rank})") };
        let entry = Entry { suffix, ..Entry::number(ranking.scores.measure.show(mean)) };
        Some(entry.bold_if(Some(mean) == best))
    };
    let row = |m: usize| {
        let entries = iter::zip(rankings, &best).map(|(ranking, &best)| entry(ranking, best, m));
        let entries = entries.map(|entry| entry.unwrap_or_else(|| Entry::label("left out")));
        iter::once(Entry::label(&methods.label(m))).chain(entries).collect()
    };
    let head: Vec<String> = iter::once("Method".to_owned()).chain(heads).collect();
    let rows = (0..methods.methods.len()).map(row);
    DisplayTable { transposed_corner: Some(corner), ..DisplayTable::new(&head, rows) }
}

/// The table of each method's mean score and mean rank by each metric. A metric that ranks no
/// method is left out. Pages order the methods as the `leading` ranking does.
pub(super) fn overview(all: &[&Ranking], leading: &Ranking) -> Captioned {
    const CAPTION: &str = "Each metric's mean over the datasets that it ranks";
    let rankings = Vec::from_iter(all.iter().copied().filter(|one| !one.methods.is_empty()));
    let costs = rankings.iter().map(|one| &one.scores).find(|one| one.mixes_implementations());
    let methods = costs.unwrap_or(&all[0].scores);
    let titles = rankings.iter().map(|ranking| ranking.scores.measure.title());
    let measures = rankings.iter().map(|ranking| &ranking.scores.measure);
    let losses = measures.filter(|measure| measure.lower_is_better);
    let direction = match list_in_full(losses.map(|measure| &measure.label)) {
        losses if losses.is_empty() => "Higher is better.".to_owned(),
        losses => format!("Lower is better for {losses}, and higher for any other."),
    };
    let table = means(&rankings, methods, titles, "Metric");
    Captioned {
        legend: vec![direction],
        by_rank: Some(table.with_rows(&leading.best_first())),
        leaner: vec![(format!("{CAPTION}."), table.without_suffixes())],
        notes: Vec::from_iter(implementations(methods)),
        ..Captioned::new(format!("{CAPTION}, with the mean rank in brackets."), table)
    }
}
