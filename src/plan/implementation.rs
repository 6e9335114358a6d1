//! The kind of code that a method is, on which its costs depend as much as on its algorithm.

use super::JobKey;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Implementation {
    /// Rust code in this program, which includes a learner that a library's user registered.
    #[default]
    BuiltIn,
    /// A method of which any part, such as a member or a detector, is Python code.
    Python,
    External,
}

impl Implementation {
    const ALL: [Self; 3] = [Self::BuiltIn, Self::Python, Self::External];

    /// Tells the implementation from a job's key, which every release has stored.
    pub(crate) fn of(key: &JobKey) -> Self {
        let is_external = key.spec.split('(').next() == Some("external")
            && !key.qualifiers.iter().any(|qualifier| qualifier == "own external");
        match key.program {
            None => Self::BuiltIn,
            Some(_) if is_external => Self::External,
            Some(_) => Self::Python,
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::BuiltIn => "built-in",
            Self::Python => "Python",
            Self::External => "external",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|one| one.name().eq_ignore_ascii_case(name))
    }

    pub(crate) fn are_mixed(mut all: impl Iterator<Item = Self>) -> bool {
        all.next().is_some_and(|first| all.any(|other| other != first))
    }
}
