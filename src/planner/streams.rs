//! The streams of a grid. Each is read and checked before the first job, and then held only while
//! jobs need it, so it may be read a second time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::ThreadPool;

use super::NamedDataset;
use crate::stream::{DataCache, Dataset, Injection, Metadata, StreamRequest};
use crate::words::counted;
use crate::{Error, Experiment, Observer, Schema, parallel};

/// Streams that fit in this together form a group, whose jobs run in any order among each other.
const GROUP_BYTES: usize = 128 << 20;

pub(crate) struct Streams {
    cache: DataCache,
    all: Vec<Stream>,
    /// Each dataset's positions in `all`, each with its seed if the stream is one seed's own.
    of_datasets: Vec<Vec<(Option<u64>, usize)>>,
}

/// What was found when a stream was checked, and its rows while they are held.
pub(crate) struct Stream {
    pub request: StreamRequest,
    pub metadata: Metadata,
    pub schema: Schema,
    pub fingerprint: String,
    /// A pipe cannot be read a second time.
    can_be_reread: bool,
    holding: Mutex<Holding>,
}

struct Holding {
    dataset: Option<Arc<Dataset>>,
    jobs_left: usize,
}

impl Streams {
    pub(super) fn new(cache: DataCache) -> Self {
        Self { cache, all: Vec::new(), of_datasets: Vec::new() }
    }

    /// Reads each different stream of the datasets once. A varied dataset has one for each seed.
    pub(super) fn read(
        &mut self,
        datasets: &[NamedDataset<'_>],
        seeds: &BTreeSet<u64>,
        experiment: &Experiment,
        pool: &ThreadPool,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let mut distinct = Vec::new();
        let mut positions = BTreeMap::new();
        let mut position = |request: StreamRequest| {
            *positions.entry(request.key()).or_insert_with(|| {
                distinct.push(request);
                distinct.len() - 1
            })
        };
        for named @ NamedDataset { config, request, path, .. } in datasets {
            if config.vary && !self.cache.can_be_reread(request) {
                let message = "`vary` reads the rows once for each seed; save the pipe to a file";
                return Err(experiment.refuse(path.problem(message)));
            }
            self.of_datasets.push(match config.vary {
                true => seeds.iter().map(|&it| (Some(it), position(named.varied(it)))).collect(),
                false => vec![(None, position(request.clone()))],
            });
        }

        let Self { cache, all, .. } = self;
        let mut errors = Vec::new();
        let mut held = 0;
        // A thread that waits inside one file would otherwise start on the next, and the next.
        for batch in distinct.chunks(pool.current_num_threads()) {
            if observer.cancels() {
                return Err(Error::cancelled(None));
            }
            let read = || parallel::map(batch, |request| Stream::read(request, cache));
            for stream in pool.install(read) {
                let Ok(stream) = stream.map_err(|error| errors.push(error)) else { continue };
                held += stream.bytes();
                if held > GROUP_BYTES && !all.is_empty() {
                    stream.let_go();
                }
                all.push(stream);
            }
        }
        errors.dedup();
        if !errors.is_empty() {
            return Err(Error::input(errors.join("\n")));
        }
        Ok(())
    }

    /// The position of a dataset's stream for a seed, or of its first stream for none.
    pub(super) fn position(&self, dataset: usize, seed: Option<u64>) -> usize {
        let own = &self.of_datasets[dataset];
        own[own.binary_search_by_key(&seed, |&(seed, _)| seed).unwrap_or(0)].1
    }

    /// A dataset's first stream. Any others have the same shape.
    pub(super) fn first(&self, dataset: usize) -> &Stream {
        &self[self.position(dataset, None)]
    }

    /// Refuses a varied dataset whose seeds' streams differ in shape, since the plan and the report
    /// describe them all by the first.
    pub(super) fn check_shapes(&self, dataset: usize, name: &str) -> Result<(), String> {
        let thins = self.first(dataset).metadata.inject.as_ref().is_some_and(Injection::thins);
        let changes_hint = match thins {
            true => "thinning moves a stream's own changes, so add a `shuffle`, or remove `vary`",
            false => "keep them in one place",
        };
        let aspects =
            |Metadata { rows, features, classes, change_points, change_widths, .. }: &Metadata| {
                [
                    (counted(*rows, "row"), "give a `limit` that every seed reaches"),
                    (counted(*features, "feature"), "give every seed the same features"),
                    (format!("the classes {classes:?}"), "make every class occur for every seed"),
                    (
                        format!(
                            "changes at {change_points:?} of widths {:?}",
                            Vec::from_iter(change_widths.values())
                        ),
                        changes_hint,
                    ),
                ]
            };
        let mut streams =
            self.varied(dataset).map(|(seed, stream)| (seed, aspects(&stream.metadata)));
        let Some((first, usual)) = streams.next() else { return Ok(()) };
        for (seed, own) in streams {
            if let Some(((one, hint), (other, _))) = usual.iter().zip(&own).find(|(a, b)| a != b) {
                return Err(format!(
                    "{name} has {one} with the seed {first}, and {other} with the seed {seed}; {hint}"
                ));
            }
        }
        Ok(())
    }

    /// Each seed's own stream, if the dataset is varied.
    pub(super) fn varied(&self, dataset: usize) -> impl Iterator<Item = (u64, &Stream)> {
        self.of_datasets[dataset].iter().filter_map(|&(seed, stream)| Some((seed?, &self[stream])))
    }

    /// Each stream's group, numbered in the order in which `jobs` name their streams.
    pub(crate) fn groups(&self, jobs: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
        let (mut groups, mut group, mut filled) = (vec![None; self.all.len()], 0, 0);
        for stream in jobs {
            groups[stream].get_or_insert_with(|| {
                let bytes = self[stream].bytes();
                if filled > 0 && filled + bytes > GROUP_BYTES {
                    (group, filled) = (group + 1, 0);
                }
                filled += bytes;
                group
            });
        }
        groups
    }

    /// Counts the jobs to come, and lets go of the streams that the first of them do not need.
    pub(crate) fn expect(&self, jobs: impl Iterator<Item = usize> + Clone) {
        jobs.clone().for_each(|stream| self[stream].holding().jobs_left += 1);
        let later = self.all.iter().zip(self.groups(jobs)).filter(|(_, group)| *group != Some(0));
        later.for_each(|(stream, _)| stream.let_go());
    }

    /// Hands the rows to one of the expected jobs, and reads them again if they were let go.
    pub(crate) fn acquire(&self, stream: usize) -> Result<Arc<Dataset>, String> {
        let Stream { request, metadata, fingerprint, .. } = &self[stream];
        let mut holding = self[stream].holding();
        holding.jobs_left -= 1;
        let dataset = match holding.dataset.take() {
            Some(dataset) => dataset,
            None => Arc::new(Dataset::load(request, &self.cache).map_err(|e| e.to_string())?),
        };
        // The job's id was made from the rows that were checked. The checksum alone does not vouch
        // for them, as a Parquet file's rows are read in another pass.
        if dataset.sha256() != metadata.sha256 || dataset.fingerprint() != fingerprint {
            let source = &request.source;
            return Err(format!("{source} has changed since the run began; run it again"));
        }
        holding.dataset = (holding.jobs_left > 0).then(|| Arc::clone(&dataset));
        Ok(dataset)
    }

    /// Takes the rows back from a job that will run again.
    pub(crate) fn give_back(&self, stream: usize, dataset: Arc<Dataset>) {
        let mut holding = self[stream].holding();
        *holding = Holding { dataset: Some(dataset), jobs_left: holding.jobs_left + 1 };
    }
}

impl std::ops::Index<usize> for Streams {
    type Output = Stream;

    fn index(&self, stream: usize) -> &Stream {
        &self.all[stream]
    }
}

impl Stream {
    fn read(request: &StreamRequest, cache: &DataCache) -> Result<Self, String> {
        let dataset = Dataset::load(request, cache).map_err(|error| error.to_string())?;
        Ok(Self {
            request: request.clone(),
            metadata: dataset.metadata().clone(),
            schema: dataset.schema().clone(),
            fingerprint: dataset.fingerprint().to_owned(),
            can_be_reread: cache.can_be_reread(request),
            holding: Mutex::new(Holding { dataset: Some(Arc::new(dataset)), jobs_left: 0 }),
        })
    }

    fn bytes(&self) -> usize {
        let Metadata { rows, features, time_spans, .. } = &self.metadata;
        rows * (size_of::<f64>() * features
            + size_of::<u32>()
            + size_of::<i128>() * time_spans.len())
    }

    fn let_go(&self) {
        if self.can_be_reread {
            self.holding().dataset = None;
        }
    }

    /// A panic while the stream is read leaves the count right, and the rows absent.
    fn holding(&self) -> MutexGuard<'_, Holding> {
        self.holding.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::Source;

    #[test]
    fn other_rows_are_refused_even_under_the_checksum_that_was_checked() {
        let (file, cache) = (tempfile::NamedTempFile::new().unwrap(), DataCache::offline());
        let request = StreamRequest::new(Source::File(file.path().to_owned()));
        let read = |table: &str| {
            std::fs::write(&file, table).unwrap();
            Stream::read(&request, &cache).unwrap()
        };
        let (checked, edited) = (read("x,y\n1,a\n2,b\n"), read("x,y\n1,a\n3,b\n"));
        // This happens if the file is replaced between the pass for the checksum and that for the rows.
        let stream = Stream { metadata: edited.metadata, ..checked };
        stream.let_go();
        let streams = Streams { all: vec![stream], ..Streams::new(cache) };
        streams.expect([0].into_iter());
        assert!(streams.acquire(0).unwrap_err().contains("has changed since the run began"));
    }
}
