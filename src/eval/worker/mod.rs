//! The runner of methods that are written in Python.
//!
//! A job that holds one runs whole in a worker process of its own, with any built-in ensemble
//! around it. The job's thread sends the worker rows and waits, so the two take one thread of the
//! budget. Limits, checkpoints and the built-in metrics stay in the run's own process.
//!
//! Under `debug` the job's thread answers its own requests, and no process is started.

mod connection;
mod fork_server;
mod local;
mod message;
mod metrics;
mod predictor;
mod process;
mod runner;
mod runtime;
mod session;
mod shared_buffer;

pub use message::{MetricScores, ScoreRequest, StreamNames};
pub(super) use metrics::PythonScorer;
pub(crate) use runner::WorkerRunner;
pub use runtime::{MethodCode, PythonMetric, PythonRuntime};
pub use session::{Session, Worker};
