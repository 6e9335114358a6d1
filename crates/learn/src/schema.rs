//! The shape of a stream and a view of its rows: all that streams and learners share.

use std::ops::Range;
use std::sync::atomic::AtomicU8;

use serde::{Deserialize, Serialize};

use crate::interrupt;

/// How to read one column of a row. In either kind, NaN is a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Feature {
    /// A real number.
    Numeric,
    /// One of so many categories, numbered from 0.
    Nominal(usize),
}

/// The features and the number of classes of a stream, known before its first row.
///
/// ```
/// use smile_learn::{Feature, Schema};
///
/// let schema = Schema::new(vec![Feature::Numeric, Feature::Nominal(3)], 2);
/// assert_eq!((schema.width(), schema.classes()), (2, 2));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schema {
    features: Vec<Feature>,
    classes: usize,
}

impl Schema {
    /// A stream with these features, whose labels are `0..classes`.
    ///
    /// # Panics
    ///
    /// If there is no feature or no class.
    pub fn new(features: Vec<Feature>, classes: usize) -> Self {
        assert!(!features.is_empty() && classes > 0, "a schema needs a feature and a class");
        Self { features, classes }
    }

    /// A stream of `width` numeric features. It panics as [`Schema::new`] does.
    pub fn numeric(width: usize, classes: usize) -> Self {
        Self::new(vec![Feature::Numeric; width], classes)
    }

    /// The kind of each feature, in row order.
    #[inline]
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    pub(crate) fn numeric_positions(&self) -> impl Iterator<Item = usize> {
        (0..self.width()).filter(|&at| self.features[at] == Feature::Numeric)
    }

    /// The number of features in a row.
    #[inline]
    pub fn width(&self) -> usize {
        self.features.len()
    }

    /// The number of classes.
    #[inline]
    pub fn classes(&self) -> usize {
        self.classes
    }
}

/// Consecutive labelled rows, stored one after another.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    features: &'a [f64],
    width: usize,
    labels: &'a [u32],
    weights: Option<&'a [f64]>,
    /// For each row, the place for the alarms that learning it raises.
    alarms: Option<&'a [AtomicU8]>,
    /// Whether every feature of these rows, and of all the stream's others, lies in [0, 1].
    is_within_unit: bool,
}

/// One row of a [`Block`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Row<'a> {
    /// The feature values.
    pub features: &'a [f64],
    /// The class number.
    pub label: usize,
    /// How much the row counts when it is learned.
    pub weight: f64,
}

impl<'a> Block<'a> {
    /// Rows of `width` features each, all of weight 1.
    ///
    /// # Panics
    ///
    /// If `features` does not hold exactly one row for each label.
    pub fn new(features: &'a [f64], width: usize, labels: &'a [u32]) -> Self {
        assert!(width > 0 && features.len() == width * labels.len(), "one row for each label");
        Self { features, width, labels, weights: None, alarms: None, is_within_unit: false }
    }

    /// Gives each row a weight.
    #[doc(hidden)]
    pub fn with_weights(self, weights: &'a [f64]) -> Self {
        assert_eq!(weights.len(), self.len(), "one weight for each row");
        Self { weights: Some(weights), ..self }
    }

    /// Replaces the features, and keeps the labels and weights.
    pub(crate) fn with_features(self, features: &'a [f64], width: usize) -> Self {
        Self {
            weights: self.weights,
            alarms: self.alarms,
            ..Self::new(features, width, self.labels)
        }
    }

    /// Promises that no feature in the whole stream is missing or outside [0, 1], which saves a
    /// learner from checking.
    pub(crate) fn within_unit(self, is_within_unit: bool) -> Self {
        Self { is_within_unit, ..self }
    }

    pub(crate) fn is_within_unit(&self) -> bool {
        self.is_within_unit
    }

    pub(crate) fn with_alarms(self, alarms: Option<&'a [AtomicU8]>) -> Self {
        Self { alarms, ..self }
    }

    #[inline]
    pub(crate) fn alarms(&self) -> Option<&'a [AtomicU8]> {
        self.alarms
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.labels.len()
    }

    /// Whether there is no row.
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty()
    }

    /// The rows in order.
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'a>> + use<'a> {
        let block = *self;
        (0..self.len()).map(move |at| block.row(at))
    }

    #[inline]
    pub(crate) fn row(&self, at: usize) -> Row<'a> {
        // Nearly every loop over rows comes through here.
        interrupt::check_cancelled();
        Row {
            features: &self.features[at * self.width..][..self.width],
            label: self.labels[at] as usize,
            weight: self.weight(at),
        }
    }

    #[inline]
    pub(crate) fn weight(&self, at: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[at])
    }

    #[doc(hidden)]
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    #[doc(hidden)]
    #[inline]
    pub fn features(&self) -> &'a [f64] {
        self.features
    }

    #[doc(hidden)]
    #[inline]
    pub fn labels(&self) -> &'a [u32] {
        self.labels
    }

    #[doc(hidden)]
    #[inline]
    pub fn slice(&self, rows: Range<usize>) -> Self {
        Self {
            features: &self.features[rows.start * self.width..rows.end * self.width],
            width: self.width,
            labels: &self.labels[rows.clone()],
            weights: self.weights.map(|weights| &weights[rows.clone()]),
            alarms: self.alarms.map(|alarms| &alarms[rows]),
            is_within_unit: self.is_within_unit,
        }
    }

    /// Splits the block into pieces of at most `rows` rows.
    #[doc(hidden)]
    pub fn pieces(self, rows: usize) -> impl Iterator<Item = Self> {
        let len = self.len();
        (0..len).step_by(rows).map(move |start| self.slice(start..len.min(start + rows)))
    }
}
