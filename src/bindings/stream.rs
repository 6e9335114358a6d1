//! One stream, read as a run would read it.

use super::StreamNames;
use crate::stream::Dataset;
use crate::{Block, Error, Event, Experiment, Observer, exec, planner};

/// The rows as methods get them.
pub struct Stream(Dataset);

impl Stream {
    /// Reads the one dataset of an experiment that has no methods. It is downloaded if need be.
    pub fn read(experiment: &Experiment, observer: &mut dyn Observer) -> Result<Self, Error> {
        let pool = exec::thread_pool(None, experiment.options.wording)?;
        let (name, dataset) = planner::read_single_dataset(experiment, &pool, observer)?;
        let dataset = dataset.settled().map_err(Error::input)?;
        for warning in dataset.warnings() {
            observer.notify(Event::Warning(&format!("{name}: {warning}")));
        }
        Ok(Self(dataset))
    }

    /// All the stream's rows.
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
