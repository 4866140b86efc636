//! The edges of stacked bands.

use std::ops::Range;

use super::{
    BandRange, BandReader, MIN_TREE_CENTRES, SampleInterpolation, Series, has_wide_sample, table::CentreTable,
};
use crate::{
    MAX_VALUE, Profile, Sample,
    float::{max_non_nan, min_non_nan},
};

/// Which bands are merged into one layer, in rows.
#[derive(Clone, Copy, Debug)]
struct MergeLimits {
    /// Bands that stay thinner than this may be merged.
    min_band: f32,
    /// Merged bands are at most this thick.
    max_merged: f32,
}

impl MergeLimits {
    /// Merged bands stay so thin that they still look like many small bands.
    const FOR_DRAWING: Self = Self { min_band: 1.0, max_merged: 5.0 };
}

/// A band, or a range of thin or invisible bands, that has any thickness.
#[derive(Clone, Copy, Debug)]
struct PresentBand {
    bands: BandRange,
    slot: u32,
    /// Whether it is a layer of its own.
    is_thick: bool,
    /// The sum of the greatest thicknesses of the thin bands up to this one.
    cumulative_thickness: f64,
}

/// The edges of a series' stacked bands at a few points. Reuse it: it allocates only to grow.
#[derive(Debug, Default)]
pub struct Stack {
    table: CentreTable,
    reader: BandReader,
    /// The indices of the samples behind the points. Only these are stacked, and points are interpolated.
    samples: Vec<usize>,
    /// For each point, two positions in `samples` with their weights.
    weights: Vec<[(usize, f32); 2]>,
    /// The thickness and the slot of each centre of each sample, and where each sample's end.
    thicknesses: Vec<f32>,
    slots: Vec<u32>,
    sample_ends: Vec<usize>,
    /// The layer of each slot, and the thicknesses by layer, then sample.
    slot_layers: Vec<u32>,
    layer_thicknesses: Vec<f32>,
    /// By sample, the height of the layers so far. It has a spare entry, so that it is never empty.
    heights: Vec<f32>,
    /// By slot.
    max_thicknesses: Vec<f32>,
    /// `thicknesses` by slot, then sample, while ranges of bands are read.
    range_thicknesses: Vec<f32>,
    /// The bands that have any thickness, in order.
    present: Vec<PresentBand>,
    /// The part of `present` in each layer.
    layers: Vec<Range<usize>>,
    /// The baseline and then the top of each layer: by edge, then point.
    edges: Vec<f32>,
    cost_buffer: Vec<f64>,
}

impl Stack {
    /// Stacks `series` at `points`. At a `None`, every band has no thickness.
    pub fn build(&mut self, series: &Series<'_>, points: &[Option<SampleInterpolation>]) {
        self.build_layers(series, points, MergeLimits::FOR_DRAWING);
    }

    /// Like [`Self::build`], but merges all neighbours that stay thinner than `min_rows`.
    pub(crate) fn build_thick_bands(
        &mut self,
        series: &Series<'_>,
        points: &[Option<SampleInterpolation>],
        min_rows: f32,
    ) {
        self.build_layers(series, points, MergeLimits { min_band: min_rows, max_merged: f32::INFINITY });
    }

    fn build_layers(&mut self, series: &Series<'_>, points: &[Option<SampleInterpolation>], limits: MergeLimits) {
        self.collect_samples(series.profile, points);
        self.present.clear();
        self.thicknesses.clear();
        self.slots.clear();
        self.sample_ends.clear();
        let slot_count = match has_wide_sample(series, self.samples.iter().copied(), MIN_TREE_CENTRES) {
            true => self.read_band_ranges(series, limits),
            false => self.read_all_bands(series, limits),
        };
        self.group_bands(limits);
        self.sum_layers(slot_count);

        let base = series.quantizer.base() as f32;
        self.heights.clear();
        self.heights.resize(self.samples.len() + 1, 0.0);
        self.edges.clear();
        self.edges.resize(points.len(), -base);
        for thicknesses in self.layer_thicknesses.chunks(self.samples.len().max(1)) {
            self.heights.iter_mut().zip(thicknesses).for_each(|(height, thickness)| *height += thickness);
            let weigh = |(position, weight): (usize, f32)| self.heights[position] * weight;
            self.edges.extend(self.weights.iter().map(|&[from, to]| weigh(from) + weigh(to) - base));
        }
    }

    /// Fills `layer_thicknesses`, in time linear in the costs however many slots a sample lacks.
    fn sum_layers(&mut self, slot_count: usize) {
        let sample_count = self.samples.len();
        self.layer_thicknesses.clear();
        self.layer_thicknesses.resize(self.layers.len() * sample_count, 0.0);
        if self.layers.is_empty() {
            return;
        }
        // A slot that is in no layer has no thickness.
        self.slot_layers.clear();
        self.slot_layers.resize(slot_count, 0);
        for (layer, members) in (0..).zip(&self.layers) {
            self.present[members.clone()].iter().for_each(|member| self.slot_layers[member.slot as usize] = layer);
        }
        let (slot_layers, sums) = (&self.slot_layers[..], &mut self.layer_thicknesses[..]);
        let mut start = 0;
        for (position, &end) in self.sample_ends.iter().enumerate() {
            // Neighbouring slots are often in one layer, whose sum then stays in a register.
            let (mut layer, mut sum) = (0, 0.0);
            for (&slot, thickness) in self.slots[start..end].iter().zip(&self.thicknesses[start..end]) {
                if slot_layers[slot as usize] != layer {
                    sums[layer as usize * sample_count + position] += sum;
                    (layer, sum) = (slot_layers[slot as usize], 0.0);
                }
                sum += thickness;
            }
            sums[layer as usize * sample_count + position] += sum;
            start = end;
        }
    }

    /// Each layer, from zero outwards: its bands, and its bottom and top at each point, in rows. Neighbours thinner
    /// than a pixel can be one layer, which is drawn in the mean of the colours of its first and last band.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = (BandRange, &[f32], &[f32])> + ExactSizeIterator {
        let point_count = self.weights.len();
        self.layers.iter().enumerate().map(move |(index, layer)| {
            let (bottom, top) = self.edges[index * point_count..][..2 * point_count].split_at(point_count);
            (
                BandRange {
                    first: self.present[layer.start].bands.first,
                    last: self.present[layer.end - 1].bands.last,
                },
                bottom,
                top,
            )
        })
    }

    fn collect_samples(&mut self, profile: &Profile, points: &[Option<SampleInterpolation>]) {
        self.samples.clear();
        self.weights.clear();
        for point in points {
            let mut weights = [(0, 0.0); 2];
            for (weighted, (index, weight)) in weights.iter_mut().zip(point.iter().flat_map(|point| point.weights())) {
                // Points are in order, so a sample that is already listed is one of the last two.
                let position = (0..self.samples.len()).rev().take(2).find(|&position| self.samples[position] == index);
                if let Some(position) = position {
                    *weighted = (position, weight as f32);
                } else if profile.indices().contains(&index) {
                    *weighted = (self.samples.len(), weight as f32);
                    self.samples.push(index);
                }
            }
            self.weights.push(weights);
        }
    }

    /// Reads the samples with a slot for each centre, and returns the number of slots.
    fn read_all_bands(&mut self, series: &Series<'_>, limits: MergeLimits) -> usize {
        self.table.clear();
        self.max_thicknesses.clear();
        for &index in &self.samples {
            let (sample, start) = (series.profile.store.sample(index), self.thicknesses.len());
            let factor = get_rows_per_cost(series, &sample) * series.side.sign();
            let costs = sample.slot_costs(&mut self.cost_buffer);
            self.thicknesses.extend(costs.iter().map(|&cost| to_rows(cost, factor)));
            self.sample_ends.push(self.thicknesses.len());
            let is_in_slot_order = self.table.push_slots(sample.slot_centres(), &mut self.slots);
            self.max_thicknesses.resize(self.table.len(), 0.0);
            let (maxima, thicknesses) = (&mut self.max_thicknesses, &self.thicknesses[start..]);
            if is_in_slot_order {
                maxima.iter_mut().zip(thicknesses).for_each(|(max, &thickness)| *max = max_non_nan(*max, thickness));
                continue;
            }
            for (&slot, &thickness) in self.slots[start..].iter().zip(thicknesses) {
                maxima[slot as usize] = max_non_nan(maxima[slot as usize], thickness);
            }
        }
        for &(band, slot) in self.table.sort_by_band(series.bands) {
            let max_thickness = self.max_thicknesses[slot as usize];
            if max_thickness > 0.0 {
                push_present(&mut self.present, BandRange::single(band), slot, max_thickness, limits);
            }
        }
        self.table.len()
    }

    /// Like [`Self::read_all_bands`], with one slot for each range of bands that is thin or out of view.
    fn read_band_ranges(&mut self, series: &Series<'_>, limits: MergeLimits) -> usize {
        let Self {
            reader,
            samples,
            present,
            thicknesses,
            heights,
            range_thicknesses: by_slot,
            cost_buffer: factors,
            ..
        } = self;
        factors.clear();
        factors.extend(samples.iter().map(|&index| get_rows_per_cost(series, &series.profile.store.sample(index))));
        heights.clear();
        heights.resize(samples.len(), -series.quantizer.base() as f32);
        by_slot.clear();
        let row_count = series.quantizer.row_count() as f32;
        reader.visit_ranges(series, samples.iter().copied(), |bands, summaries| {
            let (start, mut max_peak, mut max_sum, mut min_bottom, mut max_top) =
                (by_slot.len(), 0.0, 0.0, f32::MAX, f32::MIN);
            for ((summary, &factor), &bottom) in summaries.iter().zip(&*factors).zip(&*heights) {
                let sum = *by_slot.push_mut(to_rows(summary.sum(series.side), factor));
                max_peak = max_non_nan(max_peak, to_rows(summary.peak(series.side), factor));
                max_sum = max_non_nan(max_sum, sum);
                (min_bottom, max_top) = (min_non_nan(min_bottom, bottom), max_non_nan(max_top, bottom + sum));
            }
            let should_split = !bands.is_single()
                && (max_peak >= limits.min_band || max_sum > limits.max_merged)
                && (min_bottom < row_count && max_top > 0.0);
            if should_split || max_sum == 0.0 {
                by_slot.truncate(start);
            } else {
                heights.iter_mut().zip(&by_slot[start..]).for_each(|(height, thickness)| *height += thickness);
                push_present(present, bands, present.len() as u32, max_sum, limits);
            }
            should_split
        });
        for position in 0..samples.len() {
            thicknesses.extend(by_slot.chunks(samples.len()).map(|slot_thicknesses| slot_thicknesses[position]));
            self.slots.extend(0..present.len() as u32);
            self.sample_ends.push(thicknesses.len());
        }
        present.len()
    }

    fn group_bands(&mut self, limits: MergeLimits) {
        self.layers.clear();
        let mut thin_start = 0;
        for position in 0..self.present.len() {
            if self.present[position].is_thick {
                self.merge_thin_bands(thin_start..position, limits);
                self.layers.push(position..position + 1);
                thin_start = position + 1;
            }
        }
        self.merge_thin_bands(thin_start..self.present.len(), limits);
    }

    /// Splits a run of thin bands until each part is thin enough. It splits at the band number with the
    /// most trailing zeros, so that neighbouring parts of a picture mostly agree and show no seam.
    fn merge_thin_bands(&mut self, run: Range<usize>, limits: MergeLimits) {
        let bands = &self.present[run.clone()];
        let Some((first, last)) = bands.first().zip(bands.last()) else { return };
        let below = run.start.checked_sub(1).map_or(0.0, |previous| self.present[previous].cumulative_thickness);
        if run.len() == 1 || last.cumulative_thickness - below <= f64::from(limits.max_merged) {
            return self.layers.push(run);
        }
        let bit = (first.bands.first ^ last.bands.first).ilog2();
        let split = run.start + bands.partition_point(|member| member.bands.first < last.bands.first >> bit << bit);
        self.merge_thin_bands(run.start..split, limits);
        self.merge_thin_bands(split..run.end, limits);
    }
}

/// The rows per unit of cost in `sample`.
#[inline]
fn get_rows_per_cost(series: &Series<'_>, sample: &Sample<'_>) -> f64 {
    series.quantizer.rows_per_unit() * series.value_factor(sample)
}

#[inline]
fn to_rows(cost: f64, factor: f64) -> f32 {
    min_non_nan(max_non_nan(0.0, (cost * factor) as f32), MAX_VALUE as f32)
}

#[inline]
fn push_present(present: &mut Vec<PresentBand>, bands: BandRange, slot: u32, max_thickness: f32, limits: MergeLimits) {
    let is_thick = if bands.is_single() { max_thickness >= limits.min_band } else { max_thickness > limits.max_merged };
    let below = present.last().map_or(0.0, |previous| previous.cumulative_thickness);
    let cumulative_thickness = if is_thick { below } else { below + f64::from(max_thickness) };
    present.push(PresentBand { bands, slot, is_thick, cumulative_thickness });
}
