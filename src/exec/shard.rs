//! Splits a grid into fixed shards, one for each machine.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Keeps the jobs of shard `index` out of `count`. The `jobs` come with the most expensive first,
/// and each in turn goes to the shard that has the least work so far.
pub(super) fn keep<T>(jobs: &mut Vec<T>, index: usize, count: usize, cost: impl Fn(&T) -> f64) {
    let shards = 0..count.min(jobs.len());
    let mut loads: BinaryHeap<_> = shards.map(|shard| Reverse((0_u128, shard))).collect();
    jobs.retain(|job| {
        let mut lightest = loads.peek_mut().expect("there is a shard if there is a job");
        let (load, shard) = &mut lightest.0;
        *load = load.saturating_add((cost(job) as u128).max(1));
        *shard == index
    });
}

#[cfg(test)]
mod tests {
    fn shares(costs: &[u32], count: usize) -> Vec<Vec<u32>> {
        let share = |index| {
            let mut jobs = costs.to_vec();
            super::keep(&mut jobs, index, count, |&cost| cost.into());
            jobs
        };
        (0..count).map(share).collect()
    }

    #[test]
    fn shards_split_the_cost_and_not_the_count() {
        let costs = [90, 50, 40, 30, 25, 20, 10, 5];
        assert_eq!(shares(&costs, 3), [vec![90], vec![50, 25, 10, 5], vec![40, 30, 20]]);
        assert_eq!(shares(&[7], 3), [vec![7], vec![], vec![]]);
    }
}
