use std::sync::Arc;

use arrow_array::{
    ArrayRef, DictionaryArray, Float32Array, Int8Array, Int64Array, LargeStringArray, RecordBatch,
    StringArray, StringViewArray,
};
use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions, StreamWriter};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::*;
use crate::Feature::Nominal;

pub(super) fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter(columns).unwrap()
}

fn clean() -> RecordBatch {
    batch([
        ("mass", Arc::new(Float32Array::from(vec![0.5, 12.25, -3.75, 1500.5, 2.5]))),
        ("legs", Arc::new(Int8Array::from(vec![6, 8, 6, 100, 8]))),
        (
            "sky",
            Arc::new(StringViewArray::from(vec![
                "clear",
                "low cloud",
                "clear",
                "clear",
                "low cloud",
            ])),
        ),
        (
            "kind",
            Arc::new(LargeStringArray::from(vec!["moth", "spider", "moth", "centipede", "spider"])),
        ),
    ])
}

pub(super) fn parquet(batch: &RecordBatch, compression: Compression) -> Vec<u8> {
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub(super) fn feather(batch: &RecordBatch, compression: Option<CompressionType>) -> Vec<u8> {
    let options = IpcWriteOptions::default().try_with_compression(compression).unwrap();
    let mut writer =
        FileWriter::try_new_with_options(Vec::new(), &batch.schema(), options).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn arrow_stream(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    for row in 0..batch.num_rows() {
        writer.write(&batch.slice(row, 1)).unwrap();
    }
    writer.into_inner().unwrap()
}

fn load_folder(files: &[(&str, Vec<u8>)]) -> Result<Dataset, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    load_with("", |request| request.source = Source::File(folder.path().to_owned()))
}

#[test]
fn each_container_and_compression_gives_the_same_stream() {
    for compression in
        [Compression::LZ4, Compression::LZ4_RAW, Compression::BROTLI(Default::default())]
    {
        assert_clean(parquet(&clean(), compression));
    }
    for compression in [None, Some(CompressionType::LZ4_FRAME), Some(CompressionType::ZSTD)] {
        assert_eq!(assert_clean(feather(&clean(), compression)).metadata().form.format, "arrow");
    }
    assert_clean(arrow_stream(&clean()));
}

#[test]
fn a_dictionary_of_integers_is_nominal_and_long_labels_stay_apart() {
    let keys = Int8Array::from(vec![Some(1), None, Some(0)]);
    let dataset = load(feather(
        &batch([
            ("site", Arc::new(DictionaryArray::new(keys, Arc::new(Int64Array::from(vec![30, 4]))))),
            ("class", Arc::new(Int64Array::from(vec![(1 << 60) + 1, 1 << 60, 1 << 60]))),
        ]),
        None,
    ));
    assert_eq!(dataset.schema().features(), [Nominal(2)]);
    assert_eq!(cells(&dataset), ["0 > 1", "NaN > 0", "1 > 0"]);
}

#[test]
fn strings_are_literal_unless_the_user_says_otherwise() {
    let words = ["NA", "EU", "eu", "EU ", "", "?", "1.1", "1.10"];
    let strings = || Arc::new(StringArray::from_iter(words.map(Some).into_iter().cycle().take(24)));
    let rows = batch([("region", strings()), ("kind", strings())]);
    for file in [parquet(&rows, Compression::SNAPPY), feather(&rows, None)] {
        let dataset = load(&file);
        assert_eq!(dataset.classes(), ["", "1.1", "1.10", "?", "EU", "EU ", "NA", "eu"]);
        assert_eq!(dataset.metadata().columns[0].categories, dataset.classes());
        assert_eq!((dataset.rows(), dataset.warnings().len()), (24, 0));
        assert_eq!(load_as(&file, missing(&["NA", ""])).rows(), 18);
        assert_eq!(load_as(&file, keep_case(false)).classes().len(), 5);
    }
}

#[test]
fn a_folder_is_its_parts_in_the_order_of_their_numbers() {
    let part = |first, rows| parquet(&clean().slice(first, rows), Compression::SNAPPY);
    let mut files = vec![
        ("part-10.parquet", part(3, 2)),
        ("part-2.parquet", part(0, 0)),
        ("part-9.parquet", part(0, 3)),
        ("_SUCCESS", Vec::new()),
        (".part-9.parquet.crc", vec![7]),
    ];
    let whole = load_folder(&files).unwrap();
    assert_eq!(whole.fingerprint(), load(CLEAN).fingerprint());
    files[0].1 = part(3, 1);
    assert_ne!(load_folder(&files).unwrap().sha256(), whole.sha256());

    assert_eq!(whole.warnings(), [""; 0]);
    let splits = load_folder(&[("train.parquet", part(0, 3)), ("test.parquet", part(3, 2))]);
    assert!(splits.unwrap_err().contains("`test.parquet`, `train.parquet` would be one stream"));
    let numbered = load_folder(&[("1-train.parquet", part(0, 3)), ("2-test.parquet", part(3, 2))]);
    assert_eq!(numbered.unwrap().fingerprint(), whole.fingerprint());

    let refusal = |extra| load_folder(&[&files[..], &[extra]].concat()).unwrap_err();
    let narrow = parquet(&clean().project(&[0, 3]).unwrap(), Compression::SNAPPY);
    assert!(refusal(("part-11.parquet", narrow)).contains("part-11.parquet: its columns differ"));
    assert!(refusal(("rest.csv", CLEAN.into())).contains("rest.csv: only Parquet and Arrow"));
    assert!(refusal(("day=1/part.parquet", part(0, 1))).contains("`day=1`"));
    assert!(load_folder(&[]).unwrap_err().contains("holds no Parquet"));
}

#[test]
fn an_arrow_file_that_is_cut_off_or_has_a_damaged_byte_is_no_panic() {
    for intact in
        [feather(&clean(), Some(CompressionType::LZ4_FRAME)), arrow_stream(&clean().slice(0, 2))]
    {
        assert_refused(&intact[..intact.len() - 20], &["cut off"]);
        let is_refused = |&at: &usize| {
            let mut file = intact.clone();
            file[at] ^= 0x40;
            load_with(file, |_| {}).is_err()
        };
        assert!((0..intact.len()).filter(is_refused).count() > 100);
    }
}
