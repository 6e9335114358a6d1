//! The streams of a grid. Each is read and checked before the first job, and then held only while
//! jobs need it, so it may be read a second time.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::ThreadPool;

use crate::stream::{DataCache, Dataset, DatasetOptions, Metadata};
use crate::{Error, Observer, Schema, parallel};

/// Streams that fit in this together form a group, whose jobs run in any order among each other.
const GROUP_BYTES: usize = 128 << 20;

pub(super) struct Streams {
    cache: DataCache,
    all: Vec<Stream>,
}

/// What the check found, and the rows while they are held.
pub(super) struct Stream {
    options: DatasetOptions,
    pub metadata: Metadata,
    pub schema: Schema,
    pub fingerprint: String,
    /// False for a pipe.
    can_be_reread: bool,
    holding: Mutex<Holding>,
}

struct Holding {
    dataset: Option<Arc<Dataset>>,
    jobs_left: usize,
}

impl Streams {
    /// Reads each different stream once. Also returns the position of each of `wanted` among them.
    pub(super) fn check<'a>(
        wanted: impl Iterator<Item = &'a DatasetOptions>,
        cache: DataCache,
        pool: &ThreadPool,
        observer: &mut dyn Observer,
    ) -> Result<(Self, Vec<usize>), Error> {
        let (mut distinct, mut known) = (Vec::new(), BTreeMap::new());
        let position = |options: &'a DatasetOptions| {
            *known.entry(options.key()).or_insert_with(|| {
                distinct.push(options);
                distinct.len() - 1
            })
        };
        let positions = wanted.map(position).collect();
        let (mut all, mut errors, mut held) = (Vec::new(), Vec::new(), 0);
        // A thread that waits inside one file would otherwise start on the next, and the next.
        for batch in distinct.chunks(pool.current_num_threads()) {
            if observer.cancels() {
                return Err(Error::cancelled(None));
            }
            let read = || parallel::map(batch, |options| Stream::read(options, &cache));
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
        Ok((Self { cache, all }, positions))
    }

    /// Each stream's group, numbered in the order in which `jobs` name their streams.
    pub(super) fn groups(&self, jobs: impl Iterator<Item = usize>) -> Vec<Option<usize>> {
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
    pub(super) fn expect(&self, jobs: impl Iterator<Item = usize> + Clone) {
        jobs.clone().for_each(|stream| self[stream].holding().jobs_left += 1);
        let later = self.all.iter().zip(self.groups(jobs)).filter(|(_, group)| *group != Some(0));
        later.for_each(|(stream, _)| stream.let_go());
    }

    /// The rows, for one of the expected jobs.
    pub(super) fn acquire(&self, stream: usize) -> Result<Arc<Dataset>, String> {
        let (Stream { options, metadata, fingerprint, .. }, mut holding) =
            (&self[stream], self[stream].holding());
        holding.jobs_left -= 1;
        let dataset = match holding.dataset.take() {
            Some(dataset) => dataset,
            None => Arc::new(Dataset::load(options, &self.cache).map_err(|e| e.to_string())?),
        };
        // The job's id was made from the rows that were checked. The checksum alone does not vouch
        // for them, as a Parquet file's rows are read in another pass.
        if dataset.sha256() != metadata.sha256 || dataset.fingerprint() != fingerprint {
            let source = &options.source;
            return Err(format!("{source} has changed since the run began; run it again"));
        }
        holding.dataset = (holding.jobs_left > 0).then(|| Arc::clone(&dataset));
        Ok(dataset)
    }

    /// Takes the rows back from a job that will run again.
    pub(super) fn give_back(&self, stream: usize, dataset: Arc<Dataset>) {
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
    fn read(options: &DatasetOptions, cache: &DataCache) -> Result<Self, String> {
        let dataset = Dataset::load(options, cache).map_err(|error| error.to_string())?;
        Ok(Self {
            options: options.clone(),
            metadata: dataset.metadata().clone(),
            schema: dataset.schema().clone(),
            fingerprint: dataset.fingerprint().to_owned(),
            can_be_reread: cache.can_be_reread(options),
            holding: Mutex::new(Holding { dataset: Some(Arc::new(dataset)), jobs_left: 0 }),
        })
    }

    fn bytes(&self) -> usize {
        self.metadata.rows * (size_of::<f64>() * self.metadata.features + size_of::<u32>())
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
        let options = DatasetOptions::new(Source::File(file.path().to_owned()));
        let read = |table: &str| {
            std::fs::write(&file, table).unwrap();
            Stream::read(&options, &cache).unwrap()
        };
        let (checked, edited) = (read("x,y\n1,a\n2,b\n"), read("x,y\n1,a\n3,b\n"));
        // As when the file is replaced between the pass for the checksum and that for the rows.
        let stream = Stream { metadata: edited.metadata, ..checked };
        stream.let_go();
        let streams = Streams { cache, all: vec![stream] };
        streams.expect([0].into_iter());
        assert!(streams.acquire(0).unwrap_err().contains("has changed since the run began"));
    }
}
