//! An experiment from Python's keywords, which are the keys of an experiment file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::KEYWORDS;
use crate::config::{Config, Curves, Limits, Origin, Problem, SeededSources, from_table, keys_of};
use crate::setting::Table;
use crate::stream::DatasetOptions;
use crate::{DatasetConfig, Error, Experiment};

/// `frames` has a Parquet file for each dataset, by its position, whose `source` is only the name
/// of a frame. `seeded` is likewise for the datasets that a function makes under `vary`.
pub fn experiment(
    keys: Table,
    frames: BTreeMap<usize, PathBuf>,
    seeded: BTreeMap<usize, SeededSources>,
) -> Result<Experiment, Error> {
    let mut config = Config::from_table(keys).map_err(refuse)?;
    for (position, file) in frames {
        config.datasets[position].frame = Some(file);
    }
    for (position, sources) in seeded {
        config.datasets[position].seeded = sources;
    }
    Ok(in_python(Experiment { config, ..Experiment::default() }))
}

/// The experiment of a file, with the limits among `keys` in place of its own.
pub fn experiment_file(path: &Path, keys: Table) -> Result<Experiment, Error> {
    let limits: Limits = from_table(keys).map_err(refuse)?;
    let mut experiment = Experiment::read(path)?;
    experiment.config.limits = limits.or(experiment.config.limits);
    Ok(in_python(experiment))
}

/// An experiment with one dataset and no method, which is only to be read.
pub fn one_dataset(keys: Table, frame: Option<PathBuf>) -> Result<Experiment, Error> {
    let dataset = DatasetConfig { frame, ..from_table(keys).map_err(refuse)? };
    Ok(in_python(
        Experiment { origin: Origin::OneDataset, ..Experiment::default() }.dataset(dataset),
    ))
}

/// The keys that can go with an experiment file.
pub fn limit_keys() -> Vec<String> {
    keys_of::<Limits>()
}

/// A dataset's keys that have no effect on how it is read.
pub fn run_keys() -> Vec<String> {
    let reading = [keys_of::<DatasetOptions>(), vec!["source".into(), "name".into()]].concat();
    keys_of::<DatasetConfig>().into_iter().filter(|key| !reading.contains(key)).collect()
}

fn in_python(mut experiment: Experiment) -> Experiment {
    experiment.options.wording = KEYWORDS;
    experiment.options.curves = Curves::Bounded;
    experiment
}

pub(super) fn refuse(problem: Problem) -> Error {
    Error::input(Origin::Code.show(problem))
}
