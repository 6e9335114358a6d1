//! The online classifiers and drift detectors of `smile-bench`, with nothing of files, jobs or
//! reports. That crate re-exports these types, and adds the harness.
//!
//! ```
//! use smile_learn::{Registry, Schema, predicted_class};
//!
//! let mut tree = Registry::builtin().learner("ht(grace_period=50)", &Schema::numeric(1, 2), 1)?;
//! let (mut probabilities, mut correct) = ([0.0; 2], 0);
//! for row in 0..1000 {
//!     let (features, label) = ([f64::from(row % 10)], usize::from(row % 10 >= 5));
//!     tree.predict(&features, &mut probabilities);
//!     correct += u32::from(predicted_class(&probabilities) == label);
//!     tree.learn(&features, label, 1.0);
//! }
//! assert_eq!(correct, 997);
//! # Ok::<(), smile_learn::SpecError>(())
//! ```

mod contract;
mod detector;
mod kernel;
mod learner;
mod method;
mod registry;
mod schema;
mod spec;
#[cfg(test)]
mod tests;

// Whatever is hidden from the documentation is there for `smile-bench` alone, which pins this
// crate's exact version. It may change in any release.
#[doc(hidden)]
pub mod interrupt;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod random;
#[doc(hidden)]
pub mod internal {
    pub use crate::contract::{
        Answers, ChunkLearner, Driver, Grants, LabelBudget, RandomLabels, STATE_FORMAT, TraceColumn,
    };
    pub use crate::learner::smile::history::{Generation, genetic_traces};
    pub use crate::method::Footprint;
    pub use crate::registry::{Identity, Part};
    pub use crate::spec::{Literal, Signature, Value, Vocabulary, did_you_mean};
}

pub use contract::{
    Detector, Learner, Query, RowEvent, Signal, StateReader, StateWriter, Trace, Window,
    predicted_class,
};
pub use method::{Method, Setup};
pub use registry::Registry;
pub use schema::{Block, Feature, Row, Schema};
pub use spec::{Param, Spec, SpecError};
