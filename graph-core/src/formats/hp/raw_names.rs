//! The undecoded names of a `.hp` file.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{MAX_CENTRES, PushError};

const HEAD_LEN: usize = size_of::<u128>();

#[derive(Debug)]
struct RawName {
    bytes: Arc<[u8]>,
    /// Up to [`HEAD_LEN`] of them, and the mask of those, which are compared without a call to `memcmp`.
    head: u128,
    head_mask: u128,
    /// The id of the name that most recently followed this one.
    next: u32,
}

/// Interns the raw names of a file, so that each is decoded only once.
#[derive(Debug, Default)]
pub(super) struct RawNameTable {
    entries: Vec<RawName>,
    by_bytes: HashMap<Arc<[u8]>, u32>,
    /// The id of the most recent name.
    pub previous: u32,
}

impl RawNameTable {
    /// If `text` starts with the name that last followed the one with id `previous` and a tab, returns its id and the rest of
    /// `text`. Most samples list their names in the same order.
    #[inline]
    pub fn strip_predicted_name<'a>(&self, previous: u32, text: &'a [u8]) -> Option<(u32, &'a [u8])> {
        let id = self.entries.get(previous as usize)?.next;
        let RawName { bytes, head, head_mask, .. } = &self.entries[id as usize];
        let (name, [b'\t', rest @ ..]) = text.split_at_checked(bytes.len())? else { return None };
        let is_equal = u128::from_le_bytes(*text.first_chunk()?) & head_mask == *head
            && (name.len() <= HEAD_LEN || name[HEAD_LEN..] == bytes[HEAD_LEN..]);
        is_equal.then_some((id, rest))
    }

    /// Returns the id of `bytes`, which are added to `new_names` if they had none.
    pub fn intern(&mut self, bytes: &[u8], new_names: &mut Vec<Arc<[u8]>>) -> Result<u32, PushError> {
        let id = match self.by_bytes.get(bytes) {
            Some(&id) => id,
            None if self.entries.len() >= MAX_CENTRES => return Err(PushError::TooManyCentres),
            None => {
                crate::profile::check_name(bytes)?;
                let (id, bytes) = (self.entries.len() as u32, Arc::<[u8]>::from(bytes));
                self.by_bytes.insert(bytes.clone(), id);
                new_names.push(bytes.clone());
                let head = u128::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)));
                let head_mask = !u128::MAX.unbounded_shl(8 * bytes.len() as u32);
                self.entries.push(RawName { head, head_mask, bytes, next: 0 });
                id
            }
        };
        self.entries[self.previous as usize].next = id;
        self.previous = id;
        Ok(id)
    }
}

/// Removes the `(123)` that GHC writes before a stack or a retainer set.
pub(crate) fn strip_id(name: &str) -> &str {
    match name.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        Some((id, rest)) if !id.is_empty() && !rest.is_empty() && id.bytes().all(|byte| byte.is_ascii_digit()) => {
            rest.trim_start()
        }
        _ => name,
    }
}
