//! A stream that is shared by all the jobs that run on it.

use std::ops::{Deref, Range};
use std::sync::OnceLock;

use sha2::Digest;

use super::error::SourceError;
use super::fingerprint::Fingerprint;
use super::inject::{self, Kept};
use super::row_hashes::RowHashes;
use super::spill::{Array, SpillBuffer};
use super::table::{Table, shuffling_swaps};
use super::times::Times;
use super::{
    DataCache, DataError, DatasetOptions, Metadata, Reading, Scale, Source, StreamRequest,
    ValueType,
};
use super::{catalogue, read, scale};
use crate::checksum;
use crate::{Block, Feature, Schema};

/// The number of rows on which a doubt about a shorter `limit` is checked.
const LOOK_AHEAD_ROWS: usize = 100_000;

/// A stream's rows after encoding and scaling, on the heap or in a memory-mapped file.
#[derive(Debug)]
pub(crate) struct Dataset {
    schema: Schema,
    values: Array<f64>,
    labels: Array<u32>,
    /// For each unlabelled row of the file, the number of labelled rows before it.
    unlabelled_after: Option<Array<u64>>,
    kept: Option<Kept>,
    times: Option<Times>,
    metadata: Metadata,
    fingerprint: OnceLock<String>,
}

impl Dataset {
    /// Reads or generates the stream, and refuses it if it has doubts. It downloads nothing: see
    /// [`DataCache::fetch`].
    pub(crate) fn load(request: &StreamRequest, cache: &DataCache) -> Result<Self, DataError> {
        Self::inspect(request, cache)?.settled()
    }

    /// Refuses a stream that has doubts.
    pub(crate) fn settled(self) -> Result<Self, DataError> {
        let Metadata { source, doubts, .. } = &self.metadata;
        if doubts.is_empty() {
            return Ok(self);
        }
        Err(SourceError::new(doubts.join(&format!("\n{source}: "))).in_source(source))
    }

    /// Reads the stream as [`Dataset::load`] does, but leaves its doubts in the metadata.
    pub(crate) fn inspect(request: &StreamRequest, cache: &DataCache) -> Result<Self, DataError> {
        let StreamRequest { source, options: DatasetOptions { reading, limit, .. } } = request;
        if let Some((_, message)) = request.options.conflict() {
            return Err(SourceError::new(message).in_source(source.name()));
        }
        for source in request.sources() {
            cache.check(&source)?;
        }
        let max_rows = limit.and_then(|rows| rows.0.try_into().ok()).unwrap_or(usize::MAX);
        let mut table = match source {
            Source::Generator(_) if *reading != Reading::default() => {
                let message = "a generator takes only the options scale, limit, shuffle and inject";
                return Err(SourceError::new(message).in_source(source.name()));
            }
            Source::Generator(generator) => {
                let DatasetOptions { scale, shuffle, inject, .. } = &request.options;
                let is_final = matches!(scale, None | Some(Scale::None))
                    && shuffle.is_none()
                    && inject.is_none();
                let table = generator.table(max_rows, is_final);
                let mut table = table.map_err(|error| error.in_source(source.name()))?;
                table.summarise_columns();
                table
            }
            Source::Frame { .. } => {
                let mut table =
                    read_file(request, cache, max_rows).map_err(|error| error.renamed(source))?;
                table.info.sha256 = None;
                table
            }
            _ => read_file(request, cache, max_rows)?,
        };
        catalogue::identify(&mut table, request, cache)?;
        Self::prepare(table, request).map_err(|error| error.in_source(source.name()))
    }

    fn prepare(mut table: Table, request: &StreamRequest) -> Result<Self, SourceError> {
        let StreamRequest { source, options } = request;
        let shuffle = options.shuffle.map(|seed| seed.0);
        let default = source.entry().map_or(Scale::None, |entry| entry.scale);
        let scale = options.scale.unwrap_or(default);
        let rows = table.labels.len();
        table.info.change_points.retain(|&point| point < rows);
        let row_hashes = (!matches!(source, Source::Generator(_))).then(|| {
            let categories = table.columns.iter().map(|column| &*column.categories);
            RowHashes::of(&table.values, categories, &table.labels, &table.classes)
        });
        if let Some(seed) = shuffle {
            table.shuffle(seed);
        }
        scale::rescale(scale, &mut table.values, &table.columns);
        let kept = inject::apply(&mut table, options)?;

        let class_counts = table.class_counts();
        let Table { values, labels, columns, target, classes, info } = table;
        let features = columns.iter().map(|column| match column.categories.len() {
            0 => Feature::Numeric,
            categories => Feature::Nominal(categories),
        });
        let schema = Schema::new(features.collect(), classes.len());
        let metadata = Metadata {
            source: source.to_string(),
            sha256: info.sha256.unwrap_or_default(),
            row_hashes,
            form: info.form,
            rows: labels.len(),
            features: columns.len(),
            target,
            classes,
            class_counts,
            missing: columns.iter().map(|column| column.missing).sum(),
            columns,
            left_out: info.left_out,
            unlabelled_rows: info.unlabelled_rows,
            scale,
            limit: options.limit.and_then(|rows| rows.0.try_into().ok()),
            shuffle,
            time: info.times.as_ref().map(|times| times.columns.clone()),
            time_spans: info.times.as_ref().map_or_else(Vec::new, Times::spans),
            inject: options.inject.clone(),
            change_points: info.change_points,
            change_widths: info.change_widths,
            warnings: info.warnings,
            doubts: info.doubts,
        };
        let unlabelled_after = info.unlabelled_after;
        let times = info.times;
        let fingerprint = OnceLock::new();
        let mut dataset =
            Self { schema, values, labels, unlabelled_after, kept, times, metadata, fingerprint };
        if dataset.metadata.sha256.is_empty() {
            dataset.metadata.sha256 = dataset.fingerprint_from(info.fingerprint).to_owned();
        }
        Ok(dataset)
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

    /// When each row arrives, in nanoseconds. The times never fall.
    pub(crate) fn times(&self) -> Option<&[i128]> {
        Some(&self.times.as_ref()?.rows)
    }

    /// When each row's label arrives, in nanoseconds: not before its row, and maybe
    /// [`NEVER`](super::NEVER).
    pub(crate) fn label_times(&self) -> Option<&[i128]> {
        self.times.as_ref()?.labels.as_deref()
    }

    /// Each row's position in the source, counted from 1, before shuffling and leaving rows out.
    pub(crate) fn source_rows(&self) -> Result<impl Deref<Target = [u64]> + use<>, DataError> {
        let mut places = SpillBuffer::new();
        let failed = |error: SourceError| error.in_source(&self.metadata.source);
        let unlabelled = self.unlabelled_after.as_deref().unwrap_or_default();
        let rows = self.kept.as_ref().map_or(self.rows(), |kept| kept.out_of);
        for row in 0..rows as u64 {
            let skipped = unlabelled.partition_point(|&after| after <= row) as u64;
            places.extend(&[1 + row + skipped]).map_err(failed)?;
        }
        let mut places = places.finish().map_err(failed)?;
        if let Some(seed) = self.metadata.shuffle {
            for (one, other) in shuffling_swaps(rows, seed) {
                places.swap(one, other);
            }
        }
        if let Some(kept) = &self.kept {
            for (row, &former) in kept.rows.iter().enumerate() {
                places[row] = places[former as usize];
            }
            places.truncate(self.rows());
        }
        Ok(places)
    }

    /// The checksum of the source's bytes. For a generator, a frame or a pipe that was not read to
    /// its end, it is the fingerprint instead.
    pub(crate) fn sha256(&self) -> &str {
        &self.metadata.sha256
    }

    /// A hash of all that learners see: the schema, the values, the labels and any times. It also
    /// covers any injected changes.
    pub(crate) fn fingerprint(&self) -> &str {
        self.fingerprint_from(None)
    }

    fn fingerprint_from(&self, begun: Option<Fingerprint>) -> &str {
        self.fingerprint.get_or_init(|| {
            let new =
                || Fingerprint::new(self.rows(), &self.metadata.columns, self.schema.classes());
            let mut hasher = begun.unwrap_or_else(new).complete(&self.values);
            hasher.update(bytemuck::cast_slice::<u32, u8>(&self.labels));
            for times in self.times.iter().flat_map(Times::arrays) {
                hasher.update(bytemuck::cast_slice::<i128, u8>(times));
            }
            // Scores are measured from the changes, which the rows alone need not settle.
            if let Metadata { inject: Some(_), change_points, change_widths, .. } = &self.metadata {
                hasher.update(serde_json::json!([change_points, change_widths]).to_string());
            }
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

    /// The type of each feature's values as methods get them, where the source gives one.
    pub(crate) fn feature_types(&self) -> impl Iterator<Item = Option<ValueType>> {
        let Metadata { form, columns, .. } = &self.metadata;
        columns.iter().enumerate().map(|(at, column)| {
            let mut values = self.values[at..].iter().step_by(columns.len());
            match form.value_types.get(&column.name) {
                None if form.format == "arff" && !column.is_numeric() => Some(ValueType::Text),
                // Scaling turns integers into fractions, and so may a CSV file's later rows.
                Some(ValueType::Integer) if values.any(|value| value.fract().abs() > 0.0) => None,
                known => known.copied(),
            }
        })
    }

    /// The labels' type, if the source stores values and not their spellings.
    pub(crate) fn label_type(&self) -> Option<ValueType> {
        let Metadata { form, target, .. } = &self.metadata;
        form.value_types.get(target).copied().filter(|_| form.dialect.is_none())
    }

    pub(crate) fn change_points(&self) -> &[usize] {
        &self.metadata.change_points
    }

    pub(crate) fn warnings(&self) -> &[String] {
        &self.metadata.warnings
    }
}

/// Reads the first `limit` rows of a file. A few rows can look odd by chance, so their doubts are
/// dropped if a longer part of the file has none.
fn read_file(request: &StreamRequest, cache: &DataCache, limit: usize) -> Result<Table, DataError> {
    let path = cache.locate(&request.source)?;
    let reading = &request.options.reading;
    let read = |limit| match request.source.entry() {
        Some(entry) => entry.read(&path, reading, limit, cache.wording),
        None => read::table(&path, reading, limit, cache.wording),
    };
    let mut table = read(limit)?;
    if !table.info.doubts.is_empty()
        && limit < LOOK_AHEAD_ROWS
        && cache.can_be_reread(request)
        && read(LOOK_AHEAD_ROWS).is_ok_and(|longer| longer.info.doubts.is_empty())
    {
        table.info.doubts.clear();
    }
    Ok(table)
}
