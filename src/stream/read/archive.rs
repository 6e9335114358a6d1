//! Finds the table among the members of a zip archive.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use zip::ZipArchive;
use zip::result::ZipError;

use super::arrays;
use crate::stream::error::{SourceError, quote_some};
use crate::words::{Wording, is_among};

pub(super) const SPREADSHEET: &str =
    "this is a spreadsheet, not a text table; save the sheet as CSV";
const TABLES: &str = "csv tsv arff parquet arrow feather data dat libsvm svm gz zst";
const DOCUMENTS: &str = "names md pdf html doc docx png jpg py r m ipynb";
const LABELS: &str = "y label labels lab lbl target targets truth solution";

/// The index of the archive's only table. Folders, hidden files and documents are ignored, but a
/// member that looks like labels counts as a second table.
pub(super) fn only_table(
    zip: &mut ZipArchive<File>,
    path: &Path,
    wording: Wording,
) -> Result<usize, SourceError> {
    let mut all = Vec::new();
    let mut tables = Vec::new();
    let mut labels = Vec::new();
    for index in 0..zip.len() {
        let Some(Ok(name)) = zip.name_for_index(index) else { continue };
        let base = name.rsplit('/').next().unwrap_or_default().to_lowercase();
        let extension = base.rsplit_once('.').unwrap_or_default().1;
        if ["[Content_Types].xml", "content.xml"].contains(&&*name) {
            return Err(SourceError::new(SPREADSHEET));
        } else if base.is_empty() || base.starts_with('.') || name.starts_with("__MACOSX/") {
            continue;
        }
        let member = (index, name.into_owned());
        all.push(member.clone());
        if is_among(extension, TABLES) {
            tables.push(member);
        } else if !is_among(extension, DOCUMENTS)
            && (is_named_like_labels(&base) || zip.by_index(index).is_ok_and(has_repeating_lines))
        {
            labels.push(member);
        }
    }
    let arrays: Option<Vec<&str>> = all.iter().map(|(_, name)| name.strip_suffix(".npy")).collect();
    if let Some(arrays) = arrays.filter(|arrays| !arrays.is_empty()) {
        let (labels, others): (Vec<&str>, Vec<&str>) =
            arrays.iter().partition(|name| is_named_like_labels(&name.to_lowercase()));
        let labels = labels.first().or(others.get(1)).unwrap_or(&"y");
        return Err(arrays::npz_refusal(others.first().unwrap_or(&"X"), labels, path));
    }
    match &if tables.is_empty() { all } else { [tables, labels].concat() }[..] {
        [(index, _)] => Ok(*index),
        [] => Err(SourceError::new("the archive is empty")),
        several => Err(SourceError::new(format!(
            "the archive holds several tables ({}); unpack it and name one, and any file of its \
             labels with {}",
            quote_some(several.iter().map(|(_, name)| name.as_str())),
            wording.setting("labels")
        ))),
    }
}

fn is_named_like_labels(name: &str) -> bool {
    name.split(['.', '_', '-', ' ']).any(|word| is_among(word, LABELS))
}

/// Whether most lines are repeats, as they are in a file of labels but not in prose.
fn has_repeating_lines(member: impl Read) -> bool {
    let mut start = Vec::new();
    let is_read = member.take(1 << 16).read_to_end(&mut start).is_ok();
    let lines =
        start.split(|byte| b"\n\r".contains(byte)).filter(|line| !line.trim_ascii().is_empty());
    let count = lines.clone().count();
    let different = lines.collect::<BTreeSet<_>>().len();
    is_read && count > 3 && different * 2 <= count
}

impl From<ZipError> for SourceError {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::Io(error) => error.into(),
            ZipError::InvalidArchive(_) => io::Error::other(error).into(),
            _ => Self::new(format!("the archive cannot be opened ({error}); unpack it first")),
        }
    }
}
