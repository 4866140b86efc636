//! Readers for profile files.
//!
//! A [`Reader`] accepts chunks of any size, so the same reader handles a finished file, a growing
//! file and a pipe.
//!
//! ```no_run
//! let document = costgraph_core::formats::Document::open("prog.hp")?;
//! println!("{} samples", document.profile.len());
//! # Ok::<(), costgraph_core::formats::ReadError>(())
//! ```

mod buffering;
mod callgrind;
mod compression;
pub(crate) mod counter_log;
mod csv;
mod d_trace;
mod detect;
pub(crate) mod document;
pub(crate) mod error;
mod eventlog;
pub(crate) mod fields;
mod folded;
mod heaptrack;
pub(crate) mod history;
pub(crate) mod hp;
mod json;
mod line_reader;
pub(crate) mod lines;
mod massif;
mod options;
mod perf;
pub(crate) mod pprof;
pub(crate) mod read_buffer;
mod reader;
pub(crate) mod record_reader;
mod time_grid;
mod transcode;
mod unsupported;

pub use buffering::MAX_BUFFERED_BYTES;
pub use compression::{MAX_COMPRESSION_RATIO, MAX_DECOMPRESSED_BYTES};
pub use csv::MAX_JSON_KEYS;
pub use document::Document;
pub use error::{InputPosition, ParseError, ReadError};
pub use hp::HpReader;
pub use lines::MAX_LINE;
pub use options::{MissingCells, ReadOptions, TextEncoding, UnknownEncodingError};
pub use reader::Reader;

/// Creates a reader for every supported format, plain or compressed with gzip or zstd. It detects the format from the content.
/// For a reader with options, see [`ReadOptions::create_reader`].
pub fn reader() -> Box<dyn Reader> {
    ReadOptions::default().create_reader()
}
