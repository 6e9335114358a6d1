//! A stream that is shared by all the jobs that run on it.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

use sha2::{Digest, Sha256};

use super::error::SourceError;
use super::spool::{Array, Spool};
use super::table::{Table, shuffling_swaps};
use super::{DataCache, DataError, DatasetOptions, Metadata, Reading, Scale, Source};
use super::{catalogue, read, scale};
use crate::checksum;
use crate::{Block, Feature, Schema};

/// Numbered, scaled rows, on the heap or in a memory-mapped file.
#[derive(Debug)]
pub(crate) struct Dataset {
    schema: Schema,
    values: Array<f64>,
    labels: Array<u32>,
    /// For each of the file's rows that has no label, how many with one come before it.
    unlabelled_after: Option<Array<u64>>,
    metadata: Metadata,
    fingerprint: OnceLock<String>,
}

impl Dataset {
    /// Reads or generates the stream. It downloads nothing: see [`DataCache::fetch`].
    pub(crate) fn load(options: &DatasetOptions, cache: &DataCache) -> Result<Self, DataError> {
        let DatasetOptions { source, reading, limit, .. } = options;
        if *limit == Some(0) {
            return Err(
                SourceError::new("a limit of 0 leaves no rows; give 1 or more").in_source(source)
            );
        }
        options.sources().try_for_each(|source| cache.check(&source))?;
        let most = limit.unwrap_or(usize::MAX);
        let mut table = match source {
            Source::Generator(_) if *reading != Reading::default() => {
                let message = "a generator takes only the options scale, limit and shuffle";
                return Err(SourceError::new(message).in_source(source.name()));
            }
            Source::Generator(generator) => {
                let mut table =
                    generator.table(most).map_err(|error| error.in_source(source.name()))?;
                table.survey();
                table
            }
            Source::Frame { file, .. } => {
                let table = read::table(file, reading, most, cache.wording);
                let mut table = table.map_err(|error| error.renamed(source))?;
                table.notes.sha256 = None;
                table
            }
            _ => read::table(&cache.locate(source)?, reading, most, cache.wording)?,
        };
        catalogue::annotate(&mut table, source, most);
        Ok(Self::prepare(table, options))
    }

    fn prepare(mut table: Table, options: &DatasetOptions) -> Self {
        let default = options.source.entry().map_or(Scale::None, |entry| entry.scale);
        let scale = options.scale.unwrap_or(default);
        let rows = table.labels.len();
        table.notes.change_points.retain(|&point| point < rows);
        if let Some(seed) = options.shuffle {
            table.shuffle(seed);
        }
        scale::rescale(scale, &mut table.values, &table.columns);

        let class_counts = table.class_counts();
        let Table { values, labels, columns, target, classes, notes } = table;
        let features = columns.iter().map(|column| match column.categories.len() {
            0 => Feature::Numeric,
            categories => Feature::Nominal(categories),
        });
        let schema = Schema::new(features.collect(), classes.len());
        let metadata = Metadata {
            source: options.source.to_string(),
            sha256: notes.sha256.unwrap_or_default(),
            form: notes.form,
            rows,
            features: columns.len(),
            target,
            classes,
            class_counts,
            missing: columns.iter().map(|column| column.missing).sum(),
            columns,
            left_out: notes.left_out,
            unlabelled_rows: notes.unlabelled_rows,
            scale,
            limit: options.limit,
            shuffle: options.shuffle,
            change_points: notes.change_points,
            change_widths: notes.change_widths,
            warnings: notes.warnings,
        };
        let (unlabelled_after, fingerprint) = (notes.unlabelled_after, OnceLock::new());
        let mut dataset = Self { schema, values, labels, unlabelled_after, metadata, fingerprint };
        if dataset.metadata.sha256.is_empty() {
            dataset.metadata.sha256 = dataset.fingerprint().to_owned();
        }
        dataset
    }

    pub(crate) fn schema(&self) -> &Schema {
        &self.schema
    }

    pub(crate) fn rows(&self) -> usize {
        self.labels.len()
    }

    pub(crate) fn block(&self, rows: Range<usize>) -> Block<'_> {
        Block::new(&self.values, self.schema.width(), &self.labels).slice(rows)
    }

    /// Each row's place among the source's rows, from 1.
    pub(crate) fn source_rows(&self) -> Result<impl Deref<Target = [u64]> + use<>, DataError> {
        let (mut places, failed) =
            (Spool::new(), |error: SourceError| error.in_source(&self.metadata.source));
        let unlabelled = self.unlabelled_after.as_deref().unwrap_or_default();
        for row in 0..self.rows() as u64 {
            let skipped = unlabelled.partition_point(|&after| after <= row) as u64;
            places.extend(&[1 + row + skipped]).map_err(failed)?;
        }
        let mut places = places.finish().map_err(failed)?;
        let swaps =
            self.metadata.shuffle.iter().flat_map(|&seed| shuffling_swaps(self.rows(), seed));
        swaps.for_each(|(one, other)| places.swap(one, other));
        Ok(places)
    }

    /// The checksum of the source's bytes. A generator, a frame, and a pipe that was not read to
    /// its end, have the fingerprint instead.
    pub(crate) fn sha256(&self) -> &str {
        &self.metadata.sha256
    }

    /// A hash of all that learners see: the schema, the values and the labels.
    pub(crate) fn fingerprint(&self) -> &str {
        self.fingerprint.get_or_init(|| {
            let mut hasher = Sha256::new();
            let shape = [self.rows(), self.schema.width(), self.schema.classes()];
            let categories = self.metadata.columns.iter().map(|column| column.categories.len());
            for count in shape.into_iter().chain(categories) {
                hasher.update((count as u64).to_le_bytes());
            }
            hasher.update(bytemuck::cast_slice::<f64, u8>(&self.values));
            hasher.update(bytemuck::cast_slice::<u32, u8>(&self.labels));
            checksum::hex(hasher)
        })
    }

    pub(crate) fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The labels as the data spell them, by class number.
    pub(crate) fn classes(&self) -> &[String] {
        &self.metadata.classes
    }

    pub(crate) fn feature_names(&self) -> impl Iterator<Item = &str> {
        self.metadata.columns.iter().map(|column| column.name.as_str())
    }

    pub(crate) fn change_points(&self) -> &[usize] {
        &self.metadata.change_points
    }

    pub(crate) fn warnings(&self) -> &[String] {
        &self.metadata.warnings
    }
}
