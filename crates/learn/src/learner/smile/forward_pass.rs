//! Takes a block through many stacks at once, and runs no shared member twice.
//!
//! A member's work on a block depends only on its state and its inputs. Stacks that agree on every
//! layer so far have the same inputs, so they form one branch of a tree, and within a branch each
//! distinct member runs once. Branches and members run in parallel, with no wait between layers.

use std::sync::Arc;

use super::layer::{ActiveMember, Votes, step_members};
use super::layout::Layout;
use super::stack::{Shared, Stack, address};
use crate::{Block, parallel, predicted_class};

/// A copy of a stack on its way through a chunk.
pub(super) struct Trial {
    pub stack: Stack,
    pub probabilities: Vec<f64>,
    /// The accuracy on the chunk's second half.
    pub fitness: f64,
}

impl Trial {
    fn finish(&mut self, layout: &Layout, chunk: Block<'_>, last: &Votes<'_>) {
        self.probabilities = vec![0.0; chunk.len() * layout.classes];
        layout.combine(last.iter().flatten().copied(), &mut self.probabilities);
        let rows = self.probabilities.chunks(layout.classes).zip(chunk.labels());
        let scored = rows.skip(chunk.len() / 2);
        let right =
            scored.filter(|&(vote, &label)| predicted_class(vote) == label as usize).count();
        self.fitness = right as f64 / chunk.len().div_ceil(2) as f64;
    }
}

/// One member's run over the block.
struct Step {
    place: usize,
    /// The address of the member before the block.
    before: usize,
    after: Shared,
    votes: Vec<f64>,
}

/// The work done so far on one block, in one layer and for one input.
///
/// More stacks may be sent through later. Members are known by their address, so all their
/// members must have been alive when the first stack went through.
#[derive(Default)]
pub(super) struct ForwardPass {
    steps: Vec<Step>,
    branches: Vec<Branch>,
}

struct Branch {
    /// For each slot of the layer, its step, or `None` where it is off.
    choice: Vec<Option<usize>>,
    next: ForwardPass,
}

impl ForwardPass {
    /// Takes copies of the stacks through the block, test-then-train.
    pub(super) fn run(
        &mut self,
        layout: &Layout,
        block: Block<'_>,
        stacks: &[Stack],
    ) -> Vec<Trial> {
        let new =
            |stack: &Stack| Trial { stack: stack.clone(), probabilities: vec![], fitness: 0.0 };
        let mut trials = Vec::from_iter(stacks.iter().map(new));
        self.enter(layout, block, 0, &[], trials.iter_mut().collect());
        trials
    }

    fn enter(
        &mut self,
        layout: &Layout,
        block: Block<'_>,
        layer: usize,
        below: &Votes<'_>,
        trials: Vec<&mut Trial>,
    ) {
        let Some(places) = layout.layers.get(layer) else {
            return trials.into_iter().for_each(|trial| trial.finish(layout, block, below));
        };
        let known = self.steps.len();
        let mut choose = |Stack { members, mask }: &Stack| {
            Vec::from_iter(
                places.clone().map(|at| mask[at].then(|| self.step_for(at, &members[at]))),
            )
        };
        let choices = Vec::from_iter(trials.iter().map(|trial| choose(&trial.stack)));
        let new = self.steps[known..].iter_mut().map(|Step { place, after, votes, .. }| {
            ActiveMember { place: *place, member: after, votes }
        });
        step_members(layout, layer, block, below, new.collect());

        let mut groups: Vec<Vec<&mut Trial>> = Vec::new();
        for (trial, choice) in trials.into_iter().zip(choices) {
            for (member, step) in trial.stack.members[places.clone()].iter_mut().zip(&choice) {
                if let Some(step) = *step {
                    *member = Arc::clone(&self.steps[step].after);
                }
            }
            let branch = self.branch_for(choice);
            groups.resize_with(self.branches.len(), Vec::new);
            groups[branch].push(trial);
        }
        let steps = &self.steps;
        let taken = self.branches.iter_mut().zip(groups).filter(|(_, group)| !group.is_empty());
        parallel::for_each(taken, |(branch, group)| {
            let votes: Vec<_> =
                branch.choice.iter().map(|step| step.map(|step| &*steps[step].votes)).collect();
            branch.next.enter(layout, block, layer + 1, &votes, group);
        });
    }

    fn step_for(&mut self, place: usize, member: &Shared) -> usize {
        let before = address(member);
        self.steps.iter().position(|step| step.before == before).unwrap_or_else(|| {
            self.steps.push(Step { place, before, after: Arc::clone(member), votes: Vec::new() });
            self.steps.len() - 1
        })
    }

    fn branch_for(&mut self, choice: Vec<Option<usize>>) -> usize {
        self.branches.iter().position(|branch| branch.choice == choice).unwrap_or_else(|| {
            self.branches.push(Branch { choice, next: Self::default() });
            self.branches.len() - 1
        })
    }
}
