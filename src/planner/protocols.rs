//! A dataset's protocols: how its keys fit with the experiment's, and what their lists stand for.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::config::{Checked, KeyPath};
use crate::plan::Swept;
use crate::protocol::{Protocol, ProtocolConfig};
use crate::setting::{Delay, OneOrList};
use crate::{DatasetConfig, Experiment};

/// One item of a list, with a config that gives only that value.
type Item = (ProtocolConfig, Swept);

/// A protocol for each combination of the listed values, or just one if nothing is listed.
#[derive(Clone)]
pub(super) struct Protocols {
    unlisted: Protocol,
    lists: Vec<Vec<Item>>,
}

impl Protocols {
    /// The protocols of the dataset whose table is `at` this path.
    pub(super) fn of(
        dataset: &DatasetConfig,
        at: &KeyPath,
        experiment: &Experiment,
    ) -> Checked<Self> {
        let (own, top) = (&dataset.protocol, &experiment.config.protocol);
        check_lists(own, at)?;
        let has_label_time = dataset.options.reading.label_time.is_some();
        let top_delay = top.delay.clone().filter(|_| !has_label_time);
        let config = ProtocolConfig {
            window: own.window.or(top.window),
            delay: own.delay.clone().or(top_delay),
            chunk: own.chunk.clone().or(top.chunk.clone()),
            labelled: own.labelled.clone().or(top.labelled.clone()),
            label_budget: own.label_budget.clone().or(top.label_budget.clone()),
            warm_up: own.warm_up.or(top.warm_up),
        };
        if let Some((path, message)) = conflict(&config, dataset, at, top) {
            return Err(path.problem(experiment.worded(message)));
        }
        let unlisted = Protocol::default().with(&config);
        Ok(Self {
            unlisted: if has_label_time { unlisted.with_label_time() } else { unlisted },
            lists: lists(&config).map(|(_, items)| items).collect(),
        })
    }

    pub(super) fn count(&self) -> usize {
        self.lists.iter().map(Vec::len).fold(1, usize::saturating_mul)
    }

    /// Each protocol, with the values that the lists gave it. The last list varies fastest.
    pub(super) fn all(&self) -> Vec<(Protocol, Vec<Swept>)> {
        let mut all = vec![(self.unlisted, Vec::new())];
        for list in &self.lists {
            let extended = all.iter().flat_map(|(protocol, values)| {
                list.iter().map(move |(config, value)| {
                    (protocol.with(config), values.iter().chain([value]).cloned().collect())
                })
            });
            all = extended.collect();
        }
        all
    }
}

/// The place of the first key that does not fit with the others, and a message that says why.
/// `config` has the dataset's own keys, and those of the `top` level that it does not override.
fn conflict(
    config: &ProtocolConfig,
    dataset: &DatasetConfig,
    at: &KeyPath,
    top: &ProtocolConfig,
) -> Option<(KeyPath, &'static str)> {
    let (own, reading) = (&dataset.protocol, &dataset.options.reading);
    if own.delay.is_some() && reading.label_time.is_some() {
        let message = "`delay` and `label_time` both say when a label arrives; remove one";
        return Some((at.key("delay"), message));
    }
    if let Some(delay) = config.delay.as_ref().filter(|_| reading.time.is_none())
        && let Some(position) = delay.values().iter().position(|it| matches!(it, Delay::Seconds(_)))
    {
        let message = "a duration as `delay` needs `time`; name the column that says when each row \
                       arrives, or give a number of rows";
        let inherited = "the experiment's `delay` is a duration, which needs `time`; name this \
                         dataset's column of times, or give it a `delay` of its own in rows";
        return Some(match delay {
            _ if own.delay.is_none() => (at.key("source"), inherited),
            OneOrList::One(_) => (at.key("delay"), message),
            OneOrList::List(_) => (at.key("delay").item(position), message),
        });
    }
    let gives_both =
        |level: &ProtocolConfig| level.labelled.is_some() && level.label_budget.is_some();
    let mut shares = config.labelled.iter().flat_map(OneOrList::values);
    let withholds_labels = config.label_budget.is_some() && shares.any(|share| share.0 < 1.0);
    let path = match own.label_budget {
        _ if gives_both(top) => KeyPath::of("label_budget"),
        _ if !(gives_both(own) || withholds_labels) => return None,
        Some(_) => at.key("label_budget"),
        None => at.key("labelled"),
    };
    let message = "`label_budget` and `labelled` both say which rows get a label; remove one";
    Some((path, message))
}

/// Refuses an empty list, a repeated value, and delays that no one axis could show.
pub(super) fn check_lists(config: &ProtocolConfig, at: &KeyPath) -> Checked<()> {
    for (key, items) in lists(config) {
        let at = at.key(key);
        if items.is_empty() {
            return Err(at.problem(format!("`{key}` is an empty list; add a value, or remove it")));
        }
        let mut seen = BTreeSet::new();
        for (position, (_, Swept { text, .. })) in items.iter().enumerate() {
            if !seen.insert(if text == "0s" { "0" } else { text }) {
                let message = format!("`{key}` lists {text} twice; remove one");
                return Err(at.item(position).problem(message));
            }
        }
    }
    let delays = config.delay.as_ref().map_or(&[][..], OneOrList::values);
    match delays.iter().position(|delay| matches!(delay, Delay::Rows(1..))) {
        Some(position) if delays.iter().any(|delay| matches!(delay, Delay::Seconds(_))) => {
            let message = "`delay` lists both rows and durations; give every value but 0 a unit, \
                           or none";
            Err(at.key("delay").item(position).problem(message))
        }
        _ => Ok(()),
    }
}

pub(super) fn listed_keys(config: &ProtocolConfig) -> Vec<&'static str> {
    lists(config).map(|(key, _)| key).collect()
}

/// Each key that is a list, with its items.
fn lists(config: &ProtocolConfig) -> impl Iterator<Item = (&'static str, Vec<Item>)> {
    let ProtocolConfig { delay, labelled, chunk, label_budget, .. } = config;
    let all = [
        list("delay", delay, Delay::to_string, |config| &mut config.delay),
        list("labelled", labelled, |share| share.0.to_string(), |config| &mut config.labelled),
        list("chunk", chunk, |rows| rows.0.to_string(), |config| &mut config.chunk),
        list("label_budget", label_budget, |it| it.0.to_string(), |it| &mut it.label_budget),
    ];
    all.into_iter().flatten()
}

fn list<T: Copy + Serialize>(
    key: &'static str,
    given: &Option<OneOrList<T>>,
    text: fn(&T) -> String,
    field: fn(&mut ProtocolConfig) -> &mut Option<OneOrList<T>>,
) -> Option<(&'static str, Vec<Item>)> {
    let Some(OneOrList::List(values)) = given else { return None };
    let item = |value: &T| {
        let mut config = ProtocolConfig::default();
        *field(&mut config) = Some(OneOrList::One(*value));
        let text = text(value);
        (config, Swept { parameter: key.to_owned(), text, value: serde_json::json!(value) })
    };
    Some((key, values.iter().map(item).collect()))
}
