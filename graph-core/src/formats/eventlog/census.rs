//! The heap samples of an eventlog.

use foldhash::HashMap;

use super::{
    Payload,
    definitions::{Definitions, SourceLocation},
};
use crate::{
    CentreId, Generation, LateSamples, MAX_CENTRES, Profile, PushError, Unit,
    formats::{Document, ParseError, fields::decode_trimmed, hp::strip_id},
    stacks::{CallData, CallTree, CostSlice, Costs, FrameTable, StackMetric, Stacks},
};

const BY_COST_CENTRE: u32 = 1;
const BY_INFO_TABLE: u32 = 8;

/// A band as the log identifies it: by a name, or by the cost-centre IDs of a stack.
struct BandKey {
    bytes: Box<[u8]>,
    is_stack: bool,
    /// Its centre and tree node, once it has occurred in a complete sample.
    resolved: Option<(CentreId, u32)>,
}

#[derive(Default)]
pub(super) struct Census {
    pub definitions: Definitions,
    breakdown: Option<u32>,
    band_keys: Vec<BandKey>,
    /// Indices into `band_keys`: one map for names, and one for stacks.
    key_indices: [HashMap<Box<[u8]>, u32>; 2],
    /// The time of the sample being read, and its costs by key index.
    open_sample_time: Option<f64>,
    pending_costs: Costs,
    row: Vec<(CentreId, f64)>,
    late_samples: LateSamples,
    /// The keys of addresses that have no info table yet, and of those whose table has since arrived.
    unresolved_addresses: HashMap<u64, usize>,
    late_resolved_keys: Vec<usize>,
    /// The length of `band_keys` after the last [`Self::remove_stale_keys`].
    swept_key_count: usize,
}

impl Census {
    pub fn set_breakdown(&mut self, breakdown: u32, document: &mut Document) {
        if self.breakdown.is_none()
            && document.profile.is_empty()
            && matches!(breakdown, BY_COST_CENTRE | BY_INFO_TABLE)
        {
            let mut stacks = Stacks::new(
                FrameTable::default(),
                CallData::Tree(CallTree::default()),
                vec![StackMetric::new("heap", Unit::Bytes)],
            );
            (stacks.has_reader_named_centres, stacks.reports_means) = (true, true);
            document.stacks = Some(stacks);
        }
        self.breakdown.get_or_insert(breakdown);
    }

    pub fn explain_missing_samples(&self) -> &'static str {
        match self.breakdown {
            None => {
                "the log has no heap samples, since the program ran with no -h flag; run it with +RTS -hT -l, or -hc, -hy or -hi"
            }
            Some(_) => "the log has no heap samples; a shorter interval, such as +RTS -i0.01, catches a brief run",
        }
    }

    pub fn add_info_table(&mut self, payload: Payload<'_>) -> Result<(), ParseError> {
        self.late_resolved_keys.extend(self.unresolved_addresses.remove(&self.definitions.add_info_table(payload)?));
        Ok(())
    }

    pub fn begin(&mut self, time: f64, document: &mut Document) -> Result<(), ParseError> {
        self.end(document)?;
        self.open_sample_time = Some(time);
        Ok(())
    }

    #[inline]
    pub fn add_named_cost(&mut self, mut payload: Payload<'_>) -> Result<(), ParseError> {
        let bytes = payload.skip(1)?.u64()?;
        self.add(payload.string()?, false, bytes)
    }

    #[inline]
    pub fn add_stack_cost(&mut self, mut payload: Payload<'_>) -> Result<(), ParseError> {
        let (bytes, depth) = (payload.skip(1)?.u64()?, payload.u8()?);
        self.add(payload.bytes(4 * usize::from(depth))?, true, bytes)
    }

    #[inline]
    fn add(&mut self, key: &[u8], is_stack: bool, bytes: u64) -> Result<(), ParseError> {
        if self.open_sample_time.is_none() {
            return Ok(());
        }
        let key_indices = &mut self.key_indices[usize::from(is_stack)];
        let key_index = match key_indices.get(key) {
            Some(&key_index) => key_index,
            None if self.band_keys.len() >= MAX_CENTRES => return Err(PushError::TooManyCentres.into()),
            None => {
                self.band_keys.push(BandKey { bytes: key.into(), is_stack, resolved: None });
                *key_indices.entry(key.into()).or_insert(self.band_keys.len() as u32 - 1)
            }
        };
        self.pending_costs.push((key_index, bytes as f64));
        Ok(())
    }

    /// Publishes the open sample, if there is one.
    pub fn end(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let Some(time) = self.open_sample_time.take() else { return Ok(()) };
        let mut costs = std::mem::take(&mut self.pending_costs);
        for (key_index, bytes) in &mut costs {
            let (centre, node) = match self.band_keys[*key_index as usize].resolved {
                Some(resolved @ (centre, _)) if document.profile.contains(centre) => resolved,
                _ => {
                    let (name, node) = self.resolve_key(*key_index as usize, document)?;
                    *self.band_keys[*key_index as usize].resolved.insert((document.profile.intern(&name)?, node))
                }
            };
            self.row.push((centre, *bytes));
            *key_index = node;
        }
        document.profile.push_or_defer(time, self.row.drain(..), &mut self.late_samples)?;
        if let Some((stacks, (oldest, _))) = document.stacks.as_mut().zip(document.profile.extent()) {
            stacks.slices_mut().drop_before(oldest.min(time));
            stacks.slices_mut().push_back(CostSlice::new(time, vec![costs.clone()]));
        }
        costs.clear();
        self.pending_costs = costs;
        if self.band_keys.len() > 2 * self.swept_key_count {
            self.remove_stale_keys(&document.profile);
        }
        Ok(())
    }

    /// Forgets the keys whose centres retention has dropped. No sample may be open.
    fn remove_stale_keys(&mut self, profile: &Profile) {
        let mut new_indices = Vec::with_capacity(self.band_keys.len());
        self.swept_key_count = 0;
        self.band_keys.retain(|key| {
            let is_kept = key.resolved.is_some_and(|(centre, _)| profile.contains(centre));
            new_indices.push(is_kept.then_some(self.swept_key_count));
            self.swept_key_count += usize::from(is_kept);
            is_kept
        });
        let update_index = |index: &mut usize| new_indices[*index].map(|new_index| *index = new_index).is_some();
        self.unresolved_addresses.retain(|_, index| update_index(index));
        self.late_resolved_keys.retain_mut(update_index);
        for key_indices in &mut self.key_indices {
            key_indices
                .retain(|_, index| new_indices[*index as usize].map(|new_index| *index = new_index as u32).is_some());
        }
    }

    /// The centre name of a key, and its tree node if the log has stacks.
    fn resolve_key(&mut self, key_index: usize, document: &mut Document) -> Result<(String, u32), ParseError> {
        let BandKey { bytes, is_stack, .. } = &self.band_keys[key_index];
        let address = || u64::from_str_radix(decode_trimmed(bytes).trim_start_matches("0x"), 16).ok();
        let mut locations = Vec::new();
        if *is_stack {
            locations
                .extend(bytes.as_chunks().0.iter().map(|&id| self.definitions.cost_centre(u32::from_be_bytes(id))));
        } else if let Some(address) = address().filter(|_| self.breakdown == Some(BY_INFO_TABLE)) {
            match self.definitions.info_table(address) {
                // Info tables can share a label and even a span, but each is a separate band.
                Some(mut location) if document.profile.find(&location.name).is_some() => {
                    location.name += &format!(" {address:#x}");
                    locations.push(location);
                }
                Some(location) => locations.push(location),
                None => _ = self.unresolved_addresses.insert(address, key_index),
            }
        }
        if locations.is_empty() {
            locations.push(SourceLocation::named(if *is_stack {
                "MAIN".into()
            } else {
                strip_id(&decode_trimmed(bytes)).into()
            }));
        }
        let mut node = 0;
        if let Some((frames, CallData::Tree(tree))) = document.stacks.as_mut().map(Stacks::call_data_mut) {
            node = tree.intern_stack(
                locations.iter().rev().map(|location| location.frame(frames)).collect::<Result<Vec<_>, _>>()?,
            )?;
        }
        Ok((locations.iter().map(|location| location.name.as_str()).collect::<Vec<_>>().join("/"), node))
    }

    /// Inserts out-of-order samples, and renames the addresses whose info tables arrived late.
    pub fn flush(&mut self, document: &mut Document) -> Result<(), ParseError> {
        let mut node_mapping = HashMap::default();
        for key_index in std::mem::take(&mut self.late_resolved_keys) {
            let (name, new) = self.resolve_key(key_index, document)?;
            if let Some((centre, node)) = &mut self.band_keys[key_index].resolved {
                // If another centre has the name, this one keeps its address.
                document.profile.rename(*centre, &name).ok();
                node_mapping.insert(std::mem::replace(node, new), new);
            }
        }
        if let Some(stacks) = document.stacks.as_mut().filter(|_| !node_mapping.is_empty()) {
            stacks.revision = Generation::new();
            stacks.slices_mut().remap_keys(|node| node_mapping.get(&node).copied().unwrap_or(node));
        }
        Ok(document.profile.insert(&mut self.late_samples)?)
    }
}
