//! Weka's ARFF, dense and sparse.

mod header;
mod tokens;

use super::builder::Builder;
use super::cell::{self, Cell, Notation};
use super::text::{LineSource, Lines, wrong_width};
use crate::stream::error::{Fault, Place};
use crate::stream::table::Table;
use crate::stream::{Decimal, Reading};
use crate::words::{counted, quote};
use tokens::{Split, Tokens};

/// Whether the first line that is no comment is a declaration.
pub(super) fn is_arff(sample: &[u8]) -> bool {
    let mut lines = Lines::new(sample);
    let mut has_comments = false;
    while let Ok(Some(line)) = lines.next() {
        match line.trim_ascii() {
            [] => {}
            [b'%', ..] => has_comments = true,
            line => return matches!(&*header::keyword(line), b"@relation" | b"@attribute"),
        }
    }
    has_comments
}

pub(super) fn read(lines: &mut Lines, reading: &Reading, limit: usize) -> Result<Table, Fault> {
    let (columns, warnings) = header::read(lines)?;
    let width = columns.len();
    let notation = Notation { decimal: reading.decimal.unwrap_or(Decimal::Point), certain: false };
    let mut builder = Builder::new(columns, reading, notation, limit)?;
    builder.notes.warnings.extend(warnings);
    builder.notes.form.format = "arff";
    let (mut row, mut weighted) = (Row::new(width), 0);
    while !builder.is_full()
        && let Some(line) = lines.next()?
    {
        let parsed = row.parse(line.trim_ascii());
        let place = Place::Line(lines.number());
        if !parsed.map_err(|fault| fault.at(place))? {
            continue;
        }
        if !row.fits() {
            let cure = "mend the row, or the @attribute lines";
            return Err(wrong_width(row.tokens.texts(), width, lines, cure).at(place));
        }
        weighted += usize::from(row.is_weighted);
        builder.push(place, |index| row.cell(index))?;
    }
    if weighted > 0 {
        let rows = counted(weighted, "row");
        builder
            .notes
            .warnings
            .push(format!("the weights of {rows} are ignored: each row counts once"));
    }
    builder.finish()
}

/// One line of the data section.
struct Row {
    tokens: Tokens,
    /// For a sparse row, the token of each column.
    sparse: Vec<Option<usize>>,
    is_sparse: bool,
    is_weighted: bool,
}

impl Row {
    fn new(width: usize) -> Self {
        let sparse = vec![None; width];
        Self { tokens: Tokens::default(), sparse, is_sparse: false, is_weighted: false }
    }

    /// Says whether the line holds a row.
    fn parse(&mut self, line: &[u8]) -> Result<bool, Fault> {
        if matches!(line, [] | [b'%', ..]) {
            return Ok(false);
        }
        self.is_sparse = line[0] == b'{';
        let rest =
            if self.is_sparse { self.parse_sparse(&line[1..])? } else { self.parse_dense(line)? };
        self.is_weighted = weight(rest)? != 1.0;
        Ok(self.is_sparse || self.tokens.texts().any(|text| !text.is_empty()) || self.fits())
    }

    /// Weka also takes spaces for separators; other tools leave spaces in values unquoted.
    fn parse_dense<'l>(&mut self, line: &'l [u8]) -> Result<&'l [u8], Fault> {
        let rest = self.tokens.read(line, Split::Commas)?;
        if self.fits() {
            return Ok(rest);
        }
        let mut spaced = Tokens::default();
        std::mem::swap(&mut self.tokens, &mut spaced);
        match self.tokens.read(line, Split::CommasAndSpaces) {
            Ok(rest) if self.fits() || spaced.len() == 1 => Ok(rest),
            _ => {
                self.tokens = spaced;
                Ok(rest)
            }
        }
    }

    fn parse_sparse<'l>(&mut self, inside: &'l [u8]) -> Result<&'l [u8], Fault> {
        let [b'}', rest @ ..] = self.tokens.read(inside, Split::CommasAndSpaces)? else {
            return Err(Fault::new("the sparse row has no closing `}`; is the file cut off?"));
        };
        self.sparse.fill(None);
        let last = self.sparse.len() - 1;
        for token in (0..self.tokens.len()).step_by(2) {
            let text = cell::decode(self.tokens.text(token));
            let problem =
                match text.parse().ok().and_then(|index: usize| self.sparse.get_mut(index)) {
                    None => format!("is not an attribute's index, from 0 to {last}"),
                    Some(Some(_)) => "is given twice".to_owned(),
                    Some(_) if token + 1 == self.tokens.len() => "has no value".to_owned(),
                    Some(slot) => {
                        *slot = Some(token + 1);
                        continue;
                    }
                };
            return Err(Fault::new(format!("in the sparse row, {} {problem}", quote(&text))));
        }
        Ok(rest)
    }

    /// MOA ends each row with a comma.
    fn fits(&self) -> bool {
        let (count, width) = (self.tokens.len(), self.sparse.len());
        self.is_sparse || count >= width && (width..count).all(|at| self.tokens.text(at).is_empty())
    }

    #[inline]
    fn cell(&self, index: usize) -> Cell<'_> {
        let token = if self.is_sparse { self.sparse[index] } else { Some(index) };
        token.map_or(Cell::Omitted, |token| self.tokens.cell(token))
    }
}

/// The weight in what follows a row's values: nothing, a comment, or `{2.5}`.
fn weight(rest: &[u8]) -> Result<f64, Fault> {
    let rest = rest.split(|&byte| byte == b'%').next().unwrap_or_default();
    let rest = cell::decode(rest);
    let rest = rest.trim_matches([',', ' ', '\t']);
    if rest.is_empty() {
        return Ok(1.0);
    }
    let inside = rest.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    inside.and_then(|weight| weight.trim().parse().ok()).ok_or_else(|| {
        Fault::new(format!(
            "found {} after the row's values; quote a value with braces",
            quote(rest)
        ))
    })
}
