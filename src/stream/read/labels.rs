//! Labels that come in a file of their own.

use std::path::Path;

use super::cell::Cell;
use super::roles::{Choice, Role};
use crate::stream::error::{Place, SourceError};
use crate::stream::table::{Table, TableInfo};
use crate::words::{Wording, counted};

pub(super) const LABELS_ONLY: Role = Role::Unusable("this file gives only the labels");

/// Where a file's labels are.
#[derive(Clone, Copy)]
pub(super) enum Labels<'a> {
    InTable,
    /// The file is read only for its labels.
    Only,
    SeparateFile(&'a LabelsFile<'a>),
}

/// Points out a file such as `traps.labels` beside `traps.data`. It puts a target in doubt that was
/// taken for being last, unless it is too short to hold a label for each row.
pub(super) fn note_unread_file(table: &mut Table, path: &Path, wording: Wording) {
    let beside = ["labels", "label"].map(|extension| path.with_extension(extension));
    let Some(file) = beside.iter().find(|file| *file != path && file.is_file()) else { return };
    let message = format!(
        "{} is not read; if it holds the classes, give it to {}, or else name their column with {}",
        file.display(),
        wording.setting("labels"),
        wording.setting("target")
    );
    let rows = table.labels.len();
    let is_long = |bytes: Vec<u8>| bytes.split(|byte| b"\n\r".contains(byte)).count() >= rows;
    match table.info.target_choice {
        Choice::Last if std::fs::read(file).is_ok_and(is_long) => table.info.doubts.push(message),
        Choice::Last | Choice::Named => table.info.warnings.push(message),
        Choice::Stated => {}
    }
}

pub(super) struct LabelsFile<'a> {
    pub path: &'a Path,
    pub table: Table,
}

impl LabelsFile<'_> {
    /// The label of the next row, after `labelled` rows with a label and `unlabelled` without one.
    pub(super) fn label(
        &self,
        labelled: usize,
        unlabelled: usize,
        place: Place,
    ) -> Result<Cell<'_>, SourceError> {
        let Table { labels, classes, info, .. } = &self.table;
        let next_missing = info.unlabelled_after.as_ref().and_then(|all| all.get(unlabelled));
        match labels.get(labelled) {
            _ if next_missing == Some(&(labelled as u64)) => Ok(Cell::Missing),
            Some(&label) => Ok(Cell::Text(&classes[label as usize])),
            None => Err(self.mismatch("more rows").at(place)),
        }
    }

    pub(super) fn check_length(&self, rows: usize) -> Result<(), SourceError> {
        if rows == self.len() { Ok(()) } else { Err(self.mismatch(&counted(rows, "row"))) }
    }

    /// Adds this file's warnings and doubts to those of the table that it labels.
    pub(super) fn report_to(&self, info: &mut TableInfo) {
        let located = |message: &String| format!("{}: {message}", self.path.display());
        info.warnings.extend(self.table.info.warnings.iter().map(located));
        info.doubts.extend(self.table.info.doubts.iter().map(located));
    }

    fn len(&self) -> usize {
        self.table.labels.len() + self.table.info.unlabelled_rows
    }

    fn mismatch(&self, rows: &str) -> SourceError {
        SourceError::new(format!(
            "{} has {}, and the table has {rows}; give a label for each row, `?` for none, and \
             make any header `class`",
            self.path.display(),
            counted(self.len(), "label"),
        ))
    }
}
