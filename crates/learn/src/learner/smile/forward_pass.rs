//! A block's way through many stacks at once, with no step taken twice.
//!
//! A member's work on a block depends only on its state and its inputs. Stacks that agree on every
//! layer so far have the same inputs, so they form one branch of a tree, and within a branch each
//! distinct member runs once. Branches and members run in parallel, with no wait between layers.

use std::sync::Arc;

use super::layout::{Layout, drop_negligible};
use super::stack::{Shared, Stack, address};
use crate::kernel::{copy_short, with_class_count, with_scratch};
use crate::learner::baseline::NoChange;
use crate::{Block, parallel};

/// One member's run over the block.
struct Step {
    /// The address of the member as it was before.
    before: usize,
    after: Shared,
    votes: Vec<f64>,
}

/// The work done so far on one block, in one layer and for one input.
///
/// More stacks may be sent through later. As members are known by their address, the caller must
/// then keep the earlier stacks alive as they were before the block.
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

/// A stack, and the place for its probabilities.
pub(super) type StackOutput<'a> = (&'a mut Stack, &'a mut [f64]);

/// The votes of each slot of a layer.
type Votes<'a> = [Option<&'a [f64]>];

#[derive(Clone, Copy)]
struct Route<'a> {
    layout: &'a Layout,
    block: Block<'a>,
}

impl ForwardPass {
    /// Takes the stacks through the block, test-then-train.
    pub(super) fn run(&mut self, layout: &Layout, block: Block<'_>, stacks: Vec<StackOutput<'_>>) {
        self.enter(Route { layout, block }, 0, &[], stacks);
    }

    fn enter(
        &mut self,
        route: Route<'_>,
        layer: usize,
        below: &Votes<'_>,
        mut stacks: Vec<StackOutput<'_>>,
    ) {
        if layer == route.layout.layers.len() {
            return stacks
                .into_iter()
                .for_each(|(_, out)| route.layout.combine(below.iter().flatten().copied(), out));
        }
        let places = route.layout.layers[layer].clone();
        let known = self.steps.len();
        let choices: Vec<Vec<Option<usize>>> = stacks
            .iter()
            .map(|(stack, _)| {
                places
                    .clone()
                    .map(|at| stack.mask[at].then(|| self.step_for(&stack.members[at])))
                    .collect()
            })
            .collect();

        // A stack lets go of its members while they run, so that one held nowhere else is not
        // copied.
        let idle: Shared = Arc::new(NoChange::default());
        let slots = |choice: &[Option<usize>]| {
            places.clone().zip(choice.to_vec()).filter_map(|(at, step)| Some((at, step?)))
        };
        for ((stack, _), choice) in stacks.iter_mut().zip(&choices) {
            slots(choice).for_each(|(at, _)| stack.members[at] = Arc::clone(&idle));
        }
        route.take_steps(layer, below, &mut self.steps[known..]);

        let mut groups: Vec<Vec<StackOutput<'_>>> = Vec::new();
        for (stack, choice) in stacks.into_iter().zip(choices) {
            slots(&choice)
                .for_each(|(at, step)| stack.0.members[at] = Arc::clone(&self.steps[step].after));
            let branch = self.branch_for(choice);
            groups.resize_with(self.branches.len(), Vec::new);
            groups[branch].push(stack);
        }
        let steps = &self.steps;
        let taken = self.branches.iter_mut().zip(groups).filter(|(_, group)| !group.is_empty());
        parallel::for_each(taken, |(branch, group)| {
            let votes: Vec<_> =
                branch.choice.iter().map(|step| step.map(|step| &*steps[step].votes)).collect();
            branch.next.enter(route, layer + 1, &votes, group);
        });
    }

    fn step_for(&mut self, member: &Shared) -> usize {
        let before = address(member);
        self.steps.iter().position(|step| step.before == before).unwrap_or_else(|| {
            self.steps.push(Step { before, after: Arc::clone(member), votes: Vec::new() });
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

impl Route<'_> {
    fn take_steps(self, layer: usize, below: &Votes<'_>, steps: &mut [Step]) {
        let run = |steps: &mut [Step], inputs: Block<'_>| {
            parallel::for_each(steps, |step| {
                step.votes = vec![0.0; inputs.len() * self.layout.classes];
                dyn_clone::arc_make_mut(&mut step.after).step_block(inputs, &mut step.votes);
                drop_negligible(&mut step.votes);
            });
        };
        if layer == 0 {
            run(steps, self.block);
        } else if !steps.is_empty() {
            let width = self.layout.output_width(layer - 1);
            with_scratch(self.block.len() * width, |inputs| {
                self.assemble(below, width, inputs);
                run(steps, self.block.with_features(inputs, width));
            });
        }
    }

    /// Lays the votes of a layer's members side by side, row by row.
    fn assemble(self, below: &Votes<'_>, width: usize, inputs: &mut [f64]) {
        let classes = self.layout.classes;
        inputs.fill(0.0);
        with_class_count(
            classes,
            #[inline(always)]
            |classes| {
                for (slot, votes) in below.iter().enumerate() {
                    let votes = votes.unwrap_or_default().chunks_exact(classes);
                    for (vote, inputs) in votes.zip(inputs.chunks_exact_mut(width)) {
                        copy_short(vote, &mut inputs[slot * classes..][..classes]);
                    }
                }
            },
        );
        for (row, inputs) in self.block.rows().zip(inputs.chunks_exact_mut(width)) {
            self.layout.pass_features(row.features, inputs);
        }
    }
}
