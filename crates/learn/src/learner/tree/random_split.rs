//! The random splits in the trees of the Adaptive Random Tree Ensemble (Paim and Enembreck, 2024).
//!
//! At each attempt, a numeric feature proposes a single random threshold, and the Hoeffding bound
//! decides among the features as usual. After a multiway split, each branch has an even chance of
//! starting empty, without the class counts that it would inherit.

use super::arena::Tree;
use super::growth::FeatureSubset;
use super::leaf::Leaf;
use super::routes::Route;
use super::search::{SplitCondition, search_at_random};
use super::split::Rule;
use crate::random::Rng;

pub(super) fn try_split(tree: &mut Tree<()>, node: usize) {
    let leaf = &tree.nodes[node].leaf;
    let growth = &tree.growth;
    let condition = SplitCondition::hoeffding(leaf, growth);
    let decision = search_at_random(leaf, growth, condition, generator(&mut tree.subset));
    tree.apply_decision(node, decision);
    if let Route::Split(split_node) = tree.routes.get(node)
        && let Rule::Each(_) = split_node.test.rule
    {
        for branch in split_node.children() {
            if generator(&mut tree.subset).chance(0.5) {
                tree.routes.set(branch, Route::EmptyBranch);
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
