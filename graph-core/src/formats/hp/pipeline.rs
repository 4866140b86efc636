//! Parses the body of a large `.hp` file on a second thread, while the caller reads it and stores samples.

use std::{
    mem,
    sync::{Arc, LazyLock, mpsc},
    thread,
};

use parking_lot::Mutex;

use super::body::{BodyParser, ParsedBody};
use crate::{
    core_count::get_core_count,
    formats::{ParseError, lines::LineSplitter},
};

/// Large enough to make handing over rare, and small enough to stay in the CPU cache.
const BATCH_BYTES: usize = 256 << 10;
/// Enough for either thread to go on while the other waits for a time slice.
const MAX_QUEUED_BATCHES: usize = 24;

/// Counts a reader that has a backlog, for as long as it exists.
#[derive(Debug)]
pub(super) struct BacklogToken(Arc<()>);

impl BacklogToken {
    pub fn new() -> Self {
        static ORIGINAL: LazyLock<Arc<()>> = LazyLock::new(Arc::default);
        Self(ORIGINAL.clone())
    }

    /// Whether a second thread for each counted reader would have a core. If not, it would load no faster, and
    /// would take processor time from the host's frames.
    pub fn has_spare_core(&self) -> bool {
        2 * (Arc::strong_count(&self.0) - 1) <= get_core_count()
    }
}

#[derive(Debug, Default)]
pub(super) struct LineParser {
    pub lines: LineSplitter,
    pub body: BodyParser,
}

/// Goes to the thread with bytes, and comes back with their samples.
#[derive(Debug, Default)]
struct Batch {
    bytes: Vec<u8>,
    parsed: ParsedBody,
    error: Option<ParseError>,
}

impl Batch {
    fn parse(mut self, LineParser { lines, body }: &mut LineParser) -> Self {
        let result = lines.feed_with_lookahead(&self.bytes, |line, line_number, rest| {
            body.parse_line(line, line_number).map(|()| body.parse_predicted_lines(rest))
        });
        body.take_complete(&mut self.parsed);
        self.bytes.clear();
        Self { error: result.err(), ..self }
    }
}

/// The thread ends when this is dropped. After an error, it must be dropped.
#[derive(Debug)]
pub(super) struct Pipeline {
    parser: Arc<Mutex<LineParser>>,
    sender: mpsc::Sender<Batch>,
    /// The mutex makes the reader `Sync`.
    receiver: Mutex<mpsc::Receiver<Batch>>,
    queued_count: usize,
    next: Batch,
    /// Emptied batches, whose memory is reused.
    spares: Vec<Batch>,
}

impl Pipeline {
    /// Takes `parser`, unless no thread can be started.
    pub fn start(parser: &mut LineParser) -> Option<Self> {
        let ((sender, batches), (results, receiver)) = (mpsc::channel::<Batch>(), mpsc::channel());
        let shared = Arc::<Mutex<LineParser>>::default();
        let thread_parser = shared.clone();
        let parse_batches =
            move || batches.iter().all(|batch| results.send(batch.parse(&mut thread_parser.lock())).is_ok());
        thread::Builder::new().name("costgraph-hp".into()).spawn(parse_batches).ok()?;
        *shared.lock() = mem::take(parser);
        Some(Self {
            parser: shared,
            sender,
            receiver: receiver.into(),
            queued_count: 0,
            next: Batch::default(),
            spares: Vec::new(),
        })
    }

    /// Queues `bytes`, and calls `write` with what has been parsed of earlier ones.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        write: impl FnMut(&mut ParsedBody) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        self.next.bytes.extend_from_slice(bytes);
        if self.next.bytes.len() >= BATCH_BYTES {
            self.send_batch();
        }
        self.write_batches(MAX_QUEUED_BATCHES, write)
    }

    /// Parses and writes all queued bytes, and returns the parser.
    pub fn finish(
        mut self,
        write: impl FnMut(&mut ParsedBody) -> Result<(), ParseError>,
    ) -> Result<LineParser, ParseError> {
        self.send_batch();
        self.write_batches(0, write)?;
        Ok(mem::take(&mut self.parser.lock()))
    }

    fn send_batch(&mut self) {
        // If the thread has ended, receiving reports it.
        _ = self.sender.send(mem::replace(&mut self.next, self.spares.pop().unwrap_or_default()));
        self.queued_count += 1;
    }

    /// Writes the batches that are parsed, and waits until at most `max_queued_count` are left.
    fn write_batches(
        &mut self,
        max_queued_count: usize,
        mut write: impl FnMut(&mut ParsedBody) -> Result<(), ParseError>,
    ) -> Result<(), ParseError> {
        loop {
            let receiver = self.receiver.get_mut();
            let mut batch = match receiver.try_recv() {
                Ok(batch) => batch,
                Err(_) if self.queued_count <= max_queued_count => return Ok(()),
                Err(_) => receiver.recv().map_err(|_| ParseError::new("the parser's thread has ended"))?,
            };
            self.queued_count -= 1;
            write(&mut batch.parsed).and(batch.error.take().map_or(Ok(()), Err))?;
            self.spares.push(batch);
        }
    }
}
