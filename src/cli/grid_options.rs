//! The options that the commands which run jobs share.

use std::path::{Path, PathBuf};

use super::context::FLAGS_AND_KEYS;
use super::read_options::DownloadOptions;
use super::{Context, Failure};
use crate::Experiment;
use crate::config::{Curves, RunOptions, Threads};
use crate::store::Folder;

#[derive(clap::Args)]
pub(super) struct ThreadsOption {
    /// Threads for all the work together [default: SLURM_CPUS_PER_TASK, or every core]
    #[arg(long, value_name = "N")]
    pub threads: Option<Threads>,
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

    /// Compute only this method, sweep or dataset; the tables still show the whole grid. Repeat it
    /// for more, and give both kinds for where they cross
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    pub only: Vec<String>,

    #[command(flatten)]
    download: DownloadOptions,
}

impl GridOptions {
    /// The experiment with these options, and its results folder.
    pub(super) fn read(&self, context: &Context) -> Result<(Experiment, Folder), Failure> {
        let mut experiment = Experiment::read(&self.experiment)?;
        let out =
            self.out.clone().unwrap_or_else(|| Path::new("results").join(experiment.origin.stem()));
        let folder = Folder::at(&out);
        experiment.options = RunOptions {
            out: Some(out),
            skip_missing: self.skip_missing,
            only: self.only.clone(),
            wording: FLAGS_AND_KEYS,
            curves: Curves::Bounded,
            ..self.download.options(context)
        };
        Ok((experiment, folder))
    }
}
