//! Pushing to a profile from other threads.

mod batch;
mod receiver;

use std::{cell::Cell, fmt, sync::Arc};

use parking_lot::Mutex;
pub(super) use receiver::Receiver;
use web_time::Instant;

use super::{
    CentreId, PushError, Retention,
    error::{check_name, check_x, is_valid_value},
    names::NameTable,
};
use batch::{Batch, Key, MessageKind};

type Waker = Arc<dyn Fn() + Send + Sync>;

struct Queue {
    batch: Batch,
    /// The names from [`Feed::intern`].
    names: Arc<NameTable>,
    retention: Retention,
    /// The number of centres at the last receive: about how many readings make one sample.
    centre_count: usize,
    /// The length of `batch` at which expired messages are next looked for.
    next_trim_len: usize,
    waker: Option<Waker>,
    has_woken: bool,
}

impl Queue {
    /// Drops the messages that retention would drop, so that a feed that nobody receives stays bounded.
    fn trim(&mut self) {
        const MIN_TRIM_LEN: usize = 64;
        let messages = &self.batch.messages;
        let expired_count = match self.retention {
            Retention::Span(span) => {
                let newest = messages.iter().map(|message| message.x).fold(f64::NEG_INFINITY, f64::max);
                // One message before the span is kept, which the picture starts from.
                messages.iter().position(|message| message.x >= newest - span).unwrap_or(0).saturating_sub(1)
            }
            Retention::Samples(count) => {
                let readings_per_sample = self.centre_count.max(MIN_TRIM_LEN);
                let mut remaining = count.saturating_mul(readings_per_sample);
                let is_expired = |message: &batch::Message| {
                    let weight = if message.kind == MessageKind::Sample { readings_per_sample } else { 1 };
                    let has_room = remaining > 0;
                    remaining = remaining.saturating_sub(weight);
                    !has_room
                };
                messages.iter().rposition(is_expired).map_or(0, |position| position + 1)
            }
            Retention::All => 0,
        };
        self.batch.drop_expired(expired_count);
        self.next_trim_len = (2 * self.batch.messages.len()).max(MIN_TRIM_LEN);
    }
}

/// A centre of one [`Feed`] and its clones. It stays valid when the profile is cleared, and becomes
/// stale only after the profile has dropped the centre along with more than 1,024 other interned ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FeedId(CentreId);

/// A handle that any thread can push to, without waiting for a frame. [`Profile::feed`] makes it,
/// and [`Profile::receive`] applies what was pushed. Samples, readings and points may come in any order.
///
/// ```
/// let mut profile = costgraph_core::Profile::new();
/// let feed = profile.feed();
/// std::thread::spawn(move || feed.push_now([("cache", 4.0e6)])).join().unwrap()?;
///
/// profile.receive(); // once a frame
/// assert_eq!(profile.len(), 1);
/// # Ok::<(), costgraph_core::PushError>(())
/// ```
///
/// [`Profile::feed`]: crate::Profile::feed
/// [`Profile::receive`]: crate::Profile::receive
#[derive(Clone)]
pub struct Feed {
    queue: Arc<Mutex<Queue>>,
    start_time: Instant,
}

impl fmt::Debug for Feed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feed").finish_non_exhaustive()
    }
}

impl Feed {
    fn new(retention: Retention) -> Self {
        let queue = Queue {
            batch: Batch::default(),
            names: Arc::default(),
            retention,
            centre_count: 0,
            next_trim_len: 0,
            waker: None,
            has_woken: false,
        };
        Self { queue: Arc::new(Mutex::new(queue)), start_time: Instant::now() }
    }

    /// Calls `wake` on the pushing thread when something arrives and the queue was empty. Use it to
    /// request a frame.
    pub fn on_push(&self, wake: impl Fn() + Send + Sync + 'static) {
        let mut queue = self.queue.lock();
        let replaced = queue.waker.replace(Arc::new(wake));
        queue.has_woken = false;
        // Dropping a closure runs the caller's code, so the lock is released first.
        drop((queue, replaced));
    }

    /// Returns the id of the centre called `name`, for [`push_ids`](Self::push_ids).
    pub fn intern(&self, name: &str) -> Result<FeedId, PushError> {
        check_name(name.as_bytes())?;
        let names = &mut self.queue.lock().names;
        names.find(name).or_else(|| Arc::make_mut(names).insert(name)).map(FeedId).ok_or(PushError::TooManyCentres)
    }

    /// See [`Profile::push`](crate::Profile::push).
    pub fn push<N: AsRef<str>>(&self, x: f64, costs: impl IntoIterator<Item = (N, f64)>) -> Result<(), PushError> {
        self.send_named(MessageKind::Sample, Some(x), costs)
    }

    /// Pushes a sample whose x is [`now`](Self::now).
    pub fn push_now<N: AsRef<str>>(&self, costs: impl IntoIterator<Item = (N, f64)>) -> Result<(), PushError> {
        self.send_named(MessageKind::Sample, None, costs)
    }

    /// See [`Profile::push_ids`](crate::Profile::push_ids).
    pub fn push_ids(&self, x: f64, costs: impl IntoIterator<Item = (FeedId, f64)>) -> Result<(), PushError> {
        self.send(MessageKind::Sample, Some(x), |staged| {
            costs.into_iter().for_each(|(FeedId(id), cost)| staged.push_cell(Key::Id(id), cost));
            Ok(())
        })
    }

    /// See [`Profile::push_reading`](crate::Profile::push_reading).
    pub fn push_reading(&self, name: &str, x: f64, level: f64) -> Result<(), PushError> {
        self.send_named(MessageKind::Reading, Some(x), [(name, level)])
    }

    /// See [`Profile::end_series`](crate::Profile::end_series).
    pub fn end_series(&self, name: &str) {
        // The only error is a name that is too long, which no series has.
        self.send_named(MessageKind::EndSeries, Some(-super::MAX_VALUE), [(name, 0.0)]).ok();
    }

    /// See [`Profile::push_line`](crate::Profile::push_line).
    pub fn push_line(&self, name: &str, x: f64, cost: f64) -> Result<(), PushError> {
        self.send_named(MessageKind::LinePoint, Some(x), [(name, cost)])
    }

    /// See [`Profile::push_gap`](crate::Profile::push_gap).
    pub fn push_gap(&self) {
        // A message with a valid x and no cells cannot fail.
        self.send(MessageKind::Gap, Some(-super::MAX_VALUE), |_| Ok(())).ok();
    }

    /// See [`Profile::mark`](crate::Profile::mark).
    pub fn mark(&self, x: f64, text: impl Into<String>) -> Result<(), PushError> {
        self.send_named(MessageKind::Marker, Some(x), [(text.into(), 0.0)])
    }

    /// The seconds since the feed was made.
    pub fn now(&self) -> f64 {
        self.start_time.elapsed().as_secs_f64()
    }

    fn send_named<N: AsRef<str>>(
        &self,
        kind: MessageKind,
        x: Option<f64>,
        cells: impl IntoIterator<Item = (N, f64)>,
    ) -> Result<(), PushError> {
        self.send(kind, x, |staged| {
            cells.into_iter().try_for_each(|(name, value)| {
                check_name(name.as_ref().as_bytes()).map(|()| staged.push_cell(Key::Name(name.as_ref()), value))
            })
        })
    }

    /// `stage` runs the caller's iterator, which may use this feed, so it is called before locking.
    fn send(
        &self,
        kind: MessageKind,
        x: Option<f64>,
        stage: impl FnOnce(&mut Batch) -> Result<(), PushError>,
    ) -> Result<(), PushError> {
        thread_local!(static STAGING: Cell<Batch> = Cell::default());
        let mut staged = STAGING.try_with(Cell::take).unwrap_or_default();
        let result = stage(&mut staged).and_then(|()| self.enqueue(kind, x, &staged));
        staged.clear();
        // The buffer is not kept while the thread exits.
        STAGING.try_with(|buffer| buffer.set(staged)).ok();
        result?.iter().for_each(|wake| wake());
        Ok(())
    }

    /// Validates and queues a message. Returns the waker, if it is to be called.
    fn enqueue(&self, kind: MessageKind, x: Option<f64>, staged: &Batch) -> Result<Option<Waker>, PushError> {
        let mut queue = self.queue.lock();
        // Reading the clock under the lock keeps the samples of `push_now` in order.
        let x = x.unwrap_or_else(|| self.now());
        check_x(x)?;
        for (key, cost) in staged.cells() {
            let name = match key {
                Key::Name(name) => name,
                Key::Id(id) => queue.names.name(id).ok_or(PushError::UnknownCentre(id.index()))?,
            };
            if !is_valid_value(cost) {
                return Err(PushError::InvalidCost { centre: name.into(), cost });
            }
        }
        queue.batch.push_message(kind, x, staged);
        if queue.batch.messages.len() >= queue.next_trim_len {
            queue.trim();
        }
        Ok(if std::mem::replace(&mut queue.has_woken, true) { None } else { queue.waker.clone() })
    }
}
