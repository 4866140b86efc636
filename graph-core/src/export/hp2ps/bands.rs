//! Chooses the centres that get bands, and their order.

use std::{cmp::Reverse, collections::BTreeSet};

use foldhash::HashMap;

use super::{Aux, ChartOptions, NameOrder, OTHER};
use crate::{CentreId, Profile, PushError};

/// The assignment of centres to bands. A centre without its own band goes into OTHER.
pub(super) struct BandAssignment {
    /// For each centre, the first centre of its name. They differ if a sample repeats the name.
    canonical_centres: HashMap<CentreId, CentreId>,
    /// The centres that hp2ps deletes.
    trace_elements: Vec<CentreId>,
    /// The centres that have their own bands, from the bottom up.
    banded_centres: Vec<CentreId>,
    has_other: bool,
    /// Whether OTHER holds only trace elements.
    pub has_extra_band: bool,
}

pub(super) fn assign_bands(profile: &Profile, options: &ChartOptions, previous: &Aux) -> BandAssignment {
    let canonical =
        |centre| profile.name(centre).split_once('\n').and_then(|(name, _)| profile.find(name)).unwrap_or(centre);
    let canonical_centres: HashMap<_, _> = profile.centres().map(|centre| (centre, canonical(centre))).collect();
    let (mut sums, mut sizes) = (vec![0.0; profile.centre_index_bound()], vec![0.0; profile.centre_index_bound()]);
    for stats in profile.centre_stats(profile.indices()) {
        let (index, mut size) = (canonical_centres[&stats.centre].index(), stats.sum.abs());
        // Costs of both signs would cancel in the sum.
        if stats.min < 0.0 && stats.max > 0.0 {
            size = profile.samples(profile.indices()).map(|sample| sample.cost(stats.centre).abs()).sum();
        }
        sums[index] += stats.sum;
        sizes[index] += size;
    }
    let mut trace_elements: Vec<_> = profile.centres().filter(|&centre| canonical_centres[&centre] == centre).collect();
    trace_elements.sort_by_cached_key(|&centre| (compute_hash_bucket(profile.name(centre)), Reverse(centre)));
    // Non-negative floats have the same order as their bit patterns.
    sort_like_hp2ps(&mut trace_elements, |centre| sizes[centre.index()].to_bits());

    let (total, mut share) = (sizes.iter().sum::<f64>(), 0.0);
    let is_trace = |centre: &&CentreId| {
        share += 100.0 * sizes[centre.index()] / total;
        total == 0.0 || share < options.threshold
    };
    let mut others = trace_elements.split_off(trace_elements.iter().take_while(is_trace).count());

    if options.by_deviation {
        let deviations = compute_squared_deviations(profile, &canonical_centres, &sums);
        sort_like_hp2ps(&mut others, |centre| deviations[centre.index()].to_bits());
    }
    match options.by_name {
        Some(NameOrder::Ascending) => others.sort_by_key(|&centre| profile.name(centre)),
        Some(NameOrder::Descending) => others.sort_by_key(|&centre| Reverse(profile.name(centre))),
        None => {}
    }
    // If a name has two ranks, the first is used.
    let ranks: HashMap<_, _> = previous.order.iter().rev().map(|(name, rank)| (name.as_str(), *rank)).collect();
    sort_like_hp2ps(&mut others, |centre| ranks.get(profile.name(centre)).copied().unwrap_or(0));

    let exceeded_limit = options.max_bands.filter(|&max_bands| others.len() > max_bands);
    let banded_centres =
        others.split_off(exceeded_limit.map_or(0, |max_bands| others.len() - max_bands.saturating_sub(1)));
    let has_other = !others.is_empty() || !trace_elements.is_empty();
    BandAssignment {
        canonical_centres,
        trace_elements,
        banded_centres,
        has_other,
        has_extra_band: has_other && others.is_empty(),
    }
}

impl BandAssignment {
    /// Returns a profile with one centre per band, and the area without the trace elements.
    pub fn merge(&self, profile: &Profile, with_markers: bool) -> Result<(Profile, f64), PushError> {
        let mut bands = Profile::new();
        bands.meta = profile.meta.clone();
        let other = self.has_other.then(|| bands.intern(OTHER)).transpose()?;
        // Each centre's own band, and whether it counts towards the area.
        let mut assignments = vec![(None, true); profile.centre_index_bound()];
        self.trace_elements.iter().for_each(|centre| assignments[centre.index()] = (None, false));
        for &centre in &self.banded_centres {
            assignments[centre.index()].0 = Some(bands.intern(profile.name(centre))?);
        }
        // A canonical centre maps to itself, so the order does not matter.
        for (centre, canonical) in &self.canonical_centres {
            assignments[centre.index()] = assignments[canonical.index()];
        }

        let (mut costs, mut area, mut previous) = (Vec::new(), 0.0, None);
        for (index, sample) in profile.indices().zip(profile.samples(profile.indices())) {
            if profile.follows_gap(index) {
                bands.push_gap();
                previous = None;
            }
            let (mut other_cost, mut area_height) = (0.0, 0.0);
            for (centre, cost) in sample.iter() {
                let (band, is_in_area) = assignments[centre.index()];
                area_height += if is_in_area { cost } else { 0.0 };
                match band {
                    Some(band) => costs.push((band, cost)),
                    None => other_cost += cost,
                }
            }
            bands.push_ids(sample.x, costs.drain(..).chain(other.map(|other| (other, other_cost))))?;
            if let Some((x, height)) = previous.replace((sample.x, area_height)) {
                // A rectangle and a triangle, so that the last digit rounds as in hp2ps.
                area += (sample.x - x) * area_height.min(height) + (sample.x - x) * (area_height - height).abs() / 2.0;
            }
        }
        for marker in profile.markers(f64::MIN, f64::MAX).filter(|_| with_markers) {
            bands.mark(marker.x, marker.text.as_str())?;
        }
        Ok((bands, area))
    }
}

/// Computes each centre's sum of squared deviations as hp2ps does. The mean is over all samples, but the squares are
/// summed per line: a sample without the centre adds none, and a sample that repeats it adds two.
fn compute_squared_deviations(
    profile: &Profile,
    canonical_centres: &HashMap<CentreId, CentreId>,
    sums: &[f64],
) -> Vec<f64> {
    let mut squares = vec![0.0; sums.len()];
    for (centre, cost) in profile.samples(profile.indices()).flat_map(|sample| sample.iter()) {
        let canonical = canonical_centres[&centre].index();
        squares[canonical] += (cost - sums[canonical] / profile.len() as f64).powi(2);
    }
    squares
}

/// Returns the bucket of `name` in hp2ps's hash table. Centres of equal size are common, and hp2ps orders them by
/// bucket, newest first.
fn compute_hash_bucket(name: &str) -> u32 {
    const BUCKET_COUNT: u32 = 513;
    name.bytes().fold(0i32, |hash, byte| hash.wrapping_mul(3).wrapping_add(byte.cast_signed().into())).unsigned_abs()
        % BUCKET_COUNT
}

/// Reproduces hp2ps's unstable selection sort in O(n log n): each position in turn is swapped with the first minimum
/// of the remaining elements.
fn sort_like_hp2ps(centres: &mut [CentreId], key: impl Fn(CentreId) -> u64) {
    let mut unsorted: BTreeSet<_> = centres.iter().enumerate().map(|(index, &centre)| (key(centre), index)).collect();
    let mut position = 0;
    while let Some((_, min_index)) = unsorted.pop_first() {
        if min_index != position {
            let displaced = key(centres[position]);
            unsorted.remove(&(displaced, position));
            unsorted.insert((displaced, min_index));
            centres.swap(position, min_index);
        }
        position += 1;
    }
}
