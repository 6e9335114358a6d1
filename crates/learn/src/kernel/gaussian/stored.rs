//! The form in which checkpoints and pickled models hold the distributions.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::class::{Class, FIELDS, MAX, MEAN, MIN, PRECISION, SQUARES};
use super::classes::Gaussians;
use super::zeros::ZeroDistances;
use crate::kernel::lanes::{LANES, Quad};

#[derive(Clone, Serialize, Deserialize)]
struct StoredClass {
    /// The statistics in the order of [`fields`], followed by each feature's weight if the class
    /// keeps those.
    quads: Vec<Quad>,
    stride: usize,
    weight: f64,
    log_scale: f64,
}

/// Lists the field and the index of each quad, in the stored order.
fn fields(stride: usize) -> impl Iterator<Item = (usize, usize)> {
    let run = move |fields: &'static [usize]| {
        (0..stride).flat_map(move |index| fields.iter().map(move |&field| (field, index)))
    };
    run(&[MEAN, PRECISION]).chain(run(&[SQUARES, MIN, MAX]))
}

impl Serialize for Gaussians {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut classes = vec![None; self.classes()];
        for class in &self.seen {
            let stride = class.stride();
            let weight = class.weight;
            let log_scale = class.log_scale;
            let quads = fields(stride).map(|(field, index)| class.quad(field, index));
            let quads = quads.chain(class.own_weights()).copied().collect();
            classes[class.label()] = Some(StoredClass { quads, stride, weight, log_scale });
        }
        classes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Gaussians {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let classes = Vec::<Option<StoredClass>>::deserialize(deserializer)?;
        let mut gaussians = Self::new(classes.len());
        for (label, stored) in classes.into_iter().enumerate() {
            let Some(StoredClass { quads, stride, weight, log_scale }) = stored else { continue };
            if ![FIELDS, FIELDS + 1].iter().any(|n| n.checked_mul(stride) == Some(quads.len())) {
                return Err(D::Error::custom("a class's statistics have the wrong length"));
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
        gaussians.zero_distances = ZeroDistances::of(&gaussians.seen);
        Ok(gaussians)
    }
}
