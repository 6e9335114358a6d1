//! The form in which checkpoints and pickled models hold the distributions.

use serde::{Deserialize, Serialize};

use super::Gaussians;
use super::class::{Class, FIELDS, MAX, MEAN, MIN, PRECISION, SQUARES};
use crate::kernel::lanes::{LANES, Quad};

pub(super) type Classes = Vec<Option<StoredClass>>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredClass {
    /// In the order of [`fields`], and then any weights of single features.
    quads: Vec<Quad>,
    stride: usize,
    weight: f64,
    log_scale: f64,
}

/// Each quad's field and index.
fn fields(stride: usize) -> impl Iterator<Item = (usize, usize)> {
    let run = move |fields: &'static [usize]| {
        (0..stride).flat_map(move |index| fields.iter().map(move |&field| (field, index)))
    };
    run(&[MEAN, PRECISION]).chain(run(&[SQUARES, MIN, MAX]))
}

impl From<Gaussians> for Classes {
    fn from(gaussians: Gaussians) -> Self {
        let mut classes = vec![None; gaussians.classes];
        for class in &gaussians.seen {
            let (stride, weight, log_scale) = (class.stride(), class.weight, class.log_scale);
            let quads = fields(stride).map(|(field, index)| class.quad(field, index));
            let quads = quads.chain(class.own_weights()).copied().collect();
            classes[class.label()] = Some(StoredClass { quads, stride, weight, log_scale });
        }
        classes
    }
}

impl TryFrom<Classes> for Gaussians {
    type Error = &'static str;

    fn try_from(classes: Classes) -> Result<Self, Self::Error> {
        let mut gaussians = Self::new(classes.len());
        for (label, stored) in classes.into_iter().enumerate() {
            let Some(StoredClass { quads, stride, weight, log_scale }) = stored else { continue };
            if ![FIELDS, FIELDS + 1].iter().any(|n| n.checked_mul(stride) == Some(quads.len())) {
                return Err("a class's statistics have the wrong length");
            }
            let mut class = Class::new(label, stride * LANES);
            (class.weight, class.log_scale) = (weight, log_scale);
            for ((field, index), quad) in fields(stride).zip(&quads) {
                *class.quad_mut(field, index) = *quad;
            }
            if quads.len() > FIELDS * stride {
                class.keep_own_weights();
                class.own_weights_mut().copy_from_slice(&quads[FIELDS * stride..]);
            }
            gaussians.seen.push(class);
        }
        Ok(gaussians)
    }
}
