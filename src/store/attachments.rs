//! The files beside a job's own: its predictions and its trained model.

use std::fs;
use std::path::PathBuf;

use super::folder::JOBS;
use super::{Folder, JobRecord, PredictionTable, StoreError, atomic, checksummed};
use crate::outcome::{Attachment, Outcome};
use crate::plan::JobId;

impl Folder {
    /// Writes a new outcome's model and predictions, if it has them, and notes that in the outcome.
    pub(crate) fn attach(
        &self,
        id: JobId,
        outcome: &mut Outcome,
        predictions: Option<&PredictionTable>,
    ) -> Result<(), StoreError> {
        let mut add = |kind| {
            outcome.attachments.insert(kind);
            self.attachment_path(id, kind, outcome.is_debugged)
        };
        if let Some(table) = predictions {
            table.write_parquet(&add(Attachment::Predictions))?;
        }
        if let Some(model) = outcome.model.take() {
            checksummed::write(&add(Attachment::Model), None, |out| out.write_all(&model))?;
        }
        Ok(())
    }

    fn attachment_path(&self, id: JobId, kind: Attachment, is_debugged: bool) -> PathBuf {
        let debug = if is_debugged { ".debug" } else { "" };
        let extension = match kind {
            Attachment::Predictions => "predictions.parquet",
            Attachment::Model => "model",
        };
        self.path().join(JOBS).join(format!("{id}{debug}.{extension}"))
    }

    /// The file of an outcome's attachment, if the outcome has one and the file is still there.
    pub(super) fn attached(
        &self,
        id: JobId,
        outcome: &Outcome,
        kind: Attachment,
    ) -> Option<PathBuf> {
        let path = self.attachment_path(id, kind, outcome.is_debugged);
        (outcome.attachments.contains(&kind) && path.exists()).then_some(path)
    }

    /// Gives a record that is about to be stored here the attachments of `original`, which is in the
    /// folder `source`.
    pub(super) fn link_attachments(
        &self,
        record: &mut JobRecord,
        source: &Self,
        original: &JobRecord,
    ) -> Result<(), StoreError> {
        let (Ok(ours), Ok(theirs)) = (&mut record.outcome, &original.outcome) else {
            return Ok(());
        };
        for &kind in &theirs.attachments {
            if let Some(file) = source.attached(original.id, theirs, kind) {
                atomic::link(&file, &self.attachment_path(record.id, kind, ours.is_debugged))?;
                ours.attachments.insert(kind);
            }
        }
        Ok(())
    }

    pub(super) fn remove_debugged_attachments(&self, id: JobId) {
        for kind in [Attachment::Predictions, Attachment::Model] {
            let _ = fs::remove_file(self.attachment_path(id, kind, true));
        }
    }
}
