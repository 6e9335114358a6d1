//! What a report must say, and how its tables and figures fit into a paper.

use crate::support::{Ran, Sandbox, data_dir, experiment, repository};

#[test]
fn every_form_of_the_report_states_the_protocol_and_what_was_left_out() {
    let sandbox = Sandbox::new();
    let text = experiment(
        "delay = 17\nwarm_up = 40",
        &["sea(rows=300, noise=0.23)", "airlines"],
        &["nb", "ht"],
    ) + "[[datasets]]\nsource = 'sine(rows=300)'\nlabelled = 0.07\nshuffle = 5\nscale = 'minmax'\n"
        + "[[tables]]\nname = 'Table IV'\nmethods = ['nb', 'ht']\n";
    let printed = sandbox.run("out", text, &["--skip-missing"]).succeeds().stdout;
    let files = ["report.html", "summary.md", "tables/protocol.tex"].into_iter();
    for form in files.map(|file| sandbox.read(&format!("out/{file}"))).chain([printed]) {
        let metadata = [
            "Labels arrive with a delay of 17 rows.",
            "Only 7% of the rows are labelled on sine.",
            "A warm-up of 40 rows",
            "shuffled with the seed 5 on sine.",
            "(minmax) on sine.",
            "noise=0.23",
            "the data is missing: airlines.",
        ];
        metadata
            .iter()
            .for_each(|fact| assert!(form.replace('\\', "").contains(fact), "{fact}\n{form}"));
    }
    for name in ["accuracy-table-iv", "accuracy-table-iv-tests", "metrics"] {
        let latex = sandbox.read(&format!("out/tables/{name}.tex"));
        let caption = latex.lines().find(|line| line.starts_with(r"\caption")).unwrap();
        assert!(!caption.contains(". ") && !caption.contains("Table IV"), "{caption}");
        assert!(caption.contains("delayed by 17 rows, partly labelled on some datasets"));
        assert!(latex.contains("the data is missing: airlines."), "{latex}");
    }
}

#[test]
fn the_command_prints_a_shaped_table_and_leaves_the_report_alone() {
    let sandbox = Sandbox::new();
    let streams = ["sea(rows=200)", "sine(rows=200)"];
    let bag = "ob(size=2, base=nb)";
    sandbox.run("all", experiment("seeds = [1, 2]", &streams, &["nb", "ht", bag]), &[]).succeeds();
    sandbox.run("two", experiment("seeds = [1, 2]", &streams, &[bag, "nb"]), &[]).succeeds();
    let before = sandbox.read("all/tables/accuracy.tex");
    let printed = |args: &[&str]| sandbox.smile(args).succeeds().stdout;
    let body = |latex: &str| {
        latex.split(r"\toprule").nth(1)?.split(r"\bottomrule").next().map(str::to_owned)
    };

    assert_eq!(printed(&["report", "all", "--latex"]), before);
    let expected = body(&sandbox.read("two/tables/accuracy.tex")).unwrap();
    for command in ["report", "rank"] {
        let chosen = printed(&[command, "all", "--methods", &format!("{bag}, nb")]);
        assert_eq!(body(&chosen).unwrap(), expected);
        assert!(chosen.contains("Left out of the ranks: ht."), "{chosen}");
    }
    let bare = printed(&["report", "all", "--caption", "5% more", "--no-ranks", "--no-deviations"]);
    assert!(
        bare.contains(r"\caption{5\% more}") && !bare.contains(r"\pm") && !bare.contains("(1)")
    );
    sandbox.smile(&["report", "all", "-m", "nb,hat"]).exits_with(2).says("no method `hat`");
    assert_eq!(sandbox.read("all/tables/accuracy.tex"), before);
}

#[test]
fn the_post_hoc_test_is_the_experiments_unless_the_command_names_another() {
    let sandbox = Sandbox::new();
    let streams = ["sea(rows=200)", "sine(rows=200)"];
    let text = experiment("post_hoc = 'Wilcoxon'", &streams, &["nb", "majority", "no_change"]);
    sandbox.run("out", text, &[]).succeeds();
    let diagram = || sandbox.read("out/figures/critical-difference-accuracy.svg");
    assert!(diagram().contains("Wilcoxon-Holm") && !diagram().contains("CD = "));
    assert!(sandbox.read("out/tables/protocol.tex").contains("Wilcoxon's signed-rank test"));
    sandbox.smile(&["report", "out", "--post-hoc", "nemenyi"]).succeeds();
    assert!(diagram().contains("CD = ") && !diagram().contains("Wilcoxon"));
    sandbox
        .smile(&["report", "out", "--post-hoc", "holm"])
        .exits_with(2)
        .says("nemenyi or wilcoxon");
}

#[test]
fn copies_of_one_stream_count_once_as_their_mean_and_other_streams_do_not() {
    let sandbox = Sandbox::new();
    let row = |at: usize| format!("{},{},{}\n", at * at % 17, at % 5, at * at % 17 / 9);
    let table = |rows: &mut dyn Iterator<Item = usize>| {
        format!("u,v,class\n{}", String::from_iter(rows.map(row)))
    };
    sandbox.write("whole.csv", table(&mut (0..200)));
    sandbox.write("extract.csv", table(&mut (0..70)));
    sandbox.write("reversed.csv", table(&mut (0..200).rev()));
    sandbox.write("other.csv", table(&mut (303..503)));
    let groups = [
        &["'sea(rows=99)'", "'sea(rows=150, seed=2)'", "'sea(rows=99)', shuffle = 1, delay = 5"][..],
        &[
            "'whole.csv'",
            "'whole.csv', limit = 20, scale = 'minmax'",
            "'extract.csv'",
            "'reversed.csv'",
        ],
        &["'other.csv'"],
        &["'whole.csv', target = 'v', ignore = ['class']"],
        &["'sea(rows=99, noise=0.3)'"],
        &["'sea(rows=99, functions=[1, 2, 3, 1])'"],
    ];
    let mut datasets = "datasets = [".to_owned();
    for (group, sources) in groups.iter().enumerate() {
        for (copy, source) in sources.iter().enumerate() {
            datasets += &format!("{{ name = 'g{group}{copy}', source = {source} }},");
        }
    }
    let text = experiment(&(datasets + "]"), &[], &["nb", "no_change", "majority"]);
    sandbox.run("out", text, &[]).succeeds().prints("among 3 methods on 6 datasets").prints("g13");
    for file in ["report.html", "summary.md", "tables/accuracy.tex", "tables/metrics.tex"] {
        assert!(sandbox.read(&format!("out/{file}")).contains("(g00, g01 and g02)"), "{file}");
    }

    // The same tests must come from a table of each group's means.
    let runs = sandbox.table("out/runs.parquet");
    let mut means = "dataset,nb,no_change,majority".to_owned();
    for (group, sources) in groups.iter().enumerate() {
        means += &format!("\ng{group}");
        let own =
            runs.iter().filter(|it| it["dataset"].as_str().unwrap()[1..2] == group.to_string());
        for method in ["nb", "no_change", "majority"] {
            let scores = own.clone().filter(|run| run["method"] == method);
            let sum: f64 = scores.map(|run| run["accuracy"].as_f64().unwrap()).sum();
            means += &format!(",{}", sum / sources.len() as f64);
        }
    }
    sandbox.write("means.csv", means);
    std::fs::copy(sandbox.path("out/runs.parquet"), sandbox.path("alone.parquet")).unwrap();
    let ranked = |table| sandbox.smile(&["rank", table, "--json"]).succeeds().json();
    let expected = ranked("means.csv");
    for table in ["out", "alone.parquet", "out/tables/accuracy.csv"] {
        assert_eq!(ranked(table)["pairs"], expected["pairs"], "{table}");
    }
    assert_eq!(sandbox.table("out/tests.parquet")[0]["p"], expected["friedman"]["p"]);
    assert_eq!(sandbox.table("out/ranks.parquet")[0]["datasets"], 6);
}

#[test]
fn the_readers_warnings_reach_every_form_of_the_report_without_private_texts() {
    let sandbox = Sandbox::new();
    let row = |at: usize| format!("{},{}\n", ["Tamarisk", "tamarisk", "dune"][at % 3], at % 2);
    sandbox
        .write("traps.csv", format!("site,class\n{}oak,\n", String::from_iter((0..40).map(row))));
    let printed =
        sandbox.run("out", experiment("", &["traps.csv"], &["nb"]), &[]).succeeds().stdout;
    let merged = sandbox.smile(&["merge", "out", "--out", "merged"]).succeeds().stdout;
    let files = ["manifest.json", "report.html", "summary.md", "tables/accuracy.tex"];
    let forms = files.map(|file| sandbox.read(&format!("out/{file}")));
    for form in forms.into_iter().chain([printed, merged]) {
        assert!(form.contains("spellings are merged") && !form.contains("amarisk"), "{form}");
    }
}

/// Prints the size in points of the smallest letter or digit, and then all the text.
const SMALLEST_TEXT: &str = "from pdfminer.high_level import extract_pages
from pdfminer.layout import LTChar
def letters(box):
    return [box] if isinstance(box, LTChar) else [l for part in getattr(box, '_objs', []) for l in letters(part)]
found = [letter for page in extract_pages('paper.pdf') for letter in letters(page)]
size = lambda l: l.height if l.upright else l.width
print(min(size(letter) for letter in found if letter.get_text().isalnum()))
print(''.join(letter.get_text() for letter in found))";

#[test]
#[ignore = "needs the real streams, pdflatex, and Python with pdfminer.six"]
fn the_shipped_example_fills_a_two_column_paper_with_no_text_under_7_points() {
    let sandbox = Sandbox::new();
    let text = std::fs::read_to_string(repository("experiments/imbalanced.toml")).unwrap();
    let text = text.replace("seeds = [1, 2, 3, 4, 5]", "seeds = [1, 2]");
    sandbox.run("out", text, &["--data-dir", data_dir().to_str().unwrap()]).succeeds();
    let mut body = String::new();
    for file in [sandbox.files("out/tables"), sandbox.files("out/figures")].concat() {
        body += &match file.extension().unwrap().to_str().unwrap() {
            "tex" => format!("\\input{{{}}}\\clearpage\n", file.display()),
            "pdf" => format!(
                "\\noindent\\includegraphics[width=\\columnwidth]{{{}}}\\par\n",
                file.display()
            ),
            _ => continue,
        };
    }
    let head = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}";
    sandbox.write("paper.tex", format!("{head}\\begin{{document}}\n{body}\\end{{document}}"));
    let log =
        Ran::of(sandbox.program("pdflatex").args(["-halt-on-error", "paper"])).succeeds().stdout;
    assert!(!log.contains("too large") && !log.contains("pdfTeX warning"), "{log}");
    let printed = sandbox.python(SMALLEST_TEXT);
    let (smallest, text) = printed.split_once('\n').unwrap();
    assert!(smallest.parse::<f64>().unwrap() >= 7.0, "{smallest}");
    assert!(["CD = ", "Predicted class", "G-mean (%)"].iter().all(|words| text.contains(words)));
}
