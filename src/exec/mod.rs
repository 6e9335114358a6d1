//! Runs a plan's jobs, within the limits on threads, time and memory.

mod attempt;
mod crashes;
mod limits;
mod machine;
mod memory;
mod queue;
mod scheduler;
mod selection;
mod shard;
mod staleness;
mod tuning;
mod watchdog;

pub use machine::pool;
pub(crate) use machine::thread_pool;
pub use memory::check_memory;
pub(crate) use scheduler::Scheduler;
pub(crate) use selection::{group_by_stream, own_jobs};
pub(crate) use staleness::{is_stale, outdate_stale};
