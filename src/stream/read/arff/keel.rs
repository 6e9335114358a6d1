//! KEEL's `@inputs` and `@outputs`.

use std::collections::HashSet;

use super::tokens::{self, Split};
use crate::stream::read::roles::{Declaration, Role};
use crate::words::{Wording, quote};

/// The text after each keyword.
#[derive(Default)]
pub(super) struct Lists {
    pub inputs: String,
    pub outputs: String,
}

impl Lists {
    /// Sets the columns' roles. The last output is the target, and any other outputs are left out
    /// because they would give it away.
    pub(super) fn apply(
        &self,
        columns: &mut [Declaration],
        warnings: &mut Vec<String>,
        wording: Wording,
    ) {
        let names: Vec<String> = columns.iter().map(|column| column.name.to_lowercase()).collect();
        let mut checked = |keyword, list| {
            listed(list, &names).unwrap_or_else(|unknown| {
                warnings.push(format!(
                    "{} in {keyword} is no attribute, so the line is ignored; see {} and {}",
                    quote(&unknown),
                    wording.setting("target"),
                    wording.setting("ignore")
                ));
                HashSet::new()
            })
        };
        let (inputs, outputs) =
            (checked("@inputs", &self.inputs), checked("@outputs", &self.outputs));
        let is_input =
            |name: &String| (inputs.is_empty() || inputs.contains(name)) && !outputs.contains(name);
        let last_output = names.iter().rposition(|name| outputs.contains(name));
        let target = last_output.or_else(|| names.iter().rposition(|name| !is_input(name)));
        for (at, (column, name)) in columns.iter_mut().zip(&names).enumerate() {
            column.role = match column.role {
                role if is_input(name) || matches!(role, Role::Unusable(_)) => role,
                _ if target == Some(at) => Role::Target,
                _ => Role::Excluded("it is not among the @inputs"),
            };
        }
    }
}

/// Returns the listed names in lower case. The error is a name that is not `declared`, which some
/// published files have.
fn listed(list: &str, declared: &[String]) -> Result<HashSet<String>, String> {
    let (tokens, _) = tokens::split(list, Split::of_list(list)).map_err(|_| list.trim())?;
    let declared: HashSet<&String> = declared.iter().collect();
    let known = |name: &str| Some(name.to_lowercase()).filter(|name| declared.contains(name));
    let names = tokens.iter().map(|token| &*token.text).filter(|name| !name.is_empty());
    names.map(|name| known(name).ok_or_else(|| name.to_owned())).collect()
}
