//! Groups of linked items.

/// Splits the positions below `count` into groups that are linked, directly or through others. Each
/// group rises, and so do their first items.
pub(crate) fn connected_groups(
    count: usize,
    are_linked: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for item in 0..count {
        let linked = groups.extract_if(.., |group| group.iter().any(|&it| are_linked(it, item)));
        let mut joined = Vec::from_iter(linked.flatten().chain([item]));
        joined.sort_unstable();
        groups.push(joined);
    }
    groups.sort();
    groups
}

/// Groups of the positions below `count`, in each of which all are linked directly. Every linked
/// pair shares a group, and no group could take another item. Each group rises.
///
/// The list of all such groups can be exponentially long, so a group is made only for a pair that
/// shares none yet.
pub(crate) fn covering_cliques(
    count: usize,
    are_linked: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    let mut groups: Vec<Vec<usize>> = Vec::new();
    let mut is_covered = vec![vec![false; count]; count];
    for (a, b) in (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))) {
        if is_covered[a][b] || !are_linked(a, b) {
            continue;
        }
        let mut group = vec![a, b];
        // Later items go first, since their pairs are the ones that may still lack a group.
        for item in (a + 1..count).chain(0..a).filter(|&item| item != b) {
            if group.iter().all(|&member| are_linked(member, item)) {
                group.push(item);
            }
        }
        group.sort_unstable();
        for &first in &group {
            for &second in &group {
                is_covered[first][second] = true;
            }
        }
        groups.push(group);
    }
    groups.sort();
    groups
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn links_by_distance_give_each_longest_run() {
        let means: [f64; 7] = [1.0, 1.5, 2.0, 2.75, 5.0, 7.0, 7.0];
        let groups = covering_cliques(7, |a, b| (means[a] - means[b]).abs() <= 1.0);
        assert_eq!(groups, [vec![0, 1, 2], vec![2, 3], vec![5, 6]]);
    }

    proptest! {
        #[test]
        fn a_pair_shares_a_group_exactly_if_it_is_linked(links in any::<[[bool; 8]; 8]>()) {
            let are_linked = |a: usize, b: usize| links[a.min(b)][a.max(b)];
            let groups = covering_cliques(8, are_linked);
            for (a, b) in (0..8).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let is_shared = groups.iter().any(|group| group.contains(&a) && group.contains(&b));
                prop_assert_eq!(is_shared, are_linked(a, b));
            }
            for group in &groups {
                let could_join = |item| group.iter().all(|&it| it != item && are_linked(it, item));
                prop_assert!(!(0..8).any(could_join));
            }
        }
    }
}
