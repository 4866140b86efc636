//! Shows the rows of a pipe before its end.
//!
//! The layout is inferred from the rows so far, and later rows are appended with it. While the text is short the
//! inference is repeated, and the profile is built again if its result changes.

use std::{borrow::Cow, cell::OnceCell, ops::Range};

use super::{
    arrivals::ArrivalLog,
    build_checked,
    convert::{MIN_ARRIVAL_SPREAD, RowConverter, Syntax, XSource},
    layout::TableLayout,
    locate_table,
    numbers::DecimalSeparator,
    rows::{Row, RowCursor},
    samples::{RowAppender, SeriesTraits},
    table::Table,
};
use crate::formats::{Document, ParseError, ReadOptions};

/// The layout is inferred for each new row up to this many bytes, and after that whenever the text has doubled.
const UNSTABLE_BYTES: usize = 4 << 10;

/// The layout is inferred from at most this much text.
pub(super) const MAX_INFERENCE_BYTES: usize = 256 << 10;

/// The complete lines of a pipe.
#[derive(Clone, Copy)]
pub(super) struct PipeText<'a> {
    pub text: &'a [u8],
    pub arrivals: &'a ArrivalLog,
}

/// Makes a table of each range of new lines.
enum RowSource {
    /// Holds the table without its rows, and the number of the next line.
    Delimited(Box<Table<'static>>),
    Converted(Box<RowConverter>),
}

/// The result of inference, and the position up to which rows have been appended.
pub(super) struct TableStream {
    syntax: Syntax,
    x_source: XSource,
    /// The options, with those that `x_source` implies.
    options: ReadOptions,
    layout: TableLayout,
    /// The notes, which describe the layout, and the warnings about it.
    notes: Vec<String>,
    warnings: Vec<String>,
    first_arrival: Option<f64>,
    source: RowSource,
    appender: RowAppender,
    /// The offset of the first row that has not been appended.
    pub offset: usize,
}

impl TableStream {
    /// Infers the layout from the start of `input`. Returns `None` if there is no row yet.
    pub fn infer(input: PipeText<'_>, options: &ReadOptions) -> Result<Option<Self>, ParseError> {
        let limit = &input.text[..input.text.len().min(MAX_INFERENCE_BYTES)];
        let text = &input.text[..memchr::memrchr(b'\n', limit).map_or(input.text.len(), |index| index + 1)];
        let Some(syntax) = Syntax::detect(text) else { return Ok(None) };
        let (x_source, options) = XSource::choose(syntax, text, input.arrivals, true, options);
        let (mut converter, rows) = (RowConverter::new(syntax, text, x_source), OnceCell::new());
        let (table, source, offset) = if (syntax, x_source) == (Syntax::Delimited, XSource::Own) {
            let table = locate_table(text, &options)?;
            let (source, remaining_len) = (detach_table(&table), table.data.remaining_text().len());
            (table, RowSource::Delimited(source.into()), text.len() - remaining_len)
        } else {
            let converted = converter.convert(text, 0..text.len(), input.arrivals)?;
            let source = RowSource::Converted(RowConverter::new(syntax, text, x_source).into());
            (converter.create_table(rows.get_or_init(|| converted)), source, 0)
        };
        if table.rows().next().is_none() {
            return Ok(None);
        }
        let mut scratch = Document::default();
        // An invalid row does not prevent streaming. The appender reports it.
        let (mut layout, traits, _) = build_checked(&table, &options, &mut scratch)?;
        if layout.decimal == DecimalSeparator::Unknown && table.data.separator != b';' {
            layout.decimal = DecimalSeparator::Point;
        }
        scratch.notes.truncate(1 + usize::from(traits.total.is_some()));
        Ok(Some(Self {
            syntax,
            x_source,
            options,
            warnings: layout.warnings.clone(),
            layout,
            notes: scratch.notes,
            first_arrival: converter.first_arrival(),
            source,
            appender: RowAppender::new(traits),
            offset,
        }))
    }

    /// Whether to repeat the inference, which last saw `inferred_len` bytes of `input`.
    pub fn is_inference_due(stream: Option<&Self>, input: PipeText<'_>, inferred_len: usize) -> bool {
        let has_late_rows = |stream: &Self| {
            let times = stream.first_arrival.zip(input.arrivals.last_time());
            stream.x_source == XSource::RowNumber
                && times.is_some_and(|(first, last)| last - first >= MIN_ARRIVAL_SPREAD)
        };
        let len = input.text.len();
        len < UNSTABLE_BYTES
            || (len >= 2 * inferred_len && inferred_len < MAX_INFERENCE_BYTES)
            || stream.is_some_and(has_late_rows)
    }

    /// Takes the layout of `newer` and returns `None` if the samples so far are valid with it. Otherwise returns it.
    pub fn try_update(&mut self, newer: Self) -> Option<Self> {
        let describe = |stream: &Self| (stream.syntax, stream.x_source, stream.layout.axis, stream.layout.name);
        let units = |stream: &Self| (stream.layout.x_unit.clone(), stream.layout.y_unit.clone());
        let traits: [&SeriesTraits; 2] = [self.appender.traits(), newer.appender.traits()];
        if describe(self) != describe(&newer)
            || units(self) != units(&newer)
            || self.notes != newer.notes
            || traits[0] != traits[1]
        {
            return Some(newer);
        }
        (self.layout, self.warnings) = (newer.layout, newer.warnings);
        self.appender.reset_columns(&self.layout);
        if let (RowSource::Delimited(table), RowSource::Delimited(newer)) = (&mut self.source, newer.source) {
            table.columns = newer.columns;
        }
        None
    }

    /// Appends the rows of `input` from [`Self::offset`] on.
    pub fn append(&mut self, input: PipeText<'_>, document: &mut Document) -> Result<(), ParseError> {
        let range: Range<usize> = self.offset..input.text.len();
        let rows;
        let table = match &mut self.source {
            RowSource::Delimited(template) => {
                let mut table: Table<'_> = (**template).clone();
                table.data = RowCursor::new(&input.text[range], template.data.separator);
                table.data.line = template.data.line;
                table
            }
            RowSource::Converted(converter) => {
                rows = converter.convert(input.text, range, input.arrivals)?;
                converter.create_table(&rows)
            }
        };
        if self.options.value_columns.is_empty() {
            self.warnings.extend(self.layout.adopt_new_columns(&table));
        }
        let end = self.appender.append(&table, &self.layout, &mut document.profile)?;
        self.offset = input.text.len();
        if let RowSource::Delimited(template) = &mut self.source {
            (template.data.line, self.offset) = (end.line, self.offset - end.remaining_text().len());
        }
        document.format = self.syntax.format_name();
        document.notes.clone_from(&self.notes);
        document.warnings.clone_from(&self.warnings);
        if let RowSource::Converted(converter) = &self.source {
            converter.warn(document);
        }
        self.appender.warn(document);
        Ok(())
    }

    /// Appends the last rows, whose final line feed may be missing.
    pub fn finish(&mut self, input: PipeText<'_>, document: &mut Document) -> Result<(), ParseError> {
        self.append(input, document)?;
        if self.offset < input.text.len() {
            document.is_truncated = true;
            document.warnings.push("the input ends inside a quoted cell, so its last rows are omitted".into());
        }
        self.appender.finish(&self.layout, &mut document.profile)
    }
}

/// A copy of `table` that has no rows and borrows nothing.
fn detach_table(table: &Table<'_>) -> Table<'static> {
    let detach_row = |row: &Row<'_>| Row {
        line: row.line,
        cells: row.cells.iter().map(|cell| Cow::Owned(cell.to_vec())).collect(),
        width: row.width,
    };
    let mut data = RowCursor::new(&[], table.data.separator);
    data.line = table.data.line;
    Table {
        text: &[],
        header: detach_row(&table.header),
        units: detach_row(&table.units),
        data,
        columns: table.columns.clone(),
        first_column_number: table.first_column_number,
        is_literal: table.is_literal,
        is_export: OnceCell::from(false),
    }
}
