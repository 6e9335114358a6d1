//! Tests of the files that stop a run until the user decides, and of their ordinary lookalikes.

use super::*;
use crate::random::Rng;
use crate::setting::Positive;

/// A table of 200 rows. Each letter of `kinds` is a column's kind.
fn random_table(header: &str, kinds: &str) -> String {
    let mut rng = Rng::new(7);
    let mut text = format!("{header}\n");
    for row in 0..200 {
        let hot = rng.below(3);
        let cells = kinds.chars().map(|kind| match kind {
            'm' => format!("{}.5", rng.below(500)),
            'f' => rng.below(2).to_string(),
            'w' => ["n", "y"][rng.below(2)].to_owned(),
            't' => ["ant", "bee", "wasp"][rng.below(3)].to_owned(),
            'r' => u8::from(rng.below(20) == 0).to_string(),
            'e' => u8::from((80..140).contains(&row)).to_string(),
            'c' => (40 + rng.below(18)).to_string(),
            'a' => (2 * rng.below(30)).to_string(),
            's' => ["train", "test"][row / 150].to_owned(),
            'n' => ["late", "odd", "", "", ""][row % 5].to_owned(),
            'h' => ["0", "0.5", "1"][rng.below(3)].to_owned(),
            'k' => "ok".to_owned(),
            one_hot => u8::from(one_hot.to_digit(10) == Some(hot as u32)).to_string(),
        });
        text += &(Vec::from_iter(cells).join(",") + "\n");
    }
    text
}

#[test]
fn a_guessed_target_in_doubt_stops_until_it_is_named() {
    for (header, kinds, cause) in [
        ("flow,heat,anomaly,changepoint", "mmer", "too: `anomaly`"),
        ("flow,heat,leak,alarm", "mmer", "too: `leak`"),
        ("flow,heat,leak,alarm", "mmrr", "too: `leak`"),
        ("site,flow,isFraud,reviewed", "tmff", "too: `isFraud`"),
        ("a,b,Label_1,Label_2,Label_3", "mmfff", "too: `Label_1`, `Label_2`"),
        ("a,b,y1,y2,y3", "mmfff", "too: `y1`, `y2`"),
        ("a,b,beach,sunset,urban", "mmfff", "too: `beach`, `sunset`"),
        ("a,b,ant,bee,wasp", "mm012", "too: `ant`, `bee`"),
        ("a,class,label", "mtf", "too: `class`"),
        ("a,label,label_2", "mtf", "too: `label_2`"),
        ("a,Attack_label,Attack_type", "mft", "too: `Attack_label`"),
        ("Survived,fare,port", "fmt", "too: `Survived`"),
        ("fare,Class,delay,satisfaction", "mtmw", "too: `satisfaction`"),
        (
            "ill,b,c",
            "fmc",
            "18 different numbers it looks like a count or a measurement, and column `ill`",
        ),
        ("a,b,c,d", "mtta", "30 different numbers"),
        ("a,ill,fold", "mft", "its name"),
        ("a,ill,part", "mfs", "training and testing"),
        ("a,ill,remark", "mfn", "empty in 120 rows"),
        ("a,ill,check", "mfk", "every row has the class `ok`"),
        ("a,ill,city_a,city_b", "mt01", "one more feature after `city_a`"),
        ("party,tax,war,aid,oil,gun", "twwwww", "one more feature"),
    ] {
        let last = header.rsplit(',').next().unwrap();
        let file = random_table(header, kinds);
        let named = assert_doubted(file, &[cause, "`target = "], target(last));
        assert_eq!(named.metadata().target, last);
    }
}

#[test]
fn an_ordinary_table_runs_with_no_warning() {
    for (header, kinds) in [
        ("age,wage,owns_car,buys", "mmff"),
        ("age,bmi,smoker,diabetic,hospital", "mmfff"),
        ("load,heat,weekend,outage", "mmer"),
        ("a,b,flood,fire,y", "mmerf"),
        ("a,b,RainToday,RainTomorrow", "mtww"),
        ("a,b,red,green,blue,sold", "mm012f"),
        ("form,popup,old,has_ip,is_fake", "hhfff"),
        ("x,y,kind", "fft"),
        ("x1,y1,x2,y2,shape", "fffft"),
        ("passenger_class,fare,survived", "tmf"),
        ("a,workclass,social_class,class", "mttf"),
        ("class,a,status", "tmf"),
        ("wet,b,digit", "fmc"),
        ("a,b,c", "mmc"),
        ("v1,v2,v3,v4", "ffff"),
    ] {
        assert_eq!(load(random_table(header, kinds)).warnings(), [""; 0], "{header}");
    }
}

#[test]
fn a_feature_that_is_the_target_by_another_name_is_left_out() {
    let line =
        |row: usize| format!("0.{row},{},{}", ["calm", "dos", "probe"][row % 3], (row % 3).min(1));
    for (header, reading) in [
        ("x,attack_cat,label", Reading::default()),
        ("x,class_name,class", Reading::default()),
        ("x,threat_name,threat", target("threat")),
    ] {
        let file = table(header, 30, line);
        let dataset = load_as(&file, reading.clone());
        assert_eq!(Vec::from_iter(dataset.feature_names()), ["x"]);
        assert_warns(&dataset, "it gives the target away");
        let kept = load_as(&file, Reading { nominal: texts(&["2"]), ..reading });
        assert_eq!(kept.schema().width(), 2);
    }
    assert_eq!(load(table("x,colour,class", 30, line)).schema().width(), 2);
}

/// A table whose column `b` has 30 values that are `step` apart from `start`, and then `extra`.
fn column_with(start: f64, step: f64, extra: &str) -> String {
    let rows =
        table("a,b,class", 30, |row| format!("0.5,{},{}", start + step * row as f64, row % 2));
    extra.split(' ').fold(rows, |rows, cell| rows + &format!("0.5,{cell},0\n"))
}

#[test]
fn a_sentinel_stops_until_it_is_missing_or_a_number() {
    for (start, step, cells, codes) in [
        (0.5, 1.0, "-9999", "-9999"),
        (0.5, 1.0, "-999.0", "-999"),
        (0.5, 1.0, "999.9", "999.9"),
        (0.5, 1.0, "999.9000244140625", "999.9"),
        (0.5, 1.0, "-3.4e38", "-3.4e38"),
        (0.5, 1.0, "1e20", "1e20"),
        (0.5, 1.0, "65535", "65535"),
        (0.5, 1.0, "-9999 -8888 9999", "-9999 -8888 9999"),
        (0.5, 1.0, "998 999", "998 999"),
        (0.5, 1000.0, "-99", "-99"),
        (-500.0, 100.0, "-999 -999 -999", "-999"),
        (18.0, 2.0, "99 99 99", "99"),
        (0.5, 1.0, "-200 -200 -200", "-200"),
        (0.1, 0.02, "-1 -1 -1", "-1"),
    ] {
        let file = column_with(start, step, cells);
        let codes = Vec::from_iter(codes.split(' '));
        let hint =
            format!("of `b`; if it stands for a missing value, say `missing = [{:?}]`", codes[0]);
        let gaps = assert_doubted(&file, &[&hint, "`numeric = [\"b\"]`"], missing(&codes));
        assert_eq!((gaps.metadata().missing, gaps.warnings().len()), (gaps.rows() - 30, 0));
        let kept = load_as(&file, Reading { numeric: texts(&["b"]), ..Reading::default() });
        assert_eq!((kept.metadata().missing, kept.warnings().len()), (0, 0));
    }
    let european = column_with(0.5, 1.0, "-999.9").replace(',', ";").replace('.', ",");
    assert_eq!(assert_doubted(european, &["-999.9"], missing(&["-999.9"])).metadata().missing, 1);
}

#[test]
fn a_number_that_only_resembles_a_sentinel_is_a_number() {
    for (start, step, cells) in [
        (0.5, 30.0, "999"),
        (20.5, 1.0, "99"),
        (95.0, 0.125, "99.9 99.9 99.9"),
        (1010.0, 0.25, "999.9"),
        (19.0, 10.0, "999 999"),
        (0.0, 1000.0, "65535 65535 65535"),
        (0.0, 10.0, "-1 -1 -1"),
        (0.5, 1.0, "-40"),
        (1e30, 1e30, "3.5e31 1e30"),
        (0.5, 1.0, "1.234567e30"),
    ] {
        assert_eq!(load(column_with(start, step, cells)).warnings(), [""; 0], "{cells}");
    }
    let never = load(column_with(0.0, 1.0, &["999"; 400].join(" ")));
    assert_warns(&never, "999 is the value of `b` in most rows");
}

#[test]
fn a_doubt_that_only_a_limit_brings_is_dropped() {
    let limited =
        |file: String| load_with(file, |it| it.options.limit = Some(Positive(31))).is_ok();
    assert!(limited(column_with(0.5, 1.0, "999 700 1200")));
    assert!(!limited(column_with(0.5, 1.0, "999 7 12")));
}

#[test]
fn a_sentinel_among_the_classes_stops_until_it_is_missing_or_a_class() {
    for odd in ["-9999", "None"] {
        let file = format!("x,y\n1,0\n2,1\n3,{odd}\n");
        let parts = [&*format!("`{odd}` is unlike"), "`nominal = [\"y\"]`"];
        assert_eq!(assert_doubted(&file, &parts, missing(&[odd])).classes(), ["0", "1"]);
        assert_eq!(
            load_as(file, Reading { nominal: texts(&["y"]), ..Reading::default() }).rows(),
            3
        );
    }
}

#[test]
fn spellings_that_may_be_two_codes_stop_until_they_are_kept_or_merged() {
    for (one, other) in [("1.1", "1.10"), ("1", "01"), ("Co", "CO"), ("aa", "Aa")] {
        let file = format!("x,y\n1,{one}\n2,{other}\n3,7\n");
        let parts = [one, other, "`keep_case = true` if they do, or `keep_case = false`"];
        assert_eq!(assert_doubted(&file, &parts, keep_case(true)).classes().len(), 3);
        assert_eq!(load_as(&file, keep_case(false)).classes().len(), 2);
    }
    for (one, other) in [("No", "no"), ("ca", "CA"), ("1.0", "1.00"), ("1", "+1"), ("ant", "Ant")] {
        assert_warns(&load(format!("x,y\n1,{one}\n2,{other}\n3,7\n")), "are merged");
    }
    let declared = "@attribute x real\n@attribute y {CO,NO}\n@data\n1,Co\n2,NO\n";
    assert_refused(declared, &["`CO` and `Co`"]);
    assert_eq!(
        load("@attribute x real\n@attribute y {0,1}\n@data\n1,0.0\n2,1\n").warnings(),
        [""; 0]
    );
}
