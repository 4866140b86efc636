//! A flat queue of the changes sent through a feed.

use crate::profile::CentreId;

/// The most messages that outlive their expiry, which bounds a queue whose names come and go.
const MAX_HELD_MESSAGES: usize = 1 << 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum MessageKind {
    Sample,
    Reading,
    EndSeries,
    LinePoint,
    Marker,
    Gap,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Message {
    pub kind: MessageKind,
    pub x: f64,
    cell_count: usize,
    text_len: usize,
}

/// A name, given as the next bytes of the batch's text or as an id from `Feed::intern`.
#[derive(Clone, Copy, Debug)]
enum StoredKey {
    Text { len: u32 },
    Id(CentreId),
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Key<'a> {
    Name(&'a str),
    Id(CentreId),
}

/// Messages in order of arrival. Each has a run of cells: a key and a value. Names are copied rather
/// than interned, so the queue holds no state for names that come and go.
#[derive(Debug, Default)]
pub(super) struct Batch {
    pub messages: Vec<Message>,
    cells: Vec<(StoredKey, f64)>,
    text: String,
}

impl Batch {
    pub fn clear(&mut self) {
        self.messages.clear();
        self.cells.clear();
        self.text.clear();
    }

    /// Adds a cell to the only message of a batch that is being staged.
    pub fn push_cell(&mut self, key: Key<'_>, value: f64) {
        let key = match key {
            Key::Name(name) => {
                self.text.push_str(name);
                StoredKey::Text { len: name.len() as u32 }
            }
            Key::Id(id) => StoredKey::Id(id),
        };
        self.cells.push((key, value));
    }

    /// Appends a message with all cells of `staged`.
    pub fn push_message(&mut self, kind: MessageKind, x: f64, staged: &Self) {
        self.messages.push(Message { kind, x, cell_count: staged.cells.len(), text_len: staged.text.len() });
        self.cells.extend_from_slice(&staged.cells);
        self.text.push_str(&staged.text);
    }

    /// Removes the first `count` messages, except those that can still hold after them.
    pub fn drop_expired(&mut self, count: usize) {
        let (held_indices, mut held) = (self.find_held_messages(count), Self::default());
        for (index, (message, cells)) in self.iter().take(count).enumerate() {
            if held_indices.binary_search(&index).is_ok() {
                held.messages.push(message);
                cells.for_each(|(key, value)| held.push_cell(key, value));
            }
        }
        let dropped = self.messages.splice(..count, held.messages);
        let (cell_count, text_len) = dropped.fold((0, 0), |sums, it| (sums.0 + it.cell_count, sums.1 + it.text_len));
        self.cells.splice(..cell_count, held.cells);
        self.text.replace_range(..text_len, &held.text);
    }

    /// The ascending indices, below `count`, of each series' last readings and end, and of each line's last points.
    fn find_held_messages(&self, count: usize) -> Vec<usize> {
        /// The default timeout of a reading depends on the interval since the previous one.
        const HELD_PER_SERIES: usize = 2;
        let mut candidates = Vec::new();
        for (index, (Message { kind, x, .. }, mut cells)) in self.iter().take(count).enumerate() {
            if matches!(kind, MessageKind::Reading | MessageKind::EndSeries | MessageKind::LinePoint)
                && let Some((Key::Name(name), _)) = cells.next()
            {
                candidates.push(((kind, name), x, index));
            }
        }
        candidates.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut indices: Vec<_> = (candidates.chunk_by(|a, b| a.0 == b.0))
            .flat_map(|series| series.iter().rev().take(HELD_PER_SERIES).map(|&(.., index)| index))
            .collect();
        indices.sort_unstable();
        indices.drain(..indices.len().saturating_sub(MAX_HELD_MESSAGES));
        indices
    }

    /// Every cell.
    pub fn cells(&self) -> impl Iterator<Item = (Key<'_>, f64)> {
        resolve_cells(&self.cells, &self.text)
    }

    /// Each message with its cells.
    pub fn iter(&self) -> impl Iterator<Item = (Message, impl Iterator<Item = (Key<'_>, f64)>)> {
        self.messages.iter().scan((&self.cells[..], self.text.as_str()), |(cells, text), &message| {
            let (own_cells, own_text);
            (own_cells, *cells) = cells.split_at(message.cell_count);
            (own_text, *text) = text.split_at(message.text_len);
            Some((message, resolve_cells(own_cells, own_text)))
        })
    }
}

fn resolve_cells<'a>(cells: &'a [(StoredKey, f64)], mut text: &'a str) -> impl Iterator<Item = (Key<'a>, f64)> {
    cells.iter().map(move |&(key, value)| match key {
        StoredKey::Id(id) => (Key::Id(id), value),
        StoredKey::Text { len } => {
            let name;
            (name, text) = text.split_at(len as usize);
            (Key::Name(name), value)
        }
    })
}
