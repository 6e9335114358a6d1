//! The incremental regression tree FIMT-DD, of Ikonomovska, Gama and Džeroski (2011).
//!
//! Each split watches its error with a Page-Hinkley test. On an alarm it grows an alternate
//! subtree beside itself, which takes its place if it predicts better.

use serde::{Deserialize, Serialize};

use super::leaf::{Context, Leaf};
use super::search::Split;
use crate::random::Rng;

/// The Page-Hinkley test's tolerance for a rise in the error, and its alarm level.
const TOLERANCE: f64 = 0.005;
const ALARM_LEVEL: f64 = 50.0;
/// The share of a squared error that is remembered from one row to the next in a trial.
const FADING: f64 = 0.995;
/// A trial is judged after each period of rows, and is given up after the longest.
const TRIAL_PERIOD: u32 = 150;
const LONGEST_TRIAL: u32 = 1500;

/// A node's index in its tree.
type Place = u32;

#[derive(Clone, Serialize, Deserialize)]
enum Node {
    Leaf(Leaf),
    Branch(Branch),
}

#[derive(Clone, Serialize, Deserialize)]
struct Branch {
    split: Split,
    children: [Place; 2],
    rows: f64,
    /// The sum of the rows' normalised errors.
    errors: f64,
    /// How far the Page-Hinkley sum is above its lowest value. It is -∞ before the first row.
    rise: f64,
    trial: Option<Box<Trial>>,
}

/// The contest between a branch and its alternate.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Trial {
    alternate: Place,
    rows: u32,
    own_loss: f64,
    alternate_loss: f64,
}

/// One row on its way through a tree.
#[derive(Clone, Copy)]
struct Example<'a> {
    number: u32,
    features: &'a [f64],
    target: f64,
    /// The target less the tree's prediction.
    residual: f64,
    /// One over three standard deviations of the tree's targets.
    unit: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Tree {
    /// The root comes first.
    nodes: Vec<Node>,
    unused: Vec<Place>,
    /// The promoted nodes that take themselves for the root, as in MOA.
    false_roots: Vec<Place>,
    /// The count, the mean and the summed squared deviations of all targets.
    rows: f64,
    mean: f64,
    squares: f64,
    /// Only a tree that may split at random has a generator.
    rng: Option<Rng>,
}

impl Branch {
    #[inline]
    fn count(&mut self, example: &Example<'_>) -> f64 {
        let error = example.residual.abs() * example.unit;
        self.rows += 1.0;
        self.errors += error;
        error
    }

    /// Adds an error to the Page-Hinkley test, and returns whether that raises an alarm.
    #[inline]
    fn detects_drift(&mut self, error: f64) -> bool {
        let rise = self.rise + (error - self.errors / self.rows - TOLERANCE);
        self.rise = if rise > 0.0 { rise } else { 0.0 };
        rise > ALARM_LEVEL
    }

    #[inline]
    fn child(&self, features: &[f64]) -> Place {
        self.children[self.split.side(features)]
    }
}

impl Tree {
    pub(super) fn new(splits_blindly: bool, rng: Rng) -> Self {
        Self {
            nodes: vec![Node::Leaf(Leaf::default())],
            unused: Vec::new(),
            false_roots: Vec::new(),
            rows: 0.0,
            mean: 0.0,
            squares: 0.0,
            rng: splits_blindly.then_some(rng),
        }
    }

    #[inline]
    pub(super) fn predict(&self, features: &[f64]) -> f64 {
        self.predict_from(0, features)
    }

    #[inline]
    fn predict_from(&self, mut place: Place, features: &[f64]) -> f64 {
        loop {
            match &self.nodes[place as usize] {
                Node::Leaf(leaf) => return leaf.mean,
                Node::Branch(branch) => place = branch.child(features),
            }
        }
    }

    /// Learns a row of the history. Returns the predictions for it from before and after that.
    #[inline]
    pub(super) fn step(&mut self, number: u32, target: f64, context: Context<'_>) -> (f64, f64) {
        let features = context.history.row(number);
        let before = self.predict(features);
        let offset = target - self.mean;
        self.rows += 1.0;
        self.mean += offset / self.rows;
        self.squares += offset * (target - self.mean);
        let unit = if self.squares > 0.0 { (self.rows / (9.0 * self.squares)).sqrt() } else { 0.0 };
        let example = Example { number, features, target, residual: target - before, unit };
        let (mut place, mut is_on_trial) = (0, false);
        while let Node::Branch(branch) = &mut self.nodes[place as usize] {
            let (error, child) = (branch.count(&example), branch.child(features));
            if branch.trial.is_some() {
                match self.judge(place, &example, context) {
                    Verdict::Promoted(next) => {
                        place = next;
                        continue;
                    }
                    Verdict::Open => is_on_trial = true,
                    Verdict::Dropped => {}
                }
            }
            if !is_on_trial && self.branch(place).detects_drift(error) {
                let alternate = self.add(Node::Leaf(Leaf::default()));
                self.branch(place).trial = Some(Box::new(Trial { alternate, ..Trial::default() }));
                is_on_trial = true;
            }
            place = child;
        }
        let place = self.learn_at_leaf(place, !is_on_trial, &example, context);
        (before, self.predict_from(place, features))
    }

    /// Adds a row to the trial at a branch.
    fn judge(&mut self, place: Place, example: &Example<'_>, context: Context<'_>) -> Verdict {
        let mut trial = self.branch(place).trial.take().expect("the branch is on trial");
        let residual = example.target - self.predict_from(trial.alternate, example.features);
        trial.own_loss = FADING * trial.own_loss + example.residual * example.residual;
        trial.alternate_loss = FADING * trial.alternate_loss + residual * residual;
        trial.rows += 1;
        if trial.rows.is_multiple_of(TRIAL_PERIOD) && trial.alternate_loss < trial.own_loss {
            let place = if self.false_roots.contains(&place) { 0 } else { place };
            self.replace(place, trial.alternate);
            if context.growth.promotes_to_root && place > 0 {
                self.false_roots.push(place);
            }
            return Verdict::Promoted(match &self.nodes[place as usize] {
                Node::Leaf(_) => place,
                Node::Branch(branch) => branch.child(example.features),
            });
        }
        if trial.rows == LONGEST_TRIAL {
            self.remove(trial.alternate);
            self.restart_tests(place);
            return Verdict::Dropped;
        }
        let mut below = trial.alternate;
        while let Node::Branch(branch) = &mut self.nodes[below as usize] {
            branch.count(example);
            below = branch.child(example.features);
        }
        self.learn_at_leaf(below, true, example, context);
        self.branch(place).trial = Some(trial);
        Verdict::Open
    }

    /// Returns the place of the leaf, or of the branch that it has become.
    #[inline]
    fn learn_at_leaf(
        &mut self,
        place: Place,
        may_split: bool,
        example: &Example<'_>,
        context: Context<'_>,
    ) -> Place {
        let Node::Leaf(leaf) = &mut self.nodes[place as usize] else { unreachable!("a leaf") };
        leaf.push(example.number, example.target);
        leaf.errors += ((example.target - leaf.mean).abs() - self.mean).abs() * example.unit;
        if !(may_split && leaf.is_due(context.growth)) {
            return place;
        }
        let Some(split) = leaf.try_split(context, self.rng.as_mut()) else { return place };
        let (rows, errors) = (leaf.len() as f64, leaf.errors);
        let children = leaf.children(&split, context).map(|child| self.add(Node::Leaf(child)));
        let branch = Branch { split, children, rows, errors, rise: f64::NEG_INFINITY, trial: None };
        let grown = self.add(Node::Branch(branch));
        let place = if self.false_roots.contains(&place) { 0 } else { place };
        self.replace(place, grown);
        place
    }

    #[inline]
    fn branch(&mut self, place: Place) -> &mut Branch {
        let Node::Branch(branch) = &mut self.nodes[place as usize] else {
            unreachable!("a branch")
        };
        branch
    }

    fn add(&mut self, node: Node) -> Place {
        if let Some(place) = self.unused.pop() {
            self.nodes[place as usize] = node;
            return place;
        }
        self.nodes.push(node);
        self.nodes.len() as Place - 1
    }

    /// Puts a detached subtree in the place of another one, which is removed.
    fn replace(&mut self, place: Place, subtree: Place) {
        self.nodes.swap(place as usize, subtree as usize);
        self.false_roots.retain(|&root| root != place);
        self.remove(subtree);
    }

    /// Frees a subtree, with its alternates.
    fn remove(&mut self, top: Place) {
        let mut next = self.unused.len();
        self.unused.push(top);
        while let Some(&place) = self.unused.get(next) {
            next += 1;
            self.false_roots.retain(|&root| root != place);
            let empty = Node::Leaf(Leaf::default());
            if let Node::Branch(branch) = std::mem::replace(&mut self.nodes[place as usize], empty)
            {
                self.unused.extend(branch.children);
                self.unused.extend(branch.trial.map(|trial| trial.alternate));
            }
        }
    }

    fn restart_tests(&mut self, top: Place) {
        let mut places = vec![top];
        while let Some(place) = places.pop() {
            if let Node::Branch(branch) = &mut self.nodes[place as usize] {
                branch.rise = f64::NEG_INFINITY;
                places.extend(branch.children);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let heap = self.nodes.iter().map(|node| match node {
            Node::Leaf(leaf) => leaf.heap_bytes(),
            Node::Branch(branch) => branch.trial.as_deref().map_or(0, size_of_val),
        });
        size_of::<Self>() + size_of_val(&*self.nodes) + heap.sum::<usize>()
    }
}

/// What a row did to a trial.
enum Verdict {
    Open,
    Dropped,
    /// The alternate has replaced the branch, and the row goes on at this place.
    Promoted(Place),
}
