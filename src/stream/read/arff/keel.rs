//! KEEL's `@inputs` and `@outputs`.

use std::collections::HashSet;

use super::tokens::{self, Split};
use crate::stream::error::quote_some;
use crate::stream::read::builder::Request;
use crate::stream::read::roles::{Declaration, Role};
use crate::words::quote;

/// The text after each keyword.
#[derive(Default)]
pub(super) struct Lists {
    pub inputs: String,
    pub outputs: String,
}

impl Lists {
    /// Sets the columns' roles, and returns the warnings and the doubts. One output is the target,
    /// and any others are left out because they would give it away.
    pub(super) fn apply(
        &self,
        columns: &mut [Declaration],
        Request { reading, wording, .. }: Request,
    ) -> (Vec<String>, Vec<String>) {
        let names: Vec<String> = columns.iter().map(|column| column.name.to_lowercase()).collect();
        let inputs = List::parse(&self.inputs, &names);
        let outputs = List::parse(&self.outputs, &names);
        let is_input = |at: usize| {
            let may_be_input = inputs.known.is_empty() || !inputs.unknown.is_empty();
            (may_be_input || inputs.known.contains(&names[at]))
                && !outputs.known.contains(&names[at])
        };
        let others = Vec::from_iter((0..names.len()).filter(|&at| !is_input(at)));
        let mut targets = others.clone();
        targets.retain(|&at| outputs.known.is_empty() || outputs.known.contains(&names[at]));
        let is_chosen = reading.target.is_some() || reading.labels.is_some();
        let target = targets.last().filter(|_| targets.len() == 1 || !is_chosen);
        for at in &others {
            if !matches!(columns[*at].role, Role::Unusable(_)) {
                let excluded = Role::Excluded("it is not among the @inputs");
                columns[*at].role = if target == Some(at) { Role::Target } else { excluded };
            }
        }

        let mut warnings = Vec::new();
        let mut doubts = Vec::new();
        let [choose, ignore] = ["target", "ignore"].map(|name| wording.setting(name));
        if targets.len() > 1 && !is_chosen {
            let names = quote_some(targets.iter().map(|&at| columns[at].name.as_str()));
            doubts.push(format!("the outputs are {names}; say which is the class with {choose}"));
        }
        // Some published files misspell a name. That is harmless where the rest settles the roles.
        let inputs_are_all =
            inputs.known.len() + inputs.unknown.len() + others.len().max(1) >= names.len();
        let lists = [
            ("@inputs", &inputs, inputs_are_all || !reading.ignore.is_empty()),
            ("@outputs", &outputs, !targets.is_empty()),
        ];
        for (keyword, list, is_settled) in lists {
            let Some(name) = list.unknown.first() else { continue };
            let problem = format!("{} in {keyword} is no attribute", quote(name));
            if is_settled || is_chosen {
                warnings.push(format!("{problem}, and is ignored"));
            } else {
                doubts.push(format!(
                    "{problem}; correct it, or name the class with {choose} and what is no feature \
                     with {ignore}"
                ));
            }
        }
        (warnings, doubts)
    }
}

/// The names after one keyword.
#[derive(Default)]
struct List {
    /// The names of declared attributes, in lower case.
    known: HashSet<String>,
    unknown: Vec<String>,
}

impl List {
    fn parse(text: &str, declared: &[String]) -> Self {
        let Ok((tokens, _)) = tokens::split(text, Split::of_list(text)) else {
            return Self { unknown: vec![text.trim().to_owned()], ..Self::default() };
        };
        let declared: HashSet<&String> = declared.iter().collect();
        let mut list = Self::default();
        for name in tokens.iter().map(|token| &*token.text).filter(|name| !name.is_empty()) {
            if declared.contains(&name.to_lowercase()) {
                list.known.insert(name.to_lowercase());
            } else {
                list.unknown.push(name.to_owned());
            }
        }
        list
    }
}
