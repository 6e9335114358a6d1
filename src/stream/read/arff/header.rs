//! Parses the declarations above `@data`. Any of them may span several lines.

use std::collections::HashSet;

use super::tokens::{self, Split};
use super::{date_pattern, keel};
use crate::stream::error::SourceError;
use crate::stream::limits;
use crate::stream::read::builder::Request;
use crate::stream::read::cell;
use crate::stream::read::lines::Lines;
use crate::stream::read::roles::{DATES, Declaration, Kind, Role, STRING_ATTRIBUTE};
use crate::words::quote;

const KEYWORDS: [&str; 8] =
    ["@relation", "@attribute", "@end", "@data", "@input", "@inputs", "@output", "@outputs"];
const RELATIONAL: Role = Role::Unusable("a relational attribute");

/// The word with which a line begins, in lower case.
pub(super) fn keyword(line: &str) -> String {
    let word = line.chars().take_while(|&symbol| symbol == '@' || symbol.is_ascii_alphabetic());
    word.take(20).map(|symbol| symbol.to_ascii_lowercase()).collect()
}

/// The pattern that follows `date` in an attribute's type, if there is one.
fn time_format(kind: &str) -> Option<String> {
    let rest = (keyword(kind) == "date").then(|| kind["date".len()..].trim_ascii())?;
    date_pattern::to_strftime(&tokens::first(rest, Split::Commas).ok()?.0.text)
}

#[derive(Default)]
pub(super) struct Header {
    pub columns: Vec<Declaration>,
    pub warnings: Vec<String>,
    pub doubts: Vec<String>,
    /// How many relational attributes are open. The attributes inside them are not columns.
    depth: usize,
    category_bytes: usize,
    keel: keel::Lists,
}

impl Header {
    pub(super) fn read(lines: &mut Lines, request: Request) -> Result<Self, SourceError> {
        // `pending` collects the text of a declaration, which began on the line `start`.
        let mut header = Self::default();
        let mut pending = String::new();
        let mut start = 0;
        loop {
            let number = lines.number + 1;
            let Some(line) = lines.next()?.map(str::trim_ascii) else {
                return Err(SourceError::new(
                    "there is no @data line, so no rows; is the file cut off?",
                ));
            };
            let word = keyword(line);
            if KEYWORDS.contains(&&*word) {
                header.declare(&pending).map_err(|error| error.at_line(start))?;
                pending = String::new();
                start = number;
            } else if line.starts_with('@') && !pending.contains('{') {
                let message = format!("{} is not @attribute or @data", quote(line));
                return Err(SourceError::on_line(number, message));
            }
            if word == "@data" {
                let problem = match line[word.len()..].trim_ascii().as_bytes() {
                    _ if header.columns.is_empty() => "there is no @attribute line above @data",
                    [] | [b'%', ..] => break,
                    _ => "the first row must be on a line of its own, below @data",
                };
                return Err(SourceError::on_line(number, problem));
            } else if !line.is_empty() && !line.starts_with('%') {
                pending.extend([line, "\n"]);
            }
            limits::check_line(pending.len()).map_err(|error| error.at_line(start))?;
        }
        let (warnings, doubts) = header.keel.apply(&mut header.columns, request);
        header.warnings.extend(warnings);
        header.doubts.extend(doubts);
        Ok(header)
    }

    fn declare(&mut self, text: &str) -> Result<(), SourceError> {
        let word = keyword(text);
        let rest = text[word.len()..].trim_ascii();
        match &*word {
            "@attribute" => {
                let (name, kind) = tokens::first(rest, Split::CommasAndSpaces)?;
                let name = cell::clean(&name.text);
                let time_format = time_format(kind.trim_ascii());
                let (kind, role) =
                    self.kind(name, kind.trim_ascii()).map_err(|error| error.in_column(name))?;
                if self.depth == 0 {
                    self.columns.push(Declaration {
                        role,
                        time_format,
                        ..Declaration::new(name, kind)
                    });
                }
                self.depth += usize::from(role == RELATIONAL);
            }
            "@end" => self.depth = self.depth.saturating_sub(1),
            "@input" | "@inputs" => self.keel.inputs.extend([rest, "\n"]),
            "@output" | "@outputs" => self.keel.outputs.extend([rest, "\n"]),
            _ => {}
        }
        limits::check_columns(self.columns.len())
    }

    fn kind(&mut self, name: &str, text: &str) -> Result<(Kind, Role), SourceError> {
        Ok(match &*keyword(text) {
            "" if text.starts_with('{') => {
                (Kind::Listed(self.values(name, &text[1..])?), Role::Any)
            }
            "" if text.starts_with('[') => (Kind::Unknown, Role::Any),
            "numeric" | "real" | "integer" => (Kind::Numeric, Role::Any),
            "string" => (Kind::Unknown, Role::Excluded(STRING_ATTRIBUTE)),
            "date" => (Kind::Unknown, Role::Excluded(DATES)),
            "relational" => (Kind::Unknown, RELATIONAL),
            _ => {
                let problem = "is not numeric, real, integer, string, date or a {list}";
                let hint = "a name with spaces needs quotes";
                return Err(SourceError::new(format!(
                    "the type {} {problem}; {hint}",
                    quote(text)
                )));
            }
        })
    }

    fn values(&mut self, name: &str, inside: &str) -> Result<Vec<String>, SourceError> {
        let (mut tokens, rest) = tokens::split(inside, Split::of_list(inside))?;
        tokens.retain(|token| token.is_quoted || !token.text.is_empty());
        let mut seen = HashSet::new();
        let (values, repeats): (Vec<_>, Vec<_>) =
            tokens.iter().map(|token| &*token.text).partition(|&value| seen.insert(value));
        self.category_bytes += inside.len() + 128 * values.len();
        if values.len() > limits::CATEGORIES || self.category_bytes > limits::TEXT_BYTES {
            return Err(limits::too_many(limits::CATEGORIES, "categories", "declare it a string"));
        } else if !rest.starts_with('}') {
            return Err(SourceError::new(
                "the list of values has no closing `}`; quote a value with % or {",
            ));
        }
        if let Some(value) = repeats.first() {
            let (name, value) = (quote(name), quote(value));
            self.warnings.push(format!("attribute {name} declares {value} twice; it counts once"));
        }
        Ok(values.into_iter().map(str::to_owned).collect())
    }
}
