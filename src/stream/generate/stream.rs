//! The stream that a generator builds, and the helpers that several generators share.

use std::collections::BTreeMap;

use crate::Spec;
use crate::random::{Rng, derive_seed};
use crate::stream::ColumnMetadata;
use crate::stream::error::SourceError;

/// The distribution of a stream's rows. Only `advance` makes it drift, so a drawn row can be
/// rejected.
pub(super) trait Concept: Send {
    /// Fills in the features of a row at a position, and returns its class.
    fn draw(
        &mut self,
        row: usize,
        rng: &mut Rng,
        features: &mut [f64],
    ) -> Result<usize, SourceError>;

    /// Keeps the row that was drawn last, and moves on to the next.
    fn advance(&mut self);
}

/// A concept that depends on the position alone.
struct Stateless<F>(F);

impl<F: Fn(usize, &mut Rng, &mut [f64]) -> usize + Send> Concept for Stateless<F> {
    fn draw(
        &mut self,
        row: usize,
        rng: &mut Rng,
        features: &mut [f64],
    ) -> Result<usize, SourceError> {
        Ok(self.0(row, rng, features))
    }

    fn advance(&mut self) {}
}

pub(super) struct Stream {
    pub columns: Vec<ColumnMetadata>,
    pub classes: usize,
    pub rows: usize,
    pub change_points: Vec<usize>,
    /// The length in rows of each gradual change, keyed by its change point.
    pub change_widths: BTreeMap<usize, usize>,
    pub concept: Box<dyn Concept>,
}

impl Stream {
    pub(super) fn new(
        spec: &Spec,
        columns: Vec<ColumnMetadata>,
        classes: usize,
        draw: impl Fn(usize, &mut Rng, &mut [f64]) -> usize + Send + 'static,
    ) -> Self {
        Self::of_concept(spec, columns, classes, Stateless(draw))
    }

    pub(super) fn of_concept(
        spec: &Spec,
        columns: Vec<ColumnMetadata>,
        classes: usize,
        concept: impl Concept + 'static,
    ) -> Self {
        Self {
            columns,
            classes,
            rows: spec.integer("rows"),
            change_points: Vec::new(),
            change_widths: BTreeMap::new(),
            concept: Box::new(concept),
        }
    }

    /// Builds a binary stream of equal stretches, one for each of the spec's `functions`. `draw`
    /// gets the stretch's function and returns the class, which is flipped with probability
    /// `noise`.
    pub(super) fn in_stretches(
        spec: &Spec,
        columns: Vec<ColumnMetadata>,
        draw: impl Fn(usize, &mut Rng, &mut [f64]) -> bool + Send + 'static,
    ) -> Self {
        let functions = spec.integers("functions");
        let noise = spec.real("noise");
        let rows = spec.integer("rows");
        let count = functions.len();
        let starts: Vec<usize> = (1..count).map(|stretch| stretch * rows / count).collect();
        let changes =
            starts.iter().zip(functions.windows(2)).filter(|(_, pair)| pair[0] != pair[1]);
        let mut change_points: Vec<usize> = changes.map(|(&start, _)| start).collect();
        change_points.retain(|&point| point > 0);
        change_points.dedup();
        let stream = Self::new(spec, columns, 2, move |row, rng, features| {
            let function = functions[starts.partition_point(|&start| start <= row)];
            usize::from(draw(function, rng, features) != rng.chance(noise))
        });
        Self { change_points, ..stream }
    }
}

pub(super) fn concept_rng(spec: &Spec) -> Rng {
    Rng::new(derive_seed(spec.integer("seed") as u64, 1))
}

pub(super) fn numeric_columns(count: usize) -> Vec<ColumnMetadata> {
    (1..=count).map(|number| ColumnMetadata::new(format!("x{number}"), Vec::new())).collect()
}

/// A nominal column whose category names sort as their numbers do, so that a CSV file reads back
/// the same.
pub(super) fn nominal_column(name: impl Into<String>, categories: usize) -> ColumnMetadata {
    let digits = (categories - 1).to_string().len();
    ColumnMetadata::new(name, (0..categories).map(|value| format!("v{value:0digits$}")).collect())
}

/// Draws standard normal values by the polar method, which needs one logarithm for two values and
/// no cosine.
pub(super) fn fill_normal(rng: &mut Rng, values: &mut [f64]) {
    const PAIRS: usize = 32;
    for values in values.chunks_mut(2 * PAIRS) {
        let (mut points, mut squares) = ([[0.0; 2]; PAIRS], [0.0; PAIRS]);
        let (wanted, mut found) = (values.len().div_ceil(2), 0);
        // A point outside the circle is overwritten, which leaves no branch to mispredict.
        while found < wanted {
            let point = [(); 2].map(|()| 2.0 * rng.uniform() - 1.0);
            let square = point[0] * point[0] + point[1] * point[1];
            (points[found], squares[found]) = (point, square);
            found += usize::from((square > 0.0) & (square < 1.0));
        }
        // The logarithms come first, so that the compiler can vectorise the rest.
        let mut logarithms = [0.0; PAIRS];
        for (logarithm, &square) in logarithms.iter_mut().zip(&squares[..wanted]) {
            *logarithm = libm::log(square);
        }
        for ((point, logarithm), square) in points[..wanted].iter_mut().zip(logarithms).zip(squares)
        {
            let stretch = (-2.0 * logarithm / square).sqrt();
            *point = point.map(|coordinate| coordinate * stretch);
        }
        values.copy_from_slice(&points.as_flattened()[..values.len()]);
    }
}
