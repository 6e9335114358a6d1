//! Several addresses, parts and archives.

use std::fs;
use std::net::TcpStream;

use tempfile::TempDir;

use super::server::{listen, reply, serve, whole};
use super::{TABLE, empty_cache, fetch, pinned, tiny, zip};
use crate::stream::DataCache;

/// Starts a server with a good copy at `/good`, and a failure at each of its other paths.
fn unreliable_server() -> String {
    serve([
        ("/good", whole(TABLE)),
        ("/quota", whole(b"<html>Quota exceeded</html>")),
        ("/changed", whole(&TABLE.to_ascii_uppercase())),
        ("/cut", reply("200 OK", TABLE.len(), &TABLE[..9])),
        ("/cut.zip", whole(&zip(&[("tiny.csv", TABLE)])[..50])),
        ("/busy", reply("503 Busy", 0, b"")),
    ])
}

#[test]
fn any_failure_leads_to_the_next_address_without_a_retry() {
    let server = unreliable_server();
    // A client's own port is taken, and refuses connections.
    let (listener, _) = listen();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let failures = [
        (format!("http://{}/", client.local_addr().unwrap()), "the connection failed"),
        (format!("{server}/absent"), "status 404"),
        (format!("{server}/quota"), "quota"),
        (format!("{server}/changed"), "its checksum is"),
        (format!("{server}/cut"), "cut off after 9 of 24 bytes"),
        (format!("{server}/cut.zip"), "cut off or damaged"),
        (format!("{server}/busy"), "status 503"),
    ];
    for (url, reason) in failures {
        let folder = TempDir::new().unwrap();
        let entry = tiny(vec![pinned("csv", TABLE, &[&[&url], &[&format!("{server}/good")]])]);
        let (path, warnings) = fetch(&empty_cache(&folder), &entry).unwrap();
        assert_eq!(fs::read(path).unwrap(), TABLE);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        let [warning] = &warnings[..] else { panic!("{warnings:?}") };
        assert!(warning.starts_with(&url) && warning.contains(reason), "{warning}");
    }
}

#[test]
fn the_error_says_what_happened_at_each_address_and_what_to_do() {
    let server = unreliable_server();
    let [busy, absent, changed] = ["busy", "absent", "changed"].map(|it| format!("{server}/{it}"));
    let entry = tiny(vec![pinned("csv", TABLE, &[&[&busy], &[&absent], &[&changed]])]);
    let folder = TempDir::new().unwrap();
    let message = fetch(&empty_cache(&folder), &entry).unwrap_err();
    for expected in [
        format!("{busy}: the server answered with status 503, 3 times"),
        format!("{absent}: the server answered with status 404\n"),
        format!("{changed}: its checksum is"),
        format!("get it from {busy} and run `smile data import tiny FILE`"),
    ] {
        assert!(message.contains(&expected), "{message}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}

#[test]
fn parts_are_kept_only_if_all_come_in_order() {
    let server = serve([("/1", whole(&TABLE[..8])), ("/2", whole(&TABLE[8..]))]);
    let join = |parts: [u8; 2]| {
        let [first, second] = parts.map(|part| format!("{server}/{part}"));
        let folder = TempDir::new().unwrap();
        let entry = tiny(vec![pinned("csv", TABLE, &[&[&first, &second]])]);
        fetch(&empty_cache(&folder), &entry).map(|(path, _)| fs::read(path).unwrap())
    };
    assert_eq!(join([1, 2]).unwrap(), TABLE);
    assert!(join([2, 1]).unwrap_err().contains("its checksum is"));
    assert!(join([1, 3]).unwrap_err().contains("status 404"));
}

#[test]
fn the_named_member_is_taken_from_an_archive_of_two_tables() {
    let archive = zip(&[("all/sample.csv", &TABLE[..8]), ("all/full.csv", TABLE)]);
    let url = serve([("/", whole(&archive))]);
    let mut entry = tiny(vec![pinned("csv", TABLE, &[&[&url]])]);
    let folder = TempDir::new().unwrap();
    let cache = empty_cache(&folder);
    assert!(fetch(&cache, &entry).unwrap_err().contains("several tables"));

    entry.files[0].addresses[0].member = Some("all/full.csv".into());
    assert_eq!(fs::read(fetch(&cache, &entry).unwrap().0).unwrap(), TABLE);
    let own = folder.path().join("own.zip");
    fs::write(&own, archive).unwrap();
    assert!(cache.import(&entry, &own).unwrap().is_pinned);
}

#[test]
fn a_mirror_may_hold_any_of_the_pinned_files_and_replaces_the_addresses() {
    let with_header = [b"x,y,class\n", TABLE].concat();
    let good = format!("{}/good", unreliable_server());
    let entry = tiny(vec![
        pinned("arff", b"@data", &[]),
        pinned("csv", TABLE, &[&[&good]]),
        pinned("csv", &with_header, &[]),
    ]);
    let folder = TempDir::new().unwrap();
    let with = |name: &str| {
        let mirror = Some(serve([(name, whole(&with_header))]));
        fetch(&DataCache { mirror, ..empty_cache(&folder) }, &entry)
    };
    assert_eq!(with("/other.csv").unwrap_err().matches("status 404").count(), 2);
    assert_eq!(fs::read(with("/tiny.csv").unwrap().0).unwrap(), with_header);
}
