//! The splits of the Adaptive Random Tree Ensemble's trees.

use super::arena::Tree;
use super::growth::FeatureSubset;
use super::leaf::Leaf;
use super::routes::Route;
use super::search::{Bar, search_at_random};
use super::split::Rule;
use crate::random::Rng;

pub(super) fn try_split(tree: &mut Tree<()>, node: usize) {
    let (leaf, growth) = (&tree.nodes[node].leaf, &tree.growth);
    let bar = Bar::hoeffding(leaf, growth);
    let verdict = search_at_random(leaf, growth, bar, generator(&mut tree.subset));
    tree.follow(node, verdict);
    if let Route::Fork(fork) = tree.routes.get(node)
        && let Rule::Each(_) = fork.test.rule
    {
        for branch in fork.children() {
            if generator(&mut tree.subset).chance(0.5) {
                tree.routes.set(branch, Route::Vacant);
                tree.replace(branch, Leaf::empty(tree.classes()));
            }
        }
    }
}

fn generator(subset: &mut FeatureSubset) -> &mut Rng {
    match subset {
        FeatureSubset::PerLeaf { rng, .. } => rng,
        FeatureSubset::Same(_) => unreachable!("a tree with random splits draws its features too"),
    }
}
