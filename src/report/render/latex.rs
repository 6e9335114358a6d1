//! Renders tables and paragraphs for pdfLaTeX. They need only the booktabs package.

use super::Captioned;
use super::floats::Fitted;
use super::tex_text::escape;
use crate::config::Width;
use crate::report::layout::{Column, DisplayTable, Entry};

const PREAMBLE: &str = r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to the page.
\providecommand{\smilefit}[1]{\ifdefined\resizebox
  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\else#1\fi}
\providecommand{\smilenote}[1]{\par\smallskip\sbox0{#1}%
  \ifdim\wd0<\linewidth\usebox0\else\parbox{\linewidth}{#1}\fi}
";

/// The notes below a table end before this many characters.
const MAX_NOTES: usize = 800;

/// Renders a table as a float, or as several if it is too large for one page.
pub(in crate::report) fn render(label: &str, captioned: &Captioned, width: Width) -> String {
    let fitted = Fitted::new(captioned, width);
    let (caption, notes) = (caption(captioned, fitted.caption), notes(captioned));
    let text_lines = fitted.room.lines_for(&caption) + fitted.room.lines_for(&notes);
    let environment = fitted.room.environment;
    let mut latex = PREAMBLE.to_owned();
    for (at, table) in fitted.floats(text_lines).iter().enumerate() {
        let caption = match at {
            0 => format!("\\caption{{{}}}\n\\label{{tab:{label}}}", escape(&caption)),
            _ => format!("\\caption{{Continued from Table~\\ref{{tab:{label}}}.}}"),
        };
        latex += &format!(
            "\\begin{{{environment}}}[tp]\n\\centering\n{caption}\n\\smallskip\n\
             \\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n\\smilefit{{%\n{}}}\n",
            tabular(table),
        );
        if at == 0 && !notes.is_empty() {
            latex += &format!("\\smilenote{{{}}}\n", escape(&notes));
        }
        latex += &format!("\\end{{{environment}}}\n");
    }
    latex
}

/// One sentence: the title, what the cells hold, and the gist of the protocol.
fn caption(Captioned { title, protocol, .. }: &Captioned, cells: &str) -> String {
    let sentence = match &protocol.gist {
        Some(gist) => format!("{} ({gist}).", cells.trim_end_matches('.')),
        None => cells.to_owned(),
    };
    if title.is_empty() || is_table_number(title) {
        sentence
    } else {
        format!("{title} — {sentence}")
    }
}

/// How to read the table and what it leaves out, as far as that fits below it.
fn notes(Captioned { legend, notes, protocol, .. }: &Captioned) -> String {
    let all = Vec::from_iter(legend.iter().chain(notes).chain(&protocol.notes));
    let mut kept: Vec<&str> = Vec::new();
    let mut used = 0;
    for sentence in &all {
        if used + sentence.len() < MAX_NOTES {
            used += sentence.len() + 1;
            kept.push(sentence);
        }
    }
    if kept.len() < all.len() {
        kept.push("Further notes are in the description of the protocol.");
    }
    kept.join(" ")
}

pub(in crate::report) struct Paragraph {
    /// What the paragraph is about. It becomes a comment.
    pub topic: &'static str,
    pub sentences: Vec<String>,
}

/// Renders the paragraphs that have sentences, with a line for each sentence.
pub(in crate::report) fn paragraphs(paragraphs: &[Paragraph]) -> String {
    let paragraph = |Paragraph { topic, sentences }: &Paragraph| {
        let lines = String::from_iter(sentences.iter().map(|sentence| escape(sentence) + "\n"));
        // Long specs would otherwise run into the margin of a narrow column.
        format!("% {topic}.\n\\begin{{sloppypar}}\n{lines}\\end{{sloppypar}}\n")
    };
    let filled = paragraphs.iter().filter(|one| !one.sentences.is_empty());
    Vec::from_iter(filled.map(paragraph)).join("\n")
}

/// Whether the title is only a number, such as `Table III`. LaTeX numbers the table itself.
fn is_table_number(title: &str) -> bool {
    let is_numeral = |symbol: char| symbol.is_ascii_digit() || "ivxl. ".contains(symbol);
    title.to_lowercase().strip_prefix("table ").is_some_and(|rest| rest.chars().all(is_numeral))
}

fn tabular(table: &DisplayTable) -> String {
    let columns = table.columns();
    let mut latex = format!("\\begin{{tabular}}{{{}}}\n\\toprule\n", "l".repeat(columns.len()));
    for (at, row) in table.rows.iter().enumerate() {
        if table.has_rule_above(at) {
            latex += "\\midrule\n";
        }
        let cells: Vec<String> = row.iter().zip(&columns).map(cell).collect();

        // A rule takes a following ( as an option of its own.
        let guard = if cells[0].starts_with('(') { "{}" } else { "" };
        latex += &format!("{guard}{} \\\\\n", cells.join(" & "));
    }
    latex + "\\bottomrule\n\\end{tabular}"
}

fn cell((entry, column): (&Entry, &Column)) -> String {
    let lines: Vec<String> = entry.text.lines().map(escape).collect();
    let mut text = match lines.len() {
        0 | 1 => lines.concat(),
        _ => format!(r"\begin{{tabular}}[t]{{@{{}}l@{{}}}}{}\end{{tabular}}", lines.join(r"\\")),
    };
    if entry.whole_digits.is_some() {
        text = text.replace('-', "$-$");
    }
    if entry.bold {
        text = format!("\\textbf{{{text}}}");
    }
    let indent = "0".repeat(column.indent(entry));
    let indent = if indent.is_empty() { indent } else { format!("\\phantom{{{indent}}}") };
    format!("{indent}{text}{}", escape(&entry.suffix))
}
