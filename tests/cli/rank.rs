//! `smile rank`.

use serde_json::{Value, json};

use crate::support::{Ran, Sandbox, data_dir, repository};

/// The accuracies that the SMiLE paper publishes in its Table IV.
const TABLE_IV: &str = "\
dataset,SMiLE_GA,SMiLE,AXGB,OSB,LNSE,OB
abrupt,70.8882,64.3033,58.8100,55.8299,61.5104,57.5008
gradual,70.8033,60.1656,56.8500,60.4017,61.6398,62.2774
incremental,59.0480,53.7567,61.7500,55.6544,56.2314,54.6985
abrupt-reoccurring,71.5950,69.1296,57.8900,60.1105,55.5822,60.9494
reoccurring,74.4630,70.1910,60.3300,55.1697,60.6994,55.1672
out-of-control,67.0174,64.0208,66.8400,58.2923,52.1297,59.3976
";
const MOA_CURVE: &str = "\
learning evaluation instances,evaluation time (cpu seconds),classifications correct (percent)
1000.0,0.03,71.5
2000.0,0.06,72.5
";
const PLAIN: &str = "dataset,a,b,c\nx,70.5,60.5,50.5\ny,71.5,61.5,62.5\n";

fn rank(table: &str, flags: &[&str]) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", table);
    let ran = Ran::of(sandbox.command(&["rank", "scores.csv"]).args(flags).env("COLUMNS", "400"));
    Ran { stdout: ran.stdout.split_whitespace().collect::<Vec<_>>().join(" "), ..ran }
}

fn mean_ranks(table: &str, flags: &[&str]) -> Value {
    rank(table, &[flags, &["--json"]].concat()).succeeds().json()["mean_ranks"].take()
}

#[track_caller]
fn assert_six_digits(found: &Value, expected: &Value) {
    let (found, expected) = (found.as_f64().unwrap(), expected.as_f64().unwrap());
    assert!((found / expected - 1.0).abs() < 5e-7, "{found} is not {expected}");
}

#[test]
fn the_papers_table_gets_scipys_statistics_and_honest_words() {
    let json = rank(TABLE_IV, &["--json"]).succeeds().json();
    assert_six_digits(&json["friedman"]["p"], &json!(0.02382912007887444));
    assert_six_digits(&json["iman_davenport"]["p"], &json!(0.010713965749253467));
    assert_six_digits(&json["nemenyi_cd"], &json!(3.0780336485566644));
    rank(TABLE_IV, &[])
        .prints("gradual 70.8033 (1) 60.1656 (5)")
        .prints("Mean 68.9692 63.5945")
        .prints("separates 1 of 15 pairs: SMiLE_GA from OSB.")
        .prints("With 6 datasets, Wilcoxon's signed-rank test with Holm's correction for 15 pairs can never reject");
}

#[test]
fn with_no_control_named_all_pairs_are_tested_and_none_against_the_winner() {
    let json = rank(TABLE_IV, &["--json"]).json();
    let pairs = json["pairs"].as_array().unwrap();
    assert!(json["control"].is_null() && pairs.len() == 15);
    assert!(pairs.iter().all(|pair| pair["holm"].is_null() && pair["bayesian"].is_object()));
    let printed = rank(TABLE_IV, &[]).prints("LNSE vs OSB").stdout;
    assert!(!printed.contains("a control"), "{printed}");
}

#[test]
fn the_control_and_the_level_can_be_chosen() {
    rank(TABLE_IV, &["--control", "SMiLE_GA"])
        .prints("Holm's test against a control separates SMiLE_GA from all 5 other methods.");
    rank(TABLE_IV, &["--control", "OSB"]).prints("a control separates OSB only from SMiLE_GA. -");
    let split =
        rank(TABLE_IV, &["--alpha", "0.02"]).prints("only one of the two finds a difference");
    assert!(!split.stdout.contains("separates"), "{}", split.stdout);
    rank(TABLE_IV, &["--alpha", "0.001"]).prints("no pair is separated");
    rank(TABLE_IV, &["--rope", "30"]).prints("SMiLE_GA is practically equivalent to SMiLE, AXGB");
    rank(TABLE_IV, &["--control", "smile-ga"]).exits_with(2).says("did you mean `SMiLE_GA`?");
}

#[test]
fn a_table_too_small_or_too_even_to_test_gets_a_reason() {
    for (table, reason) in [
        ("dataset,a,b,c\nx,1,2,3\n", "With one dataset"),
        ("dataset,a\nx,1\ny,2\n", "Only one method"),
        ("dataset,a,b\nx,1,2\ny,1,3\n", "With two methods"),
        ("dataset,a,b,c\nx,1,1,1\ny,2,2,2\n", "All methods tie"),
        ("dataset,a,b,c\nx,1,2,3\ny,1,2,3\n", "F is infinite"),
        ("dataset,a,b\nx,1,\ny,,2\n", "nothing to rank"),
    ] {
        assert!(!rank(table, &[]).succeeds().prints(reason).stdout.contains("NaN"));
        let test = &rank(table, &["--json"]).json()["iman_davenport"];
        assert!(test["p"].is_null() && test["reason"].as_str().unwrap().contains(reason), "{test}");
    }
}

#[test]
fn the_bayesian_test_is_not_run_on_very_few_datasets() {
    let printed = rank(PLAIN, &["--control", "a"]).prints("2 datasets are too few").stdout;
    assert!(!printed.contains("sure") && !printed.contains("Better"), "{printed}");
    assert!(rank(PLAIN, &["--json"]).json()["pairs"][0]["bayesian"].is_null());
    rank(TABLE_IV, &[]).prints("is 95% sure that SMiLE_GA is better than OSB.");
}

#[test]
fn negative_scores_and_costs_are_ranked_in_their_own_direction() {
    let table = "dataset,a,b\nx,-0.5,-0.1\n";
    assert_eq!(mean_ranks(table, &[]), json!({"a": 2.0, "b": 1.0}));
    assert_eq!(mean_ranks(table, &["--lower-is-better"]), json!({"a": 1.0, "b": 2.0}));
    let runs = "dataset,method,accuracy,cpu_seconds\nx,a,0.9,20\nx,b,0.8,3\n";
    assert_eq!(mean_ranks(runs, &["--metric", "cpu_seconds"]), json!({"a": 2.0, "b": 1.0}));
}

const WITH_SETTINGS: &str = "dataset,a,b,c\nx (delay=9),90,60,50\ny (delay=9),71,61,62\n";

#[test]
fn a_metrics_name_decides_the_direction_unless_a_flag_does_and_every_output_states_it() {
    let table = |name: &str| format!("dataset,model,{name}\nx,a,0.1\nx,b,0.2\ny,a,0.3\ny,b,0.4\n");
    for (name, flags, is_higher) in [
        ("error_rate", &[][..], false),
        ("Time in s", &[], false),
        ("Test Acc (%)", &[], true),
        ("foo", &["--lower-is-better"], false),
        ("foo", &["--higher-is-better"], true),
        ("cpu_seconds", &["--higher-is-better"], true),
    ] {
        let json = rank(&table(name), &[flags, &["--json"]].concat()).succeeds().json();
        assert_eq!(json["higher_is_better"], is_higher, "{name}");
        assert_eq!(json["methods"][0], if is_higher { "b" } else { "a" }, "{name}");
    }
    rank(&table("foo"), &[]).exits_with(2).says("`foo`").says("--higher-is-better or --lower-is");
    rank(PLAIN, &["--higher-is-better", "--lower-is-better"]).exits_with(2);

    let sandbox = Sandbox::new();
    for (file, text, direction) in [
        ("scores.csv", PLAIN.to_owned(), "higher is better"),
        ("test_errors.csv", PLAIN.to_owned(), "lower is better"),
        ("scores.csv", PLAIN.replace("dataset", "Time (s)"), "lower is better"),
        ("scores.csv", WITH_SETTINGS.to_owned(), "higher is better"),
        ("scores.csv", format!("Table 2: RMSE\n{PLAIN}"), "lower is better"),
        ("scores.csv", PLAIN.replace("a,b,c", "a_mae,b_mae,c_mae"), "lower is better"),
    ] {
        sandbox.write(file, text);
        let printed = sandbox.smile(&["rank", file, "--out", "out"]).succeeds().stdout;
        let files = "report.html summary.md tables/score.tex tables/score-tests.tex \
                     figures/critical-difference-score.svg";
        for form in files.split(' ').map(|it| sandbox.read(&format!("out/{it}"))).chain([printed]) {
            assert!(form.to_lowercase().contains(direction), "{form}");
        }
    }
    sandbox.write("loss_functions.csv", PLAIN);
    sandbox.smile(&["rank", "loss_functions.csv"]).exits_with(2).says("--lower-is-better");
}

#[test]
fn a_table_as_people_save_it_reads_as_the_plain_one() {
    let long = "Method,Dataset,Seed,F1\na,x,1,90\na,x,2,51\nb,x,1,60.5\nc,x,1,50.5\na,y,1,71.5\nb,y,1,61.5\nc,y,1,62.5\n";
    let tidy = "dataset,method,metric,value\nx,a,time,1\nx,a,accuracy,70.5\nx,b,accuracy,60.5\nx,c,accuracy,50.5\ny,a,accuracy,71.5\ny,b,accuracy,61.5\ny,c,accuracy,62.5\n";
    let expected = rank(PLAIN, &["--json"]).json();
    for (table, flags) in [
        ("\u{feff}dataset;a;b;c\r\nx;70,5;60,5;50,5\r\n\r\ny;71,5;61,5;62,5\r\n", &[][..]),
        (",dataset,a,b,c\n0,x,70.5,60.5,50.5\n1,y,71.5,61.5,62.5\n", &[]),
        (
            "\ta\tb\tc\nx\t70.5 ± 1 (1)\t60.5 (2)\t50.5*\ny\t71.5\t61.5\t62.5\nAvg. rank\t1\t2.5\t2.5\n",
            &[],
        ),
        ("dataset,a,b,c\nx,70.5%,60.5%,50.5%\ny,71.5 %,61.5%,62.5%\n", &[]),
        ("method,x,y\na,70.5,71.5\nb,60.5,61.5\nc,50.5,62.5\n", &["--transpose"]),
        ("Algorithm_Name,x,y\na,70.5,71.5\nb,60.5,61.5\nc,50.5,62.5\n", &[]),
        ("Method / Dataset,x,y,Avg\na,70.5,71.5,71\nb,60.5,61.5,61\nc,50.5,62.5,56\n", &[]),
        ("method,a,b,c\nx,70.5,60.5,50.5\ny,71.5,61.5,62.5\n", &["--keep", "method"]),
        (
            "dataset,#Instances,a,a_std,b,c,Mean\nx,900,70.5,1,60.5,50.5,60.5\ny,80,71.5,2,61.5,62.5,65.2\n",
            &[],
        ),
        (tidy, &[]),
        ("dataset,a,b,c,d\nx,70.5,60.5,50.5,1\ny,71.5,61.5,62.5,\n", &["--ignore", "d"]),
        ("note,dataset,c,a,b\nhm,y,62.5,71.5,61.5\nwell,x,50.5,70.5,60.5\n", &[]),
        (
            "| dataset | a | b | c |\n|---|---|---|---|\n| x | 70.5 | 60.5 | 50.5 |\n| y | 71.5 | 61.5 | 62.5 |\n",
            &[],
        ),
        (
            "dataset;a;b;c\nx;70,5 (1);60,5 (2);50,5 (3)\ny;71,5 (1);61,5 (3);62,5 (2)\n",
            &["--decimal", "comma"],
        ),
        (long, &[]),
    ] {
        let json = rank(table, &[flags, &["--json"]].concat()).succeeds().json();
        for key in ["datasets", "mean_scores", "pairs"] {
            assert_eq!(json[key], expected[key], "{table}");
        }
    }
}

#[test]
fn a_table_that_could_be_misread_is_refused_with_the_place() {
    for (table, message) in [
        ("dataset,a,b\nx,1,2\ny,1,2.o\n", "scores.csv, line 3, column `b`: `2.o` is not a score"),
        ("dataset,a,b\nx,1,inf\n", "`inf` is not a score"),
        ("dataset,a,b\nx,1,1e200\n", "past the limit"),
        ("dataset,a,b\nx,0.7,80%\n", "one unit"),
        ("dataset,a,b\nx,0,5e-324\n", "past the limit"),
        ("dataset;a;b\nx;70,5 (1);60,5 (2)\n", "--decimal comma"),
        ("dataset,a,a\nx,1,2\n", "two columns are named `a`"),
        ("dataset,a,b\nx,1,2\nx,3,4\n", "line 3, column `dataset`: `x` is on line 2 too"),
        ("dataset,a,b\nx,1,2\n,3,4\n", "this row has no name"),
        ("x,0.5,0.6\ny,0.7,0.8\n", "the first row holds scores"),
        ("a,b,c\n0.5,0.6,0.7\n", "`0.5` is a score, not a name"),
        ("dataset,a,b\nx,,\n", "no scores"),
        ("Step,a,b\n1,0.5,0.6\n2,0.7,0.8\n", "`Step`, the rows are the steps of one curve"),
        (",n_seen,a,b\n0,10,0.5,0.6\n1,20,0.7,0.8\n", "the steps of one curve"),
        ("dataset,epoch,a,b\nx,1,0.5,0.6\nx,2,0.7,0.8\n", "the steps of one curve"),
        (",a,b\n100,0.5,0.6\n200,0.7,0.8\n300,0.7,0.8\n", "the steps of one curve"),
        ("method,epoch 1,epoch 2\na,0.5,0.6\nb,0.7,0.8\n", "the steps of one curve"),
        (",a,b,step\n0,0.5,0.6,1\n1,0.7,0.8,2\n", "the steps of one curve"),
        ("when,Step,a,b\nMon,1,0.5,0.6\nTue,2,0.7,0.8\n", "`Step` looks like the steps of a curve"),
        (MOA_CURVE, "the steps of one curve"),
        ("fold,a,b\n1,0.5,0.6\n2,0.7,0.8\n", "repeated runs on one dataset"),
        ("a,b,c\n70,80,90\n", "the numbers under `a` may be scores"),
        (",x,y\nHT,0.5,0.6\nNaiveBayes,0.7,0.8\n", "say --transpose if they are methods"),
        ("Method,HT,NB\nelec,0.5,0.6\npoker,0.7,0.8\n", "--keep Method if they are datasets"),
        ("model,acc,f1\na,0.5,0.6\nb,0.7,0.8\n", "`acc` looks like a metric of its own"),
        ("dataset,a,b\nx,0.5,0.6\nTime (s),7,8\n", "line 3, `Time (s)`, looks like a metric"),
        ("dataset,a,b,Mean\nx,1,2,9\n", "leave it out with --ignore, or say --keep Mean"),
        ("dataset,a,b\nx,0.7,80\n", "`a` looks like fractions and `b` like percentages"),
        ("dataset,a,b\nx,0.7,0.8\ny,70,80\n", "`x` looks like fractions"),
        ("dataset,N,a,b\nx,4500,0.7,0.8\n", "`N` looks like counts"),
        ("dataset,method,metric,value\nx,a,f1,1\nx,a,time,2\n", "--metric; choose from f1, time"),
        ("dataset,method,f1,auc\nx,a,1,2\n", "--metric; choose from f1, auc"),
        ("dataset,method,seed,f1\nx,a,1,2\nx,a,1,3\n", "line 3, column `seed`: an earlier row"),
    ] {
        rank(table, &[]).exits_with(2).says(message);
    }
}

#[test]
fn what_is_left_out_is_named_and_can_be_kept() {
    for (table, name, list) in [
        ("dataset,a,b,Mean\nx,1,2,1.5\n", "Mean", "methods"),
        ("dataset,a,b,Features\nx,1,2,7\n", "Features", "methods"),
        ("dataset,a,b\nx,1,2\nAverage,1,2\n", "Average", "datasets"),
    ] {
        let has_it = |ran: Ran| ran.json()[list].as_array().unwrap().contains(&json!(name));
        assert!(!has_it(rank(table, &["--json"]).says("is left out").says(name)));
        assert!(has_it(rank(table, &["--json", "--keep", name])));
    }
    for table in [PLAIN, ",Random,Batch,MAP\n0,0.5,0.6,0.7\n1,0.5,0.7,0.6\n"] {
        assert_eq!(rank(table, &[]).succeeds().stderr, "");
    }
}

#[test]
fn datasets_that_are_named_as_copies_count_once_as_their_mean() {
    let copies = "dataset,a,b,c\nx,70,60,50\nx (seed=2),71,61,51\ny_fold1,81.5,61.5,62.5\n\
                  y_fold2,61.5,61.5,62.5\n";
    let [found, expected] = [copies, PLAIN].map(|table| rank(table, &["--json"]).json());
    for key in ["mean_scores", "mean_ranks", "friedman", "pairs"] {
        assert_eq!(found[key], expected[key], "{key}");
    }
    assert_eq!(found["copies"], json!([["x", "x (seed=2)"], ["y_fold1", "y_fold2"]]));
    assert_eq!(rank(copies, &["--json", "--keep", "x"]).json()["copies"][0][0], "y_fold1");
    let distinct = PLAIN.replace("x,", "sea1,").replace("y,", "sea2,");
    assert_eq!(rank(&distinct, &["--json"]).json()["copies"], json!([]));
}

/// A table of learning curves, in which `slow` starts behind `quick` and ends ahead, but has the
/// lower mean.
fn curves(header: &str) -> String {
    let rows = |data| {
        format!(
            "{data},slow,100,0.9\n{data},slow,90,0.3\n{data},quick,90,0.7\n{data},quick,100,0.8\n"
        )
    };
    format!("{header}\n{}{}", rows("x"), rows("y"))
}

#[test]
fn the_usual_names_of_datasets_and_methods_are_known_and_others_can_be_given() {
    let table = |names: &str| format!("{names},score\nx,a,2\nx,b,1\ny,a,4\ny,b,3\n");
    let expected = json!({"a": 1.0, "b": 2.0});
    for names in
        ["task,model", "dataset_name,classifier_name", "task.id,learner_id", "Data Set,Algorithm"]
    {
        assert_eq!(mean_ranks(&table(names), &[]), expected, "{names}");
    }
    let flags = ["--dataset-column", "site", "--method-column", "rule"];
    assert_eq!(mean_ranks(&table("site,rule"), &flags), expected);
    assert_eq!(mean_ranks(&table("site,model"), &flags[..2]), expected);
    rank(&table("site,rule"), &[]).exits_with(2).says("--dataset-column and --method-column");
    rank(&table("site,rule"), &flags[..2]).exits_with(2).says("--method-column");
    rank(&table("sites,rule"), &flags).exits_with(2).says("did you mean `sites`?");
    assert_eq!(mean_ranks("task,model,b\nx,2,1\ny,2,1\n", &[]), json!({"model": 1.0, "b": 2.0}));
}

#[test]
fn the_last_step_of_a_curve_is_ranked_and_never_its_mean_unasked() {
    let (last, mean) = (json!({"slow": 1.0, "quick": 2.0}), json!({"slow": 2.0, "quick": 1.0}));
    let table = |step: &str| curves(&format!("dataset,method,{step},score"));
    for step in ["step", "Epoch", "n_samples", "learning evaluation instances"] {
        assert_eq!(mean_ranks(&table(step), &[]), last, "{step}");
        rank(&table(step), &[]).says(&format!("last `{step}` is ranked"));
        assert_eq!(mean_ranks(&table(step), &["--ignore", step]), mean, "{step}");
    }
    rank(&table("seen"), &["--metric", "score"]).exits_with(2).says("`seen`").says("--ignore");
    let trials = |step| {
        let rows =
            |trial| table(step).split_once('\n').unwrap().1.replace('\n', &format!(",{trial}\n"));
        format!("dataset,method,{step},accuracy,trial\n{}{}", rows(1), rows(2))
    };
    assert_eq!(mean_ranks(&trials("step"), &[]), last);
    rank(&trials("seen"), &[]).exits_with(2).says("`seen`");
    assert_eq!(mean_ranks(&table("random_state"), &["--metric", "score"]), mean);
    let unfinished = table("step").replace("y,quick,100", "y,quick,95");
    rank(&unfinished, &[]).exits_with(2).says("on `y` end at different");
    assert_eq!(mean_ranks(&unfinished, &["--keep", "step"]), last);
    let parts = table("split").replace(",100,", ",test,").replace(",90,", ",train,");
    rank(&parts, &[]).exits_with(2).says("a row for each `split`");
}

#[test]
fn missing_scores_are_shown_and_named() {
    let table = format!("{PLAIN}z,1,failed,NA\n");
    rank(&table, &[]).prints("z 1.0 failed absent").prints("z is left out of the ranking");
    assert_eq!(mean_ranks(&table, &[]), mean_ranks(PLAIN, &[]));
    rank("dataset,method,seed,f1\nx,a,1,5\nx,a,2,7\nx,b,1,4\n", &[])
        .prints("6.00 ± 1.41 (1) 4† (2)")
        .prints("b on x (1 of 2)");
}

#[test]
fn the_documents_can_be_written_but_not_over_an_experiments() {
    let sandbox = Sandbox::new();
    sandbox.write("iv.csv", TABLE_IV);
    sandbox.smile(&["rank", "iv.csv", "--out", "out"]).succeeds();
    assert!(sandbox.read("out/figures/critical-difference-score.svg").contains("CD = 3.08"));
    assert!(
        sandbox
            .read("out/tables/score.tex")
            .contains(r"abrupt & \textbf{70.8882} (1) & 64.3033 (2)")
    );
    sandbox.write("out/runs.parquet", "PAR1 cut off");
    sandbox.smile(&["rank", "iv.csv", "--out", "out"]).exits_with(2).says("holds an experiment");
    sandbox.smile(&["rank", "out/runs.parquet"]).exits_with(2).says("cannot be read");
}

#[test]
#[ignore = "needs the reference tables beside SMILE_DATA_DIR"]
fn both_published_tables_match_the_reference_to_six_digits() {
    let folder = data_dir().join("../reference");
    let reference = std::fs::read_to_string(folder.join("paper-statistics.json")).unwrap();
    let reference: Value = serde_json::from_str(&reference).unwrap();
    for name in ["paper-table3.csv", "paper-table4.csv"] {
        let (expected, table) =
            (&reference[name], std::fs::read_to_string(folder.join(name)).unwrap());
        let found = rank(&table, &["--json"]).succeeds().json();
        for group in ["mean_ranks", "friedman", "iman_davenport"] {
            for (key, value) in expected[group].as_object().unwrap() {
                assert_six_digits(&found[group][key], value);
            }
        }
        assert_six_digits(&found["nemenyi_cd"], &expected["nemenyi_cd"]);
        for test in ["nemenyi", "wilcoxon"] {
            for (other, p) in expected[format!("{test}_p_against_SMiLE_GA")].as_object().unwrap() {
                let mut pairs = found["pairs"].as_array().unwrap().iter();
                let pair = pairs
                    .find(|pair| pair["method_a"] == "SMiLE_GA" && pair["method_b"] == **other);
                assert_six_digits(&pair.unwrap()[test]["p"], p);
            }
        }
    }
}

#[test]
#[ignore = "needs Python with SciPy, pandas and pyarrow"]
fn random_tables_in_csv_and_parquet_agree_with_scipy() {
    let sandbox = Sandbox::new();
    let mut python = sandbox.program("python3");
    python.arg(repository("tests/cli/check_statistics.py")).arg(env!("CARGO_BIN_EXE_smile"));
    Ran::of(&mut python).succeeds().prints("7 tables agree");
}

#[test]
#[ignore = "needs pdflatex"]
fn latex_compiles_whatever_the_names_and_however_large_the_table() {
    let symbols: Vec<char> = ('\u{1}'..='\u{3d0}').chain("–—“”†≤→中🙂".chars()).collect();
    let mut names: Vec<String> =
        symbols.chunks(16).map(|chunk| format!("m{}m", String::from_iter(chunk))).collect();
    names.extend(["[x]", "*", "(y)", "R&D_5%", "\\input{missing}", "^^5c"].map(str::to_owned));
    let quoted: Vec<String> =
        names.iter().map(|name| format!("\"{}\"", name.replace('"', "\"\""))).collect();
    let mut table = format!("dataset,{}\n", quoted.join(","));
    for (at, name) in quoted.iter().rev().take(8).enumerate() {
        let scores = Vec::from_iter(
            (0..names.len()).map(|m| format!("{}", (m * (at + 3) % 17) as f64 - 4.5)),
        );
        table += &format!("{name},{}\n", scores.join(","));
    }
    let sandbox = Sandbox::new();
    sandbox.write("scores.csv", table);
    sandbox.smile(&["rank", "scores.csv", "--out", "."]).succeeds();
    for packages in ["booktabs", "booktabs,graphicx"] {
        let body = r"\begin{document}\input{tables/score}\clearpage\input{tables/score-tests}\end{document}";
        sandbox.write(
            "paper.tex",
            format!("\\documentclass{{article}}\\usepackage{{{packages}}}{body}"),
        );
        Ran::of(sandbox.program("pdflatex").args([
            "-halt-on-error",
            "-interaction=nonstopmode",
            "paper",
        ]))
        .succeeds();
    }
    let log =
        String::from_utf8_lossy(&std::fs::read(sandbox.path("paper.log")).unwrap()).into_owned();
    assert!(!log.contains("Overfull") && !log.contains("too large"), "{log}");
}
