//! Experiments that are built in code, compared with the same ones as files.

use std::fs;

use smile_bench::{DatasetConfig, ErrorKind, Experiment, MethodConfig, Registry};

use crate::support::{assert_has, grid, outcomes, refusal, run};

#[test]
fn code_and_a_file_give_the_same_results() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("odd.txt");
    fs::write(&data, b"traps\nAnt:7:1,5:1\nant:8:-9,90:2\nAnt:9:2,5:1\n\xe9:10:3,5:2\n").unwrap();
    let data = data.to_str().unwrap();
    let file = Experiment::from_toml(&format!(
        r#"name = "Both"
        seeds = [2, 3]
        window = 50
        delay = 1
        labelled = 0.9
        published.odd.NB = 61.5
        tables = [{{ name = "Few", methods = ["NB", "ob"] }}]
        methods = [
            {{ name = "NB", spec = "nb" }},
            {{ spec = "ob", sweep = {{ size = [1, 2], base = ["nb", "ht(leaf=nb)"] }} }},
        ]
        [[datasets]]
        source = "sea(rows=200)"
        [[datasets]]
        source = "sea(rows=200)"
        window = 70
        delay = 5
        labelled = 0.5
        [[datasets]]
        name = "odd"
        source = '{data}'
        target = 1
        header = false
        separator = ":"
        decimal = "comma"
        encoding = "latin1"
        skip_lines = 1
        missing = "-9,90"
        ignore = 2
        nominal = [4]
        numeric = [3]
        keep_case = true
        scale = "minmax"
        limit = 3
        shuffle = 4"#
    ));
    let odd = DatasetConfig::new(data).name("odd").target(1).header(false).separator(":");
    let odd = odd.decimal("comma").encoding("latin1").skip_lines(1).missing(["-9,90"]).ignore([2]);
    let odd = odd.nominal([4]).numeric([3]).keep_case(true).scale("minmax").limit(3).shuffle(4);
    let code = Experiment::new("Both")
        .seeds([2, 3])
        .window(50)
        .delay(1)
        .labelled(0.9)
        .published("odd", "NB", 61.5)
        .table("Few", ["NB", "ob"])
        .method(MethodConfig::new("nb").name("NB"))
        .method(MethodConfig::new("ob").sweep("size", [1, 2]).sweep("base", ["nb", "ht(leaf=nb)"]))
        .dataset("sea(rows=200)")
        .dataset(DatasetConfig::new("sea(rows=200)").window(70).delay(5).labelled(0.5))
        .dataset(odd);
    let [file, code] = [file.unwrap(), code].map(|one| run(&one, &Registry::builtin()).0);
    assert_eq!((outcomes(&code), code.runs().len()), (outcomes(&file), 30));
    assert_eq!(code.summary("accuracy", 200).unwrap(), file.summary("accuracy", 200).unwrap());
}

#[test]
fn a_bad_value_in_code_is_refused_with_its_key_and_a_hint() {
    let sound = || grid(10, &["nb"]);
    let sea = || DatasetConfig::new("sea");
    let cases = [
        (sound().window(0), "`window` must be a whole number from 1"),
        (sound().labelled(f64::NAN), "`labelled` must be a share from 0 to 1"),
        (sound().seeds([u64::MAX]), "`seeds` must be a whole number"),
        (sound().seeds([]), "`seeds` is empty"),
        (sound().seeds([4, 4]), "the seed 4 is listed twice"),
        (sound().threads(0), "`threads` must be"),
        (sound().shard(2, 2), "from 0 to N-1"),
        (
            sound().dataset(sea().scale("unit")),
            "`datasets[1]`: `scale` must be none, minmax or standard, not `unit`",
        ),
        (sound().dataset(sea().limit(0)), "`datasets[1]`: `limit` must be"),
        (sound().dataset("sea(row=5)"), "    ^^^"),
        (sound().method("ht(grace_perod=5)"), "   ^^^^^^^^^^^"),
        (sound().method("nb"), "`nb` is listed twice"),
        (sound().method(MethodConfig::new("ob").sweep("size", [0; 0])), "`size` must be a list"),
        (sound().published("rbf", "mb", 50.0), "did you mean `nb`?"),
        (Experiment::new("empty"), "`datasets` is missing"),
    ];
    for (experiment, hint) in cases {
        let error = refusal(&experiment, &Registry::builtin());
        assert_eq!(error.kind(), ErrorKind::Input, "{error}");
        assert_has(error, hint);
    }
}

#[test]
fn missing_data_is_named_in_the_librarys_own_terms() {
    let experiment = grid(10, &["nb"]).dataset("no_such_stream");
    let error = refusal(&experiment, &Registry::builtin());
    assert_eq!(error.kind(), ErrorKind::MissingData);
    assert_has(&error, "no `data_dir` is set");
    assert_has(&error, "go on without it by `skip_missing`");
    let (results, log) = run(&experiment.skip_missing(true), &Registry::builtin());
    assert_eq!((results.runs().len(), log.warnings.len()), (1, 1));
}

#[test]
fn results_with_no_folder_can_still_be_written_as_a_report() {
    let folder = tempfile::tempdir().unwrap();
    let (results, _) = run(&grid(100, &["nb", "ht"]), &Registry::builtin());
    results.write_report(folder.path(), "kappa").unwrap();
    for file in ["runs.parquet", "report.html", "tables/kappa.tex"] {
        assert!(folder.path().join(file).exists(), "{file}");
    }
}
