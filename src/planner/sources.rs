//! Sees that each dataset is on this machine, and downloads those that can be.

use std::ops::ControlFlow;
use std::path::PathBuf;

use rayon::ThreadPool;

use super::{Grid, NamedDataset, only_dataset};
use crate::stream::{DataCache, DataError, Dataset, Entry, Progress, Source};
use crate::{Error, Event, Experiment, Observer};

/// Fetches what is missing. What cannot be had is listed, and left out if the user allows it.
pub(crate) fn gather_data(grid: &mut Grid<'_>, observer: &mut dyn Observer) -> Result<(), Error> {
    let options = &grid.experiment.options;
    let cache = &options.cache();
    let may_skip = |_: &Source| options.skip_missing;
    // A mistake in the file should not have to wait for the downloads.
    let absent =
        take_missing(grid, observer, may_skip, |source, _| match cache.can_fetch(source) {
            true => Ok(()),
            false => cache.check(source),
        })?;
    let unfetched = take_missing(grid, observer, may_skip, |source, observer| {
        fetch_if_missing(cache, source, observer)
    })?;
    grid.plan.left_out = absent.into_iter().chain(unfetched).map(|named| named.name).collect();
    if grid.datasets.is_empty() {
        let message = "every dataset is missing, so there is nothing to run".to_owned();
        return Err(Error::missing_data(Vec::new(), message));
    }
    Ok(())
}

/// Takes out and returns the datasets that [`gather_data`] would fetch or skip. Nothing is fetched.
pub(crate) fn preview_data<'a>(
    grid: &mut Grid<'a>,
    observer: &mut dyn Observer,
) -> Result<Vec<NamedDataset<'a>>, Error> {
    let options = &grid.experiment.options;
    let cache = options.cache();
    let may_skip = |source: &Source| options.skip_missing || source.entry().is_some();
    take_missing(grid, observer, may_skip, |source, _| cache.check(source))
}

/// Reads the one dataset of an experiment that has no methods, and downloads it if need be. Its
/// doubts are left to the caller.
pub(crate) fn read_single_dataset(
    experiment: &Experiment,
    pool: &ThreadPool,
    observer: &mut dyn Observer,
) -> Result<(String, Dataset), Error> {
    let NamedDataset { name, request, .. } = only_dataset(experiment)?;
    let cache = experiment.options.cache();
    let fetched = request.sources().try_for_each(|it| fetch_if_missing(&cache, &it, observer));
    match fetched.and_then(|()| pool.install(|| Dataset::inspect(&request, &cache))) {
        Ok(dataset) => Ok((name, dataset)),
        Err(error) if error.is_missing() => Err(Error::missing_data(Vec::new(), error.to_string())),
        Err(error) => Err(Error::input(error)),
    }
}

/// Takes out the datasets that `obtain` finds missing, and fails unless each is optional or
/// may be skipped.
fn take_missing<'a>(
    grid: &mut Grid<'a>,
    observer: &mut dyn Observer,
    may_skip: impl Fn(&Source) -> bool,
    obtain: impl Fn(&Source, &mut dyn Observer) -> Result<(), DataError>,
) -> Result<Vec<NamedDataset<'a>>, Error> {
    let needs = |named: &NamedDataset<'_>, source: &Source| {
        named.request.sources().any(|own| own == *source)
    };
    let mut missing = Vec::new();
    let mut causes = Vec::new();
    for named in &grid.datasets {
        for source in named.request.sources() {
            if missing.contains(&source) {
                continue;
            }
            let is_required = |it: &NamedDataset<'_>| !it.config.optional && needs(it, &source);
            let pointed = |error| grid.experiment.origin.show(named.path.problem(error));
            match obtain(&source, observer) {
                Ok(()) => continue,
                Err(DataError::Cancelled) => return Err(Error::cancelled(None)),
                Err(error) if !error.is_missing() => return Err(Error::input(pointed(error))),
                Err(error) if may_skip(&source) => {
                    observer.notify(Event::Warning(&error.to_string()))
                }
                Err(error) if !grid.datasets.iter().any(is_required) => {
                    let warning = format!("an optional dataset is left out: {error}");
                    observer.notify(Event::Warning(&warning));
                }
                Err(error) if source.entry().is_some() => causes.push(error.to_string()),
                Err(error) => causes.push(pointed(error)),
            }
            missing.push(source);
        }
    }
    if !causes.is_empty() {
        let skip = grid.experiment.options.wording.setting("skip_missing");
        let message = format!("data is missing; get it, or go on without it by {skip}");
        return Err(Error::missing_data(causes, message));
    }
    let is_missing = |named: &mut NamedDataset<'_>| missing.iter().any(|it| needs(named, it));
    Ok(grid.datasets.extract_if(.., is_missing).collect())
}

/// Downloads the source if it is a missing catalogue stream that can be fetched.
fn fetch_if_missing(
    cache: &DataCache,
    source: &Source,
    observer: &mut dyn Observer,
) -> Result<(), DataError> {
    match source.entry() {
        Some(entry) if cache.can_fetch(source) => download(cache, entry, observer).map(drop),
        _ => Ok(()),
    }
}

pub(crate) fn download(
    cache: &DataCache,
    entry: &Entry,
    observer: &mut dyn Observer,
) -> Result<PathBuf, DataError> {
    let fetched = cache.fetch(entry, &mut |progress| {
        match progress {
            Progress::Starting => observer.notify(Event::DownloadStarted(&entry.name)),
            Progress::Received { bytes, total } => {
                observer.notify(Event::DownloadAdvanced { bytes, total });
            }
            Progress::Failed { warning } => observer.notify(Event::Warning(&warning)),
        }
        if observer.cancels() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    observer.notify(Event::DownloadEnded);
    fetched
}
