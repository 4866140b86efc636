//! Interned strings and code locations.

use foldhash::{HashMap, HashSet, fast::RandomState};
use indexmap::IndexSet;

use super::{INTERNED_ENTRY_BYTES, demangle};
use crate::{
    MAX_NAME, PushError,
    profile::{check_name, decode_name},
};

pub(super) const UNKNOWN: &str = "[unknown]";

/// The ID of an interned string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StringId(u32);

impl StringId {
    /// The empty string, which represents an unknown value.
    pub const NONE: Self = Self(0);
}

/// A code location. Only `function` is always known; an unknown `line` is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Frame {
    pub function: StringId,
    pub file: StringId,
    pub library: StringId,
    pub line: u32,
}

pub(crate) type FrameId = u32;

/// A key and a value that a profiler attached to samples.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub key: StringId,
    /// A frame whose function is `key=value`.
    pub frame: FrameId,
}

#[derive(Clone, Debug)]
pub(crate) struct FrameTable {
    /// The pseudo-frames that represent the labels of a sample.
    label_sets: HashMap<FrameId, Box<[Label]>>,
    strings: IndexSet<Box<str>, RandomState>,
    frames: IndexSet<Frame, RandomState>,
    demangled: HashMap<Box<[u8]>, StringId>,
}

impl Default for FrameTable {
    fn default() -> Self {
        Self {
            strings: IndexSet::from_iter(["".into()]),
            frames: IndexSet::from_iter([Frame::default()]),
            demangled: HashMap::default(),
            label_sets: HashMap::default(),
        }
    }
}

impl FrameTable {
    /// The frame with no known fields, not even a function.
    pub const NONE: FrameId = 0;

    /// The library of V8's built-in functions and pseudo-functions.
    pub const V8_LIBRARY: &str = "[v8]";

    pub fn intern_bytes(&mut self, bytes: &[u8]) -> Result<StringId, PushError> {
        check_name(bytes)?;
        Ok(self.intern(&decode_name(bytes)))
    }

    fn intern(&mut self, text: &str) -> StringId {
        StringId(self.strings.get_index_of(text).unwrap_or_else(|| self.strings.insert_full(text.into()).0) as u32)
    }

    /// Interns the demangled `symbol`. Code without a symbol is named after its `library`.
    pub fn intern_function(&mut self, symbol: &[u8], library: StringId) -> Result<StringId, PushError> {
        if symbol.is_empty() {
            return Ok(self.intern(&self.format_placeholder(library)));
        }
        if symbol[0] != b'_' || symbol.len() > MAX_NAME {
            return self.intern_bytes(symbol);
        }
        if let Some(&text) = self.demangled.get(symbol) {
            return Ok(text);
        }
        let text = self.intern(&demangle(&decode_name(symbol)));
        self.demangled.insert(symbol.into(), text);
        Ok(text)
    }

    /// The name for code in `library` that has no symbol: the library's file name in brackets.
    pub fn format_placeholder(&self, library: StringId) -> String {
        match self.get_str(library) {
            "" => UNKNOWN.into(),
            name if name.starts_with('[') && name.ends_with(']') => name.into(),
            path => format!("[{}]", extract_file_name(path)),
        }
    }

    #[inline]
    pub fn intern_frame(&mut self, frame: Frame) -> FrameId {
        self.frames.insert_full(frame).0 as FrameId
    }

    /// Interns a frame that has only a function name.
    pub fn intern_named_frame(&mut self, name: &str) -> FrameId {
        let function = self.intern(name);
        self.intern_frame(Frame { function, ..Frame::default() })
    }

    /// Interns the frame for a sample without a stack.
    pub fn intern_unknown_frame(&mut self) -> FrameId {
        self.intern_named_frame(UNKNOWN)
    }

    /// Interns the pseudo-frame that is the outermost of every stack whose sample has these keys and values.
    pub fn intern_labels<'a>(
        &mut self,
        labels: impl IntoIterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Result<FrameId, PushError> {
        let mut labels: Vec<_> = labels.into_iter().collect();
        labels.sort_unstable();
        let mut set = Vec::new();
        for &(key, value) in &labels {
            let function = self.intern_bytes(&[key, b"=", value].concat())?;
            set.push(Label {
                key: self.intern_bytes(key)?,
                frame: self.intern_frame(Frame { function, ..Frame::default() }),
            });
        }
        // The name only has to be unique.
        let names: Vec<_> = labels.iter().map(|(key, value)| (decode_name(key), decode_name(value))).collect();
        let function = self.intern(&format!("{names:?}"));
        let frame = self.intern_frame(Frame { function, ..Frame::default() });
        self.label_sets.insert(frame, set.into());
        Ok(frame)
    }

    /// The labels that `frame` represents, if it is from [`intern_labels`](Self::intern_labels).
    #[inline]
    pub(super) fn get_labels(&self, frame: FrameId) -> Option<&[Label]> {
        self.label_sets.get(&frame).map(|labels| &**labels)
    }

    /// The labels of all samples, with repetitions and in no particular order.
    pub(super) fn iter_labels(&self) -> impl Iterator<Item = &Label> {
        self.label_sets.values().flatten()
    }

    #[inline]
    pub fn get(&self, id: FrameId) -> Frame {
        self.frames[id as usize]
    }

    #[inline]
    pub fn get_str(&self, text: StringId) -> &str {
        &self.strings[text.0 as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Frame> {
        self.frames.iter()
    }

    pub(super) fn estimate_memory_bytes(&self) -> usize {
        let lengths =
            self.strings.iter().map(|text| text.len()).chain(self.demangled.keys().map(|symbol| symbol.len()));
        lengths.map(|len| INTERNED_ENTRY_BYTES + len).sum::<usize>() + INTERNED_ENTRY_BYTES * self.frames.len()
    }

    pub fn find(&self, name: &str) -> Option<StringId> {
        self.strings.get_index_of(name).map(|index| StringId(index as u32))
    }

    /// The distinct known values of one field of the frames.
    pub fn iter_distinct(&self, field: impl Fn(&Frame) -> StringId) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::from_iter([StringId::NONE]);
        self.iter().map(field).filter(move |&text| seen.insert(text)).map(|text| self.get_str(text))
    }

    /// Interns a string of the table `other`.
    pub fn import_text(&mut self, other: &Self, text: StringId) -> StringId {
        self.intern(other.get_str(text))
    }

    /// Interns all frames of `other`, and returns their IDs in this table.
    pub fn import(&mut self, other: &Self) -> Vec<FrameId> {
        let strings: Vec<_> = other.strings.iter().map(|text| self.intern(text)).collect();
        let map_id = |text: StringId| strings[text.0 as usize];
        let frames: Vec<_> = (other.iter())
            .map(|&Frame { function, file, library, line }| {
                self.intern_frame(Frame {
                    function: map_id(function),
                    file: map_id(file),
                    library: map_id(library),
                    line,
                })
            })
            .collect();
        for (&set, labels) in &other.label_sets {
            let labels =
                labels.iter().map(|label| Label { key: map_id(label.key), frame: frames[label.frame as usize] });
            self.label_sets.insert(frames[set as usize], labels.collect());
        }
        frames
    }
}

/// The last component of a Unix or Windows path.
pub(super) fn extract_file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
