//! Generators one after another, with abrupt, gradual or recurring drift between them.

use std::collections::BTreeMap;

use smile_learn::internal::Signature;

use super::params::seed;
use super::stream::{Concept, Stream, nominal_column, numeric_columns};
use crate::random::Rng;
use crate::stream::ColumnMetadata;
use crate::stream::error::SourceError;
use crate::{Param, Spec};

const MAX_STRETCHES: usize = 10_000;

pub(super) fn signature() -> Signature {
    let params = vec![
        Param::nested("parts", "", "The generators in turn; each lasts for its own `rows`.")
            .list(1..=100),
        Param::choice(
            "drift",
            &["abrupt", "gradual", "sigmoid"],
            "Abrupt drift, or the rows of two parts mix, in shares that follow a line or a sigmoid.",
        ),
        Param::integer(
            "width",
            1000,
            1..=1_000_000_000,
            "The rows over which a gradual drift lasts; a sigmoid one lasts twice as many.",
        ),
        Param::integer(
            "cycles",
            1,
            1..=1000,
            "How often the parts come round; above 1 the drift recurs.",
        ),
        seed(),
    ];
    Signature::new("chain", "Any generators in turn, with a change point between each two.", params)
        .with_check(|spec| {
            if stretches(spec) > MAX_STRETCHES {
                return Err(format!("parts × cycles may be {MAX_STRETCHES}; lower one of them"));
            }
            Ok(())
        })
}

fn stretches(spec: &Spec) -> usize {
    match spec.name() {
        "chain" => {
            let parts = spec.nested_list("parts").into_iter();
            spec.integer("cycles") * parts.map(stretches).sum::<usize>()
        }
        "imbalance" => stretches(spec.nested("source")),
        _ => 1,
    }
}

/// How one part gives way to the next.
#[derive(Clone, Copy)]
enum Drift {
    /// An abrupt drift has the width 0.
    Linear {
        width: usize,
    },
    Sigmoid {
        width: usize,
    },
}

impl Drift {
    fn new(spec: &Spec) -> Self {
        let width = spec.integer("width");
        match spec.choice("drift") {
            "gradual" => Self::Linear { width },
            "sigmoid" => Self::Sigmoid { width },
            _ => Self::Linear { width: 0 },
        }
    }

    /// The length of a change in rows. A sigmoid never ends, and is counted from 2% to 98%.
    fn rows(self) -> usize {
        match self {
            Self::Linear { width } => width,
            Self::Sigmoid { width } => 2 * width,
        }
    }

    /// Adds noise to a row's position; the row then comes from the part at that position. The
    /// noise's distribution function is the next part's share of the rows around a change point, so
    /// one random number serves every change point.
    fn jittered(self, row: usize, uniform: f64) -> usize {
        let position = match self {
            Self::Linear { width } => row as f64 + 0.5 + (uniform - 0.5) * width as f64,
            // The sigmoid counts rows from 1, and reaches a half on the last row before the change.
            Self::Sigmoid { width } => {
                row as f64 + 1.0 + libm::log(uniform / (1.0 - uniform)) * width as f64 / 4.0
            }
        };
        position as usize
    }
}

struct Chain {
    parts: Vec<Stream>,
    /// For each part, where its columns are among the chain's.
    places: Vec<Vec<usize>>,
    /// The first row of each stretch.
    starts: Vec<usize>,
    drift: Drift,
    /// The part that drew the latest row.
    current: usize,
    /// A buffer for one row, with the columns in its part's order.
    own: Vec<f64>,
}

impl Concept for Chain {
    fn draw(
        &mut self,
        row: usize,
        rng: &mut Rng,
        features: &mut [f64],
    ) -> Result<usize, SourceError> {
        let jittered = self.drift.jittered(row, rng.uniform());
        let stretch = self.starts.partition_point(|&start| start <= jittered) - 1;
        self.current = stretch % self.parts.len();
        let part = &mut self.parts[self.current];
        let places = &self.places[self.current];
        let own = &mut self.own[..places.len()];
        let label = part.concept.draw(row.saturating_sub(self.starts[stretch]), rng, own)?;
        features.fill(f64::NAN);
        for (&place, value) in places.iter().zip(own) {
            features[place] = *value;
        }
        Ok(label)
    }

    fn advance(&mut self) {
        self.parts[self.current].concept.advance();
    }
}

pub(super) fn build(spec: &Spec, build_part: fn(&Spec) -> Stream) -> Stream {
    let parts: Vec<Stream> = spec.nested_list("parts").into_iter().map(build_part).collect();
    let columns = shared_columns(&parts);
    let places: Vec<Vec<usize>> =
        parts.iter().map(|part| places(&part.columns, &columns)).collect();
    let mut starts = Vec::new();
    let mut change_points = Vec::new();
    let mut rows = 0;
    let drift = Drift::new(spec);
    let width = drift.rows();
    let mut change_widths = BTreeMap::new();
    for part in parts.iter().cycle().take(parts.len() * spec.integer("cycles")) {
        starts.push(rows);
        if rows > 0 {
            change_points.push(rows);
            if width > 0 {
                change_widths.insert(rows, width);
            }
        }
        change_points.extend(part.change_points.iter().map(|point| rows + point));
        change_widths.extend(part.change_widths.iter().map(|(point, &own)| (rows + point, own)));
        rows += part.rows;
    }
    let classes = parts.iter().map(|part| part.classes).max().unwrap_or(0);
    let chain = Chain { parts, places, starts, drift, current: 0, own: vec![0.0; columns.len()] };
    Stream { columns, classes, rows, change_points, change_widths, concept: Box::new(chain) }
}

/// The chain's columns. If the parts' columns differ, there are enough numeric and nominal ones for
/// every part.
fn shared_columns(parts: &[Stream]) -> Vec<ColumnMetadata> {
    if parts.iter().all(|part| part.columns == parts[0].columns) {
        return parts[0].columns.clone();
    }
    let mut numeric = 0;
    let mut categories = Vec::new();
    for part in parts {
        let (numbers, nominal): (Vec<_>, Vec<_>) =
            part.columns.iter().partition(|c| c.is_numeric());
        numeric = numeric.max(numbers.len());
        categories.resize(categories.len().max(nominal.len()), 0);
        for (most, column) in categories.iter_mut().zip(nominal) {
            *most = column.categories.len().max(*most);
        }
    }
    let nominal =
        (1..).zip(categories).map(|(number, count)| nominal_column(format!("n{number}"), count));
    numeric_columns(numeric).into_iter().chain(nominal).collect()
}

/// Maps each of a part's columns to the next free shared column of its kind.
fn places(own: &[ColumnMetadata], shared: &[ColumnMetadata]) -> Vec<usize> {
    let of_kind = |numeric| (0..shared.len()).filter(move |&at| shared[at].is_numeric() == numeric);
    let mut free = [false, true].map(of_kind);
    own.iter().filter_map(|column| free[usize::from(column.is_numeric())].next()).collect()
}
