//! One method of a plan.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PlannedMethod {
    /// No other method of the plan has this name.
    pub name: String,
    pub spec: String,
    /// A hash of the method's specs, revisions and any code outside this program. Two folders mean
    /// the same method if they have the same hash. It is `None` where it was not recorded.
    pub identity: Option<String>,
    /// The name that all the methods of a sweep share.
    pub family: Option<String>,
    /// The values that the sweep gave this method, in the same order across its family.
    pub swept: Vec<Swept>,
    /// The parameters that the warm-up chooses, each with its values as a spec spells them.
    pub tuned: Vec<(String, Vec<String>)>,
    /// The metric by which the warm-up chooses.
    pub tuned_by: Option<String>,
    /// The method's own seeds, in place of the plan's.
    pub seeds: Option<Vec<u64>>,
}

impl PlannedMethod {
    /// Whether `name` is this method's or its family's.
    pub(crate) fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.family.as_deref() == Some(name)
    }
}

/// The value that a sweep gave to one parameter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Swept {
    pub parameter: String,
    /// The value as a spec spells it.
    pub text: String,
    /// The value as a number or a flag if it is one, and otherwise as the text.
    pub value: serde_json::Value,
}

impl Swept {
    /// The values as a name shows them, such as `delay=2h, chunk=100`.
    pub(crate) fn settings(values: &[Self]) -> String {
        let setting = |Self { parameter, text, .. }: &Self| format!("{parameter}={text}");
        Vec::from_iter(values.iter().map(setting)).join(", ")
    }
}
