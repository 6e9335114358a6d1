//! An experiment file: its values, and the line at which a problem stands.

use std::ops::Range;
use std::path::PathBuf;
use std::time::SystemTime;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Problem;
use super::problem::{Part, Step};
use crate::setting::{Table, Value};

#[derive(Clone, Debug)]
pub(crate) struct TomlFile {
    pub path: PathBuf,
    pub text: String,
    /// When the file was last written. A pipe and a text in memory have no such time.
    pub modified: Option<SystemTime>,
}

impl TomlFile {
    /// The file's keys and values. The error shows the line.
    pub(crate) fn table(&self) -> Result<Table, String> {
        let root = DeTable::parse(&self.text).map_err(|error| self.syntax_error(&error))?;
        self.entries(root.get_ref())
    }

    fn entries(&self, table: &DeTable<'_>) -> Result<Table, String> {
        let mut entries = Table::new();
        for (key, entry) in table {
            let value = self.value(entry)?;
            // A Windows path in double quotes can be valid TOML, with `\t` or `\n` in it.
            let has_escape = self.text[entry.span()].contains('\\')
                && value.as_str().is_some_and(|path| path.contains(char::is_control));
            if key.get_ref() == "source" && has_escape {
                let message = "write a path with / or in single quotes, where \\ is no escape";
                return Err(self.point_at(message, entry.span()));
            }
            entries.insert(key.get_ref().to_string(), value);
        }
        Ok(entries)
    }

    /// Reals and dates stay as they are spelt, since `missing = [-9.90]` means those characters.
    fn value(&self, value: &Spanned<DeValue<'_>>) -> Result<Value, String> {
        Ok(match value.get_ref() {
            DeValue::String(text) => text.to_string().into(),
            DeValue::Boolean(flag) => (*flag).into(),
            DeValue::Float(real) => real.to_string().into(),
            DeValue::Datetime(date) => date.to_string().into(),
            DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
                .map_or_else(|_| integer.to_string().into(), Value::Integer),
            DeValue::Array(items) => {
                Value::Array(items.iter().map(|item| self.value(item)).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => self.entries(table)?.into(),
        })
    }

    /// Adds a hint for the mistakes that word processors and Windows paths cause.
    fn syntax_error(&self, error: &toml::de::Error) -> String {
        let span = error.span().unwrap_or_default();
        let start = self.text.get(..span.start).and_then(|before| before.rfind('\n'));
        let line = self.text[start.map_or(0, |at| at + 1)..].lines().next().unwrap_or_default();
        let hint = if line.contains(['“', '”', '„', '‘', '’']) {
            "; use straight quotes (\") in place of curly ones"
        } else if line.contains(['\u{a0}', '\u{202f}', '\u{200b}', '\u{3000}']) {
            "; this line holds an invisible or non-breaking space, so type its spaces again"
        } else if line.contains('\\') {
            "; write a path with / or in single quotes, as in 'C:\\data\\traps.csv'"
        } else if line.matches('"').count() > 2 && line.contains('(') {
            "; put a spec that holds double quotes in single ones, as in 'external(command=[\"x\"])'"
        } else {
            ""
        };
        self.point_at(&format!("this is not valid TOML: {}{hint}", error.message()), span)
    }

    /// The problem's message, over its line. It is `None` if the file has no line for it.
    pub(super) fn show(&self, Problem { message, path, part }: &Problem) -> Option<String> {
        let (key, value) = self.spans(&path.0)?;
        let mut message = message.clone();
        let span = match part {
            Part::Key => key,
            // Escapes can move a spec's bytes, and then all of it is marked.
            Part::Spec(spec, inside) => match self.text[value.clone()].find(spec) {
                Some(at) => value.start + at + inside.start..value.start + at + inside.end,
                None => value,
            },
            Part::Rejected(_) if message.ends_with("list of tables") => {
                message += &format!("; head each with [[{}]], in two brackets", path.last_key());
                value
            }
            Part::Value | Part::Rejected(_) => value,
        };
        Some(self.point_at(&message, span))
    }

    /// The bytes of the last key on the path, and of the value at its end.
    fn spans(&self, path: &[Step]) -> Option<(Range<usize>, Range<usize>)> {
        let root = DeTable::parse(&self.text).ok()?.into_inner();
        let mut value = &Spanned::new(0..0, DeValue::Table(root));
        let mut key_span = 0..0;
        for step in path {
            value = match step {
                Step::Item(position) => value.get_ref().as_array()?.get(*position)?,
                Step::Key(key) => {
                    let (key, entry) = value.get_ref().as_table()?.get_key_value(&**key)?;
                    key_span = key.span();
                    entry
                }
            };
        }
        Some((key_span, value.span()))
    }

    /// `message`, and under it the line that holds `span`.
    fn point_at(&self, message: &str, span: Range<usize>) -> String {
        let boundary =
            |at: usize| (0..=at).rfind(|&at| self.text.is_char_boundary(at)).unwrap_or(0);
        let snippet = Snippet::source(&self.text)
            .path(self.path.display().to_string())
            .annotation(AnnotationKind::Primary.span(boundary(span.start)..boundary(span.end)));
        let title = Level::ERROR.no_name().secondary_title(message);
        Renderer::plain().render(&[title.element(snippet)])
    }
}
