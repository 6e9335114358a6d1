//! All output to the terminal. It survives a closed pipe, honours `NO_COLOR`, and escapes the
//! control characters in users' text.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};

use super::Failure;

/// Prints a result to standard output, and ends its last line.
pub(super) fn out(text: impl Display) -> Result<(), Failure> {
    lines([text])
}

/// Prints each of many texts as [`out`] does.
pub(super) fn lines(texts: impl IntoIterator<Item = impl Display>) -> Result<(), Failure> {
    data(|out| {
        for text in texts.into_iter().map(escape_controls) {
            writeln!(out, "{}", text.strip_suffix('\n').unwrap_or(&text))?;
        }
        Ok(())
    })
}

/// Writes a file's content to standard output, just as it is.
pub(super) fn data(fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    match fill(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a line of progress or advice to standard error.
pub(super) fn note(text: impl Display) {
    to_stderr(&escape_controls(text));
}

pub(super) fn warning(text: impl Display) {
    labelled("warning", AnsiColor::Yellow, text);
}

pub(super) fn error(text: impl Display) {
    labelled("error", AnsiColor::Red, text);
}

fn labelled(label: &str, colour: AnsiColor, text: impl Display) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    to_stderr(&format!("{style}{label}:{style:#} {}", escape_controls(text)));
}

fn to_stderr(line: &str) {
    // If standard error cannot be written, there is nowhere to report that.
    let _ = anstream::stderr().write_all(format!("{line}\n").as_bytes());
}

/// Spells control characters as JSON does, so that JSON stays valid and means the same.
pub(super) fn escape_controls(text: impl Display) -> String {
    let mut shown = String::new();
    for symbol in text.to_string().chars() {
        if symbol.is_control() && !matches!(symbol, '\n' | '\t') {
            let _ = write!(shown, "\\u{:04x}", u32::from(symbol));
        } else {
            shown.push(symbol);
        }
    }
    shown
}
