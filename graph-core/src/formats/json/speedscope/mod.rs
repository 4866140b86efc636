//! speedscope's format, which py-spy, rbspy, pyinstrument and dotnet-trace write too.

mod schema;
mod spans;

use super::{
    cursor::{Cursor, JsonText},
    fields::{ProfileFields, read_profile},
};
use crate::{
    Unit,
    formats::{
        Document, ParseError, buffering::BufferingReader, fields::decode_trimmed, reader::InputFormat,
        time_grid::TimeGrid,
    },
    stacks::{CallData, CallTree, CostAccumulator, Frame, FrameId, FrameTable, StackMetric, Stacks, StringId},
};
use schema::{SharedFrame, SpeedscopeFile, ValueUnit};
use spans::{Span, SpanCollector};

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "speedscope",
    matches_head: |_| false,
    create_reader: || {
        Box::new(BufferingReader::new(|bytes: &[u8], document: &mut _| {
            read_profile::<SpeedscopeFile<'_>>(bytes, document)
        }))
    },
};

/// The key of the label that identifies each profile of a file that has several.
const PROFILE_LABEL: &[u8] = b"profile";

/// Whether the value at `cursor` is the URL of speedscope's schema.
pub(super) fn is_schema(mut cursor: Cursor<'_>) -> bool {
    cursor.read().is_ok_and(|JsonText(url)| memchr::memmem::find(&url, b"speedscope").is_some())
}

impl ValueUnit {
    /// The length of a unit of time.
    fn to_nanoseconds(self) -> Option<f64> {
        match self {
            Self::None | Self::Bytes => None,
            Self::Nanoseconds => Some(1.0),
            Self::Microseconds => Some(1e3),
            Self::Milliseconds => Some(1e6),
            Self::Seconds => Some(1e9),
        }
    }

    fn to_metric(self) -> StackMetric {
        match self {
            Self::None => StackMetric::new("count", Unit::Plain),
            Self::Bytes => StackMetric::new("bytes", Unit::Bytes),
            _ => StackMetric::new("time", Unit::Nanoseconds),
        }
    }
}

fn intern_frame(shared: &SharedFrame<'_>, frames: &mut FrameTable) -> Result<FrameId, ParseError> {
    let function = frames.intern_function(&shared.name.0, StringId::NONE)?;
    let file = frames.intern_bytes(shared.file.as_ref().map_or(b"", |file| &file.0))?;
    Ok(frames.intern_frame(Frame { function, file, line: shared.line.unwrap_or(0.0) as u32, ..Frame::default() }))
}

impl<'a> ProfileFields<'a> for SpeedscopeFile<'a> {
    fn read_field(&mut self, key: &[u8], cursor: &mut Cursor<'a>) -> Result<(), ParseError> {
        match key {
            b"name" => self.name = cursor.read()?,
            b"activeProfileIndex" => self.active_profile_index = cursor.read()?,
            b"shared" => cursor.read_object(|key, cursor| match key {
                b"frames" => cursor.read().map(|frames| self.frames = frames),
                _ => cursor.skip_value(),
            })?,
            b"profiles" => self.parse_profiles(cursor)?,
            _ => cursor.skip_value()?,
        }
        Ok(())
    }

    fn publish(self, is_truncated: bool, document: &mut Document) -> Result<(), ParseError> {
        // py-spy writes the frames after the profiles.
        if is_truncated && self.frames.is_empty() {
            return Err(ParseError::new("the file has no frames"));
        }
        let (mut frames, mut tree) = (FrameTable::default(), CallTree::default());
        let frame_ids: Vec<_> =
            self.frames.iter().map(|shared| intern_frame(shared, &mut frames)).collect::<Result<_, _>>()?;
        let (mut metrics, mut spans, mut default_metric, mut result) = (Vec::new(), Vec::new(), 0, Ok(()));
        for (index, profile) in self.profiles.iter().enumerate() {
            let unit = profile.unit.unwrap_or_default();
            let metric = unit.to_metric();
            let metric_index = metrics.iter().position(|other| *other == metric).unwrap_or(metrics.len());
            if metric_index == metrics.len() {
                metrics.push(metric);
                spans.push(Vec::new());
            }
            if self.active_profile_index == Some(index) {
                default_metric = metric_index;
            }
            let name = profile.name.as_ref().map_or(&[][..], |name| &name.0);
            let label_frame =
                (self.profiles.len() > 1).then(|| frames.intern_labels([(PROFILE_LABEL, name)])).transpose()?;
            let mut collector = SpanCollector {
                profile,
                frame_ids: &frame_ids,
                label_frame,
                unknown_frame: frames.intern_unknown_frame(),
                scale: unit.to_nanoseconds().unwrap_or(1.0),
                tree: &mut tree,
                spans: &mut spans[metric_index],
            };
            result = collector.collect(&mut document.warnings);
            if result.is_err() {
                break;
            }
        }
        if spans.iter().all(Vec::is_empty) {
            return result.and(Err(ParseError::new("the file has no samples or events")));
        }
        let name = self.name.as_ref().or(self.profiles[0].name.as_ref());
        document.profile.meta.title = name.map(|name| decode_trimmed(&name.0)).unwrap_or_default();
        let mut stacks = Stacks::new(frames, CallData::Tree(tree), metrics);
        stacks.default_metric = default_metric;
        match &spans[..] {
            [spans] if stacks.metrics[0].unit == Unit::Nanoseconds => {
                build_timeline(spans).publish(stacks, document)?
            }
            _ => {
                let mut sums = CostAccumulator::default();
                let costs = spans.iter().map(|spans| {
                    spans.iter().for_each(|span| sums.add(span.node, span.weight));
                    sums.take()
                });
                document.set_runs(stacks, [costs.collect()])?;
            }
        }
        result
    }
}

fn build_timeline(spans: &[Span]) -> TimeGrid {
    let origin = spans.iter().map(|span| span.start).fold(f64::INFINITY, f64::min);
    let get_times = |span: &Span| (span.start - origin) as u64..=(span.start - origin + span.weight) as u64;
    let end = spans.iter().map(|span| *get_times(span).end()).max().unwrap_or(0);
    let mut grid = TimeGrid::new(0..=end.saturating_sub(1), spans.len(), 1);
    spans.iter().for_each(|span| grid.spread(0, span.node, get_times(span), span.weight));
    grid
}
