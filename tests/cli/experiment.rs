//! The experiment file: what it can say, and how a bad one is refused.

use serde_json::{Value, json};

use crate::support::{Sandbox, column, experiment};

const DATA: &str = "x,class\n0.1,a\n0.9,b\n0.2,a\n0.8,b\n";

/// Runs one shard, which writes no report, and returns the manifest.
fn manifest(sandbox: &Sandbox, file: &str) -> Value {
    sandbox.smile(&["run", file, "--out", "out", "--shard", "0/1"]).succeeds();
    serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap()
}

fn names(manifest: &Value, of: &str) -> Vec<Value> {
    column(manifest[of].as_array().unwrap(), "name")
}

#[test]
fn a_bad_experiment_is_refused_at_its_line_and_column_before_any_work() {
    let plain = |top: &str| experiment(top, &["sea"], &["nb"]);
    let method = |lines: &str| experiment("", &["sea"], &["ob"]) + lines;
    let dataset = |lines: &str| experiment("", &[], &["nb"]) + "[[datasets]]\n" + lines;
    let many = |count: usize| format!("{:?}", (1..=count).collect::<Vec<_>>());
    let cases = [
        (plain("seed = [1]"), "1:1", "did you mean `seeds`?"),
        (plain("seeds = 10"), "1:9", "a list, such as [1, 2, 3]"),
        (plain("seeds = [1, -2]"), "1:13", "a whole number from 0"),
        (plain("seeds = [1, 1]"), "1:13", "listed twice"),
        (plain("window = 0"), "1:10", "a whole number from 1"),
        (plain("labelled = nan"), "1:12", "a share from 0 to 1"),
        (plain("time_limit = 'soon'"), "1:14", "such as 90s"),
        (plain("name = “mine”"), "1:8", "straight quotes"),
        (plain("published.see.nb = 80"), "1:11", "did you mean `sea`?"),
        (plain("published.sea.nb = 0.8"), "1:20", "in percent"),
        (plain("tables = [{ name = 'a', methods = ['mb'] }]"), "1:36", "did you mean `nb`?"),
        (experiment("", &["sea"], &[]), "1:1", "`methods` is missing"),
        (experiment("", &["sea"], &["smile_gaa"]), "5:9", "did you mean `smile_ga`?"),
        (experiment("", &["sea"], &["ht(grace_period=0)"]), "5:25", "from 1 to"),
        (experiment("", &["sea"], &["nb", "nb"]), "7:8", "listed twice"),
        (experiment("", &["sea(row=5)"], &["nb"]), "3:15", "did you mean `rows`?"),
        (experiment("", &["sea", "sea"], &["nb"]), "5:10", "give it a `name`"),
        (experiment("", &["gone.csv"], &["nb"]), "3:10", "no such file"),
        (experiment("", &["*.arff"], &["nb"]), "3:10", "no file matches"),
        (method("warm_up = 1"), "6:1", "move it above the first heading"),
        (method("seeds = [2, 2]"), "6:13", "listed twice"),
        (method("tune = { size = [1, 2] }"), "6:8", "set `warm_up`"),
        (method("tune = { sise = [1, 2] }"), "6:10", "did you mean `size`?"),
        (method("tune = { size = [1] }\nsweep = { size = [2] }"), "6:8", "both swept and tuned"),
        (
            plain("metrics = ['cpu_seconds']") + "[[methods]]\nspec = 'ob'\ntune = { size = [1] }",
            "8:8",
            "a score",
        ),
        (plain("metrics = ['logloss']"), "1:12", "did you mean `log_loss`?"),
        (plain("control = 'mb'"), "1:11", "did you mean `nb`?"),
        (plain("width = 'half'"), "1:9", "column or page"),
        (plain("warm_up = 100000"), "3:10", "leaves none to score"),
        (plain("tables = [{ name = 'a', datasets = ['see'] }]"), "1:37", "did you mean `sea`?"),
        (dataset("source = 'a.csv'\nvary = true"), "5:10", "a generator or a `shuffle`"),
        (dataset("source = 'sea'\nchange_points = [9, 5]"), "6:21", "rising rows"),
        (dataset("source = 'sea'\nchange_points = [5]\nshuffle = 1"), "6:17", "shuffled rows"),
        (dataset("source = 'sea(rows=9)'\nchange_points = [9]"), "5:10", "after row 9"),
        (method("sweep = { sise = [1] }"), "6:11", "did you mean `size`?"),
        (method("sweep = { size = [1, 0] }"), "6:22", "from 1 to"),
        (method("sweep = { size = [2, 2.0] }"), "6:22", "listed twice"),
        (method("sweep = { size = [] }"), "6:18", "a list, such as"),
        (
            method(&format!("sweep = {{ size = {0}, lambda = {0} }}", many(101))),
            "6:9",
            "10000 methods",
        ),
        (
            plain(&format!("seeds = {}", many(10_001)))
                + "[[methods]]\nspec = 'ht'\n"
                + &format!("sweep.grace_period = {}", many(100)),
            "4:1",
            "1000000 runs",
        ),
        (dataset("source = 'sea'\nscale = 'unit'"), "6:9", "none, minmax or standard"),
        (dataset("source = \"data\\traps.csv\""), "5:10", "single quotes"),
        (dataset("source = 'sea'\nlimit = -1"), "6:9", "`limit` must be a whole number from 1"),
        (dataset("source = 'sea'\nlimt = 1"), "6:1", "did you mean `limit`?"),
        (dataset("source = 'sea'\nignore = [1, [2]]"), "6:14", "a text, a number or a list"),
        (dataset("source = 'sea'\ndelay = [1.5]"), "6:10", "`delay` must be a whole number"),
        (dataset("source = 5"), "5:10", "`source` must be a text in quotes"),
        ("[datasets]\nsource = 'sea'".to_owned(), "1:1", "[[datasets]], in two brackets"),
        (dataset("name = 'x'"), "4:1", "`source` is missing"),
    ];
    for (text, place, hint) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("bad.toml", text);
        sandbox
            .smile(&["run", "bad.toml"])
            .exits_with(2)
            .says(hint)
            .says(&format!("bad.toml:{place}\n"));
        assert!(!sandbox.path("results").exists());
    }
}

#[test]
fn an_experiment_reads_the_same_however_it_was_saved() {
    let text = experiment("name = 'café'", &["sea(rows=50)"], &["nb"]);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
    };
    let saved: [Vec<u8>; 5] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r").into(),
        text.chars().map(|symbol| symbol as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", &text);
    let clean = manifest(&sandbox, "grid.toml");
    assert_eq!(clean["name"], "café");
    for bytes in saved {
        sandbox.write("grid.toml", bytes);
        assert_eq!(manifest(&sandbox, "grid.toml"), clean);
    }
}

#[test]
fn default_names_are_short_and_distinct() {
    let sandbox = Sandbox::new();
    for file in ["one/a.csv", "one/b.csv", "two/a.csv"] {
        sandbox.write(&format!("project/{file}"), DATA);
    }
    let long = |size| format!("ob(size={size}, base=ht(grace_period=50, tie_threshold=0.1))");
    let text = experiment(
        "",
        &["*/*.csv", "sea(rows=9)"],
        &["ht(grace_period=50)", &long(2), &long(3), "ht"],
    ) + "[[methods]]\nspec = 'ht'\nsweep.grace_period = [10, 20]\n"
        + "[[datasets]]\nsource = 'sea(rows=9)'\ndelay = 2\nshuffle = 1\n"
        + "[[datasets]]\nsource = 'one/*.csv'\nname = 'lab'\n";
    sandbox.write("project/grid.toml", text);
    let manifest = manifest(&sandbox, "project/grid.toml");
    let datasets =
        ["one/a.csv", "b", "two/a.csv", "sea", "sea (delay=2, shuffle=1)", "lab/a", "lab/b"];
    assert_eq!(names(&manifest, "datasets"), datasets);
    let methods = "ht(grace_period=50) ob(size=2) ob(size=3) ht ht(grace_period=10) \
                   ht(grace_period=20)";
    assert_eq!(names(&manifest, "methods"), Vec::from_iter(methods.split(' ')));
}

#[test]
fn namesakes_show_what_sets_them_apart() {
    let long = |leaf| format!("ob(size=2, base=ht(grace_period=50, leaf={leaf}))");
    let text =
        experiment("warm_up = 5", &["sea(rows=9)"], &[&long("nb"), &long("majority"), "knn(k=1)"])
            + "[[methods]]\nspec = 'ht'\ntune.grace_period = [5, 6]\n[[methods]]\nspec = 'ht'\n"
            + "[[methods]]\nspec = 'knn'\nsweep.k = [1, 2]\n[[methods]]\nspec = 'knn'\n";
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", text);
    let manifest = manifest(&sandbox, "grid.toml");
    let (nb, majority) = ("ob(base.leaf=nb)", "ob(base.leaf=majority)");
    let expected = [
        nb,
        majority,
        "knn(k=1)",
        "ht (tuned grace_period)",
        "ht",
        "knn(k=1) (swept k)",
        "knn(k=2)",
        "knn(k=10)",
    ];
    assert_eq!(names(&manifest, "methods"), expected);
}

#[test]
fn the_reading_options_are_dataset_keys_that_give_what_the_flags_give() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.txt", "my traps\nAnt:7:1,5:1\nant:8:-9:2\nAnt:9:2,5:1\nant:10:3,5:2\n");
    let keys = "[[datasets]]\nsource = 'odd.txt'\ntarget = 1\nheader = false\nseparator = ':'\n\
        decimal = 'comma'\nencoding = 'latin1'\nskip_lines = 1\nmissing = [-9]\nignore = 2\n\
        nominal = [4]\nnumeric = [3]\nkeep_case = true\nscale = 'minmax'\nlimit = 3\nshuffle = 4\n";
    sandbox.write("grid.toml", experiment("", &[], &["nb"]) + keys);
    let flags = "inspect odd.txt --json --target 1 --no-header --separator : --decimal comma \
        --encoding latin1 --skip-lines 1 --missing -9 --ignore 2 --nominal 4 --numeric 3 \
        --keep-case --scale minmax --limit 3 --shuffle 4";
    let inspected = sandbox.smile(&flags.split_whitespace().collect::<Vec<_>>()).succeeds().json();
    assert_eq!((&inspected["classes"], &inspected["missing"]), (&json!(["Ant", "ant"]), &json!(1)));
    let flags = flags.replace("inspect", "eval -m nb");
    let evaluated = sandbox.smile(&flags.split_whitespace().collect::<Vec<_>>()).succeeds().json();
    // A job's id is a hash of the rows as they were read.
    assert_eq!(manifest(&sandbox, "grid.toml")["runs"][0]["job_id"], evaluated["job_id"]);
}

#[test]
fn a_methods_identity_keeps_its_value_so_that_later_releases_merge_with_this_one() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", experiment("", &["sea(rows=9)"], &["majority"]));
    // The value is the SHA-256 of the method's identity as compact JSON with sorted keys.
    let expected = "b608a932dfbf3cec13b88e7507a477475f20e867aca349ca0504a3fc14b1d490";
    assert_eq!(manifest(&sandbox, "grid.toml")["methods"][0]["identity"], expected);
}

#[test]
fn the_manifest_holds_no_absolute_path_and_no_category() {
    let sandbox = Sandbox::new();
    let data = "site,x,class\nSecret Bay,1,a\nsecret bay,2,b\nHidden Cove,3,a\n";
    let [one, two] = ["one", "two"].map(|it| sandbox.write(&format!("{it}/a.csv"), data));
    let labels = sandbox.write("labels.txt", "a\nb\na\n");
    let [one, two, labels] = [&one, &two, &labels].map(|path| path.to_str().unwrap());
    let text = experiment("", &[one, two], &["nb"])
        + &format!(
            "[[datasets]]\nsource = '{two}'\nlabels = '{labels}'\nshuffle = 1\nvary = true\n"
        );
    let file = sandbox.write("project/grid.toml", text);
    let manifest = manifest(&sandbox, file.to_str().unwrap());
    let expected =
        ["one/a.csv", "two/a.csv", "two/a.csv (labels=labels.txt, shuffle=1, vary=true)"];
    assert_eq!(names(&manifest, "datasets"), expected);
    assert_eq!(manifest["datasets"][0]["classes"], json!(["a", "b"]));
    let text = manifest.to_string();
    let folder = sandbox.path("").file_name().unwrap().to_str().unwrap().to_owned();
    for private in [&*folder, "\"/", "Bay", "bay", "Cove"] {
        assert!(!text.contains(private), "{private}: {text}");
    }
}

#[test]
fn missing_data_is_all_listed_before_any_work_unless_it_may_be_skipped() {
    let sandbox = Sandbox::new();
    let sources = ["insects-abrupt", "sea(rows=50)", "electricity"];
    sandbox.write("grid.toml", experiment("published.electricity.nb = 73.4", &sources, &["nb"]));
    let refused = sandbox.smile(&["run", "grid.toml"]).exits_with(2).says("--skip-missing");
    refused.says("data import insects-abrupt").says("data import electricity");
    sandbox.smile(&["run", "grid.toml", "--dry-run"]).succeeds().prints("needs data  electricity");
    assert!(!sandbox.path("results").exists());
    sandbox.smile(&["run", "grid.toml", "--skip-missing"]).succeeds().says("insects-abrupt");
    assert_eq!(column(&sandbox.table("results/grid/runs.parquet"), "dataset"), ["sea"]);
}
