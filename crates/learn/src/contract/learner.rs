//! What every classifier promises.

use std::any::Any;
use std::io;

use dyn_clone::DynClone;

use super::{Signal, StateReader, StateWriter, Trace};
use crate::Block;

/// An online classifier. Derive `Clone`, and write [`predict`](Self::predict) and
/// [`learn`](Self::learn); the rest is optional.
///
/// The two calls stand apart: other rows may come between them, and a label may never come. The
/// `step` calls are only faster ways to the same bits.
///
/// ```
/// use smile_learn::Learner;
///
/// /// Predicts the label that it saw last.
/// #[derive(Clone)]
/// struct Echo(Option<usize>);
///
/// impl Learner for Echo {
///     fn predict(&self, _features: &[f64], probabilities: &mut [f64]) {
///         probabilities.fill(0.0);
///         if let Some(label) = self.0 {
///             probabilities[label] = 1.0;
///         }
///     }
///
///     fn learn(&mut self, _features: &[f64], label: usize, _weight: f64) {
///         self.0 = Some(label);
///     }
/// }
///
/// let (mut echo, mut probabilities) = (Echo(None), [0.0; 2]);
/// echo.learn(&[0.5], 1, 1.0);
/// echo.predict(&[0.1], &mut probabilities);
/// assert_eq!(probabilities, [0.0, 1.0]);
/// ```
pub trait Learner: DynClone + Any + Send + Sync {
    /// Overwrites `probabilities`, one for each class, with finite values that sum to 1, or with
    /// zeros for no vote. A missing feature is NaN.
    fn predict(&self, features: &[f64], probabilities: &mut [f64]);

    /// [`predict`](Self::predict), for a row that has just arrived and whose label may come later.
    /// A run with late or missing labels calls it, so that a learner can keep what it predicted
    /// until it gets the label. `smile_max` and `context` pass the call on to their members; the
    /// other built-in methods ask theirs with `predict`.
    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        self.predict(features, probabilities);
    }

    /// Learns one row. A row of weight 0 changes nothing.
    fn learn(&mut self, features: &[f64], label: usize, weight: f64);

    /// Predicts a row and then learns it.
    fn step(&mut self, features: &[f64], label: usize, weight: f64, probabilities: &mut [f64]) {
        self.predict(features, probabilities);
        self.learn(features, label, weight);
    }

    /// Steps through the rows in order. `probabilities` takes each row's, one after another.
    fn step_block(&mut self, block: Block<'_>, probabilities: &mut [f64]) {
        step_rows(self, block, probabilities);
    }

    /// The strongest signal of its drift detectors, and its members', since the last call. A run
    /// asks after each row that is learned, and scores the alarms against the known changes. The
    /// default, `None` from the start, is for a learner with no detector. One that has this must
    /// leave [`step_block`](Self::step_block) to the default, which does the asking.
    fn take_alarm(&mut self) -> Option<Signal> {
        None
    }

    /// The memory that the model holds. The default leaves out whatever is on the heap.
    fn model_bytes(&self) -> usize {
        size_of_val(self)
    }

    /// Tables of what the learner did along the stream, which a run asks for after the last row
    /// and stores with the scores. The default is none.
    fn traces(&self) -> Vec<Trace> {
        Vec::new()
    }

    /// Writes the state for a checkpoint. The default is [`io::ErrorKind::Unsupported`], and then
    /// an interrupted job starts again from its first row.
    fn save(&self, _state: &mut StateWriter<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    /// Reads what [`save`](Self::save) wrote, into a new learner of the same spec, schema and seed.
    fn restore(&mut self, _state: &mut StateReader<'_>) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

dyn_clone::clone_trait_object!(Learner);

/// A block, one [`Learner::step`] at a time.
#[inline]
pub(crate) fn step_rows<L: Learner + ?Sized>(
    learner: &mut L,
    block: Block<'_>,
    probabilities: &mut [f64],
) {
    let classes = probabilities.len() / block.len().max(1);
    let outputs = probabilities.chunks_exact_mut(classes.max(1));
    for (at, (row, out)) in block.rows().zip(outputs).enumerate() {
        learner.step(row.features, row.label, row.weight, out);
        block.note_alarm(at, || learner.take_alarm());
    }
}

/// The most probable class. Ties go to the lowest, so no vote at all means class 0.
///
/// ```
/// assert_eq!(smile_learn::predicted_class(&[0.2, 0.4, 0.4]), 1);
/// ```
#[inline]
pub fn predicted_class(probabilities: &[f64]) -> usize {
    let mut best = (0, f64::NEG_INFINITY);
    for (class, &probability) in probabilities.iter().enumerate() {
        best = std::hint::select_unpredictable(probability > best.1, (class, probability), best);
    }
    best.0
}
