//! A block's way through a Hoeffding tree, one leaf at a time.
//!
//! If every leaf has the same features, no leaf depends on another. So the rows are sorted down the
//! tree, and each leaf takes its own in one run. That waits for no comparison on the way down, and
//! keeps a leaf in cache.

use std::ops::Range;

use super::arena::{Fork, ROOT, Route, Tree};
use crate::learner::bayes::{Vote, vote_on_rows};
use crate::{Block, Row};

/// Rows that are sorted together.
const PIECE: usize = 1024;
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
    let mut pending: Vec<(usize, Range<usize>)> = Vec::new();
    let (mut order, mut spare, mut votes) = ([0; PIECE], [[0; PIECE]; 2], [Vote::Counts; PIECE]);
    for (piece, scores) in block.pieces(PIECE).zip(probabilities.chunks_mut(PIECE * classes)) {
        (0..).zip(&mut order).for_each(|(at, place)| *place = at);
        pending.push((ROOT, 0..piece.len()));
        while let Some((node, Range { start, end })) = pending.pop() {
            let rows = &mut order[start..end];
            let (mut run, mut singles) = (0, rows.len());
            match tree.routes[node] {
                _ if rows.len() < LEAST_RUN => {}
                Route::Fork(fork) => {
                    if let Some(left) = sort(fork, piece, rows, &mut spare) {
                        let sides = [start..start + left, start + left..end];
                        pending.extend(fork.children().zip(sides));
                        continue;
                    }
                }
                Route::Leaf | Route::Vacant => {
                    let leaf = &mut tree.nodes[node].leaf;
                    run = leaf.step_run(&tree.growth, piece, rows, scores, &mut votes);
                    if run > 0 && leaf.is_due(tree.growth.grace_period) {
                        tree.try_split(node);
                    }
                    singles = usize::from(run == 0);
                    pending.push((node, start + run + singles..end));
                }
            }
            for at in rows[run..run + singles].iter().map(|&at| usize::from(at)) {
                votes[at] = step(tree, piece.row(at), &mut scores[at * classes..][..classes]);
            }
        }
        vote_on_rows(classes, scores, |at, _| votes[at]);
    }
}

/// Puts the rows of the first branch first, each side in its order, and counts them. It does
/// nothing unless there are two branches and every row takes one.
fn sort(fork: Fork, block: Block<'_>, rows: &mut [u16], sides: &mut Sides) -> Option<usize> {
    if fork.test.branches() != 2 {
        return None;
    }
    let (column, width) = (&block.features()[fork.test.feature as usize..], block.width());
    let (mut left, mut right) = (0, 0);
    for &at in &*rows {
        let branch = fork.test.rule.branch(column[usize::from(at) * width])?;
        // Writing to both sides, and moving on in one, leaves nothing to mispredict.
        (sides[0][left % PIECE], sides[1][right % PIECE]) = (at, at);
        (left, right) = (left + 1 - branch, right + branch);
    }
    rows[..left].copy_from_slice(&sides[0][..left]);
    rows[left..].copy_from_slice(&sides[1][..right]);
    Some(left)
}
