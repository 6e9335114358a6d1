//! A job's file of format 1 as a record of today's.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use smile_learn::internal::{Generation, genetic_traces};

use crate::Trace;
use crate::metric::{MCC, mcc_of};
use crate::outcome::{Attachment, Cost, CurvePoint, Outcome, Trial};
use crate::plan::{JobId, JobKey};
use crate::store::JobRecord;

#[derive(Deserialize)]
struct Record {
    id: JobId,
    dataset: String,
    data_sha256: String,
    recipe: JobKey,
    version: String,
    outcome: Ending,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Ending {
    Ok(Box<Measurements>),
    Failed(String),
}

#[derive(Deserialize)]
struct Measurements {
    scores: Scores,
    cpu_seconds: f64,
    wall_seconds: f64,
    model_bytes: Option<u64>,
    /// The history of `smile_ga` had two keys of its own, and was not among the traces.
    generations: Vec<Generation>,
    gene_names: Vec<Vec<String>>,
    #[serde(default)]
    traces: Vec<Trace>,
    /// The windows, confusion matrix, drifts and alarms, under the keys that an outcome has today.
    /// The first release stored none of them.
    details: Option<Outcome>,
    #[serde(default)]
    trials: Vec<Trial>,
    #[serde(default)]
    has_predictions: bool,
}

#[derive(Deserialize)]
struct Scores {
    rows: u64,
    correct: u64,
    curve: Vec<CurvePoint>,
    #[serde(flatten)]
    metrics: BTreeMap<String, Option<f64>>,
}

/// Returns `None` if the JSON is no record of format 1.
pub(in crate::store) fn record(json: &str) -> Option<JobRecord> {
    let Record { id, dataset, data_sha256, recipe, version, outcome } =
        serde_json::from_str(json).ok()?;
    let outcome = match outcome {
        Ending::Ok(measured) => Ok(outcome_of(*measured)),
        Ending::Failed(reason) => Err(reason),
    };
    Some(JobRecord { id, key: recipe, dataset, data_sha256, version, outcome, reads: Vec::new() })
}

fn outcome_of(old: Measurements) -> Outcome {
    let Measurements { cpu_seconds, wall_seconds, model_bytes, .. } = old;
    let traces = match old.gene_names.is_empty() {
        true => old.traces,
        false => genetic_traces(&old.generations, &old.gene_names).into(),
    };
    let details = old.details.unwrap_or_default();
    // Format 1 had no `mcc`, which follows from the confusion matrix.
    let mut scores = old.scores.metrics;
    scores.extend(mcc_of(&details.confusion).map(|mcc| (MCC.to_owned(), Some(mcc))));
    Outcome {
        rows: old.scores.rows,
        correct: old.scores.correct,
        scores,
        cost: Cost { cpu_seconds, wall_seconds, model_bytes },
        curve: old.scores.curve,
        trials: old.trials,
        traces,
        attachments: BTreeSet::from_iter(old.has_predictions.then_some(Attachment::Predictions)),
        ..details
    }
}
