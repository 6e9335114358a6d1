//! The declaration of parameters.

use std::ops::{Bound, RangeBounds, RangeInclusive};

use super::Spec;
use super::value::real_text;

/// One parameter of a method: its name, default, allowed values and help.
///
/// ```
/// use smile_learn::Param;
///
/// let window = Param::integer("window", 100, 1..=10_000, "Rows to remember.");
/// let decay = Param::real("decay", 0.99, 0.0..=1.0, "How much of the past each row keeps.");
/// ```
#[derive(Clone, Debug)]
pub struct Param {
    #[doc(hidden)]
    pub name: &'static str,
    /// The default, as a user would write it. `None` makes the parameter required.
    #[doc(hidden)]
    pub default: Option<String>,
    #[doc(hidden)]
    pub help: &'static str,
    pub(super) kind: Kind,
    /// Gives another default if the parameters declared before this one call for it.
    pub(super) special_default: fn(&Spec) -> Option<String>,
    /// The value with which the method behaves as it did before it had this parameter.
    pub(super) previously: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Integer(RangeInclusive<u64>),
    Real(Bound<f64>, Bound<f64>),
    Flag,
    Choice(&'static [&'static str]),
    Text,
    Signed,
    Literal,
    Nested,
    Detector,
    List(Box<Kind>, RangeInclusive<usize>),
}

impl Param {
    fn new(name: &'static str, default: impl ToString, kind: Kind, help: &'static str) -> Self {
        let default = Some(default.to_string());
        Self { name, default, help, kind, special_default: |_| None, previously: None }
    }

    /// A whole number, read with [`Spec::integer`].
    pub fn integer(
        name: &'static str,
        default: u64,
        range: RangeInclusive<u64>,
        help: &'static str,
    ) -> Self {
        Self::new(name, default, Kind::Integer(range), help)
    }

    /// A finite number, read with [`Spec::real`].
    pub fn real(
        name: &'static str,
        default: f64,
        range: impl RangeBounds<f64>,
        help: &'static str,
    ) -> Self {
        let kind = Kind::Real(range.start_bound().cloned(), range.end_bound().cloned());
        Self::new(name, real_text(default), kind, help)
    }

    /// A number above 0 and below 1.
    #[doc(hidden)]
    pub fn fraction(name: &'static str, default: f64, help: &'static str) -> Self {
        Self::real(name, default, (Bound::Excluded(0.0), Bound::Excluded(1.0)), help)
    }

    /// A number above 0 and at most `most`.
    #[doc(hidden)]
    pub fn positive(name: &'static str, default: f64, most: f64, help: &'static str) -> Self {
        Self::real(name, default, (Bound::Excluded(0.0), Bound::Included(most)), help)
    }

    /// `true` or `false`, read with [`Spec::flag`].
    pub fn flag(name: &'static str, default: bool, help: &'static str) -> Self {
        Self::new(name, default, Kind::Flag, help)
    }

    /// One of some words, read with [`Spec::choice`]. The first is the default.
    pub fn choice(name: &'static str, words: &'static [&'static str], help: &'static str) -> Self {
        Self::new(name, words[0], Kind::Choice(words), help)
    }

    /// Another spec, such as an ensemble's base learner, read with [`Spec::nested`].
    pub fn nested(name: &'static str, default: &str, help: &'static str) -> Self {
        Self::new(name, default, Kind::Nested, help)
    }

    /// A parameter that takes any text, and has no default.
    #[doc(hidden)]
    pub fn text(name: &'static str, help: &'static str) -> Self {
        Self::new(name, "", Kind::Text, help).required()
    }

    /// A parameter that takes a whole number of either sign, and has no default.
    #[doc(hidden)]
    pub fn signed(name: &'static str, help: &'static str) -> Self {
        Self::new(name, "", Kind::Signed, help).required()
    }

    /// A parameter that takes a value of any type, and has no default.
    #[doc(hidden)]
    pub fn literal(name: &'static str, help: &'static str) -> Self {
        Self::new(name, "", Kind::Literal, help).required()
    }

    /// A drift detector, such as `adwin(delta=0.01)`, built by
    /// [`Setup::detector`](crate::Setup::detector).
    pub fn detector(name: &'static str, default: &str, help: &'static str) -> Self {
        Self::new(name, default, Kind::Detector, help)
    }

    /// Marks a parameter that was added to a method in use, which until then behaved as it does
    /// with `value`. Results that were stored without the parameter are still found for that value.
    ///
    /// ```
    /// use smile_learn::Param;
    ///
    /// let decay = Param::real("decay", 1.0, 0.0..=1.0, "How much is kept.").previously(1.0);
    /// ```
    #[must_use]
    pub fn previously(self, value: impl ToString) -> Self {
        Self { previously: Some(value.to_string()), ..self }
    }

    /// Lets the default depend on the parameters that are declared before this one.
    pub(crate) fn special_default(self, special_default: fn(&Spec) -> Option<String>) -> Self {
        Self { special_default, ..self }
    }

    /// Turns this parameter into a list of values of its kind. The list has no default until it is
    /// given one.
    #[doc(hidden)]
    pub fn list(self, length: RangeInclusive<usize>) -> Self {
        Self { kind: Kind::List(Box::new(self.kind), length), default: None, ..self }
    }

    /// Replaces the parameter's default. The new one is written as a user would write it.
    #[doc(hidden)]
    pub fn default(self, default: impl ToString) -> Self {
        Self { default: Some(default.to_string()), ..self }
    }

    /// Removes the parameter's default, so that the user has to give a value.
    #[doc(hidden)]
    pub fn required(self) -> Self {
        Self { default: None, ..self }
    }

    /// Describes the allowed values in words.
    #[doc(hidden)]
    pub fn allowed(&self) -> String {
        self.kind.describe()
    }
}

impl Kind {
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Integer(range) => {
                format!("a whole number from {} to {}", range.start(), range.end())
            }
            Self::Real(Bound::Unbounded, Bound::Unbounded) => "a number".to_owned(),
            Self::Real(low, high) => {
                let end = |bound: &Bound<f64>, infinity: &str| match bound {
                    Bound::Included(end) | Bound::Excluded(end) => real_text(*end),
                    Bound::Unbounded => infinity.to_owned(),
                };
                let open = if matches!(low, Bound::Included(_)) { '[' } else { '(' };
                let close = if matches!(high, Bound::Included(_)) { ']' } else { ')' };
                format!("a number in {open}{}, {}{close}", end(low, "-∞"), end(high, "∞"))
            }
            Self::Flag => "true or false".to_owned(),
            Self::Choice(words) => words.join(" or "),
            Self::Text => "a text".to_owned(),
            Self::Signed => "a whole number".to_owned(),
            Self::Literal => "a number, a text, true, false, None or a list".to_owned(),
            Self::Nested => "a spec".to_owned(),
            Self::Detector => "a detector".to_owned(),
            Self::List(item, length) => {
                format!(
                    "a list of {} to {}, each {}",
                    length.start(),
                    length.end(),
                    item.describe()
                )
            }
        }
    }
}

/// A rule that spans several parameters. The error says what is wrong and how to mend it.
pub type Check = fn(&Spec) -> Result<(), String>;

/// What a name in a spec stands for, as far as parsing and help need to know.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Signature {
    pub name: &'static str,
    pub summary: &'static str,
    /// The authors and year of the method's paper.
    pub reference: Option<&'static str>,
    pub params: Vec<Param>,
    pub check: Check,
}

#[doc(hidden)]
impl Signature {
    pub fn new(name: &'static str, summary: &'static str, params: Vec<Param>) -> Self {
        Self { name, summary, reference: None, params, check: |_| Ok(()) }
    }

    pub fn description(&self) -> String {
        self.reference.map_or_else(
            || self.summary.to_owned(),
            |source| format!("{} From {source}.", self.summary),
        )
    }

    /// Makes each parameter's [`previously`](Param::previously) value its default, so that the
    /// method behaves as it did before those parameters were added.
    pub(crate) fn restore_former_defaults(&mut self) {
        for param in self.params.iter_mut().filter(|param| param.previously.is_some()) {
            param.default = param.previously.clone();
        }
    }

    pub fn with_check(self, check: Check) -> Self {
        Self { check, ..self }
    }
}
