use super::*;

fn keel(lists: &str) -> String {
    format!(
        "@relation pond\n@attribute Kind{{toad, newt}}\n@attribute Depth real[0.0,9.0]\n\
         @attribute Day integer [1, 7]\n@attribute Bank {{mud, reed}}\n{lists}\n@data\n\
         newt, 0.5, 1, mud\ntoad, <null>, 2, reed\nnewt, 2.5, 3, <null>\n"
    )
}

fn roles(dataset: &Dataset) -> String {
    format!(
        "{} > {}",
        dataset.feature_names().collect::<Vec<_>>().join(" "),
        dataset.metadata().target
    )
}

#[test]
fn the_lists_name_the_features_and_the_target() {
    for lists in [
        "@inputs Depth, Day, Bank\n@outputs Kind",
        "@OUTPUT kind\n@input Depth,Day,\n 'Bank'",
        "@inputs Depth Day Bank",
        "@outputs Kind",
    ] {
        let dataset = load(keel(lists));
        assert_eq!(cells(&dataset), ["0.5 1 0 > 1", "NaN 2 1 > 0", "2.5 3 NaN > 1"], "{lists}");
        assert_eq!(dataset.warnings(), [""; 0]);
    }
}

#[test]
fn what_is_no_input_is_no_feature_unless_the_user_asks() {
    let file = keel("@inputs Depth\n@outputs Kind");
    assert_eq!(roles(&load(&file)), "Depth > Kind");
    assert_warns(&load(&file), "`Day` is left out");
    let reading =
        Reading { numeric: texts(&["Day"]), target: Some("Bank".into()), ..Reading::default() };
    assert_eq!(roles(&load_as(&file, reading)), "Kind Depth Day > Bank");
    assert_eq!(roles(&load(keel("@outputs Kind, Bank"))), "Depth Day > Bank");
}

#[test]
fn a_list_with_an_unknown_name_is_ignored_with_a_warning() {
    let dataset = load(keel("@inputs Knid, Depth, Day\n@outputs Class"));
    assert_eq!(roles(&dataset), "Kind Depth Day > Bank");
    assert_warns(&dataset, "`Knid` in @inputs");
    assert_warns(&dataset, "`Class` in @outputs");
}
