//! Decodes the body of a reply.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::{
    prometheus,
    reply::{Conversion, Reply},
};
use crate::{
    Kind,
    formats::{ParseError, fields::is_binary, pprof},
};

/// The maximum size of a reply, in bytes, before and after decompression.
pub const MAX_REPLY_BYTES: usize = 64 << 20;

/// The sample types that Go counts from the start of the process.
const CUMULATIVE_TYPES: [&str; 4] = ["alloc_objects", "alloc_space", "contentions", "delay"];

pub(super) fn decode_reply(body: &[u8]) -> Result<Reply, ParseError> {
    let decompressed = body.starts_with(b"\x1f\x8b").then(|| read_limited(MultiGzDecoder::new(body))).transpose()?;
    let body = decompressed.as_deref().unwrap_or(body);
    if is_binary(body) { decode_pprof(body) } else { prometheus::parse(body) }
}

fn decode_pprof(body: &[u8]) -> Result<Reply, ParseError> {
    let mut warnings = Vec::new();
    let pprof::Snapshot { mut stacks, costs, has_duration, .. } = pprof::parse(body, &mut warnings)?;
    let values = stacks.metrics.iter_mut().zip(costs).map(|(metric, costs)| {
        let is_cumulative = !has_duration && CUMULATIVE_TYPES.contains(&&*metric.name);
        metric.kind = Some(if has_duration || is_cumulative { Kind::Amounts } else { Kind::Levels });
        (if is_cumulative { Conversion::Difference } else { Conversion::Direct }, costs)
    });
    let values = values.collect();
    Ok(Reply { format: Reply::PPROF, stacks, values, start_time: None, warnings })
}

/// Reads `input` to its end, and fails as soon as it exceeds [`MAX_REPLY_BYTES`].
pub(super) fn read_limited(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if input.take(MAX_REPLY_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_REPLY_BYTES {
        return Err(io::Error::other(format!("the reply is larger than the limit of {} MiB", MAX_REPLY_BYTES >> 20)));
    }
    Ok(bytes)
}
