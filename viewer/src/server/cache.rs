//! A bounded cache of values that are slow to compute.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
    time::Instant,
};

/// Evicts the least recently used values once their weights exceed a capacity. The newest value always stays.
pub struct Cache<K, V> {
    capacity: u64,
    entries: Mutex<HashMap<K, Entry<V>>>,
}

struct Entry<V> {
    /// The value and its weight.
    cell: Arc<OnceLock<(V, u64)>>,
    last_use: Instant,
}

impl<V> Entry<V> {
    fn weight(&self) -> u64 {
        self.cell.get().map_or(0, |&(_, weight)| weight)
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(capacity: u64) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    /// Returns the value of `key`. `compute` returns a missing value and its weight; only callers with the same key
    /// wait for it.
    pub fn get_or_compute(&self, key: &K, compute: impl FnOnce() -> (V, u64)) -> V {
        let cell = {
            let (mut entries, last_use) = (self.lock_entries(), Instant::now());
            let entry = entries.entry(key.clone()).or_insert_with(|| Entry { cell: Arc::default(), last_use });
            entry.last_use = last_use;
            Arc::clone(&entry.cell)
        };
        let mut is_new = false;
        let (value, _) = cell.get_or_init(|| {
            is_new = true;
            compute()
        });
        if is_new {
            self.evict_excess(key);
        }
        value.clone()
    }

    fn evict_excess(&self, kept_key: &K) {
        let mut entries = self.lock_entries();
        let mut total_weight: u64 = entries.values().map(Entry::weight).sum();
        while total_weight > self.capacity
            && let Some((oldest, _)) =
                entries.iter().filter(|(key, _)| *key != kept_key).min_by_key(|(_, entry)| entry.last_use)
        {
            let oldest = oldest.clone();
            total_weight = total_weight.saturating_sub(entries.remove(&oldest).map_or(0, |entry| entry.weight()));
        }
    }

    fn lock_entries(&self) -> MutexGuard<'_, HashMap<K, Entry<V>>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_values_are_evicted() {
        let (cache, mut computed_keys) = (Cache::new(10), String::new());
        for key in "abacab!!a".chars() {
            let compute = || {
                computed_keys.push(key);
                (key, if key == '!' { 99 } else { 5 })
            };
            assert_eq!(cache.get_or_compute(&key, compute), key);
        }
        assert_eq!(computed_keys, "abcb!a");
    }
}
