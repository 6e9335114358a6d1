//! What tells one method's stored results from another's.

use serde::Serialize;

use super::Registry;
use crate::spec::Value;
use crate::{Method, Spec};

/// All that a method's behaviour depends on. Results folders hold a hash of its JSON, so that must
/// stay the same for as long as the behaviour does.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Identity {
    /// The canonical spec, less the parameters that leave the method as it was without them.
    pub spec: String,
    /// Each classifier and detector in the spec, outermost first.
    pub parts: Vec<Part>,
}

/// One classifier or detector of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Part {
    /// The method's name in the registry.
    pub name: &'static str,
    /// Whether the method comes with the library, and is not a user's namesake.
    pub is_builtin: bool,
    /// The revision of the method's behaviour.
    pub revision: u32,
    /// Whether the method is a detector.
    pub is_detector: bool,
    /// Whether it stands in a parameter that the identity's spec leaves out.
    pub is_implied: bool,
}

/// Where a spec stands inside another.
#[derive(Clone, Copy, Default)]
struct Position {
    is_detector: bool,
    /// Whether the spec stands in a parameter that the identity's spec leaves out.
    is_implied: bool,
}

impl Registry {
    #[doc(hidden)]
    pub fn identity(&self, spec: &Spec) -> Identity {
        self.identity_at(spec, Position::default())
    }

    #[doc(hidden)]
    pub fn detector_identity(&self, spec: &Spec) -> Identity {
        self.identity_at(spec, Position { is_detector: true, is_implied: false })
    }

    fn identity_at(&self, spec: &Spec, position: Position) -> Identity {
        let mut identity =
            Identity { spec: spec.without_implied().to_string(), ..Identity::default() };
        self.add_spec(spec, position, &mut identity);
        identity
    }

    fn add_spec(&self, spec: &Spec, position: Position, identity: &mut Identity) {
        let &Method { revision, is_builtin, .. } =
            if position.is_detector { self.detector_method(spec) } else { self.classifier(spec) };
        let Position { is_detector, is_implied } = position;
        // An unrevised built-in method inside an implied parameter behaves as it always has.
        if !(is_implied && is_builtin && revision == 0) {
            let name = spec.name();
            identity.parts.push(Part { name, is_builtin, revision, is_detector, is_implied });
        }
        for (value, is_implied) in spec.values() {
            let is_implied = is_implied || position.is_implied;
            self.add_value(value, Position { is_implied, ..position }, identity);
        }
    }

    fn add_value(&self, value: &Value, position: Position, identity: &mut Identity) {
        match value {
            Value::Spec(spec) => self.add_spec(spec, position, identity),
            Value::Detector(spec) => {
                self.add_spec(spec, Position { is_detector: true, ..position }, identity);
            }
            Value::List(items) => {
                for item in items {
                    self.add_value(item, position, identity);
                }
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Param;
    use crate::detector::none::Never;
    use crate::learner::baseline::NoChange;

    fn classifier(name: &'static str) -> Method {
        Method::new(name, "", |_| NoChange::default())
    }

    fn identity(methods: impl IntoIterator<Item = Method>, spec: &str) -> Identity {
        let mut registry = Registry::builtin();
        methods.into_iter().for_each(|method| registry.register(method));
        registry.identity(&registry.parse(spec).unwrap())
    }

    #[test]
    fn a_new_parameter_counts_only_where_it_changes_the_behaviour() {
        let decay = Param::real("decay", 0.9, 0.0..=1.0, "").previously(1);
        let base = Param::nested("base", "majority", "").previously("majority");
        let grown = || classifier("own").params([decay.clone(), base.clone()]);
        let before = identity([classifier("own")], "ob(base=own)");
        assert_eq!(identity([grown()], "ob(base=own(decay=1.0))"), before);
        assert_ne!(identity([grown()], "ob(base=own)"), before);
        assert_ne!(identity([grown()], "ob(base=own(decay=1, base=ht))"), before);
        assert_ne!(identity([grown(), classifier("majority")], "ob(base=own(decay=1))"), before);
    }

    #[test]
    fn a_users_method_and_its_built_in_namesake_differ_whichever_came_first() {
        for (name, spec) in [("nb", "nb"), ("nb", "smile"), ("later", "ob(base=later)")] {
            let builtin = identity([classifier(name).builtin()], spec);
            assert_ne!(identity([classifier(name)], spec), builtin, "{spec}");
        }
    }

    #[test]
    fn a_detectors_origin_and_revision_count() {
        let own = || Method::detector("none", "", |_| Never);
        let [builtin, first, second] = [None, Some(own()), Some(own().revision(1))]
            .map(|detector| identity(detector, "ob(base=axgb)"));
        assert!(builtin != first && first != second);
    }
}
