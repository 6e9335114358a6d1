//! `smile report`, and the tools that plot from a results folder.

use std::fs;

use crate::support::{Ran, Sandbox, repository};

const GRID: &str = r#"
seeds = [1, 2]
window = 200
datasets = [{ name = "sea", source = "sea(rows=1000)" }, { name = "plane", source = "hyperplane(rows=1000)" }]
methods = [{ name = "R&D_5%", spec = "nb" }, { spec = "majority" }, { spec = "ob", sweep = { size = [2, 3] } }]
"#;

/// A sandbox with the grid's results in `out`, and what the run printed.
fn finished() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", GRID);
    let printed = sandbox.smile(&["run", "grid.toml", "--out", "out"]).succeeds().stdout;
    (sandbox, printed)
}

#[test]
fn a_report_is_rebuilt_to_the_same_bytes_from_stored_results_alone() {
    let (sandbox, printed) = finished();
    let names =
        ["report.html", "summary.md", "ranks.parquet", "tests.parquet", "figures/sweep-ob-sea.png"];
    let take = |name| {
        let path = sandbox.path("out").join(name);
        let bytes = fs::read(&path).unwrap();
        fs::remove_file(path).unwrap();
        bytes
    };
    let before = names.map(take);
    fs::remove_file(sandbox.path("grid.toml")).unwrap();
    assert_eq!(sandbox.smile(&["report", "out"]).succeeds().prints("Friedman").stdout, printed);
    assert!(names.map(take) == before);
}

#[test]
fn each_metric_gets_its_files_which_stay_until_the_results_change() {
    let (sandbox, _) = finished();
    let exist = |names: &[&str]| {
        Vec::from_iter(names.iter().map(|name| sandbox.path("out").join(name).exists()))
    };
    let ran = sandbox.smile(&["report", "out", "--metric", "kappa_t", "--metric", "LOG_LOSS"]);
    ran.succeeds().prints("Temporal kappa (%)").prints("Log loss: mean ± standard deviation");
    let files = [
        "tables/accuracy.tex",
        "figures/sweep-ob-sea.pdf",
        "tables/kappa_t.tex",
        "tables/log_loss-tests.tex",
        "figures/curves-log_loss-sea.pdf",
        "figures/sweep-kappa_t-ob-sea.svg",
    ];
    assert_eq!(exist(&files), [true; 6]);
    sandbox.write("grid.toml", format!("metrics = ['log_loss']{}", GRID.replace("[1, 2]", "[1]")));
    sandbox.smile(&["run", "grid.toml", "--out", "out"]).succeeds();
    assert_eq!(exist(&files), [false, false, false, true, true, false]);
    sandbox.smile(&["report", "out", "--metric", "acuracy"]).exits_with(2).says("accuracy");
}

#[test]
fn an_unfinished_grid_gets_a_report_with_its_missing_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.toml", GRID);
    sandbox.smile(&["run", "grid.toml", "--out", "out", "--shard", "0/2"]).succeeds();
    sandbox
        .smile(&["report", "out"])
        .exits_with(1)
        .prints("Runs without a result")
        .prints("not run");
    assert!(sandbox.read("out/report.html").contains("not run"));
}

#[test]
fn rank_finds_the_reports_table_in_runs_parquet_and_its_tests_in_the_csv() {
    let (sandbox, printed) = finished();
    let ranked = sandbox.smile(&["rank", "out"]).succeeds().stdout;
    assert!(ranked.starts_with(printed.split("Protocol:").next().unwrap()), "{ranked}\n{printed}");
    let pairs = |table| sandbox.smile(&["rank", table, "--json"]).json()["pairs"].take();
    assert_eq!(pairs("out/runs.parquet"), pairs("out/tables/accuracy.csv"));
}

#[test]
#[ignore = "needs Python with pandas, pyarrow and SciPy"]
fn the_stored_ranks_and_tests_are_those_that_pandas_works_out_from_the_runs() {
    finished().0.python(
        "import pandas as pd, scipy.stats, numpy.testing
runs, ranks, tests = (pd.read_parquet(f'out/{name}.parquet') for name in ['runs', 'ranks', 'tests'])
assert ranks.metric.nunique() == 20
for metric, stored in ranks.query('datasets == 2').groupby('metric'):
    table = runs.pivot_table(index='dataset', columns='method', values=metric)[stored.method]
    places = table.rank(axis=1, ascending=metric.endswith(('seconds', 'bytes', 'loss', 'brier')))
    numpy.testing.assert_allclose([stored.mean_rank, stored.mean_score], [places.mean(), table.mean()])
    p = tests.query('metric == @metric and test == \"friedman\"').p.item()
    numpy.testing.assert_allclose(p, scipy.stats.friedmanchisquare(*table.values.T).pvalue)",
    );
}

#[test]
#[ignore = "needs Python with pandas, pyarrow, seaborn, Polars and DuckDB"]
fn the_examples_in_the_plotting_page_and_the_plot_script_run() {
    let (sandbox, _) = finished();
    let page = fs::read_to_string(repository("docs/plotting.md")).unwrap();
    let examples: Vec<&str> =
        page.split("```").filter_map(|part| part.strip_prefix("python\n")).collect();
    assert_eq!(examples.len(), 3);
    let python = |args: &[&str]| {
        Ran::of(sandbox.program("python3").current_dir(sandbox.path("out")).args(args))
    };
    for example in examples {
        python(&["-c", example]).succeeds().prints("majority");
    }
    assert!(sandbox.path("out/drift.png").exists());
    let script = repository("scripts/plot.py").display().to_string();
    python(&[&script, ".", "-o", "figure4.svg"]).succeeds();
    let figure = sandbox.read("out/figure4.svg");
    assert!(
        ["plane", "sea", "ob(size=3)"]
            .iter()
            .all(|name| figure.contains(&format!("<!-- {name} -->")))
    );
    python(&[&script, ".", "-m", "arf"]).exits_with(2).says("there is no method 'arf'");
}
