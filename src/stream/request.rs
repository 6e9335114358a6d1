//! A source, with all that is done to its rows.

use super::inject::Variation;
use super::{DatasetOptions, Source};
use crate::random::derive_seed;
use crate::setting::Count;

/// All that decides which rows the learners see.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StreamRequest {
    pub source: Source,
    pub options: DatasetOptions,
}

impl StreamRequest {
    pub(crate) fn new(source: Source) -> Self {
        Self { source, options: DatasetOptions::default() }
    }

    /// The source, and any file of its labels.
    pub(crate) fn sources(&self) -> impl Iterator<Item = Source> {
        let labels = self.options.reading.labels.clone().map(Source::of_path);
        [self.source.clone()].into_iter().chain(labels)
    }

    /// Whether a seed decides the rows or their order.
    pub(crate) fn is_seeded(&self) -> bool {
        matches!(self.source, Source::Generator(_)) || self.options.shuffle.is_some()
    }

    /// The stream that `vary` gives to one of a run's seeds. Each seed in the request is replaced
    /// by one that follows from it and the run's, so parts of a chain that shared a concept still do.
    pub(crate) fn varied(&self, run_seed: u64) -> Self {
        // A generator's seed has 32 bits.
        let varied = &|own: u64| derive_seed(derive_seed(own, u64::MAX - 2), run_seed) >> 32;
        let source = match &self.source {
            Source::Generator(generator) => Source::Generator(generator.reseeded(varied)),
            other => other.clone(),
        };
        let shuffle = self.options.shuffle.map(|Count(seed)| Count(varied(seed)));
        let has_own_rows = matches!(source, Source::Generator(_));
        let variation = self.options.inject.as_ref().map(|_| Variation { run_seed, has_own_rows });
        Self { source, options: DatasetOptions { shuffle, variation, ..self.options.clone() } }
    }

    /// A text that two requests share only if they give the same stream.
    pub(crate) fn key(&self) -> String {
        match &self.source {
            Source::Generator(generator) => format!("{generator} {:?}", self.options),
            other => format!("{other:?} {:?}", self.options),
        }
    }
}
