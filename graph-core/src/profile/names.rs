//! The table of centre names.

use std::{hash::BuildHasher, ops::Range};

use hashbrown::HashTable;

/// The low bits of an id are its index. The high bits count how often that index has been reused.
const INDEX_BITS: u32 = 22;

/// The most centres that one profile holds at a time.
pub const MAX_CENTRES: usize = 4_000_000;

/// A centre of one [`Profile`](crate::Profile).
///
/// When a profile drops a centre, its id becomes stale. A stale id never names another centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CentreId(u32);

impl CentreId {
    /// An index below [`Profile::centre_index_bound`](crate::Profile::centre_index_bound), for tables
    /// with one entry per centre. The index of a dropped centre is reused.
    #[inline]
    pub fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }

    /// The next id with the same index. `None` once the reuse count would wrap, which retires the index.
    fn successor(self) -> Option<Self> {
        self.0.checked_add(1 << INDEX_BITS).map(Self)
    }
}

#[derive(Clone, Debug)]
struct NameEntry {
    /// `None` while the index is unused.
    id: Option<CentreId>,
    bytes: Range<usize>,
}

/// Maps ids to names and back. All names share one string, because a profile can have a centre for
/// every few dozen costs.
#[derive(Clone, Debug, Default)]
pub(crate) struct NameTable {
    text: String,
    /// The bytes of `text` that no entry refers to.
    unused_byte_count: usize,
    entries: Vec<NameEntry>,
    /// The ids in use, in order of insertion.
    ids: Vec<CentreId>,
    /// Unissued ids for the unused indices. The last is issued first.
    free_ids: Vec<CentreId>,
    ids_by_name: HashTable<CentreId>,
    hasher: foldhash::fast::RandomState,
}

impl NameTable {
    #[inline]
    pub fn ids(&self) -> &[CentreId] {
        &self.ids
    }

    #[inline]
    pub fn index_bound(&self) -> usize {
        self.entries.len()
    }

    #[inline]
    pub fn contains(&self, id: CentreId) -> bool {
        self.entries.get(id.index()).is_some_and(|entry| entry.id == Some(id))
    }

    #[inline]
    pub fn name(&self, id: CentreId) -> Option<&str> {
        let entry = self.entries.get(id.index()).filter(|entry| entry.id == Some(id))?;
        self.text.get(entry.bytes.clone())
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<CentreId> {
        self.ids_by_name.find(self.hasher.hash_one(name), |&id| self.name(id) == Some(name)).copied()
    }

    /// Adds a name that is not in the table. Returns `None` if the table is full.
    pub fn insert(&mut self, name: &str) -> Option<CentreId> {
        if self.ids.len() >= MAX_CENTRES || (self.free_ids.is_empty() && self.entries.len() >= 1 << INDEX_BITS) {
            return None;
        }
        let id = self.free_ids.pop().unwrap_or_else(|| {
            self.entries.push(NameEntry { id: None, bytes: 0..0 });
            CentreId(self.entries.len() as u32 - 1)
        });
        self.ids.push(id);
        self.link(id, name);
        Some(id)
    }

    /// Gives `id` a name that is not in the table.
    pub fn rename(&mut self, id: CentreId, name: &str) {
        self.unlink(id);
        self.link(id, name);
        self.compact_text();
    }

    /// Undoes the insertions since the table had `len` names. Their ids must not have been exposed.
    pub fn truncate(&mut self, len: usize) {
        while self.ids.len() > len
            && let Some(id) = self.ids.pop()
        {
            self.unlink(id);
            self.free_ids.push(id);
        }
        self.compact_text();
    }

    /// Removes the names for which `is_removed` holds, making their ids stale.
    pub fn remove_if(&mut self, mut is_removed: impl FnMut(CentreId) -> bool) {
        let removed: Vec<_> = self.ids.extract_if(.., |id| is_removed(*id)).collect();
        for id in removed {
            self.unlink(id);
            self.free_ids.extend(id.successor());
        }
        self.free_ids.sort_unstable_by_key(|id| std::cmp::Reverse(id.index()));
        self.compact_text();
    }

    fn link(&mut self, id: CentreId, name: &str) {
        let Self { text, entries, ids_by_name, hasher, .. } = self;
        text.push_str(name);
        entries[id.index()] = NameEntry { id: Some(id), bytes: text.len() - name.len()..text.len() };
        let rehash = |id: &CentreId| hasher.hash_one(&text[entries[id.index()].bytes.clone()]);
        ids_by_name.insert_unique(hasher.hash_one(name), id, rehash);
    }

    fn unlink(&mut self, id: CentreId) {
        let hash = self.hasher.hash_one(self.name(id).unwrap_or_default());
        if let Ok(entry) = self.ids_by_name.find_entry(hash, |&other| other == id) {
            entry.remove();
            let entry = &mut self.entries[id.index()];
            entry.id = None;
            self.unused_byte_count += entry.bytes.len();
        }
    }

    /// Rewrites `text` once more than half of it is unused, which is amortised constant time.
    fn compact_text(&mut self) {
        if 2 * self.unused_byte_count <= self.text.len() {
            return;
        }
        let mut text = String::with_capacity(self.text.len() - std::mem::take(&mut self.unused_byte_count));
        for id in &self.ids {
            let bytes = &mut self.entries[id.index()].bytes;
            text.push_str(&self.text[bytes.clone()]);
            *bytes = text.len() - bytes.len()..text.len();
        }
        self.text = text;
    }
}
