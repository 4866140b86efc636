//! The order of rows: times that wrap, and an x that restarts.

use crate::{Profile, formats::csv::layout::Axis};

const SECONDS_PER_DAY: f64 = 86_400.0;

/// Resolves an x that depends on the previous row: a time of day without a date, or a local time in the hour that
/// repeats when daylight saving time ends.
#[derive(Default)]
pub(super) struct XResolver {
    first: Option<f64>,
    previous: Option<f64>,
    is_descending: bool,
}

impl XResolver {
    /// Chooses the x of the next row from the result of `CellParser::parse_x`. `series_previous` is the x of the
    /// previous row of the same series.
    #[inline]
    pub fn resolve(&mut self, axis: Axis, [earliest, latest]: [f64; 2], series_previous: Option<f64>) -> f64 {
        let x = match self.previous {
            Some(previous) if matches!(axis, Axis::TimesOfDay) => self.add_day(earliest, previous),
            Some(previous) if earliest < previous || series_previous == Some(earliest) => latest,
            _ => earliest,
        };
        self.first.get_or_insert(x);
        self.previous = Some(x);
        x
    }

    /// Continues from the first row, for a long table that lists one series after another.
    pub fn rewind(&mut self) {
        self.previous = self.first;
    }

    /// Puts `time` on the day of `previous`, or on the adjacent day if it would step over 12 hours against the
    /// direction of the rows.
    fn add_day(&mut self, time: f64, previous: f64) -> f64 {
        let mut x = time + (previous / SECONDS_PER_DAY).floor() * SECONDS_PER_DAY;
        if x < previous - SECONDS_PER_DAY / 2.0 {
            x += SECONDS_PER_DAY;
        } else if self.is_descending && x > previous + SECONDS_PER_DAY / 2.0 {
            x -= SECONDS_PER_DAY;
        }
        if x != previous {
            self.is_descending = x < previous;
        }
        x
    }
}

/// The x and the line number of a row.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowPosition {
    pub x: f64,
    pub line: u64,
}

/// Tracks the order of the rows of a wide table. It stores nothing per row while they are ascending.
#[derive(Default)]
pub(super) struct RowOrder {
    pub row_count: usize,
    last_x: Option<f64>,
    /// The rows whose x equals that of the previous row.
    repeat_count: usize,
    /// All rows, once one of them has been out of order. The ascending rows before it have line 0, which is never
    /// reported.
    positions: Vec<RowPosition>,
}

impl RowOrder {
    /// Adds a row. `profile` must hold the samples of the earlier rows.
    #[inline]
    pub fn add(&mut self, position: RowPosition, profile: &Profile) {
        let last_x = self.last_x.replace(position.x).unwrap_or(f64::MIN);
        self.row_count += 1;
        self.repeat_count += usize::from(position.x == last_x);
        if position.x < last_x || !self.is_ascending() {
            if self.is_ascending() {
                self.positions
                    .extend(profile.samples(profile.indices()).map(|sample| RowPosition { x: sample.x, line: 0 }));
            }
            self.positions.push(position);
        }
    }

    pub fn last_x(&self) -> Option<f64> {
        self.last_x
    }

    pub fn is_ascending(&self) -> bool {
        self.positions.is_empty()
    }

    pub fn find_restart(&self) -> Option<u64> {
        find_restart(&self.positions)
    }

    /// Counts the rows that have the x of an earlier row.
    pub fn count_duplicates(&self) -> usize {
        let mut xs: Vec<_> = self.positions.iter().map(|position| position.x).collect();
        xs.sort_by(f64::total_cmp);
        xs.array_windows().filter(|[left, right]| left == right).count().max(self.repeat_count)
    }
}

/// Finds the line at which the `rows` of one series start to cover a range of x for the second time, as they do if
/// two runs are concatenated or the clock is set back. Rows that are merely unsorted give `None`.
pub(super) fn find_restart(rows: &[RowPosition]) -> Option<u64> {
    /// Shuffled rows are unlikely to consist only of ascending segments of this length.
    const MIN_SEGMENT_LEN: usize = 3;
    let segments: Vec<_> = rows.chunk_by(|left, right| left.x <= right.x).collect();
    let (_, complete_segments) = segments.split_last()?;
    if complete_segments.iter().all(|segment| segment.len() >= MIN_SEGMENT_LEN) {
        let overlaps = |[earlier, later]: &&[&[RowPosition]; 2]| {
            let range = earlier[0].x..earlier[earlier.len() - 1].x;
            later.iter().filter(|row| range.contains(&row.x)).count() >= MIN_SEGMENT_LEN - 1
        };
        if let Some([_, later]) = segments.array_windows().find(overlaps) {
            return Some(later[0].line);
        }
    }
    // Otherwise, look for an x that occurs in two segments.
    let mut visits: Vec<_> = rows.chunk_by(|left, right| left.x == right.x).map(|equal| equal[0]).collect();
    visits.sort_by(|left, right| left.x.total_cmp(&right.x));
    visits.array_windows().filter(|[left, right]| left.x == right.x).map(|[_, right]| right.line).min()
}
