use super::*;

const HEADER: &str = "\
@relation garden
@attribute mass numeric
@attribute legs integer
@attribute sky {clear,'low cloud'}
@attribute kind {centipede,moth,spider}
@data
";

fn dense() -> String {
    HEADER.to_owned() + &CLEAN.split_once('\n').unwrap().1.replace("low cloud", "'low cloud'")
}

#[test]
fn what_weka_moa_and_openml_write_is_the_same_stream() {
    let file = dense();
    let rows = |change: &dyn Fn(&str) -> String| {
        file[HEADER.len()..]
            .lines()
            .fold(HEADER.to_owned(), |text, line| text + &change(line) + "\n")
    };
    assert_clean(&file);
    assert_clean(file.replace('\'', "\""));
    assert_clean(file.replace('\'', ""));
    assert_clean(file.replace(',', " ").replace('\n', "\r\n"));
    assert_clean(
        file.replace("@attribute", "\t@ATTRIBUTE\t").replace("integer", "REAL [0, 100] % all"),
    );
    assert_clean(format!("% notes, with 'quotes\n\n{}", file.replace("sky {", "'the sky'{")));
    assert_clean(rows(&|line| format!("{line},")));
    assert_clean(rows(&|line| format!(" {} % seen\n%\n", line.replace(',', " ,\t"))));
    assert_clean(rows(&|line| format!("{line}, {{2.5}}\n% note\n")));
    let weighted = file.replace("centipede\n", "centipede, {2.5}\n");
    let accepted = Reading { ignore_weights: true, ..Reading::default() };
    let dataset = assert_doubted(weighted, &["line 10", "`ignore_weights = true`"], accepted);
    assert_eq!(cells(&dataset), cells(&load(CLEAN)));
}

#[test]
fn a_declaration_may_run_over_lines_and_repeat_a_value() {
    assert_clean(dense().replace("{centipede,moth,", "\n{ centipede, % many legs\n\n moth\n,"));
    let repeated = assert_clean(dense().replace("{centipede,moth,", "{centipede,moth,moth,"));
    assert_warns(&repeated, "declares `moth` twice");
}

#[test]
fn a_comma_inside_quotes_separates_nothing_in_a_row_of_spaces() {
    let dataset = load("@attribute x real\n@attribute y {a, 'b, c'}\n@data\n0.5 'b, c'\n");
    assert_eq!(cells(&dataset), ["0.5 > 1"]);
}

#[test]
fn an_omitted_value_is_zero_or_the_first_declared() {
    let dataset = load(format!("{HEADER}{{}}\n{{3 spider, 0 2.5}} {{1}}\n{{1 ?,2 'low cloud'}}\n"));
    assert_eq!(cells(&dataset), ["0 0 0 > 0", "2.5 0 0 > 2", "0 NaN 1 > 0"]);
    assert_refused(format!("{HEADER}{{4 1}}\n"), &["line 7", "`4`", "from 0 to 3"]);
    assert_refused(format!("{HEADER}{{0 1, 0 2}}\n"), &["line 7", "twice"]);
    assert_refused(format!("{HEADER}{{0 1, 1"), &["line 7", "cut off"]);
    assert_refused("@attribute x real\n@attribute y {}\n@data\n{}\n", &["no row has a label"]);
}

#[test]
fn classes_keep_their_declared_order_and_escapes_are_undone() {
    let dataset = load(
        "@attribute x real\n@attribute y {z,'it\\'s','?',unseen}\n@data\n1,\"it's\"\n2,'?'\n3,?\n4,Unseen\n",
    );
    assert_eq!(dataset.classes(), ["z", "it's", "?", "unseen"]);
    assert_eq!(cells(&dataset), ["1 > 1", "2 > 2", "4 > 3"]);
}

#[test]
fn strings_dates_and_bags_are_left_out_by_name() {
    let file = "@relation r\n@attribute note string\n@attribute seen date 'yyyy-MM-dd'\n\
                @attribute bag relational\n@attribute inner real\n@end bag\n\
                @attribute x real\n@attribute y real\n@data\n'a, b',2031-01-01,'1\\n2',0.5,3\n";
    let dataset = load(file);
    assert_eq!(cells(&dataset), ["0.5 > 0"]);
    for name in ["`note`", "`seen`", "`bag`"] {
        assert_warns(&dataset, name);
    }
    let reading = Reading { nominal: texts(&["note"]), ..Reading::default() };
    assert_eq!(load_as(file, reading).metadata().columns[0].categories, ["a, b"]);
}

#[test]
fn bad_rows_are_refused_by_line() {
    assert_refused(dense().replace("100,clear", "100,fog"), &["line 10", "`sky`", "`fog`"]);
    assert_refused(dense().replace("100,", "many,"), &["line 10", "`legs`", "`many`"]);
    assert_refused(dense().replace("100,", ""), &["line 10", "3 fields"]);
    assert_refused(dense().replace("100,", "100,1,"), &["line 10", "5 fields"]);
    assert_refused(dense().replace("legs integer", "legs whole"), &["line 3", "`whole`"]);
    assert_refused(dense().replace("spider}", "spider"), &["line 5", "closing"]);
    assert_refused(dense().replace("@attribute legs", "@atribute legs"), &["line 3"]);
    assert_refused(HEADER.replace("@data", ""), &["no @data"]);
    assert_refused(HEADER, &["no rows"]);
}
