//! The shape of a stack: each layer's members, what a layer reads, and how the last one votes.

use std::ops::Range;

use crate::kernel::{add_scaled, normalise_rows};
use crate::learner::ensemble::add_hard_vote;
use crate::method::Footprint;
use crate::{Feature, Param, Schema, Setup, Spec};

const PAPERS_POOL: &str = "[nb, perceptron, sgd(multiclass=binary), ht, rht, hot, hat]";

/// A smaller probability is passed on as 0. Its square would fall among the subnormal numbers,
/// which are slow and make variances meaningless.
const LEAST_PROBABILITY: f64 = 1e-100;

pub(super) fn params() -> [Param; 5] {
    let pools = "A pool for each layer, in place of `pool`; the last serves any further layers.";
    [
        Param::nested("pools", "", pools).list(1..=100).list(0..=100).default("[]"),
        Param::nested("pool", "", "The learners of every layer; empty with `pools`.")
            .list(0..=100)
            .default(PAPERS_POOL)
            .special_default(|spec| {
                (!spec.nested_lists("pools").is_empty()).then(|| "[]".to_owned())
            }),
        Param::integer(
            "layers",
            4,
            1..=100,
            "The number of layers; with `pools`, by default as many as those.",
        )
        .special_default(|spec| {
            Some(spec.nested_lists("pools").len()).filter(|&n| n > 0).map(|n| n.to_string())
        }),
        Param::flag("pass_features", false, "Whether later layers read the original features too."),
        Param::choice(
            "combine",
            &["vote", "sum"],
            "The last layer's majority, or the sum of its probabilities.",
        ),
    ]
}

pub(super) fn check(spec: &Spec) -> Result<(), String> {
    match (spec.nested_list("pool").is_empty(), spec.nested_lists("pools").is_empty()) {
        (true, true) => Err("there are no members; give some in `pool`".to_owned()),
        (false, false) => {
            Err("`pools` takes the place of `pool`; give only one of them, or set pools=[]"
                .to_owned())
        }
        _ => Ok(()),
    }
}

/// Returns the schema that each layer reads, with the specs of its members.
pub(super) fn layers<'a>(&setup: &Setup<'a>) -> impl Iterator<Item = (Schema, Vec<&'a Spec>)> {
    let mut pools = setup.spec.nested_lists("pools");
    if pools.is_empty() {
        pools.push(setup.spec.nested_list("pool"));
    }
    let (mut schema, classes) = (setup.schema.clone(), setup.schema.classes());
    let layer = move |layer: usize| {
        let pool = pools[layer.min(pools.len() - 1)].clone();
        let mut next = vec![Feature::Numeric; pool.len() * classes];
        if setup.spec.flag("pass_features") {
            next.extend(setup.schema.features());
        }
        (std::mem::replace(&mut schema, Schema::new(next, classes)), pool)
    };
    (0..setup.spec.integer("layers")).map(layer)
}

pub(super) fn footprint(setup: &Setup<'_>) -> Footprint {
    // Past the last pool, the layers are all alike. Counting each would make nested stacks so slow
    // to estimate that one too large to run could not be refused.
    let count = setup.spec.integer("layers");
    let distinct = count.min(setup.spec.nested_lists("pools").len().max(1) + 1);
    let layer = |(at, (schema, pool)): (usize, (Schema, Vec<&Spec>))| {
        let members: Footprint =
            pool.into_iter().map(|spec| setup.member_footprint(spec, &schema)).sum();
        members.times(if at + 1 == distinct { (count - at) as f64 } else { 1.0 })
    };
    layers(setup).take(distinct).enumerate().map(layer).sum()
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    /// Each layer's places among all the members.
    pub layers: Vec<Range<usize>>,
    pub classes: usize,
    /// Each member's estimated time for a row. It decides only which member starts first.
    pub costs: Vec<f64>,
    /// The number of original features that later layers read.
    passed: usize,
    by_sum: bool,
}

impl Layout {
    pub(super) fn new(setup: &Setup<'_>) -> Self {
        let mut end = 0;
        let places = |(_, pool): (Schema, Vec<&Spec>)| {
            end += pool.len();
            end - pool.len()..end
        };
        let costs = |(schema, pool): (Schema, Vec<&Spec>)| {
            let cost = |spec| setup.member_footprint(spec, &schema).nanoseconds;
            Vec::from_iter(pool.into_iter().map(cost))
        };
        Self {
            layers: layers(setup).map(places).collect(),
            classes: setup.schema.classes(),
            costs: layers(setup).flat_map(costs).collect(),
            passed: if setup.spec.flag("pass_features") { setup.schema.width() } else { 0 },
            by_sum: setup.spec.choice("combine") == "sum",
        }
    }

    pub(super) fn members(&self) -> usize {
        self.layers.last().map_or(0, |last| last.end)
    }

    /// The width of what a layer hands on: its members' probabilities, then any features.
    pub(super) fn output_width(&self, layer: usize) -> usize {
        self.layers[layer].len() * self.classes + self.passed
    }

    pub(super) fn passes_features(&self) -> bool {
        self.passed > 0
    }

    /// Writes the original features, if they are passed on, at the end of a layer's output.
    #[inline]
    pub(super) fn pass_features(&self, features: &[f64], output: &mut [f64]) {
        if self.passes_features() {
            let start = output.len() - self.passed;
            output[start..].copy_from_slice(features);
        }
    }

    /// The stack's probabilities for one row or more, from those of the last layer's members that
    /// are switched on.
    #[inline]
    pub(super) fn combine<'a>(
        &self,
        members: impl Iterator<Item = &'a [f64]>,
        probabilities: &mut [f64],
    ) {
        probabilities.fill(0.0);
        for votes in members {
            if self.by_sum {
                add_scaled(probabilities, 1.0, votes);
                continue;
            }
            let rows = probabilities.chunks_exact_mut(self.classes);
            for (sums, vote) in rows.zip(votes.chunks_exact(self.classes)) {
                add_hard_vote(sums, 1.0, vote);
            }
        }
        normalise_rows(probabilities, self.classes);
    }
}

/// Sets negligible probabilities to 0. It also caps them at 1, so that the next layer can rely on
/// their range.
#[inline]
pub(super) fn drop_negligible(probabilities: &mut [f64]) {
    for probability in probabilities {
        *probability = if *probability < LEAST_PROBABILITY {
            0.0
        } else if *probability < 1.0 {
            *probability
        } else {
            1.0
        };
    }
}
