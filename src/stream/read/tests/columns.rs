use super::*;
use crate::Feature::{Nominal, Numeric};
use crate::setting::{Count, Positive};
use crate::stream::Scale;

fn refusal(file: &str, reading: Reading) -> String {
    load_with(file, |request| request.options.reading = reading).unwrap_err()
}

#[test]
fn the_target_is_given_or_named_or_last_and_never_a_feature() {
    let names = |dataset: Dataset| {
        format!(
            "{} > {}",
            dataset.feature_names().collect::<Vec<_>>().join(" "),
            dataset.metadata().target
        )
    };
    assert_eq!(names(load(CLEAN.replace("legs", "LABEL"))), "mass sky kind > LABEL");
    for wanted in ["sky", "SKY", "3", "-2"] {
        assert_eq!(names(load_as(CLEAN, target(wanted))), "mass legs kind > sky");
    }
    let two = CLEAN.replace("legs", "class").replace("sky", "label");
    assert_refused(two, &["the target is `kind`", "look like labels too: `class`, `label`"]);
    assert!(refusal(CLEAN, target("knid")).contains("did you mean `kind`?"));
    assert!(refusal(CLEAN, target("5")).contains("from 1 to 4"));
    assert!(
        refusal(&CLEAN.replace("legs", "sky"), target("sky")).contains("2 columns have that name")
    );
}

#[test]
fn columns_can_be_ignored_or_given_a_type() {
    let reading =
        Reading { ignore: texts(&["mass,4"]), nominal: texts(&["legs"]), ..Reading::default() };
    let dataset = load_as(CLEAN, reading);
    assert_eq!(dataset.schema().features(), [Nominal(3)]);
    assert_eq!(dataset.metadata().columns[0].categories, ["6", "8", "100"]);
    assert_eq!((dataset.metadata().target.as_str(), dataset.warnings().len()), ("sky", 0));
    assert!(
        refusal(CLEAN, Reading { numeric: texts(&["sky"]), ..Reading::default() })
            .contains("line 2")
    );
    assert!(
        refusal(CLEAN, Reading { ignore: texts(&["sky"]), ..target("sky") })
            .contains("cannot be the target")
    );
}

#[test]
fn gaps_are_gaps_but_none_and_a_dash_can_be_categories() {
    let dataset = load("x,aid,y\n1.5,none,+\nNA,-,-\n None ,?,+\n-,,-\n#N/A,none,\n");
    assert_eq!(cells(&dataset), ["1.5 1 > 0", "NaN 0 > 1", "NaN NaN > 0", "NaN NaN > 1"]);
    assert_eq!(dataset.metadata().missing, 5);
    assert_warns(&dataset, "1 row with no label");
    let file = "x,y\n-999.0,NA\n?,EU\n2,EU\n";
    assert_eq!(cells(&load_as(file, missing(&["2"]))), ["NaN > 0", "NaN > 0"]);
    assert_eq!(cells(&load_as(file, missing(&["", "-999", "?"]))), ["NaN > 1", "NaN > 0", "2 > 0"]);
}

#[test]
fn spellings_of_one_label_are_one_class() {
    let dataset = load("x,y\n1,10\n2,2.0\n3,2\n4,-1\n");
    assert_eq!((dataset.classes(), dataset.warnings().len()), (&texts(&["-1", "2", "10"])[..], 0));
    let sloppy =
        CLEAN.replacen("spider", " SPIDER\u{a0}", 1).replacen("low cloud", "Low  cloud", 1);
    assert_warns(&assert_clean(&sloppy), "`keep_case = true`");
    assert_eq!(load_as(&sloppy, keep_case(true)).classes().len(), 4);
    assert_eq!(load("x,y\n1,caf\u{e9}\n2,cafe\u{301}\n3,a\n4,A\n").classes().len(), 3);
    assert_eq!(load("x,y\n1,ant\n2,Bee\n3,BEE\n4,Bee\n").classes(), ["Bee", "ant"]);
    assert_eq!(load("x,y\n1,9007199254740992\n2,9007199254740993\n").classes().len(), 2);
}

#[test]
fn an_odd_label_is_pointed_out() {
    let file = table("x,y", 12, |row| format!("0.{row},{}", ["beetle", "moth"][row % 2]));
    assert_warns(&load(file + "0.5,beet"), "`beet` occurs once; is it `beetle`");
    assert_warns(&load("x,y\n1,0\n2,1\n3,other\n"), "`other` is a class");
    assert_warns(&load("x,y\n1,a\n2,a\n"), "every row has the class `a`");
}

#[test]
fn a_text_among_numbers_is_refused_where_it_stands() {
    assert_refused(
        CLEAN.replace("12.25", "12.2S"),
        &["line 3", "column `mass`", "`12.2S`", "`nominal`"],
    );
    assert_refused(CLEAN.replace("12.25", "-Infinity"), &["line 3", "infinite"]);
    assert_refused("x,y\n12%,a\n15%,b\n", &["line 2", "`12%`", "unit"]);
    assert_refused("x,y\n1.5,a\nunknown,b\nunknown,a\n", &["line 3", "`unknown`", "`missing`"]);
    assert_refused(CLEAN.replace("12.25", "1\x1b[2J"), &["`1\\u{1b}[2J`"]);
}

#[test]
fn a_few_numbers_among_texts_are_categories() {
    let dataset = load("grade,y\n2,a\nlow,b\nhigh,a\n2.0,b\nlow,a\n");
    assert_eq!(cells(&dataset), ["0 > 0", "2 > 1", "1 > 0", "0 > 1", "2 > 0"]);
    assert_warns(&dataset, "mixes texts and numbers");
}

#[test]
fn a_class_and_a_category_that_come_last_are_in_the_schema() {
    let file = table("x,sky,y", 50_000, |row| format!("0.{row},clear,{}", row % 2)) + "1,ash,-1\n";
    let dataset = load(file);
    assert_eq!(
        (dataset.schema().features(), dataset.schema().classes()),
        (&[Numeric, Nominal(2)][..], 3)
    );
    assert_eq!(cells(&dataset)[49_999..], ["0.49999 1 > 2", "1 0 > 0"]);
}

#[test]
fn identifiers_and_dates_get_a_warning() {
    let line =
        |row| format!("u{row}x,2031-02-{:02} 10:00,{},0.5,{}", row % 9 + 1, 7 * row, row % 2);
    let dataset = load(table("key,seen,serial,x,y", 30, line));
    assert_eq!(dataset.feature_names().collect::<Vec<_>>(), ["serial", "x"]);
    assert_warns(&dataset, "`key` is left out: an identifier");
    assert_warns(&dataset, "`seen` is left out: dates");
    assert_warns(&dataset, "`serial` looks like an identifier");
}

#[test]
fn numbers_that_are_identifiers_or_dates_by_name_and_value_are_left_out() {
    let line = |row: usize| {
        let ids = format!("{},{}", 7 * row % 31, row % 4);
        format!(
            "{ids},{}.25,{},{},0.{row},{}",
            45_413 + row / 3,
            20_240_501 + row % 9,
            45_413 + row / 3,
            row % 2
        )
    };
    let file = table("PassengerId,site_id,Day,birth date,seen,timestamp,class", 30, line);
    let dataset = load(&file);
    assert_eq!(Vec::from_iter(dataset.feature_names()), ["site_id", "seen", "timestamp"]);
    assert_warns(&dataset, "`site_id` looks like an identifier");
    assert_warns(&dataset, "`seen` looks like an identifier or a date");
    let kept = load_as(&file, Reading { numeric: texts(&["1,2,3,4,5"]), ..Reading::default() });
    assert_eq!((kept.schema().width(), kept.warnings().len()), (6, 0));
}

#[test]
fn a_measured_target_is_refused_unless_it_is_declared_nominal() {
    let file = table("x,weight", 30, |row| format!("1,{row}.25"));
    assert_refused(&file, &["`weight`", "continuous", "`target`"]);
    assert_refused(table("x,price", 99, |row| format!("1,{}", 37 * row)), &["continuous"]);
    assert_eq!(
        load_as(file, Reading { nominal: texts(&["2"]), ..Reading::default() }).classes().len(),
        30
    );
}

#[test]
fn the_limit_cuts_before_scaling_and_numbering() {
    let cut = load_with(format!("{CLEAN}not,a,row"), |request| {
        request.options.limit = Some(Positive(3));
        request.options.scale = Some(Scale::MinMax);
    });
    assert_eq!(cells(&cut.unwrap()), ["0.265625 0 0 > 0", "1 1 1 > 1", "0 0 0 > 0"]);
}

#[test]
fn scalings_leave_gaps_and_categories_and_make_constants_zero() {
    let file = "x,same,sky,y\n2,7,c,p\n?,7,b,q\n6,7,a,p\n4,7,c,q\n";
    let scaled = |file: &str, scale| {
        cells(&load_with(file, |request| request.options.scale = Some(scale)).unwrap())
    };
    assert_eq!(
        scaled(file, Scale::MinMax),
        ["0 0 2 > 0", "NaN 0 1 > 1", "1 0 0 > 0", "0.5 0 2 > 1"]
    );
    let standard = ["0 0 2 > 0", "NaN 0 1 > 1", "1 0 0 > 0", "0 0 2 > 1"];
    assert_eq!(scaled(file, Scale::Standard), standard);
    assert_eq!(scaled(&format!("{file}1e9,0,a,p\n"), Scale::Standard)[..4], standard);
}

#[test]
fn a_shuffle_keeps_rows_whole_and_follows_its_seed() {
    let file = table("x,twice,y", 200, |row| format!("{row},{},{}", 2 * row, row % 7));
    let shuffled = |seed| {
        cells(
            &load_with(&file, |request| request.options.shuffle = Option::map(seed, Count))
                .unwrap(),
        )
    };
    let [mut plain, mut first, again, other] = [None, Some(1), Some(1), Some(2)].map(shuffled);
    assert!(first == again && first != other && first != plain);
    plain.sort();
    first.sort();
    assert_eq!(first, plain);
}

#[test]
fn decomposed_accents_give_the_same_numbers_as_composed_ones() {
    let composed = "side,kind\nÖst,é\nsouth,f\nÖst,É\nsouth,é\n";
    let decomposed =
        composed.replace('Ö', "O\u{308}").replace('é', "e\u{301}").replace('É', "E\u{301}");
    assert_eq!(cells(&load(composed)), ["1 > 2", "0 > 0", "1 > 1", "0 > 2"]);
    assert_eq!(cells(&load(decomposed)), cells(&load(composed)));
}
