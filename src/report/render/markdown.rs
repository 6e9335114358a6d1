//! Renders a document as GitHub's Markdown.

use super::Block;
use crate::report::layout::{DisplayTable, Entry};
use crate::report::words::printable;

pub(in crate::report) fn render(blocks: &[Block]) -> String {
    let mut parts = Vec::new();
    for block in blocks {
        match block {
            Block::Heading(level, text) => {
                parts.push(format!("{} {}\n", "#".repeat(*level), escape(text)))
            }
            Block::Paragraph(text) => parts.push(paragraph(text)),
            Block::List(items) => parts.push(list(items)),
            Block::Table(table) => {
                parts.extend([
                    paragraph(&table.full_caption()),
                    grid(&table.for_page()),
                    list(&table.notes),
                ]);
            }
            Block::Figure(figure) => {
                parts.push(format!("![{}](figures/{}.svg)\n", escape(&figure.name), figure.name));
                parts.push(paragraph(&figure.caption));
            }
            Block::Fold { title, blocks, .. } => {
                parts.extend([format!("### {}\n", escape(title)), render(blocks)]);
            }
            Block::Definitions(terms) => {
                let line = |(term, line): &(String, String)| format!("{term}: {line}");
                parts.push(list(&terms.iter().map(line).collect::<Vec<_>>()));
            }
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn list(items: &[String]) -> String {
    items.iter().map(|item| format!("- {}", paragraph(item))).collect()
}

/// Escapes a paragraph. At its start, `-`, `+`, `=` and `1.` would begin a list or a heading.
fn paragraph(text: &str) -> String {
    let text = escape(text.trim_start());
    let rest = text.trim_start_matches(|symbol: char| symbol.is_ascii_digit());
    let marks: &[char] = if rest.len() == text.len() { &['-', '+', '='] } else { &['.', ')'] };
    let guard = if rest.starts_with(marks) { "\\" } else { "" };
    format!("{}{guard}{rest}\n", &text[..text.len() - rest.len()])
}

fn grid(table: &DisplayTable) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let mut lines: Vec<String> =
        table.rows.iter().map(|row| line(row.iter().map(cell).collect())).collect();
    lines.insert(1, line(vec![":--".to_owned(); table.rows[0].len()]));
    lines.concat()
}

fn cell(entry: &Entry) -> String {
    let mark = match entry {
        Entry { bold: true, .. } => "**",
        Entry { aside: true, .. } if !entry.text.is_empty() => "*",
        _ => "",
    };
    format!("{mark}{}{mark}{}", escape(&entry.text), entry.suffix)
}

fn escape(text: &str) -> String {
    let symbols: Vec<char> = printable(text).chars().collect();
    let is_letter = |at: usize| symbols.get(at).is_some_and(|symbol| symbol.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &symbol) in symbols.iter().enumerate() {
        match symbol {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            // An underscore inside a word starts no emphasis.
            '_' if is_letter(at.wrapping_sub(1)) && is_letter(at + 1) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '#' | '~' | '$' => {
                escaped.extend(['\\', symbol])
            }
            _ => escaped.push(symbol),
        }
    }
    escaped
}
