//! One layer's work on a block of rows.

use super::layout::{Layout, drop_negligible};
use super::stack::Shared;
use crate::kernel::{copy_short, with_class_count, with_scratch};
use crate::{Block, parallel};

/// The votes of each slot of a layer, row after row, or `None` where the member is off.
pub(super) type Votes<'a> = [Option<&'a [f64]>];

/// A member that is on, and the buffer for its votes.
pub(super) struct ActiveMember<'a> {
    /// The member's position among all the members of its stack.
    pub place: usize,
    pub member: &'a mut Shared,
    pub votes: &'a mut Vec<f64>,
}

/// Takes some members of a layer through a block, side by side.
pub(super) fn step_members(
    layout: &Layout,
    layer: usize,
    block: Block<'_>,
    below: &Votes<'_>,
    mut members: Vec<ActiveMember<'_>>,
) {
    let width = layer.checked_sub(1).map(|below| layout.output_width(below));
    if members.is_empty() {
        return;
    }
    // The slowest members start first, so that no thread is left waiting at the end.
    members.sort_by(|a, b| layout.costs[b.place].total_cmp(&layout.costs[a.place]));
    with_scratch(block.len() * width.unwrap_or(0), |inputs| {
        let block = width.map_or(block, |width| {
            assemble(layout, block, below, inputs);
            block.with_features(inputs, width).within_unit(!layout.passes_features())
        });
        parallel::for_each(members, |ActiveMember { member, votes, .. }| {
            votes.resize(block.len() * layout.classes, 0.0);
            dyn_clone::arc_make_mut(member).step_block(block, votes);
            drop_negligible(votes);
        });
    });
}

/// Lays the votes of a layer's members side by side, row by row.
fn assemble(layout: &Layout, block: Block<'_>, below: &Votes<'_>, inputs: &mut [f64]) {
    let width = inputs.len() / block.len();
    let no_vote = vec![0.0; layout.classes];
    with_class_count(
        layout.classes,
        #[inline(always)]
        |classes| {
            for (at, inputs) in inputs.chunks_exact_mut(width).enumerate() {
                for (votes, slot) in below.iter().zip(inputs.chunks_exact_mut(classes)) {
                    let vote = votes.map_or(&no_vote[..], |votes| &votes[at * classes..]);
                    copy_short(&vote[..classes], slot);
                }
                layout.pass_features(block.row(at).features, inputs);
            }
        },
    );
}
