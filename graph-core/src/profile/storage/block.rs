//! Sealed blocks: immutable, packed and shared between snapshots.

use std::{ops::Range, sync::Arc};

use super::{
    aggregate::{CentreAggregate, RangeAggregate, RowWeights},
    packed_table::{ALL_ROWS, BLOCK_LEN, ColumnValues, PackedTable, RowMask, TableBuilder},
    row_stats::{RowStat, Side},
};
use crate::{
    float::{max_non_nan, min_non_nan},
    profile::CentreId,
};

/// The column of a block's table that holds x. The columns after it hold costs.
const X_COLUMN: usize = 0;

/// [`BLOCK_LEN`] consecutive samples. Each centre that any of them lists has a *slot*.
#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub first_x: f64,
    /// The rows before which the host declared a gap.
    pub gaps: RowMask,
    /// The centre of each slot.
    pub centres: Arc<[CentreId]>,
    table: Arc<PackedTable>,
    /// The table column of each slot, if this block shows only some columns of another block's table.
    selection: Option<Arc<[u32]>>,
    /// A column for each [`RowStat`]. `None` with at most one centre, whose cost determines them.
    row_stats: Option<Arc<PackedTable>>,
}

impl Block {
    #[inline]
    fn column(&self, slot: usize) -> usize {
        self.selection.as_ref().map_or(slot + 1, |columns| columns[slot] as usize)
    }

    #[inline]
    pub fn x(&self, row: usize) -> f64 {
        self.table.get(X_COLUMN, row).unwrap_or_default()
    }

    pub fn xs(&self) -> ColumnValues {
        self.table.unpack(X_COLUMN)
    }

    #[inline(always)]
    pub fn cost(&self, slot: usize, row: usize) -> Option<f64> {
        self.table.get(self.column(slot), row)
    }

    /// Appends the cost of each slot in `row` to `costs`, with 0 for an absent one.
    pub fn push_row(&self, row: usize, costs: &mut Vec<f64>) {
        match self.table.decode_full_row(X_COLUMN + 1, row).filter(|_| self.selection.is_none()) {
            Some(values) => costs.extend(values),
            None => costs.extend((0..self.centres.len()).map(|slot| self.cost(slot, row).unwrap_or_default())),
        }
    }

    /// The cost of `slot` in each row, where an absent row is 0.
    #[inline]
    pub fn costs(&self, slot: usize) -> ColumnValues {
        self.table.unpack(self.column(slot))
    }

    #[inline]
    pub fn presence(&self, slot: usize) -> RowMask {
        self.table.presence(self.column(slot))
    }

    #[inline]
    pub fn row_stat(&self, stat: RowStat, row: usize) -> f64 {
        match &self.row_stats {
            Some(table) => table.get(stat.index(), row).unwrap_or_default(),
            None if self.centres.is_empty() => 0.0,
            None => stat.side().magnitude(self.cost(0, row).unwrap_or_default()),
        }
    }

    /// The least and greatest cost of `slot` over all rows, where an absent row is 0.
    #[inline]
    pub fn extremes(&self, slot: usize) -> [f64; 2] {
        include_absent_rows(self.table.extremes(self.column(slot)), self.presence(slot))
    }

    /// The least and greatest cost of `slot` in `rows`.
    #[inline]
    pub fn extremes_in_rows(&self, slot: usize, rows: Range<usize>) -> [f64; 2] {
        let mut extremes = [f64::INFINITY, f64::NEG_INFINITY];
        self.table.visit_rows(self.column(slot), rows, |_, cost| extend_extremes(&mut extremes, cost));
        extremes
    }

    /// The statistics of each centre that `rows` list.
    pub fn aggregate_rows(&self, rows: Range<usize>, weights: &RowWeights) -> impl Iterator<Item = CentreAggregate> {
        let mask = ALL_ROWS >> (BLOCK_LEN - rows.len()) << rows.start;
        (0..self.centres.len()).filter(move |&slot| self.presence(slot) & mask != 0).map(move |slot| {
            let (mut costs, mut extremes) = ([0.0; BLOCK_LEN], [f64::INFINITY, f64::NEG_INFINITY]);
            self.table.visit_rows(self.column(slot), rows.clone(), |row, cost| {
                costs[row] = cost;
                extend_extremes(&mut extremes, cost);
            });
            weights.aggregate(self.centres[slot], &costs, extremes)
        })
    }

    /// Reuses the lists of `previous` where they are equal, as they are in most profiles.
    pub fn share_lists(&mut self, previous: &Self) {
        if self.centres == previous.centres {
            self.centres = previous.centres.clone();
        }
        if self.selection == previous.selection {
            self.selection = previous.selection.clone();
        }
    }

    /// Maps each centre through `target_of`, dropping those with no target. The result shares the
    /// packed costs, unless two centres have the same target and must be added up.
    pub fn project(&self, rows: &BlockRows, target_of: impl Fn(CentreId) -> Option<CentreId>) -> SummarizedBlock {
        let targets = self.centres.iter().enumerate().filter_map(|(slot, &centre)| Some((target_of(centre)?, slot)));
        let targets: Vec<_> = targets.collect();
        let mut sorted = targets.clone();
        sorted.sort_unstable();
        if sorted.array_windows().any(|[a, b]| a.0 == b.0) {
            let mut builder = BlockBuilder::new(rows, sorted.len(), None);
            for group in sorted.chunk_by(|a, b| a.0 == b.0) {
                let (mut presence, mut sums) = (0, [0.0; BLOCK_LEN]);
                for &(_, slot) in group {
                    presence |= self.presence(slot);
                    sums.iter_mut().zip(self.costs(slot)).for_each(|(sum, cost)| *sum += cost);
                }
                builder.push_column(group[0].0, presence, &sums);
            }
            return builder.finish();
        }
        let mut summarizer = Summarizer::new(rows, targets.len(), None);
        for &(target, slot) in &targets {
            summarizer.add_column(target, &self.costs(slot), self.extremes(slot));
        }
        summarizer.finish(self.table.clone(), Some(targets.iter().map(|&(_, slot)| self.column(slot) as u32).collect()))
    }
}

#[inline]
fn extend_extremes([min, max]: &mut [f64; 2], cost: f64) {
    (*min, *max) = (min_non_nan(*min, cost), max_non_nan(*max, cost));
}

#[inline]
fn include_absent_rows([min, max]: [f64; 2], presence: RowMask) -> [f64; 2] {
    if presence == ALL_ROWS { [min, max] } else { [min_non_nan(min, 0.0), max_non_nan(max, 0.0)] }
}

/// Everything about the rows of a block but their costs.
#[derive(Debug)]
pub(crate) struct BlockRows {
    pub first_index: usize,
    pub xs: ColumnValues,
    pub gaps: RowMask,
    pub weights: RowWeights,
}

/// A block with its entry for the index.
#[derive(Debug)]
pub(crate) struct SummarizedBlock {
    pub block: Block,
    pub aggregate: RangeAggregate,
    pub centres: Vec<CentreAggregate>,
}

/// A column for each [`RowStat`].
pub(super) type RowStatColumns = [ColumnValues; 4];

/// Computes the statistics of a block from its columns.
struct Summarizer<'a> {
    rows: &'a BlockRows,
    centres: Vec<CentreAggregate>,
    row_stats: RowStatColumns,
    has_row_stats: bool,
}

impl<'a> Summarizer<'a> {
    fn new(rows: &'a BlockRows, centre_count: usize, row_stats: Option<RowStatColumns>) -> Self {
        Self {
            rows,
            centres: Vec::with_capacity(centre_count),
            has_row_stats: row_stats.is_some(),
            row_stats: row_stats.unwrap_or([[0.0; BLOCK_LEN]; 4]),
        }
    }

    #[inline]
    fn add_column(&mut self, centre: CentreId, costs: &ColumnValues, extremes: [f64; 2]) {
        self.centres.push(self.rows.weights.aggregate(centre, costs, extremes));
        let [positive_totals, negative_totals, positive_peaks, negative_peaks] = &mut self.row_stats;
        let add_side = |side: Side, totals: &mut ColumnValues, peaks: &mut ColumnValues| {
            for row in 0..BLOCK_LEN {
                totals[row] += side.magnitude(costs[row]);
                peaks[row] = max_non_nan(peaks[row], side.magnitude(costs[row]));
            }
        };
        if !self.has_row_stats && extremes[1] > 0.0 {
            add_side(Side::Positive, positive_totals, positive_peaks);
        }
        if !self.has_row_stats && extremes[0] < 0.0 {
            add_side(Side::Negative, negative_totals, negative_peaks);
        }
    }

    fn finish(self, table: Arc<PackedTable>, selection: Option<Arc<[u32]>>) -> SummarizedBlock {
        let BlockRows { first_index, xs, gaps, weights } = self.rows;
        let aggregate = RangeAggregate::from_block(*first_index, xs[0], &self.row_stats, weights);
        let row_stats = (self.centres.len() > 1).then(|| {
            let mut table = TableBuilder::with_capacity(RowStat::ALL.len());
            self.row_stats.iter().for_each(|column| _ = table.push_column(ALL_ROWS, column));
            Arc::new(table.finish())
        });
        let centres = self.centres.iter().map(|aggregate| aggregate.centre).collect();
        let block = Block { first_x: xs[0], gaps: *gaps, centres, table, selection, row_stats };
        SummarizedBlock { block, aggregate, centres: self.centres }
    }
}

/// Packs and summarises a block, one centre at a time.
pub(crate) struct BlockBuilder<'a> {
    table: TableBuilder,
    summarizer: Summarizer<'a>,
}

impl<'a> BlockBuilder<'a> {
    /// `row_stats` are computed from the columns if they are `None`.
    pub fn new(rows: &'a BlockRows, centre_count: usize, row_stats: Option<RowStatColumns>) -> Self {
        let mut table = TableBuilder::with_capacity(centre_count + 1);
        table.push_column(ALL_ROWS, &rows.xs);
        Self { table, summarizer: Summarizer::new(rows, centre_count, row_stats) }
    }

    /// Adds the costs of `centre`, which must be 0 in the rows outside `presence`.
    pub fn push_column(&mut self, centre: CentreId, presence: RowMask, costs: &ColumnValues) {
        let extremes = self.table.push_column(presence, costs);
        self.summarizer.add_column(centre, costs, include_absent_rows(extremes, presence));
    }

    pub fn finish(self) -> SummarizedBlock {
        self.summarizer.finish(Arc::new(self.table.finish()), None)
    }
}
