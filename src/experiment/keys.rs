//! The keys of an experiment, as serde structs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Deserializer};

use super::RunOptions;
use super::problem::Checked;
use super::value::{self, Entries, Literal, Placed, parsed, words};
use crate::store::{ExperimentFile, Width};
use crate::stream::{DatasetOptions, Decimal, Encoding, Scale, Separator};
use crate::units;

/// A grid of datasets, methods and seeds, and where to keep its results.
///
/// It is [read](Self::read) from a file or built in code, and [`run`](crate::run) checks it. The
/// methods have the names of the file's keys and of the flags of `smile run`, as the manual
/// describes them.
///
/// ```
/// use smile_bench::{DatasetConfig, Experiment, MethodConfig};
///
/// let experiment = Experiment::new("Bagging")
///     .seeds([1, 2, 3])
///     .dataset("sea(rows=50000)")
///     .dataset(DatasetConfig::new("traps.csv").target("species").scale("minmax"))
///     .method("ht")
///     .method(MethodConfig::new("ob").sweep("size", [10, 30]))
///     .out("results/bagging");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Experiment {
    pub(super) keys: Keys,
    /// The file and its text. Both are empty for an experiment that is built in code.
    pub(super) path: PathBuf,
    pub(super) text: String,
    /// Of that file, if it is one on a disk.
    pub(super) file: Option<ExperimentFile>,
    /// What is wrong with the first bad value that code has set.
    pub(super) refusal: Option<String>,
    pub(crate) options: RunOptions,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Keys {
    pub name: Option<Placed<String>>,
    #[serde(deserialize_with = "seeds")]
    pub seeds: Vec<Placed<Seed>>,
    #[serde(deserialize_with = "positive")]
    pub window: Option<u64>,
    #[serde(deserialize_with = "count")]
    pub delay: Option<u64>,
    #[serde(deserialize_with = "share")]
    pub labelled: Option<f64>,
    #[serde(deserialize_with = "count")]
    pub warm_up: Option<u64>,
    #[serde(deserialize_with = "metrics")]
    pub metrics: Vec<Placed<String>>,
    pub control: Option<Placed<String>>,
    #[serde(deserialize_with = "width")]
    pub width: Option<Width>,
    #[serde(deserialize_with = "flag")]
    pub predictions: Option<bool>,
    #[serde(deserialize_with = "words")]
    pub plugins: Option<Vec<String>>,
    #[serde(deserialize_with = "duration")]
    pub time_limit: Option<Duration>,
    #[serde(deserialize_with = "bytes")]
    pub model_limit: Option<u64>,
    #[serde(deserialize_with = "bytes")]
    pub memory: Option<u64>,
    #[serde(deserialize_with = "duration")]
    pub checkpoint_every: Option<Duration>,
    #[serde(deserialize_with = "datasets")]
    pub datasets: Vec<Placed<DatasetKeys>>,
    #[serde(deserialize_with = "methods")]
    pub methods: Vec<Placed<MethodKeys>>,
    #[serde(deserialize_with = "published")]
    pub published: Entries<Figures>,
    #[serde(deserialize_with = "tables")]
    pub tables: Vec<Placed<TableKeys>>,
}

/// One of an [`Experiment`]'s datasets. A text stands for its source alone.
#[derive(Clone, Debug)]
pub struct DatasetConfig(pub(super) DatasetKeys);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, such as a [[datasets]] section")]
pub(super) struct DatasetKeys {
    pub name: Option<Placed<String>>,
    pub source: Option<Placed<String>>,
    #[serde(deserialize_with = "parsed")]
    pub scale: Option<Scale>,
    #[serde(deserialize_with = "positive")]
    pub limit: Option<u64>,
    #[serde(deserialize_with = "count")]
    pub shuffle: Option<u64>,
    #[serde(deserialize_with = "column")]
    pub target: Option<String>,
    pub labels: Option<Placed<String>>,
    #[serde(deserialize_with = "flag")]
    pub header: Option<bool>,
    #[serde(deserialize_with = "parsed")]
    pub separator: Option<Separator>,
    #[serde(deserialize_with = "parsed")]
    pub decimal: Option<Decimal>,
    #[serde(deserialize_with = "parsed")]
    pub encoding: Option<Encoding>,
    #[serde(deserialize_with = "count")]
    pub skip_lines: Option<u64>,
    #[serde(deserialize_with = "words")]
    pub missing: Option<Vec<String>>,
    #[serde(deserialize_with = "words")]
    pub ignore: Option<Vec<String>>,
    #[serde(deserialize_with = "words")]
    pub nominal: Option<Vec<String>>,
    #[serde(deserialize_with = "words")]
    pub numeric: Option<Vec<String>>,
    #[serde(deserialize_with = "flag")]
    pub keep_case: Option<bool>,
    #[serde(deserialize_with = "positive")]
    pub window: Option<u64>,
    #[serde(deserialize_with = "count")]
    pub delay: Option<u64>,
    #[serde(deserialize_with = "share")]
    pub labelled: Option<f64>,
    #[serde(deserialize_with = "count")]
    pub warm_up: Option<u64>,
    #[serde(deserialize_with = "flag")]
    pub vary: Option<bool>,
    #[serde(deserialize_with = "flag")]
    pub optional: Option<bool>,
    pub change_points: Option<Placed<Literal>>,
    #[serde(deserialize_with = "positive")]
    pub alarm_window: Option<u64>,
    /// Each value as it was written, to tell namesakes apart by.
    #[serde(skip)]
    pub written: BTreeMap<String, String>,
    /// In place of the source and the keys on reading it, from a front end that has parsed its own.
    #[serde(skip)]
    pub options: Option<DatasetOptions>,
    /// The file of the frame that the source names.
    #[serde(skip)]
    pub frame: Option<PathBuf>,
    #[serde(skip)]
    pub refusal: Option<String>,
}

/// One of an [`Experiment`]'s methods, or a sweep of them. A text stands for its spec alone.
#[derive(Clone, Debug)]
pub struct MethodConfig(pub(super) MethodKeys);

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, such as a [[methods]] section")]
pub(super) struct MethodKeys {
    pub name: Option<Placed<String>>,
    pub spec: Option<Placed<String>>,
    pub sweep: Option<Placed<Sweep>>,
    pub tune: Option<Placed<Sweep>>,
    #[serde(deserialize_with = "seeds")]
    pub seeds: Vec<Placed<Seed>>,
    #[serde(skip)]
    pub refusal: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table, such as a [[tables]] section")]
pub(super) struct TableKeys {
    pub name: Option<Placed<String>>,
    #[serde(deserialize_with = "names")]
    pub methods: Vec<Placed<String>>,
    #[serde(deserialize_with = "names")]
    pub datasets: Vec<Placed<String>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub(super) struct Seed(#[serde(deserialize_with = "seed")] pub u64);

/// None if the list is empty.
pub(super) fn distinct_seeds(seeds: &[Placed<Seed>]) -> Checked<Option<Vec<u64>>> {
    let mut seen = BTreeSet::new();
    if let Some(again) = seeds.iter().find(|seed| !seen.insert(seed.value.0)) {
        return Err(
            again.problem(format!("the seed {} is listed twice; remove one", again.value.0))
        );
    }
    Ok((!seeds.is_empty()).then(|| seeds.iter().map(|seed| seed.value.0).collect()))
}

/// Lists of values, by parameter.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub(super) struct Sweep(#[serde(deserialize_with = "sweep")] pub Entries<Placed<Literal>>);

/// One dataset's published accuracies, by method.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub(super) struct Figures(#[serde(deserialize_with = "figures")] pub Entries<Percentage>);

#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub(super) struct Percentage(#[serde(deserialize_with = "percentage")] pub f64);

/// Serde names a field's reader by a path, so each pairing of a reader and its argument needs one.
macro_rules! readers {
    ($($name:ident: $kind:ty = $read:ident($($argument:expr)?);)*) => {$(
        fn $name<'de, D: Deserializer<'de>>(input: D) -> Result<$kind, D::Error> {
            value::$read(input $(, $argument)?).map(<$kind>::from)
        }
    )*};
}

readers! {
    seed: u64 = word(units::count);
    count: Option<u64> = word(units::count);
    positive: Option<u64> = word(units::positive_count);
    share: Option<f64> = word(units::share);
    percentage: f64 = word(units::percentage);
    duration: Option<Duration> = word(units::duration);
    bytes: Option<u64> = word(units::bytes);
    flag: Option<bool> = word(|word| word.parse::<bool>().map_err(|_| "true or false"));
    width: Option<Width> = word(Width::parse);
    column: Option<String> = any_word();
    seeds: Vec<Placed<Seed>> = list("a list, such as [1, 2, 3]");
    names: Vec<Placed<String>> = list("a list of names, such as [\"a\", \"b\"]");
    metrics: Vec<Placed<String>> = list("a list, such as [\"accuracy\", \"log_loss\"]");
    datasets: Vec<Placed<DatasetKeys>> = list("sections headed [[datasets]], with two brackets");
    methods: Vec<Placed<MethodKeys>> = list("sections headed [[methods]], with two brackets");
    tables: Vec<Placed<TableKeys>> = list("sections headed [[tables]], with two brackets");
    sweep: Entries<Placed<Literal>> = table("a table, such as { layers = [1, 2, 4] }");
    published: Entries<Figures> = table("a table, such as [published.electricity]");
    figures: Entries<Percentage> = table("a table, such as { ht = 79.2 }");
}
