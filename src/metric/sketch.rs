//! A quantile sketch: it keeps the approximate ranks of any number of keys in little memory.
//!
//! It is the compactor of Manku, Rajagopalan and Lindsay (1998). A key on level h stands for 2^h
//! keys. A full level is sorted, and every other key moves up: the odd ones and the even ones in
//! turn, so that the errors cancel. Each level that has been full then moves a rank by about 1 / (2
//! × capacity) of the keys at most. No random number is drawn.

use std::hint::select_unpredictable;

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
    pub(super) fn extend(&mut self, mut keys: &[u64]) {
        while !keys.is_empty() {
            let level = &mut self.levels[0].keys;
            let fitting;
            (fitting, keys) = keys.split_at(keys.len().min(self.capacity - level.len()));
            level.extend_from_slice(fitting);
            if level.len() == self.capacity {
                level.sort_unstable();
                self.compact(0);
            }
        }
    }

    /// Empties a full, sorted level into the next.
    fn compact(&mut self, height: usize) {
        if height + 1 == self.levels.len() {
            self.levels.push(Level::default());
        }
        let [full, next] = self.levels.get_disjoint_mut([height, height + 1]).expect("both exist");
        let first = usize::from(self.starts_odd != full.has_turned);
        next.keys.extend(full.keys.as_chunks::<2>().0.iter().map(|pair| pair[first]));
        full.keys.clear();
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
            let theirs = Ranks::new(&theirs.keys);
            for (ours, height) in self.levels.iter().zip(0..) {
                let sum = theirs.halves_beaten_by(&ours.keys);
                halves += u128::from(sum) << (height + their_height);
            }
        }
        let pairs = self.count() as f64 * other.count() as f64;
        (pairs > 0.0).then(|| halves as f64 / 2.0 / pairs)
    }
}

/// Sorted keys, among which many others are ranked.
struct Ranks {
    /// The distinct keys in rising order, padded with `u64::MAX` to a power of two.
    keys: Vec<u64>,
    /// The number of keys below each of those.
    below: Vec<u64>,
}

impl Ranks {
    fn new(keys: &[u64]) -> Self {
        let mut sorted = keys.to_vec();
        sorted.sort_unstable();
        let (mut keys, mut below) = (Vec::new(), vec![0]);
        for equals in sorted.chunk_by(u64::eq) {
            below.push(below[keys.len()] + equals.len() as u64);
            keys.push(equals[0]);
        }
        keys.resize((keys.len() + 1).next_power_of_two(), u64::MAX);
        Self { keys, below }
    }

    /// Counts two for each pair in which one of `ours` is the greater, and one for each tie. Eight
    /// binary searches go side by side, so that none waits for its last step.
    fn halves_beaten_by(&self, ours: &[u64]) -> u64 {
        let (whole, rest) = ours.as_chunks::<8>();
        let whole: u64 = whole.iter().map(|&keys| self.halves(keys)).sum();
        whole + rest.iter().map(|&key| self.halves([key])).sum::<u64>()
    }

    #[inline]
    fn halves<const N: usize>(&self, ours: [u64; N]) -> u64 {
        let (mut places, mut step) = ([0; N], self.keys.len() / 2);
        while step > 0 {
            for (place, key) in places.iter_mut().zip(ours) {
                *place =
                    select_unpredictable(self.keys[*place + step - 1] < key, *place + step, *place);
            }
            step /= 2;
        }
        let halves = |(place, key): (usize, u64)| {
            self.below[place] + self.below[place + usize::from(self.keys[place] == key)]
        };
        places.into_iter().zip(ours).map(halves).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    fn sketch(keys: &[u64], capacity: usize) -> Sketch {
        let mut sketch = Sketch::new(capacity, false);
        sketch.extend(keys);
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
