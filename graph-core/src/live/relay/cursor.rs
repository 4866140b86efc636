//! Tracking what has been sent to one viewer.
//!
//! A relay keeps no queues. Each viewer has a position in the source's document, and its next
//! lines are generated from there once its socket has accepted the previous ones.

use std::{collections::VecDeque, hash::BuildHasher, io};

use foldhash::fast::FixedState;

use super::protocol;
use crate::{
    CentreId, Generation, Meta, Profile,
    counters::{Counters, log::LogCursor},
    document::history::HistoryCursor,
    formats::Document,
    live::{SourceState, Status},
};

/// The approximate number of bytes generated each time the source's lock is taken.
const BATCH_BYTES: usize = 64 << 10;

/// If a late sample is inserted more than this many samples back, the whole history is sent again.
const MAX_RECENT_SAMPLES: usize = 1024;

/// One viewer's position in a source.
#[derive(Default)]
pub(super) struct ViewerCursor {
    /// The last status sent since the history started.
    pub sent_status: Option<Status>,
    counter_log: LogCursor,
    history: HistoryCursor,
    profile: ProfileCursor,
}

impl ViewerCursor {
    /// Writes the next batch of lines. Returns whether the viewer is then up to date.
    pub fn write_batch(&mut self, state: &mut SourceState, out: &mut Vec<u8>) -> bool {
        if let Some(counters) = Counters::of(&mut state.document)
            && !embed_lines(protocol::COUNTERS, |log| self.counter_log.write_next(&counters, log), out)
        {
            return false;
        }
        let document = &state.document;
        if document.is_history() && !embed_lines(protocol::STACKS, |log| self.history.write_next(document, log), out) {
            return false;
        }
        if self.profile.restart_if_stale(state, out) {
            self.sent_status = None;
        }
        self.profile.write_batch(&state.document, out)
    }
}

/// Writes a batch of the lines of a counter log or a history, each after `keyword`. `write_next` writes a few lines.
/// Both return whether the viewer is then up to date.
fn embed_lines(
    keyword: &[u8],
    mut write_next: impl FnMut(&mut Vec<u8>) -> io::Result<bool>,
    out: &mut Vec<u8>,
) -> bool {
    let (mut lines, mut is_up_to_date) = (Vec::new(), false);
    while !is_up_to_date && lines.len() < BATCH_BYTES {
        // Writing to a `Vec` cannot fail.
        is_up_to_date = write_next(&mut lines).unwrap_or(true);
    }
    for line in lines.split_inclusive(|&byte| byte == b'\n') {
        [keyword, b"\t", line].iter().for_each(|part| out.extend_from_slice(part));
    }
    is_up_to_date
}

/// A position in the document's profile.
#[derive(Default)]
struct ProfileCursor {
    /// The source's rerun count and the profile's run id.
    run: Option<(u32, Generation)>,
    /// If the history of one run is being sent again, the greatest x that hp2any has received.
    resent_until: Option<f64>,
    generation: Generation,
    sent_meta: Option<Meta>,
    sent_is_truncated: bool,
    names_revision: Generation,
    /// How many of the profile's centres have been compared with `sent_names` at `names_revision`.
    name_count: usize,
    /// By centre index, which is the id on the wire: the centre that was last announced, and the hash of its name.
    sent_names: Vec<Option<(CentreId, u64)>>,
    warning_count: usize,
    note_count: usize,
    next_sample: usize,
    /// The x of the samples that precede `next_sample`.
    recent_xs: VecDeque<f64>,
    /// The index of the first sample at the oldest of `recent_xs`. It changes if a sample is inserted earlier.
    oldest_recent_index: usize,
    /// The x of each marker sent, in ascending order.
    marker_xs: VecDeque<f64>,
    line_positions: Vec<LinePosition>,
}

/// A position in an extra line.
#[derive(Clone, Copy)]
struct LinePosition {
    /// Identifies the line, whose index changes when retention drops another.
    generation: Generation,
    next_point: usize,
    previous_x: f64,
}

impl ProfileCursor {
    /// Starts a new history, and returns `true`, if the profile has changed in a way that cannot be
    /// sent incrementally. Otherwise writes any late samples.
    fn restart_if_stale(&mut self, state: &SourceState, out: &mut Vec<u8>) -> bool {
        let profile = &state.document.profile;
        let run = (state.rerun_count, profile.run_id());
        let is_stale = self.run != Some(run)
            || self.detect_rename(profile)
            || (self.generation != profile.revision() && !self.write_late_samples(profile, out));
        if is_stale {
            let is_same_run = self.run.is_some_and(|(rerun_count, _)| rerun_count == state.rerun_count);
            let max_sent_x = self.recent_xs.back().copied().into_iter().chain(self.resent_until).reduce(f64::max);
            *self = Self { run: Some(run), resent_until: max_sent_x.filter(|_| is_same_run), ..Self::default() };
            match state.document.counters {
                Some(_) => protocol::write_line(out, protocol::HISTORY, &[&profile.len(), &protocol::COUNTERS_COPY]),
                None if state.document.is_history() => {
                    protocol::write_line(out, protocol::HISTORY, &[&profile.len(), &protocol::STACKS_COPY]);
                }
                None => protocol::write_line(out, protocol::HISTORY, &[&profile.len()]),
            }
        }
        self.generation = profile.revision();
        is_stale
    }

    /// Whether a centre that was announced now has another name. If names were only dropped, [`Self::write_names`]
    /// will announce the indices that have been reused.
    fn detect_rename(&mut self, profile: &Profile) -> bool {
        if std::mem::replace(&mut self.names_revision, profile.names_revision()) == self.names_revision {
            return false;
        }
        self.name_count = 0;
        let mut sent_names = self.sent_names.iter().flatten();
        sent_names.any(|&(centre, hash)| profile.contains(centre) && hash_name(profile.name(centre)) != hash)
    }

    fn write_batch(&mut self, document: &Document, out: &mut Vec<u8>) -> bool {
        let profile = &document.profile;
        if self.sent_meta.as_ref() != Some(&profile.meta) && !document.format.is_empty() {
            let Meta { kind, x_unit, y_unit, title, subtitle } = self.sent_meta.insert(profile.meta.clone());
            let fields = [protocol::format_kind(*kind), x_unit.name(), y_unit.name(), title, subtitle];
            protocol::write_line(out, protocol::META, &fields.each_ref().map(|field| field as _));
        }
        if !(self.write_names(profile, out, BATCH_BYTES)
            && self.write_samples(profile, out)
            && self.write_line_points(profile, out))
        {
            return false;
        }
        self.write_markers(profile, out);
        write_new_messages(out, protocol::WARNING, &document.warnings, &mut self.warning_count);
        write_new_messages(out, protocol::NOTE, &document.notes, &mut self.note_count);
        if std::mem::replace(&mut self.sent_is_truncated, document.is_truncated) != document.is_truncated {
            protocol::write_line(out, protocol::TRUNCATED, &[&document.is_truncated]);
        }
        true
    }

    fn write_names(&mut self, profile: &Profile, out: &mut Vec<u8>, max_bytes: usize) -> bool {
        self.sent_names.resize(profile.centre_index_bound(), None);
        for centre in profile.centres().skip(self.name_count) {
            if out.len() >= max_bytes {
                return false;
            }
            let sent_name = &mut self.sent_names[centre.index()];
            if sent_name.is_none_or(|(sent_centre, _)| sent_centre != centre) {
                *sent_name = Some((centre, hash_name(profile.name(centre))));
                protocol::write_name(out, centre, profile.name(centre));
            }
            self.name_count += 1;
        }
        true
    }

    fn write_samples(&mut self, profile: &Profile, out: &mut Vec<u8>) -> bool {
        let indices = profile.indices();
        if self.next_sample < indices.start {
            self.next_sample = indices.start;
            self.recent_xs.clear();
        }
        let first_sample = self.next_sample;
        while self.next_sample < indices.end && out.len() < BATCH_BYTES {
            if profile.follows_gap(self.next_sample) {
                protocol::write_line(out, protocol::GAP, &[]);
            }
            self.write_sample(profile, self.next_sample, out);
            self.recent_xs.push_back(profile.store.x(self.next_sample));
            self.next_sample += 1;
        }
        if self.next_sample > first_sample {
            let recent_count = MAX_RECENT_SAMPLES.min(self.next_sample - indices.start);
            self.recent_xs.drain(..self.recent_xs.len().saturating_sub(recent_count));
            self.oldest_recent_index = self.find_oldest_recent_index(profile);
        }
        self.next_sample == indices.end
    }

    fn write_sample(&self, profile: &Profile, index: usize, out: &mut Vec<u8>) {
        let sample = profile.store.sample(index);
        let is_extra = sample.iter().next().is_none() || self.resent_until.is_some_and(|x| sample.x <= x);
        let keyword = if is_extra { protocol::EXTRA_SAMPLE } else { protocol::SAMPLE };
        protocol::write_sample(out, keyword, &sample);
    }

    fn find_oldest_recent_index(&self, profile: &Profile) -> usize {
        self.recent_xs.front().map_or(0, |&x| profile.range(x, x).start)
    }

    /// Writes the samples that were inserted among those already sent. Returns `false` if they
    /// cannot be identified.
    fn write_late_samples(&mut self, profile: &Profile, out: &mut Vec<u8>) -> bool {
        let start = self.next_sample - self.recent_xs.len();
        let has_older_insertion = start > 0 && self.find_oldest_recent_index(profile) != self.oldest_recent_index;
        if start < profile.indices().start || has_older_insertion {
            return false;
        }
        let has_shifted = |line: &Profile| {
            let LinePosition { next_point, previous_x, .. } = self.find_line_position(line);
            next_point.checked_sub(1).and_then(|index| line.sample_x(index)).is_some_and(|x| x != previous_x)
        };
        if profile.lines().iter().any(has_shifted) {
            return false;
        }
        self.write_names(profile, out, usize::MAX);
        // A late sample is inserted after those with the same x, so the first of them are the ones sent.
        let mut offset = 0;
        while let (Some(&sent_x), Some(sample)) = (self.recent_xs.get(offset), profile.sample(start + offset)) {
            if sample.x != sent_x {
                self.write_sample(profile, start + offset, out);
                self.recent_xs.insert(offset, sample.x);
                self.next_sample += 1;
            }
            offset += 1;
        }
        self.oldest_recent_index = self.find_oldest_recent_index(profile);
        true
    }

    fn find_line_position(&self, line: &Profile) -> LinePosition {
        let generation = line.generation();
        let position = self.line_positions.iter().find(|position| position.generation == generation);
        position.copied().unwrap_or(LinePosition { generation, next_point: 0, previous_x: 0.0 })
    }

    fn write_line_points(&mut self, profile: &Profile, out: &mut Vec<u8>) -> bool {
        self.line_positions = profile.lines().iter().map(|line| self.find_line_position(line)).collect();
        for (line, position) in profile.lines().iter().zip(&mut self.line_positions) {
            position.next_point = line.indices().start.max(position.next_point);
            for point in line.samples(position.next_point..usize::MAX) {
                if out.len() >= BATCH_BYTES {
                    return false;
                }
                if line.follows_gap(position.next_point) {
                    protocol::write_line(out, protocol::GAP, &[&line.meta.title]);
                }
                let cost = point.total + point.negative_total;
                protocol::write_line(out, protocol::LINE, &[&point.x, &cost, &line.meta.title]);
                (position.next_point, position.previous_x) = (position.next_point + 1, point.x);
            }
        }
        true
    }

    fn write_markers(&mut self, profile: &Profile, out: &mut Vec<u8>) {
        let all_markers = || profile.markers(f64::NEG_INFINITY, f64::INFINITY);
        let oldest_x = all_markers().next().map_or(f64::INFINITY, |marker| marker.x);
        self.marker_xs.drain(..self.marker_xs.partition_point(|&x| x < oldest_x));
        // New markers usually follow all those sent, which then need not be compared.
        let newest_sent_x = self.marker_xs.back().copied().unwrap_or(f64::NEG_INFINITY);
        let is_in_order = profile.markers(f64::NEG_INFINITY, newest_sent_x).len() == self.marker_xs.len();
        for (index, marker) in all_markers().enumerate().skip(if is_in_order { self.marker_xs.len() } else { 0 }) {
            if self.marker_xs.get(index) != Some(&marker.x) {
                self.marker_xs.insert(index, marker.x);
                protocol::write_line(out, protocol::MARK, &[&marker.x, &marker.text]);
            }
        }
    }
}

fn hash_name(name: &str) -> u64 {
    FixedState::default().hash_one(name)
}

fn write_new_messages(out: &mut Vec<u8>, keyword: &[u8], messages: &[String], sent_count: &mut usize) {
    for message in messages.iter().skip(*sent_count) {
        protocol::write_line(out, keyword, &[message]);
        *sent_count += 1;
    }
}
