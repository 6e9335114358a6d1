//! Another generator's rows with chosen class shares, by rejection sampling.

use smile_learn::internal::{Signature, Value};

use super::params::seed;
use super::stream::{Concept, Stream};
use crate::random::Rng;
use crate::stream::error::SourceError;
use crate::stream::limits;
use crate::{Param, Spec};

const MAX_DRAWS: usize = 1_000_000;

pub(super) fn signature() -> Signature {
    let shares = "One for each class of the source, from class 0; they are divided by their sum.";
    let params = vec![
        Param::nested("source", "", "The generator, which gives the length and the change points.")
            .required(),
        Param::real("shares", 1.0, 0.0.., shares).list(1..=limits::CLASSES),
        seed(),
    ];
    Signature::new("imbalance", "Any generator, with its classes in the shares given.", params)
}

pub(super) fn check(spec: &Spec, build_source: fn(&Spec) -> Stream) -> Result<(), String> {
    let source = spec.nested("source");
    let shares = shares(spec);
    let name = source.name();
    let classes = build_source(source).classes;
    let given = shares.len();
    if given != classes {
        Err(format!(
            "`shares` is a list of {given}, but `{name}` has {classes} classes; give a share for each"
        ))
    } else if shares.iter().all(|&share| share == 0.0) {
        Err("all the `shares` are 0; raise one at least".to_owned())
    } else {
        Ok(())
    }
}

fn shares(spec: &Spec) -> Vec<f64> {
    let Some(Value::List(items)) = spec.get("shares") else { return Vec::new() };
    let real = |item: &Value| if let Value::Real(share) = item { Some(*share) } else { None };
    items.iter().filter_map(real).collect()
}

pub(super) fn build(spec: &Spec, build_source: fn(&Spec) -> Stream) -> Stream {
    let source = build_source(spec.nested("source"));
    let shares = shares(spec);
    // The shares are divided by the largest, so that their sum cannot overflow.
    let largest = shares.iter().copied().fold(0.0, f64::max);
    let mut cumulative_shares = Vec::new();
    let mut total = 0.0;
    for share in shares {
        total += share / largest;
        cumulative_shares.push(total);
    }
    let concept = Box::new(Imbalance { source: source.concept, cumulative_shares, total });
    Stream { concept, ..source }
}

struct Imbalance {
    source: Box<dyn Concept>,
    cumulative_shares: Vec<f64>,
    total: f64,
}

impl Concept for Imbalance {
    fn draw(
        &mut self,
        row: usize,
        rng: &mut Rng,
        features: &mut [f64],
    ) -> Result<usize, SourceError> {
        let pick = rng.uniform() * self.total;
        let class = self.cumulative_shares.partition_point(|&sum| sum <= pick);
        for _ in 0..MAX_DRAWS {
            if self.source.draw(row, rng, features)? == class {
                return Ok(class);
            }
        }
        Err(SourceError::new(format!(
            "class {class} did not come up in {MAX_DRAWS} draws from the `source`; give it 0 in \
             `shares`, or choose a source that has it throughout"
        )))
    }

    fn advance(&mut self) {
        self.source.advance();
    }
}
