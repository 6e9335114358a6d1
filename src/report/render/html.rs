//! Renders a document as one HTML page that needs no other file, no script and no network.

use super::Block;
use crate::report::figure::Figure;
use crate::report::layout::{Column, DisplayTable, Entry};
use crate::report::words::markup;

pub(in crate::report) fn render(title: &str, blocks: &[Block]) -> String {
    let body: String = blocks.iter().enumerate().map(|(at, block)| element(at, block)).collect();
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n{}</style>\n</head>\n\
         <body>\n<nav>{}</nav>\n<main>\n{body}</main>\n</body>\n</html>\n",
        markup(title),
        include_str!("style.css"),
        links(blocks),
    )
}

/// Renders an element for a notebook. Its style stays inside it, and MathJax leaves it alone.
pub(in crate::report) fn fragment(blocks: &[Block]) -> String {
    let element = |(at, block): (usize, &Block)| match block {
        Block::Figure(Figure { svg, caption, .. }) => {
            format!("<figure>\n{svg}<figcaption>{}</figcaption>\n</figure>\n", markup(caption))
        }
        _ => element(at, block),
    };
    format!(
        "<div class=\"smile-bench mathjax_ignore tex2jax_ignore\">\n<style>\n{}</style>\n{}</div>\n",
        include_str!("fragment.css"),
        blocks.iter().enumerate().map(element).collect::<String>(),
    )
}

fn links(blocks: &[Block]) -> String {
    let link = |(at, block): (usize, &Block)| match block {
        Block::Heading(2, text) => Some(format!("<a href=\"#s{at}\">{}</a>", markup(text))),
        _ => None,
    };
    blocks.iter().enumerate().filter_map(link).collect()
}

fn element(at: usize, block: &Block) -> String {
    match block {
        Block::Heading(level, text) => {
            format!("<h{level} id=\"s{at}\">{}</h{level}>\n", markup(text))
        }
        Block::Paragraph(text) => format!("<p>{}</p>\n", markup(text)),
        Block::List(items) => list(items),
        Block::Table(table) => format!(
            "<figure>\n<figcaption>{}</figcaption>\n<div class=\"scroll\">{}</div>\n{}</figure>\n",
            markup(&table.full_caption()),
            grid(&table.for_page()),
            list(&table.notes),
        ),
        Block::Figure(figure) => format!(
            "<figure>\n{}<figcaption>{} <code>figures/{}</code></figcaption>\n</figure>\n",
            figure.svg,
            markup(&figure.caption),
            figure.name,
        ),
        Block::Fold { title, is_open, blocks } => format!(
            "<details{}>\n<summary>{}</summary>\n{}</details>\n",
            if *is_open { " open" } else { "" },
            markup(title),
            blocks.iter().map(|block| element(at, block)).collect::<String>(),
        ),
        Block::Definitions(terms) => {
            let pair = |(term, line): &(String, String)| {
                format!("<dt>{}</dt><dd><code>{}</code></dd>\n", markup(term), markup(line))
            };
            format!("<dl>\n{}</dl>\n", terms.iter().map(pair).collect::<String>())
        }
    }
}

fn list(items: &[String]) -> String {
    let items: String = items.iter().map(|item| format!("<li>{}</li>\n", markup(item))).collect();
    if items.is_empty() { items } else { format!("<ul>\n{items}</ul>\n") }
}

fn grid(table: &DisplayTable) -> String {
    let columns = table.columns();
    let mut html = "<table>\n".to_owned();
    for (down, row) in table.rows.iter().enumerate() {
        html += if table.has_rule_above(down) { "<tr class=\"ruled\">" } else { "<tr>" };
        for (across, (entry, &column)) in row.iter().zip(&columns).enumerate() {
            html += &cell(if down == 0 || across == 0 { "th" } else { "td" }, entry, column);
        }
        html += "</tr>\n";
    }
    html + "</table>"
}

fn cell(tag: &str, entry: &Entry, column: Column) -> String {
    let class = if entry.aside { " class=\"aside\"" } else { "" };
    // A figure space is as wide as a digit.
    let indent = "\u{2007}".repeat(column.indent(entry));
    let text = markup(&entry.text);
    let text = if entry.bold { format!("<strong>{text}</strong>") } else { text };
    let suffix = if entry.suffix.is_empty() {
        String::new()
    } else {
        format!("<small>{}</small>", entry.suffix)
    };
    format!("<{tag}{class}>{indent}{text}{suffix}</{tag}>")
}
