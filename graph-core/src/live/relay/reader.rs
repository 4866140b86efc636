//! Parsing a relay's lines into a document.

use std::mem;

use super::protocol::{self, take_field, take_number, take_text};
use crate::{
    CentreId, LateSamples, MAX_CENTRES, Meta, Profile, Retention, Unit,
    counters::log::SIGNATURE,
    document::history,
    formats::{
        Document, ParseError, Reader, counter_log::LogParser, error::quote_excerpt, history::HistoryParser,
        hp::strip_id, lines::LineSplitter, record_reader::RecordParser,
    },
    live::Status,
    profile::decode_name,
};

const FORMAT_NAME: &str = "relay";

/// The maximum number of warnings, of notes and of extra lines. No reader produces as many.
const MAX_ANNOTATIONS: usize = 100;

/// Each centre of a sample can be sent twice: with its fractional part and with its integer part.
const MAX_PAIRS_PER_SAMPLE: usize = 2 * MAX_CENTRES;

/// Reads the output of costgraph's or hp2any's relay. Unknown lines are ignored, as the protocol
/// requires, and malformed ones are counted in a warning.
#[derive(Debug, Default)]
pub struct RelayReader {
    retention: Retention,
    lines: LineSplitter,
    connection: Connection,
    /// A history that replaces the current document once it has caught up. A viewer that reconnects
    /// therefore neither clears its graph nor receives a sample twice.
    next_document: Option<Document>,
    late_samples: LateSamples,
    rerun_count: u32,
}

#[derive(Debug, Default)]
struct Connection {
    /// `None` for hp2any's relay.
    token: Option<String>,
    has_valid_line: bool,
    /// Present while the run is a counter log.
    counter_log: Option<LogParser>,
    /// Present while the run is a polled history.
    stacks: Option<HistoryParser>,
    /// For each id, its name and, once a sample has used it, its centre, which retention can make stale.
    ids: Vec<Option<(Box<str>, Option<CentreId>)>>,
    /// The ids and costs of the sample being read.
    pairs: Vec<(u32, f64)>,
    costs: Vec<(CentreId, f64)>,
    sample_count: usize,
    /// The number of samples in the history, until all of it has arrived.
    history_len: Option<usize>,
    status: Option<Status>,
    malformed_count: u64,
    /// The index of the warning about malformed lines, and a description of the first such line.
    first_malformed: Option<(usize, String)>,
}

impl RelayReader {
    pub(super) fn new(retention: Retention) -> Self {
        Self { retention, ..Self::default() }
    }

    /// Prepares for a new connection, to the same relay or another.
    pub(super) fn reset_connection(&mut self) {
        *self = Self { retention: self.retention, rerun_count: self.rerun_count, ..Self::default() };
    }

    /// The token that identifies the relay process.
    pub(super) fn token(&self) -> Option<&str> {
        self.connection.token.as_deref()
    }

    pub(super) fn rerun_count(&self) -> u32 {
        self.rerun_count
    }

    /// The status of the relay's source, or `None` until the relay has sent a status or a sample.
    pub(super) fn status(&self) -> Option<Status> {
        let Connection { history_len, sample_count, status, counter_log, stacks, .. } = &self.connection;
        match history_len {
            Some(_) if counter_log.is_some() || stacks.is_some() => Some(Status::Loading(None)),
            Some(len) => Some(Status::Loading(Some(*sample_count as f32 / (*len).max(*sample_count).max(1) as f32))),
            None => status.clone().or_else(|| (*sample_count > 0).then_some(Status::Following)),
        }
    }

    fn read_line(&mut self, line: &[u8], line_number: u64, current: &mut Document) {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if self.parse_line(line, line_number, current).is_some() {
            return;
        }
        let Connection { pairs, malformed_count, first_malformed, .. } = &mut self.connection;
        pairs.clear();
        *malformed_count += 1;
        let warnings = &mut self.next_document.as_mut().unwrap_or(current).warnings;
        let (index, first) = first_malformed
            .get_or_insert_with(|| (warnings.len(), format!("line {line_number}, {}", quote_excerpt(line))));
        let warning = format!("malformed lines from the relay were skipped: {malformed_count}; the first is {first}");
        match warnings.get_mut(*index) {
            Some(previous) => *previous = warning,
            None if *index < MAX_ANNOTATIONS => warnings.push(warning),
            None => {}
        }
    }

    /// Applies a line, or returns `None` if it is malformed.
    fn parse_line(&mut self, mut fields: &[u8], line_number: u64, current: &mut Document) -> Option<()> {
        let fields = &mut fields;
        let keyword = take_field(fields);
        let (connection, document) = (&mut self.connection, self.next_document.as_mut().unwrap_or(current));
        match keyword {
            protocol::HELLO => connection.token = Some(take_text(fields)),
            protocol::HISTORY => {
                let history_len = take_number(fields)? as usize;
                if ![protocol::COUNTERS_COPY, protocol::STACKS_COPY].contains(&&*take_text(fields)) {
                    self.start_history(history_len, current);
                }
            }
            protocol::COUNTERS => self.parse_counter_line(fields, line_number, current)?,
            protocol::STACKS => self.parse_history_line(fields, line_number, current)?,
            protocol::STOP if connection.status.as_ref().is_some_and(Status::is_finished) => {}
            protocol::STOP => self.end_history(Status::Ended("The program has ended".into()), current),
            protocol::STATUS => {
                let status = protocol::parse_status(take_field(fields), take_text(fields));
                self.end_history(status, current);
            }
            protocol::TRUNCATED => document.is_truncated = take_text(fields).parse().ok()?,
            // The remaining lines repeat one metric of the counter log or the history.
            _ if connection.counter_log.is_some() || connection.stacks.is_some() => {}
            protocol::SAMPLE | protocol::EXTRA_SAMPLE => {
                let x = take_number(fields)?;
                connection.take_pairs(fields)?;
                self.push_sample(x, current)?;
            }
            protocol::GAP if fields.is_empty() => document.profile.push_gap(),
            protocol::GAP => document.profile.push_line_gap(&take_text(fields)),
            protocol::COSTS => connection.take_pairs(fields)?,
            protocol::NAME => {
                let id = take_id(fields)? as usize;
                let name = decode_name(fields);
                // costgraph's relay sends names that a reader has already normalised.
                let name = if connection.token.is_some() { &name } else { strip_id(&name) };
                connection.ids.resize(connection.ids.len().max(id + 1), None);
                connection.ids[id] = Some((name.into(), None));
            }
            protocol::META => {
                let kind = protocol::parse_kind(&take_text(fields))?;
                let [x_unit, y_unit] = [(); 2].map(|()| Unit::from_name(&take_text(fields)));
                document.profile.meta =
                    Meta { kind, x_unit, y_unit, title: take_text(fields), subtitle: take_text(fields) };
            }
            protocol::MARK => document.profile.mark(take_number(fields)?, take_text(fields)).ok()?,
            protocol::LINE if document.profile.lines().len() < MAX_ANNOTATIONS => {
                let (x, cost) = (take_number(fields)?, take_number(fields)?);
                document.profile.push_line(&take_text(fields), x, cost).ok()?;
            }
            protocol::WARNING if document.warnings.len() < MAX_ANNOTATIONS => document.warnings.push(take_text(fields)),
            protocol::NOTE if document.notes.len() < MAX_ANNOTATIONS => document.notes.push(take_text(fields)),
            _ => return Some(()),
        }
        self.connection.has_valid_line = true;
        if current.format.is_empty() {
            set_relay_defaults(current);
        }
        Some(())
    }

    fn parse_counter_line(&mut self, line: &[u8], line_number: u64, current: &mut Document) -> Option<()> {
        if line.starts_with(SIGNATURE.as_bytes()) {
            self.start_history(0, current);
            self.connection.counter_log = Some(LogParser::default());
        }
        let document = self.next_document.as_mut().unwrap_or(current);
        self.connection.counter_log.as_mut()?.parse_line(line, line_number, document).ok()?;
        document.format = FORMAT_NAME;
        if self.connection.history_len.is_none() {
            self.publish_next_document(current);
        }
        Some(())
    }

    fn parse_history_line(&mut self, line: &[u8], line_number: u64, current: &mut Document) -> Option<()> {
        if line.starts_with(history::SIGNATURE.as_bytes()) {
            self.start_history(0, current);
            self.connection.stacks = Some(HistoryParser::default());
        }
        let document = self.next_document.as_mut().unwrap_or(current);
        self.connection.stacks.as_mut()?.parse_line(line, line_number, document).ok()?;
        if self.connection.history_len.is_none() {
            self.publish_next_document(current);
        }
        Some(())
    }

    fn start_history(&mut self, history_len: usize, current: &mut Document) {
        let token = self.connection.token.take();
        self.connection = Connection { token, history_len: Some(history_len), ..Connection::default() };
        self.start_run(current);
    }

    fn end_history(&mut self, status: Status, current: &mut Document) {
        (self.connection.status, self.connection.history_len) = (Some(status), None);
        self.next_document.as_mut().unwrap_or(current).profile.set_loading(false);
        self.publish_next_document(current);
    }

    fn start_run(&mut self, current: &mut Document) {
        let mut document = Document::default();
        set_relay_defaults(&mut document);
        document.profile.set_retention(self.retention);
        document.profile.set_loading(self.connection.history_len.is_some());
        self.late_samples = LateSamples::default();
        self.connection.ids.iter_mut().flatten().for_each(|(_, centre)| *centre = None);
        if current.profile.is_empty() {
            *current = document;
        } else {
            self.next_document = Some(document);
        }
    }

    fn push_sample(&mut self, x: f64, current: &mut Document) -> Option<()> {
        // hp2any's relay sends no history, so only the time shows whether the same run continues.
        let is_first = self.connection.sample_count == 0 && self.next_document.is_none();
        if let Some(last) = current.profile.last().filter(|last| is_first && x <= last.x) {
            if x == last.x && current.profile.len() > 1 {
                self.connection.pairs.clear();
                return Some(());
            }
            self.start_run(current);
        }
        let Connection { ids, pairs, costs, sample_count, history_len, .. } = &mut self.connection;
        let profile = &mut self.next_document.as_mut().unwrap_or(current).profile;
        costs.clear();
        for (id, cost) in pairs.drain(..) {
            costs.push(match ids.get_mut(id as usize)?.as_mut()? {
                (_, Some(centre)) if profile.contains(*centre) => (*centre, cost),
                (name, centre) => (*centre.insert(profile.intern(name).ok()?), cost),
            });
        }
        profile.push_or_defer(x, costs.iter().copied(), &mut self.late_samples).ok()?;
        *sample_count += 1;
        if history_len.is_none() {
            self.publish_next_document(current);
        }
        Some(())
    }

    /// Replaces `current` with the next document, if that has samples.
    fn publish_next_document(&mut self, current: &mut Document) {
        let Some(next) = self.next_document.take_if(|next| !next.profile.is_empty()) else { return };
        let next_profile = match (&next.counters, &current.counters) {
            (Some(store), Some(current_store)) => store.profile(current_store.active_metric(), &next.profile),
            _ => &next.profile,
        };
        // The subtitle of a polled history has the time at which it started.
        let is_same_history = next.is_history() && next.profile.meta.subtitle == current.profile.meta.subtitle;
        self.rerun_count += u32::from(!is_same_history && !is_continuation(next_profile, &current.profile));
        *current = next;
    }
}

impl Connection {
    #[inline]
    fn take_pairs(&mut self, fields: &mut &[u8]) -> Option<()> {
        while !fields.is_empty() && self.pairs.len() <= MAX_PAIRS_PER_SAMPLE {
            let (id, cost) = (take_id(fields)?, take_number(fields)?);
            self.pairs.push((id, cost));
        }
        fields.is_empty().then_some(())
    }
}

#[inline]
fn take_id(fields: &mut &[u8]) -> Option<u32> {
    let number = take_number(fields)?;
    let id = number as u32;
    (f64::from(id) == number && (id as usize) < MAX_CENTRES).then_some(id)
}

/// hp2any's relay sends no units, and serves only heap profiles.
fn set_relay_defaults(document: &mut Document) {
    document.format = FORMAT_NAME;
    document.profile.meta.y_unit = Unit::Bytes;
}

/// Whether `new` contains the newest sample of `old`, or starts after it because of retention.
fn is_continuation(new: &Profile, old: &Profile) -> bool {
    old.last().is_none_or(|last| {
        let same_x = new.range(last.x, last.x);
        (same_x.end == new.indices().start && same_x.end > 0)
            || new.samples(same_x).any(|sample| sample.total == last.total)
    })
}

impl Reader for RelayReader {
    fn feed(&mut self, bytes: &[u8], document: &mut Document) -> Result<(), ParseError> {
        let mut lines = mem::take(&mut self.lines);
        let result = lines.feed(bytes, |line, line_number| {
            self.read_line(line, line_number, document);
            Ok(())
        });
        self.lines = lines;
        result
    }

    fn flush(&mut self, document: &mut Document) -> Result<(), ParseError> {
        Ok(self.next_document.as_mut().unwrap_or(document).profile.insert(&mut self.late_samples)?)
    }

    /// An unterminated last line is dropped, because its last number may be missing digits.
    fn finish(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let (last_line, line_number) = self.lines.partial_line();
        let has_input = line_number > 1 || !last_line.is_empty();
        if has_input && !self.connection.has_valid_line && document.format.is_empty() {
            return Err(ParseError::new("the server is not a relay: none of its lines is in hp2any's protocol"));
        }
        document.profile.set_loading(false);
        self.flush(document)
    }
}
