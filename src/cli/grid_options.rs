//! The options and the first steps that the commands which run jobs share.

use std::path::{Path, PathBuf};

use super::read_options::DownloadOptions;
use super::{Failure, data, print};
use crate::Registry;
use crate::grid::{Experiment, NamedDataset, Plan, point_at};
use crate::store::Folder;
use crate::stream::{DataError, DatasetOptions, Library, Source};

const MAX_THREADS: u64 = 4096;

#[derive(clap::Args)]
pub(super) struct Threads {
    /// Threads for all the work together [default: SLURM_CPUS_PER_TASK, or every core]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=MAX_THREADS))]
    threads: Option<usize>,
}

impl Threads {
    pub(super) fn pool(&self) -> Result<rayon::ThreadPool, Failure> {
        Ok(crate::grid::thread_pool(self.threads)?)
    }
}

#[derive(clap::Args)]
pub(super) struct GridOptions {
    /// The experiment, a TOML file
    pub experiment: PathBuf,

    /// The results folder [default: results/ and the experiment's file stem]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Go on without the datasets that are missing and cannot be fetched
    #[arg(long)]
    pub skip_missing: bool,

    #[command(flatten)]
    pub download: DownloadOptions,
}

impl GridOptions {
    pub(super) fn folder(&self, experiment: &Experiment) -> Folder {
        Folder::at(
            &self.out.clone().unwrap_or_else(|| Path::new("results").join(experiment.stem())),
        )
    }

    /// Fetches what is missing. What cannot be had is listed, and left out if the user allows it.
    pub(super) fn gather_data(
        &self,
        experiment: &mut Experiment,
        library: &Library,
    ) -> Result<(), Failure> {
        let skip = |_: &Source| self.skip_missing;
        // A slip in the file should not have to wait for the downloads.
        take_missing(experiment, skip, |source| match library.can_fetch(source) {
            true => Ok(()),
            false => library.check(source),
        })?;
        take_missing(experiment, skip, |source| data::fetch_with_progress(library, source))?;
        if experiment.datasets.is_empty() {
            return Err(Failure::new("every dataset is missing, so there is nothing to run"));
        }
        Ok(())
    }

    /// Like [`gather_data`](Self::gather_data), but returns the streams that it would fetch.
    pub(super) fn preview_data(
        &self,
        experiment: &mut Experiment,
        library: &Library,
    ) -> Result<Vec<NamedDataset>, Failure> {
        let skip = |source: &Source| self.skip_missing || source.entry().is_some();
        take_missing(experiment, skip, |source| library.check(source))
    }
}

/// Takes out the datasets that `obtain` finds missing, and fails unless each may be skipped.
fn take_missing(
    experiment: &mut Experiment,
    may_skip: impl Fn(&Source) -> bool,
    obtain: impl Fn(&Source) -> Result<(), DataError>,
) -> Result<Vec<NamedDataset>, Failure> {
    let mut missing = Vec::new();
    for NamedDataset { options: DatasetOptions { source, .. }, span, .. } in &experiment.datasets {
        let Some(error) = (!missing.contains(source)).then(|| obtain(source).err()).flatten()
        else {
            continue;
        };
        let pointed =
            || point_at(&error.to_string(), Some(&experiment.path), &experiment.text, span.clone());
        if !error.is_missing() {
            return Err(Failure::new(pointed()));
        } else if may_skip(source) {
            print::warning(&error);
        } else if source.entry().is_some() {
            print::error(&error);
        } else {
            print::error(pointed());
        }
        missing.push(source.clone());
    }
    if !missing.iter().all(may_skip) {
        return Err(Failure::new("data is missing; get it, or go on without it by --skip-missing"));
    }
    Ok(experiment
        .datasets
        .extract_if(.., |named| missing.contains(&named.options.source))
        .collect())
}

/// Reads the data and prints what there is to warn about.
pub(super) fn plan(
    experiment: &Experiment,
    registry: &Registry,
    library: &Library,
    pool: &rayon::ThreadPool,
) -> Result<Plan, Failure> {
    let plan = pool.install(|| Plan::new(experiment, registry, library))?;
    plan.warnings.iter().for_each(print::warning);
    Ok(plan)
}
