//! The paths that a row takes down an option tree.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::learner::tree::arena::{ROOT, Tree};
use crate::learner::tree::routes::{Route, SplitNode};

/// The state that an option tree adds to each node.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OptionState {
    /// The node's splits after the first.
    pub options: Vec<SplitNode>,
    /// The count of paths through the node, which `max_paths` limits.
    pub paths: usize,
    pub parent: Option<usize>,
}

/// A node on one of the row's paths.
#[derive(Clone, Copy)]
pub(super) struct ReachedNode {
    pub node: u32,
    pub role: Role,
}

#[derive(Clone, Copy)]
pub(super) enum Role {
    Leaf,
    EmptyBranch {
        parent: u32,
    },
    /// A split node. It learns the row, but does not vote.
    Split,
}

pub(super) type ReachedNodes = SmallVec<[ReachedNode; 64]>;

/// Lists the nodes that a row reaches, each before its children, and returns how many of them vote.
/// The nodes learn in the opposite order.
#[inline(always)]
pub(super) fn find_reached(
    tree: &Tree<OptionState>,
    features: &[f64],
    reached: &mut ReachedNodes,
) -> usize {
    // Each entry is a parent, and a child that the row has yet to visit.
    let mut pending = SmallVec::<[(u32, u32); 16]>::new();
    let mut voters = 0;
    let (mut parent, mut node) = (ROOT as u32, ROOT as u32);
    loop {
        let mut next = tree.routes.numeric_child(node as usize, features);
        let mut role = Role::Split;
        if next.is_none() {
            match tree.routes.get(node as usize) {
                Route::Leaf => role = Role::Leaf,
                Route::EmptyBranch => role = Role::EmptyBranch { parent },
                Route::Split(split_node) => next = split_node.child(features),
            }
        }
        for option in &tree[node as usize].extra.options {
            if let Some(earlier) = option.child(features).and_then(|own| next.replace(own)) {
                pending.push((node, earlier as u32));
            }
        }
        reached.push(ReachedNode { node, role });
        voters += usize::from(!matches!(role, Role::Split));
        match next.map(|child| (node, child as u32)).or_else(|| pending.pop()) {
            Some(step) => (parent, node) = step,
            None => return voters,
        }
    }
}
