//! Parses the body of a callgrind file: position specifications and cost lines.

use super::names::{FunctionName, IdTable};
use crate::{
    formats::{ParseError, error::quote_excerpt, fields::parse_integer},
    stacks::{CostAccumulator, CostKind, Frame, FrameTable, Pairs, Site, StringId, Vertex},
};

#[derive(Default)]
pub(super) struct Body {
    pub frames: FrameTable,
    pub pairs: Pairs,
    pub by_event: Vec<CostAccumulator>,
    pub calls: CostAccumulator,
    libraries: IdTable<StringId>,
    files: IdTable<StringId>,
    functions: IdTable<FunctionName>,
    /// Whether each position column is the line number. Empty if that is the only one.
    positions: Vec<bool>,
    /// The location of the next costs. Its function is set together with `vertex`.
    frame: Frame,
    function: Option<FunctionName>,
    vertex: Option<u32>,
    /// The site of the last self costs. Consecutive lines often share one.
    last: Option<(u32, Frame, u32)>,
    callee: Option<FunctionName>,
    callee_library: Option<StringId>,
    /// The count of a call whose costs are on the next line.
    count: Option<f64>,
}

impl Body {
    pub fn set_positions(&mut self, names: &[u8]) {
        self.positions = split_fields(names).map(|name| name == b"line").collect();
    }

    /// Parses `key=value`.
    pub fn parse_specification(&mut self, key: &[u8], value: &[u8]) -> Result<(), ParseError> {
        let frames = &mut self.frames;
        match key {
            b"ob" => (self.frame.library, self.vertex) = (self.libraries.resolve_path(value, frames)?, None),
            b"fl" | b"fi" | b"fe" => self.frame.file = self.files.resolve_path(value, frames)?,
            b"fn" => (self.function, self.vertex) = (Some(self.functions.resolve_function(value, frames)?), None),
            b"cob" => self.callee_library = Some(self.libraries.resolve_path(value, frames)?),
            b"cfn" => self.callee = Some(self.functions.resolve_function(value, frames)?),
            b"calls" => {
                let count = split_fields(value).next().and_then(parse_unsigned);
                self.count = Some(
                    count
                        .ok_or_else(|| ParseError::new(format_args!("{} is not a call count", quote_excerpt(value))))?
                        as f64,
                );
            }
            // These matter only for the ids that they may define.
            b"cfi" | b"cfl" | b"jfi" => _ = self.files.resolve_path(value, frames)?,
            b"jfn" => _ = self.functions.resolve_function(value, frames)?,
            _ => {}
        }
        Ok(())
    }

    /// Parses a line of positions and costs.
    #[inline]
    pub fn parse_costs(&mut self, line: &[u8], events: &[usize]) -> Result<(), ParseError> {
        let create_error = |field| ParseError::new(format_args!("{} is not an integer", quote_excerpt(field)));
        let mut fields = split_fields(line);
        let positions = if self.positions.is_empty() { &[true][..] } else { &self.positions };
        for (&is_line, field) in positions.iter().zip(&mut fields) {
            let position = match field {
                b"*" => Some(self.frame.line),
                [b'+', step @ ..] => parse_unsigned(step).map(|step| self.frame.line.wrapping_add(step as u32)),
                [b'-', step @ ..] => parse_unsigned(step).map(|step| self.frame.line.wrapping_sub(step as u32)),
                _ => parse_unsigned(field).map(|position| position as u32),
            };
            let position = position.ok_or_else(|| create_error(field))?;
            if is_line {
                self.frame.line = position;
            }
        }
        let site = self.resolve_site()?;
        for (column, field) in fields.enumerate() {
            let cost = match field {
                b"." => Some(0.0),
                [b'-', size @ ..] => parse_unsigned(size).map(|size| -(size as f64)),
                _ => parse_unsigned(field).map(|cost| cost as f64),
            };
            let cost = cost.ok_or_else(|| create_error(field))?;
            let Some(&event) = events.get(column) else {
                return Err(ParseError::new(format_args!("there are more costs than the {} events", events.len())));
            };
            if cost != 0.0 {
                if event >= self.by_event.len() {
                    self.by_event.resize_with(event + 1, CostAccumulator::default);
                }
                self.by_event[event].add(site, cost);
            }
        }
        Ok(())
    }

    /// The site of the current line. If the line is a call, its count is recorded.
    #[inline]
    fn resolve_site(&mut self) -> Result<u32, ParseError> {
        let vertex = match self.vertex {
            Some(vertex) => vertex,
            None => {
                let name = self.function.ok_or_else(|| ParseError::new("there are costs before any fn="))?;
                let (vertex, frame) = self.intern_vertex(name, self.frame.library)?;
                self.frame.function = frame.function;
                *self.vertex.insert(vertex)
            }
        };
        let Some(count) = self.count.take() else {
            let site = match self.last {
                Some((last, frame, site)) if (last, frame) == (vertex, self.frame) => site,
                _ => self.add_site(vertex, self.frame, CostKind::Own)?,
            };
            self.last = Some((vertex, self.frame, site));
            return Ok(site);
        };
        let name = self.callee.ok_or_else(|| ParseError::new("there is a call before any cfn="))?;
        let library = self.callee_library.take().unwrap_or(self.frame.library);
        let (callee, frame) = self.intern_vertex(name, library)?;
        let site = self.add_site(vertex, self.frame, CostKind::Call(callee))?;
        let entered = self.add_site(callee, frame, CostKind::Own)?;
        self.calls.add(site, count);
        self.calls.add(entered, count);
        Ok(site)
    }

    fn intern_vertex(&mut self, name: FunctionName, library: StringId) -> Result<(u32, Frame), ParseError> {
        let function = name.function.map_or_else(|| self.frames.intern_function(b"", library), Ok)?;
        let frame = Frame { function, library, ..Frame::default() };
        let (full_name, address) =
            name.function.map_or((function, name.full_name), |_| (name.full_name, StringId::NONE));
        Ok((
            self.pairs.intern_vertex(Vertex {
                full_name,
                address,
                frame: self.frames.intern_frame(frame),
                is_reentry: name.is_reentry,
            }),
            frame,
        ))
    }

    fn add_site(&mut self, vertex: u32, frame: Frame, kind: CostKind) -> Result<u32, ParseError> {
        Ok(self.pairs.intern_site(Site { vertex, frame: self.frames.intern_frame(frame), kind })?)
    }
}

fn split_fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|&byte| byte == b' ' || byte == b'\t').filter(|field| !field.is_empty())
}

#[inline]
fn parse_unsigned(field: &[u8]) -> Option<u64> {
    match field {
        [b'0', b'x', digits @ ..] => u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok(),
        _ => parse_integer(field),
    }
}
