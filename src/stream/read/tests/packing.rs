use std::io::Cursor;

use super::*;
use crate::stream::Format;

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

fn zip(names: &[&str]) -> Vec<u8> {
    let mut packer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for name in names {
        packer.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        let content = match name.rsplit('/').next() {
            Some("t.csv") => CLEAN,
            Some("answers.txt") => "1\n0\n1\n1\n0\n",
            _ => "other",
        };
        packer.write_all(content.as_bytes()).unwrap();
    }
    packer.finish().unwrap().into_inner()
}

fn parquet() -> Vec<u8> {
    let mut bytes = Vec::new();
    Format::Parquet.write(&load(CLEAN), &mut bytes).unwrap();
    bytes
}

#[test]
fn packed_files_are_told_by_their_contents() {
    let (top, bottom) = CLEAN.split_at(30);
    let archive = zip(&["README.txt", "__MACOSX/data/._t.csv", "data/t.csv"]);
    assert_eq!(assert_clean(gzip(&archive)).metadata().form.compression, ["gzip", "zip"]);
    for file in
        [[gzip(top), gzip(bottom)].concat(), zstd(CLEAN), archive, parquet(), zstd(parquet())]
    {
        assert_eq!(assert_clean(&file).sha256(), crate::checksum::of_bytes(&file));
    }
    assert_clean(CLEAN.replace("mass", "PAR1"));
}

#[test]
fn a_packed_file_that_is_cut_off_anywhere_is_refused() {
    for file in [gzip(CLEAN), zstd(CLEAN), zip(&["a/t.csv"]), parquet()] {
        for length in (5..file.len()).step_by(7).chain([file.len() - 1]) {
            assert_refused(&file[..length], &["cut off"]);
        }
    }
}

#[test]
fn a_parquet_file_with_any_one_byte_damaged_is_no_panic() {
    let intact = parquet();
    let is_refused = |&at: &usize| {
        let mut file = intact.clone();
        file[at] ^= 1;
        load_with(file, |_| {}).is_err()
    };
    assert!((0..intact.len()).filter(is_refused).count() > 100);
}

#[test]
fn an_archive_must_hold_one_table() {
    assert_refused(zip(&["a/t.csv", "b/t.csv"]), &["several tables", "`b/t.csv`"]);
    for labels in ["a/t.labels", "a/y_train.npy", "a/answers.txt"] {
        assert_refused(zip(&["a/t.csv", labels]), &["`a/t.csv`", labels, "`labels`"]);
    }
    assert_clean(zip(&["a/t.csv", "a/labels.pdf", "a/notes.txt"]));
    assert_refused(zip(&[]), &["empty"]);
    assert_refused(zip(&["[Content_Types].xml"]), &["spreadsheet"]);
    assert_refused(gzip(gzip(gzip(gzip(CLEAN)))), &["packed more than 3 times"]);
}
