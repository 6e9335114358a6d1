//! One address: what a download keeps, retries and refuses. An import is held to the same file.

use std::io::Write;
use std::ops::ControlFlow;
use std::time::Duration;
use std::{fs, thread};

use tempfile::TempDir;

use super::server::{listen, reply, request_line, whole};
use super::{TABLE, empty_cache, gzip, pinned, tiny};
use crate::stream::catalogue::pinned::{Checksum, PinnedFile};
use crate::stream::{DataCache, Entry, Progress};

fn entry() -> Entry {
    tiny(vec![pinned("csv", TABLE, &[&["unused"]])])
}

fn of_unknown_size(extension: &str, checksum: Checksum) -> Entry {
    tiny(vec![PinnedFile { bytes: None, checksum, ..pinned(extension, b"", &[&["unused"]]) }])
}

fn data_cache(cache: &TempDir, mirror: &str) -> DataCache {
    DataCache { mirror: Some(mirror.to_owned()), ..empty_cache(cache) }
}

/// Fetches from a server that gives these replies in turn. Returns the retries, or the error.
fn fetch(replies: Vec<Vec<u8>>) -> Result<usize, String> {
    let (listener, address) = listen();
    let cache = TempDir::new().unwrap();
    let server = thread::spawn(move || {
        for reply in replies {
            let mut connection = listener.accept().unwrap().0;
            assert_eq!(request_line(&connection), "GET /tiny.csv HTTP/1.1");
            connection.write_all(&reply).unwrap();
        }
    });
    let mut retries = 0;
    let mut count = |progress| {
        retries += usize::from(matches!(progress, Progress::Failed { .. }));
        ControlFlow::Continue(())
    };
    let fetched = data_cache(&cache, &address).fetch(&entry(), &mut count);
    server.join().unwrap();
    let kept = fs::read_dir(&cache).unwrap().map(|file| fs::read(file.unwrap().path()).unwrap());
    assert_eq!(kept.collect::<Vec<_>>(), vec![TABLE; usize::from(fetched.is_ok())]);
    fetched.map(|_| retries).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_fails(replies: Vec<Vec<u8>>, text: &str) {
    let message = fetch(replies).unwrap_err();
    assert!(message.contains(text) && message.contains("smile data import tiny"), "{message}");
}

#[test]
fn a_download_is_kept_once_its_checksum_holds_even_if_it_came_packed() {
    assert_eq!(fetch(vec![whole(TABLE)]), Ok(0));
    assert_eq!(fetch(vec![whole(&zstd::encode_all(TABLE, 1).unwrap())]), Ok(0));
    assert_eq!(fetch(vec![reply("302 Found\r\nLocation: /tiny.csv", 0, b""), whole(TABLE)]), Ok(0));
}

#[test]
fn a_file_of_unknown_size_is_held_to_an_md5_or_to_the_checksum_of_its_gzip() {
    let packed = gzip(TABLE);
    // The expected checksum comes from `md5sum`.
    let by_md5 = of_unknown_size("arff", Checksum::Md5("d5254bd37bab9e80934e52013603834d".into()));
    let by_gzip = of_unknown_size("csv.gz", Checksum::Sha256(crate::checksum::of_bytes(&packed)));
    for (entry, body, name) in [(by_md5, TABLE, "tiny.arff"), (by_gzip, &packed, "tiny.csv.gz")] {
        let (listener, address) = listen();
        let cache = TempDir::new().unwrap();
        let replies = [whole(&TABLE[..16]), whole(body)];
        let server = thread::spawn(move || {
            for reply in replies {
                let mut connection = listener.accept().unwrap().0;
                assert_eq!(request_line(&connection), format!("GET /{name} HTTP/1.1"));
                connection.write_all(&reply).unwrap();
            }
        });
        let data_cache = data_cache(&cache, &address);
        let fetch = || data_cache.fetch(&entry, &mut |_| ControlFlow::Continue(()));
        assert!(fetch().unwrap_err().to_string().contains("its checksum is"));
        let path = fetch().unwrap();
        server.join().unwrap();
        assert_eq!(
            (data_cache.find("tiny"), &*fs::read(&path).unwrap()),
            (Some(path.clone()), body)
        );
        let imported = data_cache.import(&entry, &path).unwrap();
        assert_eq!((imported.is_pinned, imported.path), (true, cache.path().join(name)));
    }
}

#[test]
fn transient_errors_are_retried_but_not_for_ever() {
    let cut = reply("200 OK", TABLE.len(), &TABLE[..9]);
    assert_eq!(fetch(vec![reply("503 Busy", 0, b""), cut.clone(), whole(TABLE)]), Ok(2));
    assert_fails(vec![cut; 3], "cut off after 9 of 24 bytes");
    assert_fails(vec![[b"HTTP/1.0 200 OK\r\n\r\n", &TABLE[..9]].concat(); 3], "cut off after 9");
}

#[test]
fn permanent_errors_are_explained_at_once_and_leave_no_file() {
    assert_fails(vec![whole(b"\n<!DOCTYPE html><title>Quota exceeded</title>")], "quota");
    let warning = b"<!DOCTYPE html><title>Google Drive - Virus scan warning</title>";
    let message = fetch(vec![whole(warning)]).unwrap_err();
    assert!(message.contains("virus-scan") && !message.contains("quota"), "{message}");
    assert_fails(vec![reply("302 Found\r\nLocation: tiny.csv", 0, b""); 11], "without end");
    assert_fails(vec![whole(&TABLE.to_ascii_uppercase())], "its checksum is");
    assert_fails(vec![reply("404 Not Found", 0, b"")], "status 404");
}

#[test]
fn a_silent_server_times_out() {
    let (_listener, address) = listen();
    let cache = TempDir::new().unwrap();
    let impatient =
        DataCache { timeout: Duration::from_millis(50), ..data_cache(&cache, &address) };
    let message =
        impatient.fetch(&entry(), &mut |_| ControlFlow::Continue(())).unwrap_err().to_string();
    assert!(message.contains("did not answer in time, 3 times"), "{message}");
}

#[test]
fn a_cancelled_download_keeps_nothing() {
    let (listener, address) = listen();
    let cache = TempDir::new().unwrap();
    let server = thread::spawn(move || {
        let mut connection = listener.accept().unwrap().0;
        request_line(&connection);
        connection.write_all(&whole(TABLE)).unwrap();
    });
    let fetched = data_cache(&cache, &address).fetch(&entry(), &mut |progress| match progress {
        Progress::Starting => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    server.join().unwrap();
    assert!(matches!(fetched, Err(crate::stream::DataError::Cancelled)));
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 0);
}

#[test]
fn an_import_checks_the_shape_and_tells_the_pinned_file_from_another_form() {
    let cache = TempDir::new().unwrap();
    let own = tempfile::NamedTempFile::new().unwrap();
    let import = |bytes: &[u8]| {
        fs::write(&own, bytes).unwrap();
        let imported = data_cache(&cache, "").import(&entry(), own.path());
        imported.map(|copy| (copy.path, copy.is_pinned)).map_err(|error| error.to_string())
    };
    assert!(
        import(&TABLE[..16])
            .unwrap_err()
            .contains("2 rows, 2 features and 2 classes, but tiny has 3")
    );
    assert_eq!(
        import(&zstd::encode_all(TABLE, 1).unwrap()),
        Ok((cache.path().join("tiny.csv"), true))
    );
    let arff =
        [b"@attribute x real\n@attribute y real\n@attribute z {b,a}\n@data\n", TABLE].concat();
    assert_eq!(import(&arff), Ok((cache.path().join("tiny.arff"), false)));
    assert!(import(&TABLE.to_ascii_uppercase()).unwrap_err().contains("remove it first"));
    assert_eq!(fs::read(cache.path().join("tiny.csv")).unwrap(), TABLE);
    assert_eq!(fs::read_dir(&cache).unwrap().count(), 2);
}
