//! The fast path for a block of rows in an option tree, which trains one node at a time.
//!
//! The rows are partitioned down every split, and wait at each node that they reach. Only a split
//! attempt lets one node affect another. So the attempts are made in the stream's order, each once
//! its node has caught up, and otherwise a node takes its rows in long runs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::growth::OptionTree;
use super::vote_sum::{Ballot, Tally, VoteScale, add_up};
use crate::Block;
use crate::contract::{Vote, vote_on_rows};
use crate::kernel::{copy_short, with_class_count};
use crate::learner::bayes::IN_ORDER;
use crate::learner::tree::arena::ROOT;
use crate::learner::tree::by_leaf::{self, PIECE, Sides};
use crate::learner::tree::routes::{Route, SplitNode};

/// Votes on and learns up to [`PIECE`] rows, which every split must
/// [divide in two](by_leaf::divides_in_two).
pub(super) fn step_piece(model: &mut OptionTree, piece: Block<'_>, scores: &mut [f64]) {
    Pass::new(model, piece, scores).run();
}

/// One piece's way through the tree.
struct Pass<'a> {
    model: &'a mut OptionTree,
    piece: Block<'a>,
    /// The leaves write their votes here, and at the end it takes the sums.
    scores: &'a mut [f64],
    forms: [Option<Vote>; PIECE],
    /// The lists of rows of all the nodes that are reached.
    lists: Vec<u16>,
    /// For each node, the part of `lists` that it has yet to take.
    waiting: Vec<Range<usize>>,
    reached: Vec<usize>,
    /// Each node's next possible attempt, as its row and the node. Children come before parents.
    attempts: BinaryHeap<(Reverse<u16>, usize)>,
    ballots: Vec<Ballot>,
    ballot_scores: Vec<f64>,
    /// Each run of ballots, with its leaf.
    runs: Vec<(usize, Range<usize>)>,
    tallies: Vec<Tally>,
    sides: Sides,
}

impl<'a> Pass<'a> {
    fn new(model: &'a mut OptionTree, piece: Block<'a>, scores: &'a mut [f64]) -> Self {
        Self {
            waiting: vec![0..0; model.tree.nodes.len()],
            model,
            piece,
            forms: [None; PIECE],
            lists: IN_ORDER[..piece.len()].to_vec(),
            reached: Vec::new(),
            attempts: BinaryHeap::new(),
            ballots: Vec::new(),
            ballot_scores: Vec::new(),
            scores,
            runs: Vec::new(),
            tallies: vec![Tally::EMPTY; piece.len()],
            sides: [[0; PIECE]; 2],
        }
    }

    fn run(&mut self) {
        self.waiting[ROOT] = 0..self.piece.len();
        self.reached.push(ROOT);
        self.send_down(0);
        let mut has_split = false;
        while let Some((Reverse(row), node)) = self.attempts.pop() {
            has_split |= self.attempt(node, row);
            let is_last_of_row = self.attempts.peek().is_none_or(|(next, _)| next.0 > row);
            if is_last_of_row && std::mem::take(&mut has_split) {
                self.model.stop_searching_at_full_nodes();
            }
        }
        for at in 0..self.reached.len() {
            self.catch_up(self.reached[at], u16::MAX);
        }

        self.runs.sort_by_key(|&(node, _)| node);
        let order = self.runs.iter().flat_map(|(_, run)| run.clone());
        add_up(&self.ballots, &mut self.ballot_scores, order, &mut self.tallies, self.scores);
        vote_on_rows(self.model.tree.classes(), self.scores, |at, _| self.tallies[at].form);
    }

    /// Sends the rows of the reached nodes, from the one at `first` on, down to the leaves.
    fn send_down(&mut self, mut first: usize) {
        while let Some(&node) = self.reached.get(first) {
            self.schedule(node);
            let mut done = 0;
            while let Some(split_node) = { self.model.split_nodes(node).nth(done) } {
                self.divide(node, split_node);
                done += 1;
            }
            first += 1;
        }
    }

    /// Gives the children of one of a node's splits their share of its waiting rows.
    fn divide(&mut self, node: usize, split_node: SplitNode) {
        let start = self.lists.len();
        self.lists.extend_from_within(self.waiting[node].clone());
        let left =
            by_leaf::partition(split_node, self.piece, &mut self.lists[start..], &mut self.sides);
        let middle = start + left.expect("the split has two branches");
        for (child, rows) in split_node.children().zip([start..middle, middle..self.lists.len()]) {
            if !rows.is_empty() {
                self.waiting[child] = rows;
                self.reached.push(child);
            }
        }
    }

    /// Notes the row at which the node may next attempt a split, if it still searches.
    fn schedule(&mut self, node: usize) {
        let tree = &self.model.tree;
        let (leaf, rows) = (&tree[node].leaf, &self.lists[self.waiting[node].clone()]);
        if (leaf.statistics.is_some() || matches!(tree.routes.get(node), Route::Leaf))
            && let Some([.., last]) = leaf.until_due(tree.growth.grace_period, self.piece, rows)
        {
            self.attempts.push((Reverse(*last), node));
        }
    }

    /// Brings a node up to `row` and lets it attempt a split. Returns whether it has split.
    fn attempt(&mut self, node: usize, row: u16) -> bool {
        self.catch_up(node, row);
        // A new option is compared with the counts of the node's children.
        for child in Vec::from_iter(self.model.split_nodes(node).flat_map(SplitNode::children)) {
            self.catch_up(child, row);
        }
        let new = self.model.is_due(node).then(|| self.model.try_split(node)).flatten();
        if let Some(split_node) = new {
            let first = self.reached.len();
            self.waiting.resize(self.model.tree.nodes.len(), 0..0);
            self.divide(node, split_node);
            self.send_down(first);
        }
        self.schedule(node);
        new.is_some()
    }

    /// Lets a node take its waiting rows up to and including `last`.
    fn catch_up(&mut self, node: usize, last: u16) {
        let rows = &self.lists[self.waiting[node].clone()];
        let mut rows = &rows[..rows.partition_point(|&row| row <= last)];
        self.waiting[node].start += rows.len();
        let (tree, piece) = (&mut self.model.tree, self.piece);
        if rows.is_empty() {
            return;
        } else if let Route::Split(_) = tree.routes.get(node) {
            return tree[node].leaf.accumulate_run(piece, rows);
        }
        let first = self.ballots.len();
        while !rows.is_empty() {
            let scale = VoteScale::of(&tree[node].leaf, &tree.growth);
            let mut totals = tree[node].leaf.running_totals();
            let taken = by_leaf::step_leaf(tree, node, (piece, rows), self.scores, &mut self.forms);
            let run;
            (run, rows) = rows.split_at(taken);
            if node == ROOT {
                // No other leaf can vote on these rows, so the votes stay where they are.
                for at in run.iter().map(|&row| usize::from(row)) {
                    self.tallies[at].form = self.forms[at].expect("the leaf has voted");
                }
                continue;
            }
            let filled = self.ballot_scores.len();
            self.ballot_scores.resize(filled + taken * tree.classes(), 0.0);
            with_class_count(
                tree.classes(),
                #[inline(always)]
                |classes| {
                    let kept = self.ballot_scores[filled..].chunks_exact_mut(classes);
                    self.ballots.extend(run.iter().zip(kept).map(|(&row, kept)| {
                        let at = usize::from(row);
                        copy_short(&self.scores[at * classes..][..classes], kept);
                        let scale = VoteScale { total: totals(piece.weight(at)), ..scale };
                        Ballot::new(row, self.forms[at].expect("the leaf has voted"), scale, kept)
                    }));
                },
            );
        }
        self.runs.push((node, first..self.ballots.len()));
    }
}
