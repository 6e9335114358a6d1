//! Seeded synthetic streams whose drift is known.
//!
//! A generator's `seed` gives two independent sequences: one fixes its concept, the other draws
//! its rows. So a chain can draw rows for all of its parts without repeating any.

mod agrawal;
mod chain;
mod hyperplane;
mod led;
mod random_tree;
mod rbf;
mod sea;
mod sine;
mod waveform;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::error::Fault;
use super::spool::Spool;
use super::table::{Notes, Table};
use super::{ColumnFacts, limits};
use crate::random::{Rng, derive_seed};
use crate::spec::{Param, Signature, Spec, SpecError, Vocabulary};

type Build = fn(&Spec) -> Stream;

static GENERATORS: LazyLock<[(Signature, Build); 9]> = LazyLock::new(|| {
    [
        (sea::signature(), sea::build as Build),
        (hyperplane::signature(), hyperplane::build),
        (rbf::signature(), rbf::build),
        (agrawal::signature(), agrawal::build),
        (led::signature(), led::build),
        (sine::signature(), sine::build),
        (random_tree::signature(), random_tree::build),
        (waveform::signature(), waveform::build),
        (chain::signature(), chain::build),
    ]
});

pub(crate) fn generators() -> impl Iterator<Item = &'static Signature> {
    GENERATORS.iter().map(|(signature, _)| signature)
}

pub(super) fn parse(text: &str) -> Result<Spec, SpecError> {
    Vocabulary { noun: "generator", signatures: generators().collect() }.parse(text)
}

/// The first `limit` rows of the stream.
pub(super) fn table(spec: &Spec, limit: usize) -> Result<Table, Fault> {
    let Stream { columns, classes, rows, change_points, mut draw } = build(spec);
    let rows = rows.min(limit);
    limits::check_values(rows, columns.len())?;
    let mut rng = Rng::new(derive_seed(spec.integer("seed") as u64, 0));
    let (mut values, mut labels) = (Spool::new(), Spool::new());
    let mut features = vec![0.0; columns.len()];
    for row in 0..rows {
        let label = draw(row, &mut rng, &mut features);
        values.extend(&features)?;
        labels.extend(&[label as u32])?;
    }
    let mut notes = Notes { change_points, ..Notes::default() };
    notes.form.format = "generator";
    Ok(Table {
        values: values.finish()?,
        labels: labels.finish()?,
        columns,
        target: "class".to_owned(),
        classes: (0..classes).map(|class| class.to_string()).collect(),
        notes,
    })
}

fn build(spec: &Spec) -> Stream {
    let generator = GENERATORS.iter().find(|(signature, _)| signature.name == spec.name());
    generator.expect("a generator's spec comes from `parse`").1(spec)
}

/// Fills in the features of the row at a position, and returns its class.
type Draw = Box<dyn FnMut(usize, &mut Rng, &mut [f64]) -> usize>;

struct Stream {
    columns: Vec<ColumnFacts>,
    classes: usize,
    rows: usize,
    change_points: Vec<usize>,
    draw: Draw,
}

impl Stream {
    fn new(
        spec: &Spec,
        columns: Vec<ColumnFacts>,
        classes: usize,
        draw: impl FnMut(usize, &mut Rng, &mut [f64]) -> usize + 'static,
    ) -> Self {
        let rows = spec.integer("rows");
        Self { columns, classes, rows, change_points: Vec::new(), draw: Box::new(draw) }
    }

    /// A stream of two classes in equal stretches, one for each of the spec's `functions`.
    /// `draw` is given the function, and `noise` flips its answer.
    fn in_stretches(
        spec: &Spec,
        columns: Vec<ColumnFacts>,
        draw: impl Fn(usize, &mut Rng, &mut [f64]) -> bool + 'static,
    ) -> Self {
        let (functions, noise) = (spec.integers("functions"), spec.real("noise"));
        let (rows, count) = (spec.integer("rows"), functions.len());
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

/// A signature with the parameters that every generator has around its own.
fn signature(name: &'static str, summary: &'static str, own: Vec<Param>) -> Signature {
    let rows = Param::integer("rows", 100_000, 1..=limits::VALUES, "The number of rows.");
    Signature::new(name, summary, [vec![rows], own, vec![seed()]].concat())
}

fn seed() -> Param {
    Param::integer("seed", 1, 0..=u64::from(u32::MAX), "Fixes the concept and the rows.")
}

fn functions(default: &str, range: RangeInclusive<u64>, help: &'static str) -> Param {
    Param::integer("functions", 1, range, help).list(1..=100).default(default)
}

fn label_noise(default: f64) -> Param {
    Param::real("noise", default, 0.0..=1.0, "The share of labels that are flipped.")
}

fn class_count(default: u64) -> Param {
    Param::integer("classes", default, 2..=limits::CLASSES as u64, "The number of classes.")
}

fn feature_count(default: u64) -> Param {
    Param::integer("features", default, 1..=10_000, "The number of numeric features.")
}

fn concept_rng(spec: &Spec) -> Rng {
    Rng::new(derive_seed(spec.integer("seed") as u64, 1))
}

fn numeric_columns(count: usize) -> Vec<ColumnFacts> {
    (1..=count).map(|number| ColumnFacts::new(format!("x{number}"), Vec::new())).collect()
}

/// The names are texts, and sort as their numbers do, so a CSV file reads back the same.
fn nominal_column(name: impl Into<String>, categories: usize) -> ColumnFacts {
    let digits = (categories - 1).to_string().len();
    ColumnFacts::new(name, (0..categories).map(|value| format!("v{value:0digits$}")).collect())
}

/// Standard normals by the polar method, which gives two for one logarithm and needs no cosine.
fn fill_normal(rng: &mut Rng, values: &mut [f64]) {
    for pair in values.chunks_mut(2) {
        let (point, square) = loop {
            let point = [(); 2].map(|()| 2.0 * rng.uniform() - 1.0);
            let square = point[0] * point[0] + point[1] * point[1];
            if square > 0.0 && square < 1.0 {
                break (point, square);
            }
        };
        let stretch = (-2.0 * libm::log(square) / square).sqrt();
        pair.iter_mut().zip(point).for_each(|(value, coordinate)| *value = coordinate * stretch);
    }
}

#[cfg(test)]
mod tests;
