//! The grammar of a spec, with no knowledge of any method.
//!
//! ```text
//! value = word [ "(" [ word "=" value { "," word "=" value } ] ")" ] | quoted | "[" values "]"
//! ```

use std::ops::Range;

use super::SpecError;

/// This limit is far deeper than any real ensemble, and shallow enough for the stack.
const MAX_NESTING: usize = 32;
const MAX_LENGTH: usize = 100_000;

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub form: Form,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    /// A name or a number.
    Word(String),
    Quoted(String),
    Call(String, Vec<Argument>),
    List(Vec<Node>),
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub name: String,
    pub name_span: Range<usize>,
    pub value: Node,
}

pub(super) fn parse(text: &str) -> Result<Node, SpecError> {
    if text.len() > MAX_LENGTH {
        let message = format!("a spec may be {MAX_LENGTH} bytes long; shorten this one");
        return Err(SpecError::new(message, 0..0));
    }
    let mut parser = Parser { text, position: 0 };
    let node = parser.value(0)?;
    match parser.peek() {
        None => Ok(node),
        Some(_) => Err(parser.expected("the end of the spec")),
    }
}

struct Parser<'a> {
    text: &'a str,
    position: usize,
}

impl Parser<'_> {
    /// Skips any spaces, and returns the next character without consuming it.
    fn peek(&mut self) -> Option<char> {
        let rest = self.text[self.position..].trim_start();
        self.position = self.text.len() - rest.len();
        rest.chars().next()
    }

    fn eat(&mut self, symbol: char) -> bool {
        let found = self.peek() == Some(symbol);
        if found {
            self.position += 1;
        }
        found
    }

    fn expected(&mut self, what: &str) -> SpecError {
        let (found, length) = match self.peek() {
            Some(symbol) => (format!("`{}`", symbol.escape_debug()), symbol.len_utf8()),
            None => ("the end of the spec".to_owned(), 0),
        };
        let span = self.position..self.position + length;
        SpecError::new(format!("expected {what}, found {found}"), span)
    }

    fn value(&mut self, depth: usize) -> Result<Node, SpecError> {
        let next = self.peek();
        let start = self.position;
        if depth > MAX_NESTING {
            let message = format!("a spec may nest {MAX_NESTING} levels deep; flatten this one");
            return Err(SpecError::new(message, start..start));
        }
        let form = if let Some(quote @ ('"' | '\'')) = next {
            Form::Quoted(self.quoted(quote)?)
        } else if self.eat('[') {
            Form::List(self.items(']', |parser| parser.value(depth + 1))?)
        } else {
            let (word, span) = self.word("a name or a value")?;
            if !self.eat('(') {
                return Ok(Node { form: Form::Word(word), span });
            }
            Form::Call(word, self.items(')', |parser| parser.argument(depth + 1))?)
        };
        Ok(Node { form, span: start..self.position })
    }

    fn word(&mut self, what: &str) -> Result<(String, Range<usize>), SpecError> {
        self.peek();
        let start = self.position;
        let rest = &self.text[self.position..];
        let in_word = |symbol: char| symbol.is_alphanumeric() || "_.+-".contains(symbol);
        let length = rest.find(|symbol| !in_word(symbol)).unwrap_or(rest.len());
        if length == 0 {
            return Err(self.expected(what));
        }
        self.position += length;
        Ok((rest[..length].to_owned(), start..self.position))
    }

    fn argument(&mut self, depth: usize) -> Result<Argument, SpecError> {
        let (name, name_span) = self.word("a parameter's name")?;
        if !self.eat('=') {
            let message = format!("`{name}` stands alone; write each parameter as name=value");
            return Err(SpecError::new(message, name_span));
        }
        Ok(Argument { name, name_span, value: self.value(depth)? })
    }

    fn items<T>(
        &mut self,
        close: char,
        mut item: impl FnMut(&mut Self) -> Result<T, SpecError>,
    ) -> Result<Vec<T>, SpecError> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') && self.peek() != Some(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }

    /// Reads a quoted text. A backslash escapes only the quote and itself, so that Windows paths
    /// read as typed.
    fn quoted(&mut self, quote: char) -> Result<String, SpecError> {
        let start = self.position;
        let mut symbols = self.text[start..].char_indices().skip(1).peekable();
        let mut text = String::new();
        while let Some((offset, symbol)) = symbols.next() {
            if symbol == quote {
                self.position = start + offset + 1;
                return Ok(text);
            }
            let escaped =
                symbols.next_if(|&(_, next)| symbol == '\\' && [quote, '\\'].contains(&next));
            text.push(escaped.map_or(symbol, |(_, next)| next));
        }
        Err(SpecError::new(format!("this text has no closing {quote}"), start..self.text.len()))
    }
}
