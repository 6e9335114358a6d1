//! A dataset whose rows have been read and checked: one stream, or one for each seed.

use std::collections::BTreeSet;

use rayon::ThreadPool;

use super::streams::Streams;
use crate::experiment::{Design, NamedDataset};
use crate::metric::Change;
use crate::store::{DatasetEntry, VariedStream};
use crate::stream::{DataCache, DatasetOptions, Metadata, Source};
use crate::{Error, Observer};

pub(super) struct PlannedDataset {
    /// Positions among the grid's streams, each with its seed if it is one seed's own.
    streams: Vec<(Option<u64>, usize)>,
    pub changes: Vec<Change>,
}

impl PlannedDataset {
    /// One for each of the design's datasets, which must be on this machine.
    pub(super) fn check_all(
        design: &Design<'_>,
        cache: DataCache,
        pool: &ThreadPool,
        observer: &mut dyn Observer,
    ) -> Result<(Streams, Vec<Self>), Error> {
        let all_seeds: BTreeSet<u64> =
            design.methods.iter().flat_map(|method| design.seeds_of(method)).copied().collect();
        let seeds = |named: &NamedDataset| match named.is_varied {
            true => all_seeds.iter().copied().map(Some).collect(),
            false => vec![None],
        };
        let mut wanted: Vec<DatasetOptions> = Vec::new();
        for named @ NamedDataset { options, .. } in &design.datasets {
            if named.is_varied && !cache.can_be_reread(options) {
                let message = "`vary` reads the rows once for each seed; save the pipe to a file";
                return Err(Error::input(design.experiment.point_at(message, named.span.clone())));
            }
            let own = |seed: Option<u64>| seed.map_or(options.clone(), |seed| options.varied(seed));
            wanted.extend(seeds(named).into_iter().map(own));
        }
        let (streams, positions) = Streams::check(wanted.iter(), cache, pool, observer)?;
        let mut positions = positions.into_iter();
        let planned = |named: &NamedDataset| {
            let own: Vec<_> = seeds(named).into_iter().zip(&mut positions).collect();
            let changes = checked_changes(named, &streams[own[0].1].metadata).map_err(|fault| {
                Error::input(design.experiment.point_at(fault, named.span.clone()))
            })?;
            Ok(Self { streams: own, changes })
        };
        let datasets = design.datasets.iter().map(planned).collect::<Result<_, Error>>()?;
        Ok((streams, datasets))
    }

    pub(super) fn stream(&self, seed: u64) -> usize {
        let at = self.streams.binary_search_by_key(&Some(seed), |&(own, _)| own);
        self.streams[at.unwrap_or(0)].1
    }

    /// All of its streams have the shape of this one.
    pub(super) fn first_stream(&self) -> usize {
        self.streams[0].1
    }

    pub(super) fn entry(&self, named: &NamedDataset, streams: &Streams) -> DatasetEntry {
        let DatasetOptions { source, shuffle, .. } = &named.options;
        let first = streams[self.first_stream()].metadata.clone();
        let metadata = Metadata { source: source.to_string(), shuffle: *shuffle, ..first };
        let varied = self.streams.iter().filter_map(|&(seed, stream)| {
            let Metadata { source, shuffle, sha256, .. } = &streams[stream].metadata;
            let (source, sha256) = (source.clone(), sha256.clone());
            Some(VariedStream { seed: seed?, source, shuffle: *shuffle, sha256 })
        });
        DatasetEntry {
            name: named.name.clone(),
            sha256: metadata.sha256.clone(),
            rows: metadata.rows as u64,
            classes: metadata.classes.len(),
            change_points: self.changes.iter().map(|change| change.point).collect(),
            change_widths: self.changes.iter().map(|change| change.width).collect(),
            alarm_window: named.alarm_window,
            protocol: named.protocol,
            generator: if let Source::Generator(spec) = source { Some(spec.brief()) } else { None },
            varied: varied.collect(),
            metadata: serde_json::value::to_raw_value(&metadata).expect("facts are plain data"),
        }
    }
}

/// The known changes, once the stream has proved long enough for what the experiment says of it.
fn checked_changes(named: &NamedDataset, metadata: &Metadata) -> Result<Vec<Change>, String> {
    let (name, rows, warm_up) = (&named.name, metadata.rows as u64, named.protocol.warm_up);
    if warm_up >= rows {
        return Err(format!(
            "{name} has {rows} rows, so a warm-up of {warm_up} leaves none to score; shorten it"
        ));
    }
    let Some(mut given) = named.changes.clone() else {
        let width =
            |point: &usize| metadata.change_widths.get(point).map_or(0, |&width| width as u64);
        let change = |point: &usize| Change { point: *point as u64, width: width(point) };
        return Ok(metadata.change_points.iter().map(change).collect());
    };
    let beyond = given.split_off(given.partition_point(|change| change.point < rows));
    match beyond.first() {
        Some(Change { point, .. }) if metadata.limit != Some(metadata.rows) => Err(format!(
            "{name} has {rows} rows, so it cannot change after row {point}; mend `change_points`"
        )),
        _ => Ok(given),
    }
}
