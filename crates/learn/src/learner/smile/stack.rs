//! The members of every layer with their switches, and a single row's way through them.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::layout::{self, Layout, drop_negligible};
use crate::kernel::with_scratch;
use crate::{Learner, Row, Setup, StateReader, StateWriter};

/// A learner that several stacks share for as long as it has the same history in all of them.
pub(super) type Shared = Arc<dyn Learner>;

pub(super) fn address(member: &Shared) -> usize {
    Arc::as_ptr(member).addr()
}

#[derive(Clone)]
pub(super) struct Stack {
    /// The members of one layer after another.
    pub members: Vec<Shared>,
    /// A member that is off gives zeros, does no work and keeps its state.
    pub mask: Vec<bool>,
}

impl Stack {
    /// Builds an untrained stack with every member on.
    pub(super) fn new(setup: &Setup<'_>) -> Self {
        // Seeds go by layer and slot, so a longer pool or another layer leaves the others alone.
        const SLOTS: usize = 1 << 16;
        let mut members = Vec::new();
        for (layer, (schema, pool)) in layout::layers(setup).enumerate() {
            let member =
                |(slot, spec)| Shared::from(setup.member(spec, &schema, layer * SLOTS + slot));
            members.extend(pool.into_iter().enumerate().map(member));
        }
        Self { mask: vec![true; members.len()], members }
    }

    pub(super) fn predict(&self, layout: &Layout, features: &[f64], probabilities: &mut [f64]) {
        forward(layout, &self.mask, features, probabilities, |member, inputs, vote| {
            self.members[member].predict(inputs, vote);
        });
    }

    pub(super) fn predict_on_arrival(
        &mut self,
        layout: &Layout,
        features: &[f64],
        out: &mut [f64],
    ) {
        forward(layout, &self.mask, features, out, |member, inputs, vote| {
            dyn_clone::arc_make_mut(&mut self.members[member]).predict_on_arrival(inputs, vote);
        });
    }

    /// Visits the members that are switched on.
    pub(super) fn visit_members(&mut self, visit: &mut dyn FnMut(&mut dyn Learner)) {
        for (member, &is_on) in self.members.iter_mut().zip(&self.mask) {
            if is_on {
                visit(dyn_clone::arc_make_mut(member));
            }
        }
    }

    /// Each layer learns from what the one before predicted before that one learned the row.
    pub(super) fn step(&mut self, layout: &Layout, row: Row<'_>, probabilities: &mut [f64]) {
        forward(layout, &self.mask, row.features, probabilities, |member, inputs, vote| {
            dyn_clone::arc_make_mut(&mut self.members[member])
                .step(inputs, row.label, row.weight, vote);
        });
    }
}

fn forward(
    layout: &Layout,
    mask: &[bool],
    features: &[f64],
    probabilities: &mut [f64],
    mut vote: impl FnMut(usize, &[f64], &mut [f64]),
) {
    let widths = (0..layout.layers.len()).map(|layer| layout.output_width(layer));
    with_scratch(widths.clone().sum(), |mut spare| {
        let mut inputs = features;
        for (members, width) in layout.layers.iter().zip(widths) {
            let output = spare.split_off_mut(..width).expect("there is room for every layer");
            output.fill(0.0);
            for (member, out) in members.clone().zip(output.chunks_mut(layout.classes)) {
                if mask[member] {
                    vote(member, inputs, out);
                    drop_negligible(out);
                }
            }
            layout.pass_features(features, output);
            inputs = output;
        }
        let last = layout.layers[layout.layers.len() - 1].len();
        layout.combine(inputs.chunks(layout.classes).take(last), probabilities);
    });
}

/// Numbers the distinct learners in order of first appearance. Returns each stack's numbers, and
/// the distinct learners.
fn numbering<'a>(stacks: &[&'a Stack]) -> (Vec<Vec<usize>>, Vec<&'a Shared>) {
    let (mut numbers, mut distinct) = (BTreeMap::new(), Vec::new());
    let mut number = |member: &'a Shared| {
        *numbers.entry(address(member)).or_insert_with(|| {
            distinct.push(member);
            distinct.len() - 1
        })
    };
    (stacks.iter().map(|stack| stack.members.iter().map(&mut number).collect()).collect(), distinct)
}

/// The memory of some stacks, with each shared learner counted once.
pub(super) fn bytes(stacks: &[&Stack]) -> usize {
    numbering(stacks).1.into_iter().map(|member| member.model_bytes()).sum()
}

/// Saves each shared learner once.
pub(super) fn save(stacks: &[&Stack], state: &mut StateWriter<'_>) -> io::Result<()> {
    let (numbers, distinct) = numbering(stacks);
    state.put(&stacks.iter().map(|stack| &stack.mask).zip(numbers).collect::<Vec<_>>())?;
    distinct.into_iter().try_for_each(|member| member.save(state))
}

/// Reads what [`save`] wrote, into copies of an untrained stack's members.
pub(super) fn restore(untrained: &Stack, state: &mut StateReader<'_>) -> io::Result<Vec<Stack>> {
    let (mut stacks, mut distinct) = (Vec::new(), Vec::<Shared>::new());
    for (mask, numbers) in state.take::<Vec<(Vec<bool>, Vec<usize>)>>()? {
        let mut members = Vec::new();
        for (number, blank) in numbers.into_iter().zip(&untrained.members) {
            if number == distinct.len() {
                let mut member = dyn_clone::clone_box(&**blank);
                member.restore(state)?;
                distinct.push(member.into());
            }
            members.push(Arc::clone(distinct.get(number).ok_or(io::ErrorKind::InvalidData)?));
        }
        stacks.push(Stack { members, mask });
    }
    Ok(stacks)
}
