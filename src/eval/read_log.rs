//! Turns the accesses that a job's workers log into the job's reads.
//!
//! A worker appends to its log as it goes, so the log is whole even after a crash, and it covers
//! the worker's forked children. What the job itself writes is no input.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::Deserialize;

use super::child::is_set_for_children;
use super::reads::{Input, Project, Read, names_in};

/// A file's size, and its time of modification in nanoseconds. `None` means that no file is there.
type Stamp = Option<(u64, i64)>;

/// One line of a log, which `_access_log.py` writes.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Access {
    Variable(String),
    Environment,
    /// The job opened a file for reading.
    Open(PathBuf, Stamp),
    /// The job asked whether a file exists.
    Probe(PathBuf, Stamp),
    /// The job gave a path to native code or to a program, which may read it or write it.
    Pass(PathBuf, Stamp),
    List(PathBuf, BTreeSet<String>),
    Write(PathBuf),
    Remove(PathBuf),
    /// The job built a detector, or else a classifier, of this name.
    Part(bool, String),
}

/// All that one job has read, in its tuning and before its last checkpoint too.
pub(crate) struct ReadLog<'a> {
    project: &'a Project,
    /// The results folder, whose listings change with every job.
    results: PathBuf,
    state: RefCell<State>,
}

#[derive(Default)]
struct State {
    /// The log of the latest worker, and the start of a line that it has yet to finish.
    file: Option<File>,
    unparsed: Vec<u8>,
    accesses: Vec<Access>,
    unlogged: Vec<Read>,
}

impl State {
    fn catch_up(&mut self) {
        let Some(file) = &mut self.file else { return };
        let _ = file.read_to_end(&mut self.unparsed);
        let whole = self.unparsed.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let lines = Vec::from_iter(self.unparsed.drain(..whole));
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(access) => self.accesses.push(access),
                // A name that is no Unicode cannot be stored, so the result is never reused.
                Err(_) => self.unlogged.push(Read::UNKNOWN),
            }
        }
    }
}

impl<'a> ReadLog<'a> {
    pub(crate) fn new(project: &'a Project, results: &Path) -> Self {
        Self { project, results: project.working.join(results), state: RefCell::default() }
    }

    /// Goes on with the log of the job's next worker.
    pub(super) fn follow(&self, file: File) {
        let mut state = self.state.borrow_mut();
        state.catch_up();
        state.unparsed.clear();
        state.file = Some(file);
    }

    /// Adds reads that no log shows, such as those before the job's checkpoint.
    pub(crate) fn extend(&self, reads: impl IntoIterator<Item = Read>) {
        self.state.borrow_mut().unlogged.extend(reads);
    }

    /// Returns what the job has read so far.
    pub(crate) fn reads(&self) -> Vec<Read> {
        let mut state = self.state.borrow_mut();
        state.catch_up();
        let outputs = self.outputs(&state.accesses);
        let is_output = |path: &Path| path.ancestors().any(|above| outputs.contains(above));
        let found = state.accesses.iter().filter_map(|access| self.read(access, is_output));
        Vec::from_iter(BTreeSet::from_iter(found.chain(state.unlogged.iter().cloned())))
    }

    /// Finds the files and folders that the job made for itself. One whose earlier content the job
    /// read before it wrote stays an input, unless the job removed it.
    fn outputs(&self, accesses: &[Access]) -> BTreeSet<PathBuf> {
        let opened = BTreeSet::from_iter(accesses.iter().filter_map(|access| match access {
            Access::Open(path, then @ Some(_)) => Some((path, then)),
            _ => None,
        }));
        let mut is_input = BTreeMap::new();
        for access in accesses {
            match access {
                Access::Open(path, Some(_)) => _ = is_input.entry(self.whole(path)).or_insert(true),
                Access::Write(path) => _ = is_input.entry(self.whole(path)).or_insert(false),
                Access::Pass(path, then)
                    if !opened.contains(&(path, then)) && *then != stamp(&self.whole(path)) =>
                {
                    is_input.entry(self.whole(path)).or_insert(false);
                }
                Access::Remove(path) => _ = is_input.insert(self.whole(path), false),
                _ => {}
            }
        }
        is_input.into_iter().filter_map(|(path, is_input)| (!is_input).then_some(path)).collect()
    }

    fn read(&self, access: &Access, is_output: impl Fn(&Path) -> bool) -> Option<Read> {
        let (read, is_unchanged) = match access {
            Access::Variable(name) if is_set_for_children(name) => return None,
            Access::Variable(name) => (self.project.read(Input::Variable(name.clone())), true),
            Access::Environment => (self.project.read(Input::Environment), true),
            Access::Open(path, then) | Access::Probe(path, then) | Access::Pass(path, then) => {
                let whole = Some(self.whole(path)).filter(|whole| !is_output(whole))?;
                // The stamp is taken last, so that it also shows an edit during the hashing.
                (self.project.read_path(Input::File, path), *then == stamp(&whole))
            }
            Access::List(path, then) => {
                let whole = Some(self.whole(path)).filter(|whole| !is_output(whole))?;
                if whole.starts_with(&self.results) && self.results != self.project.working {
                    return None;
                }
                let read = self.project.read_path(Input::Listing, path);
                let now = names_in(&whole).unwrap_or_default();
                (read, then.symmetric_difference(&now).all(|name| is_output(&whole.join(name))))
            }
            &Access::Part(is_detector, ref name) => {
                (self.project.read(Input::Part { is_detector, name: name.clone() }), true)
            }
            Access::Write(_) | Access::Remove(_) => return None,
        };
        Some(Read { digest: read.digest.filter(|_| is_unchanged), ..read })
    }

    fn whole(&self, path: &Path) -> PathBuf {
        self.project.working.join(path)
    }
}

fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok().filter(|found| !found.is_dir())?;
    let modified = file.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Some((file.len(), modified.as_nanos() as i64))
}
