//! Labels that come in a file of their own.

use std::path::Path;

use super::cell::Cell;
use super::roles::Role;
use crate::stream::error::{Place, SourceError};
use crate::stream::table::Table;
use crate::words::counted;

pub(super) const LABELS_ONLY: Role = Role::Unusable("this file gives only the labels");

/// Where a file's labels are.
#[derive(Clone, Copy)]
pub(super) enum Labels<'a> {
    InTable,
    /// The file is read only for its labels.
    Only,
    SeparateFile(&'a LabelsFile<'a>),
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

    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        self.table.info.warnings.iter().map(|warning| format!("{}: {warning}", self.path.display()))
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
