//! The definitions of cost-centre IDs and info-table addresses.

use foldhash::HashMap;

use super::Payload;
use crate::{
    formats::{ParseError, fields::decode_trimmed},
    stacks::{Frame, FrameId, FrameTable},
};

/// A location in a Haskell program.
#[derive(Default)]
pub(super) struct SourceLocation {
    /// The name of its band.
    pub name: String,
    function: String,
    module: String,
    /// Such as `Stats.hs:31:52-57` or `Report.hs:(40,1)-(44,22)`.
    span: String,
}

impl SourceLocation {
    /// A location of which only the name is known.
    pub fn named(name: String) -> Self {
        Self { function: name.clone(), name, ..Self::default() }
    }

    pub fn frame(&self, frames: &mut FrameTable) -> Result<FrameId, ParseError> {
        let (file, line) = (self.span.match_indices(':'))
            .find_map(|(index, _)| {
                let line = self.span[index + 1..].trim_start_matches('(').split([':', ',', '-']).next()?;
                Some((&self.span[..index], line.parse().ok()?))
            })
            .unwrap_or_default();
        let [function, file, library] =
            [&self.function, file, &self.module].map(|name| frames.intern_bytes(name.as_bytes()));
        Ok(frames.intern_frame(Frame { function: function?, file: file?, library: library?, line }))
    }
}

/// Definitions are stored unparsed, since most are never used.
#[derive(Default)]
pub(super) struct Definitions {
    cost_centres: HashMap<u32, Box<[u8]>>,
    info_tables: HashMap<u64, Box<[u8]>>,
}

fn split_strings<const N: usize>(definition: &[u8]) -> [String; N] {
    let mut strings = definition.split(|&byte| byte == 0);
    std::array::from_fn(|_| decode_trimmed(strings.next().unwrap_or_default()))
}

impl Definitions {
    pub fn add_cost_centre(&mut self, mut payload: Payload<'_>) -> Result<(), ParseError> {
        self.cost_centres.insert(payload.u32()?, payload.rest().into());
        Ok(())
    }

    /// Returns the table's address.
    pub fn add_info_table(&mut self, mut payload: Payload<'_>) -> Result<u64, ParseError> {
        let address = payload.u64()?;
        self.info_tables.insert(address, payload.rest().into());
        Ok(address)
    }

    pub fn cost_centre(&self, id: u32) -> SourceLocation {
        let Some(definition) = self.cost_centres.get(&id) else {
            return SourceLocation::named(format!("[cost centre {id}]"));
        };
        let [label, module, span] = split_strings(definition);
        let name = if label == "CAF" { format!("{module}.CAF") } else { label };
        SourceLocation { module, span, ..SourceLocation::named(name) }
    }

    /// Named like `mergeStats :: Int (Stats.hs:31:52-57)`.
    pub fn info_table(&self, address: u64) -> Option<SourceLocation> {
        let [table, _, kind, label, module, span] = split_strings(self.info_tables.get(&address)?);
        let label = if label.is_empty() { table } else { label };
        let kind = if kind.is_empty() { kind } else { format!(" :: {kind}") };
        let position = if span.bytes().any(|byte| byte.is_ascii_digit()) { &span } else { &module };
        Some(SourceLocation {
            name: format!("{label}{kind} ({position})"),
            function: format!("{module}.{label}"),
            module,
            span,
        })
    }
}
