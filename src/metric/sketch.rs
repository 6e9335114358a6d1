//! A quantile sketch: it keeps the approximate ranks of any number of keys in little memory.
//!
//! It is the compactor of Manku, Rajagopalan and Lindsay (1998). A key on level h stands for 2^h
//! keys. A full level is sorted, and every other key moves up: the odd ones and the even ones in
//! turn, so that the errors cancel. Each level that has been full then moves a rank by about 1 / (2
//! × capacity) of the keys at most. No random number is drawn.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sketch {
    /// How many keys a level holds. The number is even.
    capacity: usize,
    /// Whether each level's first compaction keeps the keys at odd positions.
    starts_odd: bool,
    levels: Vec<Level>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Level {
    keys: Vec<u64>,
    /// Whether the level has been compacted an odd number of times.
    has_turned: bool,
}

impl Sketch {
    /// Sketches whose results are averaged should differ in `starts_odd`, or their errors will all
    /// have the same sign.
    pub(super) fn new(capacity: usize, starts_odd: bool) -> Self {
        Self { capacity: capacity.next_multiple_of(2), starts_odd, levels: vec![Level::default()] }
    }

    #[inline]
    pub(super) fn push(&mut self, key: u64) {
        self.levels[0].keys.push(key);
        if self.levels[0].keys.len() == self.capacity {
            self.levels[0].keys.sort_unstable();
            self.compact(0);
        }
    }

    /// Empties a full, sorted level into the next.
    fn compact(&mut self, height: usize) {
        if height + 1 == self.levels.len() {
            self.levels.push(Level::default());
        }
        let [full, next] = self.levels.get_disjoint_mut([height, height + 1]).expect("both exist");
        let first = usize::from(self.starts_odd != full.has_turned);
        next.keys.extend(full.keys.drain(..).skip(first).step_by(2));
        full.has_turned = !full.has_turned;
        if next.keys.len() == self.capacity {
            // The stable sort only has to merge the two sorted halves.
            next.keys.sort();
            self.compact(height + 1);
        }
    }

    pub(super) fn clear(&mut self) {
        self.levels.truncate(1);
        self.levels[0].keys.clear();
    }

    /// How many keys were pushed.
    pub(super) fn count(&self) -> u64 {
        self.levels.iter().zip(0..).map(|(level, height)| (level.keys.len() as u64) << height).sum()
    }

    /// The share of the pairs of a key from each sketch in which this sketch's key is the greater.
    /// A tie counts half. It is fastest when `other` is the smaller sketch.
    pub(super) fn share_above(&self, other: &Self) -> Option<f64> {
        let mut halves = 0_u128;
        for (theirs, their_height) in other.levels.iter().zip(0..) {
            let mut theirs = theirs.keys.clone();
            theirs.sort_unstable();
            let beaten = |&key: &u64| {
                let below = theirs.partition_point(|&their| their < key);
                if theirs.get(below) == Some(&key) {
                    (below + theirs.partition_point(|&their| their <= key)) as u64
                } else {
                    2 * below as u64
                }
            };
            for (ours, height) in self.levels.iter().zip(0..) {
                let sum: u64 = ours.keys.iter().map(beaten).sum();
                halves += u128::from(sum) << (height + their_height);
            }
        }
        let pairs = self.count() as f64 * other.count() as f64;
        (pairs > 0.0).then(|| halves as f64 / 2.0 / pairs)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    fn sketch(keys: &[u64], capacity: usize) -> Sketch {
        let mut sketch = Sketch::new(capacity, false);
        for &key in keys {
            sketch.push(key);
        }
        sketch
    }

    fn pair_by_pair(ours: &[u64], theirs: &[u64]) -> f64 {
        let halves = |a: &u64| theirs.iter().map(|b| 1 + a.cmp(b) as i64).sum::<i64>();
        ours.iter().map(halves).sum::<i64>() as f64 / (2 * ours.len() * theirs.len()) as f64
    }

    #[test]
    fn the_share_is_exact_until_a_level_fills_and_then_within_the_bound() {
        let mut rng = Rng::new(1);
        // The cases are many ties, no ties, and keys that drift as a learner's probabilities do.
        for (spread, drift) in [(3, 0), (1 << 40, 0), (500, 1)] {
            let mut keys = |count: u64, lead: u64| -> Vec<u64> {
                (0..count).map(|at| rng.below(spread) as u64 + lead + drift * at).collect()
            };
            let (ours, theirs) = (keys(3001, spread as u64 / 3), keys(4000, 0));
            let share = |size| sketch(&ours, size).share_above(&sketch(&theirs, size)).unwrap();
            let exact = pair_by_pair(&ours, &theirs);
            assert_eq!(share(4096), exact);
            // Four levels of each side have been full.
            assert!((share(256) - exact).abs() <= 8.0 / 512.0, "{} {exact}", share(256));
            assert_eq!(sketch(&ours, 256).count(), 3001);
        }
    }
}
