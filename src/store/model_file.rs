//! The file of a trained model: a line of JSON that describes the model, and then its state.
//!
//! `_kept_models.py` makes an object of it.

use std::io::{self, Read};

use serde_json::json;
use smile_learn::internal::STATE_FORMAT;

use super::{Folder, Results, Run, StoreError, checksummed};
use crate::Spec;
use crate::eval::ModelState;
use crate::eval::worker::StreamNames;
use crate::outcome::Attachment;
use crate::plan::VERSION;
use crate::stream::Dataset;

/// Users keep these files, so a change to what they hold raises this number and migrates.
pub const MODEL_FORMAT: u32 = 1;

/// Returns the content of a model's file. That of a model which cannot be saved says why, so that
/// no later run computes its job again in vain.
pub(crate) fn content(
    spec: &Spec,
    seed: u64,
    dataset: &Dataset,
    state: &io::Result<ModelState>,
) -> Vec<u8> {
    let StreamNames { features, categories, classes, .. } = StreamNames::of(dataset);
    let header = json!({
        "format": MODEL_FORMAT,
        "release": VERSION,
        "layout": STATE_FORMAT,
        "spec": spec.to_string(),
        "seed": seed,
        "schema": (features, categories, classes),
        "is_pickle": matches!(state, Ok(ModelState::Pickle(_))),
        "error": state.as_ref().err().map(io::Error::to_string),
    });
    let bytes: &[u8] = match state {
        Ok(ModelState::Learner(bytes) | ModelState::Pickle(bytes)) => bytes,
        Err(_) => &[],
    };
    [format!("{header}\n").as_bytes(), bytes].concat()
}

/// Returns the content of the file of a run's model, or `None` if the model was not kept.
pub(crate) fn read(results: &Results, run: &Run) -> Result<Option<Vec<u8>>, StoreError> {
    let Some(folder) = results.folder.as_deref().map(Folder::at) else {
        return Ok(run.outcome.model.clone());
    };
    let Some(path) = folder.attached(run.stored_as, &run.outcome, Attachment::Model) else {
        return Ok(None);
    };
    let mut content = Vec::new();
    let read = checksummed::open(&path, None).and_then(|mut file| file.read_to_end(&mut content));
    read.map(|_| Some(content)).map_err(|cause| StoreError::DamagedModel { path, cause })
}
