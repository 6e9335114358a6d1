//! Renders one document as HTML, LaTeX, Markdown or plain text. Each renderer escapes the
//! document's text, so that none of it becomes markup.

mod floats;
pub(super) mod html;
pub(super) mod latex;
pub(super) mod markdown;
pub(super) mod terminal;
mod tex_text;

use super::figure::Figure;
use super::layout::DisplayTable;

/// The width in characters of a table that fits across a browser's window.
const PAGE_WIDTH: usize = 140;

pub(super) enum Block {
    /// A heading and its level. Level 1 is the title.
    Heading(usize, String),
    Paragraph(String),
    List(Vec<String>),
    Table(Box<Captioned>),
    Figure(Figure),
    /// Terms, each with a line of code.
    Definitions(Vec<(String, String)>),
    /// Blocks under a heading, which a browser can fold away.
    Fold {
        title: String,
        is_open: bool,
        blocks: Vec<Block>,
    },
}

impl From<Captioned> for Block {
    fn from(table: Captioned) -> Self {
        Self::Table(Box::new(table))
    }
}

pub(super) struct Captioned {
    /// The name that the experiment gives the table, if any.
    pub title: String,
    /// One sentence on what the cells hold.
    pub caption: String,
    /// Further sentences on how to read the cells.
    pub legend: Vec<String>,
    pub table: DisplayTable,
    /// The table with the best method first, which pages show in its place.
    pub by_rank: Option<DisplayTable>,
    /// The table with ever less detail in its cells, each time with its caption. LaTeX takes one of
    /// these if the table is too wide for a page.
    pub leaner: Vec<(String, DisplayTable)>,
    pub notes: Vec<String>,
    pub protocol: BriefProtocol,
}

/// What a table that stands alone says of the protocol. A page states the whole protocol once instead.
#[derive(Clone, Default)]
pub(super) struct BriefProtocol {
    /// A few words for the caption, such as `test-then-train, shuffled rows`.
    pub gist: Option<String>,
    /// The sentences on missing datasets and on doubts about the data.
    pub notes: Vec<String>,
}

impl Captioned {
    pub(super) fn new(caption: impl Into<String>, table: DisplayTable) -> Self {
        Self {
            title: String::new(),
            caption: caption.into(),
            legend: Vec::new(),
            table,
            by_rank: None,
            leaner: Vec::new(),
            notes: Vec::new(),
            protocol: BriefProtocol::default(),
        }
    }

    /// The title, the caption and the legend, as one paragraph.
    fn full_caption(&self) -> String {
        let title = (!self.title.is_empty()).then(|| format!("{}.", self.title));
        let sentences = title.iter().chain([&self.caption]).chain(&self.legend);
        Vec::from_iter(sentences.map(String::as_str)).join(" ")
    }

    /// The table as a page that can scroll shows it.
    fn for_page(&self) -> DisplayTable {
        self.by_rank.as_ref().unwrap_or(&self.table).narrowed(PAGE_WIDTH)
    }
}
