//! The sentences in which every form of a report states its protocol and what was left out.

use super::cautions::about_data;
use super::subset::Subset;
use super::words::{list, list_in_full};
use crate::plan::{Plan, PlannedDataset, PlannedMethod};
use crate::stream::{DriftKind, Injection, Scale};
use crate::words::counted;

/// Each function describes one way in which a dataset's rows were prepared, if it applies. The ways
/// that matter most to a score come first.
const CLAUSES: [fn(&PlannedDataset) -> Option<String>; 8] = [
    |dataset| match dataset.shuffle? {
        _ if dataset.is_varied() => Some("The rows are shuffled".to_owned()),
        seed => Some(format!("The rows are shuffled with the seed {seed}")),
    },
    |dataset| dataset.is_varied().then(|| "Each seed has a stream of its own".to_owned()),
    |dataset| dataset.inject.as_ref().map(injected),
    |dataset| {
        let columns = dataset.time.as_ref()?;
        let labels =
            columns.label_time.as_ref().map(|name| format!(", and labels at those in {name}"));
        Some(format!(
            "Rows arrive at the times in the column {}{}",
            columns.time,
            labels.unwrap_or_default()
        ))
    },
    |dataset| match dataset.scale {
        Scale::MinMax => {
            Some("Features are scaled by the whole stream's range (minmax)".to_owned())
        }
        Scale::Standard => {
            Some("Features are scaled to standard scores by the rows so far".to_owned())
        }
        Scale::None => None,
    },
    |dataset| {
        let is_thinned = dataset.inject.as_ref().is_some_and(Injection::thins);
        let limit = dataset.limit.filter(|&limit| limit == dataset.rows || is_thinned)?;
        Some(format!("The stream is limited to its first {}", counted(limit as usize, "row")))
    },
    |dataset| {
        let rows = dataset.unlabelled_rows;
        (rows > 0).then(|| format!("Rows with no label, {rows} in all, are dropped"))
    },
    |dataset| match list(&dataset.left_out) {
        names if names.is_empty() => None,
        names => Some(format!("The features do not include {names}")),
    },
];

fn injected(Injection { kind, at, width }: &Injection) -> String {
    let change = match kind {
        DriftKind::SwapLabels => "two classes trade labels",
        DriftKind::PermuteFeatures => "the numeric features trade places",
        DriftKind::ThinClass if at.len() == 1 => "a class loses three quarters of its rows",
        DriftKind::ThinClass => "a class loses three quarters of its rows, or all get theirs back",
    };
    let rows = if at.len() == 1 { "row" } else { "rows" };
    let over = match width {
        0 => String::new(),
        _ => format!(", over {}", counted(*width as usize, "row")),
    };
    format!("Drift ({change}{over}) is injected after {rows} {}", list(at))
}

/// A caption shortens a generator's spec that is longer than this. The table of the streams has it
/// in full.
const SHORT_GENERATOR: usize = 100;

/// The whole protocol, for a page or for the table of the streams.
pub(super) fn in_full(plan: &Plan, subset: &Subset) -> Vec<String> {
    [sentences(plan, subset), tuning_grids(plan), generators(plan, subset, usize::MAX)].concat()
}

/// The protocol and the warnings about the data, for a caption. The most important sentences come
/// first, since a caption may have no room for the last ones.
pub(super) fn for_caption(plan: &Plan, subset: &Subset) -> Vec<String> {
    [sentences(plan, subset), about_data(plan, subset), generators(plan, subset, SHORT_GENERATOR)]
        .concat()
}

pub(super) fn sentences(plan: &Plan, subset: &Subset) -> Vec<String> {
    let datasets = subset.planned_datasets(plan);
    let mut sentences = vec!["Each row is predicted before it is learnt.".to_owned()];
    sentences.extend(left_out(plan, subset));
    let clauses =
        |one: &PlannedDataset| [one.protocol.clauses(), CLAUSES.map(|of| of(one)).into()].concat();
    let clauses = Vec::from_iter(datasets.map(|one| (clauses(one), &*one.name)));
    for topic in 0..clauses.first().map_or(0, |(all, _)| all.len()) {
        for (clause, names) in
            grouped(clauses.iter().map(|(all, name)| (all[topic].clone(), *name)))
        {
            let is_all = names.len() == subset.datasets.len();
            sentences.push(if is_all {
                format!("{clause}.")
            } else {
                format!("{clause} on {}.", list(names))
            });
        }
    }
    let methods = || subset.methods.iter().map(|&m| &plan.methods[m]);
    let seeds = |method: &PlannedMethod| Some(seeds(plan.seeds_of(method)));
    let by_seeds = grouped(methods().map(|method| (seeds(method), &*method.name)));
    let for_whom =
        |names| if by_seeds.len() > 1 { format!(" for {}", list(names)) } else { String::new() };
    sentences.extend(by_seeds.iter().map(|(seeds, names)| format!("{seeds}{}.", for_whom(names))));
    let by_metric = grouped(methods().map(|method| (method.tuned_by.clone(), &*method.name)));
    sentences.extend(by_metric.into_iter().map(|(metric, names)| {
        format!("The warm-up tunes {} by {metric}, which is not timed.", list(names))
    }));
    sentences
}

fn generators(plan: &Plan, subset: &Subset, longest: usize) -> Vec<String> {
    let generated = |dataset: &PlannedDataset| {
        let spec = dataset.generator.as_ref()?;
        let spec = match spec.split('(').next() {
            Some(name) if spec.len() > longest => format!("{name}(...)"),
            _ => spec.clone(),
        };
        Some(format!("{} is generated by {spec}.", dataset.name))
    };
    subset.planned_datasets(plan).filter_map(generated).collect()
}

/// A sentence on the missing datasets that the table would have shown.
fn left_out(plan: &Plan, subset: &Subset) -> Option<String> {
    let table = plan.report.tables.iter().find(|table| table.name == subset.name);
    let wanted = |name: &&String| {
        table.is_none_or(|one| one.datasets.is_empty() || one.datasets.contains(name))
    };
    let names: Vec<&String> = plan.left_out.iter().filter(wanted).collect();
    (!names.is_empty())
        .then(|| format!("Left out because the data is missing: {}.", list_in_full(names)))
}

/// Groups the names by their clause, in the order in which the clauses first appear.
fn grouped<'a>(
    clauses: impl Iterator<Item = (Option<String>, &'a str)>,
) -> Vec<(String, Vec<&'a str>)> {
    let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
    for (clause, name) in clauses {
        let Some(clause) = clause else { continue };
        match groups.iter_mut().find(|(known, _)| *known == clause) {
            Some((_, names)) => names.push(name),
            None => groups.push((clause, vec![name])),
        }
    }
    groups
}

fn seeds(seeds: &[u64]) -> String {
    match seeds {
        [only] => format!("The seed is {only}"),
        [first, _, _, .., last] if seeds.is_sorted() && last - first + 1 == seeds.len() as u64 => {
            format!("The seeds are {first} to {last}")
        }
        _ => format!("The seeds are {}", list(seeds)),
    }
}

pub(super) fn tuning_grids(plan: &Plan) -> Vec<String> {
    let grid = |method: &PlannedMethod| {
        let axis =
            |(path, values): &(String, Vec<String>)| format!("{path} from [{}]", values.join(", "));
        (!method.tuned.is_empty()).then(|| list(method.tuned.iter().map(axis)))
    };
    let by_grid = grouped(plan.methods.iter().map(|method| (grid(method), &*method.name)));
    let sentence = |(grid, names)| format!("Tuning takes {grid} for {}.", list(names));
    by_grid.into_iter().map(sentence).collect()
}
