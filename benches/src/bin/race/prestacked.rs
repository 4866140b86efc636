//! A scene in the layout that the other contenders need: stacked in advance, in plain arrays.

use std::ops::Range;

use costgraph_core::{Color, ColorMap, Mode, Scale};
use costgraph_render::bench::{Script, Step};

/// One band, from one sample before its first cost to one sample after its last.
#[derive(Debug, Default)]
struct Band {
    name: String,
    color: Color,
    first: usize,
    /// Its bottom and top when stacked, and its cost.
    heights: [Vec<f64>; 3],
}

/// The part of a band that is in view.
pub struct BandSlice<'a> {
    #[cfg_attr(not(feature = "peers"), expect(dead_code, reason = "only peers name their bands"))]
    pub name: &'a str,
    pub color: Color,
    pub xs: &'a [f64],
    pub bottoms: &'a [f64],
    pub tops: &'a [f64],
    pub costs: &'a [f64],
}

/// Bands in costgraph's order and colours.
#[derive(Debug, Default)]
pub struct Stacked {
    xs: Vec<f64>,
    bands: Vec<Band>,
}

impl Stacked {
    pub fn new(profile: &costgraph_core::Profile) -> Self {
        let mut costs = vec![(0, Vec::new()); profile.centre_index_bound()];
        for (index, sample) in profile.samples(profile.indices()).enumerate() {
            for (centre, cost) in sample.iter() {
                let (first, costs) = &mut costs[centre.index()];
                if costs.is_empty() {
                    *first = index.saturating_sub(1);
                }
                costs.resize(index - *first, 0.0);
                costs.push(cost);
            }
        }
        let (colors, mut baseline) = (ColorMap::new(), vec![0.0; profile.len()]);
        colors.assign(profile);
        let bands = profile.largest_first(profile.indices()).into_iter().map(|stats| {
            let (name, (first, mut costs)) =
                (profile.name(stats.centre), std::mem::take(&mut costs[stats.centre.index()]));
            costs.resize((costs.len() + 1).min(profile.len() - first), 0.0);
            let baseline = &mut baseline[first..][..costs.len()];
            let bottoms = baseline.to_vec();
            baseline.iter_mut().zip(&costs).for_each(|(baseline, cost)| *baseline += cost);
            Band { name: name.into(), color: colors.color(name), first, heights: [bottoms, baseline.to_vec(), costs] }
        });
        Self { bands: bands.collect(), xs: profile.samples(profile.indices()).map(|sample| sample.x).collect() }
    }

    /// Returns a copy with only the samples at `sample_indices`, which must be ascending.
    #[cfg(feature = "peers")]
    pub fn decimated(&self, sample_indices: &[usize]) -> Self {
        let bands = self.bands.iter().filter_map(|band| {
            let [start, end] = [band.first, band.first + band.heights[0].len()]
                .map(|index| sample_indices.partition_point(|&sample_index| sample_index < index));
            let heights = band
                .heights
                .each_ref()
                .map(|heights| sample_indices[start..end].iter().map(|index| heights[index - band.first]).collect());
            (start < end).then(|| Band { name: band.name.clone(), color: band.color, first: start, heights })
        });
        Self { bands: bands.collect(), xs: sample_indices.iter().map(|&index| self.xs[index]).collect() }
    }

    /// Returns the part of each band that overlaps `samples`, back to front.
    pub fn band_slices(&self, samples: Range<usize>) -> impl Iterator<Item = BandSlice<'_>> {
        self.bands.iter().rev().filter_map(move |band| {
            let overlap = samples.start.max(band.first)..samples.end.min(band.first + band.heights[0].len());
            (overlap.len() > 1).then(|| {
                let [bottoms, tops, costs] = band
                    .heights
                    .each_ref()
                    .map(|heights| &heights[overlap.start - band.first..overlap.end - band.first]);
                BandSlice { name: &band.name, color: band.color, xs: &self.xs[overlap], bottoms, tops, costs }
            })
        })
    }
}

/// The sample range and y limit of a step, computed before the timed frame.
#[derive(Clone, Debug, Default)]
pub struct StepBounds {
    /// The samples in view, and one more on each side.
    pub samples: Range<usize>,
    pub top: f64,
}

impl StepBounds {
    pub fn new(script: &Script<'_>, step: &Step) -> Self {
        let inside = script.profile.range(step.x.0, step.x.1);
        let samples = inside.start.saturating_sub(1)..step.sample_count.min(inside.end + 1);
        let fitted = if step.view.scale == Scale::Rolling {
            step.sample_count.saturating_sub(50)..step.sample_count
        } else {
            samples.clone()
        };
        let totals = script.profile.totals(fitted);
        Self {
            samples,
            top: 1.04
                * if script.mode == Mode::Lines { totals.max_cost } else { totals.max_total }.max(f64::MIN_POSITIVE),
        }
    }
}
