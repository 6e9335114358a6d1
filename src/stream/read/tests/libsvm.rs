use super::*;

#[test]
fn an_omitted_value_is_zero_and_the_last_row_may_add_a_feature() {
    let expected = ["0 0 0 > 0", "0.5 0 0 > 1", "0 -2 0 > 0", "NaN 0 70 > 1"];
    for file in [
        "-1\n+1 1:0.5\n-1 2:-2\n+1 3:7e1 1:nan\n",
        "# made by a script\r\n0 \r\n1 0:.5 # a remark\r\n\r\n0\t1:-2\r\n1 0:NaN 2:70",
        "1 qid:4\n2 qid:4 1:0.5\n1 qid:5 2:-2\n2 qid:5 1:nan 3:70\n",
    ] {
        let dataset = load(file);
        assert_eq!(cells(&dataset), expected, "{file}");
        assert_eq!(dataset.metadata().form.format, "libsvm");
    }
}

#[test]
fn the_concentration_of_a_gas_is_no_part_of_its_label() {
    let dataset = load("2;50.000000 1:0.5 2:1\n1;10.000000 1:1.5 2:2\n2;75.000000 1:2.5 2:3\n");
    assert_eq!(cells(&dataset), ["0.5 1 > 1", "1.5 2 > 0", "2.5 3 > 1"]);
    assert_warns(&dataset, "`;`");
}

#[test]
fn bad_rows_are_refused_by_line() {
    let file = |row: &str| format!("1 1:0.5 2:1\n\n{row}\n");
    assert_refused(file("0 1:2 2:"), &["line 3", "`2:`", "index:value"]);
    assert_refused(file("0 1:2 7"), &["line 3", "`7`"]);
    assert_refused(file("0 1:2 1:3"), &["line 3", "`1:3`", "repeats"]);
    assert_refused(file("0 1:two"), &["line 3", "`two`"]);
    assert_refused(file("1:2 2:3"), &["line 3", "one label"]);
    assert_refused("0,4 1:2 2:3\n", &["line 1", "`0,4`", "one label"]);
    assert_refused(file("0 99999999999:1"), &["line 3", "100000 columns"]);
    assert_refused(file(&"0 99999:1\n".repeat(100_001)), &["rows × features"]);
}

#[test]
fn a_table_with_times_is_no_libsvm() {
    assert_eq!(
        cells(&load("2031-01-01 10:30,0.5,a\n2031-01-02 11:30,1.5,b\n")),
        ["0.5 > 0", "1.5 > 1"]
    );
}
