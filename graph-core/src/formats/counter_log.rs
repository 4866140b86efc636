//! Counter logs, whose format is described where they are written, in `counters::log`.

use std::mem;

use super::{
    Document, ParseError,
    error::quote_excerpt,
    reader::InputFormat,
    record_reader::{RecordParser, RecordReader},
};
use crate::{
    MAX_VALUE,
    counters::{
        CounterSlice, Counters, MAX_COUNTERS, Metric, Problem,
        log::{SIGNATURE, VERSION},
    },
    profile::decode_name,
};

/// Times are rounded to nanoseconds, so consecutive slices can appear to overlap slightly.
const TIME_TOLERANCE_SECONDS: f64 = 1e-6;

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "counters",
    matches_head: |head| head.starts_with(SIGNATURE.as_bytes()),
    create_reader: || Box::new(RecordReader::<LogParser>::default()),
};

/// Parses the output of [`Counters::save`].
#[derive(Debug, Default)]
pub(crate) struct LogParser {
    open_slice: CounterSlice,
    has_ended: bool,
}

impl RecordParser for LogParser {
    const DESCRIPTION: &str = "counter log";

    fn parse_line(&mut self, line: &[u8], line_number: u64, document: &mut Document) -> Result<(), ParseError> {
        let text = decode_name(line);
        let text = text.trim_start_matches('\u{feff}').trim_end_matches('\r');
        if text.is_empty() {
            return Ok(());
        }
        let cause = match (Counters::of(document), text.strip_prefix(SIGNATURE)) {
            (None, Some(VERSION)) => {
                Counters::start(document);
                return Ok(());
            }
            (None, Some(version)) => {
                format!("counter log version {} needs a newer costgraph", quote_excerpt(version.as_bytes()))
            }
            (Some(mut counters), _) => match self.apply_record(text, &mut counters) {
                Some(()) => return Ok(()),
                None => format!("invalid or out-of-order record {} in a counter log", quote_excerpt(line)),
            },
            (None, None) => format!("expected \"{SIGNATURE}{VERSION}\", found {}", quote_excerpt(line)),
        };
        Err(ParseError::on_line(line_number, cause))
    }

    fn has_header(document: &Document) -> bool {
        document.counters.is_some()
    }

    fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl LogParser {
    /// Returns `None` if `record` is invalid.
    fn apply_record(&mut self, record: &str, counters: &mut Counters<'_>) -> Option<()> {
        let parse_number = |text: &str| text.parse().ok().filter(|number: &f64| number.abs() <= MAX_VALUE);
        let (keyword, fields) = record.split_once('\t').unwrap_or((record, ""));
        let (first, rest) = fields.split_once('\t').unwrap_or((fields, ""));
        match keyword {
            _ if self.has_ended => return None,
            "title" => counters.set_title(fields),
            "slice" => {
                let (start, end) = (parse_number(first)?, parse_number(rest)?);
                if start > end + TIME_TOLERANCE_SECONDS || start < counters.elapsed() - TIME_TOLERANCE_SECONDS {
                    return None;
                }
                (self.open_slice.start, self.open_slice.end) = (start, end);
                counters.add(mem::take(&mut self.open_slice));
            }
            "total" => {
                let (total, name) = rest.split_once('\t')?;
                counters.correct_total(Metric::from_name(first)?, name, parse_number(total)?);
            }
            "problem" => {
                let problem = Problem::ALL.into_iter().find(|problem| problem.log_keyword() == first)?;
                let (count, example) = rest.split_once('\t').unwrap_or((rest, ""));
                counters.record_problem(problem, count.parse().ok()?, example);
            }
            "end" if self.open_slice.values.iter().all(Vec::is_empty) => self.has_ended = true,
            _ => {
                let values = &mut self.open_slice.values[Metric::from_name(keyword)? as usize];
                if values.len() >= MAX_COUNTERS || rest.is_empty() {
                    return None;
                }
                values.push((rest.into(), parse_number(first)?));
            }
        }
        Some(())
    }
}
