//! The gist of a protocol, in few enough words for a caption.

use super::subset::Subset;
use crate::plan::{Plan, PlannedDataset};
use crate::protocol::{Protocol, percent};
use crate::words::counted;

/// One way in which a protocol can depart from plain test-then-train.
struct Topic {
    /// The words for datasets that depart by different amounts.
    general: &'static str,
    /// The words for one dataset, if it departs in this way.
    exact: fn(&PlannedDataset) -> Option<String>,
}

const TOPICS: [Topic; 7] = [
    Topic { general: "delayed labels", exact: |one| delay(&one.protocol) },
    Topic {
        general: "labels in chunks",
        exact: |PlannedDataset { protocol, .. }| {
            (protocol.chunk > 1).then(|| format!("labels in chunks of {}", rows(protocol.chunk)))
        },
    },
    Topic {
        general: "partly labelled",
        exact: |PlannedDataset { protocol, .. }| {
            let share = percent(protocol.labelled);
            (protocol.labelled < 1.0).then(|| format!("{share}% of the rows labelled"))
        },
    },
    Topic {
        general: "a label budget",
        exact: |one| Some(format!("a label budget of {}%", percent(one.protocol.label_budget?))),
    },
    Topic {
        general: "a warm-up",
        exact: |PlannedDataset { protocol, .. }| {
            (protocol.warm_up > 0).then(|| format!("a warm-up of {}", rows(protocol.warm_up)))
        },
    },
    Topic { general: SHUFFLED, exact: |one| one.shuffle.map(|_| SHUFFLED.to_owned()) },
    Topic { general: INJECTED, exact: |one| one.inject.as_ref().map(|_| INJECTED.to_owned()) },
];
const SHUFFLED: &str = "shuffled rows";
const INJECTED: &str = "injected drift";

fn rows(count: u64) -> String {
    counted(count as usize, "row")
}

fn delay(protocol: &Protocol) -> Option<String> {
    if protocol.has_label_time {
        return Some("labels at their own times".to_owned());
    }
    Some(format!("labels delayed by {}", protocol.delay_in_words()?))
}

/// A phrase for each way in which the subset departs from plain test-then-train.
pub(super) fn departures(plan: &Plan, subset: &Subset) -> Vec<String> {
    let phrase = |Topic { general, exact }: &Topic| {
        let all = Vec::from_iter(subset.planned_datasets(plan).map(exact));
        let first = all.iter().flatten().next()?;
        Some(if all.contains(&None) {
            format!("{general} on some datasets")
        } else if all.iter().flatten().all(|phrase| phrase == first) {
            first.clone()
        } else {
            (*general).to_owned()
        })
    };
    let is_tuned = subset.methods.iter().any(|&m| plan.methods[m].tuned_by.is_some());
    let tuning = is_tuned.then(|| "tuning on the warm-up".to_owned());
    TOPICS.iter().filter_map(phrase).chain(tuning).collect()
}
