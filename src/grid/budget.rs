//! What a run may spend, and what the machine has. None of it can change a result.

use std::path::Path;
use std::time::Duration;

const MEMORY_SHARE: f64 = 0.8;
const CHECKPOINT_EVERY: Duration = Duration::from_secs(300);

/// Each is `None` where the user has not said.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    pub time_limit: Option<Duration>,
    pub model_limit: Option<u64>,
    pub memory: Option<u64>,
    pub checkpoint_every: Option<Duration>,
}

impl Budget {
    pub(crate) fn or(self, fallback: Self) -> Self {
        Self {
            time_limit: self.time_limit.or(fallback.time_limit),
            model_limit: self.model_limit.or(fallback.model_limit),
            memory: self.memory.or(fallback.memory),
            checkpoint_every: self.checkpoint_every.or(fallback.checkpoint_every),
        }
    }

    /// For all the running models together.
    pub(super) fn memory_bytes(&self) -> f64 {
        self.memory.map_or_else(|| MEMORY_SHARE * usable_memory(), |bytes| bytes as f64)
    }

    pub(super) fn checkpoint_interval(&self) -> Duration {
        self.checkpoint_every.unwrap_or(CHECKPOINT_EVERY)
    }
}

/// A Slurm task sees every core of its node, whatever it was given.
pub(super) fn default_threads() -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    slurm("SLURM_CPUS_PER_TASK").map_or_else(cores, |cpus| cpus as usize)
}

/// The memory that this process may use, in bytes.
pub(super) fn usable_memory() -> f64 {
    /// For a system that does not say.
    const ASSUMED: u64 = 64 << 30;
    let per_cpu = || Some(slurm("SLURM_MEM_PER_CPU")? * slurm("SLURM_CPUS_PER_TASK").unwrap_or(1));
    let allocation = slurm("SLURM_MEM_PER_NODE").or_else(per_cpu).map(|mebibytes| mebibytes << 20);
    let limits = [installed_memory(), control_group_limit(), address_space_limit(), allocation];
    limits.into_iter().flatten().min().unwrap_or(ASSUMED) as f64
}

fn slurm(variable: &str) -> Option<u64> {
    let number: u32 = std::env::var(variable).ok()?.trim().parse().ok()?;
    (number > 0).then_some(number.into())
}

fn installed_memory() -> Option<u64> {
    let info = std::fs::read_to_string("/proc/meminfo").ok()?;
    let total = info.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
    Some(total.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

/// The tightest limit on this process's control group or on one above it, in version 1 or 2.
fn control_group_limit() -> Option<u64> {
    let groups = std::fs::read_to_string("/proc/self/cgroup").ok()?;
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(":/")?;
        let (root, file) = match controllers {
            "" => ("/sys/fs/cgroup", "memory.max"),
            "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
            _ => return None,
        };
        let read = |group: &Path| std::fs::read_to_string(Path::new(root).join(group).join(file));
        Path::new(group).ancestors().filter_map(|group| read(group).ok()?.trim().parse().ok()).min()
    };
    groups.lines().filter_map(limit).min()
}

#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    rustix::process::getrlimit(rustix::process::Resource::As).current
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}
