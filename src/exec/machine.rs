//! The threads that this process may use.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;
use crate::config::Threads;
use crate::words::Wording;

/// A job's thread gets as much stack as a main thread, since other crates' learners may recurse.
const STACK_BYTES: usize = 8 << 20;

/// Builds a run's only thread pool. `None` gives the default number of threads.
pub(crate) fn thread_pool(threads: Option<Threads>, wording: Wording) -> Result<ThreadPool, Error> {
    let threads = threads.map_or_else(default_threads, |Threads(count)| count);
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
    builder.build().map_err(|cause| {
        let setting = wording.setting("threads");
        Error::input(format!(
            "cannot start {threads} threads: {cause}; ask for fewer with {setting}"
        ))
    })
}

/// Builds a run's thread pool, for a front end whose messages name settings by their keys.
pub fn pool(threads: Option<usize>) -> Result<ThreadPool, Error> {
    thread_pool(threads.map(Threads), Wording::default())
}

/// Slurm's allocation, or else every core. A Slurm task sees all the cores of its node, though it
/// may use only some.
fn default_threads() -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    slurm("SLURM_CPUS_PER_TASK").map_or_else(cores, |cpus| cpus as usize)
}

/// The positive number in one of Slurm's environment variables.
pub(super) fn slurm(variable: &str) -> Option<u64> {
    let number: u32 = std::env::var(variable).ok()?.trim().parse().ok()?;
    (number > 0).then_some(number.into())
}
