//! Finds the file behind a source, in the data folder or the user's cache.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};

use smile_learn::internal::did_you_mean;
use tempfile::NamedTempFile;

use super::Entry;
use super::proxy::Environment;
use crate::stream::error::SourceError;
use crate::stream::{DataError, Generator, Source, StreamRequest};
use crate::words::{Wording, quote};

const EXTENSIONS: [&str; 6] = ["csv", "arff", "parquet", "csv.gz", "arrow", "libsvm"];

/// Where named streams are looked for, and how the missing ones are downloaded.
#[derive(Clone, Debug)]
pub(crate) struct DataCache {
    pub(super) data_dir: Option<PathBuf>,
    pub(super) cache: PathBuf,
    /// A base URL that serves each stream under its file name in the cache.
    pub(super) mirror: Option<String>,
    pub(super) offline: bool,
    pub(in crate::stream) wording: Wording,
    /// Looks up the proxy variables. Tests replace it.
    pub(super) environment: Environment,
    /// How long a server may stay silent.
    pub(super) timeout: Duration,
    /// The wait before the first retry. It doubles for each further one.
    pub(super) retry_delay: Duration,
}

impl DataCache {
    pub(crate) fn new(
        data_dir: Option<PathBuf>,
        mirror: Option<String>,
        offline: bool,
        wording: Wording,
    ) -> Self {
        let timeout = Duration::from_secs(30);
        let retry_delay = Duration::from_secs(1);
        let environment: Environment = |name| env::var(name).ok();
        Self {
            data_dir,
            cache: cache_dir(),
            mirror,
            offline,
            wording,
            environment,
            timeout,
            retry_delay,
        }
    }

    /// A cache that has no data folder and downloads nothing.
    pub(crate) fn offline() -> Self {
        Self::new(None, None, true, Wording::default())
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.cache
    }

    /// The file that a name stands for.
    pub(crate) fn find(&self, name: &str) -> Option<PathBuf> {
        let files = |folder: &PathBuf| EXTENSIONS.map(|end| folder.join(format!("{name}.{end}")));
        self.data_dir.iter().chain([&self.cache]).flat_map(files).find(|path| path.is_file())
    }

    /// Decides whether a name means a file in the data folder or a generator.
    pub(crate) fn resolve(&self, source: Source) -> Result<Source, DataError> {
        match source {
            Source::Named(name)
                if Generator::yields_to_a_file(&name) && self.find(&name).is_none() =>
            {
                Source::generator(&name)
            }
            other => Ok(other),
        }
    }

    /// Checks that the source exists, without reading it. The error says how to get it.
    pub(crate) fn check(&self, source: &Source) -> Result<(), DataError> {
        self.locate(source).map(drop)
    }

    /// Whether the source is missing and [`DataCache::fetch`] could get it.
    pub(crate) fn can_fetch(&self, source: &Source) -> bool {
        let is_wanted = |entry: &Entry| entry.has_address() && self.find(&entry.name).is_none();
        !self.offline && source.entry().is_some_and(is_wanted)
    }

    /// Whether the stream can be read a second time. A pipe cannot.
    pub(crate) fn can_be_reread(&self, request: &StreamRequest) -> bool {
        request.sources().all(|source| match source {
            Source::Stdin => false,
            // /dev/stdin may lead to a regular file, but opening it again may not rewind it.
            Source::File(path) => {
                (path.is_file() || path.is_dir())
                    && !path.starts_with("/dev/stdin")
                    && !path.starts_with("/dev/fd")
            }
            Source::Named(_) | Source::Generator(_) | Source::Frame { .. } => true,
        })
    }

    /// The path to read, which is `-` for a source that is no file.
    pub(in crate::stream) fn locate(&self, source: &Source) -> Result<PathBuf, DataError> {
        match source {
            Source::Stdin | Source::Generator(_) => Ok("-".into()),
            Source::Named(name) => self.find(name).ok_or_else(|| self.missing(name)),
            Source::Frame { file, .. } => Ok(file.clone()),
            Source::File(path) => match fs::metadata(path) {
                Ok(_) => Ok(path.clone()),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Err(DataError::Missing(
                    format!("{source}: no such file; {}", similar_file_hint(path)),
                )),
                Err(error) => Err(SourceError::from(error).in_source(source)),
            },
        }
    }

    pub(super) fn missing(&self, name: &str) -> DataError {
        let folders = match &self.data_dir {
            Some(folder) => format!("{} or the cache", folder.display()),
            None => format!("the cache, and no {} is set", self.wording.setting("data_dir")),
        };
        let Some(entry) = Entry::named(name) else {
            let hint = did_you_mean(name, Entry::names().chain(Generator::names()));
            let name = quote(name);
            return DataError::Missing(format!(
                "{name} is no file, generator or catalogue stream, and is not in {folders}; {hint}"
            ));
        };
        let download = if !entry.has_address() {
            "it has no known address, so".to_owned()
        } else if self.offline {
            format!("run `smile data fetch {name}` without {}, or", self.wording.setting("offline"))
        } else {
            format!("run `smile data fetch {name}`, or")
        };
        let by_hand = entry.import_hint();
        DataError::Missing(format!("{name} is not in {folders}; {download} {by_hand}"))
    }

    /// Creates a hidden file in the cache, which is removed unless [`Self::publish`] names it.
    pub(super) fn temp_file(&self) -> Result<NamedTempFile, DataError> {
        let create = |path: &Path| fs::File::create_new(path);
        fs::create_dir_all(&self.cache)
            .and_then(|()| {
                tempfile::Builder::new().prefix(".partial-").make_in(&self.cache, create)
            })
            .map_err(|error| self.unwritable(&error))
    }

    pub(super) fn publish(
        &self,
        temp_file: NamedTempFile,
        file_name: &str,
    ) -> Result<PathBuf, DataError> {
        let path = self.cache.join(file_name);
        temp_file.as_file().sync_data().map_err(|error| self.unwritable(&error))?;
        temp_file.persist(&path).map_err(|failed| self.unwritable(&failed.error))?;
        Ok(path)
    }

    pub(super) fn unwritable(&self, error: &io::Error) -> DataError {
        let message = format!("the cache cannot be written ({error}); set SMILE_CACHE_DIR");
        SourceError::new(message).in_source(self.cache.display())
    }
}

/// The hint for a path that does not exist.
fn similar_file_hint(path: &Path) -> String {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let files = fs::read_dir(folder).into_iter().flatten().flatten().take(10_000);
    let mut names: Vec<String> =
        files.filter_map(|file| file.file_name().into_string().ok()).collect();
    names.sort();
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let hint = did_you_mean(&wanted, names.iter().map(String::as_str));
    if hint.ends_with("`?") { hint } else { "check the path".to_owned() }
}

fn cache_dir() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    variable("SMILE_CACHE_DIR").unwrap_or_else(|| {
        let caches = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA"));
        caches
            .unwrap_or_else(|| env::home_dir().unwrap_or_default().join(in_home))
            .join("smile-bench")
    })
}
