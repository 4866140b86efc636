//! Error messages for inputs in unsupported formats.

use memchr::memmem;

use super::{
    MAX_LINE, ParseError,
    error::quote_excerpt,
    fields::{content_lines, is_binary, parse_number},
    lines::create_line_length_error,
};

const PERF_DATA: &str = "this is perf's raw data; convert it with `perf script -i FILE > FILE.perf` and open that";
const COMPRESSED: &str =
    "this compression is not supported, only a single layer of gzip or zstd; decompress the file first";
const SPREADSHEET: &str = "this is a zip archive or a spreadsheet; extract it, or save the sheet as CSV";
const PROGRAM: &str = "this is a program, not its profile; run it under a profiler and open the file that it writes";
const OLD_PPROF: &str = "this is pprof's old format; convert it with `pprof -proto PROGRAM FILE > FILE.pb.gz`";
const JSON: &str = "this is JSON, which is not a profile format that costgraph reads";
const MARKUP: &str = "this is XML, SVG or HTML; open the profile that it was made from";
const HEADERLESS_HP: &str =
    "this is part of a .hp file without its JOB header; put the file's first four lines before it";
const PROMETHEUS: &str =
    "this is Prometheus exposition text, which holds one instant; pass the URL of its endpoint to poll that";
const GO_TRACE: &str =
    "this is a Go execution trace; extract a profile with `go tool trace -pprof=sched FILE > FILE.pb.gz`";
const PSTATS: &str = "this is Python's cProfile data; convert it with `pyprof2calltree -i FILE -o FILE.callgrind`";
const OPREPORT: &str = "this is a table from opreport; convert the data with `opreport -gdf | op2calltree`";

/// The signature of each unsupported format, and its error message.
const SIGNATURES: &[(&[u8], &str)] = &[
    (b"PERFILE2", PERF_DATA),
    (b"2ELIFREP", PERF_DATA),
    (b"\x1f\x8b", COMPRESSED),
    (b"\x28\xb5\x2f\xfd", COMPRESSED),
    (b"\xfd7zXZ", COMPRESSED),
    (b"BZh9", COMPRESSED),
    (b"PK\x03\x04", SPREADSHEET),
    (b"\xd0\xcf\x11\xe0", SPREADSHEET),
    (b"\x7fELF", PROGRAM),
    (b"\xcf\xfa\xed\xfe", PROGRAM),
    (b"MZ\x90\0", PROGRAM),
    (b"heap profile:", OLD_PPROF),
    (b"\0\0\0\0\0\0\0\0\x03\0\0\0\0\0\0\0", OLD_PPROF),
    (b"{\"", JSON),
    (b"{\n", JSON),
    (b"{\r", JSON),
    (b"[{", JSON),
    (b"[\n", JSON),
    (b"<?xml", MARKUP),
    (b"<!DOCTYPE", MARKUP),
    (b"<svg", MARKUP),
    (b"%!PS", "this is PostScript; open the .hp file that it was made from"),
    (b"CPU: ", OPREPORT),
    (
        b"FLR\0",
        "this is a Java Flight Recorder file; convert it with async-profiler's `jfrconv -o collapsed FILE FILE.folded`",
    ),
    (
        b"JAVA PROFILE 1.0",
        "this is a Java heap dump, which is an object graph; record allocations with `asprof -e alloc -o collapsed`",
    ),
    (b"Nettrace", "this is a .NET trace; convert it with `dotnet-trace convert --format Speedscope FILE`"),
    (b"memray\0", "this is a Memray capture; convert it with `memray transform speedscope FILE`"),
    (b"gmon\x01\0\0\0", "this is gprof's data; record with `valgrind --tool=callgrind` or perf"),
    (b"heap_v2/", "this is a jemalloc heap profile; convert it with `jeprof --collapsed PROGRAM FILE > FILE.folded`"),
    (b"v8-version,", "this is V8's tick log, from `node --prof`; record with `node --cpu-prof`"),
    (b"goroutine profile: total", OLD_PPROF),
];

/// Rejects formats that are mistaken for profiles, before a permissive reader can misread them.
pub(super) fn reject_known_format(head: &[u8]) -> Result<(), ParseError> {
    if let Some((_, cause)) = SIGNATURES.iter().find(|(signature, _)| head.starts_with(signature)) {
        return Err(ParseError::new(cause));
    }
    if head.starts_with(b"go 1.") && head.get(..16).is_some_and(|header| memmem::find(header, b" trace\0").is_some()) {
        return Err(ParseError::new(GO_TRACE));
    }
    // A marshalled dictionary, whose first key is a tuple of three.
    if let [b'{' | 0xfb, b')' | 0xa9, 3, ..] = head {
        return Err(ParseError::new(PSTATS));
    }
    if !is_binary(head) && is_headerless_hp(head) {
        return Err(ParseError::new(HEADERLESS_HP));
    }
    if is_prometheus(head) {
        return Err(ParseError::new(PROMETHEUS));
    }
    match content_lines(head).next() {
        Some(line) if memmem::find(line, b"Time and Allocation Profiling Report").is_some() => {
            Err(ParseError::on_line(
                1,
                "this is GHC's time report, from +RTS -p. Run the program with +RTS -pj for its JSON form, or with +RTS -hT or -hc for a heap profile",
            ))
        }
        _ => Ok(()),
    }
}

/// Whether `head` has the sample delimiters of a `.hp` file. A file that has its header is detected earlier.
fn is_headerless_hp(head: &[u8]) -> bool {
    let is_delimiter = |line: &[u8]| {
        let time = line.strip_prefix(b"BEGIN_SAMPLE ").or(line.strip_prefix(b"END_SAMPLE "));
        time.is_some_and(|time| time.first().is_some_and(u8::is_ascii_digit))
    };
    memmem::find(head, b"_SAMPLE ").is_some() && content_lines(head).any(is_delimiter)
}

/// Whether `head` starts with a `# TYPE` or `# HELP` line, or has a line like `name{label="value"} 1` near its start.
fn is_prometheus(head: &[u8]) -> bool {
    const EXAMINED_LINES: usize = 20;
    let has_labels = |line: &[u8]| {
        let name_len = line.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_:".contains(byte)).count();
        let value = memmem::rfind(line, b"\"} ").and_then(|end| line[end + 3..].split(|&byte| byte == b' ').next());
        name_len > 0
            && line.get(name_len) == Some(&b'{')
            && !line.contains(&b';')
            && value.and_then(parse_number).is_some()
    };
    head.starts_with(b"# TYPE ")
        || head.starts_with(b"# HELP ")
        || content_lines(head).take(EXAMINED_LINES).any(has_labels)
}

/// Returns the error for an input that matches no format.
pub(super) fn explain_unknown_format(head: &[u8]) -> ParseError {
    const FORMATS: &str = "costgraph reads .hp, eventlog, massif, callgrind, cachegrind, heaptrack, pprof, speedscope, V8 and GHC JSON profiles, perf script, folded stacks, D's trace.log, CSV, JSON lines and columns of numbers";
    if is_binary(head) {
        return ParseError::new(format_args!("this is binary data of an unknown format. {FORMATS}"));
    }
    let lines = (1..).zip(head.split(|&byte| byte == b'\n'));
    match lines.into_iter().find(|(_, line)| content_lines(line).next().is_some()) {
        Some((line_number, line)) if line.len() > MAX_LINE => create_line_length_error(line_number),
        Some((line_number, _)) if let Some(cause) = explain_unread_columns(head) => {
            ParseError::on_line(line_number, cause)
        }
        Some((line_number, line)) => ParseError::on_line(
            line_number,
            format_args!(
                "this is not a profile of a known format: it starts with {}. {FORMATS}",
                quote_excerpt(line.trim_ascii())
            ),
        ),
        None if head.trim_ascii().is_empty() => ParseError::new("the file is empty"),
        None => ParseError::new("the file has only comments"),
    }
}

/// If `head` resembles columns separated by spaces, returns why it is not read as a table.
fn explain_unread_columns(head: &[u8]) -> Option<String> {
    const EXAMINED_LINES: usize = 20;
    let split_words = |line| <[u8]>::split(line, u8::is_ascii_whitespace).filter(|word| !word.is_empty()).collect();
    let lines: Vec<Vec<_>> = content_lines(head).take(EXAMINED_LINES).map(split_words).collect();
    let is_number = |word: &&[u8]| parse_number(word).is_some();
    let is_abbreviated_size = |word: &&&[u8]| matches!(word.strip_suffix(b"i").unwrap_or(word), [number @ .., b'K' | b'M' | b'G' | b'T'] if is_number(&number));
    let sizes: Vec<_> = lines.iter().filter_map(|words| words.iter().find(is_abbreviated_size)).collect();
    if 2 * sizes.len() > lines.len() {
        let size = quote_excerpt(sizes[0]);
        return Some(format!(
            "a size such as {size} has no known unit; write kB, MiB or the like, or run the tool without -h"
        ));
    }
    let [header, rows @ ..] = &lines[..] else { return None };
    let (word_count, cell_count) = (header.len(), rows.get(1)?.len());
    let is_row = |cells: &Vec<&[u8]>| {
        cells.len() == cell_count && 3 * cells.iter().copied().filter(is_number).count() >= cell_count
    };
    (word_count != cell_count && !header.iter().any(is_number) && rows.iter().all(is_row)).then(|| {
        format!(
            "the header has {word_count} words, but the rows have {cell_count} cells; give each column a heading, with two spaces between headings of several words"
        )
    })
}
