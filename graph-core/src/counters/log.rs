//! Writing counters as text. Fields are separated by tabs, and a name extends to the end of its line.
//!
//! ```text
//! costgraph counters 1
//! title    TEXT
//! METRIC   VALUE  NAME
//! slice    START  END            closes the slice that the preceding METRIC lines describe
//! problem  KIND   COUNT  EXAMPLE adds COUNT occurrences
//! total    METRIC VALUE  NAME    the exact total so far
//! end
//! ```

use std::io::{self, Write};

use super::{CounterSlice, Counters, Metric, Problem, Problems};
use crate::Generation;

/// The start of a log's first line, which ends with [`VERSION`].
pub const SIGNATURE: &str = "costgraph counters ";
pub const VERSION: &str = "1";

impl Counters<'_> {
    /// Writes every metric, including the slices queued by a pause, as a log that opens like any profile.
    pub fn save(&self, mut out: impl Write) -> io::Result<()> {
        let mut cursor = LogCursor::default();
        while !cursor.write_next(self, &mut out)? {}
        for slice in self.pending_slices() {
            write_pending_slice(&mut out, slice, self.reset_time())?;
        }
        writeln!(out, "end")?;
        out.flush()
    }
}

/// Writes a log incrementally, while counting continues.
#[derive(Debug, Default)]
pub struct LogCursor {
    /// The generation of the counters when the header was written.
    generation: Option<Generation>,
    next_slice: usize,
    written_title: Option<String>,
    written_problems: Problems,
    /// Whether a reader's sums of the slices written could differ from the exact totals.
    needs_totals: bool,
}

impl LogCursor {
    /// Writes at most one slice. Returns whether the log is then up to date with `counters`.
    /// After a reset, it starts again with the header.
    pub fn write_next(&mut self, counters: &Counters<'_>, out: &mut impl Write) -> io::Result<bool> {
        if self.generation != Some(counters.generation()) {
            *self = Self { generation: Some(counters.generation()), needs_totals: true, ..Self::default() };
            writeln!(out, "{SIGNATURE}{VERSION}")?;
        }
        let title = &counters.profile(counters.metric()).meta.title;
        if self.written_title.as_ref() != Some(title) {
            write_title(out, self.written_title.insert(title.clone()))?;
        }
        if self.written_problems != *counters.problems() {
            write_problems(out, counters.problems(), &self.written_problems)?;
            self.written_problems = counters.problems().clone();
        }

        let indices = counters.slice_indices();
        if self.next_slice < indices.start {
            (self.next_slice, self.needs_totals) = (indices.start, true);
        }
        if self.next_slice < indices.end {
            write_stored_slice(out, counters, indices.end - self.next_slice)?;
            self.next_slice += 1;
            // Such a log has 0 in place of a negative value.
            self.needs_totals |= counters.problems().count(Problem::Negative) > 0;
        }
        let is_up_to_date = self.next_slice == indices.end;
        if is_up_to_date && std::mem::take(&mut self.needs_totals) {
            for metric in Metric::ALL {
                counters.rows(metric, None).iter().try_for_each(|row| write_total(out, metric, row.name, row.total))?;
            }
        }
        Ok(is_up_to_date)
    }
}

/// Writes the slice that is `age` slices from the end, where 1 is the newest. The profiles start
/// at different slices, but all end with the newest.
fn write_stored_slice(out: &mut impl Write, counters: &Counters<'_>, age: usize) -> io::Result<()> {
    let find_sample = |metric: Metric, age: usize| {
        let profile = counters.profile(metric);
        profile.sample(profile.indices().end.checked_sub(age)?)
    };
    // A slice starts at the x of its own amounts, which is the x of the previous slice's levels.
    let find_start = |age: usize| {
        let mut metrics = Metric::ALL.into_iter();
        metrics.find_map(|metric| find_sample(metric, age + usize::from(metric.is_level()))).map(|sample| sample.x)
    };
    for metric in Metric::ALL {
        for (centre, value) in find_sample(metric, age).iter().flat_map(|sample| sample.iter()) {
            write_value(out, metric, counters.profile(metric).name(centre), value)?;
        }
    }
    let end = find_start(age - 1).unwrap_or(counters.elapsed());
    write_slice_end(out, find_start(age).unwrap_or(end), end)
}

fn write_pending_slice(out: &mut impl Write, slice: &CounterSlice, reset_time: f64) -> io::Result<()> {
    slice.title.iter().try_for_each(|title| write_title(out, title))?;
    for (metric, values) in Metric::ALL.into_iter().zip(&slice.values) {
        values.iter().try_for_each(|(name, value)| write_value(out, metric, name, *value))?;
    }
    write_problems(out, &slice.problems, &Problems::default())?;
    write_slice_end(out, slice.start - reset_time, slice.end - reset_time)?;
    slice.totals.iter().try_for_each(|(metric, name, total)| write_total(out, *metric, name, *total))
}

fn write_title(out: &mut impl Write, title: &str) -> io::Result<()> {
    writeln!(out, "title\t{}", title.replace('\n', " "))
}

fn write_value(out: &mut impl Write, metric: Metric, name: &str, value: f64) -> io::Result<()> {
    writeln!(out, "{}\t{value}\t{name}", metric.name())
}

fn write_slice_end(out: &mut impl Write, start: f64, end: f64) -> io::Result<()> {
    writeln!(out, "slice\t{start}\t{end}")
}

fn write_total(out: &mut impl Write, metric: Metric, name: &str, total: f64) -> io::Result<()> {
    writeln!(out, "total\t{}\t{total}\t{name}", metric.name())
}

/// Writes the occurrences in `problems` that are not in `written`.
fn write_problems(out: &mut impl Write, problems: &Problems, written: &Problems) -> io::Result<()> {
    for (problem, count, example) in problems.iter().filter(|(problem, count, _)| *count > written.count(*problem)) {
        writeln!(out, "problem\t{}\t{}\t{example}", problem.log_keyword(), count - written.count(problem))?;
    }
    Ok(())
}
