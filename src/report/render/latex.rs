//! Renders tables for pdfLaTeX. They need only the booktabs package.

use super::Captioned;
use crate::config::Width;
use crate::report::layout::{Column, DisplayTable, Entry};
use crate::report::words::printable;

/// The height of a float with its caption, in lines of a table.
const PAGE_LINES: usize = 52;
/// The height of the rules and space around one panel, in lines of a table.
const PANEL_LINES: usize = 3;

/// The widths, in characters, that keep a table on a two-column page at 7 points or more.
struct TableLimits {
    environment: &'static str,
    table: usize,
    /// A name that is longer than this is wrapped.
    name: usize,
}

impl From<Width> for TableLimits {
    fn from(width: Width) -> Self {
        match width {
            Width::Column => Self { environment: "table", table: 56, name: 20 },
            Width::Page => Self { environment: "table*", table: 125, name: 50 },
        }
    }
}

const PREAMBLE: &str = r"% Needs \usepackage{booktabs}. With graphicx too, a wide table shrinks to the page.
\providecommand{\smilefit}[1]{\ifdefined\resizebox
  \resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}\else#1\fi}
";

const GREEK: &str = r"α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota κ\kappa
    λ\lambda μ\mu ν\nu ξ\xi π\pi ρ\rho σ\sigma τ\tau υ\upsilon φ\varphi χ\chi ψ\psi ω\omega Γ\Gamma
    Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega";
const SIGNS: &str = r"±\pm ×\times †^\dagger ≤\le ≥\ge →\to −- ²^2 ³^3 °^\circ µ\mu << >> ||";
/// The Latin letters that LaTeX's default font encoding lacks.
const NEEDS_T1: &str = "ÐðÞþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

/// Renders a table as a float, or as several if it is too large for one page.
pub(in crate::report) fn render(label: &str, captioned: &Captioned, width: Width) -> String {
    let limits @ TableLimits { environment, .. } = width.into();
    let panels = captioned.table.wrapped(limits.name).panels(limits.table);
    let caption = caption_text(captioned);
    // A caption is set larger than its table.
    let caption_lines = (3 * caption.len()).div_ceil(2 * limits.table);
    let mut latex = PREAMBLE.to_owned();
    for (at, panels) in floats(&panels, caption_lines).iter().enumerate() {
        let caption = match at {
            0 => format!("{caption}}}\n\\label{{tab:{label}"),
            _ => format!("Continued from Table~\\ref{{tab:{label}}}."),
        };
        let fitted = panels.iter().map(|panel| format!("\\smilefit{{%\n{}}}\n", tabular(panel)));
        latex += &format!(
            "\\begin{{{environment}}}[tp]\n\\centering\n\\caption{{{caption}}}\n\\smallskip\n\
             \\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n{}\\end{{{environment}}}\n",
            Vec::from_iter(fitted).join("\\par\\medskip\n"),
        );
    }
    latex
}

/// Stacks the panels into as few floats as possible, each of which fits on a page.
fn floats(panels: &[DisplayTable], caption_lines: usize) -> Vec<Vec<DisplayTable>> {
    let whole = PAGE_LINES - 2;
    let mut floats = Vec::<Vec<_>>::new();
    let mut free = PAGE_LINES.saturating_sub(caption_lines);
    for panel in panels {
        let first = if floats.is_empty() { free } else { whole };
        for page in panel.pages(first.saturating_sub(PANEL_LINES), whole - PANEL_LINES) {
            let needed = page.height() + PANEL_LINES;
            match floats.last_mut() {
                Some(float) if needed <= free => float.push(page),
                Some(_) => {
                    floats.push(vec![page]);
                    free = whole;
                }
                None => floats.push(vec![page]),
            }
            free = free.saturating_sub(needed);
        }
    }
    floats
}

/// Joins the caption, the protocol and the notes, up to a limit. TeX first sets a caption as one
/// line, and a line has a maximum length.
fn caption_text(captioned: &Captioned) -> String {
    const MAX_CHARACTERS: usize = 1400;
    let Captioned { title, caption, notes, protocol, .. } = captioned;
    let mut text =
        if is_table_number(title) { caption.clone() } else { captioned.titled_caption() };
    // The protocol and the notes take turns, so that neither can crowd out the other.
    let mut used = text.len();
    let mut kept = [Vec::new(), Vec::new()];
    for at in 0..protocol.len().max(notes.len()) {
        for (sentences, kept) in [protocol, notes].into_iter().zip(&mut kept) {
            if let Some(sentence) = sentences.get(at)
                && used + sentence.len() < MAX_CHARACTERS
            {
                used += sentence.len() + 1;
                kept.push(sentence);
            }
        }
    }
    let kept = kept.concat();
    text.extend(kept.iter().map(|sentence| format!(" {sentence}")));
    let is_whole = kept.len() == protocol.len() + notes.len();
    escape(&text)
        + if is_whole { "" } else { " The report has the rest of the protocol and the omissions." }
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

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for symbol in printable(text).chars() {
        match symbol {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', symbol]),
            '\\' => escaped += r"\textbackslash{}",
            '~' => escaped += r"\textasciitilde{}",
            '^' => escaped += r"\textasciicircum{}",
            '"' => escaped += r"\texttt{\char34}",
            '`' => escaped += r"\textasciigrave{}",
            // After the line break \\, LaTeX would read these characters as its options.
            '[' | '*' => escaped.extend(['{', symbol, '}']),
            '-' | '\'' if escaped.ends_with(symbol) => escaped.extend(['{', '}', symbol]),
            _ => escaped += &letter(symbol),
        }
    }
    escaped
}

/// A character that pdfLaTeX cannot set is named by its code point, so that the file compiles.
fn letter(symbol: char) -> String {
    let mut maths = GREEK.split_whitespace().chain(SIGNS.split_whitespace());
    match (maths.find_map(|pair| pair.strip_prefix(symbol)), symbol) {
        (Some(command), _) => format!("${command}$"),
        (_, ' '..='~' | 'À'..='ſ' | '–' | '—' | '‘' | '’' | '“' | '”')
            if !NEEDS_T1.contains(symbol) =>
        {
            symbol.to_string()
        }
        _ => format!("{{[}}U+{:04X}]", u32::from(symbol)),
    }
}
