//! A row's ways down an option tree.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::learner::tree::arena::{ROOT, Tree};
use crate::learner::tree::routes::{Fork, Route};

/// What a node has besides its first split.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Chain {
    pub options: Vec<Fork>,
    pub paths: usize,
    pub parent: Option<usize>,
}

/// One stop on the ways down.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub node: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Leaf,
    Vacant {
        parent: u32,
    },
    /// The end of a node's chain, where its waiting option learns if it has one.
    ChainEnd,
}

pub(super) type Visits = SmallVec<[Visit; 64]>;

/// Lists the stops, each node before its children, and counts those that vote. They learn in the
/// opposite order.
#[inline(always)]
pub(super) fn find_visits(tree: &Tree<Chain>, features: &[f64], visits: &mut Visits) -> usize {
    let (mut pending, mut voters) = (SmallVec::<[(u32, u32); 16]>::new(), 0);
    let (mut parent, mut node) = (ROOT as u32, ROOT as u32);
    loop {
        let (mut next, mut kind) =
            (tree.routes.numeric_child(node as usize, features), Kind::ChainEnd);
        if next.is_none() {
            match tree.routes.get(node as usize) {
                Route::Leaf => kind = Kind::Leaf,
                Route::Vacant => kind = Kind::Vacant { parent },
                Route::Fork(fork) => next = fork.child(features),
            }
        }
        for option in &tree[node as usize].extra.options {
            if let Some(earlier) = option.child(features).and_then(|own| next.replace(own)) {
                pending.push((node, earlier as u32));
            }
        }
        visits.push(Visit { node, kind });
        voters += usize::from(!matches!(kind, Kind::ChainEnd));
        match next.map(|child| (node, child as u32)).or_else(|| pending.pop()) {
            Some(step) => (parent, node) = step,
            None => return voters,
        }
    }
}
