//! A fast, parallel benchmarking harness for data-stream classifiers.
//!
//! Most people use the `smile` command. The library is for three more things:
//!
//! - **Running a grid from code.** Build or read an [`Experiment`], and [`run`](run()) it for its
//!   [`Results`].
//! - **Benchmarking your own work.** Add a [`Learner`] or a [`Detector`] as a [`Method`], or a
//!   [`Metric`], to a [`Registry`], and hand that to [`run`](run()) or to [`cli::main`].
//! - **Using a built-in method as a plain classifier**, through [`Registry::learner`]. The crate
//!   `smile-learn` has that part alone.
//!
//! ```
//! use smile_bench::{Experiment, MethodConfig, Registry};
//!
//! let experiment = Experiment::new("Does bagging help?")
//!     .seeds([1, 2])
//!     .dataset("rbf(rows=2000)")
//!     .method("ht")
//!     .method(MethodConfig::new("ob").sweep("size", [3, 10]));
//! let results = smile_bench::run(&experiment, &Registry::builtin(), &mut ())?;
//! assert_eq!(results.runs().len(), 6);
//! println!("{}", results.summary("kappa", 100)?);
//! # Ok::<(), smile_bench::Error>(())
//! ```

#[doc(hidden)]
pub mod bindings;
mod checksum;
pub mod cli;
mod config;
mod error;
mod eval;
mod exec;
mod experiment_file;
#[cfg(test)]
mod manual;
mod metric;
mod observer;
mod outcome;
mod panics;
mod plan;
mod planner;
mod protocol;
mod registry;
mod report;
mod run;
mod setting;
mod stats;
mod store;
mod stream;
mod units;
mod words;

pub use config::{DatasetConfig, Experiment, MethodConfig};
pub use error::{Error, ErrorKind};
pub use metric::{Direction, Metric, Prediction, Scorer};
pub use observer::{Event, JobInfo as Job, JobResult, Observer, Summary, Workload};
pub use outcome::CurvePoint;
pub use registry::Registry;
pub use report::Rank;
pub use run::run;
pub use smile_learn::{
    Block, Detector, Feature, Learner, Method, Param, Query, Row, RowEvent, Schema, Setup, Signal,
    Spec, SpecError, StateReader, StateWriter, Trace, Window, predicted_class,
};
use smile_learn::{parallel, random};
pub use store::{Results, Run};
