//! Uniform rows labelled by a random decision tree (Domingos and Hulten, 2000).

use smile_learn::internal::Signature;

use super::params::{self, class_count};
use super::stream::{Stream, concept_rng, nominal_column, numeric_columns};
use crate::random::Rng;
use crate::{Param, Spec};

const MAX_LEAVES: f64 = 1e6;

pub(super) fn signature() -> Signature {
    params::signature(
        "random_tree",
        "Uniform numeric and nominal features, labelled by a random decision tree.",
        vec![
            Param::integer("numeric", 5, 0..=10_000, "The number of numeric features."),
            Param::integer("nominal", 5, 0..=1000, "The number of nominal features."),
            Param::integer("categories", 5, 2..=100, "The values of each nominal feature."),
            class_count(2),
            Param::integer("depth", 5, 1..=19, "The greatest depth of a leaf."),
            Param::integer("min_depth", 3, 1..=19, "The depth from which a node may be a leaf."),
            Param::real("leaf_share", 0.15, 0.0..=1.0, "The chance that such a node is a leaf."),
        ],
    )
    .with_check(|spec| {
        let branches = if spec.integer("nominal") > 0 { spec.integer("categories") } else { 2 };
        if spec.integer("numeric") + spec.integer("nominal") == 0 {
            Err("there is no feature; raise `numeric` or `nominal`".to_owned())
        } else if (branches as f64).powi(spec.integer("depth") as i32) > MAX_LEAVES {
            Err(format!("the tree could have more than {MAX_LEAVES} leaves; lower `depth`"))
        } else {
            Ok(())
        }
    })
}

enum Node {
    Leaf(usize),
    Threshold(usize, f64, Vec<Node>),
    Category(usize, Vec<Node>),
}

struct TreeBuilder<'a> {
    spec: &'a Spec,
    rng: Rng,
    /// The range of each numeric feature that can reach the current node.
    ranges: Vec<(f64, f64)>,
    /// The nominal features that no ancestor of the current node splits on.
    unused: Vec<usize>,
}

impl TreeBuilder<'_> {
    fn grow(&mut self, depth: usize) -> Node {
        let spec = self.spec;
        let choices = self.ranges.len() + self.unused.len();
        let may_end = depth >= spec.integer("min_depth");
        if depth == spec.integer("depth")
            || choices == 0
            || (may_end && self.rng.chance(spec.real("leaf_share")))
        {
            return Node::Leaf(self.rng.below(spec.integer("classes")));
        }
        let choice = self.rng.below(choices);
        if let Some(&(low, high)) = self.ranges.get(choice) {
            let threshold = low + self.rng.uniform() * (high - low);
            let children = [(low, threshold), (threshold, high)].map(|range| {
                self.ranges[choice] = range;
                self.grow(depth + 1)
            });
            self.ranges[choice] = (low, high);
            return Node::Threshold(choice, threshold, children.into());
        }
        let feature = self.unused.swap_remove(choice - self.ranges.len());
        let children = (0..spec.integer("categories")).map(|_| self.grow(depth + 1)).collect();
        self.unused.push(feature);
        Node::Category(feature, children)
    }
}

pub(super) fn build(spec: &Spec) -> Stream {
    let [numeric, nominal, categories] =
        ["numeric", "nominal", "categories"].map(|n| spec.integer(n));
    let ranges = vec![(0.0, 1.0); numeric];
    let unused = (numeric..numeric + nominal).collect();
    let root = TreeBuilder { spec, rng: concept_rng(spec), ranges, unused }.grow(0);
    let mut columns = numeric_columns(numeric);
    columns.extend((1..=nominal).map(|number| nominal_column(format!("n{number}"), categories)));
    Stream::new(spec, columns, spec.integer("classes"), move |_, rng, features| {
        features[..numeric].fill_with(|| rng.uniform());
        features[numeric..].fill_with(|| rng.below(categories) as f64);
        let mut node = &root;
        loop {
            node = match node {
                Node::Leaf(class) => return *class,
                Node::Threshold(at, threshold, sides) => {
                    &sides[usize::from(features[*at] >= *threshold)]
                }
                Node::Category(at, children) => &children[features[*at] as usize],
            }
        }
    })
}
