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
}

#[test]
fn several_outputs_stop_until_one_is_chosen_and_the_others_are_left_out() {
    let file = keel("@outputs Kind, Bank");
    let chosen = assert_doubted(file, &["the outputs are `Kind`, `Bank`"], target("Kind"));
    assert_eq!(roles(&chosen), "Depth Day > Kind");
}

#[test]
fn an_unknown_name_stops_unless_the_rest_settles_the_roles() {
    for lists in
        ["@inputs Dpth, Day, Bank\n@outputs Kind", "@inputs Depth, Day, Bank\n@outputs Knid"]
    {
        let dataset = load(keel(lists));
        assert_eq!(roles(&dataset), "Depth Day Bank > Kind");
        assert_warns(&dataset, "is no attribute");
    }
    assert_doubted(keel("@outputs Class"), &["`Class` in @outputs"], target("Kind"));
    assert_doubted(keel("@inputs Dpth\n@outputs Kind"), &["`Dpth` in @inputs"], target("Kind"));
}
