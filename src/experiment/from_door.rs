//! An experiment from a front end whose arguments are the keys, and which writes them as TOML.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::design::budget;
use super::{Budget, Experiment};
use crate::Error;
use crate::words::Wording;

#[doc(hidden)]
impl Experiment {
    /// `frames` has a Parquet file for each dataset, by its position, whose `source` is only the
    /// name of a frame.
    pub fn from_keys(toml: &str, frames: BTreeMap<usize, PathBuf>) -> Result<Self, Error> {
        let mut experiment = Self::parse(toml, Path::new(""))?;
        for (position, dataset) in experiment.keys.datasets.iter_mut().enumerate() {
            dataset.value.frame = frames.get(&position).cloned();
        }
        Ok(experiment)
    }

    /// Makes messages spell settings as `wording` does.
    #[must_use]
    pub fn with_wording(mut self, wording: Wording) -> Self {
        self.options.wording = wording;
        self
    }

    /// With the budgets that another sets, in place of its own.
    #[must_use]
    pub fn with_budgets_of(mut self, other: &Self) -> Self {
        self.options.budget = budget(&other.keys, Budget::default());
        self
    }
}
