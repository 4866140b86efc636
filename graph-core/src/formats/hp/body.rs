//! Parses the samples of a `.hp` file. It needs no profile, so it can run on another thread.

use std::sync::Arc;

use super::{header::split_keyword, raw_names::RawNameTable};
use crate::{
    MAX_VALUE,
    formats::{ParseError, error::quote_excerpt, fields},
};

#[derive(Clone, Copy, Debug)]
pub(super) enum BodyEvent {
    Mark {
        time: f64,
    },
    /// Its costs start after those of the previous sample, and end before the index `end`.
    Sample {
        time: f64,
        end: usize,
        last_line: u64,
    },
}

/// Parsed lines that have not been added to a profile.
#[derive(Debug, Default)]
pub(super) struct ParsedBody {
    pub events: Vec<BodyEvent>,
    /// The raw name id and the number of each cost line.
    pub name_ids: Vec<u32>,
    pub costs: Vec<f64>,
    /// The names that have been given ids, in order.
    pub new_names: Vec<Arc<[u8]>>,
}

#[derive(Debug, Default)]
pub(super) struct BodyParser {
    names: RawNameTable,
    /// The time and first line of the sample being read.
    open_sample: Option<(f64, u64)>,
    /// It ends with the costs of that sample.
    pub parsed: ParsedBody,
}

impl BodyParser {
    /// Moves all but the costs of the open sample to `output`, which must be empty.
    pub fn take_complete(&mut self, output: &mut ParsedBody) {
        let get_end = |event: &BodyEvent| if let BodyEvent::Sample { end, .. } = event { Some(*end) } else { None };
        let Some(end) = self.parsed.events.iter().rev().find_map(get_end) else {
            return output.events.append(&mut self.parsed.events);
        };
        std::mem::swap(&mut self.parsed, output);
        self.parsed.name_ids.extend(output.name_ids.drain(end..));
        self.parsed.costs.extend(output.costs.drain(end..));
    }

    /// Starts numbering names from 0 again. No sample may be open.
    pub fn clear_names(&mut self) {
        self.names = RawNameTable::default();
    }

    /// Parses the lines at the start of `text` that have the predicted name and an integer cost, which nearly all
    /// do. Returns their number and their length.
    #[inline]
    pub fn parse_predicted_lines(&mut self, text: &[u8]) -> (u64, usize) {
        /// Lines are parsed in runs of this many, into arrays, so that the state of the loop stays in registers.
        const RUN_LEN: usize = 64;
        let (mut name_ids, mut costs) = ([0; RUN_LEN], [0.0; RUN_LEN]);
        let (mut rest, mut previous, mut line_count) = (text, self.names.previous, 0);
        while self.open_sample.is_some() {
            let mut len = 0;
            while len < RUN_LEN
                && let Some((name_id, after_name)) = self.names.strip_predicted_name(previous, rest)
                && let Some((cost, [b'\n', next @ ..] | [b'\r', b'\n', next @ ..])) = parse_cost(after_name)
            {
                (name_ids[len], costs[len]) = (name_id, cost as f64);
                (rest, previous, len) = (next, name_id, len + 1);
            }
            self.parsed.name_ids.extend_from_slice(&name_ids[..len]);
            self.parsed.costs.extend_from_slice(&costs[..len]);
            line_count += len as u64;
            if len < RUN_LEN {
                break;
            }
        }
        self.names.previous = previous;
        (line_count, text.len() - rest.len())
    }

    pub fn parse_line(&mut self, line: &[u8], line_number: u64) -> Result<(), ParseError> {
        let create_error = |cause: String| ParseError::on_line(line_number, cause);
        let line = line.trim_ascii();
        let Some((_, first_line)) = self.open_sample else {
            let (keyword, time) = split_keyword(line);
            let time = || {
                parse_time(time)
                    .ok_or_else(|| create_error(format!("the time {} is not a number", quote_excerpt(time))))
            };
            match keyword {
                b"" => {}
                b"BEGIN_SAMPLE" => self.open_sample = Some((time()?, line_number)),
                b"MARK" => self.parsed.events.push(BodyEvent::Mark { time: time()? }),
                b"JOB" => {
                    return Err(create_error("a second profile starts here; put each run in a file of its own".into()));
                }
                _ => return Err(create_error(format!("expected BEGIN_SAMPLE or MARK, found {}", quote_excerpt(line)))),
            }
            return Ok(());
        };

        let Some(separator) = line.iter().rposition(|&byte| byte == b' ' || byte == b'\t') else {
            match line {
                b"" => {}
                b"END_SAMPLE" => self.end_sample(line_number),
                _ => return Err(create_error(format!("expected a name and a cost, found {}", quote_excerpt(line)))),
            }
            return Ok(());
        };
        let (name, field) = (line[..separator].trim_ascii_end(), &line[separator + 1..]);
        if matches!(name, b"END_SAMPLE" | b"BEGIN_SAMPLE" | b"MARK") && !line.contains(&b'\t') {
            match name {
                b"END_SAMPLE" => self.end_sample(line_number),
                b"MARK" if let Some(time) = parse_time(field) => self.parsed.events.push(BodyEvent::Mark { time }),
                _ => return Err(create_error(format!("the sample that began on line {first_line} has no END_SAMPLE"))),
            }
            return Ok(());
        }
        // A comma in a cost could separate decimals or thousands, so it is rejected.
        let cost = fields::parse_number(field).filter(|&cost| cost >= 0.0).ok_or_else(|| {
            create_error(format!(
                "the cost {} of {} is not a number from 0 to {MAX_VALUE:e}",
                quote_excerpt(field),
                quote_excerpt(name)
            ))
        })?;
        let name_id = self.names.intern(name, &mut self.parsed.new_names);
        self.parsed.name_ids.push(name_id.map_err(|error| ParseError::on_line(line_number, error))?);
        self.parsed.costs.push(cost);
        Ok(())
    }

    /// Whether `line`, the last one and without a line feed, ends the open sample.
    pub fn is_ended_by(&self, line: &[u8]) -> bool {
        self.open_sample.is_some() && split_keyword(line).0 == b"END_SAMPLE" && !line.trim_ascii().contains(&b'\t')
    }

    pub fn end_sample(&mut self, last_line: u64) {
        let end = self.parsed.costs.len();
        self.parsed.events.extend(self.open_sample.take().map(|(time, _)| BodyEvent::Sample { time, end, last_line }));
    }

    /// The first line of a sample that has not ended.
    pub fn open_sample_line(&self) -> Option<u64> {
        self.open_sample.map(|(_, line)| line)
    }
}

/// Like [`fields::parse_integer_prefix`], for the first eight digits at once. The length of a cost varies from line
/// to line, so a loop over its digits ends in a mispredicted branch.
#[inline]
fn parse_cost(text: &[u8]) -> Option<(i64, &[u8])> {
    const BYTES: u64 = u64::from_le_bytes([1; 8]);
    let digits = u64::from_le_bytes(*text.first_chunk()?) ^ (0x30 * BYTES);
    // Adding 0x76 sets the high bit of a byte above 9. A carry affects only later bytes.
    let digit_count = ((digits | digits.wrapping_add(0x76 * BYTES)) & (0x80 * BYTES)).trailing_zeros() / 8;
    let aligned = digits.checked_shl(64 - 8 * digit_count)?;
    // Each step joins neighbouring fields of 1, 2 and 4 digits.
    let pairs = aligned.wrapping_mul(10).wrapping_add(aligned >> 8) & 0x00ff_00ff_00ff_00ff;
    let quads = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_ffff_0000_ffff;
    let value = quads.wrapping_mul(10_000).wrapping_add(quads >> 32) & 0xffff_ffff;
    let rest = &text[digit_count as usize..];
    let (value, extra_count) = fields::accumulate_digits(rest, value as i64);
    (extra_count <= 10).then(|| (value, &rest[extra_count..]))
}

/// Parses a time with a decimal point, or with the decimal comma of a program that set a locale.
fn parse_time(field: &[u8]) -> Option<f64> {
    let with_point = || field.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect::<Vec<_>>();
    fields::parse_number(field).or_else(|| fields::parse_number(&with_point()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cost_is_parsed_as_its_digits_are_one_by_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let mut text: Vec<_> = (0..rng.usize(..21)).map(|_| rng.u8(b'0'..=b'9')).collect();
            text.extend((0..8).map(|_| rng.u8(..)));
            assert_eq!(parse_cost(&text), fields::parse_integer_prefix(&text), "{text:?}");
        }
    }
}
