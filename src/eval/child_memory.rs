//! The memory that a job holds in other processes: a worker or a program, and all its descendants.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use super::{ChildMemory, MemoryLimits, TaskError};

const MIN_INTERVAL: Duration = Duration::from_millis(15);
/// Each kind of measurement gets one part in so many of the time.
const MEASURING_SHARE: u32 = 50;

/// Measures one process and its descendants now and then.
pub(super) struct MemoryMeter<'a> {
    limits: &'a dyn MemoryLimits,
    root: u32,
    servers: u64,
    /// Whether the model's size is unknown, so that the processes' memory has to stand for it.
    pub is_model_unsized: bool,
    before_model: u64,
    /// For each process, the resident bytes that count for other processes.
    shared: BTreeMap<u32, u64>,
    measure_at: Instant,
    apportion_at: Instant,
}

impl<'a> MemoryMeter<'a> {
    pub(super) fn new(limits: &'a dyn MemoryLimits, root: u32, servers: u64) -> Self {
        let soon = Instant::now() + MIN_INTERVAL;
        Self {
            limits,
            root,
            servers,
            is_model_unsized: false,
            before_model: 0,
            shared: BTreeMap::new(),
            measure_at: soon,
            apportion_at: soon,
        }
    }

    /// Notes that what the process holds by now, such as its libraries, is no part of the model.
    pub(super) fn begin_model(&mut self) {
        self.before_model = held_by(self.root);
    }

    /// Checks the memory, unless that was done a moment ago.
    pub(super) fn poll(&mut self) -> Result<(), TaskError> {
        if Instant::now() < self.measure_at { Ok(()) } else { self.check() }
    }

    pub(super) fn check(&mut self) -> Result<(), TaskError> {
        let began = Instant::now();
        let resident = family(self.root);
        self.measure_at = began + (began.elapsed() * MEASURING_SHARE).max(MIN_INTERVAL);
        // Finding the shared pages means visiting every page, so it is done less often.
        if began >= self.apportion_at || !resident.keys().eq(self.shared.keys()) {
            self.shared = resident.keys().map(|&id| (id, shared_bytes(id).unwrap_or(0))).collect();
            self.apportion_at = began + began.elapsed() * MEASURING_SHARE;
        }
        let held = resident.iter().map(|(id, bytes)| bytes.saturating_sub(self.shared[id])).sum();
        let whole_root = resident.get(&self.root).copied().unwrap_or(0);
        let gained = whole_root.max(held).saturating_sub(self.before_model);
        let unsized_model = self.is_model_unsized.then_some(gained);
        self.limits.check(ChildMemory { held, servers: self.servers, unsized_model })
    }
}

/// The resident bytes of a process and its descendants, with shared pages counted for each.
pub(super) fn held_by(root: u32) -> u64 {
    family(root).values().sum()
}

/// The resident bytes of a process and of each of its descendants, by process id.
fn family(root: u32) -> BTreeMap<u32, u64> {
    // Linux lists a process's children, which spares a look at every process of a large node.
    match Path::new("/proc/thread-self/children").exists() {
        true => family_in_proc(root),
        false => family_in_process_table(root),
    }
}

/// Pages that are mapped from a file are left out, since the system can take them back.
fn family_in_proc(root: u32) -> BTreeMap<u32, u64> {
    let (mut found, mut waiting) = (BTreeMap::new(), vec![root]);
    while let Some(id) = waiting.pop() {
        let Ok(status) = fs::read_to_string(format!("/proc/{id}/status")) else { continue };
        let bytes = ["RssAnon:", "RssShmem:"].iter().filter_map(|key| bytes_in(&status, key));
        found.insert(id, bytes.sum());
        for thread in fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten() {
            let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            waiting.extend(children.split_whitespace().flat_map(str::parse::<u32>));
        }
    }
    found
}

fn family_in_process_table(root: u32) -> BTreeMap<u32, u64> {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let mut found = BTreeMap::new();
    let mut waiting = Vec::from_iter(system.process(Pid::from_u32(root)));
    while let Some(parent) = waiting.pop() {
        if found.insert(parent.pid().as_u32(), parent.memory()).is_none() {
            let all = system.processes().values();
            waiting.extend(all.filter(|process| process.parent() == Some(parent.pid())));
        }
    }
    found
}

/// The part of a process's resident bytes that counts for the processes with which it shares them.
/// Only Linux tells.
fn shared_bytes(id: u32) -> Option<u64> {
    let totals = fs::read_to_string(format!("/proc/{id}/smaps_rollup")).ok()?;
    let status = fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let resident = bytes_in(&totals, "Anonymous:")? + bytes_in(&status, "RssShmem:")?;
    // An older kernel gives one share for all pages, those of files included.
    let share = bytes_in(&totals, "Pss:")? - bytes_in(&totals, "Pss_File:").unwrap_or(0);
    Some(resident.saturating_sub(share))
}

/// Reads the bytes from a line of Linux's such as `RssAnon: 16 kB`.
pub(crate) fn bytes_in(lines: &str, key: &str) -> Option<u64> {
    let value = lines.lines().find_map(|line| line.strip_prefix(key))?;
    Some(value.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;
    use std::process::{Command, Stdio};

    use super::*;

    #[test]
    fn both_ways_find_a_descendants_memory() {
        // The subshell holds 20 MB of text until its input closes.
        let script = r#"(text=$(printf %20000000s); printf x; read -r _); exit"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut shell = shell.spawn().unwrap();
        shell.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        for found in [family(shell.id()), family_in_process_table(shell.id())] {
            assert_eq!(found.len(), 2);
            assert!(found[&shell.id()] < 10_000_000, "{found:?}");
            assert!(found.values().any(|&bytes| bytes >= 20_000_000), "{found:?}");
        }
        shell.wait().unwrap();
    }
}
