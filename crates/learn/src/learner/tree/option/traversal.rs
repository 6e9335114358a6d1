//! A row's ways down an option tree.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::learner::tree::arena::{ROOT, Tree};
use crate::learner::tree::routes::{Route, SplitNode};

/// What a node has besides its first split.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct OptionState {
    pub options: Vec<SplitNode>,
    pub paths: usize,
    pub parent: Option<usize>,
}

/// One stop on the ways down.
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
    /// The end of a node's chain, where its waiting option learns if it has one.
    Split,
}

pub(super) type ReachedNodes = SmallVec<[ReachedNode; 64]>;

/// Lists the stops, each node before its children, and counts those that vote. They learn in the
/// opposite order.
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
