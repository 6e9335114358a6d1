//! A fixed share of a grid, for one of several machines.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// This shard's part of `jobs`, which come with the most expensive first. Each in turn goes to
    /// the shard that has the least work so far.
    pub(crate) fn select<T>(self, jobs: Vec<T>, cost: impl Fn(&T) -> f64) -> Vec<T> {
        let shards = 0..self.count.min(jobs.len());
        let mut loads: BinaryHeap<_> = shards.map(|shard| Reverse((0_u128, shard))).collect();
        let is_ours = |job: &T| {
            let mut lightest = loads.peek_mut().expect("there is a shard if there is a job");
            let (load, shard) = &mut lightest.0;
            *load = load.saturating_add((cost(job) as u128).max(1));
            *shard == self.index
        };
        jobs.into_iter().filter(is_ours).collect()
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').and_then(|(a, b)| a.parse().ok().zip(b.parse().ok()));
        match numbers {
            Some((index, count)) if index < count => Ok(Self { index, count }),
            _ => Err("write I/N with I from 0 to N-1, such as 0/4 for the first of four shards"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(costs: &[u32], count: usize) -> Vec<Vec<u32>> {
        let share = |index| Shard { index, count }.select(costs.to_vec(), |&cost| cost.into());
        (0..count).map(share).collect()
    }

    #[test]
    fn shards_split_the_cost_and_not_the_count() {
        let costs = [90, 50, 40, 30, 25, 20, 10, 5];
        assert_eq!(shares(&costs, 3), [vec![90], vec![50, 25, 10, 5], vec![40, 30, 20]]);
        assert_eq!(shares(&[7], 3), [vec![7], vec![], vec![]]);
    }
}
