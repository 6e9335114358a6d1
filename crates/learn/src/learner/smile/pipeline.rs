//! Takes a block through one stack. While a layer works on a piece of the block, the next layer
//! works on the piece before, so that all the members work at once.

use super::layer::{ActiveMember, step_members};
use super::layout::Layout;
use super::stack::Stack;
use crate::{Block, parallel};

/// The rows in a piece: few enough for a layer's inputs to stay in cache, but worth a task.
const PIECE: usize = 1000;

pub(super) fn step_block(
    stack: &mut Stack,
    layout: &Layout,
    block: Block<'_>,
    probabilities: &mut [f64],
) {
    let pieces = Vec::from_iter(block.pieces(PIECE));
    let mut outputs = probabilities.chunks_mut(PIECE * layout.classes);
    // These hold each member's votes from the last turn and from the present turn.
    let [mut earlier, mut present] = [(); 2].map(|()| vec![Vec::new(); layout.members()]);
    let (Stack { members, mask }, depth) = (stack, layout.layers.len());
    for turn in 0..pieces.len() + depth {
        let votes_of = |layer: usize| {
            layout.layers[layer].clone().map(|at| mask[at].then_some(&earlier[at][..]))
        };
        let mut slots = (0..).zip(members.iter_mut().zip(&mut present));
        let mut tasks = Vec::new();
        for (layer, places) in layout.layers.iter().enumerate() {
            let on = slots.by_ref().take(places.len()).filter(|&(place, _)| mask[place]);
            let on = Vec::from_iter(on.map(|(place, (member, votes))| ActiveMember {
                place,
                member,
                votes,
            }));
            if let Some(&piece) = turn.checked_sub(layer).and_then(|piece| pieces.get(piece)) {
                tasks.push(Task::Step { layer, piece, members: on });
            }
        }
        if turn >= depth {
            tasks.extend(outputs.next().map(Task::Combine));
        }
        parallel::for_each(tasks, |task| match task {
            Task::Step { layer, piece, members } => {
                let below = Vec::from_iter(layer.checked_sub(1).into_iter().flat_map(votes_of));
                step_members(layout, layer, piece, &below, members);
            }
            Task::Combine(out) => layout.combine(votes_of(depth - 1).flatten(), out),
        });
        std::mem::swap(&mut earlier, &mut present);
    }
}

enum Task<'a> {
    Step { layer: usize, piece: Block<'a>, members: Vec<ActiveMember<'a>> },
    Combine(&'a mut [f64]),
}
