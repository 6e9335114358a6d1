//! The list of generators, which parses a spec and builds its stream.

use std::sync::LazyLock;

use smile_learn::internal::{Signature, Vocabulary};

use super::stream::Stream;
use super::{agrawal, chain, hyperplane, imbalance, led, mixed};
use super::{random_tree, rbf, sea, sine, stagger, suite, waveform};
use crate::{Spec, SpecError};

type Build = fn(&Spec) -> Stream;

static GENERATORS: LazyLock<[(Signature, Build); 12]> = LazyLock::new(|| {
    [
        (sea::signature(), sea::build as Build),
        (hyperplane::signature(), hyperplane::build),
        (rbf::signature(), rbf::build),
        (agrawal::signature(), agrawal::build),
        (led::signature(), led::build),
        (sine::signature(), sine::build),
        (random_tree::signature(), random_tree::build),
        (waveform::signature(), waveform::build),
        (mixed::signature(), mixed::build),
        (stagger::signature(), stagger::build),
        (chain::signature(), |spec| chain::build(spec, build)),
        (imbalance::signature().with_check(|spec| imbalance::check(spec, build)), |spec| {
            imbalance::build(spec, build)
        }),
    ]
});

pub(crate) fn generators() -> impl Iterator<Item = &'static Signature> {
    GENERATORS.iter().map(|(signature, _)| signature)
}

/// Parses a generator's spec. The suite's names count as generators with no parameters.
pub(super) fn parse(text: &str) -> Result<Spec, SpecError> {
    let named = suite::NAMES.map(|name| Signature::new(name, "", Vec::new()));
    let signatures = generators().map(|known| known as &Signature).chain(&named).collect();
    Vocabulary::new("generator", signatures, Vec::new()).parse(text)
}

pub(super) fn build(spec: &Spec) -> Stream {
    if let Some(text) = suite::spec(spec.name()) {
        return build(&parse(&text).expect("the suite's specs are valid"));
    }
    let generator = GENERATORS.iter().find(|(signature, _)| signature.name == spec.name());
    generator.expect("a generator's spec comes from `parse`").1(spec)
}
