//! The text formats of Prometheus and OpenMetrics. A family becomes a metric, and a label set a stack of one frame.
//!
//! ```text
//! # TYPE requests_total counter
//! requests_total{code="200",verb="GET"} 1027
//! ```

use std::borrow::Cow;

use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;

use super::reply::{Conversion, Reply};
use crate::{
    Kind, MAX_VALUE, Unit,
    document::history::{create_empty_stacks, create_metric},
    formats::{InputPosition, ParseError},
    stacks::{CallData, CallTree, CostAccumulator, Frame},
};

/// The maximum number of series in a Prometheus reply.
pub const MAX_SERIES: usize = 1_000_000;

/// The suffixes that the samples of a family can have.
const SUFFIXES: [&str; 8] = ["_total", "_bucket", "_sum", "_count", "_created", "_gsum", "_gcount", "_info"];

type Label<'a> = (Cow<'a, str>, Cow<'a, str>);

/// A line that has a value. Its timestamp and exemplar are ignored.
struct Series<'a> {
    name: Cow<'a, str>,
    /// Sorted by key, without empty values, which mean the same as an absent label.
    labels: Vec<Label<'a>>,
    value: f64,
}

struct Family<'a> {
    is_counter: bool,
    has_buckets: bool,
    series: Vec<Series<'a>>,
}

/// Parses a whole reply. An error does not quote it, since an error page can repeat the request's credentials.
pub(super) fn parse(body: &[u8]) -> Result<Reply, ParseError> {
    let text = String::from_utf8_lossy(body);
    let (mut types, mut families) = (HashMap::default(), IndexMap::<String, Family<'_>, RandomState>::default());
    let mut series_count = 0;
    for (line_number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim_ascii)) {
        if let Some(comment) = line.strip_prefix('#') {
            types.extend(parse_type(comment).filter(|_| types.len() < MAX_SERIES));
        } else if !line.is_empty() {
            let series = parse_series(line).ok_or_else(|| create_syntax_error(line_number, &text, series_count))?;
            series_count += 1;
            if series_count > MAX_SERIES {
                return Err(ParseError::new(format_args!("the reply has more than the limit of {MAX_SERIES} series")));
            }
            add_series(series, &types, &mut families);
        }
    }
    if series_count == 0 {
        return Err(ParseError::new("the reply has no metrics"));
    }
    let start_time = families.get("process_start_time_seconds").and_then(|family| Some(family.series.first()?.value));
    let (mut stacks, mut values, mut sums) = (create_empty_stacks(), Vec::new(), CostAccumulator::default());
    for (name, mut family) in families {
        family.series.retain(|series| series.value.abs() <= MAX_VALUE);
        if family.has_buckets {
            subtract_lower_buckets(&mut family.series);
        }
        if let (frames, CallData::Tree(tree)) = stacks.call_data_mut() {
            for series in &family.series {
                let function = frames.intern_bytes(format_centre_name(series).as_bytes())?;
                let frame = frames.intern_frame(Frame { function, ..Frame::default() });
                sums.add(tree.intern_child(CallTree::ROOT, frame)?, series.value);
            }
        }
        let unit = infer_unit(&name, &family);
        stacks.metrics.push(create_metric(name, unit, Kind::Levels));
        values.push((if family.is_counter { Conversion::Rate } else { Conversion::Direct }, sums.take()));
    }
    Ok(Reply { format: Reply::PROMETHEUS, stacks, values, start_time, warnings: Vec::new() })
}

fn create_syntax_error(line_number: u64, text: &str, series_count: usize) -> ParseError {
    let cause = match text.trim_ascii_start().as_bytes().first() {
        _ if series_count > 0 => "expected Prometheus text: a name, optional labels and a value",
        Some(b'<') => "the reply is a web page; expected a path such as /metrics or /debug/pprof/heap",
        _ => "the reply is neither Prometheus text nor a pprof profile; for pprof, omit the parameter `debug`",
    };
    let position = if series_count > 0 { InputPosition::Line(line_number) } else { InputPosition::Whole };
    ParseError::new(cause).with_default_position(position)
}

/// Parses the text after the `#` of `# TYPE name type`.
fn parse_type(comment: &str) -> Option<(Cow<'_, str>, &str)> {
    let mut rest = comment.trim_ascii_start().strip_prefix("TYPE")?.strip_prefix([' ', '\t'])?;
    Some((take_name(&mut rest)?, rest.trim_ascii()))
}

fn parse_series(mut rest: &str) -> Option<Series<'_>> {
    let (mut name, mut labels) = (if rest.starts_with('{') { None } else { Some(take_name(&mut rest)?) }, Vec::new());
    if take_character(&mut rest, '{') {
        while !take_character(&mut rest, '}') {
            let key = take_name(&mut rest)?;
            if take_character(&mut rest, '=') {
                labels.push((key, take_quoted(&mut rest)?));
            } else if name.replace(key).is_some() {
                // Only a name that needs quotes is inside the braces.
                return None;
            }
            (take_character(&mut rest, ',') || rest.starts_with('}')).then_some(())?;
        }
    }
    labels.retain(|(_, value)| !value.is_empty());
    labels.sort();
    let mut fields = rest.split_ascii_whitespace();
    let value = fields.next()?.parse().ok()?;
    let is_timestamp = |field: &str| field == "#" || field.parse::<f64>().is_ok();
    fields.next().is_none_or(is_timestamp).then_some(Series { name: name?, labels, value })
}

/// Skips whitespace, and then `character` if it is next. Returns whether it was.
fn take_character(rest: &mut &str, character: char) -> bool {
    *rest = rest.trim_ascii_start();
    rest.strip_prefix(character).map(|after| *rest = after).is_some()
}

fn take_name<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    *rest = rest.trim_ascii_start();
    if rest.starts_with('"') {
        return take_quoted(rest);
    }
    let len = rest.find(|character: char| !character.is_ascii_alphanumeric() && !"_:.".contains(character));
    let name;
    (name, *rest) = rest.split_at(len.unwrap_or(rest.len()));
    name.starts_with(|first: char| !first.is_ascii_digit()).then_some(name.into())
}

fn take_quoted<'a>(rest: &mut &'a str) -> Option<Cow<'a, str>> {
    take_character(rest, '"').then_some(())?;
    let mut text = Cow::Borrowed("");
    loop {
        let (literal, after) = rest.split_at(rest.find(['"', '\\'])?);
        text += literal;
        let mut characters = after.chars();
        let is_end = characters.next() == Some('"');
        if !is_end {
            text.to_mut().push(characters.next().map(|escaped| if escaped == 'n' { '\n' } else { escaped })?);
        }
        *rest = characters.as_str();
        if is_end {
            return Some(text);
        }
    }
}

fn add_series<'a>(
    series: Series<'a>,
    types: &HashMap<Cow<'_, str>, &str>,
    families: &mut IndexMap<String, Family<'a>, RandomState>,
) {
    let name = &*series.name;
    let find_suffix = |suffix: &'static str| Some((suffix, *types.get(name.strip_suffix(suffix)?)?));
    let declared = types.get(name).map(|&kind| ("", kind)).or_else(|| SUFFIXES.into_iter().find_map(find_suffix));
    let (is_counter, has_buckets) = match declared.unwrap_or(("", "untyped")) {
        ("_created", _) => return,
        ("_bucket", kind @ ("histogram" | "gaugehistogram")) => (kind == "histogram", true),
        ("" | "_total", "counter") | ("_sum" | "_count", "histogram" | "summary") => (true, false),
        ("", "gauge") => (false, false),
        _ => (name.ends_with("_total"), false),
    };
    let name = if has_buckets { name.strip_suffix("_bucket").unwrap_or(name) } else { name };
    let index = families.get_index_of(name);
    let index = index
        .unwrap_or_else(|| families.insert_full(name.into(), Family { is_counter, has_buckets, series: Vec::new() }).0);
    families[index].series.push(series);
}

/// Makes each bucket of a histogram exclude the lower ones, so that the buckets stack to the count.
fn subtract_lower_buckets(buckets: &mut [Series<'_>]) {
    let get_bound = |series: &Series<'_>| {
        let bound = series.labels.iter().find(|(key, _)| key == "le");
        bound.and_then(|(_, bound)| bound.parse().ok()).unwrap_or(f64::INFINITY)
    };
    fn iter_other_labels<'a>(series: &'a Series<'_>) -> impl Iterator<Item = (&'a str, &'a str)> {
        series.labels.iter().filter(|(key, _)| key != "le").map(|(key, value)| (&**key, &**value))
    }
    buckets.sort_by(|a, b| iter_other_labels(a).cmp(iter_other_labels(b)).then(get_bound(a).total_cmp(&get_bound(b))));
    for index in (1..buckets.len()).rev() {
        if iter_other_labels(&buckets[index]).eq(iter_other_labels(&buckets[index - 1])) {
            buckets[index].value -= buckets[index - 1].value;
        }
    }
}

/// Formats the labels as `key=value, key=value`. A value is quoted if it could be mistaken for several labels.
fn format_centre_name(series: &Series<'_>) -> String {
    let labels = series.labels.iter().map(|(key, value)| match value.contains([',', '"', '\n']) {
        true => format!("{key}={value:?}"),
        false => format!("{key}={value}"),
    });
    if series.labels.is_empty() { series.name.to_string() } else { labels.collect::<Vec<_>>().join(", ") }
}

/// The unit that the name of a family ends with, by Prometheus's conventions.
fn infer_unit(name: &str, family: &Family<'_>) -> Unit {
    let stem = ["_total", "_sum"].into_iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    match (stem.rsplit('_').next().filter(|_| !family.has_buckets), family.is_counter) {
        (Some("bytes"), false) => Unit::Bytes,
        (Some("bytes"), true) => Unit::BytesPerSecond,
        (Some("seconds"), false) => Unit::Seconds,
        (Some("seconds"), true) => Unit::Named("s/s".into()),
        (_, false) => Unit::Plain,
        (_, true) => Unit::PerSecond,
    }
}
