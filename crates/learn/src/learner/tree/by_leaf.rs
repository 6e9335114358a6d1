//! A block's way through a Hoeffding tree, one leaf at a time.
//!
//! No leaf depends on another, so the rows are sorted down the tree, and each leaf takes its own in
//! runs. That waits for no comparison on the way down, and keeps a leaf in cache. The rows that are
//! left over go one by one at the end. Where leaves draw their features, those include each leaf's
//! first, so the draws come in the order of the stream.

use std::ops::Range;

use super::arena::{ROOT, Tree};
use super::growth::FeatureSubset;
use super::routes::{Route, SplitNode};
use super::split::Rule;
use crate::learner::bayes::{IN_ORDER, Vote, vote_on_rows};
use crate::{Block, Row};

/// Rows that are sorted together.
const PIECE: usize = IN_ORDER.len();
/// Fewer rows than this are quicker one by one.
const LEAST_RUN: usize = 4;

type Sides = [[u16; PIECE]; 2];

/// `step` takes a single row from the root.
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
                // With no features to draw, a leaf's first row need not wait its turn.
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

/// Lets a tree that is a single leaf take one run from the start of a block, and counts its rows.
pub(super) fn step_root<X>(
    tree: &mut Tree<X>,
    block: Block<'_>,
    probabilities: &mut [f64],
) -> usize {
    let leaf = &mut tree.nodes[ROOT].leaf;
    let mut votes = [None; PIECE];
    let rows = &IN_ORDER[..block.len().min(PIECE)];
    let run = leaf.step_run(&tree.growth, block, rows, probabilities, &mut votes);
    let classes = leaf.counts.weights.len();
    vote_on_rows(classes, &mut probabilities[..run * classes], |at, _| {
        votes[at].expect("the run has voted")
    });
    run
}

/// Puts the rows of the first branch first, each side in its order, and counts them. It does
/// nothing unless there are two branches and every row takes one.
fn partition(
    split_node: SplitNode,
    block: Block<'_>,
    rows: &mut [u16],
    sides: &mut Sides,
) -> Option<usize> {
    // With the rule known, the loop has no test of its kind.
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
        // Writing to both sides, and moving on in one, leaves nothing to mispredict.
        (first[(done - right) % PIECE], second[right % PIECE]) = (at, at);
        right += branch(column[usize::from(at) * width])?;
    }
    let left = rows.len() - right;
    rows[..left].copy_from_slice(&first[..left]);
    rows[left..].copy_from_slice(&second[..right]);
    Some(left)
}
