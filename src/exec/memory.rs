//! The limit on this process's memory, and how near the process is to it.

use std::path::Path;

use super::machine::slurm;
use crate::units::show_bytes;

/// By default the running models may take this share of the usable memory.
const BUDGET_SHARE: f64 = 0.8;
/// Some memory is kept in reserve, since a job takes time to notice an interrupt. The reserve is
/// `RESERVE_SHARE` of a large memory, and `RESERVE_BYTES` of a small one.
const RESERVE_SHARE: f64 = 0.05;
const RESERVE_BYTES: f64 = 128e6;
/// Only about this share of the heap's address space is ever in use.
const HEAP_FILL: f64 = 0.75;

/// Measures the process's memory against its limits.
pub(super) struct MemoryGauge {
    pub usable: f64,
    address_space: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Usage {
    /// The resident bytes that are not mapped from a file.
    pub held: f64,
    pub is_near_limit: bool,
}

impl MemoryGauge {
    pub(super) fn new() -> Self {
        Self { usable: usable_memory(), address_space: address_space_limit() }
    }

    /// The bytes that all the running models may take together.
    pub(super) fn budget(&self, given: Option<u64>) -> f64 {
        given.map_or(BUDGET_SHARE * self.usable, |bytes| bytes as f64)
    }

    /// The present usage, which is known only on Linux.
    pub(super) fn read(&self) -> Option<Usage> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let bytes = |key| Some(bytes_in(&status, key)? as f64);
        let (held, mapped, heap) = (bytes("RssAnon:")?, bytes("VmSize:")?, bytes("VmData:")?);
        let mappable = |limit: u64| limit as f64 - mapped + (HEAP_FILL * heap - held).max(0.0);
        let room = self.address_space.map_or(f64::INFINITY, mappable).min(self.usable - held);
        let reserve = (RESERVE_SHARE * self.usable).max(RESERVE_BYTES.min(self.usable / 4.0));
        Some(Usage { held, is_near_limit: room < reserve })
    }
}

/// Returns freed pages to the system. Each thread has to return those that it allocated.
pub(super) fn release_freed_pages() {
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
    mimalloc::collect(true);
}

/// Refuses a model too large to build on this machine. The message is worded to follow the method's
/// name.
pub fn check_memory(bytes: f64) -> Result<(), String> {
    let usable = usable_memory();
    if bytes > usable { Err(too_large(bytes, usable, "")) } else { Ok(()) }
}

/// The reason for refusing a model. `place` is empty, or names the dataset as " on sea" does.
pub(super) fn too_large(bytes: f64, usable: f64, place: &str) -> String {
    let [needed, usable] = [bytes, usable].map(show_bytes);
    format!(
        "would need about {needed} of memory at its start{place}, and this process may use \
         {usable}; make the model smaller, or leave out features or classes"
    )
}

/// The memory that this process may use, in bytes.
pub(super) fn usable_memory() -> f64 {
    /// The memory that is assumed on a system that reports none.
    const ASSUMED: u64 = 64 << 30;
    let per_cpu = || Some(slurm("SLURM_MEM_PER_CPU")? * slurm("SLURM_CPUS_PER_TASK").unwrap_or(1));
    let allocation = slurm("SLURM_MEM_PER_NODE").or_else(per_cpu).map(|mebibytes| mebibytes << 20);
    let limits = [installed_memory(), control_group_limit(), address_space_limit(), allocation];
    limits.into_iter().flatten().min().unwrap_or(ASSUMED) as f64
}

fn installed_memory() -> Option<u64> {
    bytes_in(&std::fs::read_to_string("/proc/meminfo").ok()?, "MemTotal:")
}

/// Reads the bytes from a line such as `MemTotal: 16 kB`.
fn bytes_in(lines: &str, key: &str) -> Option<u64> {
    let value = lines.lines().find_map(|line| line.strip_prefix(key))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? << 10)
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
