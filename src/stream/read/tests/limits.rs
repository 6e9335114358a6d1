use super::*;
use crate::stream::limits::{CATEGORIES, CLASSES, COLUMNS, LINE_BYTES};

#[test]
fn units_from_tiny_to_huge_load_and_larger_ones_are_refused() {
    let dataset = load("x,y\n1e-100,a\n-9.5e119,b\n");
    assert_eq!(dataset.block(0..2).features(), [1e-100, -9.5e119]);
    assert_refused("x,y\n1,a\n2e120,b\n3,a\n", &["line 3", "`2e120`", "limit"]);
    assert_refused("x,y\n1e200,a\n2e200,b\n", &["line 2", "limit"]);
}

#[test]
fn a_line_past_the_limit_is_refused() {
    assert_refused(format!("{CLEAN}{}", "7".repeat(LINE_BYTES + 1)), &["line 7", "16 MB"]);
}

#[test]
fn columns_load_up_to_the_limit() {
    let row = |columns: usize| format!("{}a\n", "5,".repeat(columns - 1));
    assert_eq!(load(row(COLUMNS)).schema().width(), COLUMNS - 1);
    assert_refused(row(COLUMNS + 1), &["line 1", "100000 columns"]);
}

#[test]
fn classes_and_categories_past_the_limit_are_refused() {
    let classes = table("x,y", 2 * CLASSES + 2, |row| format!("1,c{}", row / 2));
    assert_refused(classes, &["`y`", "10000 classes"]);
    let categories = table("x,y", 2 * CATEGORIES + 2, |row| format!("c{},a", row / 2));
    assert_refused(categories, &["`x`", "65536 categories", "`ignore`"]);
}

#[test]
fn an_identifier_past_the_limit_is_only_left_out() {
    let dataset = load(table("key,x,y", CATEGORIES + 9, |row| format!("k{row},0.5,{}", row % 2)));
    assert_eq!(cells(&dataset)[CATEGORIES + 7], "0.5 > 1");
    assert_warns(&dataset, "`key` is left out");
}
