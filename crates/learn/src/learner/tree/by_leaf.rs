//! The fast path for a block of rows in a Hoeffding tree, which trains one leaf at a time.
//!
//! No leaf depends on another. So the rows are partitioned down the tree, and each leaf takes its
//! own rows in runs, in their order in the stream. This avoids mispredicted branches on the way
//! down, and keeps the leaf in the CPU's cache. Any rows that are left over go through the tree one
//! by one at the end. If leaves draw random features, each leaf's first row is always left over, so
//! that the draws happen in the stream's order.

use std::ops::Range;

use super::arena::{ROOT, Tree};
use super::growth::FeatureSubset;
use super::routes::{Route, SplitNode};
use super::split::Rule;
use crate::contract::{Vote, vote_on_rows};
use crate::kernel::has_missing;
use crate::learner::bayes::IN_ORDER;
use crate::{Block, Row};

/// The number of rows that are partitioned together.
pub(super) const PIECE: usize = IN_ORDER.len();
/// A node with fewer rows than this takes them faster one by one.
const LEAST_RUN: usize = 4;

/// Working space for the row indices of a split's two branches.
pub(super) type Sides = [[u16; PIECE]; 2];

/// Votes on and learns every row of a block. The closure `step` does so for a single row, starting
/// from the root.
pub(super) fn step_block(
    tree: &mut Tree<()>,
    block: Block<'_>,
    probabilities: &mut [f64],
    step: impl Fn(&mut Tree<()>, Row<'_>, &mut [f64]) -> Vote,
) {
    let classes = tree.classes();
    let mut sides = [[0; PIECE]; 2];
    let mut pending: Vec<(usize, Range<usize>)> = Vec::new();
    for (piece, scores) in block.pieces(PIECE).zip(probabilities.chunks_mut(PIECE * classes)) {
        let mut order = IN_ORDER;
        let mut votes = [None; PIECE];
        pending.push((ROOT, 0..piece.len()));
        while let Some((node, Range { start, end })) = pending.pop() {
            let rows = &mut order[start..end];
            if rows.len() < LEAST_RUN {
                continue;
            }
            if let Route::Split(split_node) = tree.routes.get(node) {
                if let Some(left) = partition(split_node, piece, rows, &mut sides) {
                    pending.extend(
                        split_node.children().zip([start..start + left, start + left..end]),
                    );
                }
                continue;
            }
            let leaf = &mut tree.nodes[node].leaf;
            let run = leaf.step_run(&tree.growth, piece, rows, scores, &mut votes);
            if run > 0 {
                if leaf.is_due(tree.growth.grace_period) {
                    tree.try_split(node);
                }
                pending.push((node, start + run..end));
            } else if matches!(tree.subset, FeatureSubset::Same(_)) {
                // If leaves draw no random features, a leaf's first row can be learned out of the
                // stream's order.
                let at = usize::from(rows[0]);
                votes[at] = Some(step(tree, piece.row(at), &mut scores[at * classes..][..classes]));
                pending.push((node, start + 1..end));
            }
        }
        vote_on_rows(classes, scores, |at, scores| {
            votes[at].unwrap_or_else(|| step(tree, piece.row(at), scores))
        });
    }
}

/// Tells whether every split in the tree sends every row of the block to one of two branches. That
/// holds if all features are numeric and none is missing.
pub(super) fn divides_in_two<X>(tree: &Tree<X>, block: Block<'_>) -> bool {
    matches!(&tree.subset, FeatureSubset::Same(columns) if columns.nominal.is_empty())
        && !has_missing(block.features())
}

/// Votes on and learns the first of `rows` at a leaf, or a run of them, and returns how many it
/// took. It stops after a row that may make a split attempt due.
pub(super) fn step_leaf<X>(
    tree: &mut Tree<X>,
    node: usize,
    (block, rows): (Block<'_>, &[u16]),
    scores: &mut [f64],
    votes: &mut [Option<Vote>],
) -> usize {
    let Tree { nodes, growth, subset, .. } = tree;
    let leaf = &mut nodes[node].leaf;
    if rows.len() >= LEAST_RUN
        && let run @ 1.. = leaf.step_run(growth, block, rows, scores, votes)
    {
        return run;
    }
    let (at, classes) = (usize::from(rows[0]), leaf.counts.weights.len());
    let (row, scores) = (block.row(at), &mut scores[at * classes..][..classes]);
    votes[at] = Some(match row.weight > 0.0 {
        true => leaf.step(growth, subset, row, scores, false).0,
        false => leaf.vote(growth, row.features, scores),
    });
    1
}

/// Moves the rows that take the first branch to the front, keeping the order on each side, and
/// returns their number. It changes nothing and returns `None` unless the split has two branches
/// and every row takes one of them.
pub(super) fn partition(
    split_node: SplitNode,
    block: Block<'_>,
    rows: &mut [u16],
    sides: &mut Sides,
) -> Option<usize> {
    // The first arm lets the compiler drop the match on the rule from the inner loop.
    match split_node.test.rule {
        rule @ Rule::AtMost(_) => {
            partition_by(split_node, block, rows, sides, |value| rule.branch(value))
        }
        rule if split_node.test.branches() == 2 => {
            partition_by(split_node, block, rows, sides, |x| rule.branch(x))
        }
        _ => None,
    }
}

#[inline(always)]
fn partition_by(
    split_node: SplitNode,
    block: Block<'_>,
    rows: &mut [u16],
    [first, second]: &mut Sides,
    branch: impl Fn(f64) -> Option<usize>,
) -> Option<usize> {
    let column = &block.features()[split_node.test.feature as usize..];
    let width = block.width();
    let mut right = 0;
    for (done, &at) in rows.iter().enumerate() {
        // The row is written to both sides, and only one side's position advances. That leaves no
        // branch to mispredict.
        (first[(done - right) % PIECE], second[right % PIECE]) = (at, at);
        right += branch(column[usize::from(at) * width])?;
    }
    let left = rows.len() - right;
    rows[..left].copy_from_slice(&first[..left]);
    rows[left..].copy_from_slice(&second[..right]);
    Some(left)
}
