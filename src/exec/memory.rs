//! The limit on the run's memory, and how near the run is to it.

use std::path::Path;

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

use super::machine::slurm;
use crate::eval::child_memory::bytes_in;
use crate::units::show_bytes;

/// By default the running models may take this share of the usable memory.
const BUDGET_SHARE: f64 = 0.8;
/// Some memory is kept in reserve, since a job takes time to notice an interrupt. The reserve is
/// `RESERVE_SHARE` of a large memory, and `RESERVE_BYTES` of a small one.
const RESERVE_SHARE: f64 = 0.05;
const RESERVE_BYTES: f64 = 128e6;
/// Only about this share of the heap's address space is ever in use.
const HEAP_FILL: f64 = 0.75;

/// Measures the run's memory against its limits.
pub(super) struct MemoryGauge {
    pub usable: f64,
    /// The limit for this process and its descendants together.
    physical: f64,
    /// The limit for this process alone, since each child has an address space of its own.
    address_space: Option<u64>,
}

#[derive(Clone, Copy)]
pub(super) struct Usage {
    /// The resident bytes of the run's processes. On Linux, mapped files are left out.
    pub held: f64,
    pub is_near_limit: bool,
}

impl MemoryGauge {
    pub(super) fn new() -> Self {
        let (physical, address_space) = (physical_limit(), address_space_limit());
        let usable = address_space.map_or(physical, |limit| physical.min(limit as f64));
        Self { usable, physical, address_space }
    }

    /// The bytes that all the running jobs may take together.
    pub(super) fn budget(&self, given: Option<u64>) -> f64 {
        given.map_or(BUDGET_SHARE * self.usable, |bytes| bytes as f64)
    }

    /// The present usage, given the bytes that the run's other processes hold.
    pub(super) fn read(&self, in_children: f64) -> Option<Usage> {
        let (own, unmapped_room) = match cfg!(target_os = "linux") {
            true => self.read_own_status()?,
            false => (resident_bytes()?, f64::INFINITY),
        };
        let held = own + in_children;
        let room = unmapped_room.min(self.usable - own).min(self.physical - held);
        let reserve = (RESERVE_SHARE * self.usable).max(RESERVE_BYTES.min(self.usable / 4.0));
        Some(Usage { held, is_near_limit: room < reserve })
    }

    /// Returns this process's resident bytes, and the room that is left in its address space.
    fn read_own_status(&self) -> Option<(f64, f64)> {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let bytes = |key| Some(bytes_in(&status, key)? as f64);
        let (held, mapped, heap) = (bytes("RssAnon:")?, bytes("VmSize:")?, bytes("VmData:")?);
        let mappable = |limit: u64| limit as f64 - mapped + (HEAP_FILL * heap - held).max(0.0);
        Some((held, self.address_space.map_or(f64::INFINITY, mappable)))
    }
}

fn resident_bytes() -> Option<f64> {
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().ok()?);
    let wanted = ProcessRefreshKind::nothing().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    Some(system.process(own)?.memory() as f64)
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
    MemoryGauge::new().usable
}

fn physical_limit() -> f64 {
    let per_cpu = || Some(slurm("SLURM_MEM_PER_CPU")? * slurm("SLURM_CPUS_PER_TASK").unwrap_or(1));
    let allocation = slurm("SLURM_MEM_PER_NODE").or_else(per_cpu).map(|mebibytes| mebibytes << 20);
    let limits = [installed_memory(), control_group_limit(), allocation];
    limits.into_iter().flatten().min().map_or(f64::INFINITY, |bytes| bytes as f64)
}

fn installed_memory() -> Option<u64> {
    let mut system = System::new();
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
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
