//! Lossless frame-of-reference bit packing of `f64` columns, with random access.
//!
//! A value is stored as the difference between its bit pattern and that of the column's anchor, less
//! the leading and trailing bits that are zero in every difference. A column of integers first has
//! [`INTEGER_BIAS`] added, which puts each integer in the low bits of the mantissa. Integers near
//! their neighbours then take one to three bytes, a constant column takes none, and decoding is the
//! same branch-free sequence for every column.

use std::ops::Range;

use crate::float::{max_non_nan, min_non_nan};

/// The rows of a table. A query decodes at most a few blocks, and each column of a block costs a
/// header, so this trades speed against memory. It is also the width of [`RowMask`].
pub(crate) const BLOCK_LEN: usize = 64;

/// One bit for each row of a block.
pub(crate) type RowMask = u64;
pub(crate) const ALL_ROWS: RowMask = RowMask::MAX;

/// One value for each row of a block.
pub(crate) type ColumnValues = [f64; BLOCK_LEN];

/// 1.5 × 2⁵². From 2⁵² to 2⁵³, consecutive floats are consecutive integers.
const INTEGER_BIAS: f64 = (3u64 << 51) as f64;

/// A field of this many bits lies within 8 bytes wherever it starts, so one load reads it. A wider one gets 64.
const MAX_UNALIGNED_BITS: u8 = 57;

/// The mask of a field, by its width. A lookup is faster than shifts that must handle both 0 and 64.
static FIELD_MASKS: [u64; 256] = {
    let (mut masks, mut width) = ([u64::MAX; 256], 0);
    while width < 64 {
        (masks[width], width) = ((1 << width) - 1, width + 1);
    }
    masks
};

/// Independent accumulators in a reduction, so that it vectorises.
pub(super) const LANES: usize = 4;

#[derive(Clone, Copy, Debug)]
struct ColumnHeader {
    /// The extreme value with the smaller bit pattern, and the other extreme.
    anchor: f64,
    opposite: f64,
    word_offset: u32,
    bit_width: u8,
    trailing_zeros: u8,
    is_integer: bool,
}

impl ColumnHeader {
    #[inline]
    fn bias(&self) -> f64 {
        [0.0, INTEGER_BIAS][usize::from(self.is_integer)]
    }

    /// The stored bits of the value at `position`, from the `bytes` that start at `word_offset`.
    #[inline(always)]
    fn read_field(&self, bytes: &[u8], position: usize) -> u64 {
        let bit_offset = position * usize::from(self.bit_width);
        let word = bytes[bit_offset / 8..].first_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes));
        word >> (bit_offset % 8) & FIELD_MASKS[usize::from(self.bit_width)]
    }

    #[inline(always)]
    fn decode(&self, field: u64) -> f64 {
        f64::from_bits((self.anchor + self.bias()).to_bits().wrapping_add(field << self.trailing_zeros)) - self.bias()
    }
}

/// Immutable columns of [`BLOCK_LEN`] rows. A column stores only the rows in its presence mask.
#[derive(Debug)]
pub(crate) struct PackedTable {
    headers: Box<[ColumnHeader]>,
    /// Empty if every column has every row.
    presence: Box<[RowMask]>,
    /// Little-endian words of 64 bits.
    bytes: Box<[u8]>,
}

impl PackedTable {
    #[inline]
    pub fn presence(&self, column: usize) -> RowMask {
        self.presence.get(column).copied().unwrap_or(ALL_ROWS)
    }

    /// The least and greatest stored value of `column`.
    #[inline]
    pub fn extremes(&self, column: usize) -> [f64; 2] {
        let ColumnHeader { anchor, opposite, .. } = self.headers[column];
        [min_non_nan(anchor, opposite), max_non_nan(anchor, opposite)]
    }

    /// The value at `row`, or `None` if `column` lacks that row.
    #[inline(always)]
    pub fn get(&self, column: usize, row: usize) -> Option<f64> {
        let position = match self.presence(column) {
            ALL_ROWS => row,
            presence if presence >> row & 1 == 0 => return None,
            presence => (presence & !(ALL_ROWS << row)).count_ones() as usize,
        };
        let header = &self.headers[column];
        Some(header.decode(header.read_field(self.get_bytes(header), position)))
    }

    /// The values at `row` from `first_column` on, if every column has every row.
    #[inline]
    pub fn decode_full_row(&self, first_column: usize, row: usize) -> Option<impl Iterator<Item = f64>> {
        let decode = move |header: &ColumnHeader| header.decode(header.read_field(self.get_bytes(header), row));
        self.presence.is_empty().then(|| self.headers[first_column..].iter().map(decode))
    }

    #[inline(always)]
    fn get_bytes(&self, header: &ColumnHeader) -> &[u8] {
        &self.bytes[8 * header.word_offset as usize..]
    }

    /// Decodes all of `column`. Absent rows are 0.
    #[inline]
    pub fn unpack(&self, column: usize) -> ColumnValues {
        let (header, mut values) = (self.headers[column], [0.0; BLOCK_LEN]);
        if self.presence(column) == ALL_ROWS {
            // Decoding vectorises if it is a loop of its own.
            let bytes = self.get_bytes(&header);
            let fields: [u64; BLOCK_LEN] = std::array::from_fn(|row| header.read_field(bytes, row));
            values.iter_mut().zip(&fields).for_each(|(value, &field)| *value = header.decode(field));
        } else {
            self.visit_rows(column, 0..BLOCK_LEN, |row, value| values[row] = value);
        }
        values
    }

    /// Calls `visit` with each of `rows` and its value in `column`. Absent rows are 0.
    #[inline(always)]
    pub fn visit_rows(&self, column: usize, rows: Range<usize>, mut visit: impl FnMut(usize, f64)) {
        let (header, presence) = (self.headers[column], self.presence(column));
        let bytes = self.get_bytes(&header);
        if presence == ALL_ROWS {
            return rows.for_each(|row| visit(row, header.decode(header.read_field(bytes, row))));
        }
        let mut position = (presence & !ALL_ROWS.unbounded_shl(rows.start as u32)).count_ones() as usize;
        for row in rows {
            let is_present = presence >> row & 1 != 0;
            visit(row, if is_present { header.decode(header.read_field(bytes, position)) } else { 0.0 });
            position += usize::from(is_present);
        }
    }
}

/// The rows whose bits are set in `mask`, in ascending order.
#[inline]
pub(super) fn rows_in(mut mask: RowMask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let row = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(row)
    })
}

/// Packs a [`PackedTable`] one column at a time.
#[derive(Debug)]
pub(super) struct TableBuilder {
    headers: Vec<ColumnHeader>,
    presence: Vec<RowMask>,
    words: Vec<[u8; 8]>,
}

impl TableBuilder {
    pub fn with_capacity(column_count: usize) -> Self {
        /// Enough for three bytes per value.
        const TYPICAL_WORDS_PER_COLUMN: usize = 24;
        Self {
            headers: Vec::with_capacity(column_count),
            presence: Vec::new(),
            words: Vec::with_capacity(column_count * TYPICAL_WORDS_PER_COLUMN),
        }
    }

    /// Appends the rows of `values` that are in `presence`, which must not be 0. Returns their least
    /// and greatest value.
    pub fn push_column(&mut self, presence: RowMask, values: &ColumnValues) -> [f64; 2] {
        if presence == ALL_ROWS {
            return self.pack(values, BLOCK_LEN);
        }
        self.presence.resize(self.headers.len(), ALL_ROWS);
        self.presence.push(presence);
        // Padding with a stored value changes neither the extremes nor the bit width.
        let mut stored = [values[presence.trailing_zeros() as usize]; BLOCK_LEN];
        rows_in(presence).zip(&mut stored).for_each(|(row, value)| *value = values[row]);
        self.pack(&stored, presence.count_ones() as usize)
    }

    pub fn finish(mut self) -> PackedTable {
        // Decoding reads a whole word, even for a last column of width 0.
        self.words.push([0; 8]);
        PackedTable {
            headers: self.headers.into(),
            presence: self.presence.into(),
            bytes: self.words.as_flattened().into(),
        }
    }

    fn pack(&mut self, values: &ColumnValues, len: usize) -> [f64; 2] {
        let (mut min, mut max, mut rounding_errors) = ([values[0]; LANES], [values[0]; LANES], [0; LANES]);
        for chunk in values.as_chunks::<LANES>().0 {
            for lane in 0..LANES {
                min[lane] = min_non_nan(min[lane], chunk[lane]);
                max[lane] = max_non_nan(max[lane], chunk[lane]);
                rounding_errors[lane] |= (chunk[lane] + INTEGER_BIAS - INTEGER_BIAS).to_bits() ^ chunk[lane].to_bits();
            }
        }
        let (min, max) = (min.into_iter().fold(min[0], min_non_nan), max.into_iter().fold(max[0], max_non_nan));
        let is_integer = rounding_errors == [0; LANES];
        let (anchor, opposite) = if max < 0.0 && !is_integer { (max, min) } else { (min, max) };
        let word_offset = self.words.len() as u32;
        let mut header = ColumnHeader { anchor, opposite, word_offset, bit_width: 0, trailing_zeros: 0, is_integer };

        // Adding -0.0 leaves every float as it is, where adding 0.0 would change -0.0.
        let (base, bias) = ((anchor + header.bias()).to_bits(), if is_integer { INTEGER_BIAS } else { -0.0 });
        let differences: [u64; BLOCK_LEN] =
            std::array::from_fn(|row| (values[row] + bias).to_bits().wrapping_sub(base));
        let used_bits = differences.iter().fold(0, |bits, difference| bits | difference);
        if used_bits != 0 {
            header.trailing_zeros = used_bits.trailing_zeros() as u8;
            let bit_width = 64 - used_bits.leading_zeros() as u8 - header.trailing_zeros;
            header.bit_width = if bit_width <= MAX_UNALIGNED_BITS { bit_width } else { 64 };
            self.write_bits(&differences, len, header);
        }
        self.headers.push(header);
        [min, max]
    }

    /// Appends the first `len` of `differences`, each in the bit width of `header`.
    // If this is inlined, `differences` are moved to scalar registers and spilled.
    #[inline(never)]
    fn write_bits(&mut self, differences: &[u64; BLOCK_LEN], len: usize, header: ColumnHeader) {
        let (bit_width, shift) = (usize::from(header.bit_width), header.trailing_zeros);
        let mut words = [0; BLOCK_LEN];
        // Joining neighbours vectorises, and leaves fewer fields to be written one by one.
        match bit_width {
            ..=16 => write_fields(&join_fields::<4, 16>(differences, shift, bit_width), 4 * bit_width, &mut words),
            17..=32 => write_fields(&join_fields::<2, 32>(differences, shift, bit_width), 2 * bit_width, &mut words),
            _ => write_fields(&join_fields::<1, 64>(differences, shift, bit_width), bit_width, &mut words),
        }
        self.words.extend(words[..(len * bit_width).div_ceil(64)].iter().map(|word| word.to_le_bytes()));
    }
}

/// Shifts each of `values` right by `shift`, and joins each `GROUP_LEN` neighbours into one field.
#[inline]
fn join_fields<const GROUP_LEN: usize, const FIELD_COUNT: usize>(
    values: &[u64; BLOCK_LEN],
    shift: u8,
    bit_width: usize,
) -> [u64; FIELD_COUNT] {
    let groups = values.as_chunks::<GROUP_LEN>().0;
    std::array::from_fn(|index| {
        (0..GROUP_LEN).fold(0, |field, position| field | groups[index][position] >> shift << (position * bit_width))
    })
}

/// Writes `fields` of `bit_width` bits each to `words`.
#[inline]
fn write_fields(fields: &[u64], bit_width: usize, words: &mut [u64; BLOCK_LEN]) {
    // The bits of the last word so far. Keeping them in a register avoids a load after each store.
    let (mut word, mut bit_offset) = (0, 0);
    for &field in fields {
        let shift = bit_offset % 64;
        word |= field << shift;
        words[bit_offset / 64 % BLOCK_LEN] = word;
        word = std::hint::select_unpredictable(shift + bit_width < 64, word, field >> 1 >> (63 - shift));
        bit_offset += bit_width;
    }
    if let Some(last) = words.get_mut(bit_offset / 64) {
        *last = word;
    }
}
