//! Profiles that are one JSON document.

mod cursor;
mod fields;
mod ghc;
mod speedscope;
mod tree;
mod v8;

use super::{ParseError, reader::InputFormat};
use cursor::Cursor;

const CHROME_TRACE: &str = "this is a Chrome trace; open it in speedscope, and export it from there as speedscope JSON";
const HEAP_SNAPSHOT: &str =
    "this is a V8 heap snapshot, which is an object graph; record a profile with `node --heap-prof`";
const FIREFOX: &str =
    "this is a Firefox Profiler or samply profile; record with perf, and open the output of `perf script`";
const DHAT: &str = "this is DHAT's output; record with `valgrind --tool=massif` or heaptrack";
const PYINSTRUMENT: &str = "this is a pyinstrument profile; write it with `pyinstrument -r speedscope`";
const STACKPROF: &str = "this is a stackprof profile; convert its dump with `stackprof --stackcollapse FILE`";

/// Identifies a JSON profile by the first distinctive field of its top-level object. Returns `None` for other JSON
/// and for other input, and an error for a known format that is not supported.
pub(super) fn detect_format(head: &[u8]) -> Result<Option<&'static InputFormat>, ParseError> {
    let mut cursor = Cursor::new(head);
    if cursor.expect(b'{').is_err() {
        return Ok(None);
    }
    while let Ok(Some(key)) = cursor.next_key() {
        let cause = match (&*key, cursor.peek()) {
            (b"nodes", Some(b'[')) if has_field(cursor, b"callFrame") => return Ok(Some(&v8::CPU_FORMAT)),
            (b"timeDeltas", Some(b'[')) => return Ok(Some(&v8::CPU_FORMAT)),
            (b"head", Some(b'{')) if has_field(cursor, b"selfSize") => return Ok(Some(&v8::HEAP_FORMAT)),
            (b"$schema", _) if speedscope::is_schema(cursor) => return Ok(Some(&speedscope::FORMAT)),
            (b"shared", Some(b'{')) if has_field(cursor, b"frames") => return Ok(Some(&speedscope::FORMAT)),
            (b"profiles", Some(b'[')) if has_field(cursor, b"type") => return Ok(Some(&speedscope::FORMAT)),
            (b"rts_arguments" | b"cost_centres", Some(b'[')) => return Ok(Some(&ghc::FORMAT)),
            (b"traceEvents", Some(b'[')) => Some(CHROME_TRACE),
            (b"snapshot", Some(b'{')) if has_field(cursor, b"meta") => Some(HEAP_SNAPSHOT),
            (b"meta", Some(b'{')) if has_field(cursor, b"interval") => Some(FIREFOX),
            (b"dhatFileVersion", _) => Some(DHAT),
            (b"root_frame" | b"frame_records", _) => Some(PYINSTRUMENT),
            (b"missed_samples", _) if has_field(Cursor::new(head), b"frames") => Some(STACKPROF),
            _ => None,
        };
        if let Some(cause) = cause {
            return Err(ParseError::new(cause));
        }
        if cursor.skip_value().is_err() {
            break;
        }
    }
    Ok(None)
}

/// Whether the object at `cursor`, or the first element of the array there, has the key `name`.
fn has_field(mut cursor: Cursor<'_>, name: &[u8]) -> bool {
    cursor.expect(b'[').ok();
    let mut is_found = false;
    let search = |key: &[u8], cursor: &mut Cursor<'_>| {
        is_found |= key == name;
        if is_found { Ok(()) } else { cursor.skip_value() }
    };
    // An error ends the search: the head may be a prefix, and the matching value is not consumed.
    cursor.read_object(search).ok();
    is_found
}
