//! Tries a catalogue stream's addresses in turn, until one serves a pinned file.

use std::ops::ControlFlow;
use std::path::PathBuf;

use super::pinned::PinnedFile;
use super::request::DownloadError;
use super::{DataCache, Entry};
use crate::stream::DataError;

const ATTEMPTS: u32 = 3;

/// What a download reports as it goes.
#[derive(Debug, PartialEq)]
pub(crate) enum Progress {
    Starting,
    Received {
        bytes: u64,
        total: u64,
    },
    /// An attempt has failed, and another follows.
    Failed {
        warning: String,
    },
}

/// An address to try, and how the latest attempt at it failed.
struct Candidate<'a> {
    urls: Vec<String>,
    file: &'a PinnedFile,
    failure: String,
    has_failed_for_good: bool,
}

impl DataCache {
    /// Downloads the stream, even if there is a copy already. `report` cancels it by breaking.
    ///
    /// Every address is tried once before any is tried again, so a dead host costs only one wait.
    pub(crate) fn fetch(
        &self,
        entry: &Entry,
        report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<PathBuf, DataError> {
        if self.offline || !entry.has_address() {
            return Err(self.missing(&entry.name));
        }
        let report = &mut |progress| match report(progress) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(DataError::Cancelled),
        };
        report(Progress::Starting)?;
        let mut candidates = self.candidates(entry);
        let mut latest_failure = None;
        for attempt in 0..ATTEMPTS {
            for candidate in candidates.iter_mut().filter(|it| !it.has_failed_for_good) {
                if let Some(failure) = latest_failure.take() {
                    let next = if attempt == 0 { "trying the next address" } else { "retrying" };
                    report(Progress::Failed { warning: format!("{failure}; {next}") })?;
                }
                if attempt > 0 {
                    std::thread::sleep(self.retry_delay * (1 << (attempt - 1)));
                }
                let reason = match self.download(entry, candidate.file, &candidate.urls, report) {
                    Ok(path) => return Ok(path),
                    Err(DownloadError::Local(error)) => return Err(error),
                    Err(DownloadError::Transient(reason)) => reason,
                    Err(DownloadError::Permanent(reason)) => {
                        candidate.has_failed_for_good = true;
                        reason
                    }
                };
                candidate.failure = format!("{}: {reason}", candidate.place());
                latest_failure = Some(candidate.failure.clone());
            }
        }
        Err(self.every_address_failed(entry, &candidates))
    }

    /// The entry's addresses, or else the mirror's for each name that a pinned file may have.
    fn candidates<'a>(&self, entry: &'a Entry) -> Vec<Candidate<'a>> {
        let mut candidates: Vec<Candidate> = Vec::new();
        for file in &entry.files {
            let addresses = match &self.mirror {
                Some(mirror) => {
                    let name = entry.file_name(&file.extension);
                    vec![vec![format!("{}/{name}", mirror.trim_end_matches('/'))]]
                }
                None => file.addresses.iter().map(|address| address.urls.clone()).collect(),
            };
            for urls in addresses {
                if candidates.iter().all(|known| known.urls != urls) {
                    let failure = String::new();
                    candidates.push(Candidate { urls, file, failure, has_failed_for_good: false });
                }
            }
        }
        candidates
    }

    fn every_address_failed(&self, entry: &Entry, candidates: &[Candidate]) -> DataError {
        let mut message = format!("cannot download {}:", entry.name);
        for candidate in candidates {
            message += &format!("\n  {}", candidate.failure);
            if !candidate.has_failed_for_good {
                message += &format!(", {ATTEMPTS} times; check the connection and HTTPS_PROXY");
            }
        }
        let mirror = self.wording.setting("mirror");
        let other = if self.mirror.is_some() { "another" } else { "a" };
        let hint = entry.import_hint();
        DataError::Missing(format!("{message}\n  Try {other} {mirror}, or {hint}"))
    }
}

impl Candidate<'_> {
    /// The address as a message shows it.
    fn place(&self) -> String {
        match &self.urls[..] {
            [first, _, ..] => format!("{first} and the parts after it"),
            urls => urls.concat(),
        }
    }
}
