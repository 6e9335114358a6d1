//! The declarations above `@data`. Any of them may run over lines.

use std::collections::HashSet;

use super::tokens::{Split, Tokens};
use crate::stream::error::Fault;
use crate::stream::limits;
use crate::stream::read::cell;
use crate::stream::read::roles::{DATES, Declaration, Kind};
use crate::stream::read::text::{LineSource, Lines, too_long};
use crate::words::quote;

const BAG: Kind = Kind::Unusable("a relational attribute");

/// The word with which a line begins, in lower case.
pub(super) fn keyword(line: &[u8]) -> Vec<u8> {
    let word = line.iter().take_while(|&&byte| byte == b'@' || byte.is_ascii_alphabetic());
    word.take(20).map(u8::to_ascii_lowercase).collect()
}

/// The columns, and any warnings.
pub(super) fn read(lines: &mut Lines) -> Result<(Vec<Declaration>, Vec<String>), Fault> {
    let mut header = Header::default();
    // The declaration so far, and the line where it began.
    let (mut pending, mut start) = (Vec::new(), 0);
    loop {
        let number = lines.number() + 1;
        let Some(line) = lines.next()?.map(<[u8]>::trim_ascii) else {
            return Err(Fault::new("there is no @data line, so no rows; is the file cut off?"));
        };
        let word = keyword(line);
        if matches!(
            &*word,
            b"@relation" | b"@attribute" | b"@end" | b"@data" | b"@inputs" | b"@outputs"
        ) {
            header.declare(&pending).map_err(|fault| fault.at_line(start))?;
            (pending, start) = (Vec::new(), number);
        } else if line.starts_with(b"@") && !pending.contains(&b'{') {
            let message = format!("{} is not @attribute or @data", quote(&cell::decode(line)));
            return Err(Fault::on_line(number, message));
        }
        if word == b"@data" {
            let problem = match line[word.len()..].trim_ascii() {
                _ if header.columns.is_empty() => "there is no @attribute line above @data",
                [] | [b'%', ..] => return Ok((header.columns, header.warnings)),
                _ => "the first row must be on a line of its own, below @data",
            };
            return Err(Fault::on_line(number, problem));
        }
        if !matches!(line, [] | [b'%', ..]) {
            pending.extend_from_slice(line);
            pending.push(b'\n');
        }
        if pending.len() > limits::LINE_BYTES {
            return Err(too_long(start));
        }
    }
}

#[derive(Default)]
struct Header {
    columns: Vec<Declaration>,
    warnings: Vec<String>,
    /// How many relational attributes are open. What is inside them is no column.
    depth: usize,
    categories: usize,
}

impl Header {
    fn declare(&mut self, text: &[u8]) -> Result<(), Fault> {
        let word = keyword(text);
        match &*word {
            b"@attribute" => self.attribute(text[word.len()..].trim_ascii()),
            b"@end" => {
                self.depth = self.depth.saturating_sub(1);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn attribute(&mut self, text: &[u8]) -> Result<(), Fault> {
        let mut tokens = Tokens::default();
        let (first_line, _) = split_line(text);
        let used = first_line.len() - tokens.push(first_line, Split::CommasAndSpaces)?.len();
        let name = cell::clean(tokens.text(0));
        let kind = self.kind(&name, text[used..].trim_ascii()).map_err(|f| f.in_column(&name))?;
        let opens = kind == BAG;
        if self.depth == 0 {
            self.columns.push(Declaration { name, kind });
        }
        self.depth += usize::from(opens);
        limits::check_columns(self.columns.len())
    }

    fn kind(&mut self, name: &str, text: &[u8]) -> Result<Kind, Fault> {
        if let [b'{', inside @ ..] = text {
            return self.values(name, inside).map(Kind::Listed);
        }
        match &*keyword(text) {
            b"numeric" | b"real" | b"integer" => Ok(Kind::Numeric),
            b"string" => Ok(Kind::Unwanted("a string attribute (--nominal keeps it)")),
            b"date" => Ok(Kind::Unwanted(DATES)),
            b"relational" => Ok(BAG),
            _ => Err(Fault::new(format!(
                "the type {} is not numeric, real, integer, string, date or a {{list}}; a name with \
                 spaces needs quotes",
                quote(&cell::decode(text))
            ))),
        }
    }

    fn values(&mut self, name: &str, mut inside: &[u8]) -> Result<Vec<String>, Fault> {
        let split = if inside.contains(&b',') { Split::Commas } else { Split::CommasAndSpaces };
        let (mut tokens, mut values, mut seen) = (Tokens::default(), Vec::new(), HashSet::new());
        let mut repeated = None;
        loop {
            let (line, below) = split_line(inside);
            let stop = tokens.read(line, split)?;
            for (index, text) in tokens.texts().enumerate() {
                let value = cell::decode(text).into_owned();
                if value.is_empty() && !tokens.is_quoted(index) {
                    continue;
                } else if seen.insert(value.clone()) {
                    self.categories += value.len() + 128;
                    values.push(value);
                } else {
                    repeated.get_or_insert(value);
                }
            }
            if values.len() > limits::CATEGORIES || self.categories > limits::TEXT_BYTES {
                return Err(limits::too_many(
                    limits::CATEGORIES,
                    "categories",
                    "declare it a string",
                ));
            } else if stop.starts_with(b"}") {
                break;
            } else if below.is_empty() || stop.starts_with(b"{") {
                return Err(Fault::new(
                    "the list of values has no closing `}`; quote a value with % or {",
                ));
            }
            inside = below;
        }
        self.warnings.extend(repeated.map(|value| {
            format!("attribute {} declares {} twice; it counts once", quote(name), quote(&value))
        }));
        Ok(values)
    }
}

fn split_line(text: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b'\n', text).map_or((text, &[]), |at| (&text[..at], &text[at + 1..]))
}
