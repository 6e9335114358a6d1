//! The trained models of an experiment.

use crate::store::model_file;
use crate::{Error, Results};

/// The content of the model's file for the run at this position, if the model was kept.
pub fn model_file(results: &Results, run: usize) -> Result<Option<Vec<u8>>, Error> {
    Ok(model_file::read(results, &results.runs[run])?)
}
