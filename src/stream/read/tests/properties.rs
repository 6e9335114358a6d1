//! Property tests: a random table in a random dialect reads back as itself, and no file panics.

use std::collections::BTreeSet;

use super::*;
use crate::random::Rng;

const WORDS: [&str; 10] =
    ["ant", "bee fly", "cicada, large", "d'or", "e;f", "gnat \"g\"", "h|i", "jöt", "k%", "{l}"];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.below(items.len())]
}

#[derive(Clone, Copy)]
enum Value {
    Number(f64),
    Word(&'static str),
    Gap,
}

/// The first column is numeric and the last is the class. The first rows have no gaps, and their
/// words come again, as in any real stream.
fn random_rows(rng: &mut Rng) -> Vec<Vec<Value>> {
    let mut numeric: Vec<bool> = (0..2 + rng.below(6)).map(|_| rng.chance(0.6)).collect();
    (numeric[0], *numeric.last_mut().unwrap()) = (true, false);
    let mut rows: Vec<Vec<Value>> = Vec::new();
    for row in 0..4 + rng.below(25) {
        let value = |(column, &is_numeric): (usize, &bool)| match is_numeric {
            _ if row > 3 && column + 1 < numeric.len() && rng.chance(0.1) => Value::Gap,
            true => Value::Number(rng.normal() * pick(rng, &[1e-100, 1e-3, 1.0, 1e6, 1e100])),
            false if row == 1 => rows[0][column],
            false => Value::Word(pick(rng, &WORDS)),
        };
        let row = numeric.iter().enumerate().map(value).collect();
        rows.push(row);
    }
    rows
}

fn words(rows: &[Vec<Value>], column: usize) -> BTreeSet<&'static str> {
    let word =
        |row: &Vec<Value>| if let Value::Word(word) = row[column] { Some(word) } else { None };
    rows.iter().filter_map(word).collect()
}

fn expected(rows: &[Vec<Value>]) -> Vec<String> {
    let number = |(column, value): (usize, &Value)| match *value {
        Value::Number(number) => number.to_string(),
        Value::Word(word) => words(rows, column).range(..word).count().to_string(),
        Value::Gap => "NaN".to_owned(),
    };
    let line = |row: &Vec<Value>| {
        let mut numbers: Vec<String> = row.iter().enumerate().map(number).collect();
        numbers.insert(row.len() - 1, ">".to_owned());
        numbers.join(" ")
    };
    rows.iter().map(line).collect()
}

fn as_csv(rows: &[Vec<Value>], rng: &mut Rng) -> String {
    let separator = pick(rng, &[",", ", ", ";", "\t", "|", " ", "   "]);
    let mark = pick(rng, &[".", ","]);
    let quote_all = rng.chance(0.2);
    let gap =
        pick(rng, &["?", "NA", "NaN", "null", if separator.ends_with(' ') { "?" } else { "" }]);
    let quoted = |text: String| {
        if quote_all || text.contains([separator.as_bytes()[0].into(), '"']) {
            format!("\"{}\"", text.replace('"', "\"\""))
        } else {
            text
        }
    };
    let cell = |value: &Value| match value {
        Value::Number(number) => quoted(format!("{number:?}").replace('.', mark)),
        Value::Word(word) => quoted((*word).to_owned()),
        Value::Gap => gap.to_owned(),
    };
    let mut lines: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(cell).collect()).collect();
    if rng.chance(0.7) {
        lines.insert(0, (0..rows[0].len()).map(|column| quoted(format!("f{column}"))).collect());
        if rng.chance(0.3) {
            let index =
                |at: usize| at.checked_sub(1).map_or("\"\"".to_owned(), |row| row.to_string());
            for (at, line) in lines.iter_mut().enumerate() {
                line.insert(0, index(at));
            }
        }
    }
    let lines: Vec<String> = lines.iter().map(|line| line.join(separator)).collect();
    format!("{}{}", pick(rng, &["", "", "Survey\n\n", "# a comment\n"]), lines.join("\n"))
}

fn as_arff(rows: &[Vec<Value>], rng: &mut Rng) -> String {
    let quote = pick(rng, &["'", "\""]);
    let separator = pick(rng, &[",", " , ", "\t", " "]);
    let quoted =
        |word: &str| format!("{quote}{}{quote}", word.replace(quote, &format!("\\{quote}")));
    let mut text = "% made up\n@relation r\n".to_owned();
    for column in 0..rows[0].len() {
        let list: Vec<String> = words(rows, column).into_iter().map(quoted).collect();
        let list = format!("{{{}}}", list.join(pick(rng, &[",", ",\n  ", " "])));
        text += &format!("@attribute f{column} {}\n", if list == "{}" { "real" } else { &list });
    }
    text += "@data\n";
    for row in rows {
        let cells = row.iter().map(|value| match value {
            Value::Number(number) => format!("{number:e}"),
            Value::Word(word) => quoted(word),
            Value::Gap => "?".to_owned(),
        });
        text += &if rng.chance(0.3) {
            let pairs: Vec<String> =
                cells.enumerate().map(|(at, cell)| format!("{at} {cell}")).collect();
            format!("{{{}}}\n", pairs.join(","))
        } else {
            cells.collect::<Vec<_>>().join(separator) + "\n"
        };
    }
    text
}

fn random_file(rng: &mut Rng) -> (Vec<Vec<Value>>, String) {
    let rows = random_rows(rng);
    let text = if rng.chance(0.75) { as_csv(&rows, rng) } else { as_arff(&rows, rng) };
    (rows, text.replace('\n', pick(rng, &["\n", "\r\n", "\r"])))
}

/// `SMILE_FUZZ_CASES` turns these tests into a long fuzzing run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SMILE_FUZZ_CASES").map_or(600, |cases| cases.parse().unwrap())
}

#[test]
fn a_table_in_any_dialect_reads_back_as_itself() {
    for seed in seeds() {
        let mut rng = Rng::new(seed);
        let (rows, text) = random_file(&mut rng);
        let bytes: Vec<u8> = match rng.below(4) {
            0 => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
            1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            2 => format!("\u{feff}{text}").into(),
            _ => text.clone().into(),
        };
        let read = load_with(bytes, |_| {}).map(|dataset| cells(&dataset));
        assert_eq!(read, Ok(expected(&rows)), "seed {seed}:\n{}", text.replace('\r', "\n"));
    }
}

fn mangle(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let splinters = [
        "\"",
        "'",
        "\\",
        ",",
        ";",
        " ",
        "\t",
        "\n",
        "\r",
        "{",
        "}",
        "{}",
        "%",
        "# ",
        "?",
        "",
        "0",
        "-",
        "é",
        "\u{a0}",
        "\0",
        "1e999",
        "@data\n",
        "@end x\n",
        " relational\n",
        " string\n",
        "sep=",
        "class",
        "\u{feff}",
        "\x1a",
        "-9",
    ];
    let reach = bytes.len().min(pick(rng, &[100, 9999]));
    let start = rng.below(reach + 1);
    let end = bytes.len().min(start + pick(rng, &[0, 0, 1, 1, 5, 40, 9999]));
    bytes.splice(start..end, pick(rng, &splinters).bytes());
}

#[test]
fn a_mangled_file_is_refused_or_gives_rows_that_fit_its_schema() {
    for seed in seeds() {
        let mut rng = Rng::new(seed);
        let mut bytes = random_file(&mut rng).1.into_bytes();
        for _ in 0..1 + rng.below(6) {
            mangle(&mut bytes, &mut rng);
        }
        let Ok(dataset) = load_with(&bytes, |_| {}) else { continue };
        for row in dataset.block(0..dataset.rows()).rows() {
            let fits = |(value, column): (&f64, &crate::stream::ColumnMetadata)| match column
                .categories
                .len()
            {
                _ if value.is_nan() => value.to_bits() == f64::NAN.to_bits(),
                0 => value.abs() <= crate::stream::limits::MAGNITUDE,
                count => value.fract() == 0.0 && (0.0..count as f64).contains(value),
            };
            assert!(row.label < dataset.schema().classes(), "seed {seed}");
            assert!(row.features.iter().zip(&dataset.metadata().columns).all(fits), "seed {seed}");
        }
    }
}
