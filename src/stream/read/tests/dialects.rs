use super::*;
use crate::setting::Count;
use crate::stream::DialectOptions;
use crate::stream::{Decimal, TextTable};

fn european() -> String {
    CLEAN.replace(',', ";").replace('.', ",")
}

fn headless(text: &str) -> &str {
    text.split_once('\n').unwrap().1
}

#[test]
fn any_separator_gives_the_same_stream_with_or_without_a_header() {
    let spaced = CLEAN.replace("low cloud", "\"low cloud\"");
    let files = [";", "\t", "|", ", ", " ; "].map(|separator| CLEAN.replace(',', separator));
    let aligned = [" ", "   ", " \t "].map(|separator| spaced.replace(',', separator));
    for file in files.iter().chain(&aligned).chain([&european()]) {
        assert_clean(file);
        assert_clean(headless(file));
    }
    assert_eq!(cells(&load("0,5 a;b\n1,25 a;b\n2,5 c\n"))[1], "1.25 > 0");
    assert_clean(format!("sep=~\n{}", CLEAN.replace(',', "~")));
}

#[test]
fn quotes_of_each_style_are_undone() {
    assert_clean(each_line(|_, line| format!("\"{}\"", line.replace(',', "\",\""))));
    assert_clean(CLEAN.replace("low cloud", "'low, cloud'"));
    assert_clean(
        european()
            .replace(',', "#")
            .replace(';', "\",\"")
            .replace('#', ",")
            .lines()
            .map(|line| format!("\"{line}\"\n"))
            .collect::<String>(),
    );
    let dataset =
        load("x,class\n1,\"a \"\"b\"\"\"\n2,\"c\r\nd\"\n3,\"e \\\"f\\\" g\"\n4,'tis\n5,\"C:\\\"\n");
    assert_eq!(dataset.classes(), ["'tis", "C:\\", "a \"b\"", "c\nd", "e \"f\" g"]);
    assert_refused("x,y\n1,a\n2,\"b\n3,a\n", &["line 3", "never closes"]);
}

#[test]
fn line_ends_and_encodings_change_nothing() {
    let accented = CLEAN.replace("spider", "épeire");
    let utf16 =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    let files: [Vec<u8>; 7] = [
        accented.replace('\n', "\r\n").into(),
        accented.replace('\n', "\r").into(),
        accented.trim_end().into(),
        format!("\u{feff}{accented}\x1a").into(),
        encoding_rs::WINDOWS_1252.encode(&accented).0.into(),
        utf16(&format!("\u{feff}{accented}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{accented}"), u16::to_be_bytes),
    ];
    for file in files {
        let dataset = assert_clean(file);
        assert_eq!(dataset.classes()[2], "épeire");
        assert_eq!(dataset.metadata().columns[0].name, "mass");
    }
    let unmarked: Vec<u8> = utf16(&accented, u16::to_le_bytes);
    assert_refused(&unmarked, &["`encoding = \"utf-16le\"`"]);
    let reading = Reading {
        dialect: DialectOptions { encoding: "utf-16le".parse().ok(), ..Default::default() },
        ..Reading::default()
    };
    assert_eq!(load_as(unmarked, reading).classes()[2], "épeire");
    let japanese = encoding_rs::SHIFT_JIS.encode("x,y\n1,蜂\n2,蟻\n").0;
    let reading = Reading {
        dialect: DialectOptions { encoding: "shift_jis".parse().ok(), ..Default::default() },
        ..Reading::default()
    };
    assert_eq!(load_as(japanese, reading).classes(), ["蜂", "蟻"]);
}

#[test]
fn a_code_page_is_recognised_however_late_its_first_letter_comes() {
    let ascii = table("x,y", 100_000, |row| format!("0.{row},none"));
    for (encoding, words) in [
        (encoding_rs::WINDOWS_1251, ["бабочка", "паук"]),
        (encoding_rs::WINDOWS_1253, ["αράχνη", "πεταλούδα"]),
        (encoding_rs::WINDOWS_1252, ["épeire", "éphémère"]),
        (encoding_rs::WINDOWS_1252, ["pequeño", "sí"]),
    ] {
        let file = format!("{ascii}0.5,{}\n0.5,{}\n", words[0], words[1]);
        let dataset = load(encoding.encode(&file).0);
        assert_eq!(dataset.classes()[1..], words);
        assert_warns(&dataset, &format!("as {}, as in `{}`; if", encoding.name(), words[0]));
    }
    let mixed = [ascii.replacen('x', "é", 1).as_bytes(), b"0.5,\xe9peire\n"].concat();
    assert_refused(mixed, &["line 100002", "not valid UTF-8", "`encoding`"]);
}

#[test]
fn a_quoted_cell_is_never_a_comment() {
    let rows = "\"# 1\",0.5,a\n'# 2',1.5,b\n# 3,2.5,a\n\"# 1\",3.5,b\n";
    for file in [rows.to_owned(), format!("\"# of lot\",x,y\n{rows}")] {
        assert_eq!(cells(&load(file)), ["0 0.5 > 0", "1 1.5 > 1", "0 3.5 > 1"]);
    }
}

#[test]
fn the_numbers_of_frames_that_pandas_joined_are_a_header() {
    let measured = |header: &str| {
        table(header, 30, |row| {
            format!("{}{}", format!("{row}.0,").repeat(header.matches(',').count()), row % 2)
        })
    };
    for header in ["0,1,2,3,0", "0,1,2,0.1", "0,1,0", "0,0,1,2", "0,1,2,0,1,0", "0,1,0,1,y"] {
        assert_eq!(load(measured(header)).rows(), 30, "{header}");
    }
    let coded = |first| load(table(first, 30, |row| format!("{},1,0,2,{}", row % 3, row % 2)));
    assert_warns(&coded("0,1,2,3,0"), "`header = true`");
    assert_eq!((coded("0,1,0,1,0").rows(), coded("0,1,0,1,0").warnings().len()), (31, 0));
}

#[test]
fn line_numbers_hold_across_buffers_with_windows_line_ends() {
    // With lines of 7 bytes, some `\r\n` is split between two buffers.
    let file = table("x,y", 400_000, |row| format!("1.{},{}", row % 10, row % 2)) + "oops,1\n";
    assert_refused(file.replace('\n', "\r\n"), &["line 400002", "`oops`"]);
}

#[test]
fn titles_comments_and_blank_rows_are_passed_over() {
    assert_warns(
        &assert_clean(format!("Garden survey\nBy Ann, in May\n\n{CLEAN}\n\n")),
        "Garden survey",
    );
    assert_clean(format!("Survey;;;\n;;;\n{};;;\n", european()));
    assert_clean(format!("# made by a script, with, some, commas\n{CLEAN}"));
    assert_clean(format!("Survey\n{}", headless(CLEAN)));
    assert_eq!(assert_clean(format!("# {CLEAN}")).metadata().columns[0].name, "mass");
    assert_warns(
        &assert_clean(CLEAN.replace("\n2.5", "\n\n# day two\nmass,legs,sky,kind\n2.5")),
        "2 lines",
    );
    let reading = Reading {
        dialect: DialectOptions { skip_lines: Some(Count(1)), ..Default::default() },
        ..Reading::default()
    };
    assert_eq!(load_as(format!("a,b,c,d\n{CLEAN}"), reading).rows(), 5);
}

#[test]
fn an_exported_index_and_blank_columns_are_no_features() {
    let indexed =
        |name: &str, label: fn(usize) -> String| {
            each_line(|at, line| {
                if at == 0 { format!("{name}{line}") } else { format!("{},{line}", label(at)) }
            })
        };
    assert_warns(&assert_clean(indexed(",", |at| (9 - at).to_string())), "row index");
    assert_clean(indexed("Unnamed: 0,", |at| at.to_string()));
    assert_clean(indexed("\"\",", |at| format!("\"site {at}\"")));
    assert_clean(indexed("", |at| format!("\"{at}\"")));
    assert_clean(each_line(|_, line| format!(",{line},,")));
    assert_clean(each_line(|at, line| format!("{line}{}", if at == 0 { "" } else { "," })));
    assert_eq!(load(indexed(",", |at| format!("{at}.5"))).schema().width(), 4);
}

#[test]
fn a_header_is_told_from_data() {
    let rows = |file: &str| load(file).rows();
    assert_eq!(rows("0,1,label\n0,1,1\n1,1,0\n"), 2);
    assert_eq!(rows("0,1,2,3,4\n7,1,5,5,0\n1,1,4,4,1\n"), 2);
    assert_eq!(rows("400,410,class\n7,1,a\n1,1,b\n"), 2);
    assert_eq!(rows("1,2,a\n3,4,b\n5,6,a\n"), 3);
    assert_eq!(rows("1,1,a\n1,1,a\n1,1,a\n"), 3);
    assert_eq!(rows("red,yes\ngreen,no\nred,yes\ngreen,no\n"), 4);
    assert_eq!(rows("?,NA,a\n3,4,b\n5,6,a\n"), 3);
    assert_eq!(rows(",,a\n3,4,b\n5,6,a\n"), 3);
    assert_eq!(rows("red,round,yes\ngreen,round,no\nred,long,yes\n"), 3);
    assert_eq!(rows("colour,shape,ripe\ngreen,round,no\nred,long,yes\n"), 2);
    let ambiguous = "oops,2.5,7\n1.5,3.5,0\n2.5,4.5,1\n";
    assert_refused(ambiguous, &["line 1", "`header = true` or `header = false`"]);
    assert_eq!(load_as(ambiguous, Reading { header: Some(true), ..Reading::default() }).rows(), 2);
    let close =
        table("400,410,species", 30, |row| format!("{row}.5,2,{}", ["ant", "bee"][row % 2]));
    let with_header = Reading { header: Some(true), ..Reading::default() };
    assert_eq!(assert_doubted(close, &["`header = true`"], with_header).rows(), 30);
}

#[test]
fn grouped_thousands_are_read_only_when_the_decimal_mark_is_certain() {
    assert_clean(european().replace("1500,5", "1.500,5"));
    assert_clean(european().replace("1500,5", "1\u{a0}500,5").replace('-', "−"));
    assert_clean(CLEAN.replace("1500.5", "\"1,500.5\""));
    assert_warns(&load("a;b;y\n1.250;0,5;p\n2.500;1,5;q\n"), "grouped thousands");
    let doubtful = "a;y\n1,250;p\n2,500;q\n";
    assert_refused(doubtful, &["line 2", "`1,250`", "`decimal = \"comma\"` or"]);
    for (decimal, first) in [(Decimal::Comma, "1.25 > 0"), (Decimal::Point, "1250 > 0")] {
        let reading = Reading {
            dialect: DialectOptions { decimal: Some(decimal), ..Default::default() },
            ..Reading::default()
        };
        assert_eq!(cells(&load_as(doubtful, reading))[0], first);
    }
    assert_refused("a;y\n950;p\n1.400;q\n", &["line 3", "`1.400`", "`decimal = \"comma\"` or"]);
    for plain in ["a,y\n1.400,p\n950,q\n", "a;b;y\n1.400;7;p\n2.500;8;q\n"] {
        assert!(cells(&load(plain))[0].starts_with("1.4 "), "{plain}");
    }
    assert_refused(european().replace("12,25", "12.25"), &["line 3", "`mass`", "decimal mark"]);
}

#[test]
fn a_row_of_another_width_is_refused_by_its_line() {
    assert_refused(CLEAN.replace("-3.75,", ""), &["line 4", "3 fields", "has 4"]);
    assert_refused(CLEAN.replace("-3.75", "-3,75"), &["line 4", "5 fields"]);
    assert_refused(CLEAN.replace('.', ","), &["line 2", "5 fields"]);
    assert_refused(headless(CLEAN).replacen("0.5,", "", 1), &["line 1", "3 fields"]);
    assert_refused(&CLEAN[..CLEAN.len() - 12], &["line 6", "cut off"]);
}

#[test]
fn what_is_no_table_says_what_it_is() {
    assert_refused("", &["empty"]);
    assert_refused(" \n\n", &["empty"]);
    assert_refused("a,b,c\n", &["no rows"]);
    assert_refused("one\ntwo\nthree\n", &["one column"]);
    assert_refused(b"\x93NUMPY\x01\0", &["NumPy", "numpy.load"]);
    assert_refused("MATLAB 5.0 MAT-file, Platform", &["MATLAB", "loadmat"]);
    assert_refused("MATLAB 7.3 MAT-file, Platform", &["MATLAB", "h5py"]);
    assert_refused("<!DOCTYPE html><html>", &["web page"]);
    assert_refused("[\n {\"a\": 1, \"b\": 2}\n]", &["JSON"]);
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", &["binary"]);
    assert_refused(
        table("x,y", 200, |row| format!("{row}.5,a")) + "1,\0\0\n",
        &["line 202", "zero byte"],
    );
}

#[test]
fn a_text_table_keeps_its_cells_lines_and_decimal_mark() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "Results;;;\n\n;dataset;1;2\n;iris; 0,5;-\n;wine;1,25;3\n").unwrap();
    let table = TextTable::read(file.path(), &Reading::default(), Default::default()).unwrap();
    assert_eq!(table.header, ["dataset", "1", "2"]);
    assert_eq!((table.rows[1].line, table.number(&table.rows[1].cells[1])), (5, Some(1.25)));
    assert!(TextTable::is_missing(&table.rows[0].cells[2]));
}
