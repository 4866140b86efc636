//! Adds the parsed samples of a `.hp` file to a profile.

use std::sync::Arc;

use super::{
    body::{BodyEvent, ParsedBody},
    duplicates::DuplicateNames,
    raw_names::strip_id,
};
use crate::{
    CentreId, Generation, LateSamples, Profile, PushError, Retention,
    formats::ParseError,
    hp_names::{GAP_NAME, NEGATIVE_PREFIX},
};

#[derive(Debug, Default)]
pub(super) struct SampleWriter {
    is_verbatim: bool,
    /// By raw name id. A name becomes a centre only when a sample that has it is complete.
    names: Vec<(Arc<[u8]>, Option<CentreId>)>,
    duplicates: DuplicateNames,
    /// The raw name ids of the last sample, and the profile's names revision then.
    last_name_ids: (Vec<u32>, Generation),
    /// The centre and the sign of each of those.
    centres: Vec<CentreId>,
    signs: Vec<f64>,
    has_ended_sample: bool,
    /// The time of a deferred empty sample. It is GHC's closing sample unless another sample follows.
    deferred_time: Option<f64>,
    late: LateSamples,
}

impl SampleWriter {
    pub fn verbatim() -> Self {
        Self { is_verbatim: true, ..Self::default() }
    }

    /// Adds `parsed` to `profile`, and empties it.
    pub fn write(&mut self, parsed: &mut ParsedBody, profile: &mut Profile) -> Result<(), ParseError> {
        self.names.extend(parsed.new_names.drain(..).map(|bytes| (bytes, None)));
        let mut start = 0;
        let result = parsed.events.drain(..).try_for_each(|event| match event {
            BodyEvent::Mark { time } => Ok(profile.mark(time, "")?),
            BodyEvent::Sample { time, end, last_line } => {
                let range = std::mem::replace(&mut start, end)..end;
                (self.push_sample(time, &parsed.name_ids[range.clone()], &parsed.costs[range], profile))
                    .map_err(|error| ParseError::on_line(last_line, error))
            }
        });
        parsed.name_ids.drain(..start);
        parsed.costs.drain(..start);
        result
    }

    fn push_sample(
        &mut self,
        time: f64,
        name_ids: &[u32],
        costs: &[f64],
        profile: &mut Profile,
    ) -> Result<(), PushError> {
        if let Some(deferred_time) = self.deferred_time.take() {
            profile.push_or_defer(deferred_time, [], &mut self.late)?;
        }
        let is_first = !std::mem::replace(&mut self.has_ended_sample, true);
        match (name_ids, costs) {
            _ if self.is_verbatim => {}
            ([], _) => {
                self.deferred_time = (!is_first).then_some(time);
                return Ok(());
            }
            (&[name_id], [0.0]) if *self.names[name_id as usize].0 == *GAP_NAME.as_bytes() => {
                profile.push_gap();
                return Ok(());
            }
            _ => {}
        }
        if (&self.last_name_ids.0[..], self.last_name_ids.1) != (name_ids, profile.names_revision()) {
            self.resolve_names(name_ids, profile)?;
        }
        let signed_costs = costs.iter().zip(&self.signs).map(|(cost, sign)| cost * sign);
        profile.push_or_defer(time, self.centres.iter().copied().zip(signed_costs), &mut self.late)
    }

    fn resolve_names(&mut self, name_ids: &[u32], profile: &mut Profile) -> Result<(), PushError> {
        self.centres.clear();
        self.signs.clear();
        for &name_id in name_ids {
            let (bytes, known_centre) = &mut self.names[name_id as usize];
            let centre = match known_centre.filter(|&centre| profile.contains(centre)) {
                Some(centre) => centre,
                None => {
                    let name = crate::profile::decode_name(bytes);
                    let plain_name = strip_id(name.strip_prefix(NEGATIVE_PREFIX).unwrap_or(&name));
                    *known_centre.insert(profile.intern(if self.is_verbatim { &name } else { plain_name })?)
                }
            };
            self.centres.push(centre);
            self.signs.push(if !self.is_verbatim && bytes.starts_with(NEGATIVE_PREFIX.as_bytes()) {
                -1.0
            } else {
                1.0
            });
        }
        if self.is_verbatim {
            self.duplicates.separate(&mut self.centres, profile)?;
        }
        name_ids.clone_into(&mut self.last_name_ids.0);
        self.last_name_ids.1 = profile.names_revision();
        Ok(())
    }

    /// Forgets all raw names, and returns `true`, once retention has dropped most of their centres.
    pub fn prune_names(&mut self, profile: &Profile) -> bool {
        const MIN_PRUNED_LEN: usize = 1024;
        let is_pruned =
            self.names.len() > 2 * profile.centre_count() + MIN_PRUNED_LEN && profile.retention() != Retention::All;
        if is_pruned {
            (self.names, self.last_name_ids) = Default::default();
        }
        is_pruned
    }

    pub fn flush(&mut self, profile: &mut Profile) -> Result<(), ParseError> {
        Ok(profile.insert(&mut self.late)?)
    }
}
