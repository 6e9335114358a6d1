//! Renders a document as plain text of a given width.

use unicode_width::UnicodeWidthStr;

use super::Block;
use crate::report::layout::{Column, DisplayTable, Entry, GUTTER};
use crate::report::words::printable;

/// Prose is hard to read in longer lines.
const MAX_PROSE: usize = 100;
/// A longer list is cut short, as the documents hold all of it.
const MAX_ITEMS: usize = 20;

pub(in crate::report) fn render(blocks: &[Block], width: usize) -> String {
    let prose = width.min(MAX_PROSE);
    let mut parts = Vec::new();
    for block in blocks {
        match block {
            Block::Heading(_, text) | Block::Paragraph(text) => parts.push(wrap(text, "", prose)),
            Block::List(items) => parts.push(list(items, prose)),
            Block::Table(captioned) => {
                parts.push(wrap(&captioned.full_caption(), "", prose));
                parts.extend(captioned.table.panels(width, |table| table).iter().map(panel));
                parts.push(list(&captioned.notes, prose));
            }
            Block::Figure(_) | Block::Definitions(_) | Block::Fold { .. } => {}
        }
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn list(items: &[String], width: usize) -> String {
    let more = (items.len() > MAX_ITEMS).then(|| format!("and {} more", items.len() - MAX_ITEMS));
    items.iter().take(MAX_ITEMS).chain(&more).map(|item| wrap(item, "- ", width)).collect()
}

fn wrap(text: &str, bullet: &str, width: usize) -> String {
    let mut wrapped = bullet.to_owned();
    let mut used = bullet.len();
    for word in printable(text).split(' ').filter(|word| !word.is_empty()) {
        if used > bullet.len() && used + 1 + word.width() > width {
            wrapped += &format!("\n{}", " ".repeat(bullet.len()));
            used = bullet.len();
        } else if used > bullet.len() {
            wrapped.push(' ');
            used += 1;
        }
        wrapped += word;
        used += word.width();
    }
    wrapped + "\n"
}

fn panel(table: &DisplayTable) -> String {
    let columns = table.columns();
    let rule = "─".repeat(table.width());
    let mut text = String::new();
    for (at, row) in table.rows.iter().enumerate() {
        if table.has_rule_above(at) {
            text += &format!("{rule}\n");
        }
        let entries: Vec<String> = row.iter().zip(&columns).map(padded).collect();
        text += entries.join(&" ".repeat(GUTTER)).trim_end();
        text.push('\n');
    }
    text
}

fn padded((entry, column): (&Entry, &Column)) -> String {
    let before = column.indent(entry);
    let after = column.width - before - entry.width();
    format!("{}{}{}{}", " ".repeat(before), entry.text, entry.suffix, " ".repeat(after))
}
