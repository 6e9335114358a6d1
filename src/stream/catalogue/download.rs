//! Downloads a catalogue stream. The file appears in the cache only once its checksum matches.

use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use super::cache::manual_download_hint;
use super::entries::Download;
use super::request::DownloadError;
use super::{DataCache, Entry};
use crate::stream::DataError;

const ATTEMPTS: u32 = 3;
/// The assumed size of a file whose size the catalogue lacks. Each such file is far smaller.
const MAX_BYTES: u64 = 250_000_000;
const PAGE_BYTES: u64 = 100_000;

/// What a download reports as it goes.
#[derive(Debug, PartialEq)]
pub(crate) enum Progress {
    Starting,
    Received { bytes: u64, total: u64 },
    Retrying { reason: String },
}

impl DataCache {
    /// Downloads the stream, even if there is a copy already. `report` cancels it by breaking.
    pub(crate) fn fetch(
        &self,
        entry: &Entry,
        report: &mut dyn FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<PathBuf, DataError> {
        let download = match &entry.download {
            Some(download) if !self.offline => download,
            _ => return Err(self.missing(entry.name)),
        };
        let file_name = format!("{}.{}", entry.name, download.extension);
        let url = match &self.mirror {
            Some(mirror) => format!("{}/{file_name}", mirror.trim_end_matches('/')),
            None => download.url.to_owned(),
        };
        let report = &mut |progress| match report(progress) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(DataError::Cancelled),
        };
        report(Progress::Starting)?;
        let mut attempt = 1;
        let reason = loop {
            match self.attempt(&file_name, download, &url, report) {
                Ok(path) => return Ok(path),
                Err(DownloadError::Local(error)) => return Err(error),
                Err(DownloadError::Permanent(reason)) => break reason,
                Err(DownloadError::Transient(reason)) if attempt == ATTEMPTS => {
                    break format!(
                        "{reason}, {ATTEMPTS} times; check the connection and HTTPS_PROXY"
                    );
                }
                Err(DownloadError::Transient(reason)) => report(Progress::Retrying { reason })?,
            }
            std::thread::sleep(self.retry_delay * (1 << (attempt - 1)));
            attempt += 1;
        };
        let name = entry.name;
        let hint = manual_download_hint(entry);
        Err(DataError::Missing(format!("cannot download {name} from {url}: {reason}, or {hint}")))
    }

    fn attempt(
        &self,
        file_name: &str,
        download: &Download,
        url: &str,
        report: &mut dyn FnMut(Progress) -> Result<(), DataError>,
    ) -> Result<PathBuf, DownloadError> {
        let mut received = self.temp_file().map_err(DownloadError::Local)?;
        let mirror = self.wording.setting("mirror");
        let mut response = self.request(url)?;
        let total = response.body().content_length().or(download.bytes).unwrap_or(0);
        let max_bytes = download.bytes.unwrap_or(MAX_BYTES);
        // The download may be compressed or not, but is never much larger than the table.
        let mut body = response.body_mut().as_reader().take(2 * max_bytes + 4096);
        let mut buffer = vec![0; 1 << 16];
        let mut bytes = 0;
        let mut head = Vec::new();
        loop {
            let count = body.read(&mut buffer).map_err(|error| cut_off(bytes, total, error))?;
            if count == 0 {
                break;
            }
            head.extend(buffer[..count].iter().take(100 - head.len()));
            if head.trim_ascii_start().starts_with(b"<") {
                return Err(web_page(&buffer[..count], body));
            }
            let written = received.write_all(&buffer[..count]);
            written.map_err(|error| DownloadError::Local(self.unwritable(&error)))?;
            bytes += count as u64;
            report(Progress::Received { bytes, total }).map_err(DownloadError::Local)?;
        }
        let table = if download.extension.ends_with("gz") {
            received
        } else {
            let unpacked = self.unpack(received.path(), max_bytes + 1);
            unpacked.map_err(|error| cut_off(bytes, total, error))?
        };
        let expected = download.checksum.expected();
        match download.checksum.of_file(table.path()) {
            Ok(found) if found == expected => {
                self.publish(table, file_name).map_err(DownloadError::Local)
            }
            // Without a declared length, a broken connection looks like the end of the file.
            Ok(_) if bytes < total => Err(cut_off(bytes, total, "the connection closed")),
            Ok(found) => Err(DownloadError::Permanent(format!(
                "its checksum is {found} and not {expected}, so the file has changed or is \
                 damaged, and nothing was kept; try a {mirror}"
            ))),
            Err(error) => Err(DownloadError::Local(self.unwritable(&error))),
        }
    }
}

fn cut_off(bytes: u64, total: u64, cause: impl std::fmt::Display) -> DownloadError {
    DownloadError::Transient(format!(
        "the transfer was cut off after {bytes} of {total} bytes ({cause})"
    ))
}

/// The error for a server that sent a web page instead of the data, with the likely reason.
fn web_page(start: &[u8], rest: impl Read) -> DownloadError {
    let mut page = Vec::new();
    // A page that is cut off is still enough to search.
    let _ = start.chain(rest).take(PAGE_BYTES).read_to_end(&mut page);
    let meaning = if String::from_utf8_lossy(&page).to_lowercase().contains("virus scan") {
        "its virus-scan warning for large files; confirm that in a browser"
    } else {
        "as when a download quota is used up or the network wants a login; see in a browser which \
         it is"
    };
    DownloadError::Permanent(format!("the server sent a web page instead of the data, {meaning}"))
}
