//! Occlusion culling of lines.

use super::{Envelope, YQuantizer};

/// A bit mask of the rows in each column that lines cover. Add lines front to back to find those that
/// can be culled. Reuse one value: it allocates only to grow.
#[derive(Debug, Default)]
pub struct OcclusionMask {
    /// 64 rows to a word: by word, then column.
    words: Vec<u64>,
    /// Like `words`, for the left and the right half of each column.
    half_words: Vec<[u64; 2]>,
    column_count: usize,
    /// The rows that are covered in every column.
    full_words: Vec<u64>,
}

impl OcclusionMask {
    /// Resets the mask to `column_count` empty columns.
    pub fn reset(&mut self, quantizer: YQuantizer, column_count: usize) {
        self.column_count = column_count;
        self.full_words.clear();
        self.full_words.resize(quantizer.row_count() as usize / 64, 0);
        self.words.clear();
        self.words.resize(self.full_words.len() * column_count, 0);
        self.half_words.clear();
        self.half_words.resize(self.words.len(), [0; 2]);
    }

    /// A fast, conservative test of whether any line between `low` and `high` is hidden.
    #[inline]
    pub fn is_occluded(&self, [low, high]: [f32; 2]) -> bool {
        high < 0.0 || self.row_masks(low, high).all(|(word, mask)| self.full_words[word] & mask == mask)
    }

    /// Adds `line`, which stays between `low` and `high`, and returns whether any of it is visible. It
    /// hides later lines throughout its envelope in a column, unless `get_halves` returns its envelopes
    /// in the two halves of that column. A row is then hidden once lines have covered both halves.
    #[inline]
    pub fn add_line(
        &mut self,
        [low, high]: [f32; 2],
        line: &[Option<Envelope>],
        get_halves: impl Fn(usize, Envelope) -> Option<[Option<Envelope>; 2]>,
    ) -> bool {
        let mut is_visible = false;
        for (column, envelope) in line.iter().enumerate().take(self.column_count) {
            let Some(envelope) = envelope.filter(|envelope| envelope.high >= 0.0) else { continue };
            let halves = get_halves(column, envelope);
            for (word, mask) in self.row_masks(envelope.low, envelope.high) {
                let bits = &mut self.words[word * self.column_count + column];
                is_visible |= *bits & mask != mask;
                *bits |= if halves.is_none() { mask } else { 0 };
            }
            if let Some(halves) = halves {
                self.cover_halves(column, halves);
            }
        }
        for (word, _) in self.row_masks(low, high).filter(|_| is_visible) {
            let words = &self.words[word * self.column_count..][..self.column_count];
            self.full_words[word] = words.iter().fold(u64::MAX, |intersection, word| intersection & word);
        }
        is_visible
    }

    /// Raises `low` to the first row of `column` that no line covers, or else above `high`.
    #[inline]
    pub fn find_lowest_visible(&self, column: usize, [low, high]: [f32; 2]) -> f32 {
        let first_visible = self.row_masks(low, high).find_map(|(word, mask)| {
            let visible = mask & !self.words[word * self.column_count + column];
            (visible != 0).then(|| 64 * word + visible.trailing_zeros() as usize)
        });
        first_visible.map_or(f32::INFINITY, |row| low.max(row as f32))
    }

    fn cover_halves(&mut self, column: usize, halves: [Option<Envelope>; 2]) {
        for (side, half) in halves.into_iter().enumerate() {
            let Some(half) = half.filter(|half| half.high >= 0.0) else { continue };
            for (word, mask) in self.row_masks(half.low, half.high) {
                let index = word * self.column_count + column;
                self.half_words[index][side] |= mask;
                self.words[index] |= mask & self.half_words[index][1 - side];
            }
        }
    }

    /// Returns the index and mask of each word that has rows between `low` and `high`.
    #[inline]
    fn row_masks(&self, low: f32, high: f32) -> impl Iterator<Item = (usize, u64)> + use<> {
        let (low, high) = (low as u32 as usize, high as u32 as usize);
        (low / 64..self.full_words.len().min(high / 64 + 1)).map(move |word| {
            let (from, to) = (low.saturating_sub(64 * word), (high - 64 * word).min(63));
            (word, (u64::MAX << from) & (u64::MAX >> (63 - to)))
        })
    }
}
