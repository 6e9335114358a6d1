//! LibSVM and SVMlight: on each line a label, and then `index:value` for the values that are not 0.

use super::builder::{Builder, Request};
use super::cell::{Cell, Notation};
use super::lines::Lines;
use super::roles::{Declaration, Kind, Role};
use crate::stream::error::{Place, SourceError};
use crate::stream::limits;
use crate::stream::spill::SpillBuffer;
use crate::stream::table::Table;
use crate::words::quote;

/// Splits a line into its label and pairs, without any comment or query number.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let row = line.split('#').next().unwrap_or_default();
    row.split_ascii_whitespace().filter(|word| !word.starts_with("qid:"))
}

fn pair(word: &str) -> Option<(usize, &str)> {
    let (index, value) = word.split_once(':')?;
    Some((index.parse().ok()?, value))
}

/// Judges the format by the first row that has more than a label. One pair alone must follow a
/// number, since in a table `10:30` may follow a date or a name.
pub(super) fn is_libsvm(sample: &str) -> bool {
    let mut rows = sample.split(['\n', '\r']).map(|line| words(line).collect::<Vec<_>>());
    let is_number = |text: &str| text.parse::<f64>().is_ok();
    let is_pair = |word: &&str| pair(word).is_some_and(|(_, value)| is_number(value));
    rows.find(|row| row.len() > 1 || row.iter().any(|word| word.contains(','))).is_some_and(|row| {
        row.len() > 1 && row[1..].iter().all(is_pair) && (row.len() > 2 || is_number(row[0]))
    })
}

pub(super) fn read(lines: &mut Lines, request: Request) -> Result<Table, SourceError> {
    // The text is buffered: only the whole file tells how many features there are, and a pipe
    // cannot be read twice.
    let mut text = SpillBuffer::new();
    let mut first = 1;
    let mut last = 0;
    while let Some(line) = lines.next()? {
        for (index, _) in words(line).skip(1).filter_map(pair) {
            first = first.min(index);
            last = last.max(index);
        }
        text.extend(line.as_bytes())?;
        text.extend(b"\n")?;
        if last >= limits::COLUMNS {
            let error = limits::too_many(limits::COLUMNS, "columns", "select fewer features");
            return Err(error.at_line(lines.number));
        }
    }
    // A small file can stand for more zeros than a disk holds.
    limits::check_values(request.limit.min(lines.number as usize), last)?;
    let features = (first..=last).map(|index| Declaration::new(&index.to_string(), Kind::Numeric));
    let target = Declaration { role: Role::Target, ..Declaration::new("class", Kind::Unknown) };
    let mut builder =
        Builder::new("libsvm", features.chain([target]).collect(), request, Notation::POINT)?;
    let text = text.finish()?;
    let mut has_suffix = false;
    let mut lines = Lines::of_utf8(&text);
    let width = last + 2 - first;
    while builder.wants_rows() {
        let place = Place::Line(lines.number + 1);
        let Some(mut words) = lines.next()?.map(words) else { break };
        let Some(label) = words.next() else { continue };
        let refuse =
            |word, problem| Err(SourceError::new(format!("{} {problem}", quote(word))).at(place));
        if label.contains([',', ':']) {
            return refuse(label, "is not one label; begin each row with its one class");
        }
        // The gas-sensor stream has `class;concentration`.
        has_suffix |= label.contains(';');
        let mut row = vec![None; width];
        row[width - 1] = label.split(';').next();
        for word in words {
            match pair(word).filter(|(_, value)| !value.is_empty()) {
                Some((index, value)) if row[index - first].replace(value).is_none() => {}
                Some(_) => {
                    return refuse(word, "repeats an index of its row; remove one of the two");
                }
                None => {
                    return refuse(
                        word,
                        "is not index:value; mend it, or copy the file again if it is cut off",
                    );
                }
            }
        }
        builder.push(place, |position| row[position].map_or(Cell::Omitted, Cell::Text))?;
    }
    if has_suffix {
        builder.info.warnings.push("what follows `;` in a label is left out".to_owned());
    }
    builder.finish()
}
