//! The `Runtime.CallFrame` type.

use std::borrow::Cow;

use foldhash::HashMap;
use percent_encoding::percent_decode;
use serde::Deserialize;

use crate::{
    formats::{ParseError, json::cursor::JsonText},
    stacks::{Frame, FrameId, FrameTable},
};

#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CallFrame<'a> {
    #[serde(borrow)]
    function_name: JsonText<'a>,
    #[serde(borrow, default)]
    url: JsonText<'a>,
    /// The line of the function's definition, counted from 0. It is -1 for native code.
    line_number: Option<i64>,
}

impl CallFrame<'_> {
    /// Whether it is V8's pseudo-function `name`, such as `(root)`.
    pub fn is_pseudo_function(&self, name: &str) -> bool {
        *self.function_name.0 == *name.as_bytes() && self.url.0.is_empty()
    }
}

#[derive(Default)]
pub(super) struct CallFrameInterner<'a> {
    pub frames: FrameTable,
    cache: HashMap<CallFrame<'a>, FrameId>,
}

impl<'a> CallFrameInterner<'a> {
    pub fn intern(&mut self, call_frame: &CallFrame<'a>) -> Result<FrameId, ParseError> {
        if let Some(&frame) = self.cache.get(call_frame) {
            return Ok(frame);
        }
        let url = &*call_frame.url.0;
        let path: Cow<'_, [u8]> = url.strip_prefix(b"file://").map_or(url.into(), |path| percent_decode(path).into());
        let line = call_frame.line_number.and_then(|line| u32::try_from(line).ok()?.checked_add(1));
        let file_name = path.rsplit(|byte| b"/\\".contains(byte)).next().unwrap_or_default();
        // Without their locations, all anonymous functions would be one centre.
        let name: Cow<'_, [u8]> = match (&*call_frame.function_name.0, line) {
            (b"", Some(line)) if !url.is_empty() => {
                [b"(anonymous) (", file_name, format!(":{line})").as_bytes()].concat().into()
            }
            (b"", _) => b"(anonymous)".into(),
            (name, _) => name.into(),
        };
        let frames = &mut self.frames;
        let frame = Frame {
            function: frames.intern_bytes(&name)?,
            file: frames.intern_bytes(&path)?,
            library: frames.intern_bytes(find_package(&path))?,
            line: line.unwrap_or(0),
        };
        Ok(*self.cache.entry(call_frame.clone()).or_insert(frames.intern_frame(frame)))
    }
}

/// The runtime or the npm package directory that contains `path`, or else an empty string.
fn find_package(path: &[u8]) -> &[u8] {
    const PACKAGES: &[u8] = b"node_modules/";
    if path.is_empty() {
        return FrameTable::V8_LIBRARY.as_bytes();
    } else if path.starts_with(b"node:") {
        return b"node";
    }
    let Some(start) = memchr::memmem::rfind(path, PACKAGES).map(|index| index + PACKAGES.len()) else { return b"" };
    let is_scoped = path[start..].starts_with(b"@");
    memchr::memchr_iter(b'/', &path[start..]).nth(usize::from(is_scoped)).map_or(b"", |len| &path[..start + len])
}
