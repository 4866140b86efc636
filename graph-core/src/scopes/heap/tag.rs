//! Process-wide numbers for scope names.

use std::collections::BTreeMap;

use parking_lot::Mutex;

/// The number of tags. A power of two, so that bounding a stored tag is one instruction.
pub(super) const TAG_COUNT: usize = 4096;

/// The names of [`Tag::UNSCOPED`] and [`Tag::PROFILER`].
const RESERVED_NAMES: [&str; 2] = ["(no scope)", "(costgraph)"];

/// The name of the last tag, which is shared by the names that come after the others are taken.
const OVERFLOW_NAME: &str = "(other scopes)";

/// The allocator never locks this, so its holder may allocate.
static REGISTRY: Mutex<Registry> = Mutex::new(Registry { names: Vec::new(), tag_by_name: BTreeMap::new() });

struct Registry {
    /// Indexed by tag. Empty until the first use.
    names: Vec<&'static str>,
    tag_by_name: BTreeMap<&'static str, Tag>,
}

impl Registry {
    fn access<T>(function: impl FnOnce(&mut Self) -> T) -> T {
        let mut registry = REGISTRY.lock();
        if registry.names.is_empty() {
            RESERVED_NAMES.into_iter().for_each(|name| _ = registry.intern(name));
        }
        function(&mut registry)
    }

    fn intern(&mut self, name: &'static str) -> Tag {
        let is_full = self.names.len() >= TAG_COUNT - 1;
        let name = if is_full && !self.tag_by_name.contains_key(name) { OVERFLOW_NAME } else { name };
        *self.tag_by_name.entry(name).or_insert_with(|| {
            self.names.push(name);
            Tag(self.names.len() as u16 - 1)
        })
    }
}

/// The number of a scope name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(in crate::scopes) struct Tag(u16);

impl Tag {
    /// Allocations outside every scope.
    pub const UNSCOPED: Self = Self(0);
    /// The bookkeeping of scopes and reporters.
    pub const PROFILER: Self = Self(1);

    /// Returns the tag of `name`, and assigns one on its first use.
    pub fn intern(name: &'static str) -> Self {
        Registry::access(|registry| registry.intern(name))
    }

    /// Maps the name of each assigned tag, in the order of the tags.
    pub(super) fn list_names<T>(map: impl Fn(&'static str) -> T) -> Vec<T> {
        Registry::access(|registry| registry.names.iter().copied().map(map).collect())
    }

    pub(super) fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Less than [`TAG_COUNT`] for any bits, so that indexing cannot panic in the allocator.
    #[inline]
    pub(super) fn index(self) -> usize {
        usize::from(self.0) % TAG_COUNT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_past_the_limit_share_the_last_tag() {
        let mut registry = Registry { names: Vec::new(), tag_by_name: BTreeMap::new() };
        let indices: Vec<_> =
            (0..TAG_COUNT + 2).map(|index| registry.intern(index.to_string().leak()).index()).collect();
        assert!(indices.into_iter().eq((0..TAG_COUNT).chain([TAG_COUNT - 1; 2])));
        assert_eq!((registry.names[TAG_COUNT - 1], registry.intern("7").index()), (OVERFLOW_NAME, 7));
    }
}
