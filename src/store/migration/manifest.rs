//! A manifest of format 1 as a plan. The first release wrote fewer keys, which have defaults here.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::config::{Percentage, ReportConfig, TableConfig};
use crate::metric::MetricInfo;
use crate::outcome::Change;
use crate::plan::{
    FileStamp, Job, Plan, PlannedDataset, PlannedFeature, PlannedMethod, VariedStream, portable,
};
use crate::protocol::Protocol;
use crate::stream::Scale;

#[derive(Deserialize)]
struct Manifest {
    format_version: u32,
    version: String,
    name: String,
    /// The text of the experiment's file.
    experiment: String,
    file: Option<File>,
    seeds: Vec<u64>,
    datasets: Vec<Dataset>,
    methods: Vec<PlannedMethod>,
    tables: Vec<TableConfig>,
    published: Vec<Published>,
    #[serde(default)]
    metrics: Vec<MetricInfo>,
    #[serde(default)]
    report: ReportConfig,
    #[serde(default)]
    predictions: bool,
    #[serde(default)]
    left_out: Vec<String>,
    runs: Vec<Job>,
}

#[derive(Deserialize)]
struct File {
    path: String,
    modified: f64,
}

#[derive(Deserialize)]
struct Published {
    dataset: String,
    method: String,
    /// The accuracy as a fraction.
    accuracy: f64,
}

#[derive(Deserialize)]
struct Dataset {
    name: String,
    sha256: String,
    rows: u64,
    change_points: Vec<u64>,
    #[serde(default)]
    change_widths: Vec<u64>,
    alarm_window: Option<u64>,
    protocol: Protocol,
    generator: Option<String>,
    #[serde(default)]
    varied: Vec<VariedStream>,
    facts: Facts,
}

/// A part of what `smile inspect --json` showed.
#[derive(Deserialize)]
struct Facts {
    source: String,
    format: String,
    target: String,
    classes: Vec<String>,
    columns: Vec<Column>,
    left_out: Vec<Column>,
    unlabelled_rows: usize,
    scale: Scale,
    limit: Option<u64>,
    shuffle: Option<u64>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
struct Column {
    name: String,
    #[serde(default)]
    categories: Vec<String>,
}

pub(in crate::store) fn plan(json: &[u8]) -> serde_json::Result<Plan> {
    let old: Manifest = serde_json::from_slice(json)?;
    let mut published: BTreeMap<String, BTreeMap<_, _>> = BTreeMap::new();
    for Published { dataset, method, accuracy } in old.published {
        // Rounding gives back the percentage that the user typed.
        let percent = Percentage((accuracy * 1e12).round() / 1e10);
        published.entry(dataset).or_default().insert(method, percent);
    }
    Ok(Plan {
        format_version: old.format_version,
        version: old.version,
        name: old.name,
        file: old
            .file
            .map(|file| FileStamp::new(&file.path, &file.path, &old.experiment, file.modified)),
        // Format 1 hashed its grids in another way, so its list would match none.
        earlier_grids: Default::default(),
        seeds: old.seeds,
        datasets: old.datasets.into_iter().map(dataset).collect(),
        methods: old.methods,
        metrics: old.metrics,
        report: ReportConfig { published, tables: old.tables, ..old.report },
        predictions: old.predictions,
        keep_models: false,
        left_out: old.left_out,
        runs: old.runs,
    })
}

fn dataset(old: Dataset) -> PlannedDataset {
    let facts = old.facts;
    let widths = old.change_widths.into_iter().chain(std::iter::repeat(0));
    let changes = old.change_points.into_iter().zip(widths);
    let feature =
        |Column { name, categories }| PlannedFeature { name, categories: categories.len() };
    let varied = |stream: VariedStream| VariedStream { source: portable(&stream.source), ..stream };
    PlannedDataset {
        name: old.name,
        source: portable(&facts.source),
        is_from_function: false,
        generator: old.generator.or((facts.format == "generator").then_some(facts.source)),
        sha256: old.sha256,
        row_hashes: None,
        rows: old.rows,
        unlabelled_rows: facts.unlabelled_rows,
        target: facts.target,
        classes: facts.classes,
        features: facts.columns.into_iter().map(feature).collect(),
        left_out: facts.left_out.into_iter().map(|column| column.name).collect(),
        scale: facts.scale,
        limit: facts.limit,
        shuffle: facts.shuffle,
        time: None,
        inject: None,
        varied: old.varied.into_iter().map(varied).collect(),
        protocol: old.protocol,
        listed: None,
        changes: changes.map(|(point, width)| Change { point, width }).collect(),
        alarm_window: old.alarm_window,
        warnings: Vec::new(),
    }
    .with_warnings(&facts.warnings)
}

/// The changes of one dataset that several plans hold. The first release stored no widths, so a
/// plan that has some is preferred.
pub(in crate::store) fn fullest_changes(namesakes: &[&PlannedDataset]) -> Vec<Change> {
    let has_widths = |one: &&&PlannedDataset| one.changes.iter().any(|change| change.width > 0);
    namesakes.iter().find(has_widths).unwrap_or(&namesakes[0]).changes.clone()
}
