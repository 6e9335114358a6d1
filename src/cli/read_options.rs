//! The flags that say where streams come from and how a file is read.

use std::path::{Path, PathBuf};

use clap::builder::FalseyValueParser;

use super::Context;
use super::context::FLAGS;
use crate::experiment::RunOptions;
use crate::stream::{
    DataCache, DataError, DatasetOptions, Decimal, Encoding, Reading, Scale, Separator, Source,
};

const READING: &str = "Reading the data (a COLUMN is a name, or a position from 1)";

#[derive(clap::Args, Debug)]
pub(super) struct ReadOptions {
    /// none, minmax or standard [default: minmax for the INSECTS streams, else none]
    #[arg(long, help_heading = READING)]
    scale: Option<Scale>,

    /// Keep only the first so many rows
    #[arg(long, value_name = "ROWS", help_heading = READING)]
    limit: Option<usize>,

    /// Put the rows in the random order that this seed gives
    #[arg(long, value_name = "SEED", help_heading = READING)]
    shuffle: Option<u64>,

    /// The column of classes [default: the one named class, target or label, else the last]
    #[arg(long, value_name = "COLUMN", allow_negative_numbers = true, help_heading = READING)]
    target: Option<String>,

    /// A second file with the class of each row, one to a line
    #[arg(long, value_name = "FILE", help_heading = READING)]
    labels: Option<PathBuf>,

    /// Leave these columns out
    #[arg(long, value_name = "COLUMN,...", allow_negative_numbers = true, help_heading = READING)]
    ignore: Vec<String>,

    /// Read these columns as categories
    #[arg(long, value_name = "COLUMN,...", allow_negative_numbers = true, help_heading = READING)]
    nominal: Vec<String>,

    /// Read these columns as numbers
    #[arg(long, value_name = "COLUMN,...", allow_negative_numbers = true, help_heading = READING)]
    numeric: Vec<String>,

    /// The first row names the columns
    #[arg(
        long,
        value_name = "BOOL",
        num_args = 0..=1,
        require_equals = true,
        default_missing_value = "true",
        value_parser = clap::builder::BoolishValueParser::new(),
        help_heading = READING
    )]
    header: Option<bool>,

    /// The first row is data
    #[arg(long, conflicts_with = "header", help_heading = READING)]
    no_header: bool,

    /// One more spelling of a missing value; with --missing '' the usual ones no longer count
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = READING)]
    missing: Option<Vec<String>>,

    /// Keep labels and categories apart that differ only in spelling, as Ant and ant or 01 and 1
    #[arg(long, help_heading = READING)]
    keep_case: bool,

    #[command(flatten)]
    dialect: DialectOptions,
}

/// The overrides that apply to any CSV-like table.
#[derive(clap::Args, Debug)]
pub(super) struct DialectOptions {
    /// comma, semicolon, tab, pipe, space or any one sign
    #[arg(long, value_name = "SIGN", help_heading = READING)]
    separator: Option<Separator>,

    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK", help_heading = READING)]
    decimal: Option<Decimal>,

    /// The text's encoding, such as windows-1251 or shift_jis [default: guessed]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    encoding: Option<Encoding>,

    /// The number of lines above the table
    #[arg(long, value_name = "N", help_heading = READING)]
    skip_lines: Option<u64>,
}

impl DialectOptions {
    pub(super) fn reading(&self) -> Reading {
        let Self { separator, decimal, encoding, skip_lines } = *self;
        Reading { separator, decimal, encoding, skip_lines, ..Reading::default() }
    }
}

impl ReadOptions {
    /// The options for `data`: a path, `-`, a catalogue name or a generator.
    pub(super) fn dataset(
        &self,
        data: &str,
        cache: &DataCache,
    ) -> Result<DatasetOptions, DataError> {
        let reading = Reading {
            target: self.target.clone(),
            labels: self.labels.clone(),
            header: self.header.or(self.no_header.then_some(false)),
            missing: self.missing.clone(),
            ignore: self.ignore.clone(),
            nominal: self.nominal.clone(),
            numeric: self.numeric.clone(),
            keep_case: self.keep_case,
            ..self.dialect.reading()
        };
        let source = cache.resolve(Source::parse(data, Path::new(""))?)?;
        Ok(DatasetOptions {
            source,
            scale: self.scale,
            limit: self.limit,
            shuffle: self.shuffle,
            reading,
        })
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
    /// Where a run finds its streams.
    pub(super) fn options(&self, context: &Context) -> RunOptions {
        RunOptions {
            data_dir: context.data_dir.clone(),
            mirror: self.mirror.clone().filter(|url| !url.is_empty()),
            offline: self.offline,
            wording: FLAGS,
            ..RunOptions::default()
        }
    }

    pub(super) fn cache(&self, context: &Context) -> DataCache {
        self.options(context).cache()
    }
}
