//! GHC's eventlog: the heap profile in it, its markers, and the heap's size.
//!
//! Events are parsed as they arrive and only what is drawn is kept, so memory use depends on the heap
//! samples, not on the file size. The environment event can contain secrets, and is skipped like an unknown
//! event.

mod census;
mod definitions;
mod framing;
mod gauge;
mod payload;

use super::{Document, ParseError, Reader, fields::decode_trimmed, reader::InputFormat};
use crate::{Profile, SecondaryAxis, Unit};
use census::Census;
use framing::{End, Framing};
use gauge::Gauge;
use payload::Payload;

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "eventlog",
    matches_head: |head| head.starts_with(b"hdrb"),
    create_reader: || Box::new(Eventlog::default()),
};

const ARGUMENTS: u16 = 30;
const START_TIME: u16 = 43;
const HEAP_SIZE: u16 = 50;
const LIVE_BYTES: u16 = 51;
const MARKER: u16 = 58;
const BLOCKS_SIZE: u16 = 91;
const PROFILE_BEGIN: u16 = 160;
const COST_CENTRE: u16 = 161;
const SAMPLE_BEGIN: u16 = 162;
const STACK_COST: u16 = 163;
const NAMED_COST: u16 = 164;
const SAMPLE_END: u16 = 165;
const BIOGRAPHICAL_BEGIN: u16 = 166;
const INFO_TABLE: u16 = 169;

/// The breakdown of `-hb`.
const BY_BIOGRAPHY: u32 = 6;

const GAUGES: [&str; 3] = ["heap size", "live bytes", "blocks size"];

#[derive(Default)]
struct Eventlog {
    framing: Framing,
    events: Events,
}

#[derive(Default)]
struct Events {
    census: Census,
    gauges: [Gauge; 3],
    /// Whether the profile involves biography (`-hb`), in which case GHC writes all samples at exit.
    is_biographical: bool,
    /// Whether any sample's time is that of its event, and so the time at which it was written.
    uses_event_times: bool,
}

fn to_seconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e9
}

/// Moves the lines that would squeeze the bands to the secondary axis. With a copying collector, the heap is about
/// three times its live data.
fn assign_line_axes(profile: &mut Profile) {
    /// The bands keep at least two thirds of the height.
    const MAX_LINE_TO_BANDS_RATIO: f64 = 1.5;
    let get_peak = |profile: &Profile| profile.totals(profile.indices()).max_total;
    let limit = MAX_LINE_TO_BANDS_RATIO * get_peak(profile);
    let tall_lines = profile.lines().iter().filter(|line| limit > 0.0 && get_peak(line) > limit);
    let line_names: Vec<_> = tall_lines.map(|line| line.meta.title.clone()).collect();
    profile.secondary_axis = (!line_names.is_empty()).then_some(SecondaryAxis { unit: Unit::Bytes, line_names });
}

impl Events {
    #[inline]
    fn handle_event(
        &mut self,
        id: u16,
        time: u64,
        mut payload: Payload<'_>,
        document: &mut Document,
    ) -> Result<(), ParseError> {
        let Self { census, gauges, is_biographical, uses_event_times } = self;
        match id {
            STACK_COST => census.add_stack_cost(payload)?,
            NAMED_COST => census.add_named_cost(payload)?,
            HEAP_SIZE => gauges[0].add(to_seconds(time), payload.skip(4)?.u64()?),
            LIVE_BYTES => gauges[1].add(to_seconds(time), payload.skip(4)?.u64()?),
            BLOCKS_SIZE => gauges[2].add(to_seconds(time), payload.skip(4)?.u64()?),
            SAMPLE_BEGIN => {
                gauges.iter_mut().for_each(Gauge::end_plateau);
                *uses_event_times = true;
                census.begin(to_seconds(time), document)?;
            }
            BIOGRAPHICAL_BEGIN => census.begin(to_seconds(payload.skip(8)?.u64()?), document)?,
            SAMPLE_END => census.end(document)?,
            PROFILE_BEGIN => {
                let breakdown = payload.skip(9)?.u32()?;
                // The biography is the last of seven filter strings.
                let filter = payload.rest().split(|&byte| byte == 0).nth(6).unwrap_or_default();
                *is_biographical = breakdown == BY_BIOGRAPHY || !filter.is_empty();
                census.set_breakdown(breakdown, document);
            }
            COST_CENTRE => census.definitions.add_cost_centre(payload)?,
            INFO_TABLE => census.add_info_table(payload)?,
            MARKER => document.profile.mark(to_seconds(time), decode_trimmed(payload.rest()).trim_end_matches('\0'))?,
            ARGUMENTS => {
                document.profile.meta.title =
                    decode_trimmed(payload.skip(4)?.rest()).replace('\0', " ").trim_end().into()
            }
            START_TIME => {
                document.profile.meta.subtitle =
                    format!("{} UTC", Unit::UnixTime.display(payload.skip(4)?.u64()? as f64));
            }
            _ => {}
        }
        Ok(())
    }
}

impl Reader for Eventlog {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        document.profile.meta.y_unit = Unit::Bytes;
        self.framing.feed(bytes, |id, time, payload| self.events.handle_event(id, time, payload, document))?;
        if self.framing.end() == Some(End::Clean) {
            // GHC 8.2 and 8.4 have no event that ends a sample.
            self.events.census.end(document)?;
            self.events.gauges.iter_mut().for_each(Gauge::end_plateau);
        }
        Ok(())
    }

    fn flush(&mut self, document: &mut Document) -> Result<(), ParseError> {
        for (gauge, name) in self.events.gauges.iter_mut().zip(GAUGES) {
            document.profile.extend_line(name, gauge.drain())?;
        }
        self.events.census.flush(document)?;
        assign_line_axes(&mut document.profile);
        Ok(())
    }

    /// A log has an end marker, so one that is still streaming is incomplete.
    fn is_inside_sample(&self) -> bool {
        true
    }

    /// After the end marker, `finish` loses nothing and produces the warnings.
    fn streams(&self) -> bool {
        self.framing.end().is_none()
    }

    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        self.events.gauges.iter_mut().for_each(Gauge::end_plateau);
        self.flush(document)?;
        let offset = self.framing.offset();
        match self.framing.end() {
            Some(End::Clean) => {}
            Some(End::Undeclared(id)) => document.warnings.push(format!(
                "byte {offset}: the log is damaged, since its header declares no event {id}; the samples before that are shown"
            )),
            None => document.warnings.push(format!(
                "byte {offset}: the log is truncated, so only its complete samples are shown; the program was killed or is still running"
            )),
        }
        document.is_truncated |= self.framing.end() != Some(End::Clean);
        if self.events.is_biographical && self.events.uses_event_times && !document.profile.is_empty() {
            document.warnings.push(
                "with -hb, GHC wrote every sample at exit, so all have the time of the exit; the .hp file of the same run has the real times".into(),
            );
        }
        if document.profile.is_empty() {
            document.warnings.push(self.events.census.explain_missing_samples().into());
        }
        Ok(())
    }
}
