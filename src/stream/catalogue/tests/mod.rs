//! These tests download from servers on loopback, and never from the catalogue's own hosts.

mod addresses;
mod download;
mod entries;
mod reading;
mod real_streams;
mod server;

use std::io::{Cursor, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::pinned::{Address, Checksum, PinnedFile};
use super::{DataCache, Entry, Progress};
use crate::config::DatasetConfig;
use crate::stream::Source;
use crate::{Experiment, checksum};

const TABLE: &[u8] = b"0.5,1,a\n1.5,2,b\n2.5,3,a\n";

/// A made-up stream with the shape of [`TABLE`].
fn tiny(files: Vec<PinnedFile>) -> Entry {
    Entry { name: "tiny".into(), rows: 3, features: 2, classes: 2, files, ..Entry::default() }
}

/// Pins `content`. Each address is a list of URLs.
fn pinned(extension: &str, content: &[u8], addresses: &[&[&str]]) -> PinnedFile {
    let address = |urls: &&[&str]| Address {
        urls: urls.iter().map(ToString::to_string).collect(),
        ..Address::default()
    };
    PinnedFile {
        extension: extension.into(),
        bytes: Some(content.len() as u64),
        checksum: Checksum::Sha256(checksum::of_bytes(content)),
        limit: None,
        reading: Default::default(),
        needless_warnings: Vec::new(),
        addresses: addresses.iter().map(address).collect(),
    }
}

/// A cache in `folder`, with no data folder, mirror or proxy.
fn empty_cache(folder: &TempDir) -> DataCache {
    DataCache {
        data_dir: None,
        cache: folder.path().to_owned(),
        mirror: None,
        offline: false,
        wording: Default::default(),
        environment: |_| None,
        timeout: Duration::from_secs(20),
        retry_delay: Duration::ZERO,
    }
}

/// Fetches a stream whose addresses are on loopback. Returns its file and the warnings on the way.
fn fetch(cache: &DataCache, entry: &Entry) -> Result<(PathBuf, Vec<String>), String> {
    let mut urls = entry.addresses().flat_map(|address| &address.urls);
    assert!(urls.all(|url| url.starts_with("http://127.0.0.1:")));
    let mut warnings = Vec::new();
    let fetched = cache.fetch(entry, &mut |progress| {
        if let Progress::Failed { warning } = progress {
            warnings.push(warning);
        }
        ControlFlow::Continue(())
    });
    fetched.map(|path| (path, warnings)).map_err(|error| error.to_string())
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(content).unwrap();
    packer.finish().unwrap()
}

fn zip(members: &[(&str, &[u8])]) -> Vec<u8> {
    let stored =
        zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        archive.start_file(*name, stored).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// For each shipped experiment, the datasets that are not generated, with their sources.
fn shipped_datasets() -> Vec<Vec<(Source, DatasetConfig)>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("experiments");
    let empty = TempDir::new().unwrap();
    let with_source = |config: DatasetConfig| {
        let source = Source::parse(config.source.as_ref().unwrap(), &folder).unwrap();
        let source = empty_cache(&empty).resolve(source).unwrap();
        (!matches!(source, Source::Generator(_))).then_some((source, config))
    };
    let files = folder.read_dir().unwrap().map(|file| file.unwrap().path());
    let experiments = files.map(|file| Experiment::read(file).unwrap());
    experiments.map(|it| it.config.datasets.into_iter().filter_map(with_source).collect()).collect()
}
