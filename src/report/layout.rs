//! A table of text, and how it is transposed and split to fit a page.

use std::iter;

use unicode_width::UnicodeWidthStr;

use super::words::{printable, wrap};

/// The spaces between two columns.
pub(super) const GUTTER: usize = 2;
/// A word that is longer than this may be broken.
const LONGEST_WORD: usize = 20;

/// The widths, in characters, at which a table's texts are wrapped.
#[derive(Clone, Copy)]
pub(super) struct Wrapping {
    pub names: usize,
    pub headings: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Entry {
    pub text: String,
    /// What follows the text and is never bold, such as a standard deviation or a rank.
    pub suffix: String,
    /// The digits before the decimal point, if this is a number. A column aligns on that point.
    pub whole_digits: Option<usize>,
    pub bold: bool,
    /// Whether the entry annotates the row or column before it, as a published figure does.
    pub aside: bool,
}

impl Entry {
    pub(super) fn label(text: &str) -> Self {
        Self { text: printable(text), ..Self::default() }
    }

    pub(super) fn number(text: String) -> Self {
        Self { whole_digits: text.find('.').or(Some(text.len())), text, ..Self::default() }
    }

    pub(super) fn bold_if(self, bold: bool) -> Self {
        Self { bold, ..self }
    }

    pub(super) fn width(&self) -> usize {
        self.text.lines().map(UnicodeWidthStr::width).max().unwrap_or(0) + self.suffix.width()
    }
}

/// A table whose first row is the header and whose first column names the rows.
#[derive(Clone, Debug)]
pub(super) struct DisplayTable {
    pub rows: Vec<Vec<Entry>>,
    /// How many rows at the end sum up the others.
    pub footer_rows: usize,
    /// The first column's heading once the table is transposed. `None` forbids transposing.
    pub transposed_corner: Option<&'static str>,
}

/// The room that a column's entries take once its numbers are aligned.
#[derive(Clone, Copy)]
pub(super) struct Column {
    whole_digits: usize,
    names_rows: bool,
    pub width: usize,
}

impl Column {
    /// How many blank characters go before the entry.
    pub(super) fn indent(self, entry: &Entry) -> usize {
        let of_text = if self.names_rows && entry.aside { 2 } else { 0 };
        entry.whole_digits.map_or(of_text, |digits| self.whole_digits - digits)
    }
}

impl DisplayTable {
    pub(super) fn new(
        head: &[impl AsRef<str>],
        body: impl IntoIterator<Item = Vec<Entry>>,
    ) -> Self {
        let head = head.iter().map(|name| Entry::label(name.as_ref())).collect();
        Self {
            rows: iter::once(head).chain(body).collect(),
            footer_rows: 0,
            transposed_corner: None,
        }
    }

    /// Whether a rule runs above this row.
    pub(super) fn has_rule_above(&self, row: usize) -> bool {
        row == 1 || row + self.footer_rows == self.rows.len()
    }

    pub(super) fn columns(&self) -> Vec<Column> {
        let measure = |at: usize| {
            let entries = || self.rows.iter().map(|row| &row[at]);
            let whole_digits = entries().filter_map(|entry| entry.whole_digits).max().unwrap_or(0);
            let column = Column { whole_digits, names_rows: at == 0, width: 0 };
            let widths = entries().map(|entry| column.indent(entry) + entry.width());
            Column { width: widths.max().unwrap_or(0), ..column }
        };
        (0..self.rows[0].len()).map(measure).collect()
    }

    /// The table's width in characters.
    pub(super) fn width(&self) -> usize {
        self.columns().iter().map(|column| column.width + GUTTER).sum::<usize>() - GUTTER
    }

    /// A copy in which the texts are wrapped. An ordinary word stays whole.
    pub(super) fn wrapped(&self, limits: Wrapping) -> Self {
        let mut wrapped = self.clone();
        for (at, row) in wrapped.rows.iter_mut().enumerate() {
            let limit = if at == 0 { limits.headings } else { limits.names };
            for Entry { text, .. } in row.iter_mut().filter(|entry| entry.whole_digits.is_none()) {
                let words = text.split_inclusive(|symbol: char| !symbol.is_alphanumeric());
                let word = words.map(UnicodeWidthStr::width).max().unwrap_or(0).min(LONGEST_WORD);
                *text = wrap(text, |line| line.width() <= limit.max(word)).join("\n");
            }
        }
        wrapped
    }

    /// The table with nothing after its numbers.
    pub(super) fn without_suffixes(&self) -> Self {
        let mut bare = self.clone();
        for entry in bare.rows.iter_mut().flatten() {
            entry.suffix.clear();
        }
        bare
    }

    /// The table with its columns of values in this `order`, counted from 0.
    pub(super) fn with_columns(&self, order: &[usize]) -> Self {
        Self { rows: self.rows.iter().map(|row| reordered(row, order)).collect(), ..*self }
    }

    /// The table with the rows below its header in this `order`, counted from 0.
    pub(super) fn with_rows(&self, order: &[usize]) -> Self {
        Self { rows: reordered(&self.rows, order), ..*self }
    }

    /// The table with rows and columns swapped, if it allows that and has a column of values.
    pub(super) fn transposed(&self) -> Option<Self> {
        let column = |at: usize| self.rows.iter().map(|row| row[at].clone()).collect();
        let mut rows: Vec<Vec<Entry>> = (0..self.rows[0].len()).map(column).collect();
        if rows.len() < 2 {
            return None;
        }
        rows[0][0] = Entry::label(self.transposed_corner?);
        Some(Self { rows, footer_rows: 0, transposed_corner: None })
    }

    /// Fits the table to a page that can scroll. If it is wider than `width` and transposing makes
    /// it narrower, it is transposed, with what sums up the rows first.
    pub(super) fn narrowed(&self, width: usize) -> Self {
        let (all, body) = (self.rows.len() - 1, self.rows.len() - 1 - self.footer_rows);
        let transposed = self.with_rows(&Vec::from_iter((body..all).chain(0..body))).transposed();
        // Scrolling is no loss where the first columns sum up the others.
        let is_better = |transposed: &Self| {
            self.width() > transposed.width() || (self.footer_rows > 0 && self.width() > 2 * width)
        };
        transposed
            .filter(|it| self.width() > width && is_better(it))
            .unwrap_or_else(|| self.clone())
    }

    /// Fits the table to a page that cannot scroll, in the fewest panels of at most `width`
    /// characters. It is transposed if that fits better, and then passed through `prepare`.
    pub(super) fn panels(&self, width: usize, prepare: impl Fn(Self) -> Self) -> Vec<Self> {
        let ways = iter::once(self.clone()).chain(self.transposed());
        let cost =
            |panels: &Vec<Self>| (panels.iter().any(|panel| panel.width() > width), panels.len());
        ways.map(|table| prepare(table).split(width)).min_by_key(cost).unwrap_or_default()
    }

    /// Splits the columns into panels. Each panel repeats the first column, and an aside stays with
    /// the column before it.
    fn split(&self, width: usize) -> Vec<Self> {
        let columns = self.columns();
        let positions: Vec<usize> = (1..columns.len()).collect();
        let needs =
            |chosen: &[usize]| chosen.iter().map(|&at| columns[at].width + GUTTER).sum::<usize>();
        let mut panels = vec![vec![0]];
        for group in positions.chunk_by(|_, &next| self.rows[0][next].aside) {
            let fits = |panel: &&mut Vec<usize>| {
                panel.len() == 1 || needs(panel) + needs(group) <= width + GUTTER
            };
            match panels.last_mut().filter(fits) {
                Some(panel) => panel.extend(group),
                None => panels.push([&[0], group].concat()),
            }
        }
        let panel = |chosen: Vec<usize>| {
            let pick = |row: &Vec<Entry>| chosen.iter().map(|&at| row[at].clone()).collect();
            Self { rows: self.rows.iter().map(pick).collect(), ..*self }
        };
        panels.into_iter().map(panel).collect()
    }

    /// The table's height in lines of text.
    fn height(&self) -> usize {
        self.rows.iter().map(|row| lines(row)).sum()
    }

    /// Splits the rows into pages that each repeat the header. The first page holds `first` lines
    /// and the others `later` lines, but each holds at least one row. The footer goes on the last
    /// page.
    pub(super) fn pages(&self, first: usize, later: usize) -> Vec<Self> {
        let (body, footer) = self.rows[1..].split_at(self.rows.len() - 1 - self.footer_rows);
        let blank = Self { rows: self.rows[..1].to_vec(), footer_rows: 0, ..*self };
        let mut pages = Vec::new();
        let mut page = blank.clone();
        for row in body {
            let room = if pages.is_empty() { first } else { later };
            if page.rows.len() > 1 && page.height() + lines(row) + self.footer_rows > room {
                pages.push(std::mem::replace(&mut page, blank.clone()));
            }
            page.rows.push(row.clone());
        }
        page.rows.extend_from_slice(footer);
        pages.push(Self { footer_rows: self.footer_rows, ..page });
        pages
    }
}

/// The first item, and then those after it in this `order`.
fn reordered<T: Clone>(items: &[T], order: &[usize]) -> Vec<T> {
    iter::once(&items[0]).chain(order.iter().map(|&at| &items[at + 1])).cloned().collect()
}

fn lines(row: &[Entry]) -> usize {
    row.iter().map(|entry| entry.text.lines().count()).fold(1, usize::max)
}
