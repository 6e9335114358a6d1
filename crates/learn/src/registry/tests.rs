use proptest::prelude::*;

use super::*;
use crate::learner::baseline;
use crate::{Method, Param, Schema};

/// Returns a registry with one more method, which takes texts and is no learner.
fn with_program() -> Registry {
    let (mut registry, command) = (Registry::builtin(), Param::text("command", "").list(1..=9));
    registry.register(Method::without_learner("external", "").params([command]));
    registry
}

#[test]
fn defaults_that_lead_in_a_circle_are_refused() {
    let mut registry = Registry::builtin();
    for (name, base) in [("hen", "ob(base=egg)"), ("egg", "hen")] {
        let method = Method::new(name, "", |_| baseline::NoChange::default());
        registry.register(method.params([Param::nested("base", base, "")]));
    }
    let error = registry.parse("hen").unwrap_err().to_string();
    assert!(error.contains("the default of `base` holds itself"), "{error}");
    assert!(registry.parse("hen(base=hen(base=nb))").is_ok());
}

#[test]
fn a_bad_spec_is_refused_at_its_place_with_a_hint() {
    let deep = format!("{}nb{}", "ob(base=".repeat(40), ")".repeat(40));
    let cases = [
        ("smile_gaa", "smile_gaa", "did you mean `smile_ga`?"),
        ("ob(base=ht(grace=5))", "grace", "did you mean `grace_period`?"),
        ("ob(size=0)", "0", "a whole number from 1 to 10000"),
        ("ob(size=2.5)", "2.5", "a whole number"),
        ("ht(delta=nan)", "nan", "a number in (0, 1)"),
        ("ht(delta=1)", "1", "a number in (0, 1)"),
        ("ht(leaf=bayes)", "bayes", "adaptive or nb or majority"),
        ("ht(delta=0.1, delta=0.2)", "delta", "given twice"),
        ("ht(50)", "50", "name=value"),
        ("ht(delta=0.1", "", "expected `,` or `)`"),
        ("ht é", "é", "expected the end of the spec"),
        ("hat(detector=adwn)", "adwn", "unknown detector `adwn`; did you mean `adwin`?"),
        ("smile(pool=nb)", "nb", "a list of"),
        ("smile(pool=[])", "smile(pool=[])", "no members"),
        ("smile_plus(pool=[nb])", "smile_plus(pool=[nb])", "`pools` takes the place of `pool`"),
        ("external", "external", "`command` is required"),
        ("ob(base=external(command=[x]))", "external", "is no learner"),
        (&deep, "", "may nest 32 levels"),
    ];
    for (spec, place, hint) in cases {
        let error = with_program().parse(spec).unwrap_err();
        assert_eq!(&spec[error.span()], place, "{error}");
        assert!(error.to_string().contains(hint), "{spec}: {error}");
    }
}

#[test]
fn spellings_of_one_spec_have_one_canonical_text() {
    let canonical = |text| Registry::builtin().parse(text).unwrap().to_string();
    let expected = "sgd(multiclass=binary, loss=hinge, learning_rate=0.0001, l2=0, scale=auto)";
    assert_eq!(canonical(" sgd ( l2 = -0.0 , multiclass = 'binary' , ) "), expected);
    assert_eq!(canonical("knn(window=1e3, k=1_0)"), canonical("knn()"));
}

#[test]
fn setting_a_parameter_is_the_same_as_writing_it() {
    let registry = Registry::builtin();
    let cases = [
        ("sgd", "multiclass", "binary", "sgd(multiclass=binary)"),
        (
            "sgd(learning_rate=0.1)",
            "multiclass",
            "binary",
            "sgd(multiclass=binary, learning_rate=0.1)",
        ),
        ("ob(base=hat)", "base.detector.delta", "0.1", "ob(base=hat(detector=adwin(delta=0.1)))"),
        ("smile", "pools", "[[nb], [ht]]", "smile(pools=[[nb], [ht]], pool=[], layers=2)"),
    ];
    for (spec, path, value, expected) in cases {
        assert_eq!(
            registry.set(&registry.parse(spec).unwrap(), path, value),
            registry.parse(expected)
        );
    }
}

#[test]
fn a_registered_method_replaces_its_namesake_inside_ensembles_too() {
    let mut registry = Registry::builtin();
    registry.register(Method::new("nb", "A stand-in.", |_| baseline::NoChange::default()));
    let mut stack =
        registry.learner("smile(layers=1, pool=[nb])", &Schema::numeric(1, 3), 1).unwrap();
    stack.learn(&[0.0], 2, 1.0);
    let mut vote = [0.0; 3];
    stack.predict(&[5.0], &mut vote);
    assert_eq!(vote, [0.0, 0.0, 1.0]);
}

#[test]
fn stacks_within_stacks_are_estimated_without_counting_every_member() {
    let spec = format!("{}nb{}", "smile(layers=100, pool=[".repeat(8), "])".repeat(8));
    let (registry, schema) = (Registry::builtin(), Schema::numeric(2, 2));
    let bytes = |spec| registry.footprint(&registry.parse(spec).unwrap(), &schema).bytes;
    assert!((bytes(&spec) / bytes("nb") / 1e16 - 1.0).abs() < 1e-9);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_survives_as_an_argument_of_a_program(text in "(\\PC|[\"'\\\\ ,)])*") {
        let (registry, quoted) = (with_program(), crate::spec::Value::Text(text.clone()));
        let spec = registry.parse(&format!("external(command=[{quoted}])")).unwrap();
        prop_assert_eq!(spec.texts("command"), [&text]);
    }
}
