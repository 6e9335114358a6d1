//! The table of the tests on pairs of methods. What the report may conclude is in bold.

use super::layout::{DisplayTable, Entry};
use super::ranking::Ranking;
use super::render::Captioned;
use super::section::Section;
use super::tables::of_section;
use crate::stats::{Adjusted, Pair};

/// With more methods and no control, the table has a row for each method and not for each pair.
const MAX_METHODS_BY_PAIR: usize = 10;

/// The table, if any pair was tested.
pub(super) fn tests(section: &Section) -> Option<Captioned> {
    let ranking = &section.ranking;
    ranking.comparison.pairs.first()?;
    let is_by_pair = ranking.control.is_some() || ranking.methods.len() <= MAX_METHODS_BY_PAIR;
    let (contents, rows, legend) = if is_by_pair {
        let rows = ranking.main_pairs().map(|pair| pair_row(ranking, pair));
        (pair_contents(ranking), Vec::from_iter(rows), pair_legend(ranking))
    } else {
        (method_contents(ranking), method_rows(ranking), Vec::new())
    };
    let head = Vec::from_iter(rows[0].iter().map(|&(name, _)| name));
    let body = rows.into_iter().map(|row| row.into_iter().map(|(_, entry)| entry).collect());
    let table = DisplayTable { transposed_corner: Some(head[0]), ..DisplayTable::new(&head, body) };
    let caption = format!("{}: {contents}.", ranking.scores.measure.directed_label());
    Some(Captioned { legend, ..of_section(section, caption, table) })
}

/// A row's entries, each with the heading of its column.
type Row = Vec<(&'static str, Entry)>;

fn mean_rank(ranking: &Ranking, column: usize) -> Entry {
    Entry::number(format!("{:.2}", ranking.ranks.mean(column)))
}

fn pair_row(ranking: &Ranking, pair: &Pair) -> Row {
    let p = |p: f64| Entry::number(if p < 1e-4 { "<0.0001".into() } else { format!("{p:.4}") });
    let adjusted = |test: Adjusted| p(test.p_adjusted).bold_if(ranking.separates(Some(test)));
    let [a, b] = [pair.a, pair.b].map(|column| ranking.name(column));
    let mut row = match ranking.control {
        Some(_) => vec![("Method", Entry::label(b)), ("Mean rank", mean_rank(ranking, pair.b))],
        None => vec![("Pair", Entry::label(&format!("{a} vs {b}")))],
    };
    row.push(("W/T/L", Entry::label(&pair.record.map(|count| count.to_string()).join("/"))));
    row.extend(pair.nemenyi.map(|test| ("Nemenyi", adjusted(test))));
    row.extend(pair.holm.map(|test| ("Holm", adjusted(test))));
    row.extend([("Wilcoxon", p(pair.wilcoxon.p)), ("with Holm", adjusted(pair.wilcoxon))]);
    if let Some((posterior, claims)) = ranking.posterior(pair).zip(ranking.bayesian_claims(pair)) {
        let chance = |chance: f64, at| Entry::number(format!("{chance:.2}")).bold_if(claims[at]);
        row.extend([
            ("Better", chance(posterior.better, 0)),
            ("Equivalent", chance(posterior.equivalent, 1)),
            ("Worse", chance(posterior.worse, 2)),
        ]);
    }
    row
}

fn pair_contents(ranking: &Ranking) -> String {
    match ranking.control {
        Some(control) => format!(
            "tests of {} (mean rank {:.2}) against each other method",
            ranking.name(control),
            ranking.ranks.mean(control)
        ),
        None => "tests of every pair of methods".to_owned(),
    }
}

fn pair_legend(ranking: &Ranking) -> Vec<String> {
    let subject = ranking.control.map_or("the first method", |control| ranking.name(control));
    let mut legend = vec![
        format!("W/T/L counts the wins, ties and losses of {subject}."),
        format!("The p-values are two-sided, and read at α = {} after correction.", ranking.alpha),
    ];
    if ranking.main_pairs().any(|pair| ranking.posterior(pair).is_some()) {
        let rope = ranking.scores.measure.amount(ranking.rope);
        legend.push(format!(
            "The Bayesian test gives the probability that {subject} is better, equivalent (within \
             {rope}) or worse."
        ));
    }
    legend
}

/// For each method, from how many others each test separates it.
fn method_rows(ranking: &Ranking) -> Vec<Row> {
    let count = |test: fn(&Pair) -> Option<Adjusted>| {
        let mut counts = vec![0_usize; ranking.methods.len()];
        for pair in ranking.main_pairs().filter(|pair| ranking.separates(test(pair))) {
            counts[pair.a] += 1;
            counts[pair.b] += 1;
        }
        counts
    };
    let nemenyi = count(|pair| pair.nemenyi);
    let wilcoxon = count(|pair| Some(pair.wilcoxon));
    let row = |&column: &usize| {
        vec![
            ("Method", Entry::label(ranking.name(column))),
            ("Mean rank", mean_rank(ranking, column)),
            ("Nemenyi", Entry::number(nemenyi[column].to_string())),
            ("Wilcoxon with Holm", Entry::number(wilcoxon[column].to_string())),
        ]
    };
    ranking.order.iter().map(row).collect()
}

fn method_contents(ranking: &Ranking) -> String {
    format!(
        "from how many other methods each is separated, by two tests of all {} pairs at α = {}",
        ranking.comparison.pairs.len(),
        ranking.alpha
    )
}
