//! `smile inspect`, and through it the reading of files.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, data_dir};

const GARDEN: &str = "\
tag;mass;sky;kind
7;0,5;clear;moth
9;;fog, low;spider
8;12,25;clear;
4;3;clear;moth
";

fn metadata(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.smile(&[&["inspect", "--json"], args].concat()).succeeds().json()
}

#[test]
fn inspect_shows_what_was_understood() {
    let sandbox = Sandbox::new();
    sandbox.write("garden.csv", GARDEN);
    let args = ["garden.csv", "--ignore", "tag"];
    let metadata = metadata(&sandbox, &args);
    let shape = ["rows", "features", "classes", "target", "missing"].map(|key| &metadata[key]);
    assert_eq!(json!(shape), json!([3, 2, ["moth", "spider"], "kind", 1]));
    let shown = sandbox.smile(&[&["inspect"], &args[..]].concat()).says("1 row with no label");
    let words = shown.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    for part in [
        "semicolon, decimal comma, header",
        "mass numeric 1 0.5 to 3",
        "sky nominal 0 clear, \"fog, low\"",
        "moth 2 66.7%",
        "tag ignored",
    ] {
        assert!(words.contains(part), "no `{part}` in {words}");
    }
}

#[test]
fn each_guess_has_a_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("odd.txt", "junk~junk~junk\n1~2,5~b\n2~-9~a\n1~3~A\n");
    let flags = "odd.txt --separator ~ --decimal comma --skip-lines 1 --no-header --target 1 \
                 --numeric 2 --nominal -1 --missing -9 --encoding latin1 --keep-case";
    let metadata = metadata(&sandbox, &flags.split_whitespace().collect::<Vec<_>>());
    assert_eq!(json!([metadata["classes"], metadata["missing"]]), json!([["1", "2"], 1]));
    assert_eq!(metadata["columns"][0]["min"], 2.5);
    assert_eq!(metadata["columns"][1]["categories"], json!(["A", "a", "b"]));
}

#[test]
fn bad_sources_exit_with_2_and_name_the_place() {
    let sandbox = Sandbox::new();
    sandbox.write("garden.csv", GARDEN.replace(";3;", ";3 g;"));
    let refused = |data| sandbox.smile(&["inspect", data]).exits_with(2);
    refused("garden.csv").says("garden.csv, line 5, column `mass`: `3 g`");
    refused("gardn.csv").says("did you mean `garden.csv`?");
    refused("insects-gradul").says("did you mean `insects-gradual`?");
    refused("sea(row=5)").says("did you mean `rows`?");
    refused(".").says("folder");
}

#[test]
fn an_endless_pipe_is_read_up_to_the_limit() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["inspect", "-", "--json", "--limit", "1000"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    while input.write_all(b"0.5,a\n1.5,b\n").is_ok() {}
    let metadata = Ran::from(child.wait_with_output().unwrap()).succeeds().json();
    assert_eq!(metadata["class_counts"], json!([500, 500]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_stream_larger_than_the_heap_allows_is_still_read() {
    let sandbox = Sandbox::new();
    // The pipe brings 160 MB of values, and the heap is limited to 100 MB.
    let script = format!(
        "ulimit -d 100000; yes '{}a' | head -n 200000 | \"$0\" inspect - --json --scale minmax",
        "1,".repeat(100)
    );
    let mut shell = sandbox.program("sh");
    let metadata =
        Ran::of(shell.args(["-c", &script, env!("CARGO_BIN_EXE_smile")])).succeeds().json();
    assert_eq!(json!([metadata["rows"], metadata["features"]]), json!([200_000, 100]));
}

#[test]
#[ignore = "needs pandas, Polars and DuckDB"]
fn what_pandas_polars_and_duckdb_write_is_read_as_the_clean_file() {
    let sandbox = Sandbox::new();
    let clean =
        "mass,legs,wet,sky,kind\n0.5,6,true,clear,moth\n,8,false,,spider\n2.25,,true,fog,moth\n";
    sandbox.write("clean.csv", clean);
    sandbox.python(
        r#"
import duckdb, os, pandas as pd, polars as pl
os.mkdir("out")
frame = pd.read_csv("clean.csv")
frame.to_parquet("out/pandas.parquet")
frame.to_parquet("out/pandas-gzip.parquet", compression="gzip")
frame.set_axis([9, 2, 4]).to_parquet("out/pandas-index.parquet")
frame.set_axis(pd.Index(list("abc"), name="key")).to_parquet("out/pandas-named-index.parquet")
types = {"mass": "float32", "legs": "Int8", "sky": "category", "kind": "category"}
frame.astype(types).to_parquet("out/pandas-types.parquet")
lower = frame.assign(wet=frame.wet.map({True: "true", False: "false"}))
lower.to_csv("out/pandas.csv.zip")
lower.to_csv("out/pandas.csv.gz", sep=";", decimal=",", na_rep="NA", encoding="utf-16")
frame.to_parquet("out/pandas-brotli.parquet", compression="brotli", write_page_checksum=True)
frame.astype(types).to_feather("out/pandas.feather")
table = pl.read_csv("clean.csv")
table.write_ipc("out/polars.arrow", compression="zstd")
table.write_ipc_stream("out/polars.arrows")
os.mkdir("out/parts")
for first in range(3):
    table.slice(first, 1).write_parquet(f"out/parts/{first + 8}.parquet", compression="lz4")
table.write_parquet("out/polars.parquet")
extra = table.with_columns(pl.col("sky").cast(pl.Categorical), seen=pl.date(2031, 1, 1), more=[1, 2])
extra.select("seen", "more", *table.columns).write_parquet("out/polars-types.parquet")
duckdb.sql("copy (from 'clean.csv') to 'out/duckdb.parquet'")
duckdb.sql("copy (select * replace (mass::decimal(5, 2) as mass) from 'clean.csv') to 'out/duckdb-decimal.parquet'")
duckdb.sql("copy (from 'clean.csv') to 'out/duckdb.csv.zst'")
"#,
    );
    let contents = |path: &str| {
        let metadata = metadata(&sandbox, &[path]);
        ["columns", "classes", "class_counts", "target"].map(|key| metadata[key].clone())
    };
    let files: Vec<_> =
        fs::read_dir(sandbox.path("out")).unwrap().map(|file| file.unwrap().path()).collect();
    assert_eq!(files.len(), 17);
    for file in files {
        assert_eq!(contents(file.to_str().unwrap()), contents("clean.csv"), "{file:?}");
    }
}

#[test]
#[ignore = "needs pandas"]
fn page_checksums_are_verified_and_categoricals_are_nominal() {
    let sandbox = Sandbox::new();
    sandbox.python(
        r#"
import pandas as pd, struct
frame = pd.DataFrame({"site": [7, 30, 7], "code": ["1.5", "2.5", "1.5"], "x": [0.5, 1.5, 2.5], "class": [0, 1, 0]})
frame = frame.astype({"site": "category", "code": "category"})
frame.to_feather("good.feather")
good = frame.to_parquet(compression=None, write_page_checksum=True)
open("good.parquet", "wb").write(good)
open("bad.parquet", "wb").write(good.replace(struct.pack("d", 1.5), struct.pack("d", 9.5)))
"#,
    );
    for file in ["good.parquet", "good.feather"] {
        let columns = &metadata(&sandbox, &[file])["columns"];
        assert_eq!([0, 1, 2].map(|at| &columns[at]["type"]), ["nominal", "nominal", "numeric"]);
    }
    sandbox.smile(&["inspect", "bad.parquet"]).exits_with(2).says("damaged").says("checksum");
}

#[test]
fn labels_in_a_second_file_serve_every_command() {
    let sandbox = Sandbox::new();
    sandbox.write("study/pond.data", "0.5 1\n1.5 2\n2.5 1\n");
    sandbox.write("study/pond.labels", "toad\nnewt\ntoad\n");
    let unread = sandbox.smile(&["eval", "study/pond.data", "-m", "nb"]).exits_with(2);
    unread.says("pond.labels is not read").says("--labels");
    let data = ["study/pond.data", "--labels", "study/pond.labels"];
    assert_eq!(metadata(&sandbox, &data)["classes"], json!(["newt", "toad"]));

    let eval = |flags: &[&str]| sandbox.smile(&[&["eval", "-m", "nb"], &data[..], flags].concat());
    eval(&["--predictions", data[2]]).exits_with(2).says("overwrite");
    let keys =
        "[[datasets]]\nsource = 'pond.data'\nlabels = 'pond.labels'\n[[methods]]\nspec = 'nb'\n";
    sandbox.write("study/pond.toml", keys);
    sandbox.smile(&["run", "study/pond.toml", "--out", "out"]).succeeds();
    assert_eq!(sandbox.table("out/runs.parquet")[0]["job_id"], eval(&["--json"]).json()["job_id"]);

    let lost =
        "[[datasets]]\nname = 'lost'\nsource = 'pond.data'\nlabels = 'lost'\noptional = true\n";
    sandbox.write("study/pond.toml", format!("{lost}{keys}"));
    sandbox.smile(&["run", "study/pond.toml", "--out", "out"]).says("optional dataset is left out");
    assert_eq!(sandbox.table("out/runs.parquet").len(), 1);
}

#[test]
#[ignore = "needs the sample inputs beside SMILE_DATA_DIR"]
fn the_fields_kinds_of_file_are_read_or_refused() {
    let (sandbox, folder) = (Sandbox::new(), data_dir().join("../inputs/field"));
    let inspect = |args: &str| {
        Ran::of(sandbox.command(&["inspect", "--json"]).args(args.split(' ')).current_dir(&folder))
    };
    for (args, expected) in [
        (
            "separate-labels.data --labels separate-labels.labels",
            json!([40, 3, 0, "labels", ["0", "1", "2"]]),
        ),
        ("keel-outputs-ignored.dat", json!([30, 2, 0, "Cracked", ["positive", "negative"]])),
        ("keel-output.dat", json!([30, 2, 0, "Class", ["positive", "negative"]])),
        ("keel-null.dat", json!([30, 2, 3, "Class", ["positive", "negative"]])),
        ("libsvm.txt", json!([30, 3, 0, "class", ["-1", "+1"]])),
        ("header-as-row.csv", json!([30, 4, 0, "0", ["0", "1"]])),
        ("quoted-hash.csv", json!([40, 2, 0, "class", ["ant", "bee"]])),
        ("cyrillic.csv", json!([40, 2, 0, "class", ["муравей", "пчела"]])),
    ] {
        let metadata = inspect(args).succeeds().json();
        assert_eq!(
            json!(["rows", "features", "missing", "target", "classes"].map(|key| &metadata[key])),
            expected,
            "{args}"
        );
    }
    inspect("zip-drops-labels.zip").exits_with(2).says("mail.data").says("mail.labels");
    inspect("separate-labels.data").exits_with(2).says("--labels");
    inspect("arrays.npz").exits_with(2).says("NumPy").says("(X, y)");
    for (file, words) in [
        ("wrong-target.arff", &["`DIAGNOSIS` like the class", "--target"][..]),
        ("multilabel.csv", &["`Class1`, `Class2`", "--target"]),
        ("two-flags.csv", &["--target anomaly", "--target changepoint"]),
        ("section-labels.csv", &["`1.1` and `1.10`"]),
        ("chemical-labels.csv", &["`Co` and `CO`, `No` and `NO`"]),
        ("sentinel.csv", &["--missing -9999", "--numeric b"]),
    ] {
        let eval = sandbox.smile(&["eval", folder.join(file).to_str().unwrap(), "-m", "nb"]);
        for ran in [eval.exits_with(2), inspect(file).succeeds().says("a run would stop")] {
            words.iter().fold(ran, |ran, words| ran.says(words));
        }
    }
}

#[test]
#[ignore = "needs NumPy and SciPy"]
fn the_python_that_is_offered_for_numpy_and_matlab_files_loads_them() {
    let sandbox = Sandbox::new();
    sandbox.python(
        r#"
import numpy as np, scipy.io
X, y = np.arange(12.0).reshape(6, 2), np.arange(6) % 2
np.save("one.npy", np.c_[X, y])
np.savez("named.npz", labels=y, data=X)
np.savez_compressed("plain.npz", X, y)
for version in "45":
    scipy.io.savemat(f"{version}.mat", {"X": X, "y": y}, format=version)
"#,
    );
    // The package is replaced by a check of the pair that it gets.
    let mut script = r#"
import sys, types
def run(datasets, methods):
    ((X, y),) = datasets
    return types.SimpleNamespace(summary=lambda: (X.shape, y.astype(int).tolist()))
sys.modules["smile_bench"] = types.SimpleNamespace(run=run)
"#
    .to_owned();
    for file in ["one.npy", "named.npz", "plain.npz", "4.mat", "5.mat"] {
        let name = if file.ends_with("mat") { "MATLAB" } else { "NumPy" };
        let refusal = sandbox.smile(&["inspect", file]).exits_with(2).says(name).stderr;
        script += refusal.split_once('\n').unwrap().1;
    }
    assert_eq!(sandbox.python(&script), "((6, 2), [0, 1, 0, 1, 0, 1])\n".repeat(5));
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn no_real_stream_is_in_doubt_at_any_limit() {
    let sandbox = Sandbox::new();
    let files = fs::read_dir(data_dir()).unwrap().map(|file| file.unwrap().path());
    let is_stream = |end: &std::ffi::OsStr| end == "csv" || end == "arff";
    let streams = Vec::from_iter(files.filter(|path| path.extension().is_some_and(is_stream)));
    assert!(streams.len() >= 22);
    for path in streams {
        for limit in ["25", "1000", "1e9"] {
            let metadata = metadata(&sandbox, &[path.to_str().unwrap(), "--limit", limit]);
            assert_eq!(metadata["doubts"], json!([]), "{path:?} up to row {limit}");
        }
    }
}

#[test]
#[ignore = "needs the sample inputs beside SMILE_DATA_DIR"]
fn every_sample_input_has_its_expected_outcome() {
    let (sandbox, inputs) = (Sandbox::new(), data_dir().join("../inputs"));
    let path = |name: &str| inputs.join(name).to_str().unwrap().to_owned();
    let predictions = |name: &str| {
        sandbox.smile(&["eval", &path(name), "-m", "nb", "--predictions", "p.csv"]).succeeds();
        (sandbox.read("p.csv"), metadata(&sandbox, &[&path(name)])["columns"].clone())
    };
    let mut cases = csv::Reader::from_path(path("expected.csv")).unwrap();
    let cases: Vec<[String; 7]> = cases.deserialize().map(Result::unwrap).collect();
    assert!(cases.len() >= 20);
    for [file, outcome, rows, features, classes, missing, note] in cases {
        let ran = sandbox.smile(&["inspect", "--json", &path(&file)]);
        let ran = required_words(&file).iter().fold(ran, |ran, words| ran.says(words));
        if outcome == "error" {
            ran.exits_with(2).says(&file);
            continue;
        }
        let metadata = ran.succeeds().json();
        assert_eq!(
            ["rows", "features", "missing"].map(|key| metadata[key].to_string()),
            [rows, features, missing],
            "{file}"
        );
        assert_eq!(metadata["classes"], json!(classes.split('|').collect::<Vec<_>>()), "{file}");
        if note.contains("same result as plain.csv") {
            assert_eq!(predictions(&file), predictions("plain.csv"), "{file}");
        }
    }
    let gaps = metadata(&sandbox, &[&path("gaps.csv")]);
    assert_eq!([0, 1].map(|at| &gaps["columns"][at]["type"]), ["numeric"; 2]);
}

/// The words that the messages about a file must have, by the notes in `expected.csv`.
fn required_words(file: &str) -> &[&str] {
    match file {
        "unlabelled-row.arff" => &["1 row with no label"],
        "text-and-date.arff" => &["`note` is left out", "`seen` is left out"],
        "undeclared-class.arff" => &["line 9", "`moth`"],
        "short-row.csv" => &["line 4", "3 fields"],
        "typo.csv" => &["line 42", "`size`", "`2.5o`"],
        "infinite.csv" => &["line 6", "`size`"],
        "measured-target.csv" => &["`weight`", "looks continuous", "--target"],
        "header-only.csv" => &["no rows"],
        _ => &[],
    }
}

#[test]
#[ignore = "needs the real streams in SMILE_DATA_DIR"]
fn every_real_stream_loads_with_no_options_and_no_warning() {
    let shapes = [
        ("insects-gradual.csv", [24_150, 33, 6]),
        ("electricity.csv", [45_312, 8, 2]),
        ("electricity-nominal.arff", [45_312, 8, 2]),
        ("noaa.csv", [18_159, 8, 2]),
        ("phishing.csv", [11_055, 46, 2]),
        ("outdoor.csv", [4000, 21, 40]),
        ("gas.csv", [5933, 128, 6]),
        ("keystroke.arff", [1600, 10, 4]),
        ("ozone.arff", [2534, 72, 2]),
        ("hypothyroid.arff", [3772, 29, 4]),
        ("vote.arff", [435, 16, 2]),
        ("credit-g.arff", [1000, 20, 2]),
        ("synthetic-nominal.arff", [60_000, 8, 6]),
        ("synthetic-gaps.arff", [60_000, 11, 6]),
    ];
    for (file, shape) in shapes {
        let metadata = metadata(&Sandbox::new(), &[data_dir().join(file).to_str().unwrap()]);
        let classes = metadata["classes"].as_array().unwrap().len();
        assert_eq!(
            json!([metadata["rows"], metadata["features"], classes]),
            json!(shape),
            "{file}"
        );
        assert_eq!(metadata["warnings"], json!([]), "{file}");
    }
}
