mod callgrind;
mod csv;
mod csv_layout;
pub mod csv_series;
mod d_trace;
mod detection;
mod eventlog;
mod heaptrack;
mod json;
mod limits;
mod massif;
mod perf;
mod pprof;
mod properties;
pub mod streams;
mod zstd;

use std::io::Write;

use costgraph_core::formats::{self, Document, ParseError};

pub fn read(bytes: impl AsRef<[u8]>) -> (Document, Result<(), ParseError>) {
    let mut document = Document::default();
    let result = document.read(bytes.as_ref(), &mut *formats::reader());
    (document, result)
}

#[track_caller]
pub fn parse(bytes: impl AsRef<[u8]>) -> Document {
    let (document, result) = read(bytes);
    result.unwrap();
    document
}

#[track_caller]
fn read_error_message(bytes: impl AsRef<[u8]>) -> String {
    read(bytes).1.unwrap_err().to_string()
}

#[track_caller]
pub fn open_testdata(path: &str) -> Document {
    Document::open(crate::testdata(path)).unwrap()
}

fn read_testdata(path: &str) -> Vec<u8> {
    std::fs::read(crate::testdata(path)).unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Formats the sum of each centre's costs as `name=sum`, sorted by name.
pub fn format_sums(profile: &costgraph_core::Profile) -> String {
    let stats = profile.centre_stats(profile.indices());
    let mut sums: Vec<_> = stats.iter().map(|stats| format!("{}={}", profile.name(stats.centre), stats.sum)).collect();
    sums.sort();
    sums.join(" ")
}

#[track_caller]
fn assert_warns(document: &Document, expected: &str) {
    assert!(document.warnings.iter().any(|warning| warning.contains(expected)), "{expected}: {:?}", document.warnings);
}
