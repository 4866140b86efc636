//! D's `trace.log`. Only the raw ticks of its first section are read: the table after them is
//! rounded, and can overflow.
//!
//! ```text
//! ------------------
//! <TAB>count<TAB>caller
//! function<TAB>calls<TAB>tree ticks<TAB>own ticks
//! <TAB>count<TAB>callee
//!
//! ======== Timer Is 2400000000 Ticks/Sec, Times are in Microsecs ========
//! ```

use foldhash::HashMap;

use super::{
    Document, ParseError,
    error::quote_excerpt,
    fields::{content_lines, parse_integer, parse_number, split_at_first},
    line_reader::{InputEnd, LineFormat, LineReader},
    reader::InputFormat,
};
use crate::{
    Unit,
    stacks::{
        CallData, CostKind, Frame, FrameId, FrameTable, MetricRole, Pairs, Site, StackMetric, Stacks, StringId, Vertex,
    },
};

pub(super) const FORMAT: InputFormat = InputFormat {
    name: "d-trace",
    matches_head: is_d_trace,
    create_reader: || Box::new(LineReader::<Trace>::default()),
};

const SEPARATOR: &[u8] = b"------------------";
/// Old runtimes print this rate whatever the timer's is.
const PLACEHOLDER_RATE: u64 = 3_579_545;
/// The table is computed from ticks times a million, in 64 bits.
const TABLE_OVERFLOW: f64 = i64::MAX as f64 / 1e6;
const CLOCK_HINT: &str =
    "for seconds, give the processor's rate with --clock-hz or the run's duration with --wall-time";

fn is_d_trace(head: &[u8]) -> bool {
    let mut lines = content_lines(head);
    lines.next() == Some(SEPARATOR) && lines.any(|line| matches!(Line::parse(line), Some(Line::Function { .. })))
}

enum Line<'a> {
    Function { symbol: &'a [u8], calls: f64, tree: f64, own: f64 },
    Edge { symbol: &'a [u8], calls: f64 },
}

impl<'a> Line<'a> {
    fn parse(line: &'a [u8]) -> Option<Self> {
        let mut fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
        Some(match [(); 5].map(|()| fields.next()) {
            [Some(calls), Some(symbol), None, ..] => Self::Edge { symbol, calls: parse_integer(calls)? as f64 },
            [Some(symbol), Some(calls), Some(tree), Some(own), None] => Self::Function {
                symbol,
                calls: parse_integer(calls)? as f64,
                tree: parse_number(tree)?,
                own: parse_number(own)?,
            },
            _ => return None,
        })
    }
}

struct Function {
    vertex: u32,
    frame: FrameId,
    calls: f64,
    tree: f64,
    own: f64,
    /// Each callee other than the function itself, with the call count.
    callees: Vec<(u32, f64)>,
}

#[derive(Default)]
struct Trace {
    frames: FrameTable,
    pairs: Pairs,
    functions: Vec<Function>,
    /// Whether this block's function row has been read, so that further edges are callees.
    is_past_function: bool,
    is_in_table: bool,
    rate: Option<u64>,
}

impl Trace {
    fn intern_vertex(&mut self, symbol: &[u8]) -> Result<(u32, FrameId), ParseError> {
        let library = self.frames.intern_bytes(extract_package(symbol).unwrap_or_default())?;
        let function = self.frames.intern_function(symbol, library)?;
        let frame = self.frames.intern_frame(Frame { function, library, ..Frame::default() });
        Ok((
            self.pairs.intern_vertex(Vertex { full_name: function, address: StringId::NONE, frame, is_reentry: false }),
            frame,
        ))
    }

    fn metric(&self) -> StackMetric {
        let (unit, divisor, warning) = match self.rate {
            Some(PLACEHOLDER_RATE) => (
                Unit::Named(format!("ticks/{PLACEHOLDER_RATE}")),
                PLACEHOLDER_RATE as f64,
                Some(format!(
                    "old D runtimes state {PLACEHOLDER_RATE} ticks a second whatever the true rate, which makes times 300 to 1000 times too long; {CLOCK_HINT}"
                )),
            ),
            Some(rate @ 1..) => (Unit::Seconds, rate as f64, None),
            _ => (
                Unit::Named("gigaticks".into()),
                1e9,
                Some(format!("the file states no tick rate, so times are in gigaticks; {CLOCK_HINT}")),
            ),
        };
        StackMetric { divisor, role: MetricRole::Ticks, warning, ..StackMetric::new("time", unit) }
    }

    fn warn_about_negative_times(&self, document: &mut Document) {
        if self.functions.iter().any(|function| function.tree > TABLE_OVERFLOW) && self.rate.is_some() {
            document.warnings.push(
                "the table at the end of the file overflows at times this long, and can show negative ones; the times here are from the raw ticks, which are intact".into(),
            );
        }
        let mut negative = self.functions.iter().filter(|function| function.own < 0.0 || function.tree < 0.0);
        if let Some(first) = negative.next() {
            let name = self.frames.get_str(self.frames.get(first.frame).function);
            let others = match negative.count() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            document.warnings.push(format!(
                "the time of {name:?}{others} is negative, and counts as 0: D's profiler takes its own overhead off a caller's time, and took more than was spent"
            ));
        }
    }
}

/// The first component of a D symbol's name, such as `std`. It is used as the library.
fn extract_package(symbol: &[u8]) -> Option<&[u8]> {
    let name = symbol.strip_prefix(b"_D").or_else(|| symbol.strip_prefix(b"__D"))?;
    let (len, name) = name.split_at(name.iter().take_while(|byte| byte.is_ascii_digit()).count());
    name.get(..parse_integer(len)?.try_into().ok()?)
}

impl LineFormat for Trace {
    fn parse_line(&mut self, line: &[u8], _: u64) -> Result<(), ParseError> {
        match line {
            SEPARATOR if self.is_in_table => {
                return Err(ParseError::new("a second trace starts here; put each run in a file of its own"));
            }
            SEPARATOR => self.is_past_function = false,
            _ if self.is_in_table || line.is_empty() => {}
            _ if line.starts_with(b"========") => {
                self.is_in_table = true;
                let stated = line.strip_prefix(b"======== Timer Is ").and_then(|rest| split_at_first(rest, b' '));
                self.rate = stated.and_then(|(rate, _)| parse_integer(rate));
            }
            _ => match Line::parse(line) {
                Some(Line::Function { symbol, calls, tree, own }) => {
                    let (vertex, frame) = self.intern_vertex(symbol)?;
                    // No profiled function calls `_Dmain` or a thread's entry point.
                    self.functions.push(Function {
                        vertex,
                        frame,
                        calls: calls.max(1.0),
                        tree,
                        own,
                        callees: Vec::new(),
                    });
                    self.is_past_function = true;
                }
                Some(Line::Edge { symbol, calls }) if self.is_past_function => {
                    let (callee, _) = self.intern_vertex(symbol)?;
                    if let Some(caller) = self.functions.last_mut().filter(|caller| caller.vertex != callee) {
                        caller.callees.push((callee, calls));
                    }
                }
                Some(Line::Edge { .. }) => {}
                None => {
                    return Err(ParseError::new(format_args!(
                        "expected a function or a call count, found {}",
                        quote_excerpt(line)
                    )));
                }
            },
        }
        Ok(())
    }

    fn is_complete_line(&self, line: &[u8]) -> bool {
        self.is_in_table || line.ends_with(b"s ========")
    }

    fn finish(mut self, ending: InputEnd, document: &mut Document) -> Result<(), ParseError> {
        if self.functions.is_empty() {
            return Err(ParseError::new("the file ends before its first function does"));
        }
        if !self.is_in_table {
            ending.report_truncation(document, "the tick rate and perhaps some functions are missing");
        }
        self.warn_about_negative_times(document);

        // For each function: its tree time, and its calls from others.
        let mut totals = HashMap::<u32, (f64, f64)>::default();
        for function in &self.functions {
            totals.entry(function.vertex).or_default().0 += function.tree.max(0.0);
            function.callees.iter().for_each(|&(callee, calls)| totals.entry(callee).or_default().1 += calls);
        }
        let (mut ticks, mut counts) = (Vec::new(), Vec::new());
        for &Function { vertex, frame, calls, tree, own, ref callees } in &self.functions {
            let mut site = |kind| self.pairs.intern_site(Site { vertex, frame, kind });
            let (tree, own) = (tree.max(0.0), own.max(0.0));
            ticks.extend([(site(CostKind::Own)?, own), (site(CostKind::Inclusive)?, tree)]);
            counts.push((site(CostKind::Own)?, calls));
            // Calls have counts but no times, so the time in callees is distributed by their mean time per
            // call.
            let estimate_call_time =
                |&(callee, calls): &(u32, f64)| totals[&callee].0 * calls / totals[&callee].1.max(1.0);
            let scale = (tree - own).max(0.0) / callees.iter().map(estimate_call_time).sum::<f64>().max(1.0);
            for call in callees {
                let site = site(CostKind::Call(call.0))?;
                ticks.push((site, scale * estimate_call_time(call)));
                counts.push((site, call.1));
            }
        }
        let metrics = vec![self.metric(), StackMetric::calls()];
        Ok(document.set_runs(Stacks::new(self.frames, CallData::Pairs(self.pairs), metrics), [vec![ticks, counts]])?)
    }
}
