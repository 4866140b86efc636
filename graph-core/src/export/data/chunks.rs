//! Formats samples on several threads, while the caller's thread writes them in order.

use std::{
    collections::VecDeque,
    io::{self, Write},
    ops::Range,
    thread,
};

use crate::{Kind, Profile, Sample, core_count::get_core_count};

/// Formatting this much takes a few milliseconds, which is worth starting a thread.
const CHUNK_BYTES: usize = if cfg!(test) { 256 } else { 4 << 20 };
/// The estimate of the bytes of a cost and its name, until a chunk has been formatted.
const INITIAL_BYTES_PER_COST: usize = 256;
const MAX_THREADS: usize = 8;

/// Consecutive samples of an export.
#[derive(Clone)]
pub(super) struct SampleChunk<'a> {
    profile: &'a Profile,
    indices: Range<usize>,
    /// The x of the sample before them, if that is exported.
    pub previous_x: Option<f64>,
}

impl<'a> SampleChunk<'a> {
    /// The samples. One that ends a gap comes with the x at which that starts.
    pub fn iter(&self) -> impl Iterator<Item = (Option<f64>, Sample<'a>)> {
        let (profile, mut previous_x) = (self.profile, self.previous_x);
        self.indices.clone().zip(profile.samples(self.indices.clone())).map(move |(index, sample)| {
            let gap_start =
                previous_x.replace(sample.x).filter(|_| profile.meta.kind != Kind::Runs && profile.follows_gap(index));
            (gap_start, sample)
        })
    }
}

/// Writes what `format` appends to an empty buffer for each chunk of `samples`. It formats at least `min_row_len`
/// costs for a sample.
pub(super) fn write_chunks(
    out: &mut dyn Write,
    profile: &Profile,
    samples: Range<usize>,
    min_row_len: usize,
    format: impl Fn(SampleChunk<'_>, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let samples = profile.store.clamp(samples);
    let thread_count = get_core_count().min(MAX_THREADS);
    let format = |chunk: SampleChunk<'_>, mut buffer: Vec<u8>| format(chunk, &mut buffer).map(|()| buffer);
    thread::scope(|scope| {
        let (mut queue, mut start, mut buffer) = (VecDeque::new(), samples.start, Vec::new());
        let mut bytes_per_cost = INITIAL_BYTES_PER_COST;
        loop {
            while start < samples.end && queue.len() <= thread_count {
                let min_cost_count = CHUNK_BYTES.div_ceil(bytes_per_cost);
                let (end, cost_count) = find_chunk_end(profile, start..samples.end, min_row_len, min_cost_count);
                let previous_x = (start > samples.start).then(|| profile.store.x(start - 1));
                let chunk = SampleChunk { profile, indices: std::mem::replace(&mut start, end)..end, previous_x };
                let (input, builder) = ((chunk.clone(), std::mem::take(&mut buffer)), thread::Builder::new());
                let worker = builder.name("costgraph-export".into()).spawn_scoped(scope, || format(input.0, input.1));
                queue.push_back((chunk, cost_count, worker));
            }
            let Some((chunk, cost_count, worker)) = queue.pop_front() else { return Ok(()) };
            // A chunk whose thread could not start is formatted on this one.
            buffer = worker.ok().and_then(|worker| worker.join().ok()).unwrap_or_else(|| format(chunk, buffer))?;
            out.write_all(&buffer)?;
            bytes_per_cost = buffer.len() / cost_count + 1;
            buffer.clear();
        }
    })
}

/// The end of the shortest prefix of `samples` that has `min_cost_count` costs, and the costs that it has.
fn find_chunk_end(
    profile: &Profile,
    mut samples: Range<usize>,
    min_row_len: usize,
    min_cost_count: usize,
) -> (usize, usize) {
    let mut cost_count = 0;
    while cost_count < min_cost_count
        && let Some(index) = samples.next()
    {
        // The x is formatted too.
        cost_count += 1 + profile.store.sample(index).slot_centres().len().max(min_row_len);
    }
    (samples.start, cost_count)
}

#[cfg(test)]
mod tests {
    use crate::{
        Span, View,
        export::{Export, Format},
    };

    use super::*;

    #[test]
    fn gaps_and_markers_are_written_once_wherever_a_chunk_ends() -> Result<(), Box<dyn std::error::Error>> {
        let mut profile = Profile::new();
        for x in (0..20).map(f64::from) {
            profile.push_gap();
            profile.push(x, [("a", x), ("b", 1.0)])?;
            profile.mark(x, "")?;
            profile.mark(x + 0.5, "")?;
        }
        let export_lines = |format| -> Result<Vec<String>, Box<dyn std::error::Error>> {
            let mut out = Vec::new();
            Export::new(&profile, View::new().with_span(Span::Range { from: 2.0, to: 17.75 }))
                .write(format, &mut out)?;
            Ok(String::from_utf8(out)?.lines().map(String::from).collect())
        };
        let format_rows = |x: u32| [format!("{x},{x},1"), format!("{x}.5,,")];
        assert_eq!(export_lines(Format::Csv)?[1..], Vec::from_iter((2..18).flat_map(format_rows))[..31]);

        let mut lines = export_lines(Format::Hp)?;
        lines.retain(|line| ["MARK", "a\t", "(gap)"].iter().any(|prefix| line.starts_with(prefix)));
        let format_lines = |x: u32| {
            [
                "(gap)\t0".into(),
                "(gap)\t0".into(),
                format!("MARK {}.5", x - 1),
                format!("MARK {x}.0"),
                format!("a\t{x}"),
            ]
        };
        let expected: Vec<_> = (2..18).flat_map(format_lines).skip(3).chain(["MARK 17.5".into()]).collect();
        assert_eq!(lines, expected);
        Ok(())
    }
}
