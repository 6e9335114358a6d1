//! Tests of the warnings about files that are read as written, but perhaps not as meant.

use super::*;

#[track_caller]
fn assert_silent(file: impl AsRef<[u8]>) {
    assert_eq!(load(file).warnings(), [""; 0]);
}

#[test]
fn a_count_as_the_target_is_doubted_if_another_column_looks_like_the_class() {
    let counts = |first: fn(usize) -> String| {
        table("a,b,c", 90, |row| format!("{},{}.5,{}", first(row), row % 7, 40 + row % 18))
    };
    for first in
        [|row: usize| (row % 2).to_string(), |row: usize| ["ill", "well"][row % 2].to_owned()]
    {
        assert_warns(
            &load(counts(first)),
            "`c`, with 18 different numbers, looks like a count or a measurement, and column `a`",
        );
        let chosen = Reading { target: Some("c".into()), ..Reading::default() };
        assert_eq!(load_as(counts(first), chosen).warnings(), [""; 0]);
    }
    assert_silent(counts(|row| format!("{row}.25")));
    let scale = table("side,left,right", 50, |row| {
        format!("{},{},{}", ["L", "R"][row % 2], 1 + row % 5, 1 + row / 10)
    });
    assert_warns(&load(scale), "column `side` like the class");
    assert_silent(table("wet,x,digit", 90, |row| format!("{},0.{row},{}", row % 2, row % 9)));
}

#[test]
fn features_that_look_like_labels_are_named() {
    let flags = |header| {
        table(header, 40, |row| {
            format!("0.{row}1,1.{row}1,{},{},{}", row % 2, row / 2 % 2, row / 4 % 2)
        })
    };
    assert_warns(&load(flags("a,b,Label_1,Label_2,Label_3")), "too: `Label_1`, `Label_2`; choose");
    assert_warns(&load(flags("a,b,y1,y2,y3")), "too: `y1`, `y2`; choose");
    assert_warns(&load(flags("a,b,beach,sunset,urban")), "too: `beach`, `sunset`; choose");
    assert_silent(flags("x,y,wet,workclass,class"));
}

#[test]
fn a_code_for_a_missing_value_is_pointed_out() {
    let with = |code: &str, scale: usize| {
        table("x,y,class", 30, |row| format!("0.5,{}.5,{}", row * scale, row % 2))
            + &format!("0.5,{code},0\n")
    };
    for (code, shown) in
        [("-9999", "-9999"), ("-999.0", "-999"), ("999.9", "999.9"), ("-3.4e38", "-3.4e38")]
    {
        assert_warns(
            &load(with(code, 1)),
            &format!("of `y`; if it stands for a missing value, say `missing = [{shown:?}]`"),
        );
        let dataset = load_as(
            with(code, 1),
            Reading { missing: Some(texts(&[shown])), ..Reading::default() },
        );
        assert_eq!((dataset.metadata().missing, dataset.warnings().len()), (1, 0));
    }
    assert_warns(&load(with("-99", 1000)), "`missing = [\"-99\"]`");
    assert_silent(with("999", 30));
    assert_warns(&load("x,y\n1,0\n2,1\n3,-9999\n"), "`-9999` is a class");
}

#[test]
fn every_merged_pair_of_spellings_is_named() {
    let sections = load("x,y\n1,1.1\n2,1.10\n3,2.1\n4,other\n");
    assert_warns(&sections, "`1.1` and `1.10`");
    assert_warns(&sections, "`other` is a class");
    let gases = "x,y\n1,Co\n2,CO\n3,No\n4,NO\n";
    assert_warns(&load(gases), "`Co` and `CO`, `No` and `NO`");
    assert_eq!(
        load_as(gases, Reading { keep_case: true, ..Reading::default() }).classes().len(),
        4
    );
    assert_warns(
        &load("@attribute x real\n@attribute y {CO,NO}\n@data\n1,Co\n2,NO\n"),
        "`CO` and `Co`",
    );
    assert_silent("@attribute x real\n@attribute y {0,1}\n@data\n1,0.0\n2,1\n");
}
