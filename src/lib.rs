//! A fast, parallel benchmarking harness for data-stream classifiers.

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
