//! Stored points, laid out for measuring the distance to all of them at once.

use fearless_simd::f64x8;
use fearless_simd::prelude::*;
use serde::{Deserialize, Serialize};

use super::dispatch::kernel;
use super::lanes::{LANES, Quad, WIDE, lesser};

/// The number of vectors of points that are measured side by side, so that no sum waits for
/// another.
const GROUP: usize = 4;
const GROUP_POINTS: usize = GROUP * LANES;

/// After each run of this many features, a group is abandoned if all its points are too far.
const CHECK_EVERY: usize = 24;
/// The number of newest points that set the distance beyond which a group is too far.
const PROBED_POINTS: usize = 4 * GROUP_POINTS;

/// From this width on, each group lists its nonzero features, so that a distance can skip the
/// zeros. Such widths mostly come from one-hot inputs.
const LISTED_WIDTH: usize = 256;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(from = "(Vec<[Quad; GROUP]>, usize)")]
pub(crate) struct Points {
    /// The values are stored group by group, and within a group feature by feature.
    values: Vec<[Quad; GROUP]>,
    width: usize,
    /// For each group of wide points, the features in which any of them is not 0.
    #[serde(skip)]
    nonzero: Vec<Vec<usize>>,
}

impl From<(Vec<[Quad; GROUP]>, usize)> for Points {
    fn from((values, width): (Vec<[Quad; GROUP]>, usize)) -> Self {
        let list = |group: &[[Quad; GROUP]]| (0..width).filter(|&at| is_used(&group[at])).collect();
        let nonzero = if width < LISTED_WIDTH {
            Vec::new()
        } else {
            values.chunks_exact(width).map(list).collect()
        };
        Self { values, width, nonzero }
    }
}

fn is_used(feature: &[Quad; GROUP]) -> bool {
    feature.iter().any(|quad| quad.0.iter().any(|value| value.to_bits() != 0))
}

fn nonzero_features(point: &[f64]) -> Vec<usize> {
    (0..point.len()).filter(|&feature| point[feature].to_bits() != 0).collect()
}

/// Merges two ascending lists into one, with each number once.
#[inline(always)]
fn union<'a>(mut a: &'a [usize], mut b: &'a [usize]) -> impl Iterator<Item = usize> + 'a {
    std::iter::from_fn(move || {
        let [first, second] = [a, b].map(|list| list.first().copied().unwrap_or(usize::MAX));
        let least = Some(first.min(second)).filter(|&least| least < usize::MAX)?;
        (a, b) = (&a[usize::from(first == least)..], &b[usize::from(second == least)..]);
        Some(least)
    })
}

impl Points {
    pub(crate) fn new(width: usize) -> Self {
        (Vec::new(), width).into()
    }

    /// Returns the number of points that there is room for, which is a whole number of groups.
    pub(crate) fn capacity(&self) -> usize {
        self.values.len() / self.width * GROUP_POINTS
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    /// Gives up the groups that hold none of the first `len` points.
    pub(crate) fn truncate(&mut self, len: usize) {
        let groups = len.div_ceil(GROUP_POINTS);
        self.values.truncate(groups * self.width);
        self.nonzero.truncate(groups);
    }

    /// Stores a point, and makes room for it if need be.
    pub(crate) fn set(&mut self, place: usize, point: &[f64]) {
        let start = place / GROUP_POINTS * self.width;
        if self.values.len() < start + self.width {
            self.values.resize(start + self.width, Default::default());
        }
        let (group, quad, lane) = (&mut self.values[start..], place / LANES % GROUP, place % LANES);
        if self.width < LISTED_WIDTH {
            for (quads, &value) in group.iter_mut().zip(point) {
                quads[quad].0[lane] = value;
            }
            return;
        }
        self.nonzero.resize(self.nonzero.len().max(place / GROUP_POINTS + 1), Vec::new());
        let listed = &mut self.nonzero[place / GROUP_POINTS];
        let store = |&feature: &usize| {
            group[feature][quad].0[lane] = point[feature];
            is_used(&group[feature])
        };
        let still_used = union(listed, &nonzero_features(point)).filter(store).collect();
        *listed = still_used;
    }

    #[inline]
    pub(crate) fn get(&self, place: usize, feature: usize) -> f64 {
        self.values[place / GROUP_POINTS * self.width + feature][place / LANES % GROUP].0
            [place % LANES]
    }

    /// Writes the squared distance from `query` to each point. Each feature's difference is first
    /// multiplied by its scale. A distance beyond `radius` may be too low, but is still beyond it.
    #[inline]
    pub(crate) fn distances(&self, query: &[f64], scales: &[f64], radius: f64, out: &mut [f64]) {
        let own = (self.width >= LISTED_WIDTH).then(|| nonzero_features(query));
        distances(self, query, own.as_deref(), scales, (0, radius), out);
    }

    /// Returns an upper bound on the `k`th smallest distance, from the points just before the place
    /// `next`, which tend to be near. It is infinity unless the points are wide enough to gain.
    #[inline]
    pub(crate) fn probe(&self, query: &[f64], scales: &[f64], k: usize, next: usize) -> f64 {
        if self.width < 2 * CHECK_EVERY || self.capacity() < 4 * PROBED_POINTS {
            return f64::INFINITY;
        }
        let first = next.saturating_sub(PROBED_POINTS) / GROUP_POINTS;
        let own = (self.width >= LISTED_WIDTH).then(|| nonzero_features(query));
        let mut probed = [0.0; PROBED_POINTS];
        distances(self, query, own.as_deref(), scales, (first, f64::INFINITY), &mut probed);
        bound_on_nearest(&probed, k)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        size_of_val(&*self.values)
    }
}

kernel! {
    /// `nonzero` lists the query's nonzero features, if the points are wide enough to have such
    /// lists. `limits` are the first group to measure, and the radius.
    fn distances(
        simd,
        points: &Points,
        query: &[f64],
        nonzero: Option<&[usize]>,
        scales: &[f64],
        limits: (usize, f64),
        out: &mut [f64],
    ) {
        let (first, radius) = limits;
        let outs = out.as_chunks_mut::<LANES>().0.as_chunks_mut::<GROUP>().0;
        let groups = points.values[first * points.width..].chunks_exact(points.width);
        for (index, (group, out)) in (first..).zip(groups.zip(outs)) {
            let mut sums = [f64x8::splat(simd, 0.0); 2];
            if let Some((own, theirs)) = nonzero.zip(points.nonzero.get(index))
                && own.len() + theirs.len() < group.len() / 4
            {
                // A feature that is 0 on both sides adds exactly nothing.
                for feature in union(own, theirs) {
                    add_feature(&mut sums, &group[feature], query[feature], scales[feature]);
                }
            } else if radius == f64::INFINITY {
                add_features(&mut sums, group, query, scales);
            } else {
                for (start, features) in (0..).step_by(CHECK_EVERY).zip(group.chunks(CHECK_EVERY)) {
                    add_features(&mut sums, features, &query[start..], &scales[start..]);
                    if lesser(sums[0], sums[1]).simd_gt(radius).all_true() {
                        break;
                    }
                }
            }
            for (sum, out) in sums.into_iter().zip(out.as_flattened_mut().as_chunks_mut().0) {
                sum.store_array(out);
            }
        }
    }
}

#[inline(always)]
fn add_features<S: Simd>(
    sums: &mut [f64x8<S>; 2],
    features: &[[Quad; GROUP]],
    values: &[f64],
    scales: &[f64],
) {
    for ((quads, &value), &scale) in features.iter().zip(values).zip(scales) {
        add_feature(sums, quads, value, scale);
    }
}

#[inline(always)]
fn add_feature<S: Simd>(sums: &mut [f64x8<S>; 2], quads: &[Quad; GROUP], value: f64, scale: f64) {
    for (sum, lanes) in sums.iter_mut().zip(bytemuck::cast_slice(quads)) {
        let offset = (f64x8::load_array_ref(sum.simd, lanes) - value) * scale;
        *sum = offset.mul_add_precise(offset, *sum);
    }
}

kernel! {
    /// Returns an upper bound on the `k`th smallest distance, which may be infinity. The distances
    /// are divided into sixteen parts, and the bound is the `k`th smallest of the parts' minima.
    /// Few other distances lie below it.
    pub(crate) fn bound_on_nearest(simd, distances: &[f64], k: usize) -> f64 {
        let mut minima = [f64x8::splat(simd, f64::INFINITY); 2];
        for group in distances.as_chunks().0.as_chunks::<2>().0 {
            for (least, lanes) in minima.iter_mut().zip(group) {
                *least = lesser(f64x8::load_array_ref(simd, lanes), *least);
            }
        }
        let mut bound = f64::INFINITY;
        for &candidate in minima.iter().flat_map(|lanes| lanes.iter()) {
            let within = minima[0].simd_le(candidate).to_bitmask().count_ones()
                + minima[1].simd_le(candidate).to_bitmask().count_ones();
            let qualifying = [f64::INFINITY, candidate][usize::from(within as usize >= k)];
            bound = if qualifying < bound { qualifying } else { bound };
        }
        bound
    }
}

kernel! {
    /// Returns a bit for each of up to 64 distances, which is set if it is below `radius`. The
    /// first distance has the lowest bit.
    pub(crate) fn within_radius(simd, distances: &[[f64; WIDE]], radius: f64) -> u64 {
        let mut bits = 0;
        for lanes in distances.iter().rev() {
            bits = bits << WIDE | f64x8::load_array_ref(simd, lanes).simd_lt(radius).to_bitmask();
        }
        bits
    }
}

kernel! {
    /// Gives a new `cluster` the points that are nearer to it than their `distances` so far.
    pub(crate) fn assign_if_nearer(
        _simd,
        cluster: usize,
        to_cluster: &[f64],
        distances: &mut [f64],
        clusters: &mut [usize],
    ) {
        for ((&new, distance), own) in to_cluster.iter().zip(distances).zip(clusters) {
            (*distance, *own) = if new < *distance { (new, cluster) } else { (*distance, *own) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Rng;

    #[test]
    fn skipping_zeros_gives_the_bits_of_a_plain_sum() {
        const WIDTH: usize = 2 * LISTED_WIDTH;
        let (mut rng, mut points) = (Rng::new(1), Points::new(WIDTH));
        let (scales, mut kept) = ([(); WIDTH].map(|()| rng.uniform()), Vec::<Vec<f64>>::new());
        for row in 0..200 {
            let density = if row % 37 == 0 { 1.0 } else { 0.006 };
            let query = [(); WIDTH].map(|()| if rng.chance(density) { rng.normal() } else { 0.0 });
            let mut found = vec![0.0; points.capacity()];
            points.distances(&query, &scales, f64::INFINITY, &mut found);
            for (point, found) in kept.iter().zip(found) {
                let offsets = (0..WIDTH).map(|at| (point[at] - query[at]) * scales[at]);
                assert_eq!(found, offsets.fold(0.0, |sum, offset| offset.mul_add(offset, sum)));
            }
            points.set(row % 40, &query);
            kept.resize(kept.len().max(row % 40 + 1), Vec::new());
            kept[row % 40] = query.to_vec();
            if row % 9 == 0 {
                points = postcard::from_bytes(&postcard::to_stdvec(&points).unwrap()).unwrap();
            }
        }
    }
}
