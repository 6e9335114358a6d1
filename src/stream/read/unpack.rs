//! Opens a file and removes gzip, zstd and zip compression, judging by its contents and not its
//! name.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

use super::{archive, arrays};
use crate::checksum::{self, Hashing};
use crate::stream::error::SourceError;
use crate::stream::{DataError, Source, limits, spill};
use crate::words::Wording;

/// A file's contents after decompression.
pub(in crate::stream) enum Content<'a> {
    Text(&'a mut dyn Read),
    Columnar(File, Columnar),
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::stream) enum Columnar {
    Parquet,
    /// The Arrow IPC file format, which is also called Feather.
    ArrowFile,
    ArrowStream,
}

/// What opening a file showed: its layers of compression and the checksum of its raw bytes.
pub(in crate::stream) struct FileInfo {
    pub compression: Vec<&'static str>,
    pub sha256: Option<String>,
}

/// The magic bytes of each format that is refused, with its message.
const UNSUPPORTED: [(&[u8], &str); 9] = [
    (b"\xd0\xcf\x11\xe0", archive::SPREADSHEET),
    (b"BZh91AY", "bzip2 is not supported; unpack the file, or pipe it in with `bzcat FILE |`"),
    (b"\xfd7zXZ", "xz is not supported; unpack the file, or pipe it in with `xzcat FILE |`"),
    (b"7z\xbc\xaf", "7z is not supported; unpack the archive first"),
    (b"Rar!\x1a", "RAR is not supported; unpack the archive first"),
    (b"%PDF-", "this is a PDF, not a table; give a CSV, ARFF or Parquet file"),
    (
        b"\x89HDF\r\n",
        "HDF5 is not supported; load it in Python, or save the table as CSV or Parquet",
    ),
    (b"\xff\xfe\0\0", "UTF-32 is not supported; save the file as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32 is not supported; save the file as UTF-8"),
];

/// Gives `read` the contents of `path`, or of standard input for `-`.
///
/// If `read` may stop early, a pipe gets no checksum, since it may never end.
pub(in crate::stream) fn open<T>(
    path: &Path,
    may_stop_early: bool,
    wording: Wording,
    read: impl FnOnce(Content) -> Result<T, SourceError>,
) -> Result<(T, FileInfo), DataError> {
    let source = Source::of_path(path.to_owned());
    let is_stdin = source.is_stdin();
    let attempt = || -> Result<_, SourceError> {
        let raw: Box<dyn Read> =
            if is_stdin { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        let regular = (!is_stdin && path.is_file()).then_some(path);
        let mut raw = Hashing::new(raw);
        let mut compression = Vec::new();
        let value = unpack(&mut raw, path, regular, &mut compression, wording, read)?;
        let mut sha256 = None;
        if regular.is_some() || !may_stop_early {
            io::copy(&mut raw, &mut io::sink())?;
            sha256 = Some(checksum::hex(raw.into_hasher()));
        }
        Ok((value, FileInfo { compression, sha256 }))
    };
    attempt().map_err(|error| error.in_source(source))
}

/// Removes one layer of compression at a time. `on_disk` is a file with the same bytes, which saves
/// a copy for a format that needs to seek.
fn unpack<T>(
    bytes: &mut dyn Read,
    path: &Path,
    on_disk: Option<&Path>,
    layers: &mut Vec<&'static str>,
    wording: Wording,
    read: impl FnOnce(Content) -> Result<T, SourceError>,
) -> Result<T, SourceError> {
    if layers.len() > limits::COMPRESSION_LAYERS {
        let message =
            format!("it is packed more than {} times; unpack it", limits::COMPRESSION_LAYERS);
        return Err(SourceError::new(message));
    }
    let mut head = Vec::new();
    (&mut *bytes).take(512).read_to_end(&mut head)?;
    let mut bytes = head.as_slice().chain(bytes);
    match head.as_slice() {
        [0x1f, 0x8b, ..] => {
            layers.push("gzip");
            unpack(&mut flate2::read::MultiGzDecoder::new(bytes), path, None, layers, wording, read)
        }
        // The second form is a skippable frame, with which parallel compressors begin.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            layers.push("zstd");
            unpack(&mut zstd::Decoder::new(bytes)?, path, None, layers, wording, read)
        }
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            layers.push("zip");
            let mut zip = zip::ZipArchive::new(seekable(&mut bytes, on_disk)?)?;
            let index = archive::only_table(&mut zip, path, wording)?;
            unpack(&mut zip.by_index(index)?, path, None, layers, wording, read)
        }
        // A CSV file may well begin with a column called PAR1.
        [b'P', b'A', b'R', b'1', next, ..]
            if !next.is_ascii_graphic() && !b" \t".contains(next) =>
        {
            read(Content::Columnar(seekable(&mut bytes, on_disk)?, Columnar::Parquet))
        }
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => {
            read(Content::Columnar(seekable(&mut bytes, on_disk)?, Columnar::ArrowFile))
        }
        [0xff, 0xff, 0xff, 0xff, ..] => {
            read(Content::Columnar(seekable(&mut bytes, on_disk)?, Columnar::ArrowStream))
        }
        _ if head.starts_with(b"FEA1") && head.contains(&0) => Err(SourceError::new(
            "the first version of Feather is not supported; write the file again",
        )),
        _ if head.get(257..262) == Some(b"ustar") && head.contains(&0) => {
            Err(SourceError::new("tar is not supported; unpack the archive first"))
        }
        _ => match UNSUPPORTED.iter().find(|(magic, _)| head.starts_with(magic)) {
            Some((_, message)) => Err(SourceError::new(*message)),
            None => match arrays::refusal(&head, path) {
                Some(error) => Err(error),
                None => read(Content::Text(&mut bytes)),
            },
        },
    }
}

fn seekable(bytes: &mut dyn Read, on_disk: Option<&Path>) -> Result<File, SourceError> {
    if let Some(path) = on_disk {
        return Ok(File::open(path)?);
    }
    let mut file = spill::scratch_file().map_err(spill::out_of_space)?;
    io::copy(bytes, &mut file).map_err(|error| match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => spill::out_of_space(error),
        _ => error.into(),
    })?;
    file.rewind()?;
    Ok(file)
}
