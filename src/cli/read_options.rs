//! The flags that say where streams come from and how a file is read.

use clap::builder::FalseyValueParser;

use super::Context;
use super::context::FLAGS;
use crate::config::{Origin, RunOptions};
use crate::stream::DatasetOptions;
use crate::{DatasetConfig, Experiment};

const READING: &str = "Reading the data (a COLUMN is a name, or a position from 1)";

#[derive(clap::Args)]
#[command(next_help_heading = READING)]
pub(super) struct ReadOptions {
    #[command(flatten)]
    options: DatasetOptions,

    /// The first row is data
    #[arg(long, conflicts_with = "header")]
    no_header: bool,

    /// Merge labels and categories that differ only in spelling
    #[arg(long, conflicts_with = "keep_case")]
    no_keep_case: bool,
}

impl ReadOptions {
    /// An experiment on `data` alone, which is a path, `-`, a catalogue name or a generator.
    pub(super) fn experiment(&self, data: &str, run_options: RunOptions) -> Experiment {
        let mut options = self.options.clone();
        if self.no_header {
            options.reading.header = Some(false);
        }
        if self.no_keep_case {
            options.reading.keep_case = Some(false);
        }
        let experiment = Experiment {
            origin: Origin::OneDataset,
            options: run_options,
            ..Experiment::new("eval")
        };
        experiment.dataset(DatasetConfig { options, ..DatasetConfig::new(data) })
    }
}

#[derive(clap::Args, Debug)]
pub(super) struct DownloadOptions {
    /// Never download a missing stream
    #[arg(long, env = "SMILE_OFFLINE", value_parser = FalseyValueParser::new())]
    offline: bool,

    /// Download each stream from URL/NAME.csv, or whatever it is called in the cache
    #[arg(long, env = "SMILE_MIRROR", value_name = "URL", hide_env_values = true)]
    mirror: Option<String>,
}

impl DownloadOptions {
    /// The run options that say where streams are found.
    pub(super) fn options(&self, context: &Context) -> RunOptions {
        RunOptions {
            data_dir: context.data_dir.clone(),
            mirror: self.mirror.clone().filter(|url| !url.is_empty()),
            offline: self.offline,
            wording: FLAGS,
            ..RunOptions::default()
        }
    }
}
