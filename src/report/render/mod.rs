//! Renders one document as HTML, LaTeX, Markdown or plain text. Each renderer escapes the
//! document's text, so that none of it becomes markup.

pub(super) mod html;
pub(super) mod latex;
pub(super) mod markdown;
pub(super) mod terminal;

use super::figure::Figure;
use super::layout::DisplayTable;

/// The width in characters of a table that fits across a browser's window.
const PAGE_WIDTH: usize = 140;

pub(super) enum Block {
    /// A heading and its level. Level 1 is the title.
    Heading(usize, String),
    Paragraph(String),
    List(Vec<String>),
    Table(Captioned),
    Figure(Figure),
    /// Terms, each with a line of code.
    Definitions(Vec<(String, String)>),
}

pub(super) struct Captioned {
    /// The name that the experiment gives the table, if any.
    pub title: String,
    pub caption: String,
    pub table: DisplayTable,
    pub notes: Vec<String>,
    /// The protocol's sentences, for a table that stands alone. A page states them once instead.
    pub protocol: Vec<String>,
}

impl Captioned {
    pub(super) fn new(caption: impl Into<String>, table: DisplayTable) -> Self {
        Self {
            title: String::new(),
            caption: caption.into(),
            table,
            notes: Vec::new(),
            protocol: Vec::new(),
        }
    }

    fn titled_caption(&self) -> String {
        let Self { title, caption, .. } = self;
        if title.is_empty() { caption.clone() } else { format!("{title}. {caption}") }
    }
}
