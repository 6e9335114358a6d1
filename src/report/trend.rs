//! How the scores change with one listed key of the protocol.

use std::collections::{BTreeMap, BTreeSet};

use super::ranking::Ranking;
use super::render::Captioned;
use super::scores::{RunGrid, Scores};
use super::subset::Subset;
use super::words::list;
use super::{Options, captions, findings, listed, tables};
use crate::plan::{Plan, Swept};
use crate::setting::Delay;
use crate::stats;
use crate::words::counted;

/// Datasets that were each run with the same two or more values of one key.
#[derive(Clone)]
pub(super) struct Trend {
    /// The name of the experiment's table, if it has one.
    pub table: String,
    pub key: String,
    /// The values of any other listed keys, which stay the same throughout.
    pub others: String,
    /// The key's values, in rising order.
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub(super) struct Step {
    /// The value as the experiment spells it.
    pub text: String,
    /// The value as a share, in rows or in seconds.
    pub amount: f64,
    /// The datasets with this value. Every step has the same streams in the same order.
    pub subset: Subset,
}

impl Step {
    fn is_duration(&self) -> bool {
        matches!(self.text.parse(), Ok(Delay::Seconds(_)))
    }

    /// Merged folders may have delays both in rows and as durations, which no one axis can show.
    fn shares_axis(&self, other: &Self) -> bool {
        let has_zero = self.amount == 0.0 || other.amount == 0.0;
        self.amount != other.amount && (has_zero || self.is_duration() == other.is_duration())
    }
}

impl Trend {
    /// The trends within one table. A dataset with several lists has a trend along its longest, for
    /// each combination of the others' values.
    pub(super) fn all(plan: &Plan, table: &Subset) -> Vec<Self> {
        let mut families: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for &d in table.datasets.iter().filter(|&&d| plan.datasets[d].listed.is_some()) {
            families.entry(listed::kin(&plan.datasets[d])).or_default().push(d);
        }
        let mut families = Vec::from_iter(families.into_values());
        families.sort_by_key(|family| table.datasets.iter().position(|d| *d == family[0]));
        let mut trends: Vec<Self> = Vec::new();
        for own in families.iter().flat_map(|family| Self::of_family(plan, table, family)) {
            match trends.iter_mut().find(|trend| trend.has_values_of(&own)) {
                None => trends.push(own),
                Some(trend) => {
                    for (step, more) in trend.steps.iter_mut().zip(own.steps) {
                        step.subset.datasets.extend(more.subset.datasets);
                    }
                }
            }
        }
        trends
    }

    fn of_family(plan: &Plan, table: &Subset, family: &[usize]) -> Vec<Self> {
        let values = |d: usize| plan.datasets[d].listed.as_ref().map_or(&[][..], |it| &it.values);
        let length =
            |&key: &usize| BTreeSet::from_iter(family.iter().map(|&d| &values(d)[key].text)).len();
        let Some(longest) = (0..values(family[0]).len()).max_by_key(length) else {
            return Vec::new();
        };
        let mut trends: Vec<Self> = Vec::new();
        for &d in family {
            let mut others = values(d).to_vec();
            let Swept { parameter: key, text, .. } = others.remove(longest);
            let others = Swept::settings(&others);
            let listed = listed::values(&plan.datasets[d]);
            let subset = Subset { datasets: vec![d], listed, ..table.clone() };
            let step = Step { amount: amount(&text), text, subset };
            let shares_axis = |trend: &Self| trend.steps.iter().all(|own| own.shares_axis(&step));
            match trends.iter_mut().find(|trend| trend.others == others && shares_axis(trend)) {
                Some(trend) => trend.steps.push(step),
                None => {
                    trends.push(Self { table: table.name.clone(), key, others, steps: vec![step] })
                }
            }
        }
        trends.retain(|trend| trend.steps.len() > 1);
        for trend in &mut trends {
            trend.steps.sort_by(|a, b| a.amount.total_cmp(&b.amount));
        }
        trends
    }

    fn has_values_of(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|one| one.steps.iter().map(|step| &step.text));
        (&self.key, &self.others) == (&other.key, &other.others) && ours.eq(theirs)
    }

    pub(super) fn streams(&self) -> usize {
        self.steps[0].subset.datasets.len()
    }

    /// This trend on only the streams at these positions.
    pub(super) fn on(&self, streams: &[usize]) -> Self {
        let mut trend = self.clone();
        for Step { subset, .. } in &mut trend.steps {
            subset.datasets = streams.iter().map(|&at| subset.datasets[at]).collect();
        }
        trend
    }

    pub(super) fn methods(&self) -> &[usize] {
        &self.steps[0].subset.methods
    }

    pub(super) fn subsets(&self) -> Vec<Subset> {
        self.steps.iter().map(|step| step.subset.clone()).collect()
    }

    /// The table's name and the other lists' values, where there are any.
    pub(super) fn title(&self) -> String {
        Subset { name: self.table.clone(), listed: self.others.clone(), ..Subset::whole(0, 0) }
            .title()
    }

    /// The key as an axis names it, and as a caption explains it.
    pub(super) fn words(&self) -> (&'static str, &'static str) {
        match &*self.key {
            "delay" if self.steps.iter().any(Step::is_duration) => {
                ("Delay", "the time by which each label is delayed")
            }
            "delay" => ("Delay (rows)", "the number of rows by which each label is delayed"),
            "chunk" => (
                "Chunk size (rows)",
                "the size of the chunks, until whose end the labels are held back",
            ),
            "labelled" => ("Labelled rows (%)", "the share of the rows that are labelled"),
            _ => (
                "Label budget (%)",
                "the label budget, which is the largest share of the labels that a method gets",
            ),
        }
    }

    /// A step's value in the unit of [`words`](Self::words).
    pub(super) fn shown(&self, step: &Step) -> String {
        if self.is_share() {
            crate::protocol::percent(step.amount).to_string()
        } else {
            step.text.clone()
        }
    }

    fn is_share(&self) -> bool {
        matches!(&*self.key, "labelled" | "label_budget")
    }
}

fn amount(text: &str) -> f64 {
    match text.parse() {
        Ok(Delay::Seconds(seconds)) => seconds,
        _ => text.parse().unwrap_or_default(),
    }
}

/// A trend's rankings by one metric, each on the same datasets.
pub(super) struct Means {
    /// The trend, without the values and the datasets that could not be ranked.
    pub trend: Trend,
    /// A ranking for each step.
    pub rankings: Vec<Ranking>,
    /// What the means leave out, and which datasets count once.
    pub notes: Vec<String>,
}

impl Means {
    /// Returns `None` unless some dataset is ranked with two or more values.
    pub(super) fn new(whole: &Trend, scores: &Scores, options: &Options) -> Option<Self> {
        let rank = |step: &Step| Ranking::new(scores.select(&step.subset), options);
        let mut trend = whole.clone();
        let unranked = trend.steps.extract_if(.., |step| rank(step).datasets.is_empty());
        let unranked = list(unranked.map(|step| step.subset.listed));
        let rankings = loop {
            if trend.steps.len() < 2 || trend.streams() == 0 {
                return None;
            }
            let rankings = Vec::from_iter(trend.steps.iter().map(rank));
            let is_ranked = |at: &usize| rankings.iter().all(|one| one.datasets.contains(at));
            let ranked = Vec::from_iter((0..trend.streams()).filter(is_ranked));
            if ranked.len() == trend.streams() {
                break rankings;
            }
            trend = trend.on(&ranked);
        };

        let mut notes = Vec::from_iter(findings::implementations(&rankings[0].scores));
        if let all @ [_, _, ..] = &rankings[0].scores.datasets[..] {
            notes.push(format!("The datasets are {}.", list(all)));
        }
        notes.extend(findings::copies(&rankings[0]));
        let all = scores.select(&whole.steps[0].subset).datasets;
        let dropped = list(all.iter().filter(|name| !rankings[0].scores.datasets.contains(name)));
        for (names, reason) in [(unranked, "no scores"), (dropped, "missing scores")] {
            notes.extend((!names.is_empty()).then(|| format!("Left out for {reason}: {names}.")));
        }
        if rankings.iter().any(|one| one.scores.any(|cell| cell.is_partial())) {
            notes.push("Some scores are means over only some of the seeds.".to_owned());
        }
        Some(Self { trend, rankings, notes })
    }

    /// What the scores are of, in words that can follow the metric's name.
    pub(super) fn scope(&self) -> String {
        let Ranking { scores, streams, .. } = &self.rankings[0];
        match &scores.datasets[..] {
            [only] => format!("on {only}"),
            _ => format!("as the mean over {}", counted(streams.len(), "dataset")),
        }
    }

    /// The table of each method's mean score and mean rank with each value.
    pub(super) fn table(&self, grid: &RunGrid<'_>) -> Captioned {
        let Self { trend, rankings, notes } = self;
        let scores = &rankings[0].scores;
        let unit = if trend.is_share() { "%" } else { "" };
        let heads = trend.steps.iter().map(|step| trend.shown(step) + unit);
        let (corner, meaning) = trend.words();
        let table = tables::means(&Vec::from_iter(rankings), scores, heads, corner);
        let caption = format!("{} {}, against {meaning}.", scores.measure.title(), self.scope());
        let rank = if rankings[0].streams.len() > 1 { "mean rank" } else { "rank" };
        let brackets = format!("In brackets is the {rank} among the methods with the same value.");
        Captioned {
            title: trend.title(),
            legend: vec![brackets, tables::direction(&scores.measure)],
            by_rank: Some(table.with_rows(&self.best_first())),
            notes: notes.clone(),
            protocol: captions::for_table(grid, &trend.subsets()),
            ..Captioned::new(caption, table)
        }
    }

    /// The methods by the mean of their mean ranks with each value. The unranked come last.
    fn best_first(&self) -> Vec<usize> {
        let rank = |m: usize| {
            stats::mean(self.rankings.iter().filter_map(|one| one.mean_rank(m))).unwrap_or(f64::MAX)
        };
        let mut methods = Vec::from_iter(0..self.trend.methods().len());
        methods.sort_by(|&a, &b| rank(a).total_cmp(&rank(b)));
        methods
    }
}
