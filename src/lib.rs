//! A fast, parallel benchmarking harness for data-stream classifiers.
//!
//! Most people use the `smile` command. The library is for two more things:
//!
//! - **Benchmarking your own method.** Implement [`Learner`], describe it as a [`Method`], add that
//!   to a [`Registry`], and hand the registry to [`cli::main`].
//! - **Using a built-in method as a plain classifier**, through [`Registry::learner`].
//!
//! ```
//! use smile_bench::{Registry, Schema, predicted_class};
//!
//! let mut tree = Registry::builtin().learner("ht(grace_period=50)", &Schema::numeric(1, 2), 1)?;
//! let (mut probabilities, mut correct) = ([0.0; 2], 0);
//! for row in 0..1000 {
//!     let (features, label) = ([f64::from(row % 10)], usize::from(row % 10 >= 5));
//!     tree.predict(&features, &mut probabilities);
//!     correct += u32::from(predicted_class(&probabilities) == label);
//!     tree.learn(&features, label, 1.0);
//! }
//! assert!(correct > 950);
//! # Ok::<(), smile_bench::SpecError>(())
//! ```

mod checksum;
pub mod cli;
mod eval;
mod grid;
mod kernel;
mod learner;
mod panics;
mod parallel;
mod random;
mod report;
mod schema;
mod spec;
mod stats;
mod store;
mod stream;
mod words;

pub use learner::{Learner, Method, Registry, Setup, StateReader, StateWriter, predicted_class};
pub use schema::{Block, Feature, Row, Schema};
pub use spec::{Param, Spec, SpecError};
