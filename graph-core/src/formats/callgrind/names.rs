//! Names in a callgrind file: `(7) name` defines an id, and `(7)` uses it.

use foldhash::HashMap;

use crate::{
    formats::{
        ParseError,
        fields::{parse_integer, split_at_first},
    },
    stacks::{FrameTable, StringId},
};

/// What valgrind writes for a name that it does not know.
const UNKNOWN: &[u8] = b"???";

/// One of the file's three tables of ids.
#[derive(Default)]
pub(super) struct IdTable<T>(HashMap<u64, T>);

impl<T: Copy> IdTable<T> {
    /// The entry that `value` refers to, or `None` if it uses an undefined ID.
    fn resolve(
        &mut self,
        value: &[u8],
        read: impl FnOnce(&[u8]) -> Result<T, ParseError>,
    ) -> Result<Option<T>, ParseError> {
        let with_id = value.strip_prefix(b"(").and_then(|rest| split_at_first(rest, b')'));
        Ok(match with_id.and_then(|(id, name)| Some((parse_integer(id)?, name.trim_ascii_start()))) {
            None => Some(read(value)?),
            Some((id, b"")) => self.0.get(&id).copied(),
            Some((id, name)) => Some(*self.0.entry(id).insert_entry(read(name)?).get()),
        })
    }
}

impl IdTable<StringId> {
    /// Resolves a file or a binary. An undefined ID counts as unknown.
    pub fn resolve_path(&mut self, value: &[u8], frames: &mut FrameTable) -> Result<StringId, ParseError> {
        Ok(self
            .resolve(value, |path| Ok(frames.intern_bytes(if path == UNKNOWN { b"" } else { path })?))?
            .unwrap_or_default())
    }
}

/// A function's name.
#[derive(Clone, Copy, Default)]
pub(super) struct FunctionName {
    /// With its recursion level and callers, as in `is_even'2'is_odd`.
    pub full_name: StringId,
    /// Without them. `None` for code that has no symbol.
    pub function: Option<StringId>,
    pub is_reentry: bool,
}

impl IdTable<FunctionName> {
    pub fn resolve_function(&mut self, value: &[u8], frames: &mut FrameTable) -> Result<FunctionName, ParseError> {
        let name = self.resolve(value, |full_name| {
            // A quote after one of these starts a Rust lifetime.
            let is_suffix = |&index: &usize| index > 0 && !b" <&(".contains(&full_name[index - 1]);
            let (symbol, suffix) =
                full_name.split_at(memchr::memchr_iter(b'\'', full_name).find(is_suffix).unwrap_or(full_name.len()));
            // In a stripped binary, valgrind writes the function's address as its name.
            let is_address = symbol.strip_prefix(b"0x").is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
            let has_symbol = symbol != UNKNOWN && !is_address;
            Ok(FunctionName {
                full_name: frames.intern_bytes(full_name)?,
                function: has_symbol.then(|| frames.intern_function(symbol, StringId::NONE)).transpose()?,
                is_reentry: has_symbol && suffix.split(|&byte| byte == b'\'').nth(1).and_then(parse_integer).is_some(),
            })
        })?;
        name.ok_or_else(|| {
            ParseError::new(format_args!("function {} is used but never defined", String::from_utf8_lossy(value)))
        })
    }
}
