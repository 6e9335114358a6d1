//! Groups of items that are linked, directly or through others.

/// Splits the positions below `count` into groups. Each group rises, and so do their first items.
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
