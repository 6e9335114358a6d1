//! What every classifier promises.

use std::any::Any;
use std::io;

use dyn_clone::DynClone;

use super::{
    ChunkLearner, Query, RowEvent, ScheduleLearner, Signal, StateReader, StateWriter, Trace, Vote,
    predicted_class,
};
use crate::kernel::with_scratch;
use crate::{Block, Row};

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

    /// Sees each row once, when it arrives and before its prediction. This is how a learner learns
    /// from rows with no label, or watches the features for drift. Its method has to declare it
    /// with [`Method::observes`](crate::Method::observes).
    fn observe(&mut self, _features: &[f64]) {}

    /// Observes and predicts a row that has just arrived. A run with late or missing labels calls
    /// it once for each row, so that a learner can keep what it needs until the label comes. Every
    /// built-in wrapper and ensemble passes the call on to its members.
    fn predict_on_arrival(&mut self, features: &[f64], probabilities: &mut [f64]) {
        self.observe(features);
        self.predict(features, probabilities);
    }

    /// Answers whether the learner wants the label of the row that it has just predicted. A run
    /// with a label budget asks the outermost learner alone. The default is `None`, for a learner
    /// that cannot ask and so gets random labels.
    fn query(&mut self, _query: Query<'_>) -> Option<bool> {
        None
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

    /// Steps through a row, and tells whether the learner then still gets it wrong. The caller
    /// turns the `scores` into probabilities.
    #[doc(hidden)]
    fn step_and_recheck(&mut self, row: Row<'_>, scores: &mut [f64]) -> (Vote, bool) {
        self.step(row.features, row.label, row.weight, scores);
        (Vote::Probabilities, still_errs(self, row, scores.len()))
    }

    /// Says which row the following calls are for, until the next announcement. A run with late or
    /// missing labels announces each row before [`predict_on_arrival`](Self::predict_on_arrival),
    /// and each label before [`learn`](Self::learn), so a label finds its row by the row's number.
    /// A method that [observes](crate::Method::observes) hears of its rows in every run. The
    /// default tells the members.
    fn announce(&mut self, event: RowEvent) {
        self.visit_members(&mut |member| member.announce(event));
    }

    /// Calls `visit` with each learner that this one holds. A wrapper or an ensemble that has this
    /// function needs neither [`announce`](Self::announce) nor [`take_alarm`](Self::take_alarm).
    fn visit_members(&mut self, _visit: &mut dyn FnMut(&mut dyn Learner)) {}

    /// Whether the learner needs `predict_on_arrival` even for a row on which it has no say.
    #[doc(hidden)]
    fn uses_arrivals(&mut self) -> bool {
        let mut is_used = false;
        self.visit_members(&mut |member| is_used = is_used || member.uses_arrivals());
        is_used
    }

    /// Returns the learner's own calls for a whole chunk, if it has any.
    #[doc(hidden)]
    fn as_chunk_learner(&mut self) -> Option<&mut dyn ChunkLearner> {
        None
    }

    /// Returns the learner's own way through a schedule of late labels, if it has one.
    #[doc(hidden)]
    fn as_schedule_learner(&mut self) -> Option<&mut dyn ScheduleLearner> {
        None
    }

    /// Takes the strongest signal of the learner's drift detectors since the last call. A run asks
    /// after each row, and scores the alarms against the known changes. A learner
    /// with no detector returns `None` from the start, and the default asks the members. A learner
    /// with alarms must leave [`step_block`](Self::step_block) to the default, which asks.
    fn take_alarm(&mut self) -> Option<Signal> {
        let mut strongest = None;
        self.visit_members(&mut |member| strongest = strongest.max(member.take_alarm()));
        strongest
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

/// Takes a learner through a block, one [`Learner::step`] at a time.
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

/// Whether a learner gets wrong a row that it has just learned.
pub(crate) fn still_errs<L: Learner + ?Sized>(learner: &L, row: Row<'_>, classes: usize) -> bool {
    with_scratch(classes, |vote| {
        learner.predict(row.features, vote);
        predicted_class(vote) != row.label
    })
}
