//! One stream, read as a run would read it.

use super::StreamNames;
use crate::experiment::Design;
use crate::stream::Dataset;
use crate::{Block, Error, Event, Experiment, Observer, Registry, grid};

/// The rows as methods get them.
pub struct Stream(Dataset);

impl Stream {
    /// The one dataset of an experiment that has no methods. It is downloaded if need be.
    pub fn read(experiment: Experiment, observer: &mut dyn Observer) -> Result<Self, Error> {
        let experiment = experiment.method("majority");
        let (options, mut design) =
            (&experiment.options, Design::new(&experiment, &Registry::builtin())?);
        if let files @ 2.. = design.datasets.len() {
            return Err(Error::input(format!("`source` matches {files} files; name one")));
        }
        let cache = options.cache();
        grid::gather_data(&mut design, &cache, observer)?;
        let pool = grid::thread_pool(options.threads, options.wording)?;
        let dataset = pool.install(|| Dataset::load(&design.datasets[0].options, &cache));
        let dataset = dataset.map_err(Error::input)?;
        for warning in dataset.warnings() {
            observer.notify(Event::Warning(&format!("{}: {warning}", design.datasets[0].name)));
        }
        Ok(Self(dataset))
    }

    /// All of them.
    pub fn rows(&self) -> Block<'_> {
        self.0.block(0..self.0.rows())
    }

    /// What the features, categories and classes are called.
    pub fn names(&self) -> StreamNames {
        StreamNames::of(&self.0)
    }

    /// The numbers of rows after which the concept is known to change.
    pub fn change_points(&self) -> &[usize] {
        self.0.change_points()
    }
}
