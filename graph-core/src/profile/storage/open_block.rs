//! The newest samples, stored row by row until there are enough to seal a block.

use std::{array::from_fn, sync::Arc};

use super::{
    block::{BlockBuilder, BlockRows, SummarizedBlock},
    packed_table::{ALL_ROWS, BLOCK_LEN, RowMask, rows_in},
    row_stats::RowStats,
};
use crate::profile::{CentreId, SlotMap};

/// The buffer of a sealed block is reused for the next if it holds at most this many costs.
const MAX_REUSED_COSTS: usize = 1 << 17;
/// Columns transposed together: one cache line of each row.
const STRIP_LEN: usize = 8;

/// The costs of consecutive rows. A row is appended to a new page while a snapshot shares the last
/// one, so taking a snapshot never copies costs.
#[derive(Debug, Default)]
struct Page {
    centres: Vec<CentreId>,
    costs: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OpenRow {
    pub x: f64,
    pub stats: RowStats,
    page_index: u32,
    centres_start: u32,
    costs_start: u32,
    len: u32,
}

/// Up to [`BLOCK_LEN`] samples. Consecutive rows with the same centres share one list.
#[derive(Clone, Debug, Default)]
pub(crate) struct OpenBlock {
    pub rows: Vec<OpenRow>,
    /// The rows before which the host declared a gap.
    pub gaps: RowMask,
    /// The rows whose centres differ from those of the row before.
    list_changes: RowMask,
    pages: Vec<Arc<Page>>,
}

impl OpenBlock {
    /// The centres and costs of `row`.
    #[inline]
    pub fn entries(&self, row: &OpenRow) -> (&[CentreId], &[f64]) {
        let (page, len) = (&self.pages[row.page_index as usize], row.len as usize);
        (&page.centres[row.centres_start as usize..][..len], &page.costs[row.costs_start as usize..][..len])
    }

    /// The centres of the last row.
    #[inline]
    pub fn last_centres(&self) -> Option<&[CentreId]> {
        self.rows.last().map(|row| self.entries(row).0)
    }

    /// Appends a row. `has_same_centres` must hold only if `centres` equal [`Self::last_centres`].
    #[inline]
    pub fn push(&mut self, x: f64, follows_gap: bool, centres: &[CentreId], costs: &[f64], has_same_centres: bool) {
        self.gaps |= RowMask::from(follows_gap) << self.rows.len();
        self.list_changes |= RowMask::from(!has_same_centres) << self.rows.len();
        if self.pages.last().is_none_or(|page| Arc::strong_count(page) > 1) {
            self.pages.push(Arc::default());
        }
        let page_index = self.pages.len() - 1;
        let Some(page) = Arc::get_mut(&mut self.pages[page_index]) else { return };
        let centres_start = match self.rows.last() {
            Some(last) if has_same_centres && last.page_index as usize == page_index => last.centres_start,
            _ => {
                page.centres.extend_from_slice(centres);
                (page.centres.len() - centres.len()) as u32
            }
        };
        let (page_index, costs_start, len) = (page_index as u32, page.costs.len() as u32, costs.len() as u32);
        page.costs.extend_from_slice(costs);
        self.rows.push(OpenRow { x, stats: RowStats::from_costs(costs), page_index, centres_start, costs_start, len });
    }

    /// Removes the rows from `row_count` on.
    pub fn truncate(&mut self, row_count: usize) {
        self.rows.truncate(row_count);
        let mask = ALL_ROWS.unbounded_shr((BLOCK_LEN - self.rows.len()) as u32);
        (self.gaps, self.list_changes) = (self.gaps & mask, self.list_changes & mask);
        let (page_index, centres_end, costs_end) = (self.rows.last())
            .map_or((0, 0, 0), |last| (last.page_index, last.centres_start + last.len, last.costs_start + last.len));
        self.pages.truncate(page_index as usize + 1);
        match self.pages.last_mut().and_then(Arc::get_mut) {
            Some(page) if row_count > 0 || page.costs.capacity() <= MAX_REUSED_COSTS => {
                page.centres.truncate(centres_end as usize);
                page.costs.truncate(costs_end as usize);
            }
            _ if row_count == 0 => self.pages.clear(),
            _ => {}
        }
    }

    /// Packs a full block.
    pub fn seal(&self, rows: &BlockRows, slots: &mut SlotMap) -> SummarizedBlock {
        let entries: [_; BLOCK_LEN] = from_fn(|row| self.entries(&self.rows[row]));
        let row_stats = from_fn(|stat| from_fn(|row| self.rows[row].stats.0[stat]));
        let mut builder = BlockBuilder::new(rows, entries[0].0.len(), Some(row_stats));
        if self.list_changes >> 1 == 0 {
            transpose_dense(&entries, &mut builder);
        } else {
            transpose_sparse(&entries, slots, &mut builder);
        }
        builder.finish()
    }
}

type RowEntries<'a> = [(&'a [CentreId], &'a [f64]); BLOCK_LEN];

/// Transposes rows that all list the same centres.
fn transpose_dense(rows: &RowEntries<'_>, builder: &mut BlockBuilder<'_>) {
    let mut strip = [[0.0; BLOCK_LEN]; STRIP_LEN];
    for (strip_index, centres) in rows[0].0.chunks(STRIP_LEN).enumerate() {
        for (row, (_, costs)) in rows.iter().enumerate() {
            strip.iter_mut().zip(&costs[strip_index * STRIP_LEN..]).for_each(|(column, &cost)| column[row] = cost);
        }
        centres.iter().zip(&strip).for_each(|(&centre, costs)| builder.push_column(centre, ALL_ROWS, costs));
    }
}

/// Transposes rows by a counting sort, so that memory follows the costs and not rows times centres.
fn transpose_sparse(rows: &RowEntries<'_>, slots: &mut SlotMap, builder: &mut BlockBuilder<'_>) {
    let cost_count = rows.iter().map(|(_, costs)| costs.len()).sum();
    let (mut presence, mut cost_slots) = (Vec::<RowMask>::new(), Vec::with_capacity(cost_count));
    for (row, (centres, _)) in rows.iter().enumerate() {
        cost_slots.extend(centres.iter().map(|&centre| {
            let slot = slots.get_or_insert(centre);
            if slot == presence.len() {
                presence.push(0);
            }
            presence[slot] |= 1 << row;
            slot as u32
        }));
    }
    let starts = presence.iter().scan(0, |end, mask| Some(std::mem::replace(end, *end + mask.count_ones() as usize)));
    let (mut positions, mut sorted) = (starts.collect::<Vec<_>>(), vec![0.0; cost_count]);
    let mut cost_slots = cost_slots.into_iter();
    for (_, costs) in rows {
        for (&cost, slot) in costs.iter().zip(&mut cost_slots) {
            sorted[positions[slot as usize]] = cost;
            positions[slot as usize] += 1;
        }
    }
    let mut sorted = sorted.into_iter();
    for (&centre, &presence) in slots.centres().iter().zip(&presence) {
        let mut costs = [0.0; BLOCK_LEN];
        rows_in(presence).zip(&mut sorted).for_each(|(row, cost)| costs[row] = cost);
        builder.push_column(centre, presence, &costs);
    }
    slots.clear();
}
