//! What a user asks for. `docs/experiments.md` describes the keys.
//!
//! A file, flags, the Rust setters and Python's keywords all fill one [`Config`]. Each value's type
//! checks its range, and the planner checks how the values fit together. A [`Problem`] names the
//! key at fault, and the config's [`Origin`] shows that key as its user wrote it.

mod dataset;
mod experiment;
mod limits;
mod method;
mod origin;
mod problem;
mod report;
mod run_options;
mod table;
mod toml_file;

pub use dataset::{DatasetConfig, SeededSources};
pub(crate) use experiment::Config;
pub use experiment::Experiment;
pub(crate) use limits::Limits;
pub use method::MethodConfig;
pub(crate) use origin::Origin;
pub(crate) use problem::{Checked, KeyPath, Problem};
pub(crate) use report::{Percentage, PostHoc, ReportConfig, TableConfig, Width};
pub(crate) use run_options::{Curves, RunOptions, Shard, Threads};
pub(crate) use table::{check_keys, from_table, keys_of};
pub(crate) use toml_file::TomlFile;
