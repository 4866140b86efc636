//! Separates the lines of a sample that have the same name.

use crate::{CentreId, Profile, PushError};

/// Gives a name's second line in a sample the centre `NAME\n2`, its third `NAME\n3`, and so on.
#[derive(Debug, Default)]
pub(super) struct DuplicateNames {
    /// For each centre: its occurrences in the current sample, and the centres of the second and later ones.
    occurrences: Vec<(usize, Vec<CentreId>)>,
    /// The centres that occur in the current sample.
    seen: Vec<CentreId>,
}

impl DuplicateNames {
    /// Changes each of a sample's `centres` that is not the first of its name.
    pub fn separate(&mut self, centres: &mut [CentreId], profile: &mut Profile) -> Result<(), PushError> {
        self.occurrences.resize_with(profile.centre_index_bound(), Default::default);
        self.seen.drain(..).for_each(|centre| self.occurrences[centre.index()].0 = 0);
        for centre in centres {
            let (count, extra_centres) = &mut self.occurrences[centre.index()];
            *count += 1;
            if *count == 1 {
                self.seen.push(*centre);
                continue;
            }
            if extra_centres.len() < *count - 1 {
                extra_centres.push(profile.intern(&format!("{}\n{count}", profile.name(*centre)))?);
            }
            *centre = extra_centres[*count - 2];
        }
        Ok(())
    }
}
