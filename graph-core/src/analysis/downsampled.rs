//! Each centre's costs over a range, downsampled for sparklines and leak scores.

use std::ops::Range;

use crate::{CentreId, Profile};

/// A range is divided into this many slices of equal length.
pub(super) const SLICE_COUNT: usize = 32;

/// One centre in one slice.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SliceLevel {
    pub mean: f64,
    pub min: f64,
    pub max: f64,
}

/// Each centre's level in each slice that has samples. Sparse, because most centres are short-lived in
/// profiles that have very many.
#[derive(Clone, Debug, Default)]
pub(super) struct DownsampledSeries {
    /// The midpoint of each slice's samples, from 0 at the range's first sample to 1 at its last.
    pub positions: Vec<f64>,
    /// For each slice, the positions of the gap that separates it from the previous one, if any.
    gaps: Vec<Option<Range<f64>>>,
    /// Sorted by centre, then by slice.
    levels: Vec<(u8, SliceLevel)>,
    /// The offset of each centre's entries in `levels`, followed by the total length.
    starts: Vec<usize>,
}

impl DownsampledSeries {
    pub fn new(profile: &Profile, range: Range<usize>) -> Self {
        let mut samples = profile.samples(range.clone());
        let Some(from) = samples.next().map(|sample| sample.x) else { return Self::default() };
        let length = samples.next_back().map_or(0.0, |sample| sample.x - from);
        let (mut start, end) = (range.start.max(profile.indices().start), range.end.min(profile.indices().end));

        let (mut positions, mut entries) = (Vec::new(), Vec::<(CentreId, u8, SliceLevel)>::new());
        let to_position = |x: f64| if length > 0.0 { (x - from) / length } else { 0.0 };
        let mut gaps = Vec::new();
        for boundary in 1..=SLICE_COUNT {
            let boundary_x = from + length * boundary as f64 / SLICE_COUNT as f64;
            let stop =
                if boundary == SLICE_COUNT { end } else { profile.range(from, boundary_x).end.clamp(start, end) };
            if stop == start {
                continue;
            }
            let (slice, sample_count) = (positions.len() as u8, (stop - start) as f64);
            let (_, centres) = profile.store.aggregate_by_centre(start..stop);
            entries.extend(
                centres
                    .iter()
                    .map(|it| (it.centre, slice, SliceLevel { mean: it.sum / sample_count, min: it.min, max: it.max })),
            );
            let middle = f64::midpoint(profile.store.x(start), profile.store.x(stop - 1));
            let follows_gap = slice > 0 && profile.follows_gap(start);
            gaps.push(
                follows_gap.then(|| to_position(profile.store.x(start - 1))..to_position(profile.store.x(start))),
            );
            positions.push(to_position(middle));
            start = stop;
        }
        Self { gaps, ..Self::from_entries(positions, &entries, profile.centre_index_bound()) }
    }

    /// Sorts `entries` by centre, with a counting sort.
    fn from_entries(positions: Vec<f64>, entries: &[(CentreId, u8, SliceLevel)], centre_count: usize) -> Self {
        let mut starts = vec![0; centre_count + 1];
        entries.iter().for_each(|(centre, ..)| starts[centre.index()] += 1);
        (1..=centre_count).for_each(|index| starts[index] += starts[index - 1]);
        let mut levels = vec![(0, SliceLevel::default()); entries.len()];
        for &(centre, slice, level) in entries.iter().rev() {
            starts[centre.index()] -= 1;
            levels[starts[centre.index()]] = (slice, level);
        }
        Self { positions, gaps: Vec::new(), levels, starts }
    }

    /// The slices in which a centre occurs, in order.
    pub fn get_sparse_levels(&self, centre: CentreId) -> &[(u8, SliceLevel)] {
        self.starts.get(centre.index()..centre.index() + 2).map_or(&[], |ends| &self.levels[ends[0]..ends[1]])
    }

    /// A centre's level at each of [`Self::positions`], followed by zeros.
    pub fn get_levels(&self, centre: CentreId) -> [SliceLevel; SLICE_COUNT] {
        let mut levels = [SliceLevel::default(); SLICE_COUNT];
        self.get_sparse_levels(centre).iter().for_each(|&(slice, level)| levels[usize::from(slice)] = level);
        levels
    }

    /// A centre's mean cost at `points` evenly spaced positions. It is 0 in a gap.
    pub fn resample(&self, centre: CentreId, points: usize) -> Vec<f64> {
        let (levels, positions) = (self.get_levels(centre), &self.positions);
        let interpolate = |position: f64| match positions.partition_point(|&other| other < position) {
            0 => levels[0].mean,
            after if after == positions.len() => levels[after - 1].mean,
            after if let Some(gap) = &self.gaps[after] => match position {
                _ if position <= gap.start => levels[after - 1].mean,
                _ if position >= gap.end => levels[after].mean,
                _ => 0.0,
            },
            after => {
                let share = (position - positions[after - 1]) / (positions[after] - positions[after - 1]);
                levels[after - 1].mean + share * (levels[after].mean - levels[after - 1].mean)
            }
        };
        // A point that covers several slices takes their mean, so that none is skipped.
        let probes = SLICE_COUNT.div_ceil(points.max(1));
        let mean = |point: usize| {
            let probe_positions =
                (0..probes).map(|probe| ((point * probes + probe) as f64 + 0.5) / (points * probes) as f64);
            probe_positions.map(interpolate).sum::<f64>() / probes as f64
        };
        (0..points).map(mean).collect()
    }
}
