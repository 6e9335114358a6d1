//! A synthetic stream as the source of a dataset.

use std::fmt;

use super::registry::{build, generators, parse};
use super::stream::Stream;
use super::suite;
use crate::random::{Rng, derive_seed};
use crate::stream::error::{Place, SourceError};
use crate::stream::fingerprint::Fingerprint;
use crate::stream::spill::SpillBuffer;
use crate::stream::table::{Table, TableInfo};
use crate::stream::{DataError, limits};
use crate::{Spec, parallel};

/// The number of values that are drawn while the earlier ones are stored.
const BATCH_VALUES: usize = 1 << 16;

/// These names always mean the generator. For any other, a file in the data folder wins.
const RESERVED: [&str; 9] =
    ["sea", "hyperplane", "rbf", "agrawal", "led", "sine", "random_tree", "waveform", "chain"];

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Generator {
    /// The name of the generator, or of the suite's stream.
    name: &'static str,
    /// The spec, with each name from the suite replaced by the spec that it stands for.
    spec: Spec,
}

/// What is known of a stream before any row is drawn.
pub(crate) struct Outline {
    pub rows: usize,
    pub features: usize,
    pub classes: usize,
    pub change_points: Vec<usize>,
}

impl Generator {
    pub(crate) fn parse(text: &str) -> Result<Self, DataError> {
        let written = parse(text).map_err(|error| {
            let name = text.split('(').next().unwrap_or_default().trim();
            let Some(spec) = suite::spec(name) else { return DataError::from(error) };
            let message = format!(
                "a named stream takes no parameters; use the option `limit`, or change the spec \
                 that it stands for: {spec}"
            );
            SourceError::new(message).in_source(name)
        })?;
        let name = written.name();
        if !written.parts().iter().any(|part| suite::NAMES.contains(&part.name())) {
            return Ok(Self { name, spec: written });
        }
        // The error drops its span, which would point into text that the user did not write.
        let spec = parse(&suite::expand(&written.brief()));
        Ok(Self {
            name,
            spec: spec.map_err(|error| SourceError::new(error.to_string()).in_source(name))?,
        })
    }

    /// The names of the suite's streams, followed by those of the generators.
    pub(in crate::stream) fn names() -> impl Iterator<Item = &'static str> {
        suite::NAMES.into_iter().chain(generators().map(|known| known.name))
    }

    /// Whether a word means a generator only if the data folder has no file of that name.
    pub(in crate::stream) fn yields_to_a_file(word: &str) -> bool {
        !RESERVED.contains(&word) && Self::names().any(|name| name == word)
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// The spec with only the parameters that were given.
    pub(crate) fn brief(&self) -> String {
        self.spec.brief()
    }

    /// Returns this generator with `change` applied to every seed in its spec.
    pub(in crate::stream) fn reseeded(&self, change: &dyn Fn(u64) -> u64) -> Self {
        Self { name: self.name, spec: self.spec.with_integers("seed", change) }
    }

    pub(crate) fn outline(&self) -> Outline {
        let Stream { columns, classes, rows, change_points, .. } = build(&self.spec);
        Outline { rows, features: columns.len(), classes, change_points }
    }

    /// The first `limit` rows of the stream. If nothing will change them, they are final, and are
    /// hashed while the next ones are drawn.
    pub(in crate::stream) fn table(
        &self,
        limit: usize,
        is_final: bool,
    ) -> Result<Table, SourceError> {
        let Stream { columns, classes, rows, change_points, change_widths, mut concept } =
            build(&self.spec);
        let rows = rows.min(limit);
        limits::check_values(rows, columns.len())?;
        let mut rng = Rng::new(derive_seed(self.spec.integer("seed") as u64, 0));
        let mut values = SpillBuffer::new();
        let mut labels = SpillBuffer::new();
        let mut fingerprint = is_final.then(|| Fingerprint::new(rows, &columns, classes));
        let (width, batch_rows) = (columns.len(), BATCH_VALUES.div_ceil(columns.len()));
        let (mut batch, mut drawn) = (Vec::new(), Vec::new());
        // The last turn draws nothing, and only stores.
        for first in (0..rows).step_by(batch_rows).chain([rows]) {
            batch.resize(batch_rows.min(rows - first) * width, 0.0);
            let draw = || {
                for (row, features) in (first..).zip(batch.chunks_exact_mut(width)) {
                    let label = concept.draw(row, &mut rng, features);
                    let label = label.map_err(|error| error.at(Place::Row(row as u64 + 1)))?;
                    concept.advance();
                    labels.extend(&[label as u32])?;
                }
                Ok(())
            };
            let store = || {
                if let Some(fingerprint) = &mut fingerprint {
                    fingerprint.add(&drawn);
                }
                values.extend(&drawn)
            };
            let (drew, stored) = parallel::join(draw, store);
            stored.and(drew)?;
            std::mem::swap(&mut batch, &mut drawn);
        }
        let mut info =
            TableInfo { fingerprint, change_points, change_widths, ..TableInfo::default() };
        info.form.format = "generator";
        Ok(Table {
            values: values.finish()?,
            labels: labels.finish()?,
            columns,
            target: "class".to_owned(),
            classes: (0..classes).map(|class| class.to_string()).collect(),
            info,
        })
    }
}

/// Stored results identify a generator by this text, so a new parameter must not change it.
impl fmt::Display for Generator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spec.without_implied().fmt(out)
    }
}
