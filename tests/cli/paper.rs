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
    let tables = ["accuracy-table-iv", "accuracy-table-iv-tests", "metrics"]
        .map(|name| format!("tables/{name}.tex"));
    let files = ["report.html", "summary.md"].into_iter().chain(tables.iter().map(String::as_str));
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
    assert!(!sandbox.read("out/tables/accuracy-table-iv.tex").contains("Table IV"));
}

#[test]
fn copies_of_one_stream_are_named_unless_each_has_a_table_of_its_own() {
    let sandbox = Sandbox::new();
    let datasets = |other: &str| {
        format!(
            "datasets = [{{ name = 'a', source = 'sea(rows=99)' }}, {{ name = 'b', {other} }}]\n"
        )
    };
    let warns = |top: String| {
        let ran = sandbox.run("out", experiment(&top, &[], &["nb", "ht"]), &[]).succeeds();
        let said = [ran.stderr, ran.stdout, sandbox.read("out/report.html")];
        said.map(|text| text.contains("a and b differ only in a seed"))
    };
    for copy in
        ["'sea(rows=99, seed=2)'", "'sea(rows=99)', shuffle = 1", "'sea(rows=99)', delay = 5"]
    {
        assert_eq!(warns(datasets(&format!("source = {copy}"))), [true; 3], "{copy}");
    }
    sandbox.smile(&["rank", "out"]).succeeds().says("a and b differ only");
    assert_eq!(warns(datasets("source = 'sea(rows=99, noise=0.3)'")), [false; 3]);
    let apart = "tables = [{ name = 'A', datasets = ['a'] }, { name = 'B', datasets = ['b'] }]";
    // The page's table of every metric still ranks the whole grid.
    assert_eq!(warns(datasets("source = 'sea(rows=99)', delay = 5") + apart), [false, false, true]);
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
