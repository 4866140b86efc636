//! The grammar of one counter line.

use std::borrow::Cow;

use super::{Metric, Problem, tags::format_series_name};

/// The maximum length of a title, or of a counter's name including its tags.
pub const MAX_NAME_BYTES: usize = 1024;

/// Above any 64-bit integer, and low enough for sums to remain valid costs.
const MAX_COUNTER_VALUE: f64 = 1e20;

/// A parsed line: a name, and the operations to apply to it.
#[derive(Debug)]
pub(super) struct CounterLine<'a> {
    pub name: Cow<'a, str>,
    first: Operation<'a>,
    /// Empty, and so not allocated, unless the line has several `VALUE|TYPE` entries.
    rest: Vec<Operation<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation<'a> {
    /// Adds to an amount, or changes a gauge by a delta.
    Add(Metric, f64),
    SetGauge(f64),
    AddSetMember(&'a str),
    StartTimer,
    StopTimer,
    /// Makes the line's name the title.
    SetTitle,
}

impl<'a> CounterLine<'a> {
    /// Parses a trimmed line.
    pub fn parse(text: &'a str) -> Result<Self, Problem> {
        let (keyword, argument) = text.split_once([' ', '\t']).unwrap_or((text, ""));
        let argument = argument.trim_ascii_start();
        let command = |first| Self { name: argument.into(), first, rest: Vec::new() };
        let line = match keyword {
            "title" if !argument.is_empty() => command(Operation::SetTitle),
            // A StatsD name may start with a keyword: `start time:5|ms`.
            _ if text.contains('|') => parse_statsd(text).ok_or(Problem::Malformed)?,
            "start" => command(Operation::StartTimer),
            "stop" => command(Operation::StopTimer),
            "inc" => command(Operation::Add(Metric::Count, 1.0)),
            _ => return Err(Problem::Malformed),
        };
        match line.name.len() {
            0 => Err(Problem::Malformed),
            1..=MAX_NAME_BYTES => Ok(line),
            _ => Err(Problem::OverLimit),
        }
    }

    pub fn operations(&self) -> impl Iterator<Item = Operation<'a>> {
        std::iter::once(self.first).chain(self.rest.iter().copied())
    }
}

/// One `VALUE[:VALUE...]|TYPE[|@RATE]` entry of a StatsD line.
struct Entry<'a> {
    values: &'a str,
    type_code: &'a str,
    sample_rate: f64,
}

/// Parses `NAME:ENTRY[:ENTRY...][|#TAGS]`.
fn parse_statsd(text: &str) -> Option<CounterLine<'_>> {
    let mut fields = text.split('|');
    let head = fields.next()?;
    let (type_code, mut next_values) = split_next_entry(fields.next()?);
    let (name, values) = if type_code == "s" { split_set_member(head)? } else { split_values(head)? };
    let mut entry = Entry { values, type_code, sample_rate: 1.0 };
    let (mut earlier_operations, mut tags) = (Vec::new(), Cow::from(""));
    for field in fields {
        if let Some(values) = next_values {
            earlier_operations.push(entry.to_operation()?);
            let type_code;
            (type_code, next_values) = split_next_entry(field);
            entry = Entry { values, type_code, sample_rate: 1.0 };
            continue;
        }
        match field.as_bytes() {
            [b'@', ..] => {
                let rate;
                (rate, next_values) = split_next_entry(&field[1..]);
                entry.sample_rate = parse_number(rate).filter(|&rate| rate > 0.0 && rate <= 1.0)?;
            }
            [b'#', ..] if tags.is_empty() => tags = field[1..].into(),
            [b'#', ..] => tags.to_mut().extend([",", &field[1..]]),
            // DogStatsD's timestamp, container, origin and cardinality are metadata, not tags.
            [b'T', ..] | [b'c' | b'e', b':', ..] => {}
            _ if field.starts_with("card:") => {}
            _ => return None,
        }
    }
    if next_values.is_some() {
        return None;
    }
    let (mut first, mut rest) = (entry.to_operation()?, earlier_operations);
    if !rest.is_empty() {
        rest.push(first);
        first = rest.remove(0);
    }
    Some(CounterLine { name: format_series_name(name, &tags), first, rest })
}

/// Splits a type or rate field from the values of the next entry: `ms:20` in `q:10|ms:20|ms`.
fn split_next_entry(field: &str) -> (&str, Option<&str>) {
    field.split_once(':').map_or((field, None), |(field, values)| (field, Some(values)))
}

/// Splits `NAME:VALUE[:VALUE...]`. Values are taken from the right, so that a name can contain
/// colons: `app::parse:1`.
fn split_values(head: &str) -> Option<(&str, &str)> {
    let (mut name, _) = head.rsplit_once(':')?;
    while let Some((prefix, _)) = name.rsplit_once(':').filter(|(_, value)| parse_number(value).is_some()) {
        name = prefix;
    }
    Some((name, &head[name.len() + 1..]))
}

/// Splits `NAME:MEMBER` at the first colon that is not part of a `::` pair. A member is any text,
/// such as `10.0.0.1:80`, so it cannot be taken from the right.
fn split_set_member(head: &str) -> Option<(&str, &str)> {
    let mut offset = 0;
    loop {
        offset += head[offset..].find(':')?;
        let colon_count = head[offset..].bytes().take_while(|&byte| byte == b':').count();
        if colon_count % 2 == 1 {
            return Some((&head[..offset], &head[offset + 1..]));
        }
        offset += colon_count;
    }
}

impl<'a> Entry<'a> {
    fn to_operation(&self) -> Option<Operation<'a>> {
        if self.type_code == "s" {
            return Some(self.values.trim_ascii()).filter(|member| !member.is_empty()).map(Operation::AddSetMember);
        }
        let (mut sum, mut min, mut last) = (0.0, f64::INFINITY, ("", 0.0));
        for text in self.values.split(':') {
            let value = parse_number(text)?;
            (sum, min, last) = (sum + value, min.min(value), (text, value));
        }
        let ((last_text, last_value), amount) = (last, sum / self.sample_rate);
        match self.type_code {
            _ if amount.abs().max(last_value.abs()) > MAX_COUNTER_VALUE => None,
            "c" | "m" => Some(Operation::Add(Metric::Count, amount)),
            "ms" if min >= 0.0 => Some(Operation::Add(Metric::Time, amount)),
            "h" | "d" => Some(Operation::Add(Metric::Histogram, amount)),
            "g" if last_text.trim_ascii_start().starts_with(['+', '-']) => Some(Operation::Add(Metric::Gauge, sum)),
            "g" => Some(Operation::SetGauge(last_value)),
            _ => None,
        }
    }
}

fn parse_number(text: &str) -> Option<f64> {
    text.trim_ascii().parse().ok().filter(|number: &f64| number.is_finite())
}
