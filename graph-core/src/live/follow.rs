//! Following a file as it grows.

use std::{
    fs::{self, File},
    io,
    path::Path,
    time::{Duration, Instant},
};

use super::{
    Status, pipe,
    polling::{POLL_INTERVAL, STALL_TIMEOUT},
    read_pass::ReadPass,
    rotation::{PLACEHOLDER_HEADER, RewriteKind, RotationDetector},
    tail::{FileTail, TailEvent},
    writer::SourceWriter,
};
use crate::formats::ParseError;

/// A file that has not been modified for [`IDLE_AGE`] is probably complete, so it is polled less often.
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(30);
const IDLE_AGE: Duration = Duration::from_secs(600);

/// The maximum delay between two passes over a growing file in a non-streaming format.
const MAX_PASS_DELAY: Duration = Duration::from_secs(10);

const SKIPPED_SAMPLE_WARNING: &str = "the file was rotated inside a sample, so that sample is omitted";

/// Waits for `path` to exist, then follows it, or reads it once if it is not a regular file.
pub(super) fn follow_path(path: &Path, writer: &SourceWriter) -> Result<(), ParseError> {
    let should_stop = || writer.is_closing() || !writer.options.follow;
    let metadata = loop {
        match fs::metadata(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && !should_stop() => {
                writer.set_status(Status::Waiting(format!("Waiting for {}, which does not exist yet", path.display())));
                writer.sleep(POLL_INTERVAL);
            }
            Err(_) if writer.is_cancelled() => return Ok(()),
            result => break result?,
        }
    };
    if !metadata.is_file() {
        let path = path.to_owned();
        return pipe::read_pipe(move || File::open(path), pipe::OnCancel::Close, writer);
    }
    follow_file(FileTail::open(path)?, writer, should_stop, || None)
}

/// Follows a file through all its runs. Once `should_stop` returns `true`, reads the rest of the
/// file and returns. While there are no samples, `get_empty_status` can override the status.
pub(super) fn follow_file(
    tail: FileTail,
    writer: &SourceWriter,
    should_stop: impl Fn() -> bool,
    get_empty_status: impl Fn() -> Option<Status>,
) -> Result<(), ParseError> {
    let mut follower = Follower::new(tail, writer);
    // The file's length when stopping began, so that a fast producer cannot delay the end forever.
    let mut final_len = None;
    while !writer.is_cancelled() {
        let is_stopping = should_stop();
        let has_changed = follower.poll_file()?;
        if is_stopping && (!has_changed || follower.tail.offset() > *final_len.get_or_insert(follower.tail.len())) {
            follower.finish_pass();
            return follower.error.map_or(Ok(()), Err);
        }
        if !has_changed {
            follower.flush_and_sleep(&get_empty_status);
        }
    }
    follower.pass.map_or(Ok(()), |mut pass| pass.flush())
}

struct Follower<'a> {
    writer: &'a SourceWriter,
    tail: FileTail,
    /// `None` once the reader has finished or failed.
    pass: Option<ReadPass<'a>>,
    error: Option<ParseError>,
    /// Receives the input, in place of `pass`, until a rewrite of a `.hp` file has been classified.
    rotation_detector: Option<RotationDetector>,
    /// Whether earlier samples are no longer in the file, so that rereading it would lose them.
    is_rotated: bool,
    /// Whether the reader has been finished, so that more bytes require a new pass.
    is_finished: bool,
    is_stalled_in_sample: bool,
    is_loading: bool,
    has_grown: bool,
    needs_flush: bool,
    pass_start_time: Instant,
    last_read_time: Instant,
    /// The earliest time at which the same run may be read again from its start.
    next_pass_time: Instant,
}

impl<'a> Follower<'a> {
    fn new(tail: FileTail, writer: &'a SourceWriter) -> Self {
        let now = Instant::now();
        Self {
            writer,
            tail,
            pass: Some(ReadPass::new(writer, true)),
            error: None,
            rotation_detector: None,
            is_rotated: false,
            is_finished: false,
            is_stalled_in_sample: false,
            is_loading: true,
            has_grown: false,
            needs_flush: false,
            pass_start_time: now,
            last_read_time: now,
            next_pass_time: now,
        }
    }

    /// Reads the next chunk. Returns whether the file had changed.
    fn poll_file(&mut self) -> io::Result<bool> {
        match self.tail.poll()? {
            TailEvent::Unchanged => return Ok(false),
            TailEvent::Rewritten => self.handle_rewrite(),
            TailEvent::Edited if self.is_rotated || self.rotation_detector.is_some() => {}
            TailEvent::Edited => self.restart_pass(false),
            TailEvent::Appended(bytes) if let Some(detector) = &mut self.rotation_detector => {
                match detector.feed(bytes) {
                    RewriteKind::Unknown => {}
                    RewriteKind::NewRun => self.restart_pass(true),
                    RewriteKind::Rotation(samples) => self.resume_after_rotation(&samples),
                }
            }
            TailEvent::Appended(_) if self.is_finished => {
                self.has_grown = true;
                self.writer.sleep(self.next_pass_time.saturating_duration_since(Instant::now()));
                self.restart_pass(false);
            }
            TailEvent::Appended(bytes) => {
                // Input after an error is skipped: only a new run clears the error.
                let Some(pass) = &mut self.pass else { return Ok(self.writer.options.follow) };
                let result = pass.feed(bytes);
                (self.needs_flush, self.is_stalled_in_sample, self.last_read_time) = (true, false, Instant::now());
                self.has_grown |= !self.is_loading;
                if self.is_loading && !self.has_grown {
                    let (offset, len) = (self.tail.offset(), self.tail.len());
                    self.writer.set_status(Status::Loading(Some(offset as f32 / len.max(offset) as f32)));
                }
                self.record_result(result);
            }
        }
        Ok(true)
    }

    fn handle_rewrite(&mut self) {
        let (format, last_x) = (self.writer)
            .read_state(|state| (state.document.format, state.document.profile.last().map(|sample| sample.x)));
        if format == "hp" {
            self.tail.rewind();
            self.rotation_detector = Some(RotationDetector::new(last_x.unwrap_or(f64::NEG_INFINITY)));
            self.has_grown = true;
        } else {
            self.restart_pass(true);
        }
    }

    fn restart_pass(&mut self, is_new_run: bool) {
        self.tail.rewind();
        self.has_grown &= !is_new_run;
        (self.pass, self.error, self.rotation_detector) = (Some(ReadPass::new(self.writer, is_new_run)), None, None);
        (self.is_rotated, self.is_finished, self.is_stalled_in_sample, self.is_loading) = (false, false, false, true);
        self.pass_start_time = Instant::now();
    }

    /// Continues the current document with `samples`, using a new reader: the old one may be
    /// inside a sample whose remainder is lost.
    fn resume_after_rotation(&mut self, samples: &[u8]) {
        let has_skipped_sample = self.rotation_detector.take().is_some_and(|detector| detector.has_skipped_sample());
        let was_inside_sample = self.pass.take().is_some_and(|mut pass| {
            pass.flush().ok();
            pass.reader().is_inside_sample()
        });
        // The samples after a parse error were skipped, so the error must outlast the rotation.
        let earlier_error = self.error.take().map(|error| format!("before the file was rotated: {error}"));
        let skipped = (has_skipped_sample || was_inside_sample).then(|| SKIPPED_SAMPLE_WARNING.to_owned());
        self.writer.update_state(|state| {
            for warning in earlier_error.into_iter().chain(skipped) {
                if !state.document.warnings.contains(&warning) {
                    state.document.warnings.push(warning);
                }
            }
        });
        (self.is_rotated, self.is_finished, self.is_loading, self.needs_flush) = (true, false, false, true);
        self.last_read_time = Instant::now();
        let result =
            ReadPass::resume(self.writer, PLACEHOLDER_HEADER).and_then(|pass| self.pass.insert(pass).feed(samples));
        self.record_result(result);
    }

    /// Publishes everything read so far, updates the status, and sleeps until the next poll.
    fn flush_and_sleep(&mut self, get_empty_status: impl Fn() -> Option<Status>) {
        if let Some(pass) = self.pass.as_mut().filter(|_| std::mem::take(&mut self.needs_flush)) {
            let result = pass.flush();
            self.record_result(result);
        }
        if let Some(pass) = self.pass.as_ref().filter(|_| self.tail.offset() > 0) {
            self.is_loading = false;
            let is_stalled = self.tail.age().max(self.last_read_time.elapsed()) > STALL_TIMEOUT;
            self.is_stalled_in_sample = is_stalled && pass.reader().is_inside_sample();
            // A file that has never been seen to grow is treated as complete, so that the result
            // matches `Document::open`. Its last line may merely lack a line feed.
            if !pass.reader().streams() || (self.is_stalled_in_sample && !self.has_grown) {
                self.finish_pass();
            }
        }
        match &self.error {
            Some(error) => self.writer.set_error(error.clone()),
            None if self.writer.has_samples() => self.writer.set_status(self.get_status()),
            None => self.writer.set_status(get_empty_status().unwrap_or_else(|| self.get_status())),
        }
        self.writer.sleep(if self.tail.age() > IDLE_AGE { IDLE_POLL_INTERVAL } else { POLL_INTERVAL });
    }

    fn get_status(&self) -> Status {
        if self.tail.is_deleted() {
            Status::Lost("The file was deleted; showing its last contents and waiting for a new one".into())
        } else if self.tail.offset() == 0 {
            Status::Waiting("Waiting: the file is empty".into())
        } else if self.rotation_detector.is_some() {
            Status::Waiting("The file was rewritten; waiting for its first sample".into())
        } else if self.is_stalled_in_sample {
            Status::StalledInSample
        } else {
            Status::Following
        }
    }

    fn finish_pass(&mut self) {
        let Some(pass) = self.pass.take() else { return };
        self.error = pass.finish().err();
        // If the file is truncated, the reader has added a warning with the position.
        (self.is_finished, self.is_stalled_in_sample) = (true, false);
        // Waiting twice as long as a pass took limits repeated passes to a third of one core.
        self.next_pass_time = Instant::now() + (2 * self.pass_start_time.elapsed()).min(MAX_PASS_DELAY);
    }

    fn record_result(&mut self, result: Result<(), ParseError>) {
        if let Err(error) = result {
            (self.pass, self.error) = (None, Some(error));
        }
    }
}
