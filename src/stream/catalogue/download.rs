//! Downloads a stream from one address. The file enters the cache only once its checksum matches.

use std::io::{Read, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::pinned::PinnedFile;
use super::request::DownloadError;
use super::{DataCache, Entry, Progress};
use crate::stream::DataError;

/// The assumed size of a file whose size the catalogue lacks. Each such file is far smaller.
const MAX_BYTES: u64 = 250_000_000;
const PAGE_BYTES: u64 = 100_000;

type Report<'a> = &'a mut dyn FnMut(Progress) -> Result<(), DataError>;

/// A download under way.
struct Transfer {
    file: NamedTempFile,
    bytes: u64,
    /// The bytes that are expected in all, or 0 if that is unknown.
    total: u64,
    max_bytes: u64,
}

impl DataCache {
    /// Downloads `urls`, joins them, and keeps the result if it is `expected` or another of the
    /// entry's pinned files. A mirror has one name for all the files with one extension.
    pub(super) fn download(
        &self,
        entry: &Entry,
        expected: &PinnedFile,
        urls: &[String],
        report: Report,
    ) -> Result<PathBuf, DownloadError> {
        let sizes = entry.files.iter().map(|file| file.bytes.unwrap_or(MAX_BYTES));
        let max_table_bytes = sizes.max().unwrap_or(MAX_BYTES);
        let mut transfer = Transfer {
            file: self.temp_file().map_err(DownloadError::Local)?,
            bytes: 0,
            total: expected.bytes.unwrap_or(0),
            // The download may be compressed or not, but is never much larger than the table.
            max_bytes: 2 * max_table_bytes + 4096,
        };
        for url in urls {
            let mut response = self.request(url)?;
            if let ([_], Some(length)) = (urls, response.body().content_length()) {
                transfer.total = length;
            }
            self.receive(response.body_mut().as_reader(), &mut transfer, report)?;
        }

        let Transfer { file, bytes, total, .. } = transfer;
        let table = if expected.extension.ends_with("gz") {
            file
        } else {
            let unpacked = self.unpack(entry, file.path(), max_table_bytes + 1);
            unpacked.map_err(|error| cut_off(bytes, total, error.renamed("the download")))?
        };
        if let Some(pinned) = entry.pinned_file(table.path()) {
            let published = self.publish(table, &entry.file_name(&pinned.extension));
            return published.map_err(DownloadError::Local);
        }
        // Without a declared length, a broken connection looks like the end of the file.
        if bytes < total {
            return Err(cut_off(bytes, total, "the connection closed"));
        }
        Err(match expected.checksum.of_file(table.path()) {
            Ok(found) => DownloadError::Permanent(format!(
                "its checksum is {found} and not {}, so the file has changed or is damaged, and \
                 nothing was kept",
                expected.checksum.expected()
            )),
            Err(error) => DownloadError::Local(self.unwritable(&error)),
        })
    }

    /// Appends the body of one response to the transfer.
    fn receive(
        &self,
        body: impl Read,
        transfer: &mut Transfer,
        report: Report,
    ) -> Result<(), DownloadError> {
        let mut body = body.take(transfer.max_bytes - transfer.bytes);
        let mut buffer = vec![0; 1 << 16];
        let mut head = Vec::new();
        loop {
            let count = match body.read(&mut buffer) {
                Ok(0) => return Ok(()),
                Ok(count) => count,
                Err(error) => return Err(cut_off(transfer.bytes, transfer.total, error)),
            };
            head.extend(buffer[..count].iter().take(100 - head.len()));
            if head.trim_ascii_start().starts_with(b"<") {
                return Err(web_page(&buffer[..count], body));
            }
            let written = transfer.file.write_all(&buffer[..count]);
            written.map_err(|error| DownloadError::Local(self.unwritable(&error)))?;
            transfer.bytes += count as u64;
            let progress = Progress::Received { bytes: transfer.bytes, total: transfer.total };
            report(progress).map_err(DownloadError::Local)?;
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
