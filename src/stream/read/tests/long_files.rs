//! Files in which something happens only past the sample and the first block of text.

use super::*;
use crate::setting::Positive;

const ROWS: usize = 100_000;

#[test]
fn a_repeated_header_is_left_out_even_if_its_names_are_values_too() {
    let line = |row| match row {
        90_000 => "sky,kind".to_owned(),
        _ => ["sky,moth", "sea,kind"][row % 2].to_owned(),
    };
    let reading = Reading { header: Some(true), ..Reading::default() };
    let dataset = load_as(table("sky,kind", ROWS, line), reading);
    assert_eq!(dataset.rows(), ROWS - 1);
    assert_warns(&dataset, "1 line of comments or repeated headers");
}

#[test]
fn the_commonest_spelling_of_the_whole_file_names_a_class() {
    let line = |row| if row % 20 == 0 || row < 30_000 { "0.5,MOTH" } else { "0.5,moth" }.to_owned();
    assert_eq!(load(table("mass,kind", ROWS, line)).classes(), ["moth"]);
}

#[test]
fn a_late_error_names_its_line_unless_the_limit_comes_first() {
    let line = |row| if row == 90_000 { "1.5".to_owned() } else { format!("{row}.5,{}", row % 2) };
    let text = table("mass,kind", ROWS, line);
    assert_refused(&text, &["line 90002", "1 field"]);
    let dataset =
        load_with(&text, |request| request.options.limit = Some(Positive(90_000))).unwrap();
    assert_eq!(cells(&dataset)[89_999], "89999.5 > 1");
    let column = &dataset.metadata().columns[0];
    assert_eq!((column.min, column.max), (Some(0.5), Some(89_999.5)));
}
