//! The profile's end of a feed.

use std::{collections::BTreeMap, mem, sync::Arc};

use super::{
    Feed, Queue,
    batch::{Batch, Key, MessageKind},
};
use crate::profile::{
    LateSamples, Profile, PushError, Retention, SlotMap, names::NameTable, retention::MAX_IDLE_CENTRES,
};

#[derive(Debug)]
pub(in crate::profile) struct Receiver {
    feed: Feed,
    /// Swapped with the queue's batch, so that the lock is not held while it is applied.
    batch: Batch,
    /// The interned ids that have been received. One that was never pushed is never dropped.
    used_ids: SlotMap,
}

impl Receiver {
    pub fn set_retention(&self, retention: Retention) {
        self.feed.queue.lock().retention = retention;
    }

    /// Drops interned names that neither `profile` nor the queue uses, once there are many.
    fn drop_unused_names(used_ids: &mut SlotMap, queue: &mut Queue, profile: &Profile) {
        if used_ids.centres().len() <= 2 * (profile.centre_count() + MAX_IDLE_CENTRES) {
            return;
        }
        let mut queued = SlotMap::default();
        queue.batch.cells().for_each(|(key, _)| _ = if let Key::Id(id) = key { queued.get_or_insert(id) } else { 0 });
        let is_needed = |id| queued.contains(id) || queue.names.name(id).and_then(|it| profile.find(it)).is_some();
        let (needed, mut unused): (Vec<_>, Vec<_>) = used_ids.centres().iter().partition(|&&id| is_needed(id));
        let idle = unused.split_off(unused.len().saturating_sub(MAX_IDLE_CENTRES));
        used_ids.clear();
        idle.into_iter().chain(needed).for_each(|id| _ = used_ids.get_or_insert(id));
        unused.sort_unstable();
        Arc::make_mut(&mut queue.names).remove_if(|id| unused.binary_search(&id).is_ok());
    }
}

/// Messages that are applied together, because each insertion rewrites the samples after it.
#[derive(Default)]
struct Deferred<'a> {
    samples: LateSamples,
    readings: Vec<(&'a str, f64, f64)>,
    line_points: BTreeMap<&'a str, Vec<(f64, f64)>>,
}

impl Profile {
    /// Returns a handle for pushing from other threads. Every call returns a clone of one feed.
    pub fn feed(&mut self) -> Feed {
        let create =
            || Receiver { feed: Feed::new(self.retention), batch: Batch::default(), used_ids: SlotMap::default() };
        self.receiver.get_or_insert_with(|| Box::new(create())).feed.clone()
    }

    /// Applies what has been pushed to the [feed](Self::feed). Returns whether there was anything.
    pub fn receive(&mut self) -> bool {
        let Some(mut receiver) = self.receiver.take() else { return false };
        let Receiver { feed, batch, used_ids } = &mut *receiver;
        let mut queue = feed.queue.lock();
        Receiver::drop_unused_names(used_ids, &mut queue, self);
        mem::swap(batch, &mut queue.batch);
        (queue.has_woken, queue.centre_count, queue.next_trim_len) = (false, self.centre_count(), 0);
        let names = queue.names.clone();
        drop(queue);

        let has_messages = !batch.messages.is_empty();
        if has_messages {
            // Retention could otherwise drop a centre that only a deferred sample lists.
            let (retention, end) = (mem::take(&mut self.retention), self.indices().end);
            let line_points = self.apply_batch(batch, &names, used_ids);
            self.retention = retention;
            line_points.into_iter().for_each(|(name, points)| log_failure(self.extend_line(name, points)));
            self.apply_retention_after(end);
            batch.clear();
        }
        self.receiver = Some(receiver);
        has_messages
    }

    /// Applies everything but the points of lines, which it returns by name.
    fn apply_batch<'a>(
        &mut self,
        batch: &'a Batch,
        names: &'a NameTable,
        used_ids: &mut SlotMap,
    ) -> BTreeMap<&'a str, Vec<(f64, f64)>> {
        let mut deferred = Deferred::default();
        for (message, cells) in batch.iter() {
            let mut cells = cells.map(|(key, value)| match key {
                Key::Name(name) => (name, value),
                Key::Id(id) => {
                    used_ids.get_or_insert(id);
                    (names.name(id).unwrap_or_default(), value)
                }
            });
            if message.kind == MessageKind::Sample {
                log_failure(self.push_named(message.x, cells, Some(&mut deferred.samples)));
                continue;
            }
            let (name, value) = cells.next().unwrap_or_default();
            match message.kind {
                MessageKind::Reading => deferred.readings.push((name, message.x, value)),
                MessageKind::LinePoint => deferred.line_points.entry(name).or_default().push((message.x, value)),
                MessageKind::Marker => log_failure(self.mark(message.x, name)),
                MessageKind::EndSeries => {
                    self.apply_deferred(&mut deferred);
                    self.end_series(name);
                }
                MessageKind::Gap | MessageKind::Sample => {
                    self.apply_deferred(&mut deferred);
                    self.push_gap();
                }
            }
        }
        self.apply_deferred(&mut deferred);
        deferred.line_points
    }

    fn apply_deferred(&mut self, deferred: &mut Deferred<'_>) {
        log_failure(self.insert(&mut deferred.samples));
        if !deferred.readings.is_empty() {
            log_failure(self.push_readings(deferred.readings.drain(..)));
        }
    }
}

/// The feed has validated every value, so the only possible error is a full name table.
fn log_failure(result: Result<(), PushError>) {
    if let Err(error) = result {
        log::warn!("dropped data from a feed: {error}");
    }
}
