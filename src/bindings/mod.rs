//! What the Python package needs beyond the public API. It is built with this crate, so any of this
//! may change in any release.

mod experiment;
mod models;
mod standings;
mod stream;
mod wording;

pub use experiment::{experiment, experiment_file, limit_keys, one_dataset, run_keys};
pub use models::model_file;
pub use standings::{Standings, load, table, trace_figure, trace_tables};
pub use stream::Stream;
pub use wording::KEYWORDS;

pub use crate::config::SeededSources;
pub use crate::eval::BlockSize;
pub use crate::eval::worker::{
    MethodCode, MetricScores, PythonMetric, PythonRuntime, ScoreRequest, Session, StreamNames,
    Worker,
};
pub use crate::exec::{check_memory, pool};
pub use crate::panics::panic_message;
pub use crate::report::{LatexChoices, RenderedFigure, ReportChoices};
pub use crate::setting::Table;
pub use crate::store::model_file::MODEL_FORMAT;
pub use crate::stream::is_missing_number;
