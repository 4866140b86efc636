//! Culls lines by their samples, before they are interpolated at every column.
//!
//! With many centres, nearly all lines stay within a few rows, behind others that do. The
//! [`OcclusionMask`](super::OcclusionMask) would cull them too, but only after work per line and column.

use std::ops::Range;

use super::{BandRange, BandReader, Series, has_wide_sample, table::CentreTable};
use crate::{
    CentreId,
    float::{max_non_nan, min_non_nan},
};

/// With fewer lines, too few are hidden to save time.
pub(super) const MIN_CULLED_LINES: usize = 256;
/// With at least this many lines and at most this many samples in a column, band trees are faster than
/// reading the extremes of every line.
const TREE_LIMITS: [(usize, f32); 2] = [(512, 0.25), (8192, 4.0)];

/// The rows in which a line stays throughout, which it therefore covers in every column.
#[derive(Debug, Default)]
struct CoveredRows(Vec<bool>);

impl CoveredRows {
    fn reset(&mut self, series: &Series<'_>) {
        self.0.clear();
        self.0.resize(series.quantizer.row_count() as usize, false);
    }

    /// Returns whether a line of `bands`, whose costs are from `min` to `max`, may be visible. Bands must be
    /// added front to back.
    #[inline]
    fn add_bands(
        &mut self,
        series: &Series<'_>,
        bands: BandRange,
        [min, max]: [f64; 2],
        to_height: impl Fn(f64) -> f32,
    ) -> bool {
        let ([low, high], row_count) = ([min, max].map(&to_height), self.0.len());
        let rows = &mut self.0[row_count.min(low as usize)..row_count.min((high as usize).saturating_add(1))];
        let is_hidden = [min, max] == [0.0; 2] || high < 0.0 || !rows.contains(&false);
        // A line is not drawn where it stays at zero.
        if let ([is_covered], true) = (rows, bands.is_single() && low >= 0.0 && !(low..=high).contains(&to_height(0.0)))
        {
            *is_covered |= low as usize == high as usize;
        }
        !is_hidden || series.highlight.is_some_and(|it| (bands.first..=bands.last).contains(&it))
    }
}

#[derive(Debug, Default)]
pub(super) struct Preculler {
    reader: BandReader,
    samples: Range<usize>,
    /// Of the remaining lines: by slot, then sample.
    heights: Vec<f32>,
    covered_rows: CoveredRows,
    kept_centres: Vec<CentreId>,
}

impl Preculler {
    /// Whether `samples`, which span `column_count` columns, should be culled [by trees](Self::cull_by_trees).
    pub fn needs_trees(series: &Series<'_>, samples: Range<usize>, column_count: usize) -> bool {
        (TREE_LIMITS.into_iter())
            .find(|&(_, max_density)| samples.len() as f32 <= max_density * column_count as f32)
            .is_some_and(|(min_lines, _)| has_wide_sample(series, samples, min_lines))
    }

    /// Removes the hidden lines from `table`, unless that leaves most of them, and returns whether it did.
    /// `cost_ranges` has bounds of the costs of each slot.
    pub fn cull_by_extremes(&mut self, series: &Series<'_>, cost_ranges: &[[f64; 2]], table: &mut CentreTable) -> bool {
        let (Self { covered_rows, kept_centres, .. }, to_height) = (self, series.quantizer.height_fn());
        covered_rows.reset(series);
        kept_centres.clear();
        for &(band, slot) in table.sort_by_band(series.bands) {
            if covered_rows.add_bands(series, BandRange::single(band), cost_ranges[slot as usize], &to_height) {
                kept_centres.push(series.centres[band as usize]);
            }
        }
        let is_worthwhile = 4 * kept_centres.len() <= 3 * table.len();
        if is_worthwhile {
            table.clear();
            table.add(kept_centres);
        }
        is_worthwhile
    }

    /// Adds to the empty `table` the centres of `samples` whose lines may be visible, and stores their heights.
    pub fn cull_by_trees(&mut self, series: &Series<'_>, samples: Range<usize>, table: &mut CentreTable) {
        self.samples = samples.clone();
        let (Self { reader, heights, covered_rows, .. }, to_height) = (self, series.quantizer.height_fn());
        heights.clear();
        covered_rows.reset(series);
        reader.visit_ranges(series, samples, |bands, summaries| {
            let min = summaries.iter().map(|it| it.min).fold(f64::INFINITY, min_non_nan);
            let max = summaries.iter().map(|it| it.max).fold(f64::NEG_INFINITY, max_non_nan);
            let is_kept = covered_rows.add_bands(series, bands, [min, max], &to_height);
            if is_kept && bands.is_single() {
                table.slot(series.centres[bands.first as usize]);
                heights.extend(summaries.iter().map(|summary| to_height(summary.max)));
            }
            is_kept
        });
    }

    /// The heights of the remaining lines in the sample at `index`, by slot.
    pub fn heights(&self, index: usize) -> impl Iterator<Item = f32> {
        self.heights.chunks(self.samples.len()).map(move |line| line[index - self.samples.start])
    }
}
