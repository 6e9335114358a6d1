//! A source, with all that is done to its rows.

use super::{Reading, Scale, Source};
use crate::random::derive_seed;

/// All that decides which rows the learners see.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct DatasetOptions {
    pub source: Source,
    /// `None` is the source's default.
    pub scale: Option<Scale>,
    /// Keeps the first so many labelled rows, before anything else.
    pub limit: Option<usize>,
    /// The seed of a random order for the rows that are kept.
    pub shuffle: Option<u64>,
    pub reading: Reading,
}

impl DatasetOptions {
    pub(crate) fn new(source: Source) -> Self {
        Self { source, scale: None, limit: None, shuffle: None, reading: Reading::default() }
    }

    /// The source, and any file of its labels.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source> {
        let labels = self.reading.labels.clone().map(Source::of_path);
        [self.source.clone()].into_iter().chain(labels)
    }

    /// Whether a seed has a say in the rows or in their order.
    pub(crate) fn is_seeded(&self) -> bool {
        matches!(self.source, Source::Generator(_)) || self.shuffle.is_some()
    }

    /// The stream of one of a run's seeds. Every seed in it follows from its own and the run's, so
    /// the parts of a chain that share a concept still do.
    pub(crate) fn varied(&self, run_seed: u64) -> Self {
        // A generator's seed has 32 bits.
        let varied = &|own: u64| derive_seed(derive_seed(own, u64::MAX - 2), run_seed) >> 32;
        let source = match &self.source {
            Source::Generator(generator) => Source::Generator(generator.reseeded(varied)),
            other => other.clone(),
        };
        Self { source, shuffle: self.shuffle.map(varied), ..self.clone() }
    }

    /// A text that two options share only if they give the same stream.
    pub(crate) fn key(&self) -> String {
        let Self { source, scale, limit, shuffle, reading } = self;
        let source = match source {
            Source::Generator(generator) => generator.to_string(),
            other => format!("{other:?}"),
        };
        format!("{:?}", (source, scale, limit, shuffle, reading))
    }
}
