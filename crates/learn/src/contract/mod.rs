//! The traits of learners and detectors, the values that pass through them, and the loop that
//! calls a learner.

mod alarm;
mod checked;
mod chunk;
mod detector;
mod driver;
mod event;
mod learner;
mod query;
mod state;
mod trace;
mod votes;
mod wrapper;

#[cfg(test)]
pub(crate) use alarm::listen;
pub(crate) use checked::Checked;
pub use chunk::ChunkLearner;
pub use detector::{Detector, Signal, Window};
pub use driver::{Answers, Driver, Grants, LabelBudget, RandomLabels};
pub(crate) use driver::{Calls, Schedule, ScheduleLearner};
pub use event::RowEvent;
pub use learner::Learner;
pub(crate) use learner::{step_rows, still_errs};
pub use query::Query;
pub(crate) use state::save_with_serde;
pub use state::{STATE_FORMAT, StateReader, StateWriter};
pub use trace::{Trace, TraceColumn};
pub use votes::predicted_class;
pub(crate) use votes::{Margin, Vote, vote_on_rows};
pub(crate) use wrapper::{Wrapped, Wrapper};
