//! A deque whose clones share their elements.

use std::{collections::VecDeque, ops::Range, sync::Arc};

/// A copy-on-write deque. An element keeps its index when those before it are removed.
/// A clone copies one pointer per chunk, and the first write after it copies one chunk.
#[derive(Clone, Debug)]
pub(crate) struct SharedDeque<T, const CHUNK_LEN: usize = 32> {
    /// Elements before `indices.start` are `None`, so that each chunk starts at a multiple of `CHUNK_LEN`.
    chunks: VecDeque<Arc<Vec<Option<T>>>>,
    indices: Range<usize>,
}

impl<T, const CHUNK_LEN: usize> Default for SharedDeque<T, CHUNK_LEN> {
    fn default() -> Self {
        Self { chunks: VecDeque::new(), indices: 0..0 }
    }
}

impl<T: Clone, const CHUNK_LEN: usize> SharedDeque<T, CHUNK_LEN> {
    #[inline]
    pub fn indices(&self) -> Range<usize> {
        self.indices.clone()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.chunks.get(self.chunk_position(index))?.get(index % CHUNK_LEN)?.as_ref()
    }

    pub fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        let position = self.chunk_position(index);
        Arc::make_mut(self.chunks.get_mut(position)?).get_mut(index % CHUNK_LEN)?.as_mut()
    }

    /// Appends `element` at `index`, which must be the end unless the deque is empty.
    pub fn push(&mut self, index: usize, element: T) {
        if self.indices.is_empty() {
            self.chunks.clear();
            self.indices = index..index;
        }
        debug_assert_eq!(index, self.indices.end);
        if self.chunks.is_empty() || index.is_multiple_of(CHUNK_LEN) {
            self.chunks.push_back(Arc::new(vec![None; index % CHUNK_LEN]));
        }
        if let Some(chunk) = self.chunks.back_mut().map(Arc::make_mut) {
            if chunk.len() == chunk.capacity() {
                chunk.reserve_exact(chunk.len().clamp(1, CHUNK_LEN - chunk.len()));
            }
            chunk.push(Some(element));
        }
        self.indices.end += 1;
    }

    /// Removes the elements outside `range`.
    pub fn retain(&mut self, range: Range<usize>) {
        let (start, end) = (range.start.max(self.indices.start), range.end.min(self.indices.end));
        if start >= end {
            *self = Self::default();
            return;
        }
        if end < self.indices.end {
            self.chunks.truncate(self.chunk_position(end - 1) + 1);
            if let Some(chunk) = self.chunks.back_mut() {
                Arc::make_mut(chunk).truncate((end - 1) % CHUNK_LEN + 1);
            }
        }
        if start > self.indices.start {
            self.chunks.drain(..self.chunk_position(start));
            Arc::make_mut(&mut self.chunks[0])[..start % CHUNK_LEN].fill(None);
        }
        self.indices = start..end;
    }

    /// Wraps to an out-of-bounds position for an index before the first chunk.
    #[inline]
    fn chunk_position(&self, index: usize) -> usize {
        (index / CHUNK_LEN).wrapping_sub(self.indices.start / CHUNK_LEN)
    }
}
