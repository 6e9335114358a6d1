//! From a checked experiment to finished jobs.

mod attempt;
mod code;
mod dataset;
mod killed;
mod limits;
mod machine;
mod memory;
mod plan;
mod queue;
mod scheduler;
mod shard;
mod sources;
mod streams;
mod tuning;
mod warnings;
mod watchdog;

pub(crate) use killed::put_suspects_last;
pub use machine::pool;
pub(crate) use machine::thread_pool;
pub use memory::check_memory;
pub(crate) use plan::{Plan, PlannedJob};
pub(crate) use scheduler::Scheduler;
pub(crate) use sources::{download, fetch_if_missing, gather_data, preview_data};
pub(crate) use warnings::warnings;
