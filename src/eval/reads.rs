//! The environment variables, the user's files and the built-in parts that a job used. They are
//! known only once it has run, so they are no part of its id. They are stored beside its result,
//! and checked before reuse.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fmt, io};

use serde::{Deserialize, Serialize};
use smile_learn::internal::Identity;

use super::inputs::{contents, remembered_checksum};
use crate::checksum;

/// The beginnings of the variables that differ from one login or one batch job to the next.
const SESSION_PREFIXES: [&str; 8] =
    ["SLURM", "SSH_", "PBS_", "XDG_SESSION_", "TMUX", "JPY_", "VSCODE_", "PYTEST_"];
const SESSION_VARIABLES: [&str; 9] =
    ["_", "PWD", "OLDPWD", "SHLVL", "HOSTNAME", "TMPDIR", "DISPLAY", "COLUMNS", "LINES"];

/// One thing that a job read. It holds neither a variable's value nor a file's content.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Read {
    pub input: Input,
    /// A hash of what the job found. It is `None` if that changed while the job ran.
    pub digest: Option<String>,
    /// For a path that may or may not move with the project, a hash of where the project was.
    pub project: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Input {
    Variable(String),
    /// Every variable, apart from those of the session.
    Environment,
    /// A file's content, or else whether a folder or nothing is there.
    File(Anchor, String),
    /// The names in a folder.
    Listing(Anchor, String),
    /// Something that could not be followed, such as the imports of an `external` program.
    Unknown,
    /// A classifier or a detector that a Python method built by its name.
    Part {
        is_detector: bool,
        name: String,
    },
}

/// The folder from which a stored path starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Anchor {
    Working,
    /// One of [`Project::code_folders`].
    Code(usize),
    Home,
    Root,
}

impl Read {
    /// A result with this read is never reused.
    pub(super) const UNKNOWN: Self = Self { input: Input::Unknown, digest: None, project: None };
}

impl Input {
    /// Whether two runs of one method may well find this different.
    fn is_of_the_session(&self) -> bool {
        match self {
            Self::Variable(name) => is_session_variable(name),
            Self::Environment | Self::Unknown => true,
            Self::File(..) | Self::Listing(..) | Self::Part { .. } => false,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = |anchor: &Anchor| if *anchor == Anchor::Home { "~/" } else { "" };
        match self {
            Self::Variable(name) => write!(out, "the environment variable {name}"),
            Self::Environment => write!(out, "the environment"),
            Self::Unknown => write!(out, "a file that `depends` does not list"),
            Self::File(anchor, path) => write!(out, "the file {}{path}", start(anchor)),
            Self::Listing(anchor, path) => write!(out, "the folder {}{path}", start(anchor)),
            Self::Part { name, .. } => write!(out, "the built-in `{name}`"),
        }
    }
}

fn is_session_variable(name: &str) -> bool {
    SESSION_VARIABLES.contains(&name) || SESSION_PREFIXES.iter().any(|it| name.starts_with(it))
}

/// Where a method's files lie in the present run.
#[derive(Default)]
pub(crate) struct Project {
    /// The folders of the method's modules that use `__file__`, and so may read files beside them.
    code_folders: Vec<PathBuf>,
    pub(super) working: PathBuf,
    home: PathBuf,
}

impl Project {
    pub(crate) fn new(code_folders: Vec<PathBuf>) -> Self {
        let working = env::current_dir().unwrap_or_default();
        Self { code_folders, working, home: env::home_dir().unwrap_or_default() }
    }

    /// Returns the first input that no longer is as the job found it.
    pub(crate) fn first_change<'a>(&self, reads: &'a [Read]) -> Option<&'a Input> {
        let holds = |read: &Read| {
            read.project.as_ref().is_none_or(|then| *then == self.digest())
                && read.digest.is_some()
                && read.digest == self.digest_of(&read.input)
        };
        reads.iter().find(|read| !holds(read)).map(|read| &read.input)
    }

    /// Reads an input as it is now.
    pub(super) fn read(&self, input: Input) -> Read {
        Read { digest: self.digest_of(&input), input, project: None }
    }

    /// Reads the file or the listing at `path`, which is stored so as to reveal the fewest folders.
    pub(super) fn read_path(&self, kind: fn(Anchor, String) -> Input, path: &Path) -> Read {
        let anchors = (0..self.code_folders.len()).map(Anchor::Code);
        let inside = |anchor| Some((anchor, path.strip_prefix(self.folder(anchor)?).ok()?));
        let (anchor, rest) = match path.is_relative() {
            true => (Anchor::Working, path),
            false => (anchors.chain([Anchor::Working, Anchor::Home]).find_map(inside))
                .unwrap_or((Anchor::Root, path)),
        };
        let rest = if rest.as_os_str().is_empty() { ".".into() } else { rest.to_string_lossy() };
        let moves_along = path.is_relative() || matches!(anchor, Anchor::Code(_));
        Read {
            project: (!moves_along).then(|| self.digest()),
            ..self.read(kind(anchor, rest.into()))
        }
    }

    fn folder(&self, anchor: Anchor) -> Option<&Path> {
        let folder = match anchor {
            Anchor::Working => &self.working,
            Anchor::Code(at) => self.code_folders.get(at)?,
            Anchor::Home => &self.home,
            Anchor::Root => return Some(Path::new("")),
        };
        folder.is_absolute().then_some(folder)
    }

    fn digest(&self) -> String {
        let folders = self.code_folders.iter().chain([&self.working, &self.home]);
        checksum::of_bytes(format!("{:?}", Vec::from_iter(folders)))
    }

    fn digest_of(&self, input: &Input) -> Option<String> {
        let state = match input {
            Input::Unknown => return None,
            Input::Variable(name) => format!("{name} {:?}", env::var_os(name)),
            Input::Environment => {
                let mut all = BTreeMap::from_iter(env::vars_os());
                all.retain(|name, _| !is_session_variable(&name.to_string_lossy()));
                format!("{all:?}")
            }
            Input::File(anchor, path) => {
                let path = self.folder(*anchor)?.join(path);
                match path.metadata() {
                    Ok(found) if found.is_dir() => "a folder".to_owned(),
                    // A pipe may give other bytes each time.
                    Ok(found) if !found.is_file() => return None,
                    Ok(_) => remembered_checksum(&path).unwrap_or_else(|_| "unreadable".to_owned()),
                    Err(_) => "nothing".to_owned(),
                }
            }
            Input::Listing(anchor, path) => {
                format!("{:?}", names_in(&self.folder(*anchor)?.join(path)).ok())
            }
            Input::Part { is_detector, name } => {
                serde_json::to_string(&builtin_identity(*is_detector, name)).ok()?
            }
        };
        Some(checksum::of_bytes(state))
    }
}

/// A built-in part's defaults and revisions. A user's own part has none, and counts by its code.
fn builtin_identity(is_detector: bool, name: &str) -> Option<Identity> {
    let registry = smile_learn::Registry::builtin();
    Some(match is_detector {
        true => registry.detector_identity(&registry.parse_detector(name).ok()?),
        false => registry.identity(&registry.parse(name).ok()?),
    })
}

/// The names in a folder, without its caches and hidden files.
pub(super) fn names_in(folder: &Path) -> io::Result<BTreeSet<String>> {
    let paths = contents(folder)?;
    Ok(paths.iter().filter_map(|path| Some(path.file_name()?.to_string_lossy().into())).collect())
}

/// Finds the methods whose jobs did not all find the same in an input, and so are no one method.
#[derive(Default)]
pub(crate) struct Versions {
    seen: BTreeMap<(String, Input), String>,
    /// Each such method's name, with the first input that differed.
    pub mixed: BTreeMap<String, Input>,
}

impl Versions {
    pub(crate) fn add(&mut self, method: &str, reads: &[Read]) {
        for Read { input, digest, .. } in reads {
            let Some(digest) = digest.as_ref().filter(|_| !input.is_of_the_session()) else {
                continue;
            };
            // A folder that a method lists may gain the logs of the run itself.
            let first = self.seen.entry((method.to_owned(), input.clone()));
            if first.or_insert_with(|| digest.clone()) != digest
                && !matches!(input, Input::Listing(..))
            {
                self.mixed.entry(method.to_owned()).or_insert_with(|| input.clone());
            }
        }
    }
}
