//! Reading standard input or a named pipe.

use std::{
    io::{self, Read},
    sync::mpsc::{self, RecvTimeoutError, SyncSender},
    thread,
    time::{Duration, Instant},
};

use super::{
    Status,
    polling::{POLL_INTERVAL, STALL_TIMEOUT},
    read_pass::ReadPass,
    state::StopRequest,
    writer::SourceWriter,
};
use crate::formats::{ParseError, document::READ_CHUNK_BYTES};

/// The number of chunks read ahead of the parser, so that the producer does not block while a
/// frame holds the source's lock.
const MAX_QUEUED_CHUNKS: usize = 64;

/// The length of a pipe's backlog is unknown. Loading ends at the first pause of this length or,
/// if the input never pauses, once reading has caught up and [`MIN_BACKLOG_DURATION`] has elapsed.
const BACKLOG_END_PAUSE: Duration = Duration::from_millis(100);
const MIN_BACKLOG_DURATION: Duration = Duration::from_secs(1);

/// What happens to the pipe once the source is cancelled or dropped. Until then it is always
/// drained, even after a parse error, so that its producer never blocks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnCancel {
    /// Discard the rest of the input. For standard input, which dropping does not close.
    Drain,
    /// Close the pipe, so that another source can open it.
    Close,
}

pub(super) fn read_pipe<R: Read>(
    open: impl FnOnce() -> io::Result<R> + Send + 'static,
    on_cancel: OnCancel,
    writer: &SourceWriter,
) -> Result<(), ParseError> {
    // Opening or reading a pipe can block indefinitely, so a detached thread does both.
    let start_time = Instant::now();
    let (sender, receiver) = mpsc::sync_channel(MAX_QUEUED_CHUNKS);
    let sync = writer.sync();
    let should_close = move || on_cancel == OnCancel::Close && sync.is_requested(StopRequest::Cancel);
    thread::Builder::new().name("costgraph-pipe".into()).spawn(move || {
        if let Err(error) = open().and_then(|input| forward_chunks(input, &sender, should_close)) {
            sender.send(Err(error)).ok();
        }
    })?;

    writer.set_status(Status::Waiting("Waiting for input".into()));
    let mut pass = ReadPass::new(writer, true);
    let (mut first_read_time, mut last_read_time) = (None, Instant::now());
    let (mut is_loading, mut needs_flush) = (true, false);
    // After a close request, read only what was queued, so that a fast producer cannot delay the end.
    let mut chunks_left_after_close = MAX_QUEUED_CHUNKS + 1;
    while !writer.is_cancelled() {
        match receiver.recv_timeout(POLL_INTERVAL) {
            Ok(chunk) => {
                let (chunk, arrival_time) = chunk.inspect_err(|_| _ = pass.flush())?;
                pass.set_arrival_time(arrival_time.duration_since(start_time).as_secs_f64());
                (needs_flush, last_read_time) = (true, Instant::now());
                let first_read_time = *first_read_time.get_or_insert(last_read_time);
                if is_loading {
                    writer.set_status(Status::Loading(None));
                }
                pass.feed(&chunk)?;
                let has_caught_up =
                    chunk.len() < READ_CHUNK_BYTES / 8 && first_read_time.elapsed() > MIN_BACKLOG_DURATION;
                is_loading &= !has_caught_up;
                chunks_left_after_close -= usize::from(writer.is_closing());
                if chunks_left_after_close == 0 {
                    return pass.finish();
                }
            }
            Err(RecvTimeoutError::Timeout) if !writer.is_closing() => {
                is_loading &= first_read_time.is_none() || last_read_time.elapsed() < BACKLOG_END_PAUSE;
            }
            Err(_) if writer.is_cancelled() => break,
            Err(_) => return pass.finish(),
        }
        if !is_loading && std::mem::take(&mut needs_flush) {
            // Without `follow`, nobody looks at the samples before the end.
            if writer.options.follow { pass.preview() } else { pass.flush() }?;
        }
        if !is_loading && pass.reader().streams() {
            let is_stalled = last_read_time.elapsed() > STALL_TIMEOUT && pass.reader().is_inside_sample();
            writer.set_status(if is_stalled { Status::StalledInSample } else { Status::Following });
        }
    }
    pass.flush()
}

/// Sends `input` to `sender` in chunks, each with its time of arrival. Once the receiver is gone, chunks are discarded.
fn forward_chunks(
    mut input: impl Read,
    sender: &SyncSender<io::Result<(Vec<u8>, Instant)>>,
    should_close: impl Fn() -> bool,
) -> io::Result<()> {
    let mut buffer = vec![0; READ_CHUNK_BYTES];
    while !should_close() {
        match input.read(&mut buffer) {
            Ok(0) => break,
            Ok(len) => _ = sender.send(Ok((buffer[..len].to_vec(), Instant::now()))),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
