//! The expected Unix times are those that `date -u -d TEXT +%s` prints.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Date32Array, Date64Array, Decimal128Array, DictionaryArray, DurationMillisecondArray,
    Float32Array, Float64Array, Int8Array, Int64Array, StringArray, Time32SecondArray,
    TimestampMicrosecondArray, TimestampNanosecondArray, TimestampSecondArray,
};
use parquet::basic::Compression;

use super::arrow::{batch, feather, parquet};
use super::*;
use crate::random::Rng;
use crate::setting::{Count, Positive};
use crate::stream::NEVER;

const SECOND: i128 = 1_000_000_000;
/// 2020-04-03 00:00 in UTC.
const DAY: i128 = 1_585_872_000 * SECOND;
/// 2020-04-03 14:30 in UTC.
const AFTERNOON: i128 = 1_585_924_200 * SECOND;

fn timed(time_format: Option<&str>) -> Reading {
    let time_format = time_format.map(str::to_owned);
    Reading { time: Some("t".into()), time_format, ..Reading::default() }
}

fn with_labels() -> Reading {
    Reading { label_time: Some("known".into()), ..timed(None) }
}

/// A table whose column `t` has these cells.
fn column_of(times: &[&str]) -> String {
    table("t;x;class", times.len(), |row| format!("{};{row};{}", times[row], ["a", "b"][row % 2]))
}

#[track_caller]
fn times_of(bytes: impl AsRef<[u8]>, reading: Reading) -> Vec<i128> {
    load_as(bytes, reading).times().unwrap().to_vec()
}

#[test]
fn every_form_of_iso_8601_gives_its_instant() {
    for (text, expected) in [
        ("2020-04-03", DAY),
        ("2020-04-03T14:30", AFTERNOON),
        (" 2020-04-03 14:30:00 ", AFTERNOON),
        ("20200403T143000", AFTERNOON),
        ("2020-04-03 14:30:00.000000001", AFTERNOON + 1),
        ("2020-04-03T14:30:00,25", AFTERNOON + SECOND / 4),
        ("2020-04-03T14:30:00Z", AFTERNOON),
        ("2020-04-03 20:00:00+05:30", AFTERNOON),
        ("2020-04-03T06:30-0800", AFTERNOON),
        ("2020-04-03T16:30+02:00[Europe/Paris]", AFTERNOON),
        ("1969-12-31T23:59:59.5", -SECOND / 2),
        ("9999-12-31T23:59:59Z", 253_402_300_799 * SECOND),
    ] {
        let dataset = load_as(column_of(&[text, text]), timed(None));
        assert_eq!(dataset.times().unwrap(), [expected; 2], "{text}");
        assert!(dataset.metadata().time.as_ref().unwrap().are_dates);
    }
}

#[test]
fn numbers_are_exact_seconds() {
    let texts = [
        "-1.5",
        "4e-10",
        "0.1",
        ".2",
        "0.30000000000000004",
        "+7",
        "1.5E3",
        "1585924200.000000001",
    ];
    let tenth = SECOND / 10;
    let expected =
        [-15 * tenth, 0, tenth, 2 * tenth, 3 * tenth, 7 * SECOND, 1500 * SECOND, AFTERNOON + 1];
    assert_eq!(times_of(column_of(&texts), timed(None)), expected);
    assert_eq!(times_of(column_of(&texts).replace('.', ","), timed(None)), expected);
    assert_eq!(times_of(column_of(&["0.5", "1,234.5"]), timed(None)), [5 * tenth, 12345 * tenth]);

    let mut rng = Rng::new(1);
    let mut expected = Vec::from_iter((0..500).map(|_| {
        let digits = 1 + rng.below(18) as u32;
        rng.below(10_usize.pow(digits)) as i128
    }));
    expected.sort_unstable();
    let line = |row: usize| match expected[row] {
        time if row.is_multiple_of(2) => format!("{time}e-9,1,a"),
        time => format!("{}.{:09},2,b", time / SECOND, time % SECOND),
    };
    assert_eq!(times_of(table("t,x,class", 500, line), timed(None)), expected);
}

#[test]
fn another_spelling_is_never_guessed_and_its_suggested_pattern_reads_it() {
    for (text, pattern, expected) in [
        ("03/04/2020", "%d/%m/%Y", DAY),
        ("04/03/2020", "%m/%d/%Y", DAY),
        ("3.4.20 14:30", "%d.%m.%y %H:%M", AFTERNOON),
        ("4/3/2020 2:30:00 PM", "%m/%d/%Y %I:%M:%S %p", AFTERNOON),
        ("2020/04/03 14:30:00.5", "%Y/%m/%d %H:%M:%S%.f", AFTERNOON + SECOND / 2),
        ("03-Apr-2020", "%d-%b-%Y", DAY),
        ("April 3, 2020", "%B %d, %Y", DAY),
        ("2020-04-03 16:30:00 +0200", "%Y-%m-%d %H:%M:%S %z", AFTERNOON),
        ("2020-04-03 14:30:00 UTC", "%Y-%m-%d %H:%M:%S UTC", AFTERNOON),
        ("2020-04", "%Y-%m", DAY - 2 * 86_400 * SECOND),
        ("14:30:00", "%H:%M:%S", AFTERNOON - DAY),
    ] {
        let file = column_of(&[text, text]);
        let hint = format!("`time_format = \"{pattern}\"`");
        assert_refused_as(&file, timed(None), &["line 2, column `t`", text, &hint]);
        assert_eq!(times_of(&file, timed(Some(pattern))), [expected; 2], "{text}");
    }
    let file = column_of(&["1585924200.25", "1585924201"]);
    assert_eq!(times_of(file, timed(Some("%s%.f"))), [AFTERNOON + SECOND / 4, AFTERNOON + SECOND]);
    let file = column_of(&["03/04/2020", "03/14/2020"]);
    assert_refused_as(&file, timed(Some("%d/%m/%Y")), &["line 3", "does not fit the pattern"]);
    assert_refused_as(&file, timed(Some("%d/%")), &["line 2", "does not fit the pattern"]);
}

#[test]
fn a_bad_time_is_refused_at_its_line() {
    for (first, second, problem) in [
        ("2", "1.5", "runs backwards, from 2 to 1.5"),
        ("2020-04-03T01:00Z", "2020-04-03T02:00+02:00", "to 2020-04-03T00:00:00Z"),
        ("2", "", "the row has no time"),
        ("2", "NaT", "the row has no time"),
        ("2", "2020-04-03", "but the times above it are numbers"),
        ("2020-04-03", "2020-04-04T00:00Z", "above it are dates with no offset"),
        ("2020-04-03", "2020-04-04T00:00[Europe/Paris]", "neither a number"),
        ("2020-02-03", "2020-02-30", "neither a number"),
        ("2", "inf", "neither a number"),
        ("2", "1e30", "which is the limit"),
    ] {
        let file = column_of(&[first, first, second]);
        assert_refused_as(file, timed(None), &["line 4, column `t`", problem]);
    }
    for (known, problem) in
        [("4", "at 4, before its row at 5"), ("2020-04-03", "rows' times are numbers")]
    {
        let file = format!("t,known,x,class\n1,1,0,a\n5,{known},1,b\n");
        assert_refused_as(file, with_labels(), &["line 3, column `known`", problem]);
    }
}

#[test]
fn keys_that_do_not_fit_are_refused() {
    let file = "t,known,x,class\n1,1,0,a\n5,6,1,b\n";
    for (reading, problem) in [
        (Reading { time: Some("when".into()), ..timed(None) }, "`time` `when` does not name"),
        (Reading { target: Some("t".into()), ..timed(None) }, "cannot be the target"),
        (Reading { numeric: texts(&["known"]), ..with_labels() }, "take it out of `numeric`"),
        (Reading { time: None, ..with_labels() }, "`label_time` needs `time`"),
        (Reading { time: None, ..timed(Some("%F")) }, "`time_format` needs `time`"),
    ] {
        assert_refused_as(file, reading, &[problem]);
    }
    let libsvm = Reading { time: Some("class".into()), ..Reading::default() };
    assert_refused_as("0 1:1 2:3\n1 1:2 2:4\n", libsvm, &["it is the target"]);
    let shuffled = load_with(file, |request| {
        request.options.reading = timed(None);
        request.options.shuffle = Some(Count(1));
    });
    assert!(shuffled.unwrap_err().contains("remove `shuffle` or `time`"));
}

#[test]
fn times_are_neither_features_nor_the_target_and_raise_no_warning() {
    let file = table("x,kind,t,label_time", 40, |row| {
        format!("{}.5,{},{row},{}", row % 7, ["ant", "bee"][row % 2], 100 + row % 2)
    });
    let dataset = load_as(file, Reading { label_time: Some("-1".into()), ..timed(None) });
    assert_eq!(Vec::from_iter(dataset.feature_names()), ["x"]);
    assert_eq!(dataset.metadata().target, "kind");
    assert_eq!(dataset.warnings(), [""; 0]);
}

#[test]
fn times_stay_with_their_rows_past_unlabelled_ones_and_a_limit() {
    let rows = ["1,9,1", "0,0,2", "3,,3", "4,-1,4", "5,5,5", "0,0,6"];
    let labels = ["a", "?", "b", "a", "b", "a"];
    let labels_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&labels_file, table("class", 6, |row| labels[row].to_owned())).unwrap();
    for (file, labels) in [
        (table("t,known,x,class", 6, |row| format!("{},{}", rows[row], labels[row])), None),
        (table("t,known,x", 6, |row| rows[row].to_owned()), Some(labels_file.path().to_owned())),
    ] {
        let dataset = load_with(file, |request| {
            request.options.reading =
                Reading { labels, missing: Some(texts(&["-1"])), ..with_labels() };
            request.options.limit = Some(Positive(4));
        });
        let dataset = dataset.unwrap();
        assert_eq!(cells(&dataset), ["1 > 0", "3 > 1", "4 > 0", "5 > 1"]);
        assert_eq!(dataset.times().unwrap(), [1, 3, 4, 5].map(|time| time * SECOND));
        assert_eq!(dataset.label_times().unwrap(), [9 * SECOND, NEVER, NEVER, 5 * SECOND]);
    }
}

#[test]
fn the_fingerprint_covers_the_times_and_not_their_spelling() {
    let fingerprint = |second: &str, reading| {
        let file = format!("t,known,x,class\n2020-04-03,2020-04-05,0,a\n{second},1,b\n");
        load_as(file, reading).fingerprint().to_owned()
    };
    let usual = fingerprint("2020-04-04,2020-04-05", with_labels());
    assert_eq!(usual, fingerprint("2020-04-04 00:00,2020-04-05T00", with_labels()));
    assert_ne!(usual, fingerprint("2020-04-03,2020-04-05", with_labels()));
    assert_ne!(usual, fingerprint("2020-04-04,", with_labels()));
    assert_ne!(usual, fingerprint("2020-04-04,2020-04-05", timed(None)));
    let untimed = fingerprint("2020-04-04,2020-04-05", Reading::default());
    assert_eq!(untimed, load("x,class\n0,a\n1,b\n").fingerprint());
}

#[test]
fn numbers_that_look_like_dates_in_another_form_get_a_warning() {
    let digits = column_of(&["20200403", "20200404"]);
    assert_warns(&load_as(&digits, timed(None)), "`time_format = \"%Y%m%d\"`");
    assert_eq!(load_as(&digits, timed(Some("%Y%m%d"))).warnings(), [""; 0]);
    let milliseconds = column_of(&["1585924200000", "1585924200500"]);
    assert_warns(&load_as(milliseconds, timed(None)), "a smaller unit");
    assert_eq!(load_as(column_of(&["1585924200", "1585924201"]), timed(None)).warnings(), [""; 0]);
    assert_warns(&load(column_of(&["2020-04-03", "2020-04-04"])), "give the column to `time`");
}

#[test]
fn an_arff_date_is_read_by_its_declared_pattern() {
    for (pattern, cell) in [
        ("", "2020-04-03T14:30:00"),
        ("\"yyyy-MM-dd HH:mm:ss\"", "'2020-04-03 14:30:00'"),
        ("\"yyyy-MM-dd'T'HH:mm:ssX\"", "2020-04-03T14:30:00Z"),
        ("'yyyy-dd-MM HH:mm'", "'2020-03-04 14:30'"),
        ("\"d MMM yy 'at' h:mm a\" % a comment", "'3 Apr 20 at 2:30 PM'"),
        ("yyyyMMddHHmmss", "20200403143000"),
    ] {
        let file = format!(
            "@relation r\n@attribute t date {pattern}\n@attribute x real\n\
             @attribute class {{a,b}}\n@data\n{cell},1,a\n"
        );
        assert_eq!(times_of(file, timed(None)), [AFTERNOON], "{pattern}");
    }
}

#[test]
fn every_temporal_type_of_parquet_and_arrow_gives_its_time() {
    let seconds = (AFTERNOON / SECOND) as i64;
    let zoned = TimestampMicrosecondArray::from(vec![seconds * 1_000_000]).with_timezone("+02:00");
    let decimal = Decimal128Array::from(vec![AFTERNOON + 1]).with_precision_and_scale(20, 9);
    let days: ArrayRef = Arc::new(Date32Array::from(vec![18_355]));
    let cases: [(ArrayRef, i128, bool); 13] = [
        (Arc::new(TimestampSecondArray::from(vec![seconds])), AFTERNOON, true),
        (Arc::new(TimestampNanosecondArray::from(vec![AFTERNOON as i64 + 1])), AFTERNOON + 1, true),
        (Arc::new(zoned), AFTERNOON, true),
        (Arc::clone(&days), DAY, true),
        (Arc::new(DictionaryArray::new(Int8Array::from(vec![0]), days)), DAY, true),
        (Arc::new(Date64Array::from(vec![(DAY / 1_000_000) as i64])), DAY, true),
        (Arc::new(StringArray::from(vec!["2020-04-03"])), DAY, true),
        (Arc::new(DurationMillisecondArray::from(vec![1500])), 3 * SECOND / 2, false),
        (Arc::new(Time32SecondArray::from(vec![52_200])), AFTERNOON - DAY, false),
        (Arc::new(decimal.unwrap()), AFTERNOON + 1, false),
        (Arc::new(Int64Array::from(vec![seconds])), AFTERNOON, false),
        (Arc::new(Float32Array::from(vec![0.1])), SECOND / 10, false),
        (Arc::new(Float64Array::from(vec![1_585_924_200.1])), AFTERNOON + SECOND / 10, false),
    ];
    for (times, expected, are_dates) in cases {
        let kind = times.data_type().clone();
        let rows = batch([
            ("known", arrow_array::new_null_array(&kind, 1)),
            ("x", Arc::new(Int8Array::from(vec![1]))),
            ("class", Arc::new(StringArray::from(vec!["a"]))),
            ("t", times),
        ]);
        for file in [parquet(&rows, Compression::SNAPPY), feather(&rows, None)] {
            let dataset = load_as(file, with_labels());
            assert_eq!(dataset.times().unwrap(), [expected], "{kind}");
            assert_eq!(dataset.label_times().unwrap(), [NEVER], "{kind}");
            assert_eq!(dataset.metadata().time.as_ref().unwrap().are_dates, are_dates, "{kind}");
        }
    }
}

#[test]
fn the_times_of_a_folder_must_rise_from_part_to_part() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, times: [i64; 2]| {
        let rows = batch([
            ("t", Arc::new(TimestampSecondArray::from(times.to_vec()))),
            ("x", Arc::new(Int8Array::from(vec![1, 2]))),
            ("class", Arc::new(StringArray::from(vec!["a", "b"]))),
        ]);
        std::fs::write(folder.path().join(name), feather(&rows, None)).unwrap();
    };
    let mut request = StreamRequest::new(Source::File(folder.path().to_owned()));
    request.options.reading = timed(None);
    let read = || Dataset::load(&request, &DataCache::offline());
    write("part-2", [1, 2]);
    write("part-10", [2, 4]);
    assert_eq!(read().unwrap().times().unwrap(), [1, 2, 2, 4].map(|time| time * SECOND));
    write("part-11", [3, 5]);
    assert!(read().unwrap_err().to_string().contains("part-11, row 1, column `t`: the time runs"));
}
