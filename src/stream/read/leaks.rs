//! Finds the features that are the target under another name.

use std::collections::BTreeMap;

use super::column::Column;
use super::inference::ENOUGH_ROWS;
use super::names::{Likeness, Name};

/// Leaves out each feature that is named like a label or like the target, and whose value settles
/// the class in every row. A feature to which the user gave a type stays.
pub(super) fn leave_out(features: &mut [Column], values: &[f64], target: &Column, labels: &[u32]) {
    if labels.len() < ENOUGH_ROWS || labels.iter().all(|&label| label == labels[0]) {
        return;
    }
    let target = Name::new(&target.name);
    for slot in 0..features.len() {
        let name = Name::new(&features[slot].name);
        let all = features.iter().map(|column| column.name.as_str());
        if !features[slot].is_typed
            && (name.likeness(all) > Likeness::None || name.extends(&target))
            && settles(values[slot..].iter().step_by(features.len()), labels)
        {
            features[slot].left_out.get_or_insert("it gives the target away");
        }
    }
}

/// Whether the values repeat, and each occurs with only one class.
fn settles<'a>(values: impl Iterator<Item = &'a f64>, labels: &[u32]) -> bool {
    let mut classes = BTreeMap::new();
    values.zip(labels).all(|(value, label)| {
        *classes.entry(value.to_bits()).or_insert(label) == label
            && classes.len() * 4 <= labels.len()
    })
}
