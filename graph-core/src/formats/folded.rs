//! Folded stacks, as flame graph tools write them. A differential file has two counts: before and after.
//!
//! ```text
//! main;parse;lex 12
//! ```

use foldhash::HashMap;

use super::{
    Document, ParseError,
    fields::{
        content_lines, parse_number, split_at_first, split_at_last, split_line_number, split_parenthesized_suffix,
    },
    line_reader::{InputEnd, LineFormat, LineReader, SkippedLines},
    reader::InputFormat,
};
use crate::{
    Unit,
    stacks::{CallData, CallTree, CostAccumulator, Frame, FrameId, FrameTable, StackMetric, Stacks},
};

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "folded",
    matches_head: is_folded,
    create_reader: || Box::new(LineReader::<FoldedParser<false>>::default()),
};

pub(super) const DIFFERENTIAL_FORMAT: InputFormat = InputFormat {
    name: "folded",
    matches_head: is_differential,
    create_reader: || Box::new(LineReader::<FoldedParser<true>>::default()),
};

/// Whether most lines are a stack and a count. Much other text has lines that end in a number, so either a stack must
/// have several frames, or every line must be a single function name and a count.
fn is_folded(head: &[u8]) -> bool {
    let lines = content_lines(head);
    // The first line of a table is a header, which has no count.
    let lacks_header = lines.clone().next().and_then(split_count).is_some();
    let stacks: Vec<_> = lines.clone().filter_map(|line| extract_stack(line, lacks_header)).collect();
    let line_count = lines.count();
    let has_calls = stacks.iter().any(|stack| stack.windows(2).any(|pair| pair[0] == b';' && pair[1] != b' '));
    let is_function_name = |stack: &&[u8]| {
        let name = stack.split(|byte| b"(<[".contains(byte)).next().unwrap_or_default().trim_ascii_end();
        !name.strip_prefix(b"operator ").unwrap_or(name).contains(&b' ')
            && !stack.ends_with(b":")
            && !stack.ends_with(b"=")
    };
    // The last line can be truncated.
    let checked_count = line_count - usize::from(!head.ends_with(b"\n") && line_count > 1);
    2 * stacks.len() > line_count
        && (has_calls || (stacks.len() >= checked_count && stacks.iter().all(is_function_name)))
}

/// Whether the input is folded stacks in which every line ends in two counts.
fn is_differential(head: &[u8]) -> bool {
    let has_two_counts = |line| split_count(line).and_then(|(rest, _)| split_count(rest)).is_some();
    let complete_lines = &head[..memchr::memrchr(b'\n', head).unwrap_or(head.len())];
    content_lines(complete_lines).all(has_two_counts) && is_folded(head)
}

/// Returns the stack of `line`, unless the line is more likely a row of a table.
fn extract_stack(line: &[u8], lacks_header: bool) -> Option<&[u8]> {
    let (stack, _) = split_count(line)?;
    let has_letter = stack.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    // The space before the count can also follow a cell separator, or separate thousands.
    let last_cell = stack.rsplit(|byte| b",;|".contains(byte)).next().unwrap_or_default();
    let is_table_row = last_cell.iter().all(|byte| matches!(byte, b'0'..=b'9' | b' '))
        && (last_cell.is_empty() || line.len() == stack.len() + 4);
    // heaptrack ends each stack with a semicolon.
    let is_terminated_stack = lacks_header
        && stack.ends_with(b";")
        && !stack[0].is_ascii_digit()
        && memchr::memmem::find(stack, b"; ").is_none();
    (has_letter && !stack.contains(&b'\t') && (!is_table_row || is_terminated_stack)).then_some(stack)
}

/// Splits the last count from `line`.
fn split_count(line: &[u8]) -> Option<(&[u8], f64)> {
    let (stack, count) = split_at_last(line, b' ')?;
    Some((stack.trim_ascii(), parse_number(count)?))
}

/// The number of leading bytes in which `a` and `b` are equal.
fn measure_common_prefix(a: &[u8], b: &[u8]) -> usize {
    const CHUNK_LEN: usize = 16;
    let chunks = a.as_chunks::<CHUNK_LEN>().0.iter().zip(b.as_chunks::<CHUNK_LEN>().0);
    let start = CHUNK_LEN * chunks.take_while(|(a, b)| a == b).count();
    start + a[start..].iter().zip(&b[start..]).take_while(|(a, b)| a == b).count()
}

#[derive(Default)]
struct FoldedParser<const IS_DIFFERENTIAL: bool> {
    frames: FrameTable,
    tree: CallTree,
    frame_ids: HashMap<Box<[u8]>, FrameId>,
    /// The frames of the last stack, each with the end of its name in `stack_text`.
    stack: Vec<(FrameId, usize)>,
    stack_text: Vec<u8>,
    counts: CostAccumulator,
    /// The first counts of a differential file.
    counts_before: CostAccumulator,
    skipped: SkippedLines,
}

impl<const IS_DIFFERENTIAL: bool> FoldedParser<IS_DIFFERENTIAL> {
    /// Interns a frame under its name as written. DTrace's ``library`function`` and py-spy's `function (file:line)`
    /// also give its location.
    fn intern_frame(&mut self, name: &[u8]) -> Result<FrameId, ParseError> {
        if let Some(&frame) = self.frame_ids.get(name) {
            return Ok(frame);
        }
        let (file, line) =
            split_parenthesized_suffix(name).and_then(|(_, location)| split_line_number(location)).unwrap_or_default();
        let library = self.frames.intern_bytes(split_at_first(name, b'`').unwrap_or_default().0)?;
        let frame = Frame {
            function: self.frames.intern_function(name, library)?,
            file: self.frames.intern_bytes(file)?,
            library,
            line,
        };
        Ok(*self.frame_ids.entry(name.into()).or_insert(self.frames.intern_frame(frame)))
    }

    /// Splits `line` into its stack, its count before (0 unless the file is differential) and its count.
    fn split_line(line: &[u8]) -> Option<(&[u8], f64, f64)> {
        let (rest, count) = split_count(line)?;
        let (stack, count_before) = if IS_DIFFERENTIAL { split_count(rest)? } else { (rest, 0.0) };
        Some((stack.strip_suffix(b";").unwrap_or(stack), count_before, count))
    }
}

impl<const IS_DIFFERENTIAL: bool> LineFormat for FoldedParser<IS_DIFFERENTIAL> {
    fn parse_line(&mut self, line: &[u8], line_number: u64) -> Result<(), ParseError> {
        if matches!(line, [] | [b'#', ..]) {
            return Ok(());
        }
        let Some((stack, count_before @ 0.0.., count @ 0.0..)) = Self::split_line(line) else {
            self.skipped.add(line_number);
            return Ok(());
        };
        // Folded files are sorted, so most frames of a line are those of the previous one, and need no lookup.
        let common_len = measure_common_prefix(stack, &self.stack_text);
        self.stack.truncate(self.stack.partition_point(|&(_, end)| end < common_len));
        let offset = self.stack.last().map_or(0, |&(_, end)| end + 1);
        self.stack_text.truncate(offset);
        self.stack_text.extend_from_slice(&stack[offset..]);
        let mut start = offset;
        for end in memchr::memchr_iter(b';', &stack[offset..]).map(|index| offset + index).chain([stack.len()]) {
            let frame = self.intern_frame(&stack[start..end])?;
            self.stack.push((frame, end));
            start = end + 1;
        }
        let node = self.tree.intern_stack(self.stack.iter().map(|&(frame, _)| frame))?;
        self.counts.add(node, count);
        if IS_DIFFERENTIAL {
            self.counts_before.add(node, count_before);
        }
        Ok(())
    }

    fn is_complete_line(&self, line: &[u8]) -> bool {
        matches!(line, [] | [b'#', ..]) || Self::split_line(line).is_some()
    }

    fn finish(mut self, ending: InputEnd, document: &mut Document) -> Result<(), ParseError> {
        let counts = self.counts.take();
        if counts.is_empty() {
            return Err(ParseError::new("no stack has a non-negative count"));
        }
        self.skipped.warn(document, "expected a stack and a non-negative count");
        if !ending.is_clean() {
            ending.report_truncation(document, "the last stack is omitted");
        }
        let (names, costs): (&[_], _) = if IS_DIFFERENTIAL {
            document.warnings.push(
                "every line ends in two counts, so this is read as a differential file; the metrics are \"after\" and \"before\"".into(),
            );
            (&["after", "before"], vec![counts, self.counts_before.take()])
        } else {
            (&["count"], vec![counts])
        };
        let metrics = names.iter().map(|&name| StackMetric::new(name, Unit::Plain)).collect();
        Ok(document.set_runs(Stacks::new(self.frames, CallData::Tree(self.tree), metrics), [costs])?)
    }
}
