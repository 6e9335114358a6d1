//! What learners and detectors promise, and what passes through those promises.

mod alarm;
mod checked;
mod detector;
mod late;
mod learner;
mod state;
mod trace;

pub use alarm::listen;
pub(crate) use checked::Checked;
pub use detector::{Detector, Signal, Window};
pub use late::Interleaver;
pub(crate) use learner::step_rows;
pub use learner::{Learner, predicted_class};
pub(crate) use state::save_with_serde;
pub use state::{STATE_FORMAT, StateReader, StateWriter};
pub use trace::{Trace, TraceColumn};
