//! Fits a table to the floats of a two-column paper. A float never holds more than one table.

use std::iter;

use super::Captioned;
use crate::config::Width;
use crate::report::layout::{DisplayTable, Entry, GUTTER, Wrapping};

/// The lines of a table that fit on a page, beside its rules and a caption of one line.
const PAGE_LINES: usize = 47;

/// A kind of float, and the room in it.
pub(super) struct Room {
    pub environment: &'static str,
    /// The width, in digits, of the widest table that shrinks into the float with its text at 7
    /// points or more.
    digits: usize,
    /// The ways to wrap a table's names, from the loosest to the tightest.
    wrappings: [Wrapping; 3],
}

const fn wrapping(names: usize, headings: usize) -> Wrapping {
    Wrapping { names, headings }
}

const COLUMN: Room = Room {
    environment: "table",
    digits: 61,
    wrappings: [wrapping(50, 50), wrapping(20, 20), wrapping(20, 12)],
};
const PAGE: Room = Room {
    environment: "table*",
    digits: 125,
    wrappings: [wrapping(50, 50), wrapping(50, 20), wrapping(30, 12)],
};

impl Room {
    /// The table as it is or turned, and with the least wrapping, if it fits in any of those ways.
    fn fit(&self, table: &DisplayTable) -> Option<DisplayTable> {
        let ways = Vec::from_iter(iter::once(table.clone()).chain(table.transposed()));
        let mut wrapped =
            self.wrappings.iter().flat_map(|&limits| ways.iter().map(move |it| it.wrapped(limits)));
        wrapped.find(|table| printed_width(table) <= self.digits as f64)
    }

    /// The lines of a table that a caption or a note takes up.
    pub(super) fn lines_for(&self, text: &str) -> usize {
        // A caption is set larger than its table.
        (3 * text.len()).div_ceil(2 * self.digits)
    }
}

/// The width of a table in LaTeX's default font, in digits. Other usual fonts are narrower.
fn printed_width(table: &DisplayTable) -> f64 {
    let text_width = |text: &str| text.chars().map(advance).sum::<f64>();
    let entry_width = |entry: &Entry| {
        let widest = entry.text.lines().map(text_width).fold(0.0, f64::max);
        widest * if entry.bold { 1.15 } else { 1.0 } + text_width(&entry.suffix)
    };
    let columns = table.columns().into_iter().enumerate().map(|(at, column)| {
        let entries = table.rows.iter().map(|row| &row[at]);
        entries.map(|entry| column.indent(entry) as f64 + entry_width(entry)).fold(0.0, f64::max)
    });
    columns.map(|width| width + GUTTER as f64).sum()
}

/// Roughly how many digits wide a character is.
fn advance(symbol: char) -> f64 {
    match symbol {
        '.' | ',' | ':' | 'i' | 'l' | 'j' | 'f' => 0.6,
        ' ' | '-' => 0.67,
        '(' | ')' | 'r' | 's' | 't' => 0.8,
        '0'..='9' | '_' => 1.0,
        'm' | 'w' | '%' => 1.7,
        'a'..='z' => 1.07,
        _ => 1.55,
    }
}

/// A table in the form in which it is printed.
pub(super) struct Fitted<'a> {
    pub room: &'static Room,
    /// The caption that describes this form's cells.
    pub caption: &'a str,
    /// The table, or its parts if no form is narrow enough.
    panels: Vec<DisplayTable>,
}

impl<'a> Fitted<'a> {
    /// Tries in turn to turn the table, to span both columns, and to drop detail from its cells. A
    /// table that is still too wide keeps its detail, and is split.
    pub(super) fn new(captioned: &'a Captioned, width: Width) -> Self {
        let Captioned { caption, table, leaner, .. } = captioned;
        let in_column = (width == Width::Column).then_some((&COLUMN, caption, table));
        let leaner = leaner.iter().map(|(caption, table)| (&PAGE, caption, table));
        let mut attempts = in_column.into_iter().chain([(&PAGE, caption, table)]).chain(leaner);
        let fitted = attempts.find_map(|(room, caption, table)| {
            Some(Self { room, caption, panels: vec![room.fit(table)?] })
        });
        fitted.unwrap_or_else(|| {
            let [.., tightest] = PAGE.wrappings;
            let panels = table.panels(PAGE.digits, |table| table.wrapped(tightest));
            Self { room: &PAGE, caption, panels }
        })
    }

    /// The table of each float. The first float also has so many lines of text.
    pub(super) fn floats(&self, text_lines: usize) -> Vec<DisplayTable> {
        let mut floats = Vec::new();
        for panel in &self.panels {
            let taken = if floats.is_empty() { text_lines } else { 0 };
            floats.extend(panel.pages(PAGE_LINES.saturating_sub(taken), PAGE_LINES));
        }
        floats
    }
}
