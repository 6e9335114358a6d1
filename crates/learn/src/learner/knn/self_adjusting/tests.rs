use super::k_means::{self, Lottery};
use crate::learner::knn::window::Window;
use crate::random::Rng;
use crate::tests::sample::Sample;
use crate::{Schema, predicted_class};

const K: usize = 3;
const CLASSES: usize = 3;

type Point<'a> = (&'a [f64], usize);

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

/// Returns the distance, label and index of the nearest rows. Ties go to the earlier row.
fn nearest(rows: &[Point<'_>], to: &[f64]) -> Vec<(f64, usize, usize)> {
    let mut all = Vec::from_iter((0..).zip(rows).map(|(at, row)| (distance(row.0, to), row.1, at)));
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.truncate(K);
    all
}

fn votes(rows: &[Point<'_>], to: &[f64]) -> [f64; CLASSES] {
    let mut votes = [0.0; CLASSES];
    nearest(rows, to).iter().for_each(|near| votes[near.1] += 1.0 / near.0.max(1e-9));
    votes
}

fn is_right(rows: &[Point<'_>], (features, label): Point<'_>) -> bool {
    !rows.is_empty() && predicted_class(&votes(rows, features)) == label
}

/// The method with no clustering, which measures every distance anew whenever it needs one.
#[derive(Default)]
struct Plain<'a> {
    short: Vec<Point<'a>>,
    marks: Vec<[bool; 3]>,
    long: Vec<Point<'a>>,
    /// Each level's start and entries.
    records: Vec<(usize, Vec<bool>)>,
    cuts: usize,
    /// How often each predictor has voted.
    turns: [usize; 3],
}

impl<'a> Plain<'a> {
    fn clean(&self, place: usize, rows: &mut Vec<Point<'a>>) {
        let mut others = self.short.clone();
        let (features, label) = others.remove(place);
        let peers = nearest(&others, features).into_iter().filter(|near| near.1 == label);
        let reach = peers.map(|near| near.0).fold(0.0, f64::max);
        let mut wrong = nearest(rows, features);
        wrong.retain(|near| near.1 != label && near.0 <= reach);
        wrong.sort_by_key(|near| near.2);
        wrong.iter().rev().for_each(|near| _ = rows.remove(near.2));
    }

    fn complete(&mut self, level: usize) {
        let (start, entries) = &mut self.records[level];
        for place in *start + K + entries.len()..self.short.len() {
            entries.push(is_right(&self.short[*start..place], self.short[place]));
        }
    }

    fn accuracy(&self, level: usize) -> f64 {
        let entries = &self.records[level].1;
        entries.iter().filter(|&&is_right| is_right).count() as f64 / entries.len() as f64
    }

    fn step(&mut self, row: Point<'a>, min_short: usize) -> [f64; CLASSES] {
        let memories =
            [self.short.clone(), self.long.clone(), [&self.short[..], &self.long].concat()];
        let marks = |at: usize| self.marks.iter().filter(|marks| marks[at]).count();
        let voter = [2, 1, 0].into_iter().filter(|&at| at != 1 || !self.long.is_empty());
        let voter = voter.max_by_key(|&at| marks(at)).unwrap();
        let vote = votes(&memories[voter], row.0);
        self.turns[voter] += 1;
        self.marks.push(memories.map(|rows| is_right(&rows, row)));
        self.short.push(row);
        let mut long = std::mem::take(&mut self.long);
        self.clean(self.short.len() - 1, &mut long);
        self.long = long;
        if self.short.len() >= 2 * min_short {
            self.adapt(min_short);
        }
        vote
    }

    fn adapt(&mut self, min_short: usize) {
        let halve = |&len: &usize| (len >= 2 * min_short).then_some(len / 2);
        for (level, len) in std::iter::successors(Some(self.short.len()), halve).enumerate() {
            let start = self.short.len() - len;
            match self.records.get_mut(level) {
                Some(record) if record.0 != start => *record = (start, record.1.split_off(1)),
                Some(_) => {}
                None => self.records.push((start, Vec::new())),
            }
            self.complete(level);
        }
        for level in 1..self.records.len() {
            if self.accuracy(level) > self.accuracy(0) {
                self.records[level].1.clear();
                self.complete(level);
            }
        }
        let levels = (0..self.records.len()).rev();
        let best = levels.max_by(|&a, &b| self.accuracy(a).total_cmp(&self.accuracy(b))).unwrap();
        let cut = self.records[best].0;
        self.records.drain(..best);
        self.records.iter_mut().for_each(|record| record.0 -= cut);
        self.marks.drain(..cut);
        let mut oldest = Vec::from_iter(self.short.drain(..cut));
        if cut > 0 {
            (0..self.short.len()).for_each(|place| self.clean(place, &mut oldest));
            self.cuts += 1;
        }
        self.long.extend(oldest);
    }
}

fn assert_same_shares(found: &[f64], expected: [f64; CLASSES], row: usize) {
    let total = expected.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let is_same = found.iter().zip(expected).all(|(a, b)| (a - b / total).abs() < 1e-9);
    assert!(is_same, "row {row}: {found:?} and {expected:?}");
}

#[test]
fn until_the_first_clustering_it_agrees_with_a_plain_version() {
    let sample = Sample::new(Schema::numeric(2, CLASSES), 700, |rng, row, label, feature| {
        0.4 * rng.normal() + f64::from((label + row / 100 % 2) % CLASSES == feature)
    });
    let mut plain = Plain::default();
    let found = sample.outcome(&format!("sam_knn(k={K}, min_short=12, scale=none)"));
    for ((at, row), found) in sample.block().rows().enumerate().zip(found.chunks(CLASSES)) {
        assert_same_shares(found, plain.step((row.features, row.label), 12), at);
    }
    assert!(plain.cuts > 0 && !plain.turns.contains(&0), "{:?}", plain.turns);
}

#[test]
fn ties_go_to_the_newest_or_the_oldest_row() {
    let sample = Sample::new(Schema::numeric(2, CLASSES), 200, |rng, _, _, _| rng.below(4) as f64);
    let rows = Vec::from_iter(sample.block().rows().map(|row| (row.features, row.label)));
    for ties in ["newest", "oldest"] {
        let spec = format!("sam_knn(k={K}, min_short=200, scale=none, ties={ties})");
        for (at, found) in sample.outcome(&spec).chunks(CLASSES).enumerate() {
            let mut earlier = rows[..at].to_vec();
            if ties == "newest" {
                earlier.reverse();
            }
            assert_same_shares(found, votes(&earlier, rows[at].0), at);
        }
    }
}

#[test]
fn each_centre_is_the_mean_of_the_rows_nearest_to_it() {
    let sample = Sample::new(Schema::numeric(3, 1), 301, |rng, _, _, _| rng.normal());
    let mut rows = Window::new(3);
    sample.block().rows().for_each(|row| rows.push(row, usize::MAX));
    for count in [1, 7, 150] {
        let centres = k_means::centres(&rows, count, &[1.0; 3], &mut Rng::new(1));
        let points = Vec::from_iter((0..centres.len()).map(|at| centres.point(at)));
        let centres = Vec::from_iter(points.iter().map(|point| (&point[..], 0)));
        let mut offsets = vec![[0.0; 3]; count];
        for row in sample.block().rows() {
            let cluster = nearest(&centres, row.features)[0].2;
            (0..3).for_each(|at| offsets[cluster][at] += row.features[at] - points[cluster][at]);
        }
        assert!(points.len() == count && offsets.as_flattened().iter().all(|sum| sum.abs() < 1e-9));
    }
}

#[test]
fn the_lottery_follows_the_weights_after_they_have_fallen() {
    let (mut rng, mut counts) = (Rng::new(1), [0.0_f64; 3]);
    for _ in 0..4000 {
        let mut lottery = Lottery::default();
        lottery.draw(&[9.0, 3.0, 5.0], &mut rng);
        counts[lottery.draw(&[1.0, 3.0, 0.0], &mut rng).unwrap()] += 1.0;
        assert_eq!(lottery.draw(&[0.0; 3], &mut rng), None);
    }
    // The first count has a standard deviation of 27.
    assert!((counts[0] - 1000.0).abs() < 110.0 && counts[2] == 0.0, "{counts:?}");
}

#[test]
fn its_memory_is_bounded_even_with_more_classes_than_the_long_term_share() {
    let sample = Sample::new(Schema::numeric(2, 30), 3000, |rng, _, _, _| rng.uniform());
    let mut learner = sample.learner("sam_knn(window=20, min_short=1000)", 1);
    sample.run(&mut *learner);
    assert!(learner.model_bytes() < 5000, "{}", learner.model_bytes());
}

#[test]
fn a_feature_in_large_units_does_not_drown_the_others() {
    let sample = Sample::new(Schema::numeric(2, 2), 600, |rng, _, label, feature| match feature {
        0 => 1e6 * rng.uniform(),
        _ => (label as f64 + rng.uniform()) / 2.0,
    });
    let [auto, none] =
        ["sam_knn", "sam_knn(scale=none)"].map(|spec| sample.accuracy_from(spec, 300));
    assert!(auto > 0.9 && none < 0.65, "{auto} and {none}");
}
